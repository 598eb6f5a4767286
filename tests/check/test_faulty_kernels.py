"""Each kernel must yield exactly the listed findings, in that order: all causes and no effects."""

import pytest
from checking import check
from launches import blank, given, image, kernel, local, scalar, zeros

TREE = """kernel void k(global const int *in, global int *out) {
  local int t[16];
  t[L] = in[G];
  %s;
  for (int s = 8; s > 0; s /= 2) {
    if (L < s) { t[L] += t[L + s]; %s; }
    %s;
  }
  if (L == 0) out[get_group_id(0)] = t[0];
}"""
TREE_LAUNCH = (32, 16, given(range(32)), blank(2))
OUT = "kernel void k(global int *out) {\n%s\n}"
PAIRS = "typedef struct { int a, b; } Pair;\nkernel void k(global Pair *out) { %s }"
IN_OUT = "kernel void k(global const int *in, global int *out) {\n%s\n}"


def on_output(body, size=8, group=4, out=None):
    return kernel(OUT % body, size, group, out or zeros(8))


def on_input(body, size=8, group=4, values=None, out=None):
    return kernel(IN_OUT % body, size, group, values or given(range(8)), out or zeros(8))


RACES = {
    "lost update": (on_input("out[in[G] % 2] += 1;"), ["race out"]),
    "equal values, read by others": (on_output("if (!out[0]) out[0] = 1;"), ["race out"]),
    "equal values but one": (on_output("out[0] = G == 7;"), ["race out"]),
    "local id as output index": (on_output("out[L] = G;"), ["race out"]),
    "neighbour in place": (on_output("if (G > 0) out[G] += out[G - 1];"), ["race out"]),
    "no first barrier": (kernel(TREE % ("", "", "SYNC"), *TREE_LAUNCH), ["race t"]),
    "no barrier in the loop": (kernel(TREE % ("SYNC", "", ""), *TREE_LAUNCH), ["race t"]),
    "no barrier at all": (kernel(TREE % ("", "", ""), *TREE_LAUNCH), ["race t"]),
    "barrier without a local fence": (
        on_output("local int t[4]; t[L] = G; barrier(CLK_GLOBAL_MEM_FENCE); out[G] = t[3 - L];"),
        ["race t"],
    ),
    "barrier across groups": (
        on_output("out[G] = 1; barrier(CLK_GLOBAL_MEM_FENCE);\nif (G == 0) out[0] = out[7];"),
        ["race out"],
    ),
    "reset beside atomics": (on_output("if (G == 0) *out = 0;\natomic_inc(out);"), ["race out"]),
    "read beside atomics": (
        on_output("atomic_max(out, G);\nif (*out == G) atomic_inc(out + 1);"),
        ["race out"],
    ),
    "bins cleared without a barrier": (
        on_output("local int h[4];\nh[L] = 0;\natomic_inc(h + 3 - L);\nSYNC; out[G] = h[L];"),
        ["race h"],
    ),
    "first ticket resets": (
        kernel(
            "kernel void k(global int *n, global int *out) {\n"
            "if (atomic_inc(n) == 0) *out = 0; atomic_inc(out); }",
            8,
            4,
            zeros(1),
            zeros(1),
        ),
        ["race out"],
    ),
    "read after a compare-and-swap": (
        on_output("int s; do s = *out; while (atomic_cmpxchg(out, s, s + 1) != s);\nif (G) out[G] = *out;"),
        ["race out"],
    ),
    "counter is no lock": (
        on_output(
            "local int base, n; if (L == 0) n = 0; SYNC;\nif (L == 0) base = G;\n"
            "int slot = atomic_inc(&n);\nif (slot < 4) out[base + slot] = 1;"
        ),
        ["race base"],
    ),
    "bytes overlap a word": (
        on_output("if (G == 0) out[0] = 1;\nif (G == 1) ((global char *)out)[2] = 1;"),
        ["race out"],
    ),
    "in a helper": (
        kernel("void bump(global int *p) { ++*p; }\n" + OUT % "bump(out + 1);", 8, 4, zeros(8)),
        ["race out"],
    ),
    "two dimensions": (on_output("out[G] = get_global_id(1);", [4, 2], [2, 2]), ["race out"]),
    "group chosen by the driver": (on_output("local int x; x = G; SYNC; out[G] = x;", 8, None), ["race x"]),
    "two separate causes": (on_output("out[0] += G;\nout[1] += G;"), ["race out", "race out"]),
    "copy not awaited": (
        on_input(
            "local int t[4]; event_t e = async_work_group_copy(t, in, 4, 0);\nout[G] = t[L];\n"
            "wait_group_events(1, &e);"
        ),
        ["race t"],
    ),
}

BOUNDS = {
    "rounded-up size": (on_input("out[G] = in[G];", 12), ["out-of-bounds in", "out-of-bounds out"]),
    "negative index": (on_input("out[G] = in[(int)G - 1];"), ["out-of-bounds in"]),
    "wrapped index": (
        on_output("int a[2] = {1, 2}, b[2] = {3, 4}; out[G] = a[(uint)G % 2 - 1] + b[0];"),
        ["out-of-bounds a"],
    ),
    "shifted output": (on_output("out[G + 1] = 1;", out=blank(8)), ["out-of-bounds out"]),
    "bad index read first": (on_input("out[in[G + 4]] = 1;"), ["out-of-bounds in"]),
    "several lines": (on_output("out[G] = 1;\nout[G] += 2;\nout[G] *= 3;", 12), ["out-of-bounds out"]),
    "local argument": (
        kernel("kernel void k(local int *t) { t[L] = 1; }", 8, 8, local(8)),
        ["out-of-bounds t"],
    ),
    "private array": (
        on_output("int a[4]; for (int i = 0; i <= 4; i++) a[i] = i; out[G] = a[L];"),
        ["out-of-bounds a"],
    ),
    "private array in a helper": (
        kernel(
            "void set(int *p, int i) { p[i] = 1; }\n" + OUT % "int a[2] = {0, 0}; set(a, L); out[G] = a[0];",
            8,
            4,
            zeros(8),
        ),
        ["out-of-bounds a"],
    ),
    "private pointer kept in a struct": (
        on_output("struct { int *p; } box; int a[2] = {1, 2}; box.p = a; out[G] = box.p[L];"),
        ["out-of-bounds a"],
    ),
    "row of a tile": (on_output("local int t[4][2]; if (L == 0) t[0][G / 2] = 1;"), ["out-of-bounds t"]),
    "constant table": (
        kernel("constant int table[2] = {1, 2};\n" + OUT % "out[G] = table[L];", 8, 4, zeros(8)),
        ["out-of-bounds table"],
    ),
    "vector load": (on_input("out[G] = vload4(0, in + G).w;"), ["out-of-bounds in"]),
    "float3 is four wide": (
        kernel(
            "kernel void k(global const float3 *p, global float *out) { out[G] = p[G].z; }",
            4,
            4,
            given(range(12), "float32"),
            zeros(4),
        ),
        ["out-of-bounds p"],
    ),
    "past a sub-buffer": (
        on_output("out[G] = 1;", out=given(range(96), part=[32, 6])),
        ["out-of-bounds out"],
    ),
    "before a sub-buffer": (
        on_output("out[(int)G - 1] = 1;", out=given(range(96), part=[32, 8])),
        ["out-of-bounds out"],
    ),
    "swapped pointers": (
        on_output(
            "local int a[4], b[4]; local int *p = a, *q = b;\n"
            "for (int i = 0; i < 2; i++) { p[L + i] = 1; local int *r = p; p = q; q = r; }"
        ),
        ["out-of-bounds b"],
    ),
    "misaligned cast": (
        on_input("out[G] = ((global const int4 *)(in + 1))[0].x + (*(global const int2 *)(in + 1) * 2).y;"),
        ["out-of-bounds in"],
    ),
    "asynchronous copy": (
        on_input(
            "local int t[4]; event_t e = async_work_group_copy(t, in + 6, 4, 0); wait_group_events(1, &e);"
            "out[G] = t[L];"
        ),
        ["out-of-bounds in"],
    ),
    "past a thousand reports": (
        on_output("for (int i = 0; i < 300; i++) out[8 + i] = 1;\nout[0] = G;"),
        ["out-of-bounds out", "race out"],
    ),
}

BARRIERS = {
    "early return": (
        on_output("local int t[4]; if (G > 5) return; t[L] = 1;\nSYNC;\nout[G] = t[3 - L];"),
        ["barrier-divergence"],
    ),
    "inside the branch": (kernel(TREE % ("SYNC", "SYNC", ""), *TREE_LAUNCH), ["barrier-divergence"]),
    "uneven loop": (on_output("for (int i = 0; i < L; i++) SYNC;\nSYNC;"), ["barrier-divergence"]),
    "one in each arm": (on_output("if (L < 2) SYNC;\nelse SYNC;"), ["barrier-divergence"]),
    "copy in a branch": (
        on_input(
            "local int t[4]; event_t e = 0; if (L == 0) e = async_work_group_copy(t, in, 4, 0);\n"
            "wait_group_events(1, &e);"
        ),
        ["barrier-divergence"],
    ),
    "copy never awaited": (
        on_input("local int t[4]; async_work_group_copy(t, in, 4, 0);"),
        ["barrier-divergence"],
    ),
    "copies that differ": (
        on_input(
            "local int t[4]; event_t e = async_work_group_copy(t, in + G, 1, 0); wait_group_events(1, &e);"
        ),
        ["barrier-divergence"],
    ),
}

UNINITIALISED = {
    "accumulator buffer": (on_input("out[G] += in[G];", out=blank(8)), ["uninitialized out"]),
    "atomic counter": (on_output("atomic_inc(out);", out=blank(1)), ["uninitialized out"]),
    "input copied": (on_input("out[G] = in[G];", values=blank(8, read=0)), ["uninitialized in"]),
    "input copied, never read back": (
        on_input("out[G] = in[G];", values=blank(8, read=0), out=blank(8, read=0)),
        ["uninitialized in"],
    ),
    "as an index": (on_input("out[in[G]] = 1;", values=blank(8, read=0), out=blank(8)), ["uninitialized in"]),
    "in a condition": (on_input("if (in[G] > 0) out[G] = 1;", values=blank(8, read=0)), ["uninitialized in"]),
    "local bins": (
        on_output("local int h[4]; atomic_inc(h + L % 2); SYNC; out[G] = h[L % 2];"),
        ["uninitialized h"],
    ),
    "tail of a tile": (
        kernel(TREE.replace("t[L] = in", "if (G < 30) t[L] = in") % ("SYNC", "", "SYNC"), *TREE_LAUNCH),
        ["uninitialized t"],
    ),
    "local accumulator, also racing": (
        on_output("local int total; total += 1; SYNC; out[G] = total;"),
        ["race total", "uninitialized total"],
    ),
    "private sum": (
        on_input("int sum; for (int i = 0; i < 4; i++) sum += in[i]; out[G] = sum;"),
        ["uninitialized sum"],
    ),
    "private on one path": (on_input("int x; if (in[G] > 2) x = 1; out[G] = x;"), ["uninitialized x"]),
    "through a helper": (
        kernel(
            "int twice(int v) { return 2 * v; }\n" + OUT % "int a[2]; a[0] = 1; out[G] = twice(a[L % 2]);",
            8,
            4,
            zeros(8),
        ),
        ["uninitialized a"],
    ),
    "vector lane": (on_output("int2 v; v.x = 1; out[G] = v.x + v.y;"), ["uninitialized v"]),
    "field on one path": (
        on_input("struct { int t, id; } hit; hit.t = 9; if (in[G] > 3) hit.id = 2; out[G] = hit.id;"),
        ["uninitialized hit"],
    ),
    "struct field": (
        kernel(
            PAIRS % "Pair p; p.a = 1; out[G] = p;",
            4,
            4,
            blank(8),
        ),
        ["uninitialized p"],
    ),
}

OTHERS = {
    "write to read-only": (on_output("out[G] = 1;", out=zeros(8, flags="READ_ONLY")), ["access-flags out"]),
    "atomic on write-only": (
        on_output("atomic_inc(out);", out=zeros(8, flags="WRITE_ONLY")),
        ["access-flags out"],
    ),
    "too few work-items": (on_output("out[G] = 1;", 4, out=blank(8)), ["unwritten-output out"]),
    "never written": (on_output("", out=blank(8)), ["unwritten-output out"]),
    "field never written": (
        kernel(
            PAIRS % "out[G].a = 1;",
            4,
            4,
            blank(8),
        ),
        ["unwritten-output out"],
    ),
    "syntax": (on_output("out[G] = missing;\nout[G] = 1"), ["build"]),
    "undefined function": (kernel("int f(int);\n" + OUT % "out[G] = f(1);", 8, 4, zeros(8)), ["build"]),
    "too much local memory": (
        kernel("kernel void k(local int *t) { t[L] = 1; }", 4, 4, local(1 << 26)),
        ["api"],
    ),
}

ARITHMETIC = {
    "division by zero": (on_input("out[G] = 100 / in[G];"), ["undefined-arithmetic"]),
    "remainder of zero": (on_input("out[G] %= in[G];"), ["undefined-arithmetic"]),
    "lowest by minus one": (
        on_input("out[G] = (INT_MIN + in[G]) / (in[G] - 1 | 1);"),
        ["undefined-arithmetic"],
    ),
    "one lane of a vector": (on_input("out[G] = ((int2)8 / (int2)(1, in[G])).y;"), ["undefined-arithmetic"]),
    "infinity to int": (on_input("out[G] = 1.0f / in[G];"), ["undefined-arithmetic"]),
    "scaled in place": (on_input("int x = in[G]; x *= 1e20f; out[G] = x;"), ["undefined-arithmetic"]),
    "infinity masked": (on_input("out[G] = (int)(1.0f / in[G]) & 255;"), ["undefined-arithmetic"]),
    "float too large for a byte": (
        on_input("out[G] = convert_uchar(in[G] * 40.0f);"),
        ["undefined-arithmetic"],
    ),
    "negative float to unsigned": (on_input("out[G] = (uint)(in[G] - 2.0f);"), ["undefined-arithmetic"]),
    "mul24": (on_input("out[G] = mad24(in[G] << 22, 3, 1);"), ["undefined-arithmetic"]),
    "overflow in an index": (
        on_input("int row = in[G] + 65536;\nint start = row * row;\nout[start + G] = 1;"),
        ["undefined-arithmetic out"],
    ),
}


def on_garbage(body):
    """`v` is garbage. `beyond` overflows, whatever it is given."""
    helper = "int beyond(int v) { return (v >> 31 | 1) * INT_MAX * 2; }\n"
    source = helper + OUT % f"int a[2]; a[0] = 1; int v = a[1];\n{body}"
    return kernel(source, 8, 4, zeros(8)), ["uninitialized a"]


# What garbage leads to is up to chance, so only the garbage is reported.
EFFECTS_OF_GARBAGE = {
    "garbage overflows in a helper": on_garbage("out[G] = beyond(v);"),
    "garbage overflows in a condition": on_garbage("if ((v >> 31 | 1) * INT_MAX * 2 > 0) out[G] = 1;"),
    "garbage overflows in place": on_garbage("v = (v >> 31 | 1) * INT_MAX; v *= 2; out[G] = v;"),
    "garbage incremented": on_garbage("v = max(v, INT_MAX); out[G] = ++v;"),
    "garbage negated": on_garbage("out[G] = -min(v, INT_MIN);"),
    "garbage divides": on_garbage("out[G] = 100 / min((uint)v, 0u);"),
    "garbage converted": on_garbage("out[G] = v + 1e20f;"),
    "garbage in mul24": on_garbage("out[G] = mul24(max(v, 1 << 30), 3);"),
    "garbage index collides": on_garbage("out[min((uint)v, 0u)] = G;"),
    "garbage pointer strays": on_garbage("global int *p = out + clamp(v, 99, 100);\n*p = 1;"),
    "garbage index beside a race": (
        on_input("local int t[4], x; t[L] = 0; SYNC; int i; out[G] = t[i % 4];\nx = G; SYNC; out[G] += x;"),
        ["race x", "uninitialized i"],
    ),
    "division by what lies past the end": (on_input("out[G] = 100 / in[G + 8];"), ["out-of-bounds in"]),
    "overflow beside garbage": (
        on_input("int a[2]; a[0] = 1; out[G] = a[L % 2] ^ (INT_MAX - 3 + in[G]);"),
        ["uninitialized a", "undefined-arithmetic"],
    ),
}

NEAREST = "CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST"


def on_image(declaration, body, picture):
    source = f"kernel void k({declaration} picture, global int *out) {{\n{body}\n}}"
    return kernel(source, 4, 4, picture, zeros(4))


IMAGES = {
    "left of an image": (
        on_image(
            "write_only image2d_t", "write_imagef(picture, (int2)(G - 1, 1), 1);", image("FLOAT", [4, 4])
        ),
        ["out-of-bounds picture"],
    ),
    "below one slice": (
        on_image(
            "read_only image3d_t",
            "out[G] = read_imagef(picture, (int4)(0, G, 0, 0)).x;",
            image("FLOAT", [4, 3, 4]),
        ),
        ["out-of-bounds picture"],
    ),
    "past the last layer": (
        on_image(
            "write_only image2d_array_t",
            "write_imagef(picture, (int4)(0, 0, G, 0), 1);",
            image("FLOAT", [4, 4, 3], array=True),
        ),
        ["out-of-bounds picture"],
    ),
    "sampler that does not clamp": (
        on_image(
            "read_only image2d_t",
            f"const sampler_t s = CLK_ADDRESS_NONE | {NEAREST};\n"
            "out[G] = read_imagef(picture, s, (float2)(G + 1, 0)).x;",
            image("UNORM_INT8", [4, 4]),
        ),
        ["out-of-bounds picture"],
    ),
    "integers from a normalised image": (
        on_image(
            "read_only image2d_t",
            "out[G] = read_imageui(picture, (int2)(G, 0)).x;",
            image("UNORM_INT8", [4, 4]),
        ),
        ["image picture"],
    ),
    "signed pixels into an unsigned image": (
        on_image(
            "write_only image2d_t", "write_imagei(picture, (int2)(G, 0), 1);", image("UNSIGNED_INT8", [4, 4])
        ),
        ["image picture"],
    ),
}

FLAG = """kernel void k(global int *ready, global int *sums) {
  if (G > 0) while (atomic_or(ready + G - 1, 0) == 0) {}
  sums[G] = (G > 0 ? sums[G - 1] : 0) + 2; atomic_xchg(ready + G, 1);
}"""

WARNINGS = {
    "equal values": (on_output("out[0] = 1;"), ["race out"]),
    "equal values, read back": (on_output("local int n; n = get_group_id(0); out[G] = n;"), ["race n"]),
    "local fence for global data": (
        on_output("out[G] = 1; SYNC; if (L == 0) out[G] += out[G + 1];"),
        ["race out"],
    ),
    "flag without a fence": (kernel(FLAG, 2, 1, zeros(2), zeros(2)), ["missing-fence sums"]),
    "overflow in a value": (on_input("out[G] = INT_MAX - 3 + in[G];"), ["undefined-arithmetic"]),
    "lowest negated": (on_input("int x = INT_MIN + in[G]; out[G] = -x;"), ["undefined-arithmetic"]),
    "highest incremented": (on_output("out[G]++;", out=given([2**31 - 1] * 8)), ["undefined-arithmetic"]),
    "local fence for two buffers": (
        kernel(
            "kernel void k(global int *re, global int *im) {\n"
            "int a = re[G ^ 1];\nint b = im[G ^ 1];\nSYNC;\nre[G] = a + 1;\nim[G] = b + 1; }",
            8,
            4,
            zeros(8),
            zeros(8),
        ),
        ["race re"],
    ),
    "local id as input index": (on_input("out[G] = in[L];"), ["unread-input in"]),
    "local id in a strided loop": (
        kernel(
            "kernel void k(int n, global const int *in, global int *out) {\n"
            "for (int i = L; i < n; i += get_global_size(0)) out[G] += in[i]; }",
            8,
            4,
            scalar(30),
            given(range(30)),
            zeros(8),
        ),
        ["unread-input in"],
    ),
}

CASES = (
    RACES | BOUNDS | BARRIERS | UNINITIALISED | ARITHMETIC | EFFECTS_OF_GARBAGE | IMAGES | OTHERS | WARNINGS
)


@pytest.mark.parametrize("name", CASES)
def test_finds_each_cause_once(name):
    command, expected = CASES[name]
    outcome = check(command)
    assert outcome.found == expected, outcome.report
    assert outcome.status == (0 if name in WARNINGS else 1), outcome.report
