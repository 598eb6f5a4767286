"""Bincount and its relatives."""

import cltally
import numpy as np
import pytest
from exact import same

MOST = 2**63 - 1


def accumulated(index, weights, **options):
    totals = cltally.BincountAccumulator(1, weights.dtype, **options)
    totals.add(index, weights)
    return totals.result()


@pytest.mark.parametrize(
    "total",
    [
        cltally.bincount,
        cltally.scatter,
        accumulated,
        lambda index, weights, **options: cltally.bincount(cltally.asarray(index), weights, **options).get(),
        lambda index, weights, **options: cltally.Plan(index)(weights, **options),
        lambda index, weights, **options: cltally.histogram(index, [0, 1], weights=weights, **options)[0],
        lambda _, weights, **options: cltally.col2im(np.diag(weights)[::-1], 1, 3, padding=2, **options)[0],
    ],
)
def test_an_integer_bin_fits_or_is_an_error(total):
    index = np.zeros(3, np.int32)
    same(total(index, np.int64([MOST, MOST, -MOST])), np.int64([MOST]))
    with pytest.raises(OverflowError):
        total(index, np.int64([MOST, MOST, 1 - MOST]))
    same(total(index, np.int64([MOST, MOST, 1 - MOST]), dtype=np.int64), np.int64([-MOST - 1]))


def test_a_table_does_not_wrap_unasked():
    with pytest.raises(OverflowError):
        cltally.bincount([0], out=np.int64([MOST]), add=True)


@pytest.mark.parametrize("worst", [np.int32(-(2**31)), np.float32(-np.inf)])
def test_an_extreme_can_leave_out_what_out_holds(worst):
    values, out = np.array([3, worst, 1], worst.dtype), np.full(3, 7, worst.dtype)
    cltally.scatter(np.int32([0, 2, 0]), values, "max", out=out, add=True, include_self=False)
    same(out, np.array([3, 7, worst], worst.dtype))


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_an_axis_is_numpys_add_at(axis):
    random = np.random.default_rng(1)
    index, weights = random.integers(0, 6, (3, 4, 5)), random.integers(-9, 9, (3, 4, 5, 2))
    at = list(np.indices(index.shape))
    at[axis] = index
    shape = [*index.shape]
    shape[axis] = 6
    expected = np.zeros((*shape, 2), np.int64)
    np.add.at(expected, tuple(at), weights)
    same(cltally.bincount(index, weights, 6, axis=axis), expected)
    same(cltally.scatter(index, weights, out=expected.copy(), add=True, axis=axis), 2 * expected)


def test_a_boosting_histogram_takes_a_weight_or_a_pair_for_each_row():
    index, pairs = np.uint8([[0, 1], [2, 1], [0, 0]]), np.float32([[1, 10], [2, 20], [4, 40]])
    totals = np.float32([[5, 4], [0, 3], [2, 0]])
    same(cltally.bincount(index, pairs[:, 0], axis=0), totals)
    same(cltally.bincount(index, pairs[:, None], axis=0), np.stack([totals, 10 * totals], -1))
    with pytest.raises(ValueError, match="weights: its shape"):
        cltally.bincount(index, pairs.T, axis=0)
    with pytest.raises(ValueError, match="out: its shape"):
        cltally.bincount(index, out=np.zeros((2, 3), np.int64), axis=0)


@pytest.mark.parametrize("data", [np.float32, np.int64])
@pytest.mark.parametrize("pixels", [np.int16, np.int64, np.float32])
def test_a_plan_of_a_sparse_matrix_is_its_product(data, pixels):
    sparse = pytest.importorskip("scipy.sparse")
    random = np.random.default_rng(1)
    dense = (random.integers(1, 9, (7, 30)) * (random.random((7, 30)) < 0.3)).astype(data)
    frame = random.integers(-99, 99, (5, 6)).astype(pixels)
    expected = dense.astype(np.result_type(data, np.float32)) @ frame.ravel()
    same(cltally.Plan.from_csr(sparse.coo_matrix(dense))(frame), expected)


def test_a_plan_of_csr_arrays_is_checked():
    same(cltally.Plan.from_csr((None, [2, 0, 2], [0, 2, 3]), 3)([1, 2, 4]), np.int64([5, 4]))
    with pytest.raises(IndexError, match="3 at position 1"):
        cltally.Plan.from_csr((None, [0, 3], [0, 2]), 3)
    with pytest.raises(ValueError, match="size: "):
        cltally.Plan.from_csr((None, [0], [0, 1]))


def test_an_impossible_histogram_is_refused_before_its_edges_are_made():
    with pytest.raises(cltally.DeviceError, match="bins: "):
        cltally.histogramdd([[0.5], [0.5]], 2**28, [(0, 1), (0, 1)])


@pytest.mark.parametrize("dtype", ["f4", "i8"])
def test_a_new_result_on_the_host_is_whole_and_its_own(dtype):
    index = np.arange(70_000) * 7 % 30_000
    weights = (np.arange(70_000) % 13 - 6).astype(dtype)
    expected = np.zeros(40_000, dtype)
    np.add.at(expected, index, weights)
    first, second = (cltally.bincount(index, each, 40_000) for each in (weights, -weights))
    same(first, expected)
    same(second, 0 - expected)
    assert first.flags.owndata and first.flags.writeable
    with pytest.raises(cltally.BadIndexError, match="index 29995 at position 4285"):
        cltally.bincount(index, weights, 29_995)
