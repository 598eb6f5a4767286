"""Quantiles, the top k, sorts along an axis and groups. The kernels' strategies are tested in C++.

Many of the cases follow those of NumPy's tests of median, percentile and their NaN forms.
"""

import math
from fractions import Fraction

import cltally
import numpy as np
import pytest
from exact import fractions, rounded, same, total, wide

CUBE = np.random.default_rng(3).permutation(3 * 5 * 7 * 4).reshape(3, 5, 7, 4).astype(np.float64)


def true_quantile(values, q):
    ordered, index = sorted(fractions(values)), q * (values.size - 1)
    a, b = ordered[math.floor(index)], ordered[math.ceil(index)]
    return rounded(a + (b - a) * Fraction(index - math.floor(index)), values.dtype)


@pytest.mark.parametrize("size", [2, 1000, 20_001])
def test_quantiles_are_the_true_ones_rounded_once(place, size):
    x, q = wide(size), [0.5, 0.1, 0.987]
    same(place.get(cltally.quantile(place.put(x), q)), [true_quantile(x, each) for each in q])


@pytest.mark.parametrize("axis", [None, 0, -1, (1, 2), (3, 0), (0, 1, 2, 3), ()])
@pytest.mark.parametrize("keepdims", [False, True])
def test_shapes_are_numpys(axis, keepdims):
    same(cltally.median(CUBE, axis, keepdims=keepdims), np.quantile(CUBE, 0.5, axis, keepdims=keepdims))
    for q in (0.25, [0.75], [[0, 1], [0.5, 0.125]]):
        same(
            cltally.quantile(CUBE, q, axis, keepdims=keepdims), np.quantile(CUBE, q, axis, keepdims=keepdims)
        )


def test_scalars_outputs_and_empty_arrays():
    assert type(cltally.median([1.0, 2.0])) is np.float64
    assert cltally.median(np.array(2.5)) == 2.5
    assert cltally.quantile([1.0, 4.0], Fraction(1, 2)) == 2.5
    out = np.zeros((2, 3))
    assert cltally.quantile(CUBE[:, 0, 0], [0, 1], 1, out) is out
    same(out, [CUBE[:, 0, 0].min(1), CUBE[:, 0, 0].max(1)])
    assert np.isnan(cltally.median(np.zeros(0)))
    same(cltally.median(np.zeros((0, 3)), 0), np.full(3, np.nan))
    assert cltally.median(np.zeros((0, 3)), 1).shape == (0,)
    assert cltally.quantile(CUBE, [], 0).shape == (0, 5, 7, 4)


def test_quantiles_rise_and_stay_within_their_neighbours():
    x, q = np.array([0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 1, 1, 9, 9, 9, 8, 8, 7]) * 0.1, np.arange(0, 1, 0.01)
    found = cltally.quantile(x, q)
    same(found, [true_quantile(x, each) for each in q])
    assert (np.diff(found) >= 0).all()


def test_nan_wins_unless_it_is_left_out():
    x = CUBE[0, 0].copy()
    x[1, 2] = x[4] = np.nan
    same(cltally.median(x, 1), np.median(x, 1))
    with pytest.warns(RuntimeWarning):
        skipped = np.nanmedian(x, 1)
    same(cltally.median(x, 1, skipna=True), skipped)
    same(cltally.median(np.ma.masked_invalid(x), 1), skipped)
    same(cltally.reduce_segments(x, np.arange(0, 29, 4), "median", skipna=True), skipped)


def test_times_keep_their_type():
    days = np.array(
        [["2020-01-05", "2020-01-01", "2020-01-03"], ["2020-01-02", "NaT", "2020-01-08"]], "M8[D]"
    )
    same(cltally.median(days, 1), np.array(["2020-01-03", "NaT"], "M8[D]"))
    same(cltally.quantile(days[0], [0.25, 1]), np.quantile(days[0], [0.25, 1]))
    same(cltally.median(np.array([-4, -1], "m8[s]")), np.median(np.array([-4, -1], "m8[s]")))
    same(cltally.sort(days), np.sort(days))
    same(cltally.topk(days, 1)[0], np.array([["2020-01-05"], ["NaT"]], "M8[D]"))


@pytest.mark.parametrize("axis", [0, 2, -1])
def test_rankings_along_an_axis(place, axis):
    x = CUBE // 40
    same(place.get(cltally.sort(place.put(x), axis)), np.sort(x, axis))
    same(place.get(cltally.argsort(place.put(x), axis)), np.argsort(x, axis, kind="stable"))
    values, positions = cltally.topk(place.put(x), 2, axis)
    expected = np.argsort(-x, axis, kind="stable").take([0, 1], axis)
    same(place.get(positions), expected)
    same(place.get(values), np.take_along_axis(x, expected, axis))


def test_the_top_of_a_long_flat_array():
    x = np.random.default_rng(1).integers(0, 5000, (300, 400)).astype(np.float64)
    same(cltally.topk(x, 100, None)[1], np.argsort(-x, None, kind="stable")[:100])
    same(cltally.topk(x, 100, None, largest=False)[1], np.argsort(x, None, kind="stable")[:100])


def test_groups_of_sparse_keys(place):
    keys, values = np.array([2**62, -5, 0, -(2**63)])[np.arange(500) ** 2 % 7 % 4], wide(500)
    distinct, totals = cltally.group_by(place.put(keys), place.put(values))
    same(place.get(distinct), np.unique(keys))
    same(place.get(totals), [total(values[keys == key]) for key in np.unique(keys)])


def test_groups_with_missing_values_and_several_results():
    keys, values = [np.nan, 0.5, -np.nan, 0.5, -0.0, 0.5], [1, 2, 4, np.nan, np.nan, 8]
    distinct, (count, mean, var, std) = cltally.group_by(
        keys, values, ["count", "mean", "var", "std"], ddof=1, skipna=True
    )
    same(distinct, [0, 0.5, np.nan])
    same(count, [0, 2, 2])
    same([mean, var, std], [[np.nan, 5, 2.5], [np.nan, 18, 4.5], [np.nan, 18**0.5, 4.5**0.5]])


def test_groups_of_rows_under_masked_keys():
    keys = np.ma.array([7, 3, 7, 9], mask=[0, 0, 0, 1])
    distinct, totals = cltally.group_by(keys, np.arange(8.0).reshape(4, 2))
    same(distinct, [3, 7])
    same(totals, [[2.0, 3], [4, 6]])


@pytest.mark.parametrize(
    ("words", "call"),
    [
        ("^q: 50 is not from 0 to 1", lambda: cltally.quantile(CUBE, 50)),
        ("^q: nan ", lambda: cltally.quantile(CUBE, [0.5, np.nan])),
        ("^k: 5 is more than the 4 ", lambda: cltally.topk(CUBE, 5)),
        ("^k: -1 is negative", lambda: cltally.topk(CUBE, -1)),
        ("axis 4", lambda: cltally.median(CUBE, 4)),
        ("repeated", lambda: cltally.median(CUBE, (1, 1))),
        ("^x: .*absent", lambda: cltally.sort(np.ma.masked_less(CUBE, 3))),
        ("^op: ", lambda: cltally.group_by([1], [1], "mode")),
        ("^values: .*keys has 2", lambda: cltally.group_by([1, 2], [1, 2, 3])),
    ],
)
def test_bad_arguments(words, call):
    with pytest.raises(ValueError, match=words):
        call()
