"""A row of the benchmark, and how its contestants are timed."""

from __future__ import annotations

import importlib
import os
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import cltally
import numpy as np
from numpy.typing import NDArray

Call = Callable[..., Any]


@dataclass(frozen=True)
class Trial:
    """Each call takes `arrays` in its own library's form. `is_right` judges our first result."""

    arrays: Sequence[NDArray[Any]]
    ours: Call
    peers: Mapping[str, Call]
    is_right: Callable[[NDArray[Any]], bool]


@dataclass(frozen=True)
class Row:
    name: str
    prepare: Callable[[], Trial]


def median_microseconds(call: Callable[[], Any], wait: Callable[[], Any], seconds: float) -> float:
    """Calls are queued in batches of about a millisecond, with one wait for each batch."""

    def batch(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            call()
        wait()
        return (time.perf_counter() - start) / count

    batch(1)
    count = max(1, min(round(1e-3 / batch(1)), 50))
    deadline = time.perf_counter() + seconds
    samples = [batch(count)]
    while time.perf_counter() < deadline:
        samples.append(batch(count))
    return 1e6 * statistics.median(samples)


@cache
def queue_with(tuning: str) -> cltally.Queue:
    os.environ["CLTALLY_TUNING"] = tuning
    return cltally.Queue()


def time_ours(trial: Trial, tuning: str, on_gpu: bool, seconds: float, verify: bool) -> float | None:
    """None if the result is wrong."""
    with queue_with(tuning):
        arrays = [cltally.asarray(each) for each in trial.arrays] if on_gpu else trial.arrays
        if verify and not trial.is_right(np.asarray(trial.ours(*arrays))):
            return None
        return median_microseconds(lambda: trial.ours(*arrays), cltally.finish, seconds)


def time_first_call(trial: Trial, on_gpu: bool, verify: bool) -> float | None:
    """With the device open and the arrays on it. None if the result is wrong."""
    with cltally.Queue():
        arrays = [cltally.asarray(each) for each in trial.arrays] if on_gpu else trial.arrays
        cltally.finish()
        start = time.perf_counter()
        result = trial.ours(*arrays)
        cltally.finish()
        elapsed = time.perf_counter() - start
        return None if verify and not trial.is_right(np.asarray(result)) else 1e6 * elapsed


def time_on_tensors(trial: Trial, seconds: float, verify: bool) -> float | None:
    """Of our call on PyTorch's CUDA tensors. None if the result is wrong."""
    torch = importlib.import_module("torch")
    torch.use_deterministic_algorithms(False)
    # A plan is made on this queue, and then follows the tensors' stream.
    with cuda_queue():
        arrays = [torch.as_tensor(each).cuda() for each in trial.arrays]
        if verify and not trial.is_right(trial.ours(*arrays).cpu().numpy()):
            return None
        return median_microseconds(lambda: trial.ours(*arrays), cltally.finish, seconds)


@cache
def cuda_queue() -> cltally.Queue:
    return cltally.Queue("cuda:0")


def time_peer(trial: Trial, peer: str, seconds: float) -> float:
    """A peer is named after its module, or is PyTorch's "deterministic" mode."""
    module = importlib.import_module("torch" if peer == "deterministic" else peer.split(".")[0])
    if module.__name__ == "torch":
        module.use_deterministic_algorithms(peer == "deterministic")
        arrays, wait = [module.as_tensor(each).cuda() for each in trial.arrays], module.cuda.synchronize
    elif peer == "cupy":
        arrays, wait = [module.asarray(each) for each in trial.arrays], module.cuda.Device().synchronize
    elif module is cltally:
        arrays, wait = [cltally.asarray(each) for each in trial.arrays], cltally.finish
    else:
        arrays, wait = list(trial.arrays), lambda: None
    with np.errstate(all="ignore"):
        return median_microseconds(lambda: trial.peers[peer](*arrays), wait, seconds)
