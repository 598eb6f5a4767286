"""Times the step of examples/python/graph_network.py on a GPU, in PyTorch's modes and under exact().

The modes take turns, and each time is the median of a mode's steps. Memory is the peak of PyTorch's
allocator, which also serves cltally. The exit status is 1 if the gradients under exact() vary, or stray from
the default's.
"""

import argparse
import runpy
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cltally.torch
import torch
from figures.records import Figure, add_record_option, record

EXAMPLE = runpy.run_path(str(Path(__file__).parents[1] / "examples/python/graph_network.py"))
ROUNDS = 2


@contextmanager
def deterministic() -> Iterator[None]:
    torch.use_deterministic_algorithms(True)
    yield
    torch.use_deterministic_algorithms(False)


def peak_memory(step: Any) -> int:
    step()
    torch.cuda.reset_peak_memory_stats()
    step()
    return int(torch.cuda.max_memory_allocated())


class Outcome(NamedTuple):
    #: For each mode, the median time of a step and the number of distinct gradients.
    seconds: dict[str, float]
    gradients: dict[str, int]
    #: The peak under exact().
    memory: int
    is_right: bool


def measure(step: Any, modes: dict[str, Any], steps: int) -> Outcome:
    times, digests, gradients = defaultdict(list), defaultdict(set), {}
    for name, mode in [*modes.items()] * ROUNDS:
        with mode():
            step()
            for _ in range(steps):
                torch.cuda.synchronize()
                start = time.perf_counter()
                found = step()
                torch.cuda.synchronize()
                times[name].append(time.perf_counter() - start)
                digests[name].add(EXAMPLE["digest"](found))
        gradients[name] = torch.cat([each.flatten() for each in found])
    with cltally.torch.exact():
        memory = peak_memory(step)
    median = {name: statistics.median(times[name]) for name in modes}
    distinct = {name: len(digests[name]) for name in modes}
    error = (gradients["exact"] - gradients["default"]).norm() / gradients["default"].norm()
    return Outcome(median, distinct, memory, distinct["exact"] == 1 and bool(error < 1e-3))


def record_row(file: Path, row: str, outcome: Outcome, usual_memory: int) -> None:
    where = ("gpu", torch.cuda.get_device_name(), row)
    ours, theirs = (1e6 * outcome.seconds[mode] for mode in ("exact", "default"))
    record(file, Figure("training", *where, ours, "torch", theirs))
    record(file, Figure("training memory", *where, outcome.memory / 1e3, "torch", usual_memory / 1e3, "kB"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=170_000)
    parser.add_argument("--edges", type=int, default=2_400_000)
    parser.add_argument("--steps", type=int, default=5, help="in each of a mode's two turns")
    parser.add_argument("--deterministic", action="store_true", help="time PyTorch's deterministic mode too")
    add_record_option(parser)
    options = parser.parse_args()
    if not torch.cuda.is_available():
        sys.exit("this benchmark needs a CUDA device")
    modes: dict[str, Any] = {"default": nullcontext, "exact": cltally.torch.exact}
    if options.deterministic:
        modes["deterministic"] = deterministic

    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}: ms (distinct gradients)")
    print("| Step |", " | ".join(modes), "| Time, exact / default | Memory, exact / default |")
    rows = {
        f"{model}, {graph}": partial(
            EXAMPLE["training_step"], model, options.nodes, options.edges, graph == "skewed"
        )
        for model in EXAMPLE["MODELS"]
        for graph in ("uniform", "skewed")
    }
    # This comes first, since cltally keeps some scratch memory once it has run.
    usual_memory = {row: peak_memory(make_step()) for row, make_step in rows.items()}
    all_right = True
    for row, make_step in rows.items():
        outcome = measure(make_step(), modes, options.steps)
        cells = [f"{1e3 * outcome.seconds[mode]:.1f} ({outcome.gradients[mode]})" for mode in modes]
        ratios = (outcome.seconds["exact"] / outcome.seconds["default"], outcome.memory / usual_memory[row])
        cells += [f"{ratio:.2f}" for ratio in ratios]
        print(f"| {row} |", " | ".join(cells), "|" if outcome.is_right else "| WRONG", flush=True)
        all_right &= outcome.is_right
        if options.record and outcome.is_right:
            name = f"{row}, {options.nodes:,} nodes, {options.edges:,} edges"
            record_row(options.record, name, outcome, usual_memory[row])
    sys.exit(not all_right)


if __name__ == "__main__":
    main()
