"""Memory that PyOpenCL's objects own stays theirs while we view it or work on it, and no longer."""

import gc
import time
import weakref

import cltally
import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
import pytest
from exact import same
from pyopencl.tools import ImmediateAllocator, MemoryPool


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
        gc.collect()
    return condition()


def selected_into(x):
    return cltally.select(np.float32([1, 2]), "x > 0", out=x, capacity=2)


@pytest.mark.parametrize(
    "view_of",
    [
        cltally.asarray,
        lambda x: cltally.asarray(x).reshape(1, 2)[0],
        lambda x: cltally.asarray(x).to_pyopencl()[:],
        lambda x: selected_into(x).kept(),
        lambda x: selected_into(x).kept()[:],
        lambda x: cltally.asarray(selected_into(x).kept()),
        lambda x: cltally.AppendList(x.queue, [x]),
    ],
)
def test_a_view_keeps_a_pools_block(cl_queue, view_of):
    pool = MemoryPool(ImmediateAllocator(cl_queue))
    view = view_of(cl_array.to_device(cl_queue, np.float32([1, 2]), allocator=pool))
    cl_queue.finish()
    time.sleep(0.01)
    cl_array.to_device(cl_queue, np.float32([9, 9]), allocator=pool)
    assert pool.active_blocks == 1
    if hasattr(view, "get"):
        same(view.get(), np.float32([1, 2]))
    del view
    assert eventually(lambda: pool.active_blocks == 0)


def test_pending_work_keeps_a_pools_block(cl_queue):
    pool = MemoryPool(ImmediateAllocator(cl_queue))
    x = cl_array.to_device(cl_queue, np.float32([1, 2]), allocator=pool)
    gate = cl.UserEvent(cl_queue.context)
    x.events.append(gate)
    total = cltally.sum(x)
    del x
    try:
        cl_array.to_device(cl.CommandQueue(cl_queue.context), np.float32([9, 9]), allocator=pool)
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
    assert total.get() == 3
    assert eventually(lambda: pool.active_blocks == 0)


def test_a_view_keeps_the_host_array_under_a_buffer(cl_queue):
    host = np.float32([1, 2])
    alive = weakref.ref(host)
    buffer = cl.Buffer(cl_queue.context, cl.mem_flags.USE_HOST_PTR, hostbuf=host)
    view = cltally.asarray(cl_array.Array(cl_queue, 2, np.float32, data=buffer))
    del host, buffer
    cl_queue.finish()
    time.sleep(0.01)
    assert alive() is not None
    del view
    assert eventually(lambda: alive() is None)
