#!/usr/bin/env python3
"""Checks that cltally's time and scratch memory grow no faster than the input, and verifies every result."""

import os
from dataclasses import replace

from driver.command import CannotRunError, exit_with, make_parser, positive, require_libraries
from driver.oracle import reuse_order
from driver.supervisor import Supervisor
from driver.table import short_bytes
from driver.tasks import ELEMENT_BYTES, Cell, Entrant, Measurement, Task
from driver.worker import Settings

TASKS = {
    "sum.i32": Task("sum", "i32", 0, "integers"),
    "sum.f32": Task("sum", "f32", 0, "normal"),
    "argmax.f32": Task("argmax", "f32", 0, "normal"),
    "scan.i32": Task("scan", "i32", 0, "integers"),
    "scan.f32.exact": Task("scan", "f32", 0, "normal"),
    "select.i32": Task("select", "i32", 0, "integers"),
    "bincount.f32.4096": Task("bincount", "f32", 0, "normal", "uniform", 4096),
    "bincount.f32.4194304": Task("bincount", "f32", 0, "normal", "uniform", 2**22),
}
# The most that a cost for each element may grow, from any size to a larger one.
MOST_GROWTH = 1.25
# The oracle's buffers outlast a task: values, index, expected, magnitudes and result, of 4 bytes an element.
HOST_BYTES_PER_ELEMENT = 20


def fits(task: Task, device: dict[str, str]) -> bool:
    # A bincount may take 2.5 times its input as scratch.
    scratch = task.input_bytes * 5 // 2 if task.bins else 0
    on_device = task.input_bytes + task.longest_result * ELEMENT_BYTES[task.result_type] + scratch
    on_host = HOST_BYTES_PER_ELEMENT * task.size + (on_device if device["kind"] == "cpu" else 0)
    return (
        task.size * ELEMENT_BYTES[task.type] <= int(device["largest_array_bytes"])
        and on_device <= int(device["memory_bytes"])
        and on_host <= 0.75 * os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    )


def growth(costs: dict[int, float]) -> str:
    """Judges costs by size."""
    each = [max(cost, 1e-12) / size for size, cost in sorted(costs.items())]
    worst = max((cost / min(each[:k]) for k, cost in enumerate(each) if k), default=None)
    if worst is None:
        return "not judged"
    return f"{worst:.2f}<={MOST_GROWTH} {'ok' if worst <= MOST_GROWTH else 'MISS'}"


def format_row(name: str, sizes: list[int], measured: dict[int, Measurement]) -> str:
    seconds = {
        size: got.median_seconds for size, got in measured.items() if got.median_seconds and not got.error
    }
    scratch = {size: measured[size].scratch_bytes or 0 for size in seconds}
    columns = [
        f"{seconds[size] / size * 1e12:.2f} {short_bytes(scratch[size]):>5}"
        if size in seconds
        else ("FAILED" if size in measured else "no room")
        for size in sizes
    ]
    verdicts = f"time {growth(seconds)} | scratch {growth(dict(scratch))}"
    return f"{name:<20}{''.join(f'{column:>15}' for column in columns)}  {verdicts}"


def main() -> int:
    parser = make_parser(__doc__)
    parser.add_argument(
        "--powers", nargs="+", type=positive, default=[24, 26, 28, 30], help="of two, the sizes (24 26 28 30)"
    )
    arguments = parser.parse_args()
    require_libraries(arguments.build)
    names = [name for name in TASKS if arguments.rows.search(name)]
    if not names:
        raise CannotRunError(f"no row matches; they are {', '.join(TASKS)}")
    powers = sorted(set(arguments.powers))
    sizes = [2**power for power in powers]
    tasks = {replace(TASKS[name], size=size): name for name in names for size in sizes}

    ours = Entrant("cltally")
    supervisor = Supervisor(Settings(arguments.build, arguments.device, 0.05), arguments.timeout)
    measured: dict[str, dict[int, Measurement]] = {name: {} for name in names}
    try:
        device = supervisor.open(ours)
        for task in sorted(tasks, key=reuse_order):
            if fits(task, device):
                measured[tasks[task]][task.size] = supervisor.measure(Cell(task, ours))
    finally:
        supervisor.stop()

    print(f"{device['device']}, driver {device['driver']}, {device['path']} path")
    print("Picoseconds an element and peak scratch; then how much each grows for an element, at worst.")
    print(f"{'row':<20}{''.join(f'2^{power}'.rjust(15) for power in powers)}")
    for name in names:
        print(format_row(name, sizes, measured[name]))
    errors = [
        f"! {name} of {size}: {got.error}"
        for name in names
        for size, got in measured[name].items()
        if got.error
    ]
    print("\n".join(errors) or "every result verified")
    return 1 if errors else 0


if __name__ == "__main__":
    exit_with(main)
