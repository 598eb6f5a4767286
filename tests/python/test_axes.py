"""Reductions and scans along any axes of any view, and integer totals that do not fit."""

import cltally
import numpy as np
import pytest
from exact import same

CUBE = np.random.default_rng(5).integers(-9, 9, (7, 12, 33)).astype(np.int32)
VIEWS = {
    "whole": lambda x: x,
    "transposed": lambda x: x.T,
    "cropped and reversed": lambda x: x[1:, ::-2, 3:20],
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_views_give_numpys_results(place, view):
    x, expected = view(place.put(CUBE)), view(CUBE)
    for axis in (None, 0, 1, -1, (0, 2)):
        same(place.get(cltally.sum(x, axis)), expected.sum(axis))
    for axis in (None, 0, 2):
        same(place.get(cltally.argmax(x, axis)), expected.argmax(axis))
        same(place.get(cltally.scan(x, axis)), expected.cumsum(axis))


def test_a_strided_out_is_written_and_nothing_else():
    out, expected = cltally.zeros((33, 14), np.int64), np.zeros((33, 14), np.int64)
    cltally.sum(cltally.asarray(CUBE), 1, out=out[:, ::2].T)
    expected[:, ::2] = CUBE.sum(1).T
    same(out.get(), expected)


def test_a_view_is_scanned_in_place():
    x, expected = cltally.asarray(CUBE), CUBE.copy()
    cltally.scan(x[:, ::3], 1, out=x[:, ::3])
    expected[:, ::3] = CUBE[:, ::3].cumsum(1)
    same(x.get(), expected)


def test_zip_broadcasts():
    products = cltally.zip({"x": CUBE, "w": CUBE[0, :, :1]}, "x * w")
    same(cltally.sum(products, 1), (CUBE * CUBE[0, :, :1]).sum(1))
    with pytest.raises(cltally.UsageError, match="w has 12 elements"):
        cltally.sum(cltally.zip({"x": CUBE, "w": CUBE[0, :, 0]}, "x * w"))


def test_zip_refuses_shapes_that_could_be_paired_or_broadcast():
    row = np.arange(3.0)
    with pytest.raises(cltally.UsageError, match=r"^b: .* reshape it to \(3, 1\) or to \(1, 3\)"):
        cltally.zip({"a": row[:, None], "b": row}, "a * b")
    for a, b in [(row[:, None], row[None]), (row, row[None]), (row[:, None], row[:2])]:
        same(np.asarray(cltally.zip({"a": a, "b": b}, "a * b")), a * b)
    table = np.arange(6.0).reshape(2, 3)
    same(np.asarray(cltally.zip({"a": table, "b": table.ravel()}, "a * b")), table * table)


def test_impossible_axes_are_refused():
    with pytest.raises(ValueError, match="axis"):
        cltally.sum(CUBE, (0, -3))
    with pytest.raises(IndexError, match="axis 3"):
        cltally.max(CUBE, 3)
    with pytest.raises(TypeError, match="axis"):
        cltally.scan(CUBE, (0, 1))


@pytest.mark.parametrize(
    "total",
    [
        cltally.sum,
        cltally.scan,
        lambda x, **named: cltally.sum(x.reshape(1, 2), 1, **named),
        lambda x, **named: cltally.reduce_segments(x, [0, 2], **named),
        lambda x, **named: cltally.dot(x, np.int64([1, 1]), **named),
    ],
)
def test_a_total_wraps_only_in_a_named_dtype(total):
    for x in (np.int64([2**62, 2**62]), cltally.asarray(np.int64([2**62, 2**62]))):
        with pytest.raises(OverflowError):
            np.asarray(total(x))
        assert np.asarray(total(x, dtype=np.int64)).flat[-1] == -(2**63)


@pytest.mark.parametrize(("op", "dtype"), [("max", "u1"), ("min", "f2")])
def test_extremes_of_narrow_columns_of_either_sign(op, dtype):
    for shape in ((71, 2500), (9000, 3), (2, 33)):
        for middle in (-300, 0, 300):
            x = np.random.default_rng(1).normal(middle, 40, shape).astype("i8").astype(dtype)
            if dtype == "f2" and middle == 0:
                x[0, 0], x[1, 1], x[0, 2] = np.nan, -np.nan, -np.inf
            np.testing.assert_array_equal(getattr(cltally, op)(x, 0), getattr(x, op)(0))
