"""Figures as lines of a CSV file."""

import argparse
import csv
import io
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Figure(NamedTuple):
    suite: str
    #: "gpu" or "cpu".
    kind: str
    device: str
    row: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    unit: str = "us"
    date: str = ""

    @property
    def ratio(self) -> float:
        if not self.theirs:
            raise ValueError(f"{self.row} was measured without a peer")
        return self.ours / self.theirs


def add_record_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--record", type=Path, metavar="CSV", help="add verified rows here, for publish.py")


def _csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def record(file: Path, figure: Figure) -> None:
    """Appends in one write, so that several processes can share a file."""
    figure = figure._replace(
        ours=round(figure.ours, 1),
        theirs=figure.theirs and round(figure.theirs, 1),
        date=figure.date or time.strftime("%Y-%m-%d", time.gmtime()),
    )
    with file.open("ab", buffering=0) as out:
        out.write(_csv([figure] if out.tell() else [Figure._fields, figure]).encode())


def load(file: Path) -> list[Figure]:
    figures = []
    with file.open(encoding="utf-8", newline="") as text:
        for number, cells in enumerate(csv.reader(text), 1):
            # Processes that start a file together each write its header.
            if not cells or tuple(cells) == Figure._fields:
                continue
            try:
                suite, kind, device, row, ours, peer, theirs, unit, date = cells
                peers = float(theirs) if theirs else None
                figures.append(Figure(suite, kind, device, row, float(ours), peer, peers, unit, date))
            except ValueError as error:
                raise ValueError(f"{file}, line {number}, is not a figure: {error}") from None
    return figures


def merge(old: list[Figure], new: list[Figure], whole_suites: bool = False) -> list[Figure]:
    """A row stands once for a GPU and once for a CPU, with its latest figure."""
    merged = {(each.kind, each.suite, each.row): each for each in old + new}
    renewed = {(each.kind, each.suite) for each in new if whole_suites or each.suite == "sweep"}
    kept = (each for each in merged.values() if each in new or (each.kind, each.suite) not in renewed)
    return sorted(kept, key=lambda each: (each.kind, each.suite))


def save(file: Path, figures: list[Figure]) -> None:
    file.write_text(_csv([Figure._fields, *figures]), encoding="utf-8")
