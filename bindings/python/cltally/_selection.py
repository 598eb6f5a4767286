"""Results whose number the device decides."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _core
from ._array import Array, Kept
from ._call import HOST, Call, Data, Result
from ._dtypes import DType, native
from ._errors import CapacityError, UsageError
from ._host import read_into
from ._inputs import Input, take


class Selection:
    """The results of a call that had a capacity: the first ones, and how many there are in all."""

    __slots__ = ("_call", "_core", "_dtypes", "_give", "_outs")

    def __init__(
        self, call: Call, core: _core.Selection, dtypes: Sequence[DType], outs: Sequence[Data]
    ) -> None:
        self._call = call
        self._core = core
        self._dtypes = dtypes
        self._outs = outs
        # Makes a result the kind of tensor that the operands were.
        self._give: Callable[[Any], Any] = _unchanged
        if call.home == HOST:
            core.needed()
        for column, out in enumerate(outs):
            if isinstance(out, np.ndarray):
                kept = core.kept(column)
                read_into(out[: kept.size], kept)
            elif out is not None:
                call.written(out, core.event)

    @property
    def needed(self) -> int:
        """How many results there are, whether or not they fit. It waits for the device."""
        return self._core.needed()

    @property
    def capacity(self) -> int:
        return self._core.capacity

    @property
    def count(self) -> int:
        """How many results were written. It waits for the device."""
        return min(self.needed, self.capacity)

    def kept(self, column: int = 0) -> Result:
        """The `count` elements of a column; a view of its `out`, if it had one."""
        return self._give(self._column(self._number(column), must_fit=False))

    def input(self, column: int = 0) -> Input:
        """A column for a further call, without waiting: beyond `count` its elements are absent."""
        column = self._number(column)
        if isinstance(self._outs[column], np.ndarray):
            return self._given(take(self._outs[column], self.count))
        core = self._core.input(column)

        def make(call: Call) -> _core.Input:
            call.may_fail |= self._call.may_fail
            call.owners |= self._call.owners
            return core

        # The column tells a call where to run, and does not wait for that.
        anchor = None if self._call.home == HOST else self._column(column, must_fit=False)
        return self._given(Input(make, (core.size,), self._dtypes[column], anchor))

    def __repr__(self) -> str:
        return f"<cltally.Selection of {len(self._dtypes)} columns with a capacity of {self.capacity}>"

    def _given(self, made: Input) -> Input:
        self._give(made)
        return made

    def _number(self, column: int) -> int:
        if not 0 <= column < len(self._dtypes):
            raise UsageError(f"column: there is no column {column} among {len(self._dtypes)}")
        return column

    def _resolve(self, column: int, must_fit: bool) -> _core.Array:
        kept = self._core.kept(column)
        if must_fit and kept.size == self.capacity and self.needed > kept.size:
            raise CapacityError(self.needed, self.capacity)
        return kept

    def _column(self, column: int, must_fit: bool) -> Result:
        out = self._outs[column]
        if isinstance(out, np.ndarray):
            return out[: self._resolve(column, must_fit).size]
        return kept_column(
            self._call, lambda: self._resolve(column, must_fit), self._dtypes[column], self._core, out
        )


def _unchanged(result: Result) -> Result:
    return result


def kept_column(
    call: Call, resolve: Callable[[], _core.Array], dtype: DType, source: _core.Selection, out: Data = None
) -> Result:
    """The array that `resolve` waits for. `out` is the device array that it is a part of, if any."""
    if call.home == HOST:
        core = resolve()
        return call.result(core, (core.size,), dtype)
    kept = Kept(call.queue, resolve, dtype, source)
    if isinstance(out, Array):
        kept._writes = out._shared()
    elif out is not None:
        kept._shared().pyopencl_events = out.events
    kept._shared().owners |= call.owners
    return call.wrapped(kept)


def outputs_of(out: Data, count: int) -> Sequence[Data]:
    """An `out` or None for each of `count` columns."""
    outs = [None] * count if out is None else out if type(out) in (tuple, list) else [out]
    if len(outs) != count:
        raise UsageError(f"out: it has {len(outs)} arrays, but there are {count} results")
    return outs


def targets_of(call: Call, outs: Sequence[Data]) -> list[_core.Array | None]:
    for out in outs:
        if isinstance(out, np.ndarray) and out.ndim != 1:
            raise UsageError(f"out: it must have one dimension, not {out.ndim}")
    return [call.output(out) for out in outs]


def dtype_or(out: Any, default: DType) -> DType:
    return default if out is None else native(out.dtype)


def selected(
    call: Call,
    core: _core.Selection,
    dtypes: Sequence[DType],
    outs: Sequence[Data],
    capacity: object,
    is_tuple: bool,
) -> Result:
    """A Selection if the caller gave a capacity. Otherwise its columns, which must fit."""
    selection = Selection(call, core, dtypes, outs)
    if capacity is not None:
        return selection
    if not is_tuple:
        return selection._column(0, must_fit=True)
    return tuple(selection._column(column, must_fit=True) for column in range(len(dtypes)))
