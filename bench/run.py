#!/usr/bin/env python3
"""Times cltally beside its peers on the same data, and verifies every result."""

import argparse
import json
import re
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

from driver.command import CannotRunError, exit_with, make_parser, positive, require_libraries
from driver.report import Json, errors, figures, judge
from driver.roster import PEERS, is_present
from driver.rows import SUITES
from driver.schedule import Schedule
from driver.supervisor import Supervisor
from driver.table import format_table
from driver.tasks import Cell, Entrant, Measurement
from driver.worker import Settings
from figures.records import add_record_option, record

EXAMPLES = """examples:
  run.py --build build
  run.py --rows '^scan.i32.n28' --peers none --tuning scan.group=256 --tuning scan.group=512
  run.py --redraw results.json --rows 'n28|^bincount' --record figures.csv

"""


def peer_list(text: str) -> list[str]:
    names = [] if text == "none" else text.split(",")
    if unknown := [name for name in names if name not in PEERS]:
        raise argparse.ArgumentTypeError(f"{unknown[0]!r} is not one of {', '.join(PEERS)}")
    return names


def parse_arguments() -> argparse.Namespace:
    parser = make_parser(__doc__, EXAMPLES)
    add = parser.add_argument
    add("--out", type=Path, metavar="DIR", help="where the table and JSON go (BUILD/bench/results)")
    add("--path", default="automatic", help="cltally's code path: nvidia, portable or cpu")
    add("--suite", choices=SUITES, help="the set of rows (that of the device's kind)")
    add("--list", action="store_true", help="print the rows' names and stop")
    add("--peers", type=peer_list, help=f"none, or some of {','.join(PEERS)} (all that are present)")
    add("--deterministic", action="store_true", help="also time PyTorch's deterministic mode, once a row")
    add("--tuning", action="append", metavar="TEXT", help="run cltally with this CLTALLY_TUNING; repeatable")
    add("--seconds", type=float, default=0.05, help="how long to sample each contestant in each row (0.05)")
    add("--max-size", type=positive, metavar="N", help="cap every input's length; bars are then not judged")
    add("--redraw", type=Path, metavar="JSON", help="take the results from this file, and run nothing")
    add_record_option(parser)
    arguments = parser.parse_args()
    if arguments.record and (arguments.max_size or arguments.tuning or arguments.path != "automatic"):
        parser.error("--record takes only whole rows, with the default path and tuning")
    return arguments


def make_schedule(arguments: argparse.Namespace, suite: str, device: dict[str, str]) -> Schedule:
    rows = [row for row in SUITES[suite]() if arguments.rows.search(row.name)]
    if not rows:
        raise CannotRunError(f"no row of the {suite} suite matches; --list shows their names")
    wanted = PEERS if arguments.peers is None else arguments.peers
    peers = [peer for peer in wanted if is_present(peer, arguments.build, device)]
    if absent := [peer for peer in arguments.peers or () if peer not in peers]:
        print(f"not present for this device: {', '.join(absent)}", file=sys.stderr)
    tunings = list(dict.fromkeys(arguments.tuning or [None]))
    return Schedule(rows, peers, arguments.deterministic, arguments.path, tunings, arguments.max_size)


def measure_all(supervisor: Supervisor, cells: list[Cell]) -> dict[Cell, Measurement]:
    """If interrupted or terminated, returns what it has so far."""
    results = {}
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        for number, cell in enumerate(cells, 1):
            if sys.stderr.isatty():
                doing = f"{number}/{len(cells)} {cell.entrant.name}: {cell.task.job} {cell.task.type}"
                print(f"\r{doing}\033[K", end="", file=sys.stderr, flush=True)
            results[cell] = supervisor.measure(cell)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if sys.stderr.isatty():
        print("\r\033[K", end="", file=sys.stderr)
    return results


def run(arguments: argparse.Namespace) -> Json:
    require_libraries(arguments.build)
    started = time.monotonic()
    supervisor = Supervisor(Settings(arguments.build, arguments.device, arguments.seconds), arguments.timeout)
    try:
        device = supervisor.open(Entrant("cltally", arguments.path))
        suite = arguments.suite or device["kind"]
        schedule = make_schedule(arguments, suite, device)
        results = measure_all(supervisor, schedule.cells())
    finally:
        supervisor.stop()
    opened = supervisor.descriptions.items()
    return {
        "version": 1,
        "date": time.strftime("%Y-%m-%d", time.gmtime()),
        "elapsed_seconds": time.monotonic() - started,
        "device": device,
        "peers": {entrant.name: facts for entrant, facts in opened if entrant.name != "cltally"},
        **judge(suite, schedule, results),
    }


def load(file: Path, rows: re.Pattern[str]) -> Json:
    try:
        report: Json = json.loads(file.read_text(encoding="utf-8"))
        return report | {"rows": [row for row in report["rows"] if rows.search(row["name"])]}
    except (ValueError, KeyError, TypeError) as error:
        raise CannotRunError(f"{file} does not hold this benchmark's results") from error


def write_results(report: Json, out: Path, with_json: bool) -> None:
    table = format_table(report)
    print(table, flush=True)
    (out / "results.txt").write_text(table + "\n", encoding="utf-8")
    if with_json:
        (out / "results.json").write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")


def main() -> int:
    arguments = parse_arguments()
    if arguments.list:
        for suite in [arguments.suite] if arguments.suite else SUITES:
            for row in SUITES[suite]():
                if arguments.rows.search(row.name):
                    print(suite, row.name)
        return 0
    out = arguments.out or arguments.build / "bench" / "results"
    out.mkdir(parents=True, exist_ok=True)
    report = load(arguments.redraw, arguments.rows) if arguments.redraw else run(arguments)
    write_results(report, out, with_json=not arguments.redraw)
    for figure in figures(report) if arguments.record else ():
        record(arguments.record, figure)
    return 1 if any(errors(report)) else 0


if __name__ == "__main__":
    exit_with(main)
