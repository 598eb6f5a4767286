"""Our own arrays and queues."""

import threading

import cltally
import numpy as np
import pytest
from exact import same

i4, i8, f4 = np.int32, np.int64, np.float32


def test_views_share_memory():
    host = np.arange(12, dtype=f4).reshape(3, 4)
    array = cltally.asarray(host)
    assert (array.shape, array.size, array.ndim, array.nbytes, len(array)) == ((3, 4), 12, 2, 48, 3)
    same(array[-1][1:3].get(), host[-1][1:3])
    same(np.asarray(array.reshape(-1, 6)[1:]), host.reshape(-1, 6)[1:])
    assert array[2:1].get().shape == (0, 4)
    cltally.scan(array[1], out=array[1])
    host[1] = host[1].cumsum()
    same(array.get(), host)


def test_what_a_view_cannot_be():
    array = cltally.zeros(4, i4)
    with pytest.raises(TypeError, match="integers and slices"):
        array[[0, 2]]
    with pytest.raises(IndexError, match="out of bounds"):
        array[4]
    with pytest.raises(ValueError, match="reshape"):
        array.reshape(3)
    with pytest.raises(ValueError, match="overlaps"):
        cltally.scan(array[:3], out=array[1:])


def test_a_scalar_result_is_a_number_and_an_operand():
    x = cltally.asarray([1, 9, 3], i4)
    total = cltally.sum(x)
    assert (total.shape, total.dtype, int(total), float(total)) == ((), i8, 13, 13.0)
    assert total == 13
    assert "abc"[cltally.argmax(x)] == "b"
    same(cltally.select(x, cltally.Expression("2 * x > total[0]", total=total)).get(), i4([9]))


def test_host_data_beside_device_data_is_copied_before_the_call_returns():
    weights = np.ones(1 << 16, f4)
    totals = cltally.bincount(cltally.zeros(weights.size, i4), weights, bins=1)
    weights[:] = 0
    same(totals.get(), f4([1 << 16]))


def test_an_error_passes_to_what_is_computed_from_the_result():
    total = cltally.sum(cltally.bincount(cltally.asarray(i4([7])), f4([1]), bins=2))
    with pytest.raises(cltally.BadIndexError, match="index 7 at position 0"):
        total.get()


def test_a_with_block_chooses_the_queue():
    default = cltally.current_queue()
    with cltally.Queue(default.device.name) as queue:
        assert cltally.empty((2, 3)).queue is queue
        assert cltally.sum(f4([1, 2])) == 3
        cltally.finish()
    assert cltally.current_queue() is default
    assert queue.device in cltally.devices()
    assert queue.usage().pooled_bytes > 0
    queue.trim()
    assert queue.usage().pooled_bytes == 0


def test_threads_share_a_queue():
    found = {}

    def work(seed):
        found[seed] = [cltally.sum(np.full(1000, seed, i4)) for _ in range(50)]

    threads = [threading.Thread(target=work, args=(seed,)) for seed in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert found == {seed: [1000 * seed] * 50 for seed in range(4)}
