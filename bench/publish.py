#!/usr/bin/env python3
"""Merges recorded figures into docs/figures.csv, and makes the manual's tables and charts from that file."""

import argparse
import sys
from pathlib import Path

from figures.records import load, merge, save
from figures.tables import fill_tables

ROOT = Path(__file__).resolve().parents[1]
FIGURES = ROOT / "docs/figures.csv"
PAGES = (ROOT / "docs/speed.md", ROOT / "README.md")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("recorded", type=Path, nargs="*", metavar="CSV", help="what a benchmark's --record wrote")
    add("--whole-suites", action="store_true", help="drop the old rows of each suite that has new ones")
    add("--png", type=Path, metavar="DIR", help="also draw the charts here, as PNG files")
    add("--check", action="store_true", help="change nothing, and fail if a table is out of date")
    arguments = parser.parse_args()
    try:
        new = [figure for file in arguments.recorded for figure in load(file)]
        figures = merge(load(FIGURES), new, arguments.whole_suites)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    pages = {page: fill_tables(page.read_text(encoding="utf-8"), figures) for page in PAGES}
    if arguments.check:
        stale = [page for page, text in pages.items() if text != page.read_text(encoding="utf-8")]
        sys.exit("\n".join(f"{page} is out of date: run {sys.argv[0]}" for page in stale) or 0)

    # Only the charts need matplotlib.
    from figures.charts import draw_charts

    save(FIGURES, figures)
    for page, text in pages.items():
        page.write_text(text, encoding="utf-8")
    draw_charts(figures, ROOT / "docs/charts")
    if arguments.png:
        arguments.png.mkdir(parents=True, exist_ok=True)
        draw_charts(figures, arguments.png, "png")


if __name__ == "__main__":
    main()
