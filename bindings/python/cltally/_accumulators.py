"""Results that are built up chunk by chunk. Each has the bits of one call on all the chunks in order."""

from __future__ import annotations

import math
import threading
from collections.abc import Sequence
from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._array import Shape
from ._bins import row_shape
from ._call import Call, Data, Result
from ._checks import require_integers, require_parallel
from ._conversion import host_array, list_as
from ._dtypes import INT64, DType, named_total, native, optional_value, scalar_of, total_dtype, type_of
from ._errors import VALUES_ARE_X, Names, UsageError, choice
from ._histograms import edge_values, listed_edges
from ._missing import Where, present, present_in_bins
from ._options import OutOfRange, base_of, count_of, out_of_range_of
from ._queue import QueueLike, queue_of, tensors_queue
from ._results import Extremum, extremum_of
from ._scans import scan_on_host

_EXTREMES = dict(_core.Extreme.__members__)


class Accumulator:
    """What the accumulators share. Threads that share one take turns.

    A chunk is host data of any size, a device array or a fused input. `add` is done with it on return.
    After a `BadIndexError`, whose position counts from the first chunk, the accumulator is unchanged.
    `where` and `skipna` are as in `sum`. Accumulators can be copied and pickled.
    """

    _core: Any
    #: The dtypes of the values or weights, and of the results.
    _terms: DType
    _total: DType

    def __init__(self, queue: QueueLike) -> None:
        self._queue = queue_of(queue)
        self._may_move = queue is None
        # The core's accumulators are for one thread at a time, and calls release the GIL.
        self._lock = threading.RLock()

    @property
    def size(self) -> int:
        """The elements taken so far."""
        return int(self._core.size)

    def merge(self, other: Accumulator) -> None:
        """Appends what another accumulator of this kind has taken, which may be on another device."""
        if not isinstance(other, Accumulator) or type(other._core) is not type(self._core):
            raise TypeError(f"other: it must be a {type(self).__name__}, not a {type(other).__name__}")
        self._merge(other)

    def save(self) -> bytes:
        """What `load_accumulator` turns back into this one, on any device and in every later release."""
        with self._lock:
            return bytes(self._core.save())

    def __reduce__(self) -> tuple[Any, ...]:
        from . import load_accumulator

        return load_accumulator, (self.save(),)

    def __copy__(self) -> Accumulator:
        twin = object.__new__(type(self))
        with self._lock:
            vars(twin).update(vars(self), _core=self._core.copy(), _lock=threading.RLock())
        return twin

    def __deepcopy__(self, memo: object) -> Accumulator:
        return self.__copy__()

    def _restore(self, shape: Shape, edges: list[_core.Edges]) -> None:
        """Takes what else `load_accumulator` has found."""

    def _merge(self, other: Accumulator) -> None:
        # A fixed order lets two threads merge a pair in opposite directions.
        first, second = sorted((self._lock, other._lock), key=id)
        with first, second:
            self._core.merge(other._core)

    def _call(self, *operands: Data, names: Names = VALUES_ARE_X) -> Call:
        """Unless it was given a queue, it moves to a CUDA tensor's stream. Otherwise it waits for that."""
        theirs = tensors_queue.get()
        if theirs is not None and theirs is not self._queue:
            if self._may_move:
                self._core = self._core.load(theirs._core, self._core.save())
                self._queue = theirs
            else:
                theirs._core.wait()
        return Call(*operands, queue=self._queue, names=names)

    def _add(self, x: Data, where: Where, skipna: bool) -> None:
        x = present(typed(x, self._terms), where, skipna)
        with self._lock, self._call(x) as call:
            self._core.add(call.chunk(x, "x")[0])


class SumAccumulator(Accumulator):
    """An exact sum of elements of the dtype `terms`. `dtype` is the result's, as in `sum`."""

    def __init__(self, terms: DTypeLike, dtype: DTypeLike | None = None, *, queue: QueueLike = None) -> None:
        super().__init__(queue)
        self._terms = native(np.dtype(terms))
        self._total = total_dtype(self._terms, dtype)
        self._core = _core.SumAccumulator(
            self._queue._core, type_of(self._terms), named_total(self._terms, self._total, dtype)
        )

    def add(self, x: Data, *, where: Where = None, skipna: bool = False) -> None:
        """Takes the next chunk."""
        self._add(x, where, skipna)

    def result(self) -> Any:
        """The sum so far, as a NumPy scalar. More may be added afterwards."""
        with self._lock:
            return scalar_of(self._core.result(), self._total)


class ExtremeAccumulator(Accumulator):
    """The extreme of elements of `dtype`. "min" and "max" rank -0 below +0; the others take them as equal."""

    def __init__(
        self, dtype: DTypeLike, op: Literal["min", "max", "argmin", "argmax"], *, queue: QueueLike = None
    ) -> None:
        super().__init__(queue)
        self._terms = native(np.dtype(dtype))
        sought = choice(_EXTREMES, op, "op")
        self._core = _core.ExtremeAccumulator(self._queue._core, type_of(self._terms), sought)

    def add(self, x: Data, *, where: Where = None, skipna: bool = False) -> None:
        """Takes the next chunk."""
        self._add(x, where, skipna)

    def result(self) -> Extremum:
        """The position counts from the first chunk. Raises ValueError if there has been no element."""
        with self._lock:
            return extremum_of(self._core.result(), self._terms)


class _BinsAccumulator(Accumulator):
    _bins: tuple[int, ...]

    def __init__(
        self, weights: DTypeLike | None, columns: SupportsIndex, dtype: DTypeLike | None, queue: QueueLike
    ) -> None:
        super().__init__(queue)
        self._terms = INT64 if weights is None else native(np.dtype(weights))
        self._weights_type = None if weights is None else type_of(self._terms, "weights")
        self._columns = count_of(columns, "columns")
        self._total = total_dtype(self._terms, dtype)
        self._named = named_total(self._terms, self._total, dtype)

    def _restore(self, shape: Shape, edges: list[_core.Edges]) -> None:
        self._bins, self._columns, self._edges = shape[:-1], shape[-1], edges

    def _typed(self, weights: Data) -> Data:
        return None if weights is None else typed(weights, self._terms, "weights")

    def _weights(self, call: Call, weights: Data, index: Shape) -> Any:
        if weights is None:
            return None
        chunk, shape, _ = call.chunk(weights, "weights")
        if len(shape) > 1 and math.prod(row_shape(index, shape, "weights")) != self._columns:
            raise UsageError(f"weights: its shape {shape} does not give each index a row of {self._columns}")
        return chunk

    def result(self) -> NDArray[Any]:
        """The bins so far, as a NumPy array. More may be added afterwards."""
        totals = np.empty(self._bins if self._columns == 1 else (*self._bins, self._columns), self._total)
        with self._lock:
            self._core.result().read(totals)
        return totals


class BincountAccumulator(_BinsAccumulator):
    """A `bincount`. `weights` is their dtype, or None to count; each index has `columns` of them."""

    def __init__(
        self,
        bins: SupportsIndex,
        weights: DTypeLike | None = None,
        *,
        columns: SupportsIndex = 1,
        dtype: DTypeLike | None = None,
        base: int = 0,
        out_of_range: OutOfRange = "error",
        queue: QueueLike = None,
    ) -> None:
        super().__init__(weights, columns, dtype, queue)
        self._bins = (count_of(bins, "bins"),)
        self._core = _core.BincountAccumulator.of(
            self._queue._core, self._bins[0], self._weights_type, self._columns, base_of(base),
            out_of_range_of(out_of_range), self._named,
        )  # fmt: skip

    def add(self, index: Data, weights: Data = None, *, where: Where = None, skipna: bool = False) -> None:
        """Takes the next chunk."""
        index, weights = present_in_bins(index, self._typed(weights), where, skipna, "weights")
        with self._lock, self._call(index, weights) as call:
            indices, shape, kind = call.chunk(index, "index")
            require_integers(kind, "index")
            self._core.add(indices, self._weights(call, weights, shape))


class HistogramAccumulator(_BinsAccumulator):
    """A `histogram`, with the edges of each of one to three axes. See `BincountAccumulator` for the rest."""

    def __init__(
        self,
        *edges: Sequence[float] | NDArray[Any],
        weights: DTypeLike | None = None,
        columns: SupportsIndex = 1,
        dtype: DTypeLike | None = None,
        queue: QueueLike = None,
    ) -> None:
        super().__init__(weights, columns, dtype, queue)
        self._edges = [found for each in edges if (found := listed_edges(each)) is not None]
        if len(self._edges) != len(edges):
            raise UsageError("edges: give the edges themselves, such as np.linspace(low, high, bins + 1)")
        self._bins = tuple(each.bins for each in self._edges)
        self._core = _core.HistogramAccumulator.of(
            self._queue._core, self._edges, self._weights_type, self._columns, self._named
        )

    @property
    def edges(self) -> list[NDArray[Any]]:
        return [edge_values(each) for each in self._edges]

    def add(
        self, *coordinates: Data, weights: Data = None, where: Where = None, skipna: bool = False
    ) -> None:
        """Takes the next chunk, with values for each axis."""
        coordinates = tuple(present(each, where, argument="coordinates") for each in coordinates)
        weights = None if weights is None else present(self._typed(weights), None, skipna, "weights")
        with (
            self._lock,
            self._call(*coordinates, weights, names={"values": "coordinates"}) as call,
        ):
            chunks = [call.chunk(each, "coordinates") for each in coordinates]
            widest = max((shape for _, shape, _ in chunks), key=len, default=())
            for _, shape, _ in chunks:
                require_parallel(shape, "coordinates", widest, "another")
            self._core.add([chunk for chunk, _, _ in chunks], self._weights(call, weights, widest))


class ScanAccumulator(Accumulator):
    """A running sum with a carry, which is never rounded. The arguments are those of `scan`."""

    def __init__(
        self,
        terms: DTypeLike,
        dtype: DTypeLike | None = None,
        *,
        exclusive: bool = False,
        initial: Any = None,
        queue: QueueLike = None,
    ) -> None:
        super().__init__(queue)
        self._terms = native(np.dtype(terms))
        self._total = total_dtype(self._terms, dtype)
        first = optional_value(initial, "initial", self._total)
        self._core = _core.ScanAccumulator.of(
            self._queue._core,
            type_of(self._terms),
            exclusive,
            first,
            named_total(self._terms, self._total, dtype),
        )

    def add(self, x: Data, out: Data = None) -> Result:
        """The chunk's prefixes, flat, in the kind of array that it is."""
        x = typed(x, self._terms)
        with self._lock, self._call(x, out) as call:
            if call.is_on_host:
                return scan_on_host(host_array(x, "x"), out, self._total, self._core.add_host)
            values, shape, _ = call.input(x, "x")
            target = call.output(out)
            call.wait_for_operands()
            return call.result(self._core.add(values, target), (math.prod(shape),), self._total, out)

    def merge(self, other: Accumulator) -> None:
        """Carries on as if the terms that a `SumAccumulator` has taken had been scanned too."""
        if not isinstance(other, SumAccumulator):
            raise TypeError(f"other: it must be a SumAccumulator, not a {type(other).__name__}")
        self._merge(other)


def typed(x: Data, dtype: DType, argument: str = "x") -> Data:
    return list_as(x, dtype, argument) if isinstance(x, list | tuple) else x
