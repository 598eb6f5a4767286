#!/usr/bin/env python3
"""Times the first call of a fresh process, with empty and with filled kernel caches, and verifies it."""

from statistics import median

from driver.caches import empty_caches
from driver.command import CannotRunError, exit_with, make_parser, positive, require_libraries
from driver.roster import is_present
from driver.rows import core_jobs
from driver.supervisor import Supervisor
from driver.tasks import Cell, Entrant
from driver.worker import Settings

PEERS = ("boost", "pyopencl")
JOBS = ("sum.i32", "sum.f32", "scan.i32", "select.i32")
SIZE_POWER = 20


class CallFailedError(Exception):
    pass


def first_call_seconds(supervisor: Supervisor, cell: Cell) -> float:
    try:
        measurement = supervisor.measure(cell)
    finally:
        supervisor.stop()
    if measurement.error or measurement.median_seconds is None:
        raise CallFailedError(measurement.error)
    return measurement.median_seconds


def cold_and_warm(supervisor: Supervisor, cell: Cell, repeats: int) -> dict[str, float]:
    cold, warm = [], []
    for _ in range(repeats):
        with empty_caches():
            cold.append(first_call_seconds(supervisor, cell))
            warm.append(first_call_seconds(supervisor, cell))
    return {"cold": median(cold), "warm": median(warm)}


def format_row(name: str, seconds: dict[str, float]) -> str:
    ours = seconds["cltally"]
    notes = [
        f"{peer} {theirs * 1e3:.1f} {theirs / ours:.2f}x>=1 {'ok' if theirs >= ours else 'MISS'}"
        for peer, theirs in seconds.items()
        if peer != "cltally"
    ]
    return f"{name:<20} {ours * 1e3:7.1f}  {' | '.join(notes)}".rstrip()


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS, help="(all that are present)")
    parser.add_argument("--repeats", type=positive, default=1, help="processes for each figure (1)")
    arguments = parser.parse_args()
    require_libraries(arguments.build)
    tasks = {
        name: task
        for name, task in core_jobs(SIZE_POWER)
        if name.startswith(JOBS) and arguments.rows.search(name)
    }
    if not tasks:
        raise CannotRunError(f"no row matches; they are {', '.join(JOBS)}")
    supervisor = Supervisor(
        Settings(arguments.build, arguments.device, 0, first_call=True), arguments.timeout
    )
    try:
        device = supervisor.open(Entrant("cltally"))
    finally:
        supervisor.stop()
    peers = [peer for peer in arguments.peers if is_present(peer, arguments.build, device)]
    print(f"{device['device']}, driver {device['driver']}; peers: {', '.join(peers) or 'none'}")
    print("Milliseconds of the first call. 3.10x is the peer's time over ours.")

    status = 0
    for name, task in tasks.items():
        times = {}
        for contestant in ("cltally", *peers):
            try:
                times[contestant] = cold_and_warm(
                    supervisor, Cell(task, Entrant(contestant)), arguments.repeats
                )
            except CallFailedError as error:
                print(f"! {contestant} in {name}: {error}")
                status = 1
        for state in times.get("cltally", ()):
            print(
                format_row(f"{name}.{state}", {who: both[state] for who, both in times.items()}), flush=True
            )
    return status


if __name__ == "__main__":
    exit_with(main)
