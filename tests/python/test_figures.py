"""How the benchmark's figures reach the manual."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))
from figures.records import Figure, load, merge, record  # noqa: E402
from figures.tables import fill_tables  # noqa: E402


def figure(row, ours, suite="folds", kind="gpu", device="A", peer="torch"):
    return Figure(suite, kind, device, row, ours, peer, 10.0, date="2026-01-01")


def test_writers_share_a_file(tmp_path):
    figures = [figure(f'sum, axis "{n}"', n + 0.5) for n in range(64)] + [
        figure("alone", 1.0)._replace(peer="", theirs=None)
    ]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda each: record(tmp_path / "f.csv", each), figures))
    assert set(load(tmp_path / "f.csv")) == set(figures)


def test_a_cut_line_is_refused(tmp_path):
    (tmp_path / "f.csv").write_text("folds,gpu,A,sum,1.0\n")
    with pytest.raises(ValueError, match="line 1"):
        load(tmp_path / "f.csv")


def test_a_new_figure_replaces_the_old_on_its_kind_of_device():
    on_cpu, scan = figure("sum", 1, kind="cpu"), figure("scan", 2)
    old = [on_cpu, figure("sum", 3), scan, figure("seed 1", 4, "sweep")]
    new = [figure("sum", 5, device="B"), figure("seed 2", 6, "sweep")]
    assert merge(old, new) == [on_cpu, new[0], scan, new[1]]
    assert merge(old, new, whole_suites=True) == [on_cpu, *new]


def test_a_summary_counts_rivals_only_and_the_losses_count_all():
    figures = [figure("a", 2.5), figure("b", 40), figure("c", 90, peer="cltally.bincount")]
    page = (
        "<!-- figures: gpu summary -->\nstale\n<!-- end -->\nkept\n<!-- figures: gpu losses -->\n<!-- end -->"
    )
    filled = fill_tables(page, figures)
    summary, losses = filled.split("kept")
    assert "| PyTorch | 2 | 1.00 | 0.25 | 4.00 |" in summary and "stale" not in summary
    assert "| a |" not in losses and losses.index("| c |") < losses.index("| b |")
    assert fill_tables(filled, figures) == filled
