"""One call: the queue that it runs on, its operands as the core wants them, and where its results go."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from . import _core
from ._array import Array, Owners, Shape, Small
from ._checks import require_integers, require_positions, require_writable
from ._conversion import host_array
from ._dtypes import DType, native, type_of
from ._errors import VALUES_ARE_X, Names, UsageError, respell
from ._host import host_input, index_data, is_plain, read_into
from ._queue import Queue, current_queue, tensors_queue
from ._strided import counted, span_of

if TYPE_CHECKING:
    from typing_extensions import TypeVarTuple, Unpack

    Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")

#: Host data that NumPy accepts, an `Array`, a PyOpenCL array or an `Input`.
Data: TypeAlias = Any
#: A NumPy array or scalar, an `Array` or a PyOpenCL array, as the operands were.
Result: TypeAlias = Any

CoreInput: TypeAlias = _core.Array | _core.Input
Operand: TypeAlias = tuple[CoreInput, Shape, DType]


class Composite:
    """Something made of operands, which a call converts when it runs."""

    __slots__ = ("_exchange", "_operands")
    _operands: tuple[Data, ...]
    #: Set if it is made of another library's tensors: the Exchange that took them.
    _exchange: Any

    def _drops(self) -> bool:
        """Whether it may make elements absent that its operands have."""
        return False

    def _stored(self, queue: Queue, argument: str) -> Array:
        raise TypeError(f"{argument}: it must be an array; asarray() makes one of a fused input")

    def _build(self, call: Call, argument: str) -> Operand:
        raise TypeError(f"{argument}: it must be an array, not an {type(self).__name__}")


class Strided(Composite):
    """Elements of `base`, in a layout of their own."""

    __slots__ = ("base",)
    base: Data

    def _layout(self) -> _core.Layout:
        raise NotImplementedError


class Run(NamedTuple):
    operation: Callable[..., Any]
    arguments: tuple[Any, ...]
    result: Any


#: Set while `_repeats.py` takes notes.
runs: ContextVar[list[Run] | None] = ContextVar("cltally runs", default=None)

# Copying a shorter host array is quicker than compiling for its strides. A longer one is streamed.
_VIEWED_SIZES = range(1 << 14, 1 << 28)

EVERYWHERE = _core.Expression.of("1", [], "")

HOST, OWN, PYOPENCL, COMPOSITE = range(4)
_kinds: dict[type, int] = {}
# The module _pyopencl, once it is needed.
_bridge: Any = None


def _load_bridge() -> Any:
    global _bridge
    from . import _pyopencl

    _bridge = _pyopencl
    return _bridge


def kind_of(operand: Data) -> int:
    cls = type(operand)
    if cls in _kinds:
        return _kinds[cls]
    kind = OWN if issubclass(cls, Array) else COMPOSITE if issubclass(cls, Composite) else HOST
    if "pyopencl.array" in sys.modules and issubclass(cls, sys.modules["pyopencl.array"].Array):
        _load_bridge()
        kind = PYOPENCL
    _kinds[cls] = kind
    return kind


class Call:
    """Use it in a `with`. Convert the inputs first, then the outputs.

    `names` has the caller's names for the core's arguments, where they differ. Errors then use them.
    """

    __slots__ = (
        "_borrowed", "_host_out", "_names", "_new_out", "_pyopencl_queue", "after", "core", "home",
        "is_fused", "may_be_absent", "may_fail", "owners", "queue",
    )  # fmt: skip

    def __init__(self, *operands: Data, queue: Queue | None = None, names: Names = VALUES_ARE_X) -> None:
        self._names = names
        #: Where the results go: HOST, OWN or PYOPENCL.
        self.home = HOST
        self.is_fused = False
        #: Whether an input may have absent elements.
        self.may_be_absent = False
        #: Whether the device might find a bad index.
        self.may_fail = False
        self.after: list[Any] = []
        self.owners: Owners = {}
        self._host_out: Data = None
        self._new_out: Data = None
        self._borrowed: list[NDArray[Any]] = []
        self._pyopencl_queue: Any = None
        found = self._survey(operands)
        if self._pyopencl_queue is not None:
            found = self._pyopencl_queue.__dict__.get("_cltally") or Queue(self._pyopencl_queue)
        self.queue: Queue = queue or tensors_queue.get() or found or current_queue()
        self.core = self.queue._core

    def __enter__(self) -> Call:
        return self

    def __exit__(self, raised: object, error: object, traceback: object) -> None:
        if self.owners:
            _core.hold(self.core, self.owners)
        if raised is None:
            return
        if isinstance(error, UsageError):
            respell(error, self._names)
        # Kernels may still be using host memory that is about to be freed.
        if self._borrowed:
            _core.hold(self.core, self._borrowed)
            # Ctrl-C waits only for work that would go on to change the caller's array.
            if raised is not KeyboardInterrupt or self._host_out is not self._new_out:
                self.core.wait()

    @property
    def is_on_host(self) -> bool:
        """Whether every operand is plain host data, which the core can stream."""
        return self.home == HOST and not self.is_fused

    def _survey(self, operands: tuple[Data, ...]) -> Queue | None:
        queue = None
        for operand in operands:
            if operand is None:
                continue
            kind = _kinds.get(type(operand)) or kind_of(operand)
            if kind == OWN:
                self.home = self.home or OWN
                queue = queue or operand.queue
            elif kind == PYOPENCL:
                self.home = PYOPENCL
                if self._pyopencl_queue is None:
                    self._pyopencl_queue = operand.queue
            elif kind == COMPOSITE:
                self.is_fused = True
                self.may_be_absent |= operand._drops()
                inner = self._survey(operand._operands)
                queue = queue or inner
        return queue

    def deliver_to_pyopencl(self, queue: Any) -> None:
        """For a call whose operands are not arrays."""
        _load_bridge()
        self.home, self._pyopencl_queue = PYOPENCL, queue

    def run(
        self,
        operation: Callable[[_core.Queue, Unpack[Arguments], list[Any]], T],
        *arguments: Unpack[Arguments],
        has_known_size: bool = True,
    ) -> T:
        """Starts an operation of the core's, which takes the queue first and the wait list last."""
        result = operation(self.core, *arguments, self.after)
        if has_known_size and (noted := runs.get()) is not None:
            noted.append(Run(operation, arguments, result))
        return result

    # Inputs

    def input(self, operand: Data, argument: str) -> Operand:
        kind = _kinds.get(type(operand)) or kind_of(operand)
        if kind == OWN:
            self.may_fail = True
            return self._own(operand), operand.shape, operand.dtype
        if kind == PYOPENCL:
            # A result of ours that PyOpenCL has not used.
            own = operand.__dict__.get("_own")
            if own is not None:
                self.may_fail |= operand._may_fail
                return self._own(own), operand.shape, operand.dtype
            _bridge.add_waits(self.after, operand.events, self.queue)
            core = _bridge.whole(self.core, operand, argument, self.owners)
            if core is None:
                return _core.view(*self._span(operand, argument)), operand.shape, operand.dtype
            return core, operand.shape, operand.dtype
        if kind == COMPOSITE:
            built: Operand = operand._build(self, argument)
            return built
        array = host_array(operand, argument)
        array = np.asarray(array, native(array.dtype), order="C")
        element = type_of(array.dtype, argument)
        if self.home != HOST:
            if _core.is_capturing(self.core):
                raise UsageError(
                    f"{argument}: a CUDA graph cannot capture host data; move it to the device first"
                )
            # The call will return before the device is done, and the caller may then change the data.
            return _core.Array.copy(self.core, element, array), array.shape, array.dtype
        self._borrowed.append(array)
        return _core.Array.borrow(self.core, element, array), array.shape, array.dtype

    def can_view(self, operand: Data) -> bool:
        """Whether it is a strided host array that is better read as it lies than copied into C order."""
        if type(operand) is not np.ndarray or operand.flags.c_contiguous or operand.size not in _VIEWED_SIZES:
            return False
        if not operand.dtype.isnative or any(stride % operand.itemsize for stride in operand.strides):
            return False
        is_in_place = self.home == HOST and self.queue.device.kind == "cpu" and operand.flags.aligned
        size = span_of(operand, "x").size
        return (is_in_place or size <= 2 * operand.size) and size * operand.itemsize < 1 << 30

    def terms(self, operand: Data, argument: str) -> Operand:
        """An input of a reduction or a scan, which follow strides at full speed."""
        if not self.can_view(operand):
            return self.input(operand, argument)
        span = span_of(operand, argument)
        lowest = operand[tuple([slice(None, None, -1 if stride < 0 else 1) for stride in operand.strides])]
        stored, _, dtype = self.input(as_strided(lowest, (span.size,), (operand.itemsize,)), argument)
        return _core.view(stored, span.layout), operand.shape, dtype

    def chunk(self, operand: Data, argument: str) -> tuple[CoreInput | _core.HostInput, Shape, DType]:
        """An input for an accumulator, which takes host data as it is and has no wait list."""
        if kind_of(operand) == HOST:
            return host_input(operand, argument)
        converted = self.input(operand, argument)
        self.wait_for_operands()
        return converted

    def wait_for_operands(self) -> None:
        for event in self.after:
            event.wait()

    def array(self, operand: Data, argument: str) -> tuple[_core.Array, Shape, DType]:
        """An input that kernels can address."""
        if kind_of(operand) == COMPOSITE:
            operand = operand._stored(self.queue, argument)
        core, shape, dtype = self.input(operand, argument)
        return core if isinstance(core, _core.Array) else self.evaluate(core, shape), shape, dtype

    def evaluate(self, core: CoreInput, shape: Shape) -> _core.Array:
        """Stores an input, and waits. It must have no absent elements."""
        size = math.prod(shape)
        stored = self.run(_core.select, counted(size, "0"), EVERYWHERE, [(core, None)], None).kept(0)
        if stored.size != size:
            raise UsageError(
                f"x: {size - stored.size} of its elements are absent, and an array has no place for that; "
                'select(x, "1") leaves them out'
            )
        return stored

    def _own(self, array: Array) -> _core.Array:
        writes = array._writes
        if writes is not None:
            self.owners |= writes.owners
            if writes.pyopencl_events is None:
                self.after += writes.events()
            else:
                (_bridge or _load_bridge()).add_waits(self.after, writes.pyopencl_events, self.queue)
        return array._core

    def _span(self, array: Any, argument: str) -> tuple[_core.Array, _core.Layout]:
        """The memory that a PyOpenCL array reaches, and where in that its elements lie."""
        span = span_of(array, argument)
        first_byte = array.offset - span.before * array.dtype.itemsize
        return _bridge.elements(self.core, array, first_byte, span.size, argument), span.layout

    # Outputs

    def output(self, out: Data, shape: Shape | None = None, add: bool = False) -> _core.Array | None:
        """Where the core is to write. `result` or `written` must follow."""
        if out is None:
            return None
        kind = _kinds.get(type(out)) or kind_of(out)
        if kind == OWN:
            core = self._own(out)
        elif kind == PYOPENCL:
            core = _bridge.whole(self.core, out, "out", self.owners)
            if core is None:
                raise UsageError("out: a device array must be contiguous, in C order")
            _bridge.add_waits(self.after, out.events, self.queue)
        elif isinstance(out, Strided):
            raise UsageError("out: only a reduction or a scan along axes can write to a strided view")
        else:
            core = self._host_output(out, add)
        self._require_shape(out, shape)
        return core

    def strided_output(
        self, out: Data, shape: Shape | None
    ) -> tuple[_core.Array | None, _core.Layout | None]:
        """As `output`, for a call that can write through a layout."""
        if isinstance(out, Strided):
            placed = self.output(out.base), out._layout()
        elif kind_of(out) == PYOPENCL and _bridge.whole(self.core, out, "out", self.owners) is None:
            _bridge.add_waits(self.after, out.events, self.queue)
            placed = self._span(out, "out")
        else:
            return self.output(out, shape), None
        self._require_shape(out, shape)
        return placed

    def _require_shape(self, out: Data, shape: Shape | None) -> None:
        if shape is not None and out.shape != shape:
            raise UsageError(f"out: its shape is {out.shape}, but the result's is {shape}")

    def _host_output(self, out: Data, add: bool) -> _core.Array:
        require_writable(out)
        element = type_of(native(out.dtype), "out")
        if is_plain(out) and not any(np.may_share_memory(out, other) for other in self._borrowed):
            self._borrowed.append(out)
            self._host_out = out
            return _core.Array.output_over(self.core, element, out, add)
        if add:
            return _core.Array.copy(self.core, element, np.asarray(out, native(out.dtype), order="C"))
        return _core.Array(self.core, element, out.size)

    def new_output(self, out: Data, shape: Shape, dtype: DType) -> Data:
        """`out`, or for host data a new NumPy array, which a CPU device then fills with no copy."""
        if out is None and self.home == HOST:
            out = self._new_out = np.empty(shape, dtype)
        return out

    def result(self, core: _core.Array, shape: Shape, dtype: DType, out: Data = None) -> Result:
        if out is None:
            if self.home == OWN:
                return Array(self.queue, core, shape, dtype)
            if self.home == PYOPENCL:
                return self.wrapped(Array(self.queue, core, shape, dtype))
            host = np.empty(shape, dtype)
            core.read(host)
            return host if shape else host[()]
        if isinstance(out, np.ndarray):
            read_into(out, core)
        else:
            self.written(out.base if isinstance(out, Strided) else out, core.event, core)
        return out

    def written(self, out: Data, event: _core.Event, result: _core.Array | None = None) -> None:
        """Tells a device array of the call that writes it."""
        if isinstance(out, Array):
            out._was_written(event, result)
            return
        _bridge.replace_events(out.events, event, self.queue)
        # PyOpenCL's array has no place for an error.
        if self.may_fail and result is not None:
            result.wait()

    def small(
        self,
        fetch: Callable[[Any], Any],
        shape: Shape,
        dtype: DType,
        source: Any = None,
        is_stored: bool = False,
    ) -> Result:
        """A result that `fetch` reads from `source`, a future.

        `is_stored` says that `fetch` only reads the number in that future's record, so that a tensor
        can be made of the record without waiting.
        """
        if self.home == HOST:
            return fetch(source)
        return self.wrapped(Small(self.queue, fetch, shape, dtype, source, is_stored))

    def wrapped(self, own: Array) -> Result:
        if self.home != PYOPENCL:
            return own
        if self._pyopencl_queue is None:
            self._pyopencl_queue = self.queue.to_pyopencl()
        return _bridge.result_of(own, self._pyopencl_queue, self.may_fail)

    def index(self, operand: Data, argument: str) -> Operand:
        """An input of integers."""
        converted = self.input(index_data(operand), argument)
        require_integers(converted[2], argument)
        return converted

    def positions(self, operand: Data, argument: str) -> _core.Array:
        """An array of places in another."""
        array, _, dtype = self.array(index_data(operand), argument)
        require_positions(dtype, argument)
        self.may_fail = True
        return array
