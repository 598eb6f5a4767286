"""Generated data, against NumPy and exact fractions. Each dtype compiles kernels, so they are few."""

import cltally
import exact
import numpy as np
import pytest
from exact import same
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

sizes = st.integers(0, 150)


def finite(dtype, shape=sizes):
    return arrays.arrays(dtype, shape, elements={"allow_nan": False, "allow_infinity": False})


def indexed(data, dtype, bins):
    weights = data.draw(finite(dtype))
    return data.draw(arrays.arrays(np.int32, weights.size, elements=st.integers(0, bins - 1))), weights


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@given(data=st.data())
def test_a_float_sum_is_the_true_sum_rounded_once(dtype, data):
    x = data.draw(finite(dtype))
    same(cltally.sum(x), exact.total(x))


@pytest.mark.parametrize("dtype", [np.bool_, np.int8, np.uint16, np.int32, np.uint64])
@given(data=st.data())
def test_an_integer_sum_is_numpys(dtype, data):
    x = data.draw(arrays.arrays(dtype, sizes))
    expected = x.sum()
    same(cltally.sum(x, dtype=expected.dtype), expected)
    if int(expected) == sum(x.tolist()):
        same(cltally.sum(x), expected)
    else:
        with pytest.raises(OverflowError):
            cltally.sum(x)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@given(data=st.data())
def test_every_prefix_is_rounded_once(place, dtype, data):
    x = data.draw(finite(dtype))
    same(place.get(cltally.scan(place.put(x))), exact.prefixes(x))


@given(arrays.arrays(np.int32, sizes), st.integers(-(2**40), 2**40))
def test_an_exclusive_scan_starts_at_initial(x, initial):
    same(cltally.scan(x, exclusive=True, initial=initial), np.cumsum(x) - x + initial)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@given(data=st.data())
def test_every_bin_is_rounded_once(place, dtype, data):
    index, weights = indexed(data, dtype, 7)
    totals = cltally.bincount(place.put(index), place.put(weights), bins=7)
    same(place.get(totals), exact.bins(index, weights, 7))


@given(arrays.arrays(np.int32, sizes, elements=st.integers(0, 300)))
def test_counts_are_numpys(index):
    same(cltally.bincount(index), np.bincount(index))


@given(st.data())
def test_a_plan_gives_the_same_bins(data):
    index, weights = indexed(data, np.float32, 7)
    same(cltally.Plan(index, bins=7)(weights), exact.bins(index, weights, 7))


@given(st.data())
def test_scatter_is_numpys_maximum_at(data):
    index, values = indexed(data, np.float32, 7)
    expected = np.full(7, -np.inf, np.float32)
    np.maximum.at(expected, index, values)
    np.testing.assert_array_equal(cltally.scatter(index, values, op="max", bins=7), expected, strict=True)


@pytest.mark.parametrize("name", ["min", "max", "argmin", "argmax"])
@given(x=arrays.arrays(np.float32, st.integers(1, 150)))
def test_extremes_are_numpys(place, name, x):
    found = place.get(getattr(cltally, name)(place.put(x)))
    np.testing.assert_array_equal(found, getattr(np, name)(x), strict=True)


@given(x=arrays.arrays(np.int32, sizes, elements=st.integers(0, 999)), limit=st.integers(0, 999))
def test_select_is_numpys_mask(place, x, limit):
    kept = cltally.select(place.put(x), where=cltally.Expression("x < limit", limit=limit))
    same(place.get(kept), x[x < limit])


@given(
    arrays.arrays(np.float64, sizes, elements=st.floats(-1e3, 1e3).map(lambda x: round(x, 2))),
    st.integers(1, 20),
)
def test_a_histogram_is_numpys(x, bins):
    counts, edges = cltally.histogram(x, bins)
    expected_counts, expected_edges = np.histogram(x, bins)
    np.testing.assert_array_equal(edges, expected_edges, strict=True)
    same(counts, expected_counts)


@given(st.data())
def test_runs_of_keys_have_exact_totals(place, data):
    keys, values = indexed(data, np.float32, 3)
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    found_keys, totals = cltally.reduce_by_key(place.put(keys), place.put(values))
    same(place.get(found_keys), keys[starts])
    same(place.get(totals), np.array([exact.total(run) for run in np.split(values, starts)[1:]], np.float32))


@given(arrays.arrays(np.float32, sizes))
def test_a_sort_is_numpys_stable_one(x):
    order = np.argsort(x, kind="stable")
    same(cltally.argsort(x), order)
    same(cltally.sort(x), x[order])


@given(st.data())
def test_dot_rounds_neither_products_nor_sum(data):
    a = data.draw(finite(np.float32))
    b = data.draw(finite(np.float32, a.size))
    true = sum(p * q for p, q in zip(exact.fractions(a), exact.fractions(b), strict=True))
    assert cltally.dot(a, b) == exact.rounded(true, np.float32)


@given(data=st.data())
def test_axes_are_numpys(data):
    shape = data.draw(st.tuples(*[st.integers(1, 4)] * 3))
    x = data.draw(arrays.arrays(np.int32, shape))
    axis, keepdims = data.draw(st.integers(-3, 2)), data.draw(st.booleans())
    axes = data.draw(arrays.valid_tuple_axes(3))
    same(cltally.sum(x, axes, keepdims=keepdims), x.sum(axes, keepdims=keepdims))
    same(cltally.argmax(x, axis, keepdims=keepdims), x.argmax(axis, keepdims=keepdims))
    same(cltally.scan(x, axis), x.cumsum(axis))


@given(data=st.data())
def test_any_view_of_host_memory_is_read_as_numpy_reads_it(data):
    x = data.draw(arrays.arrays(data.draw(st.sampled_from(["<i4", ">i4"])), (5, 6)))
    view = x[data.draw(st.slices(5)), data.draw(st.slices(6))]
    view = view.T if data.draw(st.booleans()) else view
    view.flags.writeable = False
    same(cltally.scan(view), np.cumsum(view))
    same(cltally.select(view, "x > 0"), view[view > 0].astype(np.int32))
