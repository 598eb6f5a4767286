"""Devices and queues."""

from __future__ import annotations

import atexit
import os
import sys
import threading
import weakref
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from . import _core
from ._errors import UsageError

if TYPE_CHECKING:
    import pyopencl

Path = Literal["nvidia", "portable", "cpu"]


# These are not tuples, so that they can gain fields.
@dataclass(frozen=True)
class Device:
    """An OpenCL device. `kind` is "gpu", "cpu" or "other"; `paths` are its code paths, the default first."""

    name: str
    vendor: str
    platform: str
    driver: str
    kind: str
    compute_units: int
    memory_bytes: int
    paths: tuple[str, ...]
    #: The `cl_device_id`.
    int_ptr: int


@dataclass(frozen=True)
class Usage:
    """What a queue has taken. Scratch is the most that one call took since the last `trim()`."""

    peak_scratch_bytes: int
    pooled_bytes: int
    buffers_allocated: int
    programs_compiled: int


class Queue:
    """Where calls run. It holds compiled kernels and scratch memory, and threads may share it.

    `device` is one of `devices()` or its position, "gpu", "cpu", part of a name, "cuda:0", or a
    `pyopencl.CommandQueue` to use. Within `with queue:`, host data goes to this queue instead of the
    default one.
    """

    __slots__ = ("__weakref__", "_core", "_known_events")

    def __init__(
        self, device: Device | str | int | pyopencl.CommandQueue = "", path: Path | None = None
    ) -> None:
        # By id: a PyOpenCL event, kept so that the id stays its own, and ours for it, or None if it is over.
        self._known_events: dict[int, tuple[pyopencl.Event, _core.Event | None]] = {}
        if isinstance(device, Device):
            device = devices().index(device)
        if isinstance(device, str | int):
            self._core = _core.Queue.open(str(device), path)
            _opened[id(self)] = self
        elif any(base.__name__ == "CommandQueue" for base in type(device).__mro__):
            self._core = _core.Queue.borrow(device.int_ptr, path)
            # PyOpenCL's arrays on that queue run on this one from now on.
            vars(device)["_cltally"] = self
        else:
            raise TypeError(
                f"device: it must be a Device, text, a number or a CommandQueue, not {type(device).__name__}"
            )

    @property
    def device(self) -> Device:
        return _device_of(self._core.device)

    @property
    def path(self) -> str:
        """The family of kernels in use. Exact results do not depend on it."""
        return self._core.path

    @property
    def int_ptr(self) -> int:
        """The `cl_command_queue`."""
        if _core.cuda_device(self._core) is not None:
            raise UsageError("queue: it is on CUDA, not on OpenCL")
        return self._core.int_ptr

    def usage(self) -> Usage:
        """Memory taken and programs compiled so far."""
        return Usage(*self._core.usage())

    def finish(self) -> None:
        """Waits for everything enqueued so far, and raises the earliest error that nobody has seen."""
        self._core.finish()

    def trim(self) -> None:
        """Gives pooled memory back to the device."""
        self._known_events.clear()
        self._core.trim()

    def to_pyopencl(self) -> pyopencl.CommandQueue:
        """The same queue, for PyOpenCL."""
        import pyopencl

        queue = pyopencl.CommandQueue.from_int_ptr(self.int_ptr)
        vars(queue)["_cltally"] = self
        return queue

    def __enter__(self) -> Queue:
        _entered.set((*_entered.get(), self))
        return self

    def __exit__(self, *exception: object) -> None:
        _entered.set(_entered.get()[:-1])

    def __repr__(self) -> str:
        return f"<cltally.Queue on {self.device.name}, path {self.path}>"


QueueLike: TypeAlias = "Queue | pyopencl.CommandQueue | None"

_entered: ContextVar[tuple[Queue, ...]] = ContextVar("cltally queues", default=())
_default: Queue | None = None
_opening = threading.Lock()
# The queues of our own making. Closing one waits for its work.
_opened: weakref.WeakValueDictionary[int, Queue] = weakref.WeakValueDictionary()
#: The queues on other libraries' CUDA streams. A key starts with the library, the device and the stream.
stream_queues: dict[tuple[Any, ...], Queue] = {}
#: During a call on such tensors, that of their current stream.
tensors_queue: ContextVar[Queue | None] = ContextVar("cltally tensors' queue", default=None)
#: Those with a call since `finish()`. The owner of another may have destroyed its stream.
unfinished_queues: set[Queue] = set()
_MOST_STREAMS = 256
# For each library and device in use, what gives the queue of its current stream.
_current_queues: dict[tuple[Any, ...], Callable[[int], Queue]] = {}


def devices() -> list[Device]:
    """Every usable device, best first."""
    return [_device_of(fields) for fields in _core.devices()]


def current_queue() -> Queue:
    """The queue of the innermost `with queue:`, or else one on the default device."""
    entered = _entered.get()
    return entered[-1] if entered else _default or _open_default()


def finish() -> None:
    """Waits for `current_queue()` and for calls on CUDA tensors, and raises an error that nobody has seen."""
    if _entered.get() or _default or not stream_queues:
        current_queue()._core.finish()
    finish_streams()


def borrow_stream(
    key: tuple[Any, ...], allocate: Callable[..., Any], serves_graphs: bool, current: Callable[[int], Queue]
) -> Queue:
    """Adds a queue to `stream_queues`. `current` gives that of a device's current stream."""
    _, device, stream, *_ = key
    queue = Queue.__new__(Queue)
    queue._known_events = {}
    queue._core = _core.cuda_queue(stream, device, allocate, serves_graphs)
    if len(stream_queues) >= _MOST_STREAMS and not _core.is_capturing(queue._core):
        stream_queues.clear()
        finish_streams()
    _current_queues[key[:2]] = current
    return stream_queues.setdefault(key, queue)


def start_call(queue: Queue) -> None:
    """On a borrowed stream. Reading a tensor cannot raise an earlier call's error, so this does."""
    _core.poll_errors(queue._core)
    unfinished_queues.add(queue)


def finish_streams() -> None:
    # A graph is replayed on the current stream, which may have had no call.
    current = [find(device) for (_, device), find in list(_current_queues.items())]
    for queue in {*current, *unfinished_queues}:
        unfinished_queues.discard(queue)
        try:
            queue.finish()
        except BaseException:
            unfinished_queues.add(queue)
            raise


def queue_of(queue: QueueLike) -> Queue:
    if queue is None:
        return current_queue()
    return queue if isinstance(queue, Queue) else getattr(queue, "_cltally", None) or Queue(queue)


def _device_of(fields: tuple[Any, ...]) -> Device:
    name, vendor, platform, driver, kind, units, memory, paths, handle = fields
    return Device(name, vendor, platform, driver, kind, units, memory, tuple(paths), handle)


def _open_default() -> Queue:
    global _default
    with _opening:
        if _default is None:
            _default = Queue()
        return _default


def _leave_open(finish_at_exit: bool) -> None:
    for borrowed in stream_queues.values():
        _core.never_close(borrowed._core, False)
    for reference in _opened.valuerefs():
        if (queue := reference()) is not None:
            _core.never_close(queue._core, finish_at_exit)


@atexit.register
def _at_exit() -> None:
    # After an uncaught Ctrl-C, Python ends by that signal, which no driver's clean-up precedes.
    is_interrupted = isinstance(getattr(sys, "last_value", None), KeyboardInterrupt) and not hasattr(
        sys, "ps1"
    )
    _leave_open(finish_at_exit=not is_interrupted)
    # A tensor cannot raise an error when it is read, so this is the last chance to tell of one.
    if not is_interrupted:
        finish_streams()


def _after_fork() -> None:
    global _opening
    _opening = threading.Lock()
    _leave_open(finish_at_exit=False)
    _current_queues.clear()
    unfinished_queues.clear()
    stream_queues.clear()


os.register_at_fork(after_in_child=_after_fork)
