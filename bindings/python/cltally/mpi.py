"""Operations on an input that is spread over MPI processes: rank 0's part, then rank 1's, and so on.

All are collective over `comm`, an mpi4py communicator that is by default `COMM_WORLD`. Each has the bits of
one call on the whole input, and positions count from its start. If one fails on any rank, it raises on all.
A part may be empty, but has the dtype of the others.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, SupportsIndex, TypeVar

import numpy as np
from mpi4py import MPI
from numpy.typing import DTypeLike

from . import _core
from ._accumulators import Accumulator, ScanAccumulator
from ._axes import Axis, axes_of
from ._bins import binned, row_shape
from ._call import Call, Data, Result
from ._checks import require_integers
from ._dtypes import INT64, DType, named_total, optional_value, scalar_of, total_dtype, type_of
from ._host import index_data
from ._inputs import _shaped
from ._missing import Where, present
from ._options import OutOfRange, base_of, optional_count, out_of_range_of
from ._results import Extremum, extremum_of, found_extreme
from ._statistics_accumulator import Statistic, StatisticsAccumulator

__all__ = [
    "all_reduce",
    "argmax",
    "argmin",
    "bincount",
    "highest",
    "lowest",
    "max",
    "mean",
    "min",
    "scan",
    "std",
    "sum",
    "var",
]

T = TypeVar("T")


def sum(x: Data, dtype: DTypeLike | None = None, *, comm: MPI.Intracomm | None = None) -> Any:
    """The exact sum of all parts, as a NumPy scalar on every rank."""
    with _collective(comm, x) as (ranks, call):

        def prepare() -> tuple[Any, DType, _core.Type | None]:
            values, _, terms = call.chunk(x, "x")
            total = total_dtype(terms, dtype)
            return values, total, named_total(terms, total, dtype)

        values, total, total_type = _together(ranks, prepare)
        return scalar_of(_core.across_sum(ranks, call.core, values, total_type), total)


def mean(
    x: Data,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    *,
    where: Where = None,
    skipna: bool = False,
    comm: MPI.Intracomm | None = None,
) -> Any:
    """As `cltally.mean`, of parts that are joined along `axis`. Every rank gets all results."""
    return _moment("mean", x, axis, dtype, 0, where, skipna, comm)


def var(
    x: Data,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    *,
    ddof: SupportsIndex = 0,
    where: Where = None,
    skipna: bool = False,
    comm: MPI.Intracomm | None = None,
) -> Any:
    """As `cltally.var`, of parts that are joined along `axis`. Every rank gets all results."""
    return _moment("var", x, axis, dtype, ddof, where, skipna, comm)


def std(
    x: Data,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    *,
    ddof: SupportsIndex = 0,
    where: Where = None,
    skipna: bool = False,
    comm: MPI.Intracomm | None = None,
) -> Any:
    """As `cltally.std`, of parts that are joined along `axis`. Every rank gets all results."""
    return _moment("std", x, axis, dtype, ddof, where, skipna, comm)


def min(x: Data, *, comm: MPI.Intracomm | None = None) -> Any:
    """The least element of all parts. Raises ValueError if there is none."""
    found, dtype = _seek(_core.across_min, x, comm)
    return scalar_of(found_extreme(found), dtype)


def max(x: Data, *, comm: MPI.Intracomm | None = None) -> Any:
    """The greatest element of all parts. Raises ValueError if there is none."""
    found, dtype = _seek(_core.across_max, x, comm)
    return scalar_of(found_extreme(found), dtype)


def lowest(x: Data, *, comm: MPI.Intracomm | None = None) -> Extremum:
    """The first least element, with its position in the whole input."""
    return extremum_of(*_seek(_core.across_argmin, x, comm))


def highest(x: Data, *, comm: MPI.Intracomm | None = None) -> Extremum:
    """The first greatest element, with its position in the whole input."""
    return extremum_of(*_seek(_core.across_argmax, x, comm))


def argmin(x: Data, *, comm: MPI.Intracomm | None = None) -> np.int64:
    """The position that `lowest` gives."""
    return np.int64(lowest(x, comm=comm).position)


def argmax(x: Data, *, comm: MPI.Intracomm | None = None) -> np.int64:
    """The position that `highest` gives."""
    return np.int64(highest(x, comm=comm).position)


def bincount(
    index: Data,
    weights: Data = None,
    bins: SupportsIndex | None = None,
    *,
    dtype: DTypeLike | None = None,
    base: int = 0,
    out_of_range: OutOfRange = "error",
    comm: MPI.Intracomm | None = None,
) -> Result:
    """As `cltally.bincount`. Every rank gets all bins."""
    with _collective(comm, index, weights) as (ranks, call):

        def prepare() -> tuple[tuple[Any, ...], tuple[int, ...], DType]:
            indices, shape, kind = call.chunk(index_data(index), "index")
            require_integers(kind, "index")
            values, layout, terms = (
                (None, shape, INT64) if weights is None else call.chunk(weights, "weights")
            )
            row, total = row_shape(shape, layout, "weights"), total_dtype(terms, dtype)
            options = (
                optional_count(bins, "bins"),
                math.prod(row),
                base_of(base),
                out_of_range_of(out_of_range),
            )
            return (indices, values, *options, named_total(terms, total, dtype)), row, total

        arguments, row, total = _together(ranks, prepare)
        return binned(call, _core.across_bincount(ranks, call.core, *arguments), row, total, None)


def scan(
    x: Data,
    dtype: DTypeLike | None = None,
    *,
    exclusive: bool = False,
    initial: Any = None,
    comm: MPI.Intracomm | None = None,
) -> Result:
    """This rank's part of the exact running sum. Every rank gives the same `initial`."""
    with _collective(comm, x) as (ranks, call):

        def prepare() -> tuple[Any, int, DType, Any, tuple[Any, ...]]:
            values, shape, terms = call.chunk(x, "x")
            total = total_dtype(terms, dtype)
            out = np.empty(math.prod(shape), total) if call.is_on_host else None
            options = (
                bool(exclusive),
                optional_value(initial, "initial", total),
                named_total(terms, total, dtype),
            )
            return values, math.prod(shape), total, out, options

        values, size, total, out, options = _together(ranks, prepare)
        if out is None:
            return call.result(_core.across_scan(ranks, call.core, values, *options), (size,), total)
        exclusive, first, named = options
        _core.across_scan_host(ranks, call.core, values, out, exclusive, first, type_of(total), named)
        return out


def all_reduce(accumulator: Accumulator, *, comm: MPI.Intracomm | None = None) -> None:
    """Gives each rank's accumulator the merger of all ranks', in rank order."""
    ranks = _ranks_of(comm)

    def check() -> None:
        if not isinstance(accumulator, Accumulator) or isinstance(accumulator, ScanAccumulator):
            raise TypeError(f"accumulator: a {type(accumulator).__name__} cannot be merged across ranks")

    _together(ranks, check)
    with accumulator._lock:
        accumulator._core.all_reduce(ranks)


class _Collectives:
    """What the core asks of a group of processes."""

    def __init__(self, comm: MPI.Intracomm) -> None:
        self._comm = comm

    def sum(self, words: memoryview) -> None:
        self._comm.Allreduce(MPI.IN_PLACE, [words, MPI.UINT64_T], MPI.SUM)

    def least(self, words: memoryview) -> None:
        self._comm.Allreduce(MPI.IN_PLACE, [words, MPI.INT64_T], MPI.MIN)

    def sum_before(self, words: memoryview) -> None:
        self._comm.Exscan(MPI.IN_PLACE, [words, MPI.UINT64_T], MPI.SUM)


def _ranks_of(comm: MPI.Intracomm | None) -> _core.Ranks:
    comm = MPI.COMM_WORLD if comm is None else comm
    if not isinstance(comm, MPI.Intracomm):
        raise TypeError(f"comm: it must be an mpi4py Intracomm, not a {type(comm).__name__}")
    return _core.Ranks.of(comm.Get_rank(), _Collectives(comm))


def _together(ranks: _core.Ranks, work: Callable[[], T]) -> T:
    """Does this rank's own `work`, and raises on all ranks if that raises on any."""
    done: list[T] = []
    _core.together(ranks, lambda: done.append(work()))
    return done[0]


@contextmanager
def _collective(comm: MPI.Intracomm | None, *operands: Data) -> Iterator[tuple[_core.Ranks, Call]]:
    ranks = _ranks_of(comm)
    with _together(ranks, lambda: Call(*operands)) as call:
        yield ranks, call


def _moment(
    name: Statistic,
    x: Data,
    axis: Axis,
    dtype: DTypeLike | None,
    ddof: SupportsIndex,
    where: Where,
    skipna: bool,
    comm: MPI.Intracomm | None,
) -> Any:
    ranks = _ranks_of(comm)

    def add() -> StatisticsAccumulator:
        values = _shaped(present(x, where, skipna), "x")
        part = StatisticsAccumulator(
            values.dtype, axes_of(values.shape, axis).reduced_shape(False), name, queue=Call(values).queue
        )
        part.add(values, axis)
        return part

    accumulator = _together(ranks, add)
    accumulator._core.all_reduce(ranks)
    return _together(ranks, lambda: accumulator.result(name, dtype, ddof=ddof))


def _seek(find: Callable[..., Any], x: Data, comm: MPI.Intracomm | None) -> tuple[Any, DType]:
    with _collective(comm, x) as (ranks, call):
        values, _, dtype = _together(ranks, lambda: call.chunk(x, "x"))
        return find(ranks, call.core, values), dtype
