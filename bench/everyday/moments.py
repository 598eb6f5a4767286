"""Means and variances. On a GPU all are held against PyTorch's `var`, which reads as much as any of them."""

from __future__ import annotations

import math
import random
from fractions import Fraction
from typing import Any

import cltally
import numpy as np
from numpy.typing import NDArray

from .data import Shape, values
from .exact import rounds_to, true_sum
from .folds import Axis, _length, _named, _runs, _some
from .trial import Row, Trial


def _is_moment(op: str, terms: NDArray[Any], result: Any) -> bool:
    terms = terms[~np.isnan(terms)].astype(np.float64)
    if terms.size == 0:
        return bool(np.isnan(result))
    mean = Fraction(true_sum(terms)) / terms.size
    if op == "mean":
        return rounds_to(mean, result)
    # Dekker's halves, whose products are exact.
    high = terms * 134217729 - (terms * 134217729 - terms)
    pairs = (
        [(terms, terms)]
        if result.dtype == "f4"
        else [(high, high), (2 * high, terms - high), (terms - high,) * 2]
    )
    squares = sum(Fraction(true_sum(a * b)) for a, b in pairs)
    return rounds_to(squares / terms.size - mean * mean, result)


def moment(op: str, shape: Shape, axis: Axis = None, kind: str = "normal", dtype: str = "f4") -> Row:
    skipna = "NaN" in kind

    def prepare() -> Trial:
        x = values(shape, dtype, kind)
        runs, kept = _runs(x, axis)
        places = [np.unravel_index(k, kept) for k in _some(math.prod(kept))]
        return Trial(
            [x],
            lambda x: getattr(cltally, op)(x, axis, skipna=skipna),
            {
                "numpy": lambda x: getattr(np, "nan" * skipna + op)(x, axis),
                "torch": lambda x: (x if x.is_floating_point() else x.double()).var(axis),
            },
            lambda result: all(_is_moment(op, runs[place], result[place]) for place in places),
        )

    along = "" if axis is None else "axis " + ",".join(map(str, np.atleast_1d(axis)))
    element = f"{dtype[0]}{8 * int(dtype[1])}"
    return Row(_named(op, element, "x".join(map(_length, shape)), along, kind, "skipna" * skipna), prepare)


def binned(size: int, bins: int, on_gpu: bool, skew: str = "", dtype: str = "f4") -> Row:
    """On a GPU it is held against our own bincount."""

    def by_numpy(index: Any, x: Any) -> Any:
        counts = np.bincount(index, minlength=bins)
        return np.bincount(index, (x - (np.bincount(index, x, bins) / counts)[index]) ** 2, bins) / counts

    def prepare() -> Trial:
        generator = np.random.default_rng(5)
        draws = generator.zipf(1.2, size) % bins if skew else generator.integers(0, bins, size)
        x, index = values((size,), dtype), draws.astype(np.int32)
        return Trial(
            [index, x],
            lambda index, x: cltally.scatter(index, x, "var", bins),
            {"cltally.bincount": lambda index, x: cltally.bincount(index, x, bins)}
            if on_gpu
            else {"numpy": by_numpy},
            lambda result: all(_is_moment("var", x[index == k], result[k]) for k in _some(bins, 3)),
        )

    return Row(_named(f"var f{8 * int(dtype[1])} {_length(size)} into {_length(bins)} bins", skew), prepare)


def everyday(on_gpu: bool) -> list[Row]:
    side = 8192 if on_gpu else 4096
    calls: list[tuple[Shape, Axis]] = [((side * side,), None), ((side, side), 0), ((side, side), 1)]
    return [
        *(
            moment(op, *call, kind)
            for op in ("mean", "var")
            for kind in ("normal", "2% NaN")
            for call in calls
        ),
        *(moment("var", *call, dtype="f8") for call in calls),
        moment("var", (side * side // 4, 3), 1),
        binned(side * side, 4096, on_gpu),
        binned(side * side, 4096, on_gpu, "zipf"),
        binned(side * side // 4, 1 << 20, on_gpu),
    ]


def sweep(on_gpu: bool, choose: random.Random) -> Row:
    """A call with a random shape, axis, type and kind of data."""
    bits = 25 if on_gpu else 22
    dtype = choose.choice(("f4", "f4", "f8"))
    if choose.random() < 0.25:
        return binned(
            1 << bits, round(2 ** choose.uniform(1, bits)), on_gpu, choose.choice(("", "zipf")), dtype
        )
    rows = round(2 ** choose.uniform(1.5, bits - 1.5))
    kind = choose.choice(("normal", "2% NaN", "softmax"))
    return moment(
        choose.choice(("mean", "var")), (rows, (1 << bits) // rows), choose.randrange(2), kind, dtype
    )
