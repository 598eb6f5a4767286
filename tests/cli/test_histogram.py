"""The histogram command against NumPy, and its chart on a terminal."""

import math
import os
import pty
import subprocess
from contextlib import suppress

import numpy as np
from program import PROGRAM, column, failure, output

RANDOM = np.random.default_rng(11)
VALUES = RANDOM.normal(size=500)
WEIGHTS = RANDOM.normal(size=500) * 10.0 ** RANDOM.integers(-8, 8, 500)


def histogram(*arguments, values=VALUES):
    return [int(line) for line in output("histogram", "-", *arguments, stdin=column(values))]


def on_terminal(*arguments, stdin, columns=40, locale="C"):
    terminal, program_side = pty.openpty()
    with open(terminal, "rb", buffering=0) as screen:
        subprocess.run(["stty", "cols", str(columns)], stdin=program_side, check=True)
        command = [PROGRAM, "histogram", *map(str, arguments)]
        environment = {**os.environ, "LC_ALL": locale}
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=program_side, env=environment
        ) as process:
            os.close(program_side)
            process.stdin.write(stdin.encode())
            process.stdin.close()
            shown = b""
            # Linux reports the other side's closing as an error.
            with suppress(OSError):
                while part := screen.read(4096):
                    shown += part
    assert process.returncode == 0
    return shown.decode().splitlines()


def test_even_bins_agree_with_numpy():
    assert histogram() == np.histogram(VALUES)[0].tolist()
    assert (
        histogram("--bins", 7, "--range", -1.5, "-.25") == np.histogram(VALUES, 7, (-1.5, -0.25))[0].tolist()
    )
    assert histogram("--bins", 2, values=[4, 4]) == [0, 2]
    assert histogram("--bins", 2, values=[]) == [0, 0]


def test_weights_are_summed_exactly_between_given_edges(tmp_path):
    edges = [-1, 0, 0.5, math.inf]
    for name, array in {"edges": edges, "values": VALUES, "weights": WEIGHTS}.items():
        np.save(tmp_path / f"{name}.npy", array)
    files = [tmp_path / f"{name}.npy" for name in ("values", "weights", "edges", "out")]
    assert output("histogram", files[0], "--weights", files[1], "--edges", files[2], "-o", files[3]) == []
    bins = np.digitize(VALUES, edges)
    assert np.load(files[3]).tolist() == [math.fsum(WEIGHTS[bins == b]) for b in (1, 2, 3)]


def test_a_row_with_either_cell_empty_is_skipped_on_request():
    table = "x,w\n0.5,1.5\n,2\n1.5,\n2.5,8\n"
    assert "line 3" in failure(1, "histogram", "-:x", "--weights", "-:w", stdin=table)
    assert output("histogram", "-:x", "--weights", "-:w", "--bins", 2, "--skip-empty", stdin=table) == [
        "1.5",
        "8",
    ]
    assert output("histogram", "-:x", "--bins", 2, "--skip-empty", stdin=table) == ["1", "2"]


def test_values_with_no_finite_range_need_one():
    assert "--range" in failure(1, "histogram", "-", stdin="1\nnan\n")
    assert histogram("--bins", 2, "--range", 0, 2, values=[1, math.nan, math.inf, 2]) == [0, 2]


def test_unsorted_edges_are_bad_data(tmp_path):
    (tmp_path / "limits.txt").write_text("0\n2\n1\n")
    message = failure(1, "histogram", "-", "--edges", tmp_path / "limits.txt", stdin="1\n")
    assert "limits.txt" in message and "not sorted" in message


def test_a_terminal_gets_bars_that_fit_it():
    values = column([0.05] * 100 + [0.15] * 50 + [0.4])
    assert on_terminal("-", "--bins", 4, "--range", 0, 0.4, stdin=values) == [
        "[  0, 0.1)  100 " + "#" * 23,
        "[0.1, 0.2)   50 " + "#" * 12,
        "[0.2, 0.3)    0",
        "[0.3, 0.4]    1 #",
    ]
    assert "█" in on_terminal("-", stdin=values, locale="C.UTF-8")[0]


def test_negative_totals_point_left_and_others_that_are_not_finite_have_no_bar():
    table = "x,w\n0.5,-1e308\n1.5,1e308\n2.5,nan\n"
    assert on_terminal("-:x", "--weights", "-:w", "--bins", 3, "--range", 0, 3, stdin=table, columns=5) == [
        "[0, 1)  -1e+308 #####",
        "[1, 2)   1e+308      #####",
        "[2, 3]      nan",
    ]


def test_close_edges_get_enough_digits():
    lines = on_terminal("-", "--bins", 2, stdin="100000000\n100000002\n")
    assert lines[1].startswith("[100000001, 100000002]")


def test_a_terminal_gets_no_chart_of_very_many_bins_or_with_an_output_file(tmp_path):
    assert on_terminal("-", "--bins", 1001, stdin="0.5\n1.5\n") == ["1", *["0"] * 999, "1"]
    assert on_terminal("-", "--bins", 2, "-o", tmp_path / "out.txt", stdin="0.5\n1.5\n") == []
    assert (tmp_path / "out.txt").read_text() == "1\n1\n"


def test_edges_have_the_samples_type_and_integers_stay_integers(tmp_path):
    x = np.float32(np.arange(100) / 100)
    np.save(tmp_path / "x.npy", x)
    for options, span in (([], None), (["--range", 0, 1], (0, 1))):
        printed = output("histogram", tmp_path / "x.npy", "--bins", 100, *options)
        assert list(map(int, printed)) == np.histogram(x, 100, span)[0].tolist()
    start = 1_700_000_000_000_000_000
    (tmp_path / "edges.txt").write_text(column(range(start, start + 401, 100)))
    assert histogram("--edges", tmp_path / "edges.txt", values=range(start, start + 400, 10)) == [10] * 4
