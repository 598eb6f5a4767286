"""A report as an SVG chart: each row's speed beside its fastest peer's, on a logarithmic scale."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from .report import Json
from .roster import STAND_INS

_LINE = 15
_TOP = 84
_LABEL_WIDTH = 205
_PLOT_WIDTH = 190
_COLUMN_WIDTH = 540
_ROWS_IN_ONE_COLUMN = 24
_FASTER, _SLOWER, _INK, _FAINT = "#2166ac", "#d6600f", "#222222", "#666666"


@dataclass(frozen=True)
class _Entry:
    name: str
    # None if our call failed or its result was wrong.
    speedup: float | None
    peer: str = ""


@dataclass(frozen=True)
class _Scale:
    """From 2**lowest to 2**highest times the peer's speed."""

    lowest: int
    highest: int

    def x(self, speedup: float) -> float:
        return _LABEL_WIDTH + _PLOT_WIDTH * (math.log2(speedup) - self.lowest) / (self.highest - self.lowest)


def _entries(report: Json) -> Iterator[_Entry]:
    for row in report["rows"]:
        if row["tuning"] != report["tunings"][0]:
            continue
        timed = [bar for bar in row["bars"] if bar["time_ratio"]]
        rivals = [bar for bar in timed if not bar["reading"] and bar["fastest"] not in STAND_INS]
        if row["cltally"]["error"]:
            yield _Entry(row["name"], None)
        elif rivals:
            fastest = max(rivals, key=lambda bar: bar["time_ratio"])
            yield _Entry(row["name"], 1 / fastest["time_ratio"], fastest["fastest"])


def _text(x: float, y: float, text: str, style: str = "", colour: str = _INK) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="{colour}" {style}>{escape(text)}</text>'


def _axis(scale: _Scale, height: int) -> Iterator[str]:
    step = math.ceil((scale.highest - scale.lowest) / 6)
    for power in range(scale.lowest, scale.highest + 1):
        if power % step == 0:
            x = scale.x(2.0**power)
            yield f'<path d="M{x:.1f} 0v{height}" stroke="{"#dddddd" if power else _INK}"/>'
            yield _text(
                x, -6, f"{2**power}" if power >= 0 else f"1/{2**-power}", 'text-anchor="middle"', _FAINT
            )


def _column(entries: list[_Entry], scale: _Scale) -> Iterator[str]:
    yield from _axis(scale, _LINE * len(entries))
    figures_x = _LABEL_WIDTH + _PLOT_WIDTH + 6
    for line, entry in enumerate(entries):
        top = _LINE * line
        yield _text(_LABEL_WIDTH - 8, top + 11, entry.name, 'text-anchor="end"')
        if entry.speedup is None:
            yield _text(figures_x, top + 11, "failed", colour=_SLOWER)
            continue
        colour = _FASTER if entry.speedup >= 1 else _SLOWER
        left, right = sorted((scale.x(1), scale.x(entry.speedup)))
        yield f'<path d="M{left:.1f} {top + 2}H{right:.1f}v11H{left:.1f}z" fill="{colour}"/>'
        yield _text(figures_x + 28, top + 11, f"{entry.speedup:.2f}", 'text-anchor="end"', colour)
        yield _text(figures_x + 33, top + 11, entry.peer, colour=_FAINT)


def draw_chart(report: Json) -> str | None:
    """Shows the first tuning. Returns None if no row has a peer."""
    entries = list(_entries(report))
    powers = [math.log2(entry.speedup) for entry in entries if entry.speedup]
    if not powers:
        return None
    scale = _Scale(min(math.floor(min(powers)), -1), max(math.ceil(max(powers)), 1))
    length = len(entries) if len(entries) <= _ROWS_IN_ONE_COLUMN else math.ceil(len(entries) / 2)
    columns = [entries[first : first + length] for first in range(0, len(entries), length)]
    width, height = _COLUMN_WIDTH * len(columns) + 16, _TOP + _LINE * length + 12
    title = "cltally's speed over its fastest peer's"
    capped = f"; sizes capped at {report['max_size']}" if report["max_size"] else ""
    parts = [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
            f'height="{height}" font-family="Helvetica, Arial, sans-serif" font-size="11" role="img">'
        ),
        f"<title>{escape(title)}</title>",
        f'<rect width="{width}" height="{height}" fill="white"/>',
        _text(12, 22, title, 'font-size="15" font-weight="bold"'),
        _text(12, 39, report["device"]["device"] + capped, colour=_FAINT),
        _text(12, 54, "Right of 1 (blue) cltally is faster; left (orange) the peer is.", colour=_FAINT),
    ]
    for number, column in enumerate(columns):
        parts += [
            f'<g transform="translate({_COLUMN_WIDTH * number} {_TOP})">',
            *_column(column, scale),
            "</g>",
        ]
    return "\n".join([*parts, "</svg>\n"])
