"""Accumulators as bytes, and through Dask. The files in saved/ are of version 1, and must always load."""

import copy
import pickle
from pathlib import Path

import cltally
import cltally.dask
import dask.array as da
import exact
import numpy as np
import pytest
from distributed import Client, LocalCluster
from exact import same

SAVED = Path(__file__).parent / "saved"
FIRST, LATER = np.float32([1e30, 0.5, 3]), np.float32([-1e30, 0.25, 4])
INDEX = np.int32([0, 1, 1])

# How each is made, how it takes a chunk, and its result after both.
KINDS = {
    "sum": (lambda: cltally.SumAccumulator("f4"), lambda a, x: a.add(x) or a.result(), np.float32(7.75)),
    "extreme": (
        lambda: cltally.ExtremeAccumulator("f4", "argmax"),
        lambda a, x: a.add(x) or a.result().value,
        FIRST[0],
    ),
    "bincount": (
        lambda: cltally.BincountAccumulator(2, "f4"),
        lambda a, x: a.add(INDEX, x) or a.result(),
        np.float32([0, 7.75]),
    ),
    "histogram": (
        lambda: cltally.HistogramAccumulator([0, 1, 5]),
        lambda a, x: a.add(x) or a.result(),
        np.int64([2, 2]),
    ),
    "scan": (
        lambda: cltally.ScanAccumulator("f4", initial=1),
        lambda a, x: a.add(x),
        np.float32([4.5, 4.75, 8.75]),
    ),
    "top": (
        lambda: cltally.TopAccumulator("f4", 3),
        lambda a, x: a.add(x) or a.result()[1],
        np.int64([0, 5, 2]),
    ),
    "groups": (
        lambda: cltally.GroupAccumulator("i4", "f4"),
        lambda a, x: a.add(INDEX * -9, x) or a.result("sum")[1],
        np.float32([7.75, 0]),
    ),
    "statistics": (
        lambda: cltally.StatisticsAccumulator("f4", 3, ["var", "min"]),
        lambda a, x: a.add(x[None], 0) or [a.result("mean"), a.result("std"), a.result("min")],
        np.float32([[0, 0.375, 3.5], [1e30, 0.125, 0.5], [-1e30, 0.25, 3]]),
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_stored_copied_or_pickled_one_carries_on(kind):
    make, take, expected = KINDS[kind]
    original = make()
    take(original, FIRST)
    stored = cltally.load_accumulator((SAVED / kind).read_bytes())
    for each in (
        stored,
        pickle.loads(pickle.dumps(original)),
        copy.copy(original),
        copy.deepcopy(original),
        original,
    ):
        assert (type(each), each.size) == (type(original), 3)
        same(take(each, LATER), expected)


def test_a_damaged_or_later_one_is_refused():
    saved = (SAVED / "statistics").read_bytes()
    for changed, reason in (
        (saved[:-8], "cut short"),
        (b"1,2,3\n" * 9, "not a saved"),
        (saved[:8] + b"\2" + saved[9:], "version 2"),
    ):
        with pytest.raises(ValueError, match=reason):
            cltally.load_accumulator(changed)


@pytest.mark.parametrize("spread", [3, 10**6])
def test_groups_line_up_across_chunks(spread):
    random = np.random.default_rng(spread)
    keys, x = random.choice([*random.normal(size=spread % 997), np.nan, -0.0, 0.0], 90), exact.wide(90)
    groups = cltally.GroupAccumulator("f8", "f4", ["var", "max"])
    for part in np.split(np.arange(90), [2, 2, 40]):
        own = cltally.GroupAccumulator("f8", "f4", ["var", "max"])
        own.add(keys[part], x[part])
        groups.merge(pickle.loads(pickle.dumps(own)))
    distinct, number = np.unique(keys + 0.0, return_inverse=True)
    same(groups.result("max"), (distinct, np.float32([x[number == k].max() for k in range(distinct.size)])))
    same(groups.result("var")[1], [exact.variance(x[number == k]) for k in range(distinct.size)])


@pytest.mark.parametrize("largest", [True, False])
def test_the_top_along_an_axis_keeps_the_first_of_equals(largest):
    x = np.random.default_rng(1).choice(np.float32([np.nan, -0.0, 0, 1, 2]), (2, 11, 3))
    top = cltally.TopAccumulator("f4", 4, (2, 3), largest=largest)
    for part in np.split(x, [1, 1, 8], axis=1):
        top.add(part, 1)
    rows = np.moveaxis(x, 1, -1)
    order = np.argsort(np.nan_to_num(rows, nan=9) * (-1 if largest else 1), kind="stable")[..., :4]
    same(top.result()[0], np.take_along_axis(rows, order, -1))
    same(top.result()[1], order)


@pytest.fixture(scope="module")
def table():
    x = exact.wide((30, 4))
    x[::7] = np.nan
    return x


def variances(table):
    return [exact.variance(column[~np.isnan(column)], 1) for column in table.T]


@pytest.mark.parametrize("chunks", [(30, 4), (4, 3), ((0, 29, 1), 2)])
def test_dask_gives_the_same_bits_for_any_chunks(table, chunks):
    lazy, numbers = da.from_array(table, chunks), table[~np.isnan(table)]
    spread = cltally.dask.var(lazy, 0, ddof=1, skipna=True, split_every=2)
    assert (spread.shape, spread.dtype) == ((4,), np.float32)
    same(spread.compute(), variances(table))
    same(cltally.dask.sum(lazy, where=~da.isnan(lazy)).compute(), exact.total(numbers))
    same(cltally.dask.mean(da.ma.masked_invalid(lazy), keepdims=True).compute(), [[exact.mean(numbers)]])
    counts, edges = cltally.dask.histogram(lazy, 5, skipna=True)
    same(counts.compute(), np.histogram(numbers, 5)[0])
    same(edges, np.histogram(numbers, 5)[1])
    index = np.arange(numbers.size) % 3
    same(
        cltally.dask.bincount(da.from_array(index, 9), da.from_array(numbers, 20)).compute(),
        exact.bins(index, numbers, 3),
    )


def test_dask_on_a_cluster_of_processes(table):
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster),
    ):
        same(
            cltally.dask.var(da.from_array(table, (4, 3)), 0, ddof=1, skipna=True).compute(), variances(table)
        )
