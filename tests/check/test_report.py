"""What the report says, in text and JSON, and how findings are suppressed."""

import os
import pty
import subprocess

import pytest
from checking import C_HOST, PROGRAM, check, python
from launches import blank, given, kernel, scalar, zeros
from measure import LOOP, run

OVERRUN = kernel(
    'kernel void k(global int *out) {\n\tout[get_global_id(0)] = 1; // "é"\x1b\n}',
    12,
    4,
    zeros(8),
    prelude=False,
)


def test_finding_has_everything_needed_to_act():
    outcome = check(OVERRUN)
    lines = outcome.report.strip().splitlines()
    assert lines[:6] == [
        "error[out-of-bounds]: work-item 8 writes out[8], past the end of its 8 elements",
        "    --> kernel k, line 2",
        '    2 |  out[get_global_id(0)] = 1; // "é" ',
        "      |                        ^ work-item 8 writes out[8]",
        "  seen: 4 times, at indices from 8 to 11, in work-items from 8 to 11",
        "    in: launch 1, with a global size of 12 and a local size of 4",
    ]
    assert "size: An element takes 4 bytes, and out has 32 bytes." in outcome.report
    assert "why: " in outcome.report and "fix: Keep the index below 8" in outcome.report
    assert lines[-1] == "cltally check: 1 error and 0 warnings in 1 kernel launch"

    (finding,) = outcome.findings
    assert finding.pop("message").startswith("work-item 8 writes out[8]")
    assert any("pyopencl_host.py:" in frame for frame in finding.pop("stack"))
    assert finding.pop("launch") == {"number": 1, "global": [12], "local": [4]}
    assert outcome.document == {
        "version": 1,
        "findings": [
            {"kind": "out-of-bounds", "severity": "error", "kernel": "k", "line": 2, "variable": "out"}
        ],
    }


def test_helper_is_shown_with_its_call():
    source = (
        "void put(global int *p) { *p = 1; }\nkernel void k(global int *out) {\nput(out);\nput(out + 1); }"
    )
    words = check(kernel(source, 1, 1, zeros(1))).words
    assert "4 | put(out + 1); } | ^ in this call" in words and "3 |" not in words


def test_kernel_that_ignores_its_id_is_not_told_to_add_a_barrier():
    source = "kernel void k(global int *a) { for (int i = 1; i < 8; i++) a[i] += a[i - 1]; }"
    outcome = check(kernel(source, 4, 4, given(range(8))))
    assert outcome.found == ["race a"]
    assert "every work-item does the whole job" in outcome.words and "Put barrier" not in outcome.words


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (["--launch", "2-3"], 1, "in: launch 2,"),
        (["--launch", "1,4-", "--kernel", "x,[jk]"], 1, "in 3 of 5 kernel launches"),
        (["--kernel", "other"], 2, "choose none of the program's 5 launches"),
        (["--launch", "3-2"], 2, "--launch takes a number"),
    ],
)
def test_kernels_and_launches_can_be_chosen(options, status, words, engine):
    command = kernel("kernel void k(global int *out) { *out = G; }", 2, 2, blank(1), launches=5)
    outcome = check(command, *options, *engine)
    assert outcome.status == status and words in outcome.report


def test_index_is_shown_as_the_source_writes_it():
    source = "kernel void k(global int *out) { local int t[2][4]; t[1][2] = G; }"
    assert "writes t[1][2] (of 8)" in check(kernel(source, 2, 2, zeros(1))).report


def test_kernels_from_one_generator_share_a_finding():
    script = """
import numpy as np, pyopencl as cl, pyopencl.array as array
queue = cl.CommandQueue(context := cl.create_some_context())
x = array.to_device(queue, np.arange(4, dtype="i4"))
for name, step in (("forward", "+"), ("back", "-")):
    source = f'''kernel void {name}(global int *x) {{
      int other = x[get_global_id(0) ^ 1];
      barrier(CLK_LOCAL_MEM_FENCE);
      x[get_global_id(0)] = other {step} 9; }}'''
    cl.Program(context, source).build().all_kernels()[0](queue, (4,), (4,), x.data)
"""
    outcome = check(python(script))
    assert outcome.found == ["race x"] and "The same happens in kernel back." in outcome.words


def test_repeats_are_counted_in_one_finding():
    outcome = check(kernel("kernel void k(global int *out) { *out = G; }", 512, 64, zeros(1), launches=200))
    assert outcome.found == ["race out"]
    assert "seen: 102,200 times" in outcome.report


def test_memory_does_not_grow_with_repeats():
    def peak_mebibytes(repeats):
        return run([PROGRAM, "check", "--", *kernel(LOOP, 1, 1, scalar(repeats), zeros(8))])[1]

    assert peak_mebibytes(1_000_000) < peak_mebibytes(100) + 8


def test_lines_are_quoted_from_headers_and_after_line_directives(tmp_path):
    (tmp_path / "put.h").write_text("\nvoid put(global int *p) { p[9] = 1; }\n")
    source = """#include "put.h"
#line 69 "user"
kernel void k(global int *a, global int *b) { put(a);
b[9] = 2;
}"""
    outcome = check(kernel(source, 1, 1, zeros(1), zeros(1), options=f"-I {tmp_path}", prelude=False))
    assert "put.h 2 | void put(global int *p) { p[9] = 1; }" in outcome.words
    assert "line 70 of user 70 | b[9] = 2;" in outcome.words


@pytest.mark.parametrize(
    ("body", "operation"),
    [
        ("out[in[G] % 4] += in[G];", "cltally::bincount"),
        ("*out += in[G];", "cltally::sum"),
        ("if (in[G] > *out) *out = in[G];", "cltally::argmax"),
        ("if (in[G] > 1) out[atomic_inc(out + 7) + 1] = in[G];", "cltally::select"),
        ("int run = G; for (int i = 0; i < 8; i++) { run += in[i]; out[i] = run; }", "cltally::scan"),
        ("if (in[G] > 1) out[1 + (*out)++] = in[G];", "cltally::select"),
        (
            "local int t[4]; t[L] = in[G]; for (int d = 1; d <= L; d *= 2) t[L] += t[L - d]; out[G] = t[L];",
            "cltally::scan",
        ),
        ("out[G] = in[G] + in[G + 1];", None),
        ("*out += in[G] * in[G];", None),
        ("*out += 1;", None),
        ("int run = G; for (int i = 0; i < 8; i++) { run += abs(in[i] - 3); out[i] = run; }", None),
        ("if (in[G] > 1) out[atomic_inc(out + 7) + 1] = in[G] / 2;", None),
    ],
)
def test_replacement_is_named_only_when_one_fits(body, operation):
    source = f"kernel void k(global const int *in, global int *out) {{ {body} }}"
    outcome = check(kernel(source, 8, 4, given(range(8)), blank(8, read=0)))
    assert outcome.status == 1
    assert (operation in outcome.report) if operation else ("cltally::" not in outcome.report)


@pytest.mark.parametrize(("no_color", "is_coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(no_color, is_coloured):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
    subprocess.run(
        [PROGRAM, "check", "--", C_HOST, "wide-scalar"], stderr=theirs, env=environment, check=False
    )
    text = os.read(ours, 4096)
    assert b"error[api]" in text
    assert (b"\x1b[31m" in text) == is_coloured


@pytest.mark.parametrize(
    ("rules", "status"),
    [
        ("# known\n\nout-of-bounds k out  # the tail\n", 0),
        ("* * o?t 2", 0),
        ("out-of-bounds k out 3", 1),
        ("race * *", 1),
    ],
)
def test_suppressions(rules, status, tmp_path):
    (tmp_path / "known").write_text(rules)
    outcome = check(OVERRUN, "--suppress", tmp_path / "known")
    assert (outcome.status, len(outcome.findings)) == (status, status)
    assert ("(1 suppressed)" in outcome.report) == (status == 0)


def test_suppressing_the_reason_for_no_launch_does_not_make_it_clean(tmp_path):
    (tmp_path / "known").write_text("api * *")
    assert check([C_HOST, "wide-scalar"], "--suppress", tmp_path / "known").status == 2


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("\nrace k", "known:2: expected KIND KERNEL VARIABLE"),
        ("raec k x", "unknown kind 'raec'"),
        (None, "cannot read"),
    ],
)
def test_bad_suppression_file_is_refused(rules, words, tmp_path):
    if rules:
        (tmp_path / "known").write_text(rules)
    outcome = check([C_HOST, "plain"], "--suppress", tmp_path / "known")
    assert (outcome.status, outcome.output) == (2, "")
    assert words in outcome.report
