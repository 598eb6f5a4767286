"""The header for users' kernels, from pyopencl.Program."""

import cltally
import exact
import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
import pytest
from exact import same

f4, u4 = np.float32, np.uint32

SOURCE = """
#include <cltally.cl>

kernel void trace(global cltally_list* list, global float* weights, global uint* cells) {
  local cltally_space space;
  ulong slot;
  if (cltally_append(list, true, &slot, &space)) {
    weights[slot] = get_global_id(0) * 0.5f;
    cells[slot] = get_global_id(0);
  }
}

kernel void deposit(global cltally_bins* bins, global const int* index, global const float* terms) {
  cltally_add_float(bins, index[get_global_id(0)], terms[get_global_id(0)]);
}
"""


@pytest.fixture(scope="module")
def kernels(cl_queue):
    program = cl.Program(cl_queue.context, cltally.with_kernel_header(cl_queue, SOURCE)).build()
    return {kernel.function_name: kernel for kernel in program.all_kernels()}


def assert_intact_pairs(weights, cells, count):
    assert len(set(cells)) == len(cells) == count
    same(weights, cells.astype(f4) / 2)


def test_bounded_append_to_your_arrays(cl_queue, kernels):
    weights, cells = cl_array.zeros(cl_queue, 800, f4), cl_array.zeros(cl_queue, 800, u4)
    hits = cltally.AppendList(cl_queue, [weights[:768], cells[:768]])
    kernels["trace"](cl_queue, (4032,), (64,), hits.counter, weights.data, cells.data)
    found = hits.result()
    assert (found.needed, found.count) == (4032, 768)
    assert isinstance(found.kept(0), cl_array.Array)
    assert_intact_pairs(found.kept(0).get(), found.kept(1).get(), 768)
    assert not cells.get()[768:].any()
    hits.reset()
    assert hits.result().needed == 0


@pytest.mark.parametrize(("limit", "count"), [(None, 4032), (1000, 1000)])
def test_a_list_grows(cl_queue, kernels, limit, count):
    hits = cltally.AppendList(cl_queue, [f4, u4], capacity=768)

    def launch():
        kernels["trace"](cl_queue, (4032,), (64,), hits.counter, *hits.buffers)

    found = hits.run(launch, grow=True, max_capacity=limit)
    assert_intact_pairs(found.kept(0).get(), found.kept(1).get(), count)


def test_an_exception_in_a_launch_reaches_the_caller(cl_queue):
    with pytest.raises(ZeroDivisionError):
        cltally.AppendList(cl_queue, [f4], capacity=1).run(lambda: 1 / 0)


def test_exact_bins(cl_queue, kernels):
    index, terms = np.arange(256, dtype=np.int32) % 5, exact.wide(256)
    operands = [cl_array.to_device(cl_queue, each).data for each in (index, terms)]
    bins = cltally.ExactBins(cl_queue, 4)
    kernels["deposit"](cl_queue, (256,), (64,), bins.buffer, *operands)
    with pytest.raises(IndexError):
        bins.round().get()
    same(bins.round(out_of_range="drop").get(), exact.bins(index, terms, 4))
    bins.clear()
    same(bins.round(out=np.ones(4, f4), add=True), np.ones(4, f4))


def test_the_header_alone(cl_queue):
    program = cl.Program(cl_queue.context, cltally.kernel_header(cl_queue) + SOURCE.partition(">")[2]).build()
    assert program.num_kernels == 2
