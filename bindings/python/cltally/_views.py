"""Strided views of device arrays and of fused inputs."""

from __future__ import annotations

import operator
from functools import lru_cache
from typing import Any, SupportsIndex

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._array import Shape
from ._call import Call, Data, Operand, Strided, runs
from ._creation import asarray
from ._dtypes import native


class Places:
    """Where a view's elements lie in its base. Programs repeat their views, so these are cached."""

    __slots__ = ("first", "layout", "stand_in")

    def __init__(self, stand_in: NDArray[Any], first: int) -> None:
        # NumPy works out the strides on this array, whose bytes are never touched.
        self.stand_in = stand_in
        self.first = first
        self.layout = _core.Layout(stand_in.shape, stand_in.strides, first if stand_in.size else 0)

    def changed(self, stand_in: NDArray[Any]) -> Places:
        moved = stand_in.__array_interface__["data"][0] - self.stand_in.__array_interface__["data"][0]
        return Places(stand_in, self.first + moved)


@lru_cache(256)
def places_at(shape: Shape, steps: tuple[int, ...] | None = None, first: int = 0) -> Places:
    return Places(as_strided(np.empty(1, np.uint8), shape, steps), first)


@lru_cache(256)
def _transposed(places: Places, axes: tuple[int, ...] | None) -> Places:
    return places.changed(places.stand_in.transpose(axes))


@lru_cache(256)
def _sliced(places: Places, parts: tuple[Any, ...]) -> Places:
    key = [slice(*part) if type(part) is tuple else part for part in parts]
    # With an ellipsis, even a single element stays a view.
    return places.changed(places.stand_in[(*key, *([] if ... in key else [...]))])


class View(Strided):
    """Part of a device array, or its axes in another order, as `x[:, ::2]` and `x.T` give.

    It shares the array's memory. Every operation reads it in place, and reductions and scans along axes also
    take one as `out`. `asarray` makes a contiguous copy.
    """

    __slots__ = ("_noted", "_places", "dtype")

    def __init__(self, base: Data, places: Places | None = None) -> None:
        self.base = base
        self._operands = (base,)
        self.dtype = native(base.dtype)
        self._places = places or places_at(base.shape)
        #: The core's input, if it was made while `_repeats.py` took notes.
        self._noted: _core.Input | None = None

    @property
    def shape(self) -> Shape:
        return self._places.stand_in.shape

    @property
    def ndim(self) -> int:
        return self._places.stand_in.ndim

    @property
    def size(self) -> int:
        return self._places.stand_in.size

    @property
    def T(self) -> View:
        """The axes in reverse order."""
        return self.transpose()

    def transpose(self, *axes: Any) -> View:
        """The axes in another order, as NumPy's `transpose`."""
        order = axes[0] if len(axes) == 1 and (axes[0] is None or np.ndim(axes[0]) == 1) else axes or None
        numbers = None if order is None else tuple(map(operator.index, order))
        return View(self.base, _transposed(self._places, numbers))

    def get(self) -> Any:
        """Waits, and copies to a NumPy array."""
        return asarray(self).get()

    def __getitem__(self, key: Any) -> View:
        parts = tuple(map(_basic, key)) if isinstance(key, tuple) else (_basic(key),)
        return View(self.base, _sliced(self._places, parts))

    def __len__(self) -> int:
        return len(self._places.stand_in)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return asarray(self).__array__(dtype, copy)

    def __repr__(self) -> str:
        return f"<cltally.View {self.shape} of {self.dtype}>"

    def _layout(self) -> _core.Layout:
        return self._places.layout

    def _build(self, call: Call, argument: str) -> Operand:
        viewed = _core.view(call.input(self.base, argument)[0], self._places.layout)
        if runs.get() is not None:
            self._noted = viewed
        return viewed, self.shape, self.dtype


def broadcast(x: Data, shape: Shape) -> View:
    view = x if isinstance(x, View) else View(x)
    return View(view.base, view._places.changed(np.broadcast_to(view._places.stand_in, shape)))


def _basic(part: Any) -> Any:
    """A slice becomes a tuple, which can be hashed."""
    if isinstance(part, slice):
        return tuple(
            [None if end is None else operator.index(end) for end in (part.start, part.stop, part.step)]
        )
    if part is None or part is ...:
        return part
    if (
        isinstance(part, SupportsIndex)
        and not isinstance(part, bool | np.bool_)
        and not getattr(part, "ndim", 0)
    ):
        return operator.index(part)
    raise TypeError(f"key: it must be made of integers and slices, not a {type(part).__name__}; see gather()")
