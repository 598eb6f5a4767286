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
