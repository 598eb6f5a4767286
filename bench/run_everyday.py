#!/usr/bin/env python3
"""Times everyday calls through the Python package, beside PyTorch and CuPy on a GPU or NumPy on a CPU."""

import argparse
import importlib.util
import multiprocessing
import random
import re
import statistics
import sys
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import cltally
from driver.caches import empty_caches
from everyday import bins, folds, moments, order
from everyday.trial import Row, time_first_call, time_on_tensors, time_ours, time_peer
from figures.records import Figure, add_record_option, record

#: Each has `everyday(on_gpu)`, which lists rows, and `sweep(on_gpu, random)`, which draws one.
FAMILIES = {"folds": folds, "bins": bins, "moments": moments, "order": order}


class Line(NamedTuple):
    text: str
    ratio: float | None
    is_wrong: bool
    #: Our microseconds, and those of the peers that were printed, the fastest first.
    times: tuple[tuple[str, float], ...] = ()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--family", choices=FAMILIES, action="append", help="which operations; repeatable (all)")
    add("--rows", type=re.compile, default="", metavar="PATTERN", help="only the rows whose names match")
    add("--sweep", type=int, metavar="N", help="draw N random rows of each family, and print the worst last")
    add("--seed", type=int, default=1, help="of the sweep (1)")
    add("--hard", action="store_true", help="reductions and scans of data that is hard for an exact sum")
    add("--plans", action="store_true", help="plans of CSR matrices")
    add("--peers", help="none, or some of numpy,scipy,pandas,torch,cupy,deterministic (those that suit)")
    add("--tensors", action="store_true", help="cltally on CUDA tensors, with its OpenCL path as the peer")
    add("--first-call", action="store_true", help="each row's first call, in a new process with empty caches")
    add("--tuning", action="append", metavar="TEXT", help="run cltally with this CLTALLY_TUNING; repeatable")
    add("--seconds", type=float, default=0.05, help="how long to sample each contestant in each row (0.05)")
    add("--unverified", action="store_true", help="skip the comparison with exact results, while tuning")
    add_record_option(parser)
    arguments = parser.parse_args()
    if arguments.record and (arguments.unverified or arguments.tuning):
        parser.error("--record takes only verified results, with the default tuning")
    return arguments


def rows_of(family: str, arguments: argparse.Namespace, on_gpu: bool) -> Iterable[Row]:
    if arguments.hard:
        return folds.hard_data(on_gpu) if family == "folds" else []
    if arguments.plans:
        return bins.plans(on_gpu) if family == "bins" else []
    if arguments.sweep:
        choose = random.Random(arguments.seed)
        return [FAMILIES[family].sweep(on_gpu, choose) for _ in range(arguments.sweep)]
    rows: list[Row] = FAMILIES[family].everyday(on_gpu)
    return rows


def measure_on_tensors(row: Row, arguments: argparse.Namespace) -> Line:
    trial = row.prepare()
    ours = time_on_tensors(trial, arguments.seconds, not arguments.unverified)
    theirs = time_ours(trial, "", True, arguments.seconds, False)
    if ours is None or theirs is None:
        return Line(f"{row.name:62}    WRONG", None, True)
    remark = "  over 5% and over 10 us" if ours > max(1.05 * theirs, theirs + 10) else ""
    return Line(
        f"{row.name:62}{ours:9.1f}  {'OpenCL':15}{theirs:9.1f} {ours / theirs:6.2f}{remark}",
        ours / theirs,
        False,
        (("cltally", ours), ("OpenCL", theirs)),
    )


def measure(row: Row, arguments: argparse.Namespace, peers: list[str], on_gpu: bool) -> Line:
    if arguments.tensors:
        return measure_on_tensors(row, arguments)
    trial = row.prepare()
    ours = [
        time_ours(trial, tuning, on_gpu, arguments.seconds, not arguments.unverified)
        for tuning in arguments.tuning or [""]
    ]
    text = f"{row.name:62}" + "".join("    WRONG" if time is None else f"{time:9.1f}" for time in ours)
    present = [peer for peer in trial.peers if peer.split(".")[0] in (*peers, "cltally")]
    theirs = {peer: time_peer(trial, peer, arguments.seconds) for peer in present}
    if not theirs or ours[0] is None:
        return Line(text, None, None in ours)
    best = min(theirs, key=theirs.__getitem__)
    # PyTorch's deterministic mode is the one peer that promises the same bits each time.
    shown = {peer: theirs[peer] for peer in (best, "deterministic") if peer in theirs}
    for peer in shown:
        text += f"  {peer:15}{theirs[peer]:9.1f} {ours[0] / theirs[peer]:6.2f}"
    return Line(text, ours[0] / theirs[best], None in ours, (("cltally", ours[0]), *shown.items()))


def first_call(family: str, name: str, arguments: argparse.Namespace, on_gpu: bool) -> float | None:
    row = next(row for row in rows_of(family, arguments, on_gpu) if row.name == name)
    return time_first_call(row.prepare(), on_gpu, not arguments.unverified)


def measure_first_call(row: Row, family: str, arguments: argparse.Namespace, on_gpu: bool) -> Line:
    with empty_caches(), ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        ours = process.submit(first_call, family, row.name, arguments, on_gpu).result()
    if ours is None:
        return Line(f"{row.name:62}    WRONG", None, True)
    if arguments.record:
        device = cltally.current_queue().device
        record(arguments.record, Figure("first call", device.kind, device.name, row.name, ours))
    return Line(f"{row.name:62}{ours:9.0f}", None, False)


def record_line(line: Line, row: Row, family: str, arguments: argparse.Namespace) -> None:
    if not arguments.record or not line.times:
        return
    suite = next((mode for mode in ("tensors", "sweep", "hard", "plans") if getattr(arguments, mode)), family)
    device = cltally.current_queue().device
    (_, ours), best, *others = line.times
    record(arguments.record, Figure(suite, device.kind, device.name, row.name, ours, *best))
    for peer, theirs in others:
        record(arguments.record, Figure(peer, device.kind, device.name, row.name, ours, peer, theirs))


def main() -> int:
    arguments = parse_arguments()
    device = cltally.current_queue().device
    on_gpu = device.kind == "gpu"
    usual = ("torch", "cupy") if on_gpu else ("numpy", "scipy", "pandas")
    suitable = list(filter(importlib.util.find_spec, usual))
    peers = suitable if arguments.peers is None else arguments.peers.split(",")
    beside = "" if arguments.first_call else ", the best peer's, and ours over theirs"
    print(f"{device.name}: our microseconds{beside}")
    is_wrong = False
    for family in arguments.family or FAMILIES:
        lines = []
        for row in rows_of(family, arguments, on_gpu):
            if arguments.rows.search(row.name):
                if arguments.first_call:
                    lines.append(measure_first_call(row, family, arguments, on_gpu))
                else:
                    lines.append(measure(row, arguments, peers, on_gpu))
                print(lines[-1].text, flush=True)
                record_line(lines[-1], row, family, arguments)
        is_wrong |= any(line.is_wrong for line in lines)
        if ratios := sorted((line.ratio, line.text) for line in lines if line.ratio):
            if arguments.sweep:
                print("The worst rows:", *(text for _, text in ratios[:-11:-1]), sep="\n")
            mean = statistics.geometric_mean(ratio for ratio, _ in ratios)
            print(f"{family}: geometric mean {mean:.2f} of {len(ratios)} rows, worst {ratios[-1][0]:.2f}")
    return int(is_wrong)


if __name__ == "__main__":
    sys.exit(main())
