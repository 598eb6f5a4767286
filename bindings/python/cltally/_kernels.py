"""For your own kernels: the header <cltally.cl>, and the host's side of bounded append and exact bins."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._array import Owners
from ._call import HOST, OWN, Call, Data, Result, kind_of
from ._dtypes import total_dtype, type_of
from ._options import OutOfRange, count_of, optional_count, out_of_range_of
from ._queue import Queue, QueueLike, queue_of
from ._selection import Selection

if TYPE_CHECKING:
    import pyopencl


def kernel_header(queue: QueueLike = None) -> str:
    """The text of <cltally.cl> for the queue's device."""
    return _core.kernel_header(queue_of(queue)._core)


def with_kernel_header(queue: QueueLike, source: str) -> str:
    """`source` behind that header, for `pyopencl.Program`. Its lines keep their numbers."""
    return _core.with_kernel_header(queue_of(queue)._core, source)


class _OnQueue:
    """Gives PyOpenCL's arrays on PyOpenCL's queue, and otherwise ours."""

    def __init__(self, queue: QueueLike) -> None:
        self._queue = queue_of(queue)
        self._pyopencl_queue = None if queue is None or isinstance(queue, Queue) else queue
        self._owners: Owners = {}

    def _call(self, *operands: Data, wait_for: Sequence[Any] | None = None) -> Call:
        call = Call(*operands, queue=self._queue)
        call.home = call.home or OWN
        if self._pyopencl_queue is not None:
            call.deliver_to_pyopencl(self._pyopencl_queue)
        call.after += wait_for or ()
        call.owners |= self._owners
        return call

    def _buffer_at(self, handle: int) -> pyopencl.MemoryObjectHolder:
        from ._pyopencl import buffer_at

        return buffer_at(handle, self._owners)


class AppendList(_OnQueue):
    """Parallel arrays that your kernels append records to, and the counter that hands out their slots.

    `columns` are dtypes, for new arrays of `capacity` elements; or with no capacity, your device arrays.
    Kernels on `queue` need no events. For those on other queues, give `wait_for`.
    """

    def __init__(
        self, queue: QueueLike, columns: Sequence[DTypeLike | Data], capacity: SupportsIndex | None = None
    ) -> None:
        super().__init__(queue)
        if capacity is not None:
            self._dtypes = [np.dtype(column) for column in columns]
            types = [type_of(dtype, "columns") for dtype in self._dtypes]
            self._core = _core.AppendList(self._queue._core, types, count_of(capacity, "capacity"))
            return
        arrays: Sequence[Data] = columns
        if any(kind_of(array) == HOST for array in arrays):
            raise TypeError("columns: without a capacity they must be device arrays")
        with self._call() as call:
            targets = [target for array in arrays if (target := call.output(array)) is not None]
            call.wait_for_operands()
            self._owners = call.owners
            self._dtypes = [array.dtype for array in arrays]
            self._core = _core.AppendList(self._queue._core, targets)

    @property
    def capacity(self) -> int:
        return self._core.capacity

    @property
    def counter(self) -> pyopencl.MemoryObjectHolder:
        """For the kernel's `global cltally_list*` parameter."""
        return self._buffer_at(self._core.counter)

    @property
    def buffers(self) -> list[pyopencl.MemoryObjectHolder]:
        """The columns' buffers, for the kernel's parameters. Growing replaces them."""
        return [self._buffer_at(self._core.column(column).int_ptr) for column in range(len(self._dtypes))]

    def run(
        self,
        launch: Callable[[], object],
        *,
        grow: bool = False,
        max_capacity: SupportsIndex | None = None,
        wait_for: Sequence[pyopencl.Event] | None = None,
    ) -> Selection:
        """Empties the list, calls `launch` to enqueue your kernels, and returns `result()`.

        With `grow`, it waits; if the records did not fit, the arrays grow, up to `max_capacity`, and
        `launch` is called again. It must then ask for `buffers` each time.
        """
        limit = optional_count(max_capacity, "max_capacity")
        with self._call(wait_for=wait_for) as call:
            return self._selection(call, self._core.run(launch, grow, limit, call.after))

    def reset(self, wait_for: Sequence[pyopencl.Event] | None = None) -> None:
        """Empties the list; a new one is empty. Finish `queue` before kernels on another one append."""
        self._core.reset(list(wait_for or ()))

    def reserve(self, capacity: SupportsIndex, wait_for: Sequence[pyopencl.Event] | None = None) -> None:
        """As `reset`, and if the list has less room it replaces the arrays by new ones."""
        self._core.reserve(count_of(capacity, "capacity"), list(wait_for or ()))

    def result(self, wait_for: Sequence[pyopencl.Event] | None = None) -> Selection:
        """What the kernels enqueued so far have appended, in no fixed order. It views the arrays."""
        with self._call(wait_for=wait_for) as call:
            return self._selection(call, self._core.result(call.after))

    def _selection(self, call: Call, core: _core.Selection) -> Selection:
        return Selection(call, core, self._dtypes, [None] * len(self._dtypes))


class ExactBins(_OnQueue):
    """Exact sums, at first zero, that your kernels add to. `terms` is float32 or float64.

    Kernels on `queue` need no events. For those on other queues, give `wait_for`.
    """

    def __init__(self, queue: QueueLike, bins: SupportsIndex, terms: DTypeLike = np.float32) -> None:
        super().__init__(queue)
        self._terms = np.dtype(terms)
        self._core = _core.ExactBins(self._queue._core, count_of(bins, "bins"), type_of(self._terms, "terms"))

    @property
    def size(self) -> int:
        return self._core.size

    @property
    def buffer(self) -> pyopencl.MemoryObjectHolder:
        """For the kernel's `global cltally_bins*` parameter."""
        return self._buffer_at(self._core.int_ptr)

    def clear(self, wait_for: Sequence[pyopencl.Event] | None = None) -> None:
        """Sets the sums to zero. Finish `queue` before kernels on another one add to them."""
        self._core.clear(list(wait_for or ()))

    def round(
        self,
        dtype: DTypeLike | None = None,
        *,
        out: Data = None,
        add: bool = False,
        out_of_range: OutOfRange = "error",
        wait_for: Sequence[pyopencl.Event] | None = None,
    ) -> Result:
        """What the kernels enqueued so far have added, each bin rounded once. The sums remain.

        A kernel that named a bin that does not exist causes a `BadIndexError`, unless it is dropped.
        """
        with self._call(out, wait_for=wait_for) as call:
            total = total_dtype(self._terms, dtype, out)
            call.may_fail |= out_of_range == "error"
            target = call.output(out, add=add)
            sums = self._core.round(target, type_of(total), out_of_range_of(out_of_range), add, call.after)
            return call.result(sums, (self.size,), total, out)
