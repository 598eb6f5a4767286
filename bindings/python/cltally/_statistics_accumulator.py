"""Statistics that are built up chunk by chunk."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Literal, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._accumulators import Accumulator, typed
from ._array import Shape
from ._axes import Axis, axes_of
from ._bins import row_shape
from ._call import Data
from ._checks import require_integers, require_parallel
from ._dtypes import dtype_of, native, optional_type, type_of
from ._errors import UsageError, choice
from ._missing import Where, present, present_in_bins
from ._operators import REDUCTIONS
from ._options import Lengths, OutOfRange, base_of, count_of, lengths_of, out_of_range_of
from ._queue import QueueLike

Statistic: TypeAlias = Literal["count", "sum", "mean", "var", "std", "min", "max"]


class StatisticsAccumulator(Accumulator):
    """Statistics of elements of the dtype `terms`: of all, along axes, by segment or by bin.

    `shape` is that of the results, and each chunk adds to all of them. It keeps the `statistics` that are
    named. "count", "sum" and "mean" always come too, and "var" brings "std".
    """

    def __init__(
        self,
        terms: DTypeLike,
        shape: Lengths = (),
        statistics: Statistic | Sequence[Statistic] = "var",
        *,
        queue: QueueLike = None,
    ) -> None:
        super().__init__(queue)
        self._terms = native(np.dtype(terms))
        self.shape = lengths_of(shape, "shape")
        self._core = _core.StatisticsAccumulator(
            self._queue._core, type_of(self._terms), self.shape, _wanted(statistics)
        )

    def add(self, x: Data, axis: Axis = None, *, where: Where = None, skipna: bool = False) -> None:
        """Takes the next chunk, whose other axes than `axis` have the accumulator's shape."""
        if axis is None and math.prod(self.shape) == 1:
            self._add(x, where, skipna)
            return
        x = present(typed(x, self._terms), where, skipna)
        with self._lock, self._call(x) as call:
            values, shape, _ = call.terms(x, "x")
            axes = axes_of(shape, axis)
            if self.shape not in (axes.reduced_shape(False), axes.reduced_shape(True)):
                raise UsageError(
                    f"x: its results have the shape {axes.reduced_shape(False)}, not {self.shape}"
                )
            call.wait_for_operands()
            self._core.add_segments(values, axes.segments)

    def add_segments(self, values: Data, offsets: Data, *, where: Where = None, skipna: bool = False) -> None:
        """Takes a chunk with a segment for each result, as in `reduce_segments`."""
        values = present(typed(values, self._terms, "values"), where, skipna, "values")
        with self._lock, self._call(values, offsets, names={}) as call:
            terms, segments = (
                call.input(values, "values")[0],
                _core.Segments.by_offsets(call.positions(offsets, "offsets")),
            )
            call.wait_for_operands()
            self._core.add_segments(terms, segments)

    def scatter(
        self,
        index: Data,
        values: Data,
        *,
        base: int = 0,
        out_of_range: OutOfRange = "error",
        where: Where = None,
        skipna: bool = False,
    ) -> None:
        """Takes a chunk as in `scatter`. The bins lie along the first axis of the accumulator's shape."""
        index, values = present_in_bins(index, typed(values, self._terms, "values"), where, skipna, "values")
        with self._lock, self._call(index, values, names={}) as call:
            (indices, shape, kind), (terms, layout, _) = (
                call.chunk(index, "index"),
                call.chunk(values, "values"),
            )
            require_integers(kind, "index")
            if row_shape(shape, layout, "values") not in ((), self.shape[1:]):
                raise UsageError(
                    f"values: its shape {layout} does not give each index a row of {self.shape[1:]}"
                )
            self._core.scatter(indices, terms, base_of(base), out_of_range_of(out_of_range))

    def result(self, statistic: Statistic, dtype: DTypeLike | None = None, *, ddof: SupportsIndex = 0) -> Any:
        """What the function of that name would give so far, in NumPy. More may be added afterwards."""
        wanted = choice(REDUCTIONS, statistic, "statistic")
        with self._lock:
            core = self._core.result(wanted, count_of(ddof, "ddof"), optional_type(dtype))
        return _read(core).reshape(self.shape)[()]

    def _restore(self, shape: Shape, edges: list[_core.Edges]) -> None:
        self.shape = shape


class GroupAccumulator(Accumulator):
    """The same for each distinct key of the dtype `keys`, as in `group_by`."""

    def __init__(
        self,
        keys: DTypeLike,
        terms: DTypeLike,
        statistics: Statistic | Sequence[Statistic] = "var",
        *,
        queue: QueueLike = None,
    ) -> None:
        super().__init__(queue)
        self._terms, self._total = native(np.dtype(terms)), native(np.dtype(keys))
        self._core = _core.GroupAccumulator(
            self._queue._core, type_of(self._total, "keys"), type_of(self._terms), _wanted(statistics)
        )

    def add(self, keys: Data, values: Data, *, where: Where = None, skipna: bool = False) -> None:
        """Takes the next chunk."""
        keys = present(typed(keys, self._total, "keys"), argument="keys")
        values = present(typed(values, self._terms, "values"), where, skipna, "values")
        with self._lock, self._call(keys, values, names={}) as call:
            (labels, shape, _), (terms, layout, _) = call.chunk(keys, "keys"), call.chunk(values, "values")
            require_parallel(layout, "values", shape, "keys")
            self._core.add(labels, terms)

    def result(
        self, statistic: Statistic, dtype: DTypeLike | None = None, *, ddof: SupportsIndex = 0
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """The keys so far, in ascending order, and the statistic of each."""
        wanted = choice(REDUCTIONS, statistic, "statistic")
        with self._lock:
            return _read(self._core.keys()), _read(
                self._core.result(wanted, count_of(ddof, "ddof"), optional_type(dtype))
            )


class TopAccumulator(Accumulator):
    """A `topk` along an axis that each chunk makes longer, and `size` counts. `shape` has the other axes."""

    def __init__(
        self,
        dtype: DTypeLike,
        k: SupportsIndex,
        shape: Lengths = (),
        *,
        largest: bool = True,
        queue: QueueLike = None,
    ) -> None:
        super().__init__(queue)
        self._terms = native(np.dtype(dtype))
        self.shape = (*lengths_of(shape, "shape"), count_of(k, "k"))
        self._core = _core.TopAccumulator(
            self._queue._core, type_of(self._terms), self.shape[-1], self.shape[:-1], not largest
        )

    def add(self, x: Data, axis: SupportsIndex = -1, *, where: Where = None, skipna: bool = False) -> None:
        """Takes the next chunk. Without other axes, it is read flat."""
        if len(self.shape) == 1:
            self._add(x, where, skipna)
            return
        x = present(typed(x, self._terms), where, skipna)
        with self._lock, self._call(x) as call:
            values, shape, _ = call.input(x, "x")
            call.wait_for_operands()
            self._core.add_along(values, shape, axes_of(shape, axis).along[0])

    def result(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """The values and their positions from the first chunk, with `k` along the last axis."""
        with self._lock:
            values, positions = self._core.result()
        return _read(values).reshape(self.shape), _read(positions).reshape(self.shape)

    def _restore(self, shape: Shape, edges: list[_core.Edges]) -> None:
        self.shape = shape


def _wanted(statistics: Statistic | Sequence[Statistic]) -> list[_core.Reduction]:
    return [
        choice(REDUCTIONS, name, "statistics")
        for name in ([statistics] if isinstance(statistics, str) else statistics)
    ]


def _read(core: _core.Array) -> NDArray[Any]:
    found = np.empty(core.size, dtype_of(core.type))
    core.read(found)
    return found
