"""The Windows build under Wine, which passes OpenCL's calls to this machine's driver."""

import math
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

BUILD = Path(os.environ["CLTALLY_WINDOWS_BUILD"])
needs_program = pytest.mark.skipif(not (BUILD / "cltally.exe").exists(), reason="it was built without ICU")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def wine(*arguments, stdin=b"", **variables):
    environment = {**os.environ, "CLTALLY_CACHE_DIR": "", "CLTALLY_TUNING_DIR": "", **variables}
    command = ["wine", *arguments]
    return subprocess.run(
        command, input=stdin, env=environment, capture_output=True, timeout=900, check=False
    )


def run(program, *arguments, **options):
    return wine(BUILD / f"{program}.exe", *arguments, **options)


def output(*arguments, **options):
    done = run(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("program", ["c_on_shared", "cpp_on_shared", "cpp_on_static"])
def test_a_users_program_adds_into_bins(program):
    assert output(program).split() == b"1 5 9 13 17".split()


def test_a_second_run_takes_its_kernels_from_the_cache():
    def entries():
        assert output("c_on_shared", CLTALLY_CACHE_DIR="tårn 表").split() == b"1 5 9 13 17".split()
        return {entry.name: entry.stat().st_ino for entry in Path("tårn 表").iterdir()}

    first = entries()
    assert first
    assert entries() == first


@needs_program
def test_names_and_text_beyond_ascii():
    Path("regn 雨.csv").write_text("sted;må\r\nA\u030as;1,5\r\n\u00c5s;2\r\nOslo;4\r\n", encoding="utf-16")
    output("cltally", "group", "regn 雨.csv:sted", "--values", "regn 雨.csv:må", "-o", "år.csv")
    assert Path("år.csv").read_bytes().decode() == "Oslo,4\nA\u030as,3.5\n"


@needs_program
def test_a_pipe_carries_every_byte():
    # In text mode, 26 would end the input and 13 before 10 would be dropped.
    np.save("bytes.npy", np.array([13, 10, 26, 1], np.uint8))
    assert output("cltally", "sum", "-", stdin=Path("bytes.npy").read_bytes()) == b"50\n"


@needs_program
def test_a_large_file_is_read_in_pieces():
    values = np.random.default_rng(1).standard_normal(9_000_000)
    np.save("large.npy", values)
    assert float(output("cltally", "sum", "large.npy")) == math.fsum(values)


@needs_program
def test_output_replaces_a_file_but_never_the_input():
    np.save("values.npy", np.array([13, 10, 26, 1], np.uint8))
    Path("total.npy").write_text("old")
    output("cltally", "sum", "values.npy", "-o", "total.npy")
    assert np.load("total.npy") == 50
    program = "Z:" + str(BUILD / "cltally.exe").replace("/", "\\")
    assert wine("cmd", "/c", program, "sum", "-", "-o", "values.npy", "<", "values.npy").returncode == 2
    assert b"being read" in run("cltally", "sum", "values.npy", "-o", "VALUES.NPY").stderr
    assert np.load("values.npy").size == 4
    assert sorted(os.listdir()) == ["total.npy", "values.npy"]


@needs_program
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["sum", "missing.npy"], b"cannot open missing.npy"),
        (["sum", "-", "-o", "missing/total.npy"], b"cannot write missing/total.npy"),
        (["sum", "-", "--device", "cuda:0"], b"only on Linux"),
        (["check", "--", "program.exe"], b"needs Linux"),
    ],
)
def test_refusals_say_why(arguments, words):
    done = run("cltally", *arguments, stdin=b"1\n")
    assert done.returncode == 2
    assert words in done.stderr


@needs_program
def test_the_selftest_passes():
    assert b"Digest" in output("cltally", "selftest", "--quick", "--path", "cpu")
