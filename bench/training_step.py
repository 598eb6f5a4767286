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
from typing import Any

import cltally.torch
import torch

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


def measure(step: Any, modes: dict[str, Any], steps: int, usual_memory: int) -> tuple[list[str], bool]:
    """A row's cells, and whether the gradients were right."""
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
    cells = [f"{1e3 * median[name]:.1f} ({len(digests[name])})" for name in modes]
    cells += [f"{median['exact'] / median['default']:.2f}", f"{memory / usual_memory:.2f}"]
    error = (gradients["exact"] - gradients["default"]).norm() / gradients["default"].norm()
    return cells, len(digests["exact"]) == 1 and bool(error < 1e-3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=170_000)
    parser.add_argument("--edges", type=int, default=2_400_000)
    parser.add_argument("--steps", type=int, default=5, help="in each of a mode's two turns")
    parser.add_argument("--deterministic", action="store_true", help="time PyTorch's deterministic mode too")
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
        cells, is_right = measure(make_step(), modes, options.steps, usual_memory[row])
        print(f"| {row} |", " | ".join(cells), "|" if is_right else "| WRONG", flush=True)
        all_right &= is_right
    sys.exit(not all_right)


if __name__ == "__main__":
    main()
