"""A report as compact plain text."""

from collections import Counter
from collections.abc import Iterator

from .report import Json, errors

_MARKS = {"holds": " ok", "incomplete": " ok?", "missed": " MISS", None: ""}
_SHORT_NAMES = {"torch.index_add_": "index_add", "torch.deterministic": "determ"}
_MOST_ERRORS = 10
_ERROR_CHARACTERS = 240


def _microseconds(measurement: Json) -> str:
    if measurement["median_seconds"] is None:
        return "FAILED"
    value = measurement["median_seconds"] * 1e6
    return f"{value:.1f}" if value < 1000 else f"{value:.0f}"


def short_bytes(size: int | None) -> str:
    if size is None:
        return "-"
    for unit, scale in (("G", 2**30), ("M", 2**20), ("K", 2**10)):
        if size >= scale:
            return f"{size / scale:.{1 if size < 10 * scale else 0}f}{unit}"
    return str(size)


def _bar(bar: Json) -> Iterator[str]:
    if name := bar["fastest"]:
        label = "read" if bar["reading"] else _SHORT_NAMES.get(name, name.partition(".")[0])
        if bar["job"] not in (None, name):
            label += f".{bar['job']}"
        text = f"{label} {_microseconds(bar['peers'][name])}"
        if (ratio := bar["time_ratio"]) and bar["speedup"]:
            text += f" {1 / ratio:.2f}x>={bar['speedup']:g}"
        elif ratio:
            text += f" {ratio:.2f}" + (f"<={bar['at_most']:g}" if bar["at_most"] else "")
        yield text + _MARKS[bar["verdict"]]
    yield from (f"{name} FAILED" for name, peer in bar["peers"].items() if peer["error"])


def _row(row: Json, label: str, width: int) -> str:
    ours = row["cltally"]
    notes = [note for bar in row["bars"] for note in _bar(bar)]
    if ours["error"] and ours["median_seconds"] is not None:
        notes.insert(0, "WRONG")
    if row["scratch"]["verdict"] == "missed":
        notes.append(f"scratch<{row['scratch']['share']:.0%} MISS")
    scratch = short_bytes(ours["scratch_bytes"])
    return f"{label:<{width}} {_microseconds(ours):>7} {scratch:>5}  {' | '.join(notes)}".rstrip()


def _labelled(report: Json, entry: Json) -> str:
    tunings = report["tunings"]
    return f"{entry['name']}" + (f" #{tunings.index(entry['tuning']) + 1}" if len(tunings) > 1 else "")


def _errors(report: Json) -> Iterator[str]:
    places: dict[tuple[str, str], list[str]] = {}
    for row, name, message in errors(report):
        places.setdefault((name, message), []).append(_labelled(report, row))
    for (name, message), rows in list(places.items())[:_MOST_ERRORS]:
        others = f" and {len(rows) - 1} more" if len(rows) > 1 else ""
        yield f"! {name} in {rows[0]}{others}: {' '.join(message.split())[:_ERROR_CHARACTERS]}"
    if len(places) > _MOST_ERRORS:
        yield f"! {len(places) - _MOST_ERRORS} more errors are in the JSON file"


def _summary(report: Json) -> str:
    judged = [entry for row in report["rows"] for entry in (*row["bars"], row["scratch"])] + report["means"]
    verdicts = Counter(entry["verdict"] for entry in judged)
    failures = sum(1 for _ in errors(report))
    parts = [f"{failures} FAILED" if failures else "every result verified"]
    if report["max_size"]:
        parts.append(f"sizes capped at {report['max_size']}, so no bar is judged")
    else:
        parts.append(f"{verdicts['holds']} bars hold, {verdicts['missed']} missed")
    if verdicts["incomplete"]:
        parts.append(f"{verdicts['incomplete']} hold against only some of their peers (ok?)")
    return "; ".join([*parts, f"{report['elapsed_seconds']:.0f} s"])


def _lines(report: Json) -> Iterator[str]:
    device = report["device"]
    versions = {name.partition(".")[0]: facts.get("version") for name, facts in report["peers"].items()}
    peers = ", ".join(f"{name} {version}" for name, version in versions.items() if version) or "none"
    yield f"{device['device']}, driver {device['driver']}, {device['path']} path; peers: {peers}"
    yield "Median microseconds a call. 1.02 is our time over the peer's; 3.10x is the peer's over ours."
    labels = [_labelled(report, row) for row in report["rows"]]
    width = max(map(len, labels), default=0)
    yield f"{'row':<{width}} cltally scratch, fastest peer and bar"
    yield from (_row(row, label, width) for row, label in zip(report["rows"], labels, strict=True))
    for mean in report["means"]:
        yield (
            f"{_labelled(report, mean)}, geometric mean of {mean['rows_measured']}/{mean['rows']} rows: "
            f"{mean['measured_speedup']:.2f}x>={mean['speedup']:g}{_MARKS[mean['verdict']]}"
        )
    for number, tuning in enumerate(report["tunings"], 1):
        if tuning is not None:
            yield f"#{number} {tuning or '(default)'}"
    yield from _errors(report)
    yield _summary(report)


def format_table(report: Json) -> str:
    return "\n".join(_lines(report))
