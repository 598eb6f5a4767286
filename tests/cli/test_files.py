"""Files that NumPy writes go in, and what comes out goes back to NumPy."""

import io
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import PROGRAM, failure, output

TYPES = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
COPY = ["select", "--where", "true"]


def npy_bytes(array, version=None):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version=version)
    return stream.getvalue()


def random_elements(code, count):
    array = np.frombuffer(np.random.default_rng(3).bytes(count * int(code[1])), code)
    return np.where(np.isfinite(array), array, array.dtype.type(0))


@pytest.mark.parametrize("code", TYPES)
def test_every_type_order_and_version_reads_and_writes(code):
    array = random_elements(code, 120).reshape(2, 3, 1, 4, 5)
    for version, byte_order, order in [((1, 0), "<", "F"), ((2, 0), ">", "C"), ((3, 0), ">", "F")]:
        Path("in.npy").write_bytes(npy_bytes(array.astype(byte_order + code, order=order), version))
        output(*COPY, "in.npy", "-o", "out.npy")
        result = np.load("out.npy")
        assert (result.dtype, result.tobytes()) == (array.dtype, array.tobytes())


@pytest.mark.parametrize("code", TYPES)
def test_printed_numbers_have_numpys_shortest_digits(code):
    array = np.arange(2**16, dtype="u2").view("f2") if code == "f2" else random_elements(code, 2000)
    lines = output(*COPY, "-", stdin=npy_bytes(array))
    if array.dtype.kind == "f":
        expected = [np.format_float_scientific(value, unique=True) for value in array]
        assert [repr(float(line)) for line in lines] == [repr(float(text)) for text in expected]
    else:
        assert lines == [str(value) for value in array]


def test_booleans_scalars_and_empty_arrays():
    assert output(*COPY, "-", stdin=npy_bytes(np.array([True, False]))) == ["1", "0"]
    assert output(*COPY, "-", stdin=npy_bytes(np.array(2.5))) == ["2.5"]
    output(*COPY, "-", "-o", "out.npy", stdin=npy_bytes(np.zeros((3, 0))))
    assert np.load("out.npy").shape == (0,)


def test_long_results_in_both_formats():
    array = np.arange(600_000)
    np.save("in.npy", array)
    output(*COPY, "in.npy", "-o", "out.csv")
    assert Path("out.csv").read_text().split() == [str(value) for value in range(len(array))]
    output(*COPY, "out.csv", "-o", "out.npy")
    assert np.array_equal(np.load("out.npy"), array)


def test_single_results_as_npy():
    assert output("sum", "-", "-o", "total.npy", stdin="0.5\n2\n") == []
    assert np.load("total.npy").tolist() == 2.5
    output("argmax", "-", "-o", "best.npy", stdin="0.5\n2\n")
    best = np.load("best.npy")
    assert (best["position"], best["value"]) == (1, 2.0)


def test_savetxt_output():
    np.savetxt("t.txt", [[1, 0.1], [1, 0.5]], header="bin weight")
    assert output("bincount", "t.txt:bin", "--weights", "t.txt:2") == ["0", "0.6"]


def test_names_with_colons_and_shell_characters_stay_text():
    Path("12:30 $(x).csv").write_text("=time: s,b\n4,5\n", encoding="utf-16")
    assert output(*COPY, "12:30 $(x).csv:=time: s") == ["4"]


def test_text_options_reach_the_reader():
    text = "title\nsubtitle\na|b;c\n1|2;1.234\n"
    options = ["--header", 3, "--separator", "semicolon", "--decimal", "comma"]
    assert output(*COPY, "-:2", *options, stdin=text) == ["1234"]


def test_header_claiming_too_much_is_bad_data():
    with open("huge.npy", "wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f8", "fortran_order": False, "shape": (2**60,)}
        )
    assert str(2**60) in failure(1, "sum", "huge.npy")


def test_failures_leave_the_old_output():
    Path("out.csv").write_text("a,b\n1,2\n")
    failure(1, "scan", "-", "-o", "out.csv", stdin="1\noops\n")
    failure(1, "bincount", "-", "--bins", 1, "-o", "out.csv", stdin="5\n")
    failure(2, "scan", "out.csv:a", "-o", "./out.csv")
    assert Path("out.csv").read_text() == "a,b\n1,2\n"
    assert [path.name for path in Path().iterdir()] == ["out.csv"]


def test_output_never_replaces_an_input(tmp_path):
    data, link = tmp_path / "data.txt", tmp_path / "link.txt"
    data.write_text("1\n2\n")
    link.symlink_to(data)
    for command in (["sum", data], ["scan", link], ["bincount", "-", "--weights", data]):
        assert "being read" in failure(2, *command, "-o", data, stdin="0\n0\n")
    with data.open() as redirected:
        done = subprocess.run(
            [PROGRAM, "sum", "-", "-o", data], stdin=redirected, capture_output=True, check=False
        )
    assert (done.returncode, data.read_text()) == (2, "1\n2\n")
