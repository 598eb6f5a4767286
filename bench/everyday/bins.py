"""Scatter-adds, their relatives, and plans of CSR matrices."""

from __future__ import annotations

import importlib
import random
from fractions import Fraction
from functools import cache
from typing import Any

import cltally
import numpy as np
from numpy.typing import NDArray

from .data import values
from .exact import rounds_to, true_sum
from .trial import Call, Row, Trial


@cache
def _uniform(bits: int) -> NDArray[np.float64]:
    return np.random.default_rng(5).random(1 << bits)


def indices(size: int, bins: int, skew: str = "uniform") -> NDArray[np.int64]:
    u = _uniform(max(24, (size - 1).bit_length()))[:size]
    if skew == "zipf":
        return np.asarray(np.expm1(u * np.log(bins + 1)).clip(0, bins - 1), np.int64)
    if skew == "sorted":
        return np.arange(size) * bins // size
    return (u * (1 if skew == "one bin" else bins)).astype(np.int64)


def _length(count: int) -> str:
    return f"2^{count.bit_length() - 1}" if count >= 1 << 14 and count.bit_count() == 1 else str(count)


def _named(*words: str) -> str:
    return " ".join(word for word in words if word not in ("", "normal", "uniform", "f32"))


def _type_name(dtype: str) -> str:
    return f"{dtype[0]}{8 * int(dtype[1])}"


def _are_right(op: str, index: NDArray[Any], x: NDArray[Any], table: Any, result: NDArray[Any]) -> bool:
    """Compares the first and last column in a sample of the bins, the longest and an end among them."""
    x, result = x.reshape(index.size, -1), result.reshape(len(result), -1)
    bins = {0, len(result) - 1, *index[:: index.size // 12 + 1].tolist()}
    is_sampled = np.zeros(len(result), bool)
    is_sampled[list(bins)] = True
    sampled = np.flatnonzero(is_sampled[index])
    for number in bins:
        rows = sampled[index[sampled] == number]
        for column in {0, x.shape[1] - 1}:
            terms, found = x[rows, column], result[number, column]
            if table is not None:
                terms = np.append(terms, table.reshape(result.shape)[number, column])
            if op in ("min", "max"):
                is_right = terms.size == 0 or found == getattr(terms, op)()
            elif op == "mean":
                is_right = rounds_to(true_sum(terms) / Fraction(terms.size) if terms.size else np.nan, found)
            else:
                is_right = rounds_to(true_sum(terms), found)
            if not is_right:
                return False
    return True


def _peers(op: str, shape: tuple[int, ...], is_plain_bincount: bool) -> dict[str, Call]:
    def by_numpy(index: Any, x: Any, table: Any = None) -> Any:
        table = np.zeros(shape, x.dtype) if table is None else table
        {"min": np.minimum, "max": np.maximum}.get(op, np.add).at(table, index, x)
        return (table.T / np.bincount(index, minlength=shape[0])).T if op == "mean" else table

    def by_torch(index: Any, x: Any, table: Any = None) -> Any:
        start = x.new_zeros(shape) if table is None else table
        if op == "sum":
            return start.index_add_(0, index, x)
        return start.index_reduce_(
            0, index, x, op if op == "mean" else "a" + op, include_self=table is not None
        )

    peers: dict[str, Call] = {"numpy": by_numpy, "torch": by_torch}
    if op == "sum":
        peers["deterministic"] = by_torch
    if is_plain_bincount:
        peers["torch.bincount"] = lambda index, x: index.bincount(x, shape[0])
    return peers


def scatter(
    size: int,
    bins: int,
    columns: int = 1,
    op: Any = "sum",
    *,
    dtype: str = "f4",
    skew: str = "uniform",
    kind: str = "normal",
    add: bool = False,
) -> Row:
    row = (columns,) if columns > 1 else ()

    def prepare() -> Trial:
        index, x = indices(size, bins, skew), values((size, *row), dtype, kind)
        peers = _peers(op, (bins, *row), op == "sum" and not row and not add)
        if not add:
            return Trial(
                [index, x],
                lambda index, x: (
                    cltally.bincount(index, x, bins) if op == "sum" else cltally.scatter(index, x, op, bins)
                ),
                peers,
                lambda result: _are_right(op, index, x, None, result),
            )

        def ours(index: Any, x: Any, table: Any) -> Any:
            if op == "sum":
                return cltally.bincount(index, x, out=table, add=True)
            return cltally.scatter(index, x, op, out=table, add=True)

        # The timed calls keep changing their table, so a call on another is the one to be judged.
        table = values((bins, *row), dtype)
        return Trial(
            [index, x, table.copy()],
            ours,
            peers,
            lambda _: _are_right(op, index, x, table, ours(index, x, table.copy())),
        )

    terms = _length(size) + (f" x {columns}" if row else "")
    into = f"{'added ' if add else ''}into {_length(bins)}"
    return Row(_named(op, _type_name(dtype), terms, skew, into, kind), prepare)


def along_axis(rows: int, features: int, bins: int) -> Row:
    """A boosting histogram: each row's weight goes to a bin of each feature."""

    def prepare() -> Trial:
        index, x = indices(rows * features, bins).reshape(rows, features), values((rows,))

        def by_numpy(index: Any, x: Any) -> None:
            np.add.at(np.zeros((bins, features), x.dtype), (index, np.arange(features)), x[:, None])

        def by_torch(index: Any, x: Any) -> Any:
            return x.new_zeros((bins, features)).scatter_add_(0, index, x[:, None].expand(rows, features))

        return Trial(
            [index, x],
            lambda index, x: cltally.bincount(index, x, bins, axis=0),
            {"numpy": by_numpy, "torch": by_torch, "deterministic": by_torch},
            lambda result: all(
                _are_right("sum", index[:, k], x, None, result[:, k]) for k in (0, features - 1)
            ),
        )

    return Row(f"sum {_length(rows)} x {features} along axis 0 into {bins}", prepare)


def histogram(size: int, side: int) -> Row:
    def prepare() -> Trial:
        x = values((size,))
        y, span = x[::-1].copy(), [(-4, 4), (-4, 4)]

        def is_right(result: NDArray[Any]) -> bool:
            # The edges are multiples of a power of two, so this scaling is exact.
            row, column = (np.floor(each * (side // 8)).astype(np.int32) + side // 2 for each in (x, y))
            inside = (abs(x) <= 4) & (abs(y) <= 4)
            cells = np.minimum(row, side - 1)[inside] * side + np.minimum(column, side - 1)[inside]
            return np.array_equal(result.reshape(-1), np.bincount(cells, minlength=side * side))

        return Trial(
            [x, y],
            lambda x, y: cltally.histogramdd([x, y], side, span)[0],
            {"cupy": lambda x, y: importlib.import_module("cupy").histogram2d(x, y, side, span)},
            is_right,
        )

    return Row(f"histogram {_length(size)} into {side} x {side}", prepare)


def detector(height: int, width: int, bins: int, dtype: str) -> Row:
    """Azimuthal integration, with each pixel split between the three rings that lie nearest."""

    def prepare() -> Trial:
        size = height * width
        radius = np.hypot(*np.ogrid[-height / 3 : 2 * height / 3, -width / 2 : width / 2]).reshape(-1)[:size]
        place = 1 + radius * ((bins - 3) / radius.max())
        rings = (np.round(place).astype(np.int32)[:, None] + np.arange(-1, 2, dtype=np.int32)).reshape(-1)
        order = np.argsort(rings, kind="stable")
        ids = (order // 3).astype(np.int32)
        shares = np.exp(-2 * (rings[order] - place[ids]) ** 2).astype(np.float32)
        offsets = np.searchsorted(rings[order], np.arange(bins + 1)).astype(np.int32)
        frame = np.abs(values((size,), dtype))

        @cache
        def plan_on(queue: cltally.Queue) -> cltally.Plan:
            return cltally.Plan.from_csr((shares, ids, offsets), size)

        @cache
        def matrix_of(peer: str) -> Any:
            module = importlib.import_module(peer)
            if peer == "torch":
                return module.sparse_csr_tensor(
                    *map(module.as_tensor, (offsets, ids, shares)), (bins, size)
                ).cuda()
            given = (
                map(importlib.import_module("cupy").asarray, (shares, ids, offsets))
                if "cupy" in peer
                else None
            )
            return module.csr_matrix(tuple(given or (shares, ids, offsets)), (bins, size))

        return Trial(
            [frame],
            lambda frame: plan_on(cltally.current_queue())(frame),
            {
                "scipy": lambda frame: matrix_of("scipy.sparse") @ frame,
                "cupy": lambda frame: matrix_of("cupyx.scipy.sparse") @ frame,
                "torch": lambda frame: matrix_of("torch") @ frame.float(),
            },
            lambda result: _are_right("sum", rings[order], shares * frame[ids], None, result),
        )

    return Row(f"CSR plan, {height} x {width} of {_type_name(dtype)} into {bins}", prepare)


def plans(on_gpu: bool) -> list[Row]:
    shapes = [(619, 487, 1000), (2167, 2070, 2000)] + [(2167, 2070, 360_000)] * on_gpu
    return [detector(*shape, dtype) for shape in shapes for dtype in ("f4", "i4")]


def everyday(on_gpu: bool) -> list[Row]:
    if not on_gpu:
        return [
            scatter(1 << 23, 1000),
            scatter(1 << 23, 1000, dtype="i8"),
            scatter(1 << 23, 1 << 23),
            scatter(1 << 18, 50_000),
            scatter(1 << 20, 1 << 20),
            scatter(1 << 16, 1 << 24, add=True),
            scatter(1 << 23, 4096, kind="gaussian tails"),
            scatter(1 << 21, 100_000, 3),
            scatter(1 << 16, 10_000, 64),
            scatter(2048, 50_257, 768, skew="zipf", add=True),
            scatter(1 << 16, 10_000, 64, "max"),
        ]
    return [
        scatter(1 << 26, 1000, dtype="i8"),
        scatter(1 << 26, 1 << 26),
        scatter(1 << 14, 1000),
        scatter(1 << 18, 50_000),
        scatter(1 << 20, 1 << 20),
        scatter(1 << 16, 1 << 24, add=True),
        scatter(1 << 26, 4096, kind="gaussian tails"),
        scatter(1 << 24, 1_000_000, 3),
        scatter(1 << 20, 170_000, 64),
        scatter(16384, 50_257, 768, skew="zipf", add=True),
        scatter(1 << 20, 170_000, 64, "max"),
        histogram(1 << 26, 512),
    ]


def sweep(on_gpu: bool, choose: random.Random) -> Row:
    """A call with random numbers of terms, bins and columns, and a random skew, type and operation."""
    bits = choose.uniform(14, 25) if on_gpu else choose.uniform(18, 23)
    columns = choose.choice((1, 1, 1, round(2 ** choose.uniform(1, 10)), 1 << choose.randint(1, 10)))
    size = max(round(2**bits) // columns, 16)
    add = choose.random() < 0.4
    cells = 2 ** min(choose.uniform(4, bits + (8 if add else 2)), 25 if on_gpu else 24)
    bins = max(round(cells) // columns, 2)
    if not add and 1 < columns <= 128 and choose.random() < 0.2:
        return along_axis(size, columns, min(bins, 256))
    op = choose.choice(("sum", "sum", "sum", "sum", "max", "min" if add else "mean"))
    dtype = choose.choice(("f4", "f4", "f4", "f8", "f2" if columns > 1 else "f8"))
    skew = choose.choice(("uniform", "uniform", "zipf", "zipf", "sorted"))
    kind = choose.choice(("normal", "normal", "normal", "gaussian tails"))
    return scatter(size, bins, columns, op, dtype=dtype, skew=skew, kind=kind, add=add)
