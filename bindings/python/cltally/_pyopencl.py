"""PyOpenCL's arrays, in and out. This module is imported only once one of them has been met."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._array import Array, Owners, event_of
from ._dtypes import known_types, type_of
from ._errors import UsageError
from ._queue import Queue
from ._strided import is_dense

_ARRAY_FIELDS = ("base_data", "offset", "strides", "allocator", "_flags")
_COMPLETE = cl.command_execution_status.COMPLETE
_STATUS = cl.event_info.COMMAND_EXECUTION_STATUS
_MOST_KNOWN_EVENTS = 32
# Looked up once, because every small call uses them.
_Buffer, _event_at, _view = cl.Buffer, cl.Event.from_int_ptr, _core.Array.view


class Result(cl_array.Array):
    """A PyOpenCL array that a call has returned, and whose buffer PyOpenCL has not yet asked for.

    Until it does, the buffer can return to the queue's pool, and a length or a bad index can stay on the
    device. Then it waits for those, raises what there is to raise, and acts as a plain array.
    """

    _own: Array
    _may_fail: bool

    def __getattr__(self, name: str) -> Any:
        if "_own" in vars(self):
            if name in ("shape", "size", "nbytes"):
                return getattr(self._own, name)
            if name == "context" and self.queue is not None:
                return self.queue.context
            if name == "events":
                return shared_events(self._own)
            if name in _ARRAY_FIELDS:
                self._become_plain()
                return getattr(self, name)
        raise AttributeError(f"'Array' object has no attribute {name!r}")

    def get(self, queue: cl.CommandQueue | None = None, ary: NDArray[Any] | None = None) -> NDArray[Any]:
        if ary is None and "_own" in vars(self):
            return np.asarray(self._own.get())
        return super().get(queue, ary)

    def finish(self) -> None:
        if "_own" in vars(self):
            self._own.wait()
        super().finish()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.get(), dtype)

    def _become_plain(self) -> None:
        if self._may_fail:
            self._own.wait()
        assert self.queue is not None
        plain = plain_view(self._own, self.queue)
        vars(self).update(vars(plain))
        del self._own, self._may_fail


def result_of(own: Array, queue: cl.CommandQueue, may_fail: bool) -> Result:
    result = object.__new__(Result)
    result.queue = queue
    result.dtype = own.dtype
    result._own = own
    result._may_fail = may_fail
    return result


def shared_events(own: Array) -> list[Any]:
    writes = own._shared()
    if writes.pyopencl_events is None:
        writes.pyopencl_events = []
        for event in (event_of(own), writes.latest):
            if event is not None:
                writes.pyopencl_events += events_of(event)
    return writes.pyopencl_events


def events_of(event: _core.Event) -> list[cl.Event]:
    handle = event.int_ptr
    return [_event_at(handle)] if handle else []


def replace_events(events: list[cl.Event], latest: _core.Event, queue: Queue) -> None:
    """`latest` has waited for `events`, so the list need not grow."""
    if handle := latest.int_ptr:
        for event in events:
            queue._known_events.pop(id(event), None)
        event = _event_at(handle)
        events[:] = (event,)
        _remember(queue, event, latest)


def add_waits(after: list[Any], events: list[cl.Event], queue: Queue) -> None:
    """Adds what a call must wait for, and no more: a wait list is costly in a driver.

    An array keeps events that ended long ago, and those are left out. One of ours is passed as ours, so
    that the core can see where the queue's order suffices.
    """
    for event in events:
        known = queue._known_events.get(id(event))
        if known is not None:
            if known[1] is not None:
                after.append(known[1])
        elif event.get_info(_STATUS) == _COMPLETE:
            # It returns at once. Unlike the status, it promises that other queues see the writes.
            event.wait()
            _remember(queue, event, None)
        else:
            after.append(event)


def _remember(queue: Queue, event: cl.Event, ours: _core.Event | None) -> None:
    if len(queue._known_events) >= _MOST_KNOWN_EVENTS:
        queue._known_events.clear()
    queue._known_events[id(event)] = event, ours


def buffer_at(handle: int, owners: Owners) -> cl.MemoryObjectHolder:
    buffer = owners[handle] if handle in owners else cl.Buffer.from_int_ptr(handle)
    assert isinstance(buffer, cl.MemoryObjectHolder)
    return buffer


def plain_view(own: Array, queue: cl.CommandQueue) -> cl_array.Array:
    core = own._core
    buffer = buffer_at(core.int_ptr, own._shared().owners) if core.size else None
    offset = core.offset * own.dtype.itemsize if core.size else 0
    return cl_array.Array(queue, own.shape, own.dtype, data=buffer, offset=offset, events=shared_events(own))


def whole(queue: _core.Queue, array: cl_array.Array, argument: str, owners: Owners) -> _core.Array | None:
    """None unless the array is contiguous, in C order. Adds to `owners` either way."""
    memory, dtype = array.base_data, array.dtype
    if isinstance(memory, cl.MemoryObjectHolder) and (
        type(memory) is not _Buffer or memory.hostbuf is not None
    ):
        owners[memory.int_ptr] = memory
    is_flat = array.strides == (dtype.itemsize,)
    # The usual case is kept short, because every small call pays for it.
    if is_flat and type(memory) is _Buffer and not array.offset:
        try:
            return _view(queue, known_types[dtype], memory.int_ptr, array.size, 0)
        except (KeyError, UsageError):
            pass
    return (
        elements(queue, array, array.offset, array.size, argument)
        if is_flat or is_dense(array.shape, array.strides, dtype.itemsize)
        else None
    )


def elements(
    queue: _core.Queue, array: cl_array.Array, first_byte: int, size: int, argument: str
) -> _core.Array:
    """`size` consecutive elements of the array's buffer."""
    dtype, memory = array.dtype, array.base_data
    element = type_of(dtype, argument)
    if size == 0:
        return _core.Array.view(queue, element, 0, 0, 0)
    if not isinstance(memory, cl.MemoryObjectHolder):
        raise TypeError(f"{argument}: its memory is a {type(memory).__name__}, not a buffer")
    first, excess = divmod(first_byte, dtype.itemsize)
    if excess or first < 0:
        raise UsageError(f"{argument}: it starts at byte {first_byte}, which is not a whole element's")
    try:
        return _core.Array.view(queue, element, memory.int_ptr, size, first)
    except UsageError as error:
        raise UsageError(f"{argument}: {error}") from None
