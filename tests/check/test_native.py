"""`check --native` on the first OpenCL device.

Each kernel costs the device's compiler seconds, so only a sample of the simulator's cases runs here.
With CLTALLY_CHECK_ALL=1, all of them do.
"""

import os
import shutil
from pathlib import Path

import pytest
import test_correct_kernels
import test_faulty_kernels
from checking import C_HOST, CPP_HOST, PROGRAM, check, python
from launches import blank, given, kernel, zeros

FAULTY_SAMPLE = [
    "lost update",
    "no barrier in the loop",
    "past a sub-buffer",
    "private array in a helper",
    "early return",
    "uneven loop",
    "tail of a tile",
    "write to read-only",
    "division by zero",
    "overflow in an index",
    "left of an image",
    "equal values",
    "flag without a fence",
    "syntax",
    "private pointer kept in a struct",
    "copies that differ",
    "through a helper",
    "struct field",
    "one lane of a vector",
    "local id in a strided loop",
    *test_faulty_kernels.EFFECTS_OF_GARBAGE,
]
CORRECT_SAMPLE = [
    "ping-pong scan",
    "last group adds the partial sums",
    "neighbouring lanes",
    "struct padding",
    "asynchronous copies",
    "compare-and-swap through helpers",
    "kernel calls kernel",
    "half storage",
    "one element copied and never read",
    "private pointers returned and kept",
    "undefined lanes unused or replaced",
]


def chosen(cases, sample):
    return list(cases) if os.environ.get("CLTALLY_CHECK_ALL") else sample


def native(command, *options, **settings):
    return check(command, "--native", *options, **settings)


@pytest.mark.parametrize("name", chosen(test_faulty_kernels.CASES, FAULTY_SAMPLE))
def test_agrees_on_a_faulty_kernel(name):
    command, expected = test_faulty_kernels.CASES[name]
    outcome = native(command)
    status = 0 if name in test_faulty_kernels.WARNINGS else 1
    assert (outcome.status, outcome.found) == (status, expected), outcome.report


@pytest.mark.parametrize("name", chosen(test_correct_kernels.CASES, CORRECT_SAMPLE))
def test_agrees_on_a_correct_kernel(name):
    command, result = test_correct_kernels.CASES[name]
    outcome = native(command)
    assert (outcome.status, outcome.found) == (0, []), outcome.report
    assert result is None or outcome.output.strip() == result


def test_faulty_write_damages_nothing():
    script = """
import numpy as np, pyopencl as cl
queue = cl.CommandQueue(context := cl.create_some_context())
values = np.zeros(3072, "i4")
whole = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
source = "kernel void k(global int *a) { a[(int)get_global_id(0) - 1024] = 1; a[1L << 40] = 1; }"
cl.Program(context, source).build().k(queue, (3072,), None, whole.get_sub_region(4096, 4096))
cl.enqueue_copy(queue, values, whole)
print(values[:1024].sum(), values[1024:2048].sum(), values[2048:].sum())
"""
    outcome = native(python(script))
    assert (outcome.status, outcome.output) == (1, "0 1024 0\n"), outcome.report


def test_program_sees_its_own_source_and_arguments():
    script = """
import pyopencl as cl
queue = cl.CommandQueue(context := cl.create_some_context())
source = "kernel void k(global int *a) { *a = 1; }"
k = cl.Program(context, source).build().k
k(queue, (1,), None, cl.Buffer(context, cl.mem_flags.READ_WRITE, 4))
print(k.num_args, k.program.source == source)
"""
    outcome = native(python(script))
    assert (outcome.status, outcome.output) == (0, "1 True\n"), outcome.report


def test_branches_that_differ_but_skip_no_barrier_are_sound():
    source = """int first_above(local int *t, int x) {
  SYNC;
  for (int i = 0; i < 4; i++) if (t[i] > x) return i;
  return -1;
}
kernel void k(global const int *in, global int *out) {
  local int t[4];
  t[L] = in[G];
  if (L == 0) { if (in[G] < 0) return; }
  int found = first_above(t, L);
  for (int round = 0;; round++) {
    SYNC;
    if (round * 4 + L >= 6 || round == 1) break;
    if (L % 2) continue;
    found += 10;
  }
  SYNC;
  out[G] = found;
}"""
    outcome = native(kernel(source, 4, 4, given(range(4)), blank(4)))
    assert (outcome.status, outcome.found, outcome.output) == (0, [], "11 2 13 -1\n"), outcome.report


def test_macros_headers_and_the_devices_own_macros(tmp_path):
    (tmp_path / "put.h").write_text("\n#define AT(p, i) (p)[i]\nvoid put(global int *p) { AT(p, 9) = 1; }\n")
    source = """#include "put.h"
kernel void k(global int *a) {
#if defined(__SPIR__) || !defined(__IMAGE_SUPPORT__)
  *a = 1;
#else
  *a = as_int(FLT_MAX) >> 23;
#endif
  put(a);
}"""
    outcome = native(kernel(source, 1, 1, zeros(1), options=f"-I {tmp_path}"))
    assert (outcome.found, outcome.output) == (["out-of-bounds a"], "254\n"), outcome.report
    assert "put.h 3 | void put(global int *p) { AT(p, 9) = 1; }" in outcome.words
    assert "8 | put(a); | ^ in this call" in outcome.words


def test_atomics_of_opencl_2():
    source = """kernel void k(global atomic_int *n) {
  atomic_fetch_add_explicit(n + G / 7, 1, memory_order_relaxed, memory_scope_device); }"""
    outcome = native(kernel(source, 8, 4, zeros(1), options="-cl-std=CL3.0"))
    assert (outcome.found, outcome.output) == (["out-of-bounds n"], "7\n"), outcome.report


def test_binary_without_a_source_is_named(tmp_path):
    script = """
import pathlib, sys, pyopencl as cl
queue = cl.CommandQueue(context := cl.create_some_context())
file = pathlib.Path(sys.argv[1])
if not file.exists():
    file.write_bytes(cl.Program(context, "kernel void k(global int *a) { *a = 1; }").build().binaries[0])
    sys.exit()
k = cl.Program(context, context.devices, [file.read_bytes()]).build().k
k(queue, (1,), None, cl.Buffer(context, cl.mem_flags.READ_WRITE, 4))
"""
    native(python(script, tmp_path / "binary"))
    outcome = native(python(script, tmp_path / "binary"))
    assert outcome.status == 2 and "kernel k ran unchecked: it came as a binary" in outcome.report
    assert "no faults" not in outcome.report


def test_access_that_cannot_be_checked_is_named():
    source = """kernel void k(global int *out) {
  struct { constant char *p; } box = {"\\3"};
  out[0] = *box.p; }"""
    outcome = native(kernel(source, 1, 1, zeros(1)))
    assert (outcome.status, outcome.output) == (2, "3\n")
    assert "the access on line 3" in outcome.report and "no faults" not in outcome.report


@pytest.mark.parametrize(
    ("host", "scenario", "expected"),
    [
        (C_HOST, "wide-scalar", ["api n"]),
        (C_HOST, "write-in-elements", ["uninitialized in"]),
        (C_HOST, "still-mapped", ["access-flags in"]),
        (C_HOST, "mapped-output-short", ["unwritten-output out"]),
        (C_HOST, "copied", []),
        (CPP_HOST, "threads", []),
        (CPP_HOST, "user-event", []),
        (CPP_HOST, "callback", []),
    ],
)
def test_hosts(host, scenario, expected):
    outcome = native([host, scenario], "--timeout", "300")
    assert (outcome.status, outcome.found) == (len(expected), expected), outcome.report


def test_is_the_default_without_the_simulator(tmp_path):
    for part in ("bin/cltally", "lib/cltally/cltally-check-native.so"):
        (tmp_path / part).parent.mkdir(parents=True)
        shutil.copy(Path(PROGRAM).parents[1] / part, tmp_path / part)
    outcome = check([C_HOST, "still-mapped"], program=tmp_path / "bin/cltally")
    assert (outcome.status, outcome.found) == (1, ["access-flags in"]), outcome.report


def test_sweep_is_refused():
    outcome = native([C_HOST, "plain"], "--sweep")
    assert (outcome.status, outcome.output) == (2, "") and "cannot go with --native" in outcome.report
