"""Reductions, scans and segments."""

from __future__ import annotations

import importlib
import math
import random
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import cltally
import numpy as np
from numpy.typing import NDArray

from .data import Shape, values
from .exact import Sum, rounds_to, true_sum
from .trial import Row, Trial

Axis = int | tuple[int, ...] | None

VIEWS: dict[str, Callable[[Any], Any]] = {
    "": lambda x: x,
    "transposed": lambda x: x.T,
    "every other row": lambda x: x[::2],
    "cropped": lambda x: x[..., 1:-1],
}


def _some(count: int, most: int = 24) -> list[int]:
    return sorted({0, count - 1, *random.Random(3).sample(range(count), min(count, most))})


def _runs(x: NDArray[Any], axis: Axis) -> tuple[NDArray[Any], Shape]:
    """`x` with the folded axes last, and the shape of the others."""
    axes = tuple(range(x.ndim)) if axis is None else axis if isinstance(axis, tuple) else (axis,)
    moved = np.moveaxis(x, axes, tuple(range(-len(axes), 0)))
    return moved, moved.shape[: x.ndim - len(axes)]


def _is_right(op: str, x: NDArray[Any], axis: Axis, result: NDArray[Any]) -> bool:
    """Extremes are compared in full. Sums and prefixes are compared at a sample of places."""
    if op not in ("sum", "scan"):
        return np.array_equal(result, getattr(x, op)(axis), equal_nan=True)
    runs, kept = _runs(x, axis)
    for place in (np.unravel_index(k, kept) for k in _some(math.prod(kept))):
        if op == "sum":
            if not rounds_to(true_sum(runs[place]), result[place]):
                return False
            continue
        terms, prefixes = runs[place].reshape(-1), _runs(result, axis)[0][place]
        total: Sum = Fraction(0)
        done = 0
        for k in _some(terms.size):
            more, done = true_sum(terms[done : k + 1]), k + 1
            nonfinite = [part for part in (total, more) if isinstance(part, float)]
            total = sum(nonfinite) if nonfinite else total + more
            if not rounds_to(total, prefixes[k]):
                return False
    return True


def _by_torch(op: str, x: Any, axis: Axis) -> Any:
    if op == "scan":
        return x.reshape(-1).cumsum(0) if axis is None else x.cumsum(axis)
    method = getattr(x, {"min": "amin", "max": "amax"}.get(op, op))
    return method() if axis is None else method(axis)


def _named(*words: object) -> str:
    return " ".join(str(word) for word in words if word not in ("", "normal"))


def _length(count: int) -> str:
    return f"2^{count.bit_length() - 1}" if count >= 1 << 16 and count.bit_count() == 1 else str(count)


def fold(
    op: str, shape: Shape, axis: Axis = None, kind: str = "normal", dtype: str = "f4", view: str = ""
) -> Row:
    def prepare() -> Trial:
        x, seen = values(shape, dtype, kind), VIEWS[view]

        def by_numpy(x: Any) -> Any:
            return getattr(seen(x), "cumsum" if op == "scan" else op)(axis)

        return Trial(
            [x],
            lambda x: getattr(cltally, op)(seen(x), axis),
            {"numpy": by_numpy, "cupy": by_numpy, "torch": lambda x: _by_torch(op, seen(x), axis)},
            lambda result: _is_right(op, seen(x), axis, result),
        )

    along = "" if axis is None else "axis " + ",".join(map(str, np.atleast_1d(axis)))
    element = np.dtype(dtype)
    size = "x".join(map(_length, shape))
    return Row(_named(op, f"{element.kind}{8 * element.itemsize}", size, view, along, kind), prepare)


def dot(size: int) -> Row:
    def prepare() -> Trial:
        a = values((size,))
        b = a[::-1].copy()
        return Trial(
            [a, b],
            cltally.dot,
            dict.fromkeys(("numpy", "cupy", "torch"), lambda a, b: a.dot(b)),
            lambda result: rounds_to(true_sum(a.astype("f8") * b), result[()]),
        )

    return Row(f"dot f32 {_length(size)}", prepare)


def segments(size: int, average: int, kind: str = "normal", dtype: str = "f4") -> Row:
    def prepare() -> Trial:
        x = values((size,), dtype, kind)
        cuts = np.sort(np.random.default_rng(4).integers(0, size, size // average - 1))
        offsets = np.concatenate([[0], cuts, [size]])
        return Trial(
            [x, offsets],
            cltally.reduce_segments,
            {
                "numpy": lambda x, offsets: np.add.reduceat(x, offsets[:-1]),
                "torch": lambda x, offsets: importlib.import_module("torch").segment_reduce(
                    x, "sum", offsets=offsets, unsafe=True
                ),
            },
            lambda result: all(
                rounds_to(true_sum(x[offsets[s] : offsets[s + 1]]), result[s])
                for s in _some(result.size, 500)
            ),
        )

    return Row(_named(f"segments of {average}", f"f{8 * np.dtype(dtype).itemsize}", kind), prepare)


def everyday(on_gpu: bool) -> list[Row]:
    if not on_gpu:
        return [
            fold("sum", (1 << 24,)),
            fold("sum", (1 << 24,), kind="2% NaN"),
            fold("sum", (4096, 4096), 0),
            fold("sum", (4096, 4096), 1),
            fold("sum", (256, 256, 256), 1),
            fold("sum", (1 << 22, 3), 0),
            fold("sum", (256, 32000), 1, "gaussian tails"),
            fold("argmax", (4096, 4096), 1),
            fold("scan", (1 << 23,), dtype="f8"),
            fold("scan", (1 << 23,), kind="one tiny term", dtype="f8"),
            fold("scan", (2048, 4096), 1),
            fold("scan", (1 << 25,), dtype="i4"),
            segments(1 << 23, 30),
        ]
    return [
        fold("sum", (1 << 27,), dtype="f2"),
        fold("sum", (1 << 26,), kind="one NaN"),
        fold("sum", (1 << 26,), kind="gaussian tails"),
        dot(1 << 26),
        *(fold("sum", shape, axis) for shape in ((1 << 24, 3), (8192, 8192)) for axis in (0, 1)),
        fold("sum", (64, 256, 64, 64), (0, 2, 3)),
        fold("sum", (256, 512, 512), 1),
        fold("sum", (8192, 8192), 1, "one NaN"),
        fold("sum", (512, 128000), 1, "softmax"),
        fold("argmax", (2048, 32000), 1),
        fold("argmin", (1 << 22, 16), 1),
        fold("scan", (1 << 26,), kind="one NaN"),
        fold("scan", (1 << 26,), kind="gaussian tails"),
        fold("scan", (1 << 20,)),
        fold("scan", (4096, 16384), 1),
        fold("scan", (8192, 8192), 0),
        fold("scan", (256, 128000), 1, "softmax"),
        segments(1 << 26, 30),
        segments(1 << 26, 30, "one NaN"),
    ]


def hard_data(on_gpu: bool) -> Iterator[Row]:
    """Each call on normal data, and then on data that an exact sum finds harder."""
    side = 4096 if on_gpu else 2048
    for dtype in ("f4", "f8"):
        for kind in ("normal", "2% NaN", "infinities", "whole range", "cancelling"):
            for op in ("sum", "scan"):
                yield fold(op, (2 * side * side,), None, kind, dtype)
                yield fold(op, (2 * side, side), 1, kind, dtype)
                yield fold(op, (2 * side, side), 0, kind, dtype)
            yield segments(2 * side * side, 30, kind, dtype)


def sweep(on_gpu: bool, choose: random.Random) -> Row:
    """A call with a random operation, shape, view, axes, type and kind of data."""
    bits = choose.uniform(14, 26 if on_gpu else 24) if choose.random() < 0.3 else 25.5 if on_gpu else 23
    cuts = sorted(choose.uniform(0, bits) for _ in range(choose.choice((0, 1, 1, 1, 2, 2, 3))))
    powers = np.diff([0, *cuts, bits])
    shape = tuple(max(3, round(2**power) if choose.random() < 0.5 else 1 << round(power)) for power in powers)
    op = choose.choice(("sum", "sum", "sum", "scan", "scan", "max", "min", "argmax", "argmin"))
    dtype = choose.choice(("f4", "f4", "f4", "f8", "f2", "i4", "i8", "u1"))
    kind = choose.choice(("normal", "normal", "softmax", "gaussian tails", "one NaN"))
    axis: Axis = choose.randrange(len(shape))
    if op in ("sum", "min", "max") and len(shape) > 2 and choose.random() < 0.5:
        axis = tuple(sorted(choose.sample(range(len(shape)), 2)))
    view = choose.choice(("", "", "", *VIEWS)) if len(shape) > 1 else ""
    return fold(op, shape, axis, kind if dtype[0] == "f" else "normal", dtype, view)
