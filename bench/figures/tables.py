"""The manual's tables. Each lies between `<!-- figures: NAME -->` and `<!-- end -->`."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean

from .records import Figure
from .suites import EVERYDAY, TITLES, devices, peer_name, pick

_LOSS = 1.25
_WORST_OF_A_SWEEP = 5
_BLOCK = re.compile(r"(<!-- figures: (.*?) -->\n).*?(<!-- end -->)", re.S)

#: The heading, and then the rows.
Table = Iterator[list[str]]


def _summary(kind: str, figures: list[Figure]) -> Table:
    groups = {title: pick(figures, kind, [suite]) for suite, title in EVERYDAY.items()}
    groups["**All the rows above**"] = pick(figures, kind, EVERYDAY)
    groups |= {
        title: pick(figures, kind, [suite]) for suite, title in TITLES.items() if suite not in EVERYDAY
    }
    yield ["Work", "Peers", "Rows", "Geometric mean", "Best", "Worst"]
    for title, group in groups.items():
        # A row that only another of our own functions can match says nothing about a rival.
        if rivalled := [each for each in group if not each.peer.startswith("cltally")]:
            ratios = [each.ratio for each in rivalled]
            peers = ", ".join(sorted(set(map(peer_name, rivalled))))
            spread = (geometric_mean(ratios), min(ratios), max(ratios))
            yield [title, peers, str(len(ratios)), *(f"{ratio:.2f}" for ratio in spread)]


def _rows(figures: list[Figure]) -> Table:
    yield ["Call", "cltally, µs", "Peer", "Peer, µs", "Ratio"]
    for each in figures:
        yield [each.row, f"{each.ours:,.0f}", peer_name(each), f"{each.theirs:,.0f}", f"{each.ratio:.2f}"]


def _losses(kind: str, figures: list[Figure]) -> Table:
    def worst_first(suites: list[str]) -> list[Figure]:
        lost = (each for each in pick(figures, kind, suites) if each.ratio > _LOSS)
        return sorted(lost, key=lambda each: -each.ratio)

    drawn = [each._replace(row=f"{each.row} (random)") for each in worst_first(["sweep"])]
    return _rows(worst_first([*EVERYDAY, "hard", "native"]) + drawn[:_WORST_OF_A_SWEEP])


def _training(figures: list[Figure]) -> Table:
    memory = {each.row: f"{each.ratio:.2f}" for each in pick(figures, "gpu", ["training memory"])}
    yield ["Network and graph", "Default, ms", "`exact()`, ms", "Time ratio", "Peak memory ratio"]
    for each in pick(figures, "gpu", ["training"]):
        times = (f"{(time or 0) / 1e3:.1f}" for time in (each.theirs, each.ours))
        yield [each.row, *times, f"{each.ratio:.2f}", memory.get(each.row, "")]


def _first_calls(figures: list[Figure]) -> Table:
    yield ["Device", "Rows", "Median, s", "Slowest, s", "Slowest call"]
    for kind in ("gpu", "cpu"):
        if calls := [each for each in figures if each[:2] == ("first call", kind)]:
            calls.sort(key=lambda each: each.ours)
            times = (f"{each.ours / 1e6:.2f}" for each in (calls[len(calls) // 2], calls[-1]))
            yield [devices(calls), str(len(calls)), *times, calls[-1].row]


def _other_peers(figures: list[Figure]) -> Table:
    yield ["Comparison", "Rows", "Geometric mean", "Best", "Worst"]
    for suite, title in (
        ("deterministic", "Scatter-adds, beside PyTorch's deterministic mode"),
        ("tensors", "Calls on CUDA tensors, beside the same calls through OpenCL"),
    ):
        if ratios := [each.ratio for each in pick(figures, "gpu", [suite])]:
            spread = (geometric_mean(ratios), min(ratios), max(ratios))
            yield [title, str(len(ratios)), *(f"{ratio:.2f}" for ratio in spread)]


def _runs(figures: list[Figure]) -> Table:
    runs: dict[tuple[str, str], list[str]] = {}
    for each in figures:
        runs.setdefault((each.device, each.date), []).append(each.suite)
    yield ["Device", "Date", "Rows", "Suites"]
    for (device, date), suites in runs.items():
        yield [device, date, str(len(suites)), ", ".join(dict.fromkeys(suites))]


_TABLES: dict[str, Callable[[list[Figure]], Table]] = {
    "gpu summary": partial(_summary, "gpu"),
    "cpu summary": partial(_summary, "cpu"),
    "gpu losses": partial(_losses, "gpu"),
    "cpu losses": partial(_losses, "cpu"),
    "training": _training,
    "first calls": _first_calls,
    "other peers": _other_peers,
    "runs": _runs,
}


def _markdown(table: Table) -> str:
    heading, *rows = table
    if not rows:
        return "The data file has no such row.\n"
    rule = ["---:" if re.fullmatch(r"[0-9.,]+", cell) else "---" for cell in rows[0]]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (heading, rule, *rows))


def fill_tables(page: str, figures: list[Figure]) -> str:
    return _BLOCK.sub(lambda block: f"{block[1]}\n{_markdown(_TABLES[block[2]](figures))}\n{block[3]}", page)
