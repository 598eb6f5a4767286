"""Each operation and option reaches the core, with each kind of array. The C++ tests go deeper."""

import cltally
import exact
import numpy as np
import pytest
from exact import same

i4, i8, f4 = np.int32, np.int64, np.float32


def test_sum_options(place):
    x = exact.wide(500)
    same(place.get(cltally.sum(place.put(x), dtype=np.float64)), exact.total(x, np.float64))
    assert place.get(cltally.sum(place.put(np.arange(100, dtype=f4)), precision="fast")) == 4950
    same(place.get(cltally.sum(place.put(np.arange(1, 1025)))), i8(524800))


def test_axes_of_device_arrays(place):
    x = np.random.default_rng(0).integers(-9, 9, (3, 4), i4)
    same(place.get(cltally.sum(place.put(x), axis=0)), x.sum(0))
    same(place.get(cltally.min(place.put(x), axis=1)), x.min(1))
    same(place.get(cltally.scan(place.put(x), op="max")), np.maximum.accumulate(x.ravel()))
    out = place.put(np.zeros(4, i8))
    assert cltally.argmax(place.put(x), 0, out) is out
    same(place.get(out), x.argmax(0))


def test_scan_in_place(place):
    x = place.put(np.arange(6, dtype=f4).reshape(2, 3))
    assert cltally.scan(x, out=x) is x
    same(place.get(x), f4([[0, 1, 3], [6, 10, 15]]))


def test_bincount_options(place):
    index, rows = place.put(i4([1, 3, 1, 9])), np.arange(8, dtype=f4).reshape(4, 2)
    options = {"base": 1, "out_of_range": "drop"}
    totals = cltally.bincount(index, place.put(rows), bins=3, **options)
    same(place.get(totals), f4([[4, 6], [0, 0], [2, 3]]))
    assert cltally.bincount(index, place.put(rows), out=totals, add=True, **options) is totals
    same(place.get(totals), f4([[8, 12], [0, 0], [4, 6]]))
    same(place.get(cltally.bincount(index, rows=i4([0, 2]), dtype=i4)), i4([0, 2]))


@pytest.mark.parametrize("weights_shape", [(108,), (2, 3, 2, 3, 3)])
def test_sliding_windows(place, weights_shape):
    index = np.lib.stride_tricks.sliding_window_view(np.arange(40, dtype=i4).reshape(2, 5, 4), (3, 3), (1, 2))
    weights = place.put(np.resize(f4([1, 0, 0]), weights_shape))
    images = f4([[[n, n, 0, 0] for n in (1, 2, 3, 2, 1)]] * 2)
    same(place.get(cltally.bincount(place.put(index), weights, bins=40)), images.ravel())
    same(place.get(cltally.col2im(weights, (5, 4), 3)), images)


def test_col2im_options():
    # Windows start at -1 and 1, and their offsets are 2 apart.
    images = cltally.col2im(f4([1, 2, 4, 8]), 4, 2, stride=2, padding=1, dilation=2, layout="by_offset")
    same(images, f4([[0, 2 + 4, 0, 8]]))


def test_scatter_options(place):
    index, values = place.put(i4([0, 2, 0])), place.put(i4([5, 7, 8]))
    same(place.get(cltally.scatter(index, values, "min", empty=-1)), i4([5, -1, 7]))
    same(place.get(cltally.scatter(index, values, "argmax")), i8([2, -1, 1]))
    same(place.get(cltally.scatter(index, values, "mean", empty=0)), np.array([6.5, 0, 7]))
    same(place.get(cltally.scatter(index, values, "sum")), i8([13, 0, 7]))


def test_plan_options(place):
    plan = cltally.Plan(place.put(i4([1, 2, 1])), coefficients=f4([2, 3, 4]), base=1)
    assert (plan.size, plan.bins) == (3, 2)
    out = place.put(f4([100, 200]))
    same(place.get(plan(place.put(f4([1, 1, 2])), out=out, add=True)), f4([110, 203]))


def test_histograms(place):
    x, y, weights = np.random.default_rng(1).integers(0, 10, (3, 200)).astype(np.float64)
    counts, edges = cltally.histogram(place.put(x), 4, range=(1, 9), weights=place.put(weights))
    expected = np.histogram(x, 4, (1, 9), weights=weights)
    same(place.get(counts), expected[0])
    same(place.get(edges), expected[1])
    same(place.get(cltally.histogram(place.put(x), [0, 1, 5])[0]), np.histogram(x, [0, 1, 5])[0])
    grid, _ = cltally.histogramdd([place.put(x), place.put(y)], (3, [0, 2, 9]))
    same(place.get(grid), np.histogramdd([x, y], (3, [0, 2, 9]))[0].astype(i8))


def test_select_with_a_mask_columns_and_positions(place):
    x, cells = i4([5, 2, 8, 7]), f4([0.5, 1.5, 2.5, 3.5])
    same(place.get(cltally.select(place.put(x), place.put(x > 4))), x[x > 4])
    kept, moved = cltally.select(place.put(x), "x > 4", columns=(x, cells))
    same(place.get(kept), x[x > 4])
    same(place.get(moved), cells[x > 4])
    same(place.get(cltally.select_positions(place.put(x), "x > 4")), np.flatnonzero(x > 4))


def test_select_fills_the_start_of_out(place):
    out = place.put(np.full(4, -1, i4))
    same(place.get(cltally.select(place.put(i4([5, 2, 8])), "x > 4", out=out)), i4([5, 8]))
    same(place.get(out), i4([5, 8, -1, -1]))


def test_a_short_out_gets_the_first_matches_and_the_number_needed_is_raised(place):
    room = place.put(np.full(4, -1, i4))
    with pytest.raises(cltally.CapacityError) as raised:
        place.get(cltally.select(place.put(i4([5, 2, 8, 7])), "x > 4", out=room[:2]))
    assert (raised.value.needed, raised.value.capacity) == (3, 2)
    same(place.get(room), i4([5, 8, -1, -1]))


def test_a_capacity_gives_a_selection(place):
    hits = cltally.select(place.put(i4([5, 2, 8, 7])), "x > 4", capacity=2)
    assert (hits.needed, hits.count, hits.capacity) == (3, 2, 2)
    same(place.get(hits.kept()), i4([5, 8]))
    assert place.get(cltally.sum(hits.input())) == 13


def test_highest_point_and_filter(place):
    points = f4([[0, 0, 1, 0], [5, 5, -9, 0], [1, 1, 7, 0], [2, 0, 3, 0]]).view(cltally.vector(f4, 4))[:, 0]
    ids = place.put(i4([4, 2, 3]))
    near = cltally.Expression("within(x.xy, box)", box=f4([3, 3]), definitions=WITHIN)
    gathered = cltally.gather(place.put(points), ids, base=1)
    top, (kept,) = cltally.argmax_and_select(gathered, "x.z", near, key_dtype=f4, columns=[ids])
    assert (top.get() if isinstance(top, cltally.Future) else top) == cltally.Extremum(2, 3, 7.0)
    same(place.get(kept), i4([4, 3]))


WITHIN = "bool within(float2 p, global const float* box) { return p.x < box[0] && p.y < box[1]; }"


def test_partition_runs_and_expand(place):
    x = place.put(i4([2, 2, 0, 3]))
    for found, expected in [
        (cltally.partition(x, "x % 2 == 0"), [i4([2, 2, 0]), i4([3])]),
        ([cltally.unique(x)], [i4([2, 0, 3])]),
        (cltally.run_length_encode(x), [i4([2, 0, 3]), i8([2, 1, 1])]),
        (cltally.expand(x, "x", [("i", i4), ("k", f4)]), [i4([0, 0, 1, 1, 3, 3, 3]), f4([0, 1] * 3 + [2])]),
    ]:
        for actual, wanted in zip(found, expected, strict=True):
            same(place.get(actual), wanted)


def test_sort_by_key_in_place(place):
    keys, values = place.put(i4([30, 10, 30, 20])), place.put(i4([1, 2, 3, 4]))
    cltally.sort_by_key(keys, values, descending=True, out=(keys, values))
    same(place.get(keys), i4([30, 30, 20, 10]))
    same(place.get(values), i4([1, 3, 4, 2]))


def test_segments(place):
    values, offsets = place.put(i4([1, 2, 3, 4])), place.put(i4([0, 3, 3, 4]))
    same(place.get(cltally.reduce_segments(values, offsets)), i8([6, 0, 4]))
    same(place.get(cltally.scan_segments(values, offsets, exclusive=True)), i8([0, 1, 3, 0]))
    same(
        place.get(cltally.scan_by_key(i4([7, 7, 2, 2]), values, cltally.Operator("a * b", 1))),
        i4([1, 2, 3, 12]),
    )


def test_fused_inputs(place):
    x = place.put(i4([1, 2, 3, 4]))
    squares = cltally.transform(x, "x * x")
    mixed = cltally.zip({"s": squares, "n": cltally.generate(4, "i", i4)}, "s + n")
    assert place.get(cltally.sum(cltally.take(cltally.filter(mixed, "x > 1"), 3))) == 5 + 11
    same(cltally.asarray(cltally.transform(x, "x & 2", bool)).get(), np.array([False, True, True, False]))


def test_summaries(place):
    x = place.put(i4([3, -1, 7, -1]))
    found = [cltally.summarize(x), cltally.lowest(x), cltally.highest(x)]
    found = [each.get() if isinstance(each, cltally.Future) else each for each in found]
    assert found == [(4, 8, -1, 7), (1, None, -1), (2, None, 7)]


def test_operators_on_a_named_struct(place):
    affine = cltally.struct("Affine", [("scale", f4), ("shift", f4)])
    compose = cltally.Operator("(Affine){a.scale * b.scale, a.shift * b.scale + b.shift}", "(Affine){1, 0}")
    maps = place.put(np.array([(2, 1), (3, 0), (1, 5)], affine))
    same(place.get(cltally.scan(maps, op=compose)), np.array([(2, 1), (6, 3), (6, 8)], affine))
    same(place.get(cltally.reduce(maps, compose, initial=(2, 2))), np.array((12, 20), affine))


@pytest.mark.parametrize(
    "dtype",
    [
        np.dtype([("tag", "u1"), ("mass", "f4")]),
        np.dtype([("tag", "u1"), ("mass", ">f8"), ("heat", "f2")], align=True),
        np.dtype({"names": ["mass", "tag"], "formats": ["f4", "u1"], "offsets": [8, 2], "itemsize": 16}),
        np.dtype([("tag", "u1"), ("mass", "f4"), ("inner", [("a", "i2", (3,)), ("b", "i4")])], align=True),
    ],
    ids=["packed", "swapped", "scattered", "nested"],
)
def test_any_structured_dtype_is_a_struct(dtype):
    records = np.zeros(5, dtype)
    records["tag"], records["mass"] = [0, 1, 0, 1, 1], [1, 2, 3, 4, 0]
    kept = cltally.select(records, "x.tag && x.mass > 0")
    np.testing.assert_array_equal(kept, records[[1, 3]])


def test_vectors_are_summed_lane_by_lane():
    pairs = i4([[1, 10], [2, 20]]).view(cltally.vector(i4, 2))
    same(cltally.sum(pairs), np.array((3, 30), cltally.vector(i8, 2)))
