"""Accumulators, and host data that is larger than the device's largest buffer."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import cltally
import exact
import numpy as np
import pytest
from exact import same
from hypothesis import given
from hypothesis import strategies as st

i4, i8, f4 = np.int32, np.int64, np.float32
TERMS = exact.wide(200)
INDEX = np.arange(200, dtype=i4) * 7 % 5
cuts = st.lists(st.integers(0, 200), max_size=4).map(sorted)


@given(cuts)
def test_any_split_gives_the_same_bits(cuts):
    total, top = cltally.SumAccumulator(f4), cltally.ExtremeAccumulator(f4, "argmax")
    bins, running = cltally.BincountAccumulator(5, f4), cltally.ScanAccumulator(f4)
    prefixes = []
    for index, terms in zip(np.split(INDEX, cuts), np.split(TERMS, cuts), strict=True):
        total.add(terms)
        top.add(terms)
        bins.add(index, terms)
        prefixes.append(running.add(terms))
    assert total.size == top.size == bins.size == running.size == 200
    same(total.result(), exact.total(TERMS))
    assert top.result() == (TERMS.argmax(), None, TERMS.max())
    same(bins.result(), exact.bins(INDEX, TERMS, 5))
    same(np.concatenate(prefixes), exact.prefixes(TERMS))


def test_chunks_of_each_kind_and_merges(place, cl_queue):
    with cltally.Queue(cl_queue) as queue:
        first, second = cltally.SumAccumulator(f4), cltally.SumAccumulator(f4, queue=cl_queue)
        first.add(place.put(TERMS[:50]))
        second.add(TERMS[50:90].tolist())
        first.merge(second)
        running = cltally.ScanAccumulator(f4, queue=queue)
        running.merge(first)
        same(place.get(running.add(place.put(TERMS[90:]))), exact.prefixes(TERMS)[90:])


def test_a_histogram_in_chunks():
    x, y = np.random.default_rng(2).random((2, 100))
    grid = cltally.HistogramAccumulator([0, 0.5, 1], np.linspace(0, 1, 4))
    grid.add(x[:30], y[:30])
    grid.add(x[30:], y[30:])
    same(grid.result(), np.histogramdd([x, y], grid.edges)[0].astype(i8))


def test_a_refused_chunk_changes_nothing():
    bins = cltally.BincountAccumulator(5, f4)
    bins.add(INDEX, TERMS)
    with pytest.raises(IndexError) as raised:
        bins.add(i4([0, 5]), f4([1, 1]))
    assert raised.value.position == 201
    with pytest.raises(ValueError, match="weights"):
        bins.add(i4([0]), np.float64([1]))
    with pytest.raises(TypeError, match="other"):
        bins.merge(cltally.SumAccumulator(f4))
    same(bins.result(), exact.bins(INDEX, TERMS, 5))


@pytest.fixture
def small_device(monkeypatch, cl_queue):
    """Buffers of at most 1 MiB. The mask is read for each new context."""
    import pyopencl as cl

    monkeypatch.setenv("CLTALLY_MASK", f"allocation={1 << 20}")
    with cltally.Queue(cl.CommandQueue(cl.Context([cl_queue.device]))):
        with pytest.raises(cltally.DeviceError):
            cltally.empty(1 << 20, f4)
        yield


def test_a_memory_map_larger_than_the_device(small_device, tmp_path):
    np.save(tmp_path / "x.npy", np.random.default_rng(3).integers(0, 1000, 1 << 20, i4))
    x = np.load(tmp_path / "x.npy", mmap_mode="r")
    same(cltally.sum(x), x.sum())
    same(cltally.argmax(x), x.argmax())
    same(cltally.scan(x), x.cumsum())
    same(cltally.bincount(x, out=np.empty(1000, i8)), np.bincount(x))
    same(cltally.histogram(x, 7)[0], np.histogram(x, 7)[0])


def test_a_memory_map_is_scanned_in_place_without_a_copy(small_device, tmp_path):
    x = np.memmap(tmp_path / "x", i4, "w+", shape=1 << 20)
    x[:] = 1
    tracemalloc.start()
    cltally.scan(x, out=x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 10
    assert np.array_equal(x, np.arange(1, x.size + 1))


def test_a_large_strided_array_is_converted_in_chunks(small_device):
    x = np.arange(5 * 1001 * 1003, dtype=">i4").reshape(5, 1001, 1003).transpose(1, 0, 2)[:, :, ::-1]
    assert np.array_equal(cltally.scan(x), x.cumsum())


def test_threads_that_share_an_accumulator_lose_no_chunk():
    counts = cltally.BincountAccumulator(2)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(counts.add, [np.ones(100, i8)] * 100))
    same(counts.result(), [0, 10_000])
