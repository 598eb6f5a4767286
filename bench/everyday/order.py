"""Selects, sorts, medians, the top k and groups."""

from __future__ import annotations

import importlib
import random
from fractions import Fraction
from typing import Any

import cltally
import numpy as np
from numpy.typing import NDArray

from .bins import indices
from .data import Shape, values
from .exact import rounds_to, true_sum
from .trial import Call, Row, Trial


def _name(operation: str, shape: Shape, axis: int, dtype: str) -> str:
    lengths = "x".join(
        f"2^{n.bit_length() - 1}" if n >= 1 << 14 and n.bit_count() == 1 else str(n) for n in shape
    )
    return f"{operation} {dtype[0]}{8 * int(dtype[1])} {lengths}" + (
        f" axis {axis}" if len(shape) > 1 else ""
    )


def _some_rows(array: NDArray[Any], axis: int) -> NDArray[Any]:
    rows = np.moveaxis(array, axis, -1)
    rows = rows.reshape(-1, rows.shape[-1])
    return rows[:: len(rows) // 16 + 1]


def select(size: int) -> Row:
    def prepare() -> Trial:
        x, mask = values((size,)), indices(size, 2) == 0
        peers: dict[str, Call] = {
            "numpy": lambda x, mask: np.compress(mask, x),
            "torch": lambda x, mask: x[mask],
            "cupy": lambda x, mask: x[mask],
        }
        return Trial([x, mask], cltally.select, peers, lambda found: np.array_equal(found, x[mask]))

    return Row(f"{_name('select by mask', (size,), 0, 'f4')} half", prepare)


def sort(size: int, below: int | None = None) -> Row:
    def prepare() -> Trial:
        x = indices(size, below) if below else values((size,))
        peers: dict[str, Call] = {
            "numpy": np.sort,
            "torch": lambda x: x.sort(),
            "cupy": lambda x: importlib.import_module("cupy").sort(x),
        }
        return Trial([x], cltally.sort, peers, lambda found: np.array_equal(found, np.sort(x)))

    return Row(
        _name("sort", (size,), 0, "i8" if below else "f4") + (f" below {below}" if below else ""), prepare
    )


def median(shape: Shape, axis: int = 0, dtype: str = "f4") -> Row:
    def prepare() -> Trial:
        x = values(shape, dtype)
        middle = [(shape[axis] - 1) // 2, shape[axis] // 2]

        def is_right(found: NDArray[Any]) -> bool:
            pairs = np.partition(_some_rows(x, axis), middle)[:, middle]
            medians = _some_rows(np.expand_dims(found, axis), axis)[:, 0]
            return all(
                rounds_to(true_sum(pair) / Fraction(2), each)
                for pair, each in zip(pairs, medians, strict=True)
            )

        # PyTorch's median is the lower of the middle two, which is less work.
        peers: dict[str, Call] = {
            "numpy": lambda x: np.median(x, axis),
            "torch": lambda x: x.median(axis) if x.ndim > 1 else x.median(),
        }
        if len(shape) == 1:
            peers["cupy"] = lambda x: importlib.import_module("cupy").median(x)
        return Trial([x], lambda x: cltally.median(x, axis), peers, is_right)

    return Row(_name("median", shape, axis, dtype), prepare)


def top(shape: Shape, k: int, axis: int = 0, dtype: str = "f4") -> Row:
    def by_numpy(x: NDArray[Any]) -> Any:
        positions = np.argpartition(x, -k, axis).take(range(-k, 0), axis)
        return np.take_along_axis(positions, np.take_along_axis(x, positions, axis).argsort(axis), axis)

    def prepare() -> Trial:
        x = values(shape, dtype)

        def is_right(found: NDArray[Any]) -> bool:
            for row, positions in zip(_some_rows(x, axis), _some_rows(found, axis), strict=True):
                high = np.flatnonzero(row >= np.partition(row, -k)[-k])
                if not np.array_equal(positions, high[np.argsort(-row[high], kind="stable")[:k]]):
                    return False
            return True

        peers: dict[str, Call] = {"numpy": by_numpy, "torch": lambda x: x.topk(k, axis)}
        return Trial([x], lambda x: cltally.topk(x, k, axis)[1], peers, is_right)

    return Row(_name(f"top {k}", shape, axis, dtype), prepare)


def argsort(shape: Shape, axis: int, dtype: str = "f4") -> Row:
    def prepare() -> Trial:
        x = values(shape, dtype)
        peers: dict[str, Call] = {
            "numpy": lambda x: x.argsort(axis, kind="stable"),
            "torch": lambda x: x.argsort(dim=axis, stable=True),
        }
        if len(shape) == 1:
            peers["cupy"] = lambda x: x.argsort()
        right = _some_rows(x, axis).argsort(kind="stable")
        return Trial(
            [x],
            lambda x: cltally.argsort(x, axis),
            peers,
            lambda found: np.array_equal(_some_rows(found, axis), right),
        )

    return Row(_name("argsort", shape, axis, dtype), prepare)


def group_sum(size: int, distinct: int, dtype: str = "i8", skew: str = "uniform") -> Row:
    def by_torch(keys: Any, x: Any) -> Any:
        found, index = keys.unique(return_inverse=True)
        return x.new_zeros(len(found)).index_add_(0, index, x)

    def by_pandas(keys: Any, x: Any) -> Any:
        return importlib.import_module("pandas").Series(x, copy=False).groupby(keys).sum()

    def prepare() -> Trial:
        index, x = indices(size, distinct, skew), values((size,))
        # Multiplying by an odd number spreads them over all bits, and keeps them distinct.
        spread = (np.arange(distinct, dtype="u8") * np.uint64(0x9E3779B97F4A7C15)).astype(dtype)
        is_used = np.zeros(distinct, bool)
        is_used[index] = True
        ordered = np.sort(spread[is_used])

        def is_right(found: NDArray[Any]) -> bool:
            return len(found) == len(ordered) and all(
                rounds_to(true_sum(x[index == number]), found[ordered.searchsorted(spread[number])])
                for number in index[:: size // 3]
            )

        peers: dict[str, Call] = {"torch": by_torch, "pandas": by_pandas}
        return Trial([spread[index], x], lambda keys, x: cltally.group_by(keys, x)[1], peers, is_right)

    keys = f"{distinct} {dtype[0]}{8 * int(dtype[1])} keys" + (f" {skew}" if skew != "uniform" else "")
    return Row(f"{_name('group sum', (size,), 0, 'f4')}, {keys}", prepare)


def everyday(on_gpu: bool) -> list[Row]:
    size = 1 << (26 if on_gpu else 23)
    along = [((size // length, length), 1) for length in (16, 1024, 8192, 1 << 17)]
    along += [((length, size // length), 0) for length in (32, 1024)]
    return [
        select(size),
        sort(size),
        sort(size, below=1_000_000),
        argsort((size // 4,), 0),
        median((size,)),
        median((size,), dtype="f8"),
        *(median(shape, axis) for shape, axis in along),
        top((size,), 100),
        *(top(shape, min(100, shape[axis] // 4), axis) for shape, axis in along),
        *(argsort(shape, axis) for shape, axis in along[:3]),
        *(group_sum(size, distinct, dtype) for distinct in (1000, size >> 3) for dtype in ("i8", "i4")),
        group_sum(size, 100_000, skew="zipf"),
    ]


def sweep(on_gpu: bool, choose: random.Random) -> Row:
    size = round(2 ** choose.uniform(16, 26 if on_gpu else 23))
    length = round(2 ** choose.uniform(1, size.bit_length() - 1))
    axis, dtype = choose.randrange(2), choose.choice(["f4", "f4", "f8", "i4"])
    shape = (size // length, length) if axis else (length, size // length)
    return choose.choice(
        [
            median(shape, axis, dtype),
            top(shape, min(length, choose.choice([1, 10, 100, 5000])), axis, dtype),
            argsort(shape, axis, dtype),
            group_sum(
                size, length, choose.choice(["i4", "i8"]), choose.choice(["uniform", "zipf", "sorted"])
            ),
        ]
    )
