"""Judges measurements against the bars. The result is the JSON file, and the source of the table."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from statistics import geometric_mean
from typing import Any

from figures.records import Figure

from .bars import Bar, Mean, Row
from .roster import STAND_INS
from .rows import SUITES
from .schedule import Schedule
from .tasks import Cell, Measurement

Json = dict[str, Any]
Results = Mapping[Cell, Measurement]
_NOT_RUN = Measurement(error="not run")


def _verified_seconds(measurement: Measurement) -> float | None:
    return None if measurement.error else measurement.median_seconds


def _verdict(met: bool, complete: bool) -> str:
    """An absent peer might have been the fastest, so a bar can be missed without it, but not held."""
    if not met:
        return "missed"
    return "holds" if complete else "incomplete"


def _judge_bar(schedule: Schedule, results: Results, row: Row, bar: Bar, ours: Measurement) -> Json:
    peers = {cell.entrant.name: results.get(cell, _NOT_RUN) for cell in schedule.peer_cells(row, bar)}
    times = {name: seconds for name, peer in peers.items() if (seconds := _verified_seconds(peer))}
    fastest = min(times, key=times.__getitem__, default=None)
    our_seconds = _verified_seconds(ours)
    ratio = our_seconds / times[fastest] if our_seconds and fastest else None
    limit = 1 / bar.speedup if bar.speedup else bar.at_most
    complete = len(times) == len(bar.peers)
    verdict = None
    if ratio and limit and not schedule.max_size:
        verdict = _verdict(ratio <= limit, complete)
    return {
        **asdict(bar),
        "peers": {name: asdict(peer) for name, peer in peers.items()},
        "complete": complete,
        "fastest": fastest,
        "time_ratio": ratio,
        "verdict": verdict,
    }


def _judge_row(schedule: Schedule, results: Results, row: Row, tuning: str | None) -> Json:
    cell = schedule.our_cell(row, tuning)
    ours = results.get(cell, _NOT_RUN)
    scratch_verdict = None
    if row.scratch_share and ours.scratch_bytes is not None and not schedule.max_size:
        scratch_verdict = _verdict(ours.scratch_bytes < row.scratch_share * cell.task.input_bytes, True)
    return {
        "name": row.name,
        "tuning": tuning,
        "task": asdict(cell.task),
        "queued": row.queued,
        "path": cell.entrant.path,
        "cltally": asdict(ours),
        "scratch": {"share": row.scratch_share, "verdict": scratch_verdict},
        "bars": [_judge_bar(schedule, results, row, bar, ours) for bar in row.bars],
    }


def _judge_means(suite: str, tuning: str | None, judged: list[Json]) -> Iterator[Json]:
    members: dict[Mean, list[str]] = {}
    for row in SUITES[suite]():
        if row.mean:
            members.setdefault(row.mean, []).append(row.name)
    for mean, names in members.items():
        bars = [row["bars"][0] for row in judged if row["name"] in names and row["tuning"] == tuning]
        bars = [bar for bar in bars if bar["time_ratio"]]
        if not bars:
            continue
        speedup = 1 / geometric_mean(bar["time_ratio"] for bar in bars)
        verdict = None
        if len(bars) == len(names) and all(bar["verdict"] for bar in bars):
            verdict = _verdict(speedup >= mean.speedup, all(bar["complete"] for bar in bars))
        yield {
            **asdict(mean),
            "tuning": tuning,
            "measured_speedup": speedup,
            "rows_measured": len(bars),
            "rows": len(names),
            "verdict": verdict,
        }


def judge(suite: str, schedule: Schedule, results: Results) -> Json:
    rows = [
        _judge_row(schedule, results, row, tuning) for row in schedule.rows for tuning in schedule.tunings
    ]
    return {
        "suite": suite,
        "max_size": schedule.max_size,
        "tunings": schedule.tunings,
        "rows": rows,
        "means": [mean for tuning in schedule.tunings for mean in _judge_means(suite, tuning, rows)],
    }


def figures(report: Json) -> Iterator[Figure]:
    """Each verified row of full size and default tuning, beside the fastest library that does its job."""
    device = report["device"]
    for row in report["rows"]:
        if row["cltally"]["error"] or row["tuning"] or report["max_size"]:
            continue
        ours = 1e6 * row["cltally"]["median_seconds"]
        figure = Figure("native", device["kind"], device["device"], row["name"], ours, date=report["date"])
        timed = [bar for bar in row["bars"] if bar["time_ratio"] and not bar["reading"]]
        if rivals := [bar for bar in timed if bar["fastest"] not in STAND_INS]:
            best = max(rivals, key=lambda bar: bar["time_ratio"])
            figure = figure._replace(peer=best["fastest"], theirs=ours / best["time_ratio"])
        yield figure


def errors(report: Json) -> Iterator[tuple[Json, str, str]]:
    """The row, contestant and message of everything that failed."""
    for row in report["rows"]:
        measured = [("cltally", row["cltally"])]
        measured += [entry for bar in row["bars"] for entry in bar["peers"].items()]
        yield from ((row, name, result["error"]) for name, result in measured if result["error"])
