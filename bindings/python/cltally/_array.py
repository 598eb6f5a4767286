"""Device arrays."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core, _dlpack
from ._dtypes import DType, type_of
from ._errors import BadIndexError, OverflowError
from ._queue import Queue

if TYPE_CHECKING:
    import pyopencl.array

    from ._views import View

Shape: TypeAlias = tuple[int, ...]
#: By `cl_mem`, PyOpenCL's objects whose end frees memory that a reference to the buffer does not keep: a
#: pool's block, or a buffer over a host array.
Owners: TypeAlias = dict[int, Any]


class Writes:
    """What the views of one buffer share, so that each waits for what was written through another."""

    __slots__ = ("latest", "owners", "pyopencl_events")

    def __init__(self) -> None:
        self.latest: _core.Event | None = None
        # The very list that a PyOpenCL array over the buffer has as `events`.
        self.pyopencl_events: list[Any] | None = None
        self.owners: Owners = {}

    def events(self) -> list[Any]:
        if self.pyopencl_events is not None:
            return self.pyopencl_events
        return [] if self.latest is None else [self.latest]

    def record(self, event: _core.Event, queue: Queue) -> None:
        """The call behind `event` has waited for `events()`."""
        if self.pyopencl_events is None:
            self.latest = event
        else:
            from ._pyopencl import replace_events

            replace_events(self.pyopencl_events, event, queue)


class Array:
    """A contiguous array on a device. `asarray`, `empty`, `zeros` and the operations make them.

    One that a call returns remembers that call: reading it waits, and raises the call's `BadIndexError`.
    """

    __slots__ = ("_core", "_known", "_unwritten", "_writes", "dtype", "queue", "shape")

    def __init__(self, queue: Queue, core: _core.Array, shape: Shape, dtype: DType) -> None:
        self.queue = queue
        self.shape = shape
        self.dtype = dtype
        self._core = core
        self._writes: Writes | None = None
        # `_core` as it was before the array served as `out`.
        self._unwritten: _core.Array | None = None
        # An event among `_writes` that `_core` waits for by itself.
        self._known: _core.Event | None = None

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def get(self) -> Any:
        """Waits, and copies to a NumPy array; or to a NumPy scalar if there are no dimensions."""
        host = np.empty(self.shape, self.dtype)
        self._await(self._core.read, host)
        return host if host.ndim else host[()]

    def wait(self) -> None:
        """Waits for the calls that write the array, and raises their `BadIndexError`."""
        self._await(self._core.wait)

    def reshape(self, *shape: SupportsIndex | Sequence[SupportsIndex]) -> Array:
        """A view with another shape, in which one length may be -1."""
        placeholder = np.broadcast_to(np.empty((), "V0"), self.size)
        return self._view(self._core, placeholder.reshape(*shape).shape)  # type: ignore[arg-type]

    def ravel(self) -> Array:
        """A view with one dimension."""
        return self._view(self._core, (self.size,))

    def to_pyopencl(self) -> pyopencl.array.Array:
        """A PyOpenCL view of the same memory. It waits for the device, so that no error is lost."""
        from ._pyopencl import plain_view

        self.wait()
        return plain_view(self, self.queue.to_pyopencl())

    @property
    def T(self) -> View:
        """A `View` with the axes in reverse order."""
        return self._strided().T

    def transpose(self, *axes: Any) -> View:
        """A `View` with the axes in another order, as NumPy's `transpose`."""
        return self._strided().transpose(*axes)

    def __getitem__(self, key: Any) -> Any:
        """One row, or consecutive rows, as an `Array`; any other integers and slices give a `View`."""
        picks_rows = key.step in (None, 1) if type(key) is slice else hasattr(key, "__index__")
        if not picks_rows:
            return self._strided()[key]
        row_size, every_row = math.prod(self.shape[1:]), range(len(self))
        try:
            rows = every_row[key]
        except IndexError:
            raise IndexError(f"index {key} is out of bounds for axis 0 with size {len(self)}") from None
        if isinstance(rows, int):
            return self._view(self._core.slice(rows * row_size, row_size), self.shape[1:])
        part = self._core.slice(rows.start * row_size, len(rows) * row_size)
        return self._view(part, (len(rows), *self.shape[1:]))

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of an array with no dimensions")
        return self.shape[0]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a device array cannot reach NumPy without a copy")
        return np.asarray(self.get(), dtype)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """Waits, and shares memory that is on CUDA. Of OpenCL's, other libraries get a copy on the host."""
        return _dlpack.exported(self, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.device_of(self)

    def __bool__(self) -> bool:
        return bool(self.get())

    def __float__(self) -> float:
        return float(self.get())

    def __int__(self) -> int:
        return int(self.get())

    def __index__(self) -> int:
        return operator.index(self.get())

    def __eq__(self, other: object) -> Any:
        """Compares on the host."""
        return self.get() == other

    def __ne__(self, other: object) -> Any:
        return self.get() != other

    def __lt__(self, other: object) -> Any:
        return self.get() < other

    def __le__(self, other: object) -> Any:
        return self.get() <= other

    def __gt__(self, other: object) -> Any:
        return self.get() > other

    def __ge__(self, other: object) -> Any:
        return self.get() >= other

    def __format__(self, specification: str) -> str:
        return format(self.get(), specification) if specification else str(self)

    def __str__(self) -> str:
        return repr(self) if self.shape else str(self.get())

    def __repr__(self) -> str:
        if not self.shape:
            return f"<cltally.Array {self} of {self.dtype} on {self.queue.device.name}>"
        return f"<cltally.Array {self.shape} of {self.dtype} on {self.queue.device.name}>"

    def _lasting(self) -> Array:
        """Itself, in a form that the caller may keep."""
        return self

    def _strided(self) -> View:
        from ._views import View

        return View(self)

    def _shared(self) -> Writes:
        if self._writes is None:
            self._writes = Writes()
        return self._writes

    def _view(self, core: _core.Array, shape: Shape) -> Array:
        view = Array(self.queue, core, shape, self.dtype)
        view._writes = self._shared()
        return view

    def _was_written(self, event: _core.Event, result: _core.Array | None) -> None:
        self._shared().record(event, self.queue)
        if result is not None:
            self._unwritten = self._unwritten or self._core
            self._core = result
            self._known = event

    def _await(self, action: Callable[..., None], *arguments: object) -> None:
        if self._writes is not None:
            for event in self._writes.events():
                if event is not self._known:
                    event.wait()
        try:
            action(*arguments)
        except (BadIndexError, OverflowError):
            # An `out` reports an error once, and can then be read and added to again.
            self._core = self._unwritten or self._core
            self._known = None
            raise


class Small(Array):
    """What `fetch(source)` reads, such as a sum. It becomes a buffer only if a call needs one."""

    __slots__ = ("_source", "_fetch", "_is_stored")

    def __init__(
        self,
        queue: Queue,
        fetch: Callable[[Any], Any],
        shape: Shape,
        dtype: DType,
        source: Any = None,
        is_stored: bool = False,
    ) -> None:
        self.queue = queue
        self.shape = shape
        self.dtype = dtype
        self._writes = self._unwritten = self._known = None
        self._fetch: Callable[[Any], Any] | None = fetch
        self._is_stored = is_stored
        self._source = source

    def __getattr__(self, name: str) -> _core.Array:
        if name != "_core":
            raise AttributeError(f"'Array' object has no attribute {name!r}")
        self._core = _core.Array.copy(self.queue._core, type_of(self.dtype), np.asarray(self.get()))
        self._fetch = None
        return self._core

    def get(self) -> Any:
        return super().get() if self._fetch is None else self._fetch(self._source)

    def wait(self) -> None:
        self.get()


class Kept(Array):
    """A column of a selection. Its length stays on the device until something needs it."""

    __slots__ = ("_source", "_resolve")

    def __init__(self, queue: Queue, resolve: Callable[[], _core.Array], dtype: DType, source: Any) -> None:
        self.queue = queue
        self.dtype = dtype
        self._writes = self._unwritten = self._known = None
        self._resolve = resolve
        self._source = source

    def __getattr__(self, name: str) -> Any:
        if name not in ("_core", "shape"):
            raise AttributeError(f"'Array' object has no attribute {name!r}")
        self._core = self._resolve()
        self.shape = (self._core.size,)
        return getattr(self, name)


def event_of(array: Array) -> _core.Event | None:
    """That of the call that made the array, without waiting for it."""
    source = array._source if isinstance(array, Small | Kept) else array._core
    return None if source is None else source.event
