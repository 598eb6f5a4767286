"""A short cut for a call on device arrays that is like earlier ones.

Checking arguments and working out types and shapes takes longer than a short kernel does. But the outcome
depends only on the options and on the operands' shapes and dtypes. So if a call came down to one `Call.run`
on its very operands, that is noted, and the next such call goes straight to the core.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import numpy as np

from . import _core
from ._array import Array, Small
from ._call import Run, runs
from ._errors import UsageError
from ._frameworks import Framework
from ._lent import Lent, LentView
from ._queue import start_call
from ._tensors import frameworks, takes_tensors
from ._views import View

_OPTIONS = {type(None), bool, int, str, type}
_INPUTS = (_core.Array, _core.Input)
_MOST_SIGNATURES, _MOST_AXES = 1024, 64


def with_repeats(function: Callable[..., Any]) -> Callable[..., Any]:
    """As `takes_tensors`, with the short cut. The steps of `function` must not depend on the data."""
    door = takes_tensors(function)
    known: dict[tuple[Any, ...], Repeat | None] = {}
    # Notes take time too, so they wait for a second call. With batches of varying length there may be none.
    seen: set[tuple[Any, ...]] = set()

    @wraps(function)
    def short_cut(*args: Any, **kwargs: Any) -> Any:
        given = (*args, *kwargs.values()) if kwargs else args
        signature: tuple[Any, ...] = (*kwargs,)
        for each in given:
            cls = type(each)
            if cls is Array:
                signature += cls, each.shape, each.dtype
            elif cls is View and type(each.base) is Array:
                signature += each._places, each.base.shape, each.dtype
            elif cls in frameworks:
                signature += cls, frameworks[cls].signature(each)
            elif cls in _OPTIONS or isinstance(each, np.dtype) or (cls is tuple and _are_integers(each)):
                signature += cls, each
            else:
                return door(*args, **kwargs)
        repeat = known.get(signature)
        if repeat is not None:
            try:
                result = repeat.run(given)
                if result is not None:
                    return result
            except UsageError:
                # Nothing has run. The long way raises it with the caller's names.
                pass
        elif signature not in seen:
            if len(seen) >= _MOST_SIGNATURES:
                seen.clear()
                known.clear()
            seen.add(signature)
        elif signature not in known:
            return takes_tensors(_noting(function, given, known, signature))(*args, **kwargs)
        return door(*args, **kwargs)

    return short_cut


def _are_integers(items: tuple[Any, ...]) -> bool:
    return len(items) <= _MOST_AXES and {int}.issuperset(map(type, items))


def _noting(
    function: Callable[..., Any], given: Sequence[Any], known: dict[Any, Repeat | None], signature: Any
) -> Callable[..., Any]:
    def note(*args: Any, **kwargs: Any) -> Any:
        stand_ins = (*args, *kwargs.values())
        # An `out` changes its core.
        cores: dict[int, Any] = {
            place: each._core for place, each in enumerate(stand_ins) if isinstance(each, Array)
        }
        made: list[Run] = []
        outer = runs.set(made)
        try:
            result = function(*args, **kwargs)
        finally:
            runs.reset(outer)
        for place, each in enumerate(stand_ins):
            if isinstance(each, View):
                cores[place], each._noted = each._noted, None
        known[signature] = _repeat_of(made[0], given, stand_ins, cores, result) if len(made) == 1 else None
        return result

    return note


def _repeat_of(
    run: Run, given: Sequence[Any], stand_ins: Sequence[Any], cores: dict[int, Any], result: Any
) -> Repeat | None:
    kinds = {Array if type(given[place]) is View else type(given[place]) for place in cores}
    if not isinstance(result, Array) or len(kinds) != 1:
        return None
    # A tensor on the host may be an option, such as the axis, and its signature lacks its value.
    if any(isinstance(each, np.ndarray) for each in stand_ins):
        return None
    # A struct's name may change.
    if any(each.dtype.names for each in (result, *[stand_ins[place] for place in cores])):
        return None
    places = {id(core): place for place, core in cores.items()}
    inputs = {slot: id(each) for slot, each in enumerate(run.arguments) if type(each) in _INPUTS}
    # With one array in two places, there is no telling which is which.
    if len(places) != len(cores) or set(inputs.values()) != set(places):
        return None
    slots = [(slot, places[core]) for slot, core in inputs.items()]
    out = next((place for place in cores if stand_ins[place] is result), None)
    is_stored = type(result) is Small and result._is_stored and result._source is run.result
    if out is None and not (is_stored or (type(result) is Array and result._core is run.result)):
        return None
    first = slots[0][1]
    if not isinstance(stand_ins[first], Lent | LentView):
        return Repeat(run, slots, out, result)
    framework = frameworks[type(given[first])]
    if framework.tensor_type is None or (out is None and _core.owner_of(_memory(run.result))[0] is None):
        return None
    return TensorRepeat(run, slots, out, result, framework, stand_ins)


def _memory(made: Any) -> Any:
    return made if type(made) is _core.Array else made.record


class Repeat:
    """A run of the core, with a slot among its arguments for each of the caller's that is an array."""

    def __init__(self, run: Run, slots: list[tuple[int, int]], out: int | None, result: Array) -> None:
        self.operation = run.operation
        self.arguments = [None if type(each) in _INPUTS else each for each in run.arguments]
        self.slots = slots
        self.out = out
        self.shape, self.dtype = result.shape, result.dtype
        self.fetch = result._fetch if type(result) is Small else None

    def run(self, given: Sequence[Any]) -> Any:
        """None if these arrays need more care."""
        arguments, after = self.arguments.copy(), []
        first = given[self.slots[0][1]]
        queue = (first.base if type(first) is View else first).queue
        for slot, place in self.slots:
            array = given[place]
            if type(array) is View:
                layout, array = array._places.layout, array.base
                arguments[slot] = _core.view(array._core, layout)
            else:
                arguments[slot] = array._core
            writes = array._writes
            if array.queue is not queue:
                return None
            if writes is not None:
                if writes.owners or writes.pyopencl_events is not None:
                    return None
                after += writes.events()
        made = self.operation(queue._core, *arguments, after)
        if self.out is not None:
            given[self.out]._was_written(made.event, made)
            return given[self.out]
        if self.fetch is None:
            return Array(queue, made, self.shape, self.dtype)
        return Small(queue, self.fetch, self.shape, self.dtype, made, is_stored=True)


def _reach_of(tensor: Lent | LentView) -> tuple[_core.Type, int, int, _core.Layout | None]:
    """The type and number of the elements that it reaches, their bytes ahead of its first, and its layout."""
    if isinstance(tensor, Lent):
        return tensor._core.type, tensor._core.size, 0, None
    reached = tensor.base
    return reached._core.type, reached._core.size, tensor.address - reached.address, tensor._layout()


class TensorRepeat(Repeat):
    def __init__(
        self,
        run: Run,
        slots: list[tuple[int, int]],
        out: int | None,
        result: Array,
        framework: Framework,
        stand_ins: Sequence[Any],
    ) -> None:
        super().__init__(run, slots, out, result)
        self.framework = framework
        self.device: Any = _core.cuda_device(result.queue._core)
        self.tensors = [(slot, place, *_reach_of(stand_ins[place])) for slot, place in slots]

    def run(self, given: Sequence[Any]) -> Any:
        framework, arguments = self.framework, self.arguments.copy()
        queue = framework.queue(self.device)
        start_call(queue)
        for slot, place, element, size, before, layout in self.tensors:
            array = _core.cuda_array(queue._core, element, framework.address(given[place]) - before, size)
            arguments[slot] = array if layout is None else _core.view(array, layout)
        made = self.operation(queue._core, *arguments, [])
        if self.out is not None:
            framework.note_write(given[self.out])
            return given[self.out]
        if self.fetch is None:
            owner, first = _core.owner_of(made)
            return framework.part(owner, first, self.shape, self.dtype)
        owner, first = _core.owner_of(made.record)
        return framework.part(owner, first + made.first_byte, self.shape, self.dtype)
