"""bfloat16, which NumPy has only through ml_dtypes."""

import cltally
import exact
import numpy as np
import pytest
from exact import same
from ml_dtypes import bfloat16


def test_totals_are_rounded_once(place):
    values = exact.wide(3000, bfloat16)
    index = np.arange(3000) * 7 % 11
    same(place.get(cltally.sum(place.put(values))), exact.total(values))
    same(place.get(cltally.scan(place.put(values))), exact.prefixes(values))
    same(place.get(cltally.bincount(place.put(index), place.put(values))), exact.bins(index, values, 11))


def test_histograms_are_numpys():
    values = np.random.default_rng(0).normal(size=3000).astype(bfloat16)
    for bins in (5, 40):
        for found, expected in zip(cltally.histogram(values, bins), np.histogram(values, bins), strict=True):
            same(found, expected)


def test_a_list_may_be_rounded_to_it_but_not_its_integers():
    total = cltally.SumAccumulator(bfloat16)
    total.add([0.1, 256])
    same(total.result(), bfloat16(256))
    with pytest.raises(TypeError, match="cannot hold 257"):
        total.add([257])


def test_a_struct_keeps_its_bits():
    records = np.array([(1, 1.5), (2, -2)], [("id", np.int16), ("weight", bfloat16)])
    weights = cltally.transform(records, "as_float((uint)x.weight << 16)", np.float32)
    same(cltally.sum(weights), np.float32(-0.5))
