"""PyOpenCL's arrays: their memory, queue, offset and events."""

import subprocess
import sys
import threading

import cltally
import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
import pytest
from exact import same
from pyopencl import cltypes
from pyopencl.tools import ImmediateAllocator, MemoryPool

i4, i8, f4 = np.int32, np.int64, np.float32


def test_a_result_is_an_array_like_any_other(cl_queue):
    x = cl_array.to_device(cl_queue, f4([1, 2, 5]))
    prefixes = cltally.scan(x)
    assert prefixes.queue is cl_queue
    assert prefixes.context == cl_queue.context
    same((prefixes / cltally.sum(x)).get(), f4([1, 3, 8]) / 8)
    prefixes[1:].fill(0)
    assert cltally.sum(prefixes).get() == 1
    same(cltally.select(x, "x > 4")[::1].get(), f4([5]))
    same(cltally.select(x * 0, "x > 4").copy().get(), f4([]))


def test_a_result_that_pyopencl_holds_is_not_reused(cl_queue):
    x = cl_array.to_device(cl_queue, f4([1, 2]))
    view = cltally.scan(x)[1:]
    assert cltally.scan(x * 5).get()[1] == 15
    assert view.get() == 3


def test_results_that_are_only_read_allocate_nothing(cl_queue):
    x = cl_array.to_device(cl_queue, f4([1, 2]))
    queue = cltally.asarray(x).queue
    cltally.scan(x).get()
    before = queue.usage().buffers_allocated
    for _ in range(5):
        cltally.scan(x).get()
    assert queue.usage().buffers_allocated == before


def test_offsets_and_pooled_memory(cl_queue):
    x = cl_array.to_device(
        cl_queue, np.arange(10, dtype=f4), allocator=MemoryPool(ImmediateAllocator(cl_queue))
    )
    cltally.scan(x[1:4], out=x[5:8])
    same(x.get(), f4([0, 1, 2, 3, 4, 1, 3, 6, 8, 9]))


@pytest.mark.parametrize("view", [lambda x: x.T, lambda x: x[::-1, 1::2], lambda x: x[1:, 2:3]])
def test_strided_arrays_are_read_in_place(cl_queue, view):
    host = np.arange(12, dtype=i4).reshape(3, 4)
    same(cltally.scan(view(cl_array.to_device(cl_queue, host))).get(), view(host).cumsum())


def test_views_in_both_directions_share_the_buffer(cl_queue):
    theirs = cl_array.to_device(cl_queue, f4([1, 2, 3]))
    back = cltally.asarray(theirs[1:]).to_pyopencl()
    assert (back.base_data.int_ptr, back.offset, back.queue) == (theirs.base_data.int_ptr, 4, cl_queue)


def late_copy(context, array, values):
    """Fills the array on another queue, once the returned event is set."""
    gate, other = cl.UserEvent(context), cl.CommandQueue(context)
    source = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
    array.add_event(cl.enqueue_copy(other, array.base_data, source, wait_for=[gate]))
    other.flush()
    return gate


@pytest.mark.parametrize("use_out", [False, True])
def test_a_call_waits_for_events_and_gives_its_own(cl_queue, use_out):
    unordered = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    queue = cl.CommandQueue(cl_queue.context, properties=cl_queue.device.queue_properties & unordered)
    x, out = cl_array.to_device(queue, f4([0, 0])), cl_array.to_device(queue, f4([0, 0]))
    gate = late_copy(queue.context, x, f4([1, 2]))
    try:
        prefixes = cltally.scan(x, out=out if use_out else None)
        assert prefixes.events[-1].command_execution_status != cl.command_execution_status.COMPLETE
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
    same((prefixes + 1).get(), f4([2, 4]))


def test_an_event_counts_until_it_has_ended(cl_queue):
    x = cl_array.to_device(cl_queue, f4([0, 0]))
    assert cltally.sum(x).get() == 0
    gate = late_copy(cl_queue.context, x, f4([1, 2]))
    events = list(x.events)
    try:
        # On queues of their own, so that neither is merely behind the other.
        totals = [cltally.sum(x.with_queue(cl.CommandQueue(cl_queue.context))) for _ in range(2)]
        for total in totals:
            assert total.events[-1].command_execution_status != cl.command_execution_status.COMPLETE
    finally:
        threading.Timer(0.1, gate.set_status, [cl.command_execution_status.COMPLETE]).start()
    assert [total.get() for total in totals] == [3, 3]
    assert cltally.sum(x).get() == 3
    assert x.events == events


def test_another_queue_waits_for_the_call_that_wrote_an_out(cl_queue):
    x, out = cl_array.to_device(cl_queue, f4([0, 0])), cl_array.to_device(cl_queue, f4([0, 0]))
    gate = late_copy(cl_queue.context, x, f4([1, 2]))
    try:
        cltally.scan(x, out=out)
        total = cltally.sum(out.with_queue(cl.CommandQueue(cl_queue.context)))
    finally:
        threading.Timer(0.1, gate.set_status, [cl.command_execution_status.COMPLETE]).start()
    assert total.get() == 4


def test_a_failed_event_does_not_pass_for_an_ended_one(cl_queue):
    x = cl_array.to_device(cl.CommandQueue(cl_queue.context), f4([1, 2]))
    failed = cl.UserEvent(cl_queue.context)
    failed.set_status(-1)
    x.add_event(failed)
    for _ in range(2):
        with pytest.raises(cltally.DeviceError, match="has failed"):
            cltally.sum(x)


def test_other_threads_run_while_a_call_waits(cl_queue):
    # Were the GIL held, nothing would open the gate.
    x = cl_array.to_device(cl_queue, f4([0, 0]))
    gate = late_copy(cl_queue.context, x, f4([1, 2]))
    total = cltally.sum(x)
    threading.Timer(0.1, gate.set_status, [cl.command_execution_status.COMPLETE]).start()
    assert total.get() == 3


def test_a_bad_index_cannot_reach_pyopencl_unnoticed(cl_queue):
    index = cl_array.to_device(cl_queue, i4([7]))
    counts = cltally.bincount(index, bins=2)
    for use in (lambda: counts.data, lambda: counts + 1, counts.finish, counts.get):
        with pytest.raises(IndexError):
            use()
    with pytest.raises(IndexError):
        cltally.bincount(index, out=cl_array.empty(cl_queue, 2, i8))


def test_misuse(cl_queue):
    x = cl_array.to_device(cl_queue, f4([1, 2, 3, 4]))
    foreign = cl_array.to_device(cl.CommandQueue(cl.Context([cl_queue.device])), f4([1, 2, 3, 4]))
    frozen = cl_array.Array(cl_queue, 4, f4, data=cl.Buffer(cl_queue.context, cl.mem_flags.READ_ONLY, 16))
    for call, words in [
        (lambda: cltally.dot(x, foreign), "b: .*another context"),
        (lambda: cltally.scan(x, out=frozen), "out: .*read-only"),
        (lambda: cltally.scan(x[:2], out=x[::2]), "out: .*overlaps"),
        (lambda: cltally.sum(cl_array.Array(cl_queue, 2, f4, data=x.data, offset=2)), "x: .*byte 2"),
    ]:
        with pytest.raises(ValueError, match=words):
            call()


def test_an_array_without_a_queue_uses_the_current_one(cl_queue):
    x = cl_array.to_device(cl_queue, f4([1, 2])).with_queue(None)
    with cltally.Queue(cl_queue):
        assert cltally.sum(x).get() == 3


def test_vector_dtypes_are_pyopencls():
    for lanes in (2, 3, 4, 8, 16):
        assert cltally.vector(f4, lanes) == getattr(cltypes, f"float{lanes}")


def test_pyopencl_and_mpi_are_optional():
    script = """
import sys
sys.modules["pyopencl"] = sys.modules["mpi4py"] = None
import cltally
print(cltally.sum(cltally.asarray([1, 2])).get())
"""
    assert subprocess.check_output([sys.executable, "-B", "-c", script], text=True) == "3\n"
