"""Other libraries' tensors at the door of every public function.

On the way in, a host tensor becomes a NumPy array and a CUDA tensor an `Array` or a `View`, with no copy.
On the way out, results become that library's tensors. So no operation needs to know of them.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from . import _core
from ._array import Array, Small
from ._call import Composite
from ._errors import UsageError
from ._frameworks import Framework, framework_of
from ._lent import Lent, LentView, copy_of
from ._queue import Queue, start_call, tensors_queue
from ._results import Extremum, Summary
from ._selection import Selection

P = ParamSpec("P")
T = TypeVar("T")

# Longer or deeper lists hold data, not operands.
_MOST_OPERANDS, _DEEPEST_NEST = 256, 2
_CONTAINERS = (tuple, list, dict)
_RESULTS = (Array, Small)
# The types of arguments that neither are tensors nor hold any.
_plain: set[type] = set()
#: The types of tensors met so far.
frameworks: dict[type, Framework] = {}


def takes_tensors(function: Callable[P, T], gives_tensors: bool = True) -> Callable[P, T]:
    @wraps(function)
    def door(*args: Any, **kwargs: Any) -> Any:
        for each in args:
            if type(each) not in _plain:
                return Exchange().run(function, args, kwargs, gives_tensors)
        if kwargs:
            for each in kwargs.values():
                if type(each) not in _plain:
                    return Exchange().run(function, args, kwargs, gives_tensors)
        return function(*args, **kwargs)

    return door


class Exchange:
    """The tensors of one call."""

    __slots__ = ("_device", "_framework", "_given", "_queue")

    def __init__(self) -> None:
        # Whose tensors the results are, and for CUDA tensors their device and their stream's queue.
        self._framework: Framework | None = None
        self._device: int | None = None
        self._queue: Queue | None = None
        # The stand-ins, each with its tensor.
        self._given: list[tuple[Any, Any]] = []

    def run(self, function: Callable[..., Any], args: Any, kwargs: Any, gives_tensors: bool) -> Any:
        args = [each if type(each) in _plain else self._take(each) for each in args]
        if kwargs:
            for name, each in kwargs.items():
                if type(each) not in _plain:
                    kwargs[name] = self._take(each)
        queue = self._queue
        if queue is None:
            result = function(*args, **kwargs)
            if self._framework is None:
                return result
        else:
            start_call(queue)
            outer = tensors_queue.set(queue)
            try:
                result = function(*args, **kwargs)
            finally:
                tensors_queue.reset(outer)
            # The usual case is kept short, because every small call pays for it.
            if gives_tensors and type(result) in _RESULTS:
                return self._tensor_of(result)
        # A new Expression is among the arguments.
        if result is None and args and isinstance(args[0], Composite):
            self.give(args[0])
        return self.give(result) if gives_tensors else result

    def _take(self, argument: Any, depth: int = 0) -> Any:
        cls = type(argument)
        framework = frameworks.get(cls)
        if framework is None:
            if cls in _CONTAINERS:
                return self._take_all(argument, depth)
            if isinstance(argument, Composite):
                if hasattr(argument, "_exchange"):
                    self._join(argument._exchange)
                return argument
            framework = framework_of(cls)
            if framework is None:
                _plain.add(cls)
                return argument
            frameworks[cls] = framework
        stand_in = framework.take(argument, self._place)
        self._given.append((stand_in, argument))
        return stand_in

    def _take_all(self, items: Any, depth: int) -> Any:
        values = items.values() if type(items) is dict else items
        if len(items) > _MOST_OPERANDS or depth == _DEEPEST_NEST or _plain.issuperset(map(type, values)):
            return items
        taken = [self._take(each, depth + 1) for each in values]
        return dict(zip(items, taken, strict=True)) if type(items) is dict else type(items)(taken)

    def _join(self, earlier: Exchange) -> None:
        """Takes on the tensors of a fused input."""
        assert earlier._framework is not None
        self._place(earlier._framework, earlier._device)
        for stand_in, tensor in earlier._given:
            if isinstance(stand_in, Lent | LentView):
                if frameworks[type(tensor)].address(tensor) not in (None, stand_in.address):
                    raise UsageError(
                        "a tensor has new memory since it went into a fused input; make that again"
                    )
                self._given.append((stand_in, tensor))

    def _place(self, framework: Framework, device: int | None) -> Queue | None:
        if device is None:
            self._framework = self._framework or framework
        elif self._queue is None:
            self._framework, self._device, self._queue = framework, device, framework.queue(device)
        elif framework is not self._framework or device != self._device:
            framework.require_beside(device, self._queue)
        return self._queue

    def give(self, result: Any) -> Any:
        framework = self._framework
        assert framework is not None
        for stand_in, tensor in self._given:
            if result is stand_in:
                frameworks[type(tensor)].note_write(tensor)
                return tensor
        if isinstance(result, Array):
            return self._tensor_of(result)
        if isinstance(result, np.ndarray | np.generic):
            return framework.from_host(result) if self._device is None else result
        if isinstance(result, tuple | list) and not isinstance(result, Extremum | Summary):
            parts = [self.give(each) for each in result]
            return getattr(result, "_make", type(result))(parts)
        if isinstance(result, Composite):
            result._exchange = self
        elif isinstance(result, Selection):
            result._give = self.give
        return result

    def _tensor_of(self, array: Array) -> Any:
        framework = self._framework
        if framework is None or self._queue is None or framework.tensor_type is None:
            return array
        if type(array) is Small and array._is_stored:
            owner, first = _core.owner_of(array._source.record)
            first += array._source.first_byte
        else:
            owner, first = _core.owner_of(array._core)
        if type(owner) is framework.tensor_type:
            return framework.part(owner, first, array.shape, array.dtype)
        # The filled part of an `out`.
        for stand_in, tensor in self._given if owner is None else ():
            if type(stand_in) is Lent and 0 <= first - stand_in.address <= stand_in.nbytes - array.nbytes:
                theirs = frameworks[type(tensor)]
                theirs.note_write(tensor)
                skipped = (first - stand_in.address) // array.dtype.itemsize
                return theirs.part_of_out(tensor, skipped, array.size)
        # The caller's own Array as `out`.
        if array._unwritten is not None:
            return array
        return self._tensor_of(copy_of(self._queue, array._core, array.shape, array.dtype))
