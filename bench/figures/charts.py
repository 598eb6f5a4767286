"""The manual's charts: a bar for each call, from the peer's time to ours."""

import math
import re
from pathlib import Path
from statistics import geometric_mean

import matplotlib
import matplotlib.figure

from .records import Figure
from .suites import TITLES, devices, peer_name, pick

CHARTS = {
    "gpu-everyday": ("gpu", ["folds", "bins", "plans"]),
    "gpu-statistics": ("gpu", ["moments", "order"]),
    "gpu-native": ("gpu", ["native"]),
    "cpu-everyday": ("cpu", ["folds", "bins", "plans"]),
    "cpu-statistics": ("cpu", ["moments", "order"]),
}
_FASTER, _SLOWER, _FAINT = "#2166ac", "#d6600f", "#555555"
_INCHES_A_LINE = 0.19
# Text stays text, and the same figures give the same file.
_STYLE = {"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "cltally", "font.family": "sans-serif"}


def _lines(figures: list[Figure]) -> dict[str, list[Figure]]:
    """The native suite is too long for a line a row, so its rows of one job and type share a line."""
    lines: dict[str, list[Figure]] = {}
    for each in figures:
        job = re.match(r"portable|.*?\.[if]\d\d|count", each.row) if each.suite == "native" else None
        lines.setdefault(job[0] if job else each.row, []).append(each)
    return {
        group[0].row if len(group) == 1 else f"{name}, {len(group)} rows": group
        for name, group in lines.items()
    }


def _draw(panels: dict[str, list[Figure]], file: Path) -> None:
    lines = {title: _lines(figures) for title, figures in panels.items()}
    everything = [each for figures in panels.values() for each in figures]
    powers = [math.log2(each.ratio) for each in everything]
    ticks = range(min(math.floor(min(powers)), -1), max(math.ceil(max(powers)), 1) + 1)
    heights = [len(each) + 0.4 for each in lines.values()]
    size = (8.5, _INCHES_A_LINE * sum(heights) + 0.35 * len(lines) + 0.8)
    chart = matplotlib.figure.Figure(figsize=size, layout="constrained")
    column = chart.subplots(len(lines), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, (title, panel) in zip(column, lines.items(), strict=True):
        for y, figures in enumerate(panel.values()):
            ratios = [each.ratio for each in figures]
            ratio = geometric_mean(ratios)
            axes.barh(y, math.log2(ratio), height=0.7, color=_FASTER if ratio <= 1 else _SLOWER)
            if len(ratios) > 1:
                axes.plot(
                    [math.log2(each) for each in ratios], [y] * len(ratios), "o", mfc="w", mec="k", ms=3.5
                )
            note = f"{ratio:.2f}  {', '.join(sorted(set(map(peer_name, figures))))}"
            axes.text(1.02, y, note, transform=axes.get_yaxis_transform(), va="center", color=_FAINT)
        axes.set_title(title, loc="left", fontweight="bold", fontsize=10)
        axes.set_yticks(range(len(panel)), list(panel))
        axes.set_xticks(ticks, [f"{2**power}" if power >= 0 else f"1/{2**-power}" for power in ticks])
        axes.set(xlim=(ticks[0], ticks[-1]), ylim=(len(panel) - 0.3, -0.7), axisbelow=True)
        axes.axvline(0, color="black", linewidth=0.8)
        axes.grid(axis="x", color="#dddddd")
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
    column[-1].set_xlabel(
        f"cltally's time over the peer's; left of 1, cltally is faster\n{devices(everything)}"
    )
    chart.savefig(file, metadata={"Date": None, "Creator": None})


def draw_charts(figures: list[Figure], folder: Path, extension: str = "svg") -> None:
    for name, (kind, suites) in CHARTS.items():
        panels = {TITLES[suite]: picked for suite in suites if (picked := pick(figures, kind, [suite]))}
        if panels:
            with matplotlib.rc_context(_STYLE):
                _draw(panels, folder / f"{name}.{extension}")
