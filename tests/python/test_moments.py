"""Means and variances, and missing values in every reduction."""

from functools import partial

import cltally
import exact
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from exact import same

NAN = np.float32("nan")
BIG = 2**60 + 1


@pytest.fixture(scope="module")
def cube():
    """Temperatures far from 0, with gaps and a column of nothing else."""
    random = np.random.default_rng(0)
    x = (1e4 + random.normal(size=(40, 7))).astype(np.float32)
    x[random.random(x.shape) < 0.2] = x[:, 3] = np.nan
    return x


def test_the_variance_does_not_cancel(place):
    x = 1e15 + np.arange(1000.0) % 7
    same(place.get(cltally.var(place.put(x), ddof=1)), exact.variance(x, 1))


def test_missing_values_along_an_axis(cube):
    columns = [column[~np.isnan(column)] for column in cube.T]
    found = cltally.moments(cube, 0, skipna=True)
    same(found.count, np.int64([column.size for column in columns]))
    same(found.mean, [exact.mean(column) for column in columns])
    same(found.var, [exact.variance(column) for column in columns])
    np.testing.assert_allclose(found.std, np.sqrt(np.float64(found.var)), rtol=1e-7)
    same(cltally.max(cube, 0, skipna=True), [column.max() if column.size else NAN for column in columns])
    assert np.isnan(cltally.mean(cube, 0)).all()


def test_where_broadcasts_and_joins_a_mask(cube):
    wanted = np.arange(7) % 2 == 0
    kept = cube[:, wanted][~np.isnan(cube[:, wanted])]
    same(cltally.mean(np.ma.masked_invalid(cube), where=wanted), exact.mean(kept))
    same(cltally.sum(cube, where="x > 10000"), exact.total(cube[cube > 10000]))
    same(cltally.histogram(cube, 4, skipna=True)[0], np.histogram(cube[~np.isnan(cube)], 4)[0])
    assert cltally.argmin(cube, skipna=True) == np.nanargmin(cube)
    with pytest.raises(ValueError, match="where: its shape"):
        cltally.sum(cube, where=wanted[:3])
    with pytest.raises(TypeError, match="where: it must hold booleans"):
        cltally.sum(cube, where=cube)


def test_by_bin_and_by_segment(cube):
    x, index = cube.ravel(), np.arange(cube.size) // 70
    parts = [part[~np.isnan(part)] for part in x.reshape(4, 70)]
    expected = np.array([*(exact.variance(part, 1) for part in parts), NAN])
    same(cltally.scatter(index, x, "var", 5, ddof=1, skipna=True), expected)
    same(cltally.reduce_segments(x, [0, 70, 140, 210, 280, 280], "var", ddof=1, skipna=True), expected)
    same(cltally.scatter(index, x, "count", 5, skipna=True), np.int64([*map(len, parts), 0]))


@pytest.mark.parametrize(
    "column",
    [
        np.ma.array([BIG, 5, 2], mask=[0, 1, 0]),
        pd.Series([BIG, None, 2], dtype="Int64"),
        pd.array([BIG, None, 2], dtype="int64[pyarrow]"),
        pd.DataFrame({"a": pd.array([BIG, None], "Int64"), "b": pd.array([None, 2], "Int64")}),
        pl.Series([BIG, None, 2]),
        pl.DataFrame({"a": [BIG, None], "b": [None, 2]}),
        pa.array([9, BIG, None, 2])[1:],
        pa.chunked_array([[BIG], [None, 2]]),
        pa.table({"a": [BIG, None, 2]}),
    ],
    ids=lambda column: type(column).__module__,
)
def test_nulls_leave_integers_whole(column):
    same(cltally.sum(column), np.int64(BIG + 2))
    same(cltally.count(column), np.int64(2))


def test_a_nan_is_no_null():
    column = pl.Series([1.0, None, float("nan")])
    assert (cltally.count(column), cltally.count(column, skipna=True)) == (2, 1)


def test_a_null_index_leaves_its_weight_out():
    same(cltally.bincount(pd.array([1, None, 1], "Int64"), np.float32([1, 2, 4]), 2), np.float32([0, 5]))


def test_no_integer_is_made_up_for_an_empty_row():
    with pytest.raises(ValueError, match="no elements"):
        cltally.min(np.ma.array([[1, 2], [3, 4]], mask=[[0, 0], [1, 1]]), 1)


def test_times_are_numpys():
    spans = np.array([[3, "NaT"], [-8, 1]], "m8[s]")
    for name in ("sum", "mean", "min", "max", "argmax"):
        same(getattr(cltally, name)(spans, 1), getattr(np, name)(spans, 1))
    same(cltally.scan(spans, 1), np.cumsum(spans, 1))
    dates = np.datetime64("2026-01-01") + spans
    same(cltally.max(dates, 1, skipna=True), np.nanmax(dates, 1))
    with pytest.raises(TypeError, match="no mean of datetime64"):
        cltally.mean(dates)


def test_a_device_scalar_shows_its_value():
    total = cltally.sum(cltally.asarray(np.float32([1, 1.5])))
    assert str(total) == f"{total}" == "2.5"
    assert "2.5" in repr(total)


@pytest.mark.parametrize("name", ["test_result_values", "test_keepdims", "test_ddof", "test_mutation"])
def test_numpys_own(name, monkeypatch):
    """Those that ask for no warning, subclass or object dtype."""
    theirs = pytest.importorskip("numpy.lib.tests.test_nanfunctions").TestNanFunctions_MeanVarStd()
    theirs.nanfuncs = [partial(each, skipna=True) for each in (cltally.mean, cltally.var, cltally.std)]
    for replaced, ours in zip(("nanmean", "nanvar", "nanstd"), theirs.nanfuncs, strict=True):
        monkeypatch.setattr(np, replaced, ours)
    getattr(theirs, name)()


def test_a_mask_leaves_out_the_indices_beside_its_values(place):
    index, values = np.array([0, -1, 2, 99, 2]), np.array([1.0, 9, 2, 9, 4])
    mask = (index >= 0) & (index < 3)
    sums = np.bincount(index[mask], values[mask])
    given, where = (place.put(index), place.put(values)), place.put(mask)
    same(place.get(cltally.bincount(*given, where=where)), sums)
    same(place.get(cltally.scatter(*given, "max", where=where)), np.array([1, np.nan, 4]))
    totals = cltally.BincountAccumulator(3, np.float64)
    totals.add(index, values, where=mask)
    same(totals.result(), sums)
