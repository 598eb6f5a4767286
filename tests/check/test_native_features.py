"""What only `--native` can check. Each test is skipped on a device that lacks its feature."""

import pyopencl as cl
import pytest
from checking import check, python
from launches import given, kernel, local, zeros

HALF = """#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global half *a, global int *out) { %s }"""
SUB_GROUPS = """kernel void k(global int *out) {
  local int t[64];
  uint lane = get_sub_group_local_id();
  %s
}"""
ASSEMBLY = "kernel void k(global int *out) { int v = G; %s }"
LOAD = 'asm volatile("ld.global.s32 %%0, [%%1];" : "=r"(v) : "l"(out + %s));'
STORE = 'asm volatile("st.global.s32 [%%0], %%1;" :: "l"(out + %s), "r"(v) : "memory");'


def with_halves(body):
    return kernel(HALF % body, 4, 4, given([1.5, 2, 3, 0], "float16"), zeros(4))


def with_sub_groups(body):
    return kernel(SUB_GROUPS % body, 64, 64, zeros(64), options="-cl-std=CL2.0")


def with_ptx(body):
    return kernel(ASSEMBLY % body, 4, 4, given([5, 6, 7, 8], read=4))


# Each has the command, the findings and, if there are none, the output.
HALVES = {
    "sound": (with_halves("half2 v = (half2)(a[G], 2); a[G] *= v.y; out[G] = a[G] + v.x;"), [], "4 6 9 0"),
    "race": (with_halves("a[G / 2] += 1;"), ["race a"], None),
    "overrun": (with_halves("out[G] = vload2(G, a).x;"), ["out-of-bounds a"], None),
    "infinity to int": (with_halves("out[G] = 1 / a[G];"), ["undefined-arithmetic"], None),
}
GROUPS = {
    "sound": (
        with_sub_groups(
            "t[L] = sub_group_scan_inclusive_add(1); sub_group_barrier(CLK_LOCAL_MEM_FENCE);"
            "out[G] = t[L ^ 1] - (lane ^ 1) + sub_group_broadcast(lane, 1);"
        ),
        [],
        "2 2 2 2 2 2 2 2",
    ),
    "race": (with_sub_groups("if (lane == 0) *out += sub_group_reduce_add(1);"), ["race out"], None),
    "overrun": (with_sub_groups("t[L + sub_group_reduce_max(lane)] = 1;"), ["out-of-bounds t"], None),
}
PTX = {
    "sound": (
        with_ptx(
            LOAD % "G" + 'asm volatile("shfl.sync.bfly.b32 %0, %0, 1, 31, 15;" : "+r"(v));' + STORE % "G"
        ),
        [],
        "6 5 8 7",
    ),
    "atomic": (
        with_ptx('asm volatile("red.global.add.s32 [%0], 1;" :: "l"(out) : "memory");'),
        [],
        "9 6 7 8",
    ),
    "last ticket adds up": (
        kernel(
            """kernel void k(global int *parts, global uint *ticket) {
  parts[G] = G + 1; uint n;
  asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], 9;" : "=r"(n) : "l"(ticket) : "memory");
  if (n == 2) parts[3] = parts[0] + parts[1] + parts[2];
}""",
            3,
            1,
            zeros(4),
            given([0]),
        ),
        [],
        "1 2 3 6",
    ),
    "race": (with_ptx(STORE % "0"), ["race out"], None),
    "overrun": (with_ptx(LOAD % "G * 9999 + 4"), ["out-of-bounds out"], None),
}
FEATURES = {"cl_khr_fp16": HALVES, "subgroups": GROUPS, "cl_nv_compiler_options": PTX}


@pytest.fixture(scope="module")
def device():
    return cl.choose_devices(interactive=False)[0]


@pytest.mark.parametrize(("extension", "name"), [(key, name) for key in FEATURES for name in FEATURES[key]])
def test_feature(extension, name, device):
    if extension not in device.extensions:
        pytest.skip(f"the device lacks {extension}")
    command, expected, output = FEATURES[extension][name]
    outcome = check(command, "--native")
    assert (outcome.status, outcome.found) == (len(expected), expected), outcome.report
    assert output is None or outcome.output.strip() == output


def test_bounds_are_checked_where_a_shadow_does_not_fit(monkeypatch, device):
    if "Portable" not in device.platform.name:
        pytest.skip("only PoCL's memory can be limited")
    monkeypatch.setenv("POCL_MEMORY_LIMIT", "1")
    script = """
import pyopencl as cl
queue = cl.CommandQueue(context := cl.create_some_context())
large = cl.Buffer(context, cl.mem_flags.READ_WRITE, queue.device.max_mem_alloc_size * 3 // 4)
cl.Program(context, "kernel void k(global int *a) { a[-1] = 1; }").build().k(queue, (1,), None, large)
"""
    outcome = check(python(script), "--native")
    assert (outcome.status, outcome.found) == (1, ["out-of-bounds a"]), outcome.report
    assert "races on a: the device has no room for" in outcome.report


def test_local_memory_that_leaves_no_room_for_its_shadow(device):
    source = """kernel void k(local int *t, global int *out) {
  t[L] = G; SYNC;
  out[G] = t[3 - L];
  if (G == 255) t[1] = 0;
}"""
    outcome = check(kernel(source, 256, 4, local(device.local_mem_size // 2), zeros(256)), "--native")
    assert (outcome.status, outcome.found) == (1, ["race t"]), outcome.report
    assert outcome.output == "3 2 1 0 7 6 5 4\n"
