"""Each command and option, against Python's exact arithmetic and NumPy."""

import math
from fractions import Fraction
from itertools import accumulate
from pathlib import Path

import numpy as np
from program import column, failure, output, run

RANDOM = np.random.default_rng(7)
FLOATS = (RANDOM.normal(size=500) * 10.0 ** RANDOM.integers(-8, 8, 500)).tolist()
INDEX = RANDOM.integers(0, 20, 500).tolist()
PAIRS = list(zip(INDEX, FLOATS, strict=True))


def floats(lines):
    return [float(line) for line in lines]


def test_sum_of_floats_is_exact():
    assert floats(output("sum", "-", stdin=column(FLOATS))) == [math.fsum(FLOATS)]
    assert output("sum", "-", stdin="1e308\n1e308\n-1e308\n") == ["1e+308"]


def test_moments_are_exact():
    text = column([1e15 + 1, 1e15 + 2, 1e15 + 6])
    assert floats(output("mean", "-", stdin=text)) == [1e15 + 3]
    assert floats(output("var", "-", stdin=text)) == [14 / 3]
    assert floats(output("std", "-", "--ddof", "1", stdin=text)) == [math.sqrt(7)]
    assert "too few values" in failure(1, "var", "-", "--ddof", "3", stdin=text)


def test_fast_sum_is_within_ordinary_rounding():
    [total] = floats(output("sum", "-", "--precision", "fast", stdin=column(FLOATS)))
    assert abs(total - math.fsum(FLOATS)) <= len(FLOATS) * 2**-53 * math.fsum(map(abs, FLOATS))


def test_sum_of_integers_keeps_every_bit():
    assert output("sum", "-", stdin=column([2**62 + 1, 2])) == [str(2**62 + 3)]


def test_result_type():
    assert output("sum", "-", "--type", "uint8", stdin="200\n100\n") == [str(300 % 256)]
    assert output("scan", "-", "--type", "uint8", stdin="200\n100\n") == ["200", str(300 % 256)]
    output("bincount", "-", "--type", "int32", "-o", "counts.npy", stdin="1\n")
    assert np.load("counts.npy").dtype == np.int32
    assert failure(2, "sum", "-", "--type", "int32", stdin="0.5\n")


def test_scan_rounds_each_prefix_once():
    exact = [float(prefix) for prefix in accumulate(map(Fraction, FLOATS))]
    assert floats(output("scan", "-", stdin=column(FLOATS))) == exact


def test_scan_exclusive_from_an_initial_value():
    start = -(2**53) - 1
    lines = output("scan", "-", "--exclusive", "--initial", start, stdin=column(INDEX))
    assert lines == [str(prefix) for prefix in accumulate(INDEX[:-1], initial=start)]


def test_bincount_of_two_columns_from_one_pipe():
    table = "bin,weight\n" + column(f"{i},{w}" for i, w in PAIRS)
    exact = [math.fsum(w for i, w in PAIRS if i == b) for b in range(25)]
    lines = output("bincount", "-:bin", "--weights", "-:weight", "--bins", "025", stdin=table)
    assert floats(lines) == exact


def test_bincount_without_weights():
    assert floats(output("bincount", "-", stdin=column(INDEX))) == np.bincount(INDEX).tolist()
    assert output("bincount", "-", "--base", 1, stdin="1\n3\n3\n") == ["1", "0", "2"]


def test_bad_index_is_traced_to_its_line_or_dropped():
    Path("t.csv").write_text("name,bin\na,0\nb,\n\nc,-7\nd,1\ne,2\n")
    arguments = ["bincount", "t.csv:bin", "--bins", 2, "--skip-empty"]
    message = failure(1, *arguments)
    assert "t.csv, line 5, column 2" in message and "-7" in message
    assert output(*arguments, "--drop-out-of-range") == ["1", "1"]


def test_absurd_bin_counts_are_refused():
    assert "bins" in failure(2, "bincount", "-", stdin=column([2**60]))
    assert "bins" in failure(2, "bincount", "-", "--bins", 2**60, stdin="0\n")


def test_skipping_keeps_indices_and_weights_together():
    Path("t.csv").write_text("bin,weight\n0,0.5\n,100\n1,\n1,2\n")
    assert output("bincount", "t.csv:bin", "--weights", "t.csv:weight", "--skip-empty") == ["0.5", "2"]

    Path("bins.txt").write_text("0\n\n1\n1\n")
    Path("weights.txt").write_text("0.5\n100\n\n2\n")
    np.save("bins.npy", [0, 0, 1, 1])
    arguments = ["--weights", "weights.txt", "--skip-empty"]
    assert "bins.txt, line 2" in failure(1, "bincount", "bins.txt", *arguments[:2])
    assert output("bincount", "bins.txt", *arguments) == ["0.5", "2"]
    assert output("bincount", "bins.npy", *arguments) == ["100.5", "2"]
    assert "weights" in failure(2, "bincount", "-", *arguments, stdin="0\n1\n1\n")


def test_extremes():
    text = column(FLOATS)
    assert floats(output("min", "-", stdin=text)) == [min(FLOATS)]
    assert floats(output("max", "-", stdin=text)) == [max(FLOATS)]
    assert floats(output("argmin", "-", stdin=text)) == [np.argmin(FLOATS), min(FLOATS)]
    assert floats(output("argmax", "-", stdin=text)) == [np.argmax(FLOATS), max(FLOATS)]
    assert output("argmax", "-", stdin="1\nNaN\n2\n") == ["1", "nan"]


def test_through_ids():
    Path("z.txt").write_text("9.5\n-1\n2.5\n")
    through = ["z.txt", "--through", "-", "--base", 1]
    assert output("argmax", *through, stdin="2\n3\n2\n") == ["1", "2.5", "3"]
    assert output("sum", *through, stdin="2\n3\n2\n") == ["0.5"]
    assert "standard input, line 2" in failure(1, "argmax", *through, stdin="2\n0\n")
    assert output("argmax", *through, "--drop-out-of-range", stdin="0\n2\n") == ["1", "-1", "2"]

    Path("z.txt").write_text("9.5\n\n2.5\n")
    assert "z.txt, line 2" in failure(1, "argmax", *through, "--skip-empty", stdin="2\n")


def test_positions_count_skipped_rows():
    Path("t.csv").write_text("name,z\na,\nb,-2.5\nc,NA\nd,-1.5\n")
    assert output("argmax", "t.csv:z", "--skip-empty") == ["3", "-1.5"]
    assert output("select", "t.csv:z", "--skip-empty", "--where", "i < 3") == ["-2.5"]


def test_select_and_its_capacity():
    matches = [x for x in FLOATS if x > 30]
    arguments = ["select", "-", "--where", "x > 30", "--capacity"]
    assert floats(output(*arguments[:-1], stdin=column(FLOATS))) == matches
    for capacity in (0, 3, len(matches), 2**60):
        status, lines, message = run(*arguments, capacity, stdin=column(FLOATS))
        assert floats(lines) == matches[:capacity], message
        assert status == (1 if capacity < len(matches) else 0)
        assert status == 0 or str(len(matches)) in message


def test_condition_that_does_not_compile_is_quoted():
    assert "x >> oops" in failure(2, "select", "-", "--where", "x >> oops", stdin="1\n")


def test_empty_input():
    assert output("sum", "-") == ["0"]
    assert output("scan", "-") == []
    assert output("select", "-", "--where", "x > 30") == []
    assert output("bincount", "-", "--bins", 2) == ["0", "0"]
    for command in ("min", "max", "argmin", "argmax"):
        assert "no values" in failure(1, command, "-")
