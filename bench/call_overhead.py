"""What a small call costs from Python beyond its cost from C++, in one process and on one device.

The two languages take turns. "Enqueued" is the host's work alone, in batches behind an event that holds the
queue. "Read back" is a whole call, whose result is verified. The exit status reflects verification alone.
Against PyOpenCL's arrays, C++ brings its own cl_mem, and its own cl_event if the array has a new one.
"""

from __future__ import annotations

import argparse
import ctypes
import importlib.util
import statistics
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

SIZE = 1024
BINS = 16
BATCH = 20
VALUES = (np.arange(SIZE) * 7 % 1000).astype(np.float32)
INDEX = (np.arange(SIZE) % BINS).astype(np.int32)
# The last element of each result. The values are small integers, so NumPy's totals are exact.
EXPECTED: dict[str, Any] = {
    "sum": VALUES.sum(),
    "argmax": VALUES.argmax(),
    "scan": VALUES.sum(),
    "scan into": VALUES.sum(),
    "bincount": VALUES[BINS - 1 :: BINS].sum(),
    "select": VALUES[VALUES < 500][-1],
}


class Native:
    def __init__(self, path: Path, queue: int) -> None:
        self._library = library = ctypes.CDLL(str(path))
        pointer = ctypes.c_void_p
        library.open_calls.argtypes = [pointer, pointer, pointer, ctypes.c_size_t, ctypes.c_uint64]
        library.open_calls.restype = pointer
        library.time_call.restype = library.time_enqueues.restype = ctypes.c_double
        self._calls = pointer(library.open_calls(queue, VALUES.ctypes.data, INDEX.ctypes.data, SIZE, BINS))

    def bring_buffers(self, event: int | None) -> None:
        self._library.bring_buffers(self._calls, ctypes.c_void_p(event))

    @contextmanager
    def queue_held(self) -> Iterator[None]:
        self._library.hold_queue(self._calls)
        try:
            yield
        finally:
            self._library.release_queue(self._calls)

    def time_call(self, name: str) -> float:
        result = ctypes.c_double()
        seconds: float = self._library.time_call(self._calls, name.encode(), ctypes.byref(result))
        verify(name, result.value)
        return seconds

    def time_enqueues(self, name: str) -> float:
        return float(self._library.time_enqueues(self._calls, name.encode(), BATCH))

    def close(self) -> None:
        self._library.close_calls(self._calls)


def verify(name: str, last: float) -> None:
    if last != EXPECTED[name]:
        sys.exit(f"{name}: the result ends in {last}, not {EXPECTED[name]}")


def time_call(name: str, call: Callable[[], Any]) -> float:
    before = perf_counter()
    result = call().get()
    seconds = perf_counter() - before
    verify(name, np.ravel(result)[-1])
    return seconds


def time_enqueues(call: Callable[[], Any]) -> float:
    before = perf_counter()
    for _ in range(BATCH):
        call()
    return (perf_counter() - before) / BATCH


def python_calls(x: Any, index: Any, out: Any) -> dict[str, Callable[[], Any]]:
    import cltally

    return {
        "sum": lambda: cltally.sum(x),
        "argmax": lambda: cltally.argmax(x),
        "scan": lambda: cltally.scan(x),
        "scan into": lambda: cltally.scan(x, out=out),
        "bincount": lambda: cltally.bincount(index, x, bins=BINS),
        "select": lambda: cltally.select(x, where="x < 500"),
    }


def kinds_of_array(native: Native, queue: Any) -> Iterator[tuple[str, list[Any], Callable[[], None]]]:
    """Each kind's name, its operands, and what to do before every timing."""
    import cltally

    hosts = (VALUES, INDEX, VALUES)
    yield "cltally", [cltally.asarray(host) for host in hosts], lambda: None
    if not importlib.util.find_spec("pyopencl"):
        return
    import pyopencl.array

    theirs = queue.to_pyopencl()
    arrays = [pyopencl.array.to_device(theirs, host) for host in hosts]
    yield "PyOpenCL", arrays, lambda: native.bring_buffers(None)

    def give_event() -> None:
        event = pyopencl.enqueue_marker(theirs)
        arrays[0].events[:] = [event]
        native.bring_buffers(event.int_ptr)

    # Last, because a queue that has waited for a foreign event watches for failures from then on.
    yield "PyOpenCL, new event", arrays, give_event


def compare(
    native: Native, name: str, call: Callable[[], Any], prepare: Callable[[], None], repeats: int
) -> str:
    def whole(timing: Callable[[], float]) -> float:
        prepare()
        return timing()

    def held(timing: Callable[[], float]) -> float:
        with native.queue_held():
            return whole(timing)

    # The first calls compile and allocate, which a held queue could not wait for.
    read = [
        (whole(lambda: native.time_call(name)), whole(lambda: time_call(name, call)))
        for _ in range(repeats + 3)
    ][3:]
    enqueued = [
        (held(lambda: native.time_enqueues(name)), held(lambda: time_enqueues(call)))
        for _ in range(repeats // BATCH + 1)
    ]
    cells = []
    for pairs in (enqueued, read):
        cpp, python = (1e6 * statistics.median(side) for side in zip(*pairs, strict=True))
        cells += [f"{cpp:.1f}", f"{python - cpp:+.1f}"]
    return " | ".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[1] / "build")
    parser.add_argument("--repeats", type=int, default=2000)
    options = parser.parse_args()
    sys.path.insert(0, str(options.build / "python"))
    import cltally

    queue = cltally.current_queue()
    native = Native(options.build / "python" / "native-calls.so", queue.int_ptr)
    print(
        f"{queue.device.name}, {SIZE} float32 elements, medians of {options.repeats} calls, in microseconds\n"
    )
    print("| Call | Arrays | C++, enqueued | Python adds | C++, read back | Python adds |")
    print("|---|---|---|---|---|---|")
    for kind, arrays, prepare in kinds_of_array(native, queue):
        for name, call in python_calls(*arrays).items():
            print(f"| {name} | {kind} | {compare(native, name, call, prepare, options.repeats)} |")
    native.close()


if __name__ == "__main__":
    main()
