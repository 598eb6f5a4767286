"""Correct kernels that look like faulty ones. Where a result is listed, the simulation must give it too."""

import pytest
from checking import check
from launches import blank, given, image, kernel, local, scalar, zeros

CASES = {
    "tree sum": (
        kernel(
            """kernel void k(int n, global const int *in, global int *out, local int *t) {
  t[L] = G < n ? in[G] : 0;
  for (int s = get_local_size(0) / 2; s > 0; s /= 2) { SYNC; if (L < s) t[L] += t[L + s]; }
  if (L == 0) out[get_group_id(0)] = t[0];
}""",
            32,
            16,
            scalar(30),
            given(range(30)),
            blank(2),
            local(64),
        ),
        "120 315",
    ),
    "ping-pong scan": (
        kernel(
            """kernel void k(global int *data) {
  local int a[8], b[8]; local int *from = a, *to = b;
  from[L] = data[G];
  for (int d = 1; d < 8; d *= 2) {
    SYNC; to[L] = from[L] + (L >= d ? from[L - d] : 0);
    local int *spare = from; from = to; to = spare;
  }
  data[G] = from[L];
}""",
            8,
            8,
            given([1] * 8, read=8),
        ),
        "1 2 3 4 5 6 7 8",
    ),
    "padded transpose": (
        kernel(
            """kernel void k(global const int *in, global int *out) {
  local int t[2][3]; int x = L, y = get_local_id(1);
  t[y][x] = in[get_global_id(1) * 4 + G]; SYNC;
  out[(get_group_id(0) * 2 + y) * 4 + get_group_id(1) * 2 + x] = t[x][y];
}""",
            [4, 4],
            [2, 2],
            given(range(16)),
            blank(16),
        ),
        "0 4 8 12 1 5 9 13",
    ),
    "global fence": (
        kernel(
            """kernel void k(global int *a, global int *out) {
  a[G] = G; barrier(CLK_GLOBAL_MEM_FENCE); out[G] = a[G ^ 1];
}""",
            4,
            2,
            blank(4, read=0),
            blank(4),
        ),
        "1 0 3 2",
    ),
    "uniform early return": (
        kernel(
            """kernel void k(global int *out) {
  if (get_group_id(0) == 1) return;
  SYNC; out[G] = 1;
}""",
            4,
            2,
            zeros(4),
        ),
        "1 1 0 0",
    ),
    "float add through a union": (
        kernel(
            """void add(volatile global float *p, float x) {
  union { uint u; float f; } old, next;
  do { old.f = *p; next.f = old.f + x; }
  while (atomic_cmpxchg((volatile global uint *)p, old.u, next.u) != old.u);
}
kernel void k(global float *total) { add(total, 0.5f); }""",
            8,
            4,
            zeros(1, "float32"),
        ),
        "4.0",
    ),
    "double add in local memory": (
        kernel(
            """kernel void k(global double *out) {
  local double sum; if (L == 0) sum = 0; SYNC;
  long seen = as_long(sum), old;
  do { old = seen; seen = atom_cmpxchg((local long *)&sum, old, as_long(as_double(old) + 1)); }
  while (seen != old);
  SYNC; if (L == 0) *out = sum;
}""",
            4,
            4,
            blank(1, "float64"),
        ),
        "4.0",
    ),
    "compare-and-swap through helpers": (
        kernel(
            """void peek(global int *p, int *seen) { *seen = *p; }
bool swap(global int *p, int from, int to) { return atomic_cmpxchg(p, from, to) == from; }
kernel void k(global int *total) {
  int seen; do peek(total, &seen); while (!swap(total, seen, seen + 1));
}""",
            8,
            4,
            zeros(1),
        ),
        "8",
    ),
    "hash table": (
        kernel(
            """kernel void k(global int *keys, global int *counts) {
  int key = G % 3 + 1;
  for (int slot = key % 2;; slot++) {
    int owner = keys[slot];
    if (owner == 0) owner = atomic_cmpxchg(keys + slot, 0, key);
    if (owner == 0 || owner == key) { atomic_inc(counts + slot); break; }
  }
}""",
            6,
            2,
            given([0] * 4),
            zeros(4),
        ),
        "2 2 2 0",
    ),
    "test before atomic_max": (
        kernel(
            "kernel void k(global int *best) { if ((int)G > *best) atomic_max(best, G); }", 8, 4, zeros(1)
        ),
        "7",
    ),
    "last group adds the partial sums": (
        kernel(
            """kernel void k(global int *part, global int *done, global int *out) {
  local int is_last;
  part[G] = G; barrier(CLK_GLOBAL_MEM_FENCE);
  if (L == 0) is_last = atomic_inc(done) == get_num_groups(0) - 1;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (is_last && L == 1) { int s = 0; for (int i = 0; i < 16; i++) s += part[i]; *out = s; *done = 0; }
}""",
            16,
            4,
            blank(16, read=0),
            given([0]),
            blank(1),
        ),
        "120",
    ),
    "spin lock": (
        kernel(
            """kernel void k(global int *lock, global int *total) {
  if (L != 0) return;
  while (atomic_cmpxchg(lock, 0, 1) != 0) {}
  *total += 1; mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_xchg(lock, 0);
}""",
            16,
            4,
            given([0]),
            zeros(1),
        ),
        "4",
    ),
    "chained groups": (
        kernel(
            """kernel void k(volatile global int *ready, global int *sums) {
  if (G > 0) while (ready[G - 1] == 0) {}
  sums[G] = (G > 0 ? sums[G - 1] : 0) + 2; mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_xchg(ready + G, 1);
}""",
            4,
            1,
            given([0] * 4),
            blank(4),
        ),
        "2 4 6 8",
    ),
    "append with room to spare": (
        kernel(
            """kernel void k(global int *count, global int *list) {
  if (G % 4 == 0) { int slot = atomic_inc(count); if (slot < 8) list[slot] = G; }
}""",
            8,
            4,
            given([0]),
            blank(8),
        ),
        None,
    ),
    "serial compaction": (
        kernel(
            """kernel void k(global const int *in, global int *list, global int *count) {
  int n = 0; for (int i = 0; i < 8; i++) if (in[i] % 3 == 0) list[n++] = in[i];
  *count = n;
}""",
            1,
            1,
            given(range(8)),
            blank(8),
            blank(1),
        ),
        None,
    ),
    "neighbouring bytes": (
        kernel("kernel void k(global char *out) { out[G] = G; }", 7, 1, blank(7, "int8")),
        "0 1 2 3 4 5 6",
    ),
    "neighbouring lanes": (
        kernel(
            """kernel void k(global int4 *v) {
  if (G == 0) v->x += 1; else if (G == 1) v->y += 2; else v->zw = v->wz + 3;
}""",
            3,
            1,
            given([0, 0, 1, 2], read=4),
        ),
        "1 2 5 4",
    ),
    "struct padding": (
        kernel(
            """typedef struct { char tag; long value; } Item;
Item make(int i) { Item item; item.tag = 1; item.value = i; return item; }
long value_of(Item item) { return item.value; }
kernel void k(global Item *copies, global Item *filled) {
  local Item staged[4];
  staged[L] = make(G); SYNC; copies[G] = staged[3 - L];
  filled[G].tag = 2; filled[G].value = value_of(staged[L]);
}""",
            4,
            4,
            blank(8, "int64"),
            blank(8, "int64"),
        ),
        None,
    ),
    "float3": (
        kernel(
            """kernel void k(global float3 *out) {
  float3 v; v.x = 1; v.yz = (float2)(2, 2); out[G] = v * length(v);
}""",
            1,
            1,
            blank(4, "float32"),
        ),
        None,
    ),
    "vector assembled lane by lane": (
        kernel(
            """kernel void k(global int4 *out) {
  int4 v = *out; *out = 0; v.x = 9; v.hi = v.lo; *out = v;
}""",
            1,
            1,
            given([1, 2, 3, 4], read=4),
        ),
        "9 2 9 2",
    ),
    "garbage read and discarded": (
        kernel(
            """kernel void k(global int *out) {
  local int t[8]; t[L] = L; SYNC;
  int next = t[L + 1] + 1, other; int4 v = vload4(0, t + 2);
  if (L < 3) other = 5;
  out[G] = (L < 3 ? next + other : 0) + select(0, next, L < 3) + v.y + (next & 0);
}""",
            4,
            4,
            blank(4),
        ),
        "12 14 16 3",
    ),
    "garbage copied and not read": (
        kernel(
            "kernel void k(global int *out) { local int t[4]; if (L < 2) t[L] = 1; out[G] = t[L]; }",
            4,
            4,
            blank(4, read=2),
        ),
        "1 1",
    ),
    "results through pointers": (
        kernel(
            """kernel void k(global float *out) {
  float c, whole; int e; float s = sincos(0.0f, &c); frexp(8.0f, &e); fract(2.5f, &whole);
  printf("%s %d\\n", "e is", e); out[0] = s + c + e + whole;
}""",
            1,
            1,
            blank(1, "float32"),
        ),
        "e is 4\n7.0",
    ),
    "half storage": (
        kernel(
            """#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
kernel void k(global half *h, global float *out) {
  vstore_half(1.5f, G, h); out[G] = vload_half(G, h);
}""",
            2,
            2,
            blank(2, "int16", read=0),
            blank(2, "float32"),
        ),
        "1.5 1.5",
    ),
    "asynchronous copies": (
        kernel(
            """kernel void k(global const int *in, global int *out) {
  local int t[4]; size_t first = get_group_id(0) * 4;
  event_t e = async_work_group_copy(t, in + first, 4, 0); wait_group_events(1, &e);
  t[L] *= 2; SYNC;
  e = async_work_group_copy(out + first, t, 4, 0); wait_group_events(1, &e);
}""",
            8,
            4,
            given(range(8)),
            blank(8),
        ),
        "0 2 4 6 8 10 12 14",
    ),
    "one element copied and never read": (
        kernel(
            """kernel void k(global int *out) {
  local int t[4]; event_t e = async_work_group_copy(t, out, 1, 0); wait_group_events(1, &e);
}""",
            8,
            4,
            zeros(1),
        ),
        "0",
    ),
    "private pointers returned and kept": (
        kernel(
            """int *at(int *a, int i) { return a + i; }
int few(int n) { int t[2]; *at(t, 1) = n; return *at(t, 1); }
typedef struct { int values[9]; } Row;
Row many(int n) { Row row; *at(row.values, 8) = n; return row; }
kernel void k(global int *out) {
  int x = 10, y[2] = {20, 30}; struct { int *p; } box = {G == 2 ? &x : y + G};
  for (int i = 0; i < 2; i++) out[G] += few(1) + many(2).values[8] + *box.p;
}""",
            3,
            3,
            zeros(3),
        ),
        "46 66 26",
    ),
    "undefined lanes unused or replaced": (
        kernel(
            """kernel void k(global int *out) {
  int4 a = convert_int4((float4)(G, 1, 2, 1e20f)), b = 8 / (int4)(1, 2, 4, G);
  b.w = 0; int4 c = b + 1; out[G] = a.x + a.z + c.x + c.w;
}""",
            2,
            2,
            blank(2),
        ),
        "12 13",
    ),
    "table shared by all groups": (
        kernel(
            "kernel void k(constant int *weights, global int *out) { out[G] = weights[L]; }",
            32,
            4,
            given(range(8), flags="READ_ONLY"),
            blank(32, flags="WRITE_ONLY"),
        ),
        "0 1 2 3 0 1 2 3",
    ),
    "flattened tile and end pointer": (
        kernel(
            """kernel void k(global int *out) {
  local int t[2][2]; local int *flat = &t[0][0]; int a[2] = {3, 4}; int *end = &a[2];
  flat[L] = end[-1]; SYNC; out[G] = t[L / 2][L % 2];
}""",
            4,
            4,
            blank(4),
        ),
        "4 4 4 4",
    ),
    "whole sub-buffer": (
        kernel("kernel void k(global int *out) { out[G] = 1; }", 4, 4, blank(96, part=[32, 4], read=4)),
        "1 1 1 1",
    ),
    "kernels with a common prefix": (
        kernel(
            """kernel void k(global int *out) { local int t[8000]; t[L] = 1; out[G] = t[L]; }
kernel void k2(global int *out) { local int t[8000]; t[L] = 2; out[G] = t[L]; }""",
            2,
            2,
            blank(2),
        ),
        "1 1",
    ),
    "kernel calls kernel": (
        kernel(
            """kernel void inner(global int *b) { b[G] = 3; }
kernel void k(global int *a, global int *b) { inner(a); inner(b + 2); }""",
            2,
            2,
            blank(2),
            zeros(4),
        ),
        "3 3\n0 0 3 3",
    ),
    "build options": (
        kernel(
            "inline int f(int x) { switch (x) { case 0: return N; default: return 1; } }\n"
            "kernel void k(global int *out) { out[G] = f(G); }",
            2,
            2,
            blank(2),
            options="-DN=7 -cl-fast-relaxed-math -cl-std=CL2.0",
        ),
        "7 1",
    ),
    "forced inlining and Clang's built-ins": (
        kernel(
            """typedef struct { int a, b; } Pair;
__attribute__((always_inline)) Pair count(global const int *restrict p) {
  Pair r = {__builtin_clz(*p), __builtin_popcount(*p)}; return r;
}
kernel void k(global int *out) {
  if (__builtin_expect(*out > 0, 1)) { Pair r = count(out); out[0] = r.a; out[1] = r.b; }
}""",
            1,
            1,
            given([7, 0], read=2),
        ),
        "29 3",
    ),
    "every group reads the partial sums": (
        kernel(
            """kernel void k(global const int *partials, global int *out) {
  out[G] = L < get_num_groups(0) ? partials[L] : 0;
}""",
            8,
            4,
            given(range(8)),
            blank(8),
        ),
        "0 1 0 0 0 1 0 0",
    ),
    "overflow built-ins": (
        kernel(
            """kernel void k(global int *out) {
  int s; uint u;
  out[0] = __builtin_add_overflow(INT_MAX, out[7], &s); out[1] = __builtin_add_overflow(-5, out[7], &s) + s;
  out[2] = __builtin_sub_overflow(INT_MIN, out[7], &s); out[3] = __builtin_sub_overflow(5, -out[7], &s) + s;
  out[4] = __builtin_add_overflow(~0u, (uint)out[7], &u);
  out[5] = __builtin_sub_overflow(0u, (uint)out[7], &u);
}""",
            1,
            1,
            given([1] * 8, read=6),
        ),
        "1 -4 1 6 1 1",
    ),
    "long loop": (
        kernel(
            """int3 next(int3 v) { return v.yzx + 1; }
kernel void k(global int *out) {
  int3 v = (int3)(0, 10, 20); int a = 1, b = 2;
  for (int i = 0; i < 30001; i++) { v = next(v); int spare = a; a = b; b = spare; }
  vstore4((int4)(v, a), 0, out);
}""",
            1,
            1,
            blank(4),
        ),
        "30011 30021 30001 2",
    ),
    "rounding modes": (
        kernel(
            """kernel void k(float x, global int *out) {
  vstore4(convert_int4_rtn((float4)(x, -x, 3 * x, 4 * x)), 0, out);
  out[4] = convert_int_rtp(3 * x); out[5] = convert_long_rte(5 * x); out[6] = convert_char_sat_rtn(999 * x);
  out[7] = convert_uint_sat(x / 0);
}""",
            1,
            1,
            scalar(-0.5, "float32"),
            blank(8),
        ),
        "-1 0 -2 -2 -1 -2 -128 0",
    ),
    "scalars given for vectors": (
        kernel(
            """kernel void k(int n, global int *out) {
  int4 v = (int4)(-9, 0, 5, 99);
  vstore2(as_int4(min(as_uint4(v), (uint)n)).xz, 0, out); vstore2(max(v, n).yw, 1, out);
  vstore2(clamp(v, -n, n).xw, 2, out); vstore2(convert_int4(ldexp(convert_float4(v), n)).zw, 3, out);
}""",
            1,
            1,
            scalar(7),
            blank(8),
        ),
        "7 5 7 99 -7 7 640 12672",
    ),
    "saturation": (
        kernel(
            """kernel void k(long n, global long *out) {
  vstore2(convert_long2(mad_sat((int2)(3, INT_MAX), (int2)n, (int2)(-2, 1))), 0, out);
  out[2] = mad_sat(3L, n, -2L); out[3] = sub_sat(n + 7, LONG_MIN) == LONG_MAX;
  out[4] = mad_sat((ulong)n, (ulong)n, 1UL); float whole; out[5] = fract(INFINITY * n, &whole) == 0;
}""",
            1,
            1,
            scalar(-7, "int64"),
            blank(6, "int64"),
        ),
        "-23 -2147483648 -23 1 -1 1",
    ),
    "undefined arithmetic discarded": (
        kernel(
            "kernel void k(global int *out) { int n = G; out[G] = select(0, 6 / n + (int)(2.f / n), n); }",
            3,
            3,
            blank(3),
        ),
        "0 8 4",
    ),
    "hash that wraps": (
        kernel("kernel void k(global int *out) { out[(uint)G * 0x80000001u % 2] = G; }", 2, 2, blank(2)),
        "0 1",
    ),
    "clamped image": (
        kernel(
            """constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
kernel void k(read_only image2d_t picture, global int *out) {
  out[G] = read_imagef(picture, edge, (float2)(G * 9.0f - 9, -1)).x + 1;
}""",
            3,
            3,
            image("FLOAT", [4, 4]),
            blank(3),
        ),
        "1 1 1",
    ),
    "OpenCL C 3.0": (
        kernel(
            "kernel void k(global double *out) { out[G] = sqrt(4.0 * G); }",
            2,
            2,
            blank(2, "float64"),
            options="-cl-std=CL3.0",
        ),
        "0.0 2.0",
    ),
    "scratch with room for more groups": (
        kernel("kernel void k(global int *out) { if (L == 0) out[get_group_id(0)] = 1; }", 8, 4, blank(8)),
        None,
    ),
    "several launches": (
        kernel("kernel void k(global int *out) { out[(G + 1) % 4] += 1; }", 4, 2, zeros(4), launches=3),
        "3 3 3 3",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_is_not_accused(name):
    command, result = CASES[name]
    outcome = check(command)
    assert (outcome.status, outcome.found) == (0, []), outcome.report
    assert result is None or outcome.output.strip() == result
