"""Counts and edges are NumPy's, for every dtype of samples, range and edges."""

import cltally
import numpy as np
import pytest
from exact import same

START = 1_700_000_000_000_000_000
RANGES = [
    None,
    (0, 1),
    (0.1, 0.7),
    (np.float32(0.1), 0.75),
    (np.float64(0.1), 77.7),
    (np.int8(0), 100),
    (3, 3),
]


def agrees(x, bins, span=None):
    for ours, numpys in zip(cltally.histogram(x, bins, span), np.histogram(x, bins, span), strict=True):
        same(ours, numpys)


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i1", "u8"])
def test_even_bins(dtype):
    x = (np.arange(101) / (100 if dtype[0] == "f" else 1)).astype(dtype)
    for span in RANGES:
        for bins in (1, 7, 10, 100):
            agrees(x, bins, span)
    for few in (x[:0], x[30:31], x[3:90]):
        agrees(few, 10)


def test_samples_on_the_device_give_edges_of_their_dtype(place):
    x = np.float32(np.arange(7, 100) / 100)
    for ours, numpys in zip(cltally.histogram(place.put(x), 92), np.histogram(x, 92), strict=True):
        same(place.get(ours), numpys)


def test_listed_edges_keep_their_dtype():
    x = np.float32(np.arange(101) / 100)
    for edges in ([0, 0.1, 0.3, 0.7], np.float32([0.1, 0.3, 0.7]), np.float16([0.1, 0.3]), [0, 1], range(3)):
        agrees(x, edges)


def test_integers_beyond_doubles():
    x = START + np.arange(-300, 5000)
    agrees(x, START + np.arange(0, 401, 100))
    agrees(x, np.float64(START + np.arange(0, 4097, 256)))
    agrees(-x, np.float64(-START - np.arange(4096, -1, -256)))
    agrees(x, 4)
    agrees(x, 4, (START + 1, START + 4095))
    # NumPy compares these two dtypes as doubles.
    same(cltally.histogram(np.uint64(x), [-1, START, START + 7])[0], [300, 8])
    with pytest.raises(cltally.UsageError, match="not sorted"):
        cltally.histogram(x, [START + 1, START])
    with pytest.raises(cltally.UsageError, match="fewer bins"):
        cltally.histogram(x, 100)


def test_accumulators_tell_integer_edges_apart():
    counts = cltally.HistogramAccumulator([START, START + 1, START + 3])
    counts.add(START + np.arange(5))
    same(counts.result(), [1, 3])
    with pytest.raises(cltally.UsageError):
        counts.merge(cltally.HistogramAccumulator([START, START + 2, START + 3]))


@pytest.mark.parametrize("other", ["f4", "f8"])
def test_several_dimensions(other):
    x = np.float32(np.arange(3, 100) / 100)
    sample = [x, x[::-1].astype(other)]
    for span in (None, [(0, 1), (0.1, 0.7)]):
        counts, edges = cltally.histogramdd(sample, (96, 10), span)
        expected = np.histogramdd(sample, (96, 10), span)
        same(counts, expected[0].astype(np.int64))
        for ours, numpys in zip(edges, expected[1], strict=True):
            same(ours, numpys)


def test_a_narrow_end_does_not_cut_off_the_other():
    x, ends = np.array([0.2, 0.9, np.nextafter(0.9, 1)]), (np.float32(0.1), 0.9)
    for ours, theirs in zip(cltally.histogram(x, 8, ends), np.histogram(x, 8, ends), strict=True):
        same(ours, theirs)
