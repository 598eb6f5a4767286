"""Sound libraries give no error."""

import os

import pytest
from checking import PROGRAM, check, python


def assert_sound(outcome, output):
    errors = [finding for finding in outcome.findings if finding["severity"] == "error"]
    assert (outcome.status, errors, outcome.output) == (0, [], output), outcome.report


def test_pyopencl_algorithms(engine):
    pytest.importorskip("mako", reason="PyOpenCL generates its reductions with Mako")
    script = """
import numpy as np, pyopencl as cl, pyopencl.array as array
from pyopencl.algorithm import partition
queue = cl.CommandQueue(context := cl.create_some_context())
x = array.arange(queue, 300, dtype=np.int32) * 2
small, large, count, _ = partition(x, "ary[i] < 10")
print(array.sum(x).get(), small.get()[: int(count.get())].sum(), large.get()[0])
"""
    outcome = check(python(script), *engine)
    assert_sound(outcome, "89700 20 10\n")
    assert all("CLK_GLOBAL_MEM_FENCE" in finding["message"] for finding in outcome.findings)


def test_pyopencl_programs_from_parts_and_from_a_binary(engine):
    script = """
import numpy as np, pyopencl as cl, pyopencl.array as array
queue = cl.CommandQueue(context := cl.create_some_context())
sources = ["int twice(int x) { return 2 * x; }",
           "int twice(int); kernel void k(global int *a) { *a = twice(*a); }"]
linked = cl.link_program(context, [cl.Program(context, source).compile() for source in sources])
x = array.to_device(queue, np.int32([3]))
for program in (linked, cl.Program(context, context.devices, linked.binaries).build()):
    program.k(queue, (1,), None, x.data)
print(x.get()[0])
"""
    assert_sound(check(python(script), *engine), "12\n")


@pytest.mark.skipif(not os.environ.get("CLTALLY_CLBLAST_HOST"), reason="CLBlast is not installed")
def test_clblast(engine):
    assert_sound(check([os.environ["CLTALLY_CLBLAST_HOST"]], *engine), "1728\n")


def test_cltally_itself_is_not_accused_on_the_device(engine, tmp_path):
    (tmp_path / "values").write_text("".join(f"{i * 37 % 101}\n" for i in range(500)))
    outcome = check([PROGRAM, "argmax", tmp_path / "values"], *engine)
    assert (outcome.status, outcome.found) == (0, []), outcome.report


@pytest.mark.parametrize("path", ["portable", "cpu"])
@pytest.mark.parametrize(
    "operation",
    [
        ["sum", "VALUES"],
        ["scan", "VALUES"],
        ["argmax", "VALUES"],
        ["select", "VALUES", "--where", "x > 30"],
        ["bincount", "INDEX"],
        ["bincount", "INDEX", "--weights", "VALUES"],
    ],
    ids=" ".join,
)
def test_cltally_itself_is_not_accused(operation, path, tmp_path, monkeypatch):
    monkeypatch.setenv("CLTALLY_PATH", path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "VALUES").write_text("".join(f"{i * 37 % 101 / 2}\n" for i in range(5000)))
    (tmp_path / "INDEX").write_text("".join(f"{i * 7 % 13}\n" for i in range(5000)))
    outcome = check([PROGRAM, *operation], cwd=tmp_path)
    assert (outcome.status, outcome.found) == (0, []), outcome.report
