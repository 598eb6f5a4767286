"""What a small call costs from Python beyond its cost from C++, in one process and on one device.

Calls from the two alternate, and each result is verified. The exit status reflects verification alone.
"""

from __future__ import annotations

import argparse
import ctypes
import importlib.util
import statistics
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

SIZE = 1024
BINS = 16
VALUES = (np.arange(SIZE) * 7 % 1000).astype(np.float32)
INDEX = (np.arange(SIZE) % BINS).astype(np.int32)
# The last element of each result. The values are small integers, so NumPy's totals are exact.
EXPECTED = {
    "sum": VALUES.sum(),
    "argmax": VALUES.argmax(),
    "scan": VALUES.sum(),
    "scan into": VALUES.sum(),
    "bincount": VALUES[BINS - 1 :: BINS].sum(),
    "select": VALUES[VALUES < 500][-1],
}


class Native:
    def __init__(self, path: Path) -> None:
        self._library = library = ctypes.CDLL(str(path))
        pointer = ctypes.c_void_p
        library.open_calls.argtypes = [pointer, pointer, ctypes.c_size_t, ctypes.c_uint64]
        library.open_calls.restype = pointer
        library.close_calls.argtypes = [pointer]
        library.time_call.argtypes = [pointer, ctypes.c_char_p, pointer]
        library.time_call.restype = ctypes.c_double
        self._calls = library.open_calls(VALUES.ctypes.data, INDEX.ctypes.data, SIZE, BINS)

    def time(self, name: str) -> tuple[float, float, float]:
        seconds = (ctypes.c_double * 2)()
        result = self._library.time_call(self._calls, name.encode(), seconds)
        return seconds[0], seconds[1], result

    def close(self) -> None:
        self._library.close_calls(self._calls)


def time_python(call: Callable[[], Any]) -> tuple[float, float, float]:
    before = perf_counter()
    pending = call()
    returned = perf_counter()
    result = pending.get()
    return returned - before, perf_counter() - before, float(np.ravel(result)[-1])


def python_calls(to_device: Callable[[Any], Any]) -> dict[str, Callable[[], Any]]:
    import cltally

    x, index, out = to_device(VALUES), to_device(INDEX), to_device(VALUES)
    return {
        "sum": lambda: cltally.sum(x),
        "argmax": lambda: cltally.argmax(x),
        "scan": lambda: cltally.scan(x),
        "scan into": lambda: cltally.scan(x, out=out),
        "bincount": lambda: cltally.bincount(index, x, bins=BINS),
        "select": lambda: cltally.select(x, where="x < 500"),
    }


def compare(native: Native, name: str, call: Callable[[], Any], repeats: int) -> str:
    samples = [(native.time(name), time_python(call)) for _ in range(repeats + 3)][3:]
    if any(side[2] != EXPECTED[name] for pair in samples for side in pair):
        sys.exit(f"{name}: a result is wrong")
    cells = []
    for moment in (0, 1):
        cpp, python = (1e6 * statistics.median(pair[side][moment] for pair in samples) for side in (0, 1))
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
    kinds: dict[str, Callable[[Any], Any]] = {"cltally": cltally.asarray}
    if importlib.util.find_spec("pyopencl"):
        import pyopencl.array

        theirs = queue.to_pyopencl()
        kinds["PyOpenCL"] = lambda host: pyopencl.array.to_device(theirs, host)

    native = Native(options.build / "python" / "native-calls.so")
    print(
        f"{queue.device.name}, {SIZE} float32 elements, medians of {options.repeats} calls, in microseconds\n"
    )
    print("| Call | Arrays | C++, enqueued | Python adds | C++, read back | Python adds |")
    print("|---|---|---|---|---|---|")
    for kind, to_device in kinds.items():
        for name, call in python_calls(to_device).items():
            print(f"| {name} | {kind} | {compare(native, name, call, options.repeats)} |")
    native.close()


if __name__ == "__main__":
    main()
