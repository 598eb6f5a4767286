"""Strided views of device arrays and of fused inputs."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, SupportsIndex

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._array import Shape
from ._call import Call, Data, Operand, Strided
from ._creation import asarray
from ._dtypes import native


class View(Strided):
    """Part of a device array, or its axes in another order, as `x[:, ::2]` and `x.T` give.

    It shares the array's memory. Every operation reads it in place, and reductions and scans along axes also
    take one as `out`. `asarray` makes a contiguous copy.
    """

    __slots__ = ("_first", "_places", "dtype")

    def __init__(self, base: Data, places: NDArray[Any] | None = None, first: int = 0) -> None:
        self.base = base
        self._operands = (base,)
        self.dtype = native(base.dtype)
        # NumPy works out the strides on this stand-in, whose bytes are never touched.
        self._places = as_strided(np.empty(1, np.uint8), base.shape) if places is None else places
        self._first = first

    @property
    def shape(self) -> Shape:
        return self._places.shape

    @property
    def ndim(self) -> int:
        return self._places.ndim

    @property
    def size(self) -> int:
        return self._places.size

    @property
    def T(self) -> View:
        """The axes in reverse order."""
        return self.transpose()

    def transpose(self, *axes: Any) -> View:
        """The axes in another order, as NumPy's `transpose`."""
        return self._changed(lambda places: places.transpose(*axes))

    def get(self) -> Any:
        """Waits, and copies to a NumPy array."""
        return asarray(self).get()

    def __getitem__(self, key: Any) -> View:
        parts = [_basic(part) for part in (key if isinstance(key, tuple) else (key,))]
        # With an ellipsis, even a single element stays a view.
        whole = (*parts, *([] if ... in parts else [...]))
        return self._changed(lambda places: places[whole])

    def __len__(self) -> int:
        return len(self._places)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return asarray(self).__array__(dtype, copy)

    def __repr__(self) -> str:
        return f"<cltally.View {self.shape} of {self.dtype}>"

    def _changed(self, change: Callable[[NDArray[Any]], NDArray[Any]]) -> View:
        places = change(self._places)
        moved = places.__array_interface__["data"][0] - self._places.__array_interface__["data"][0]
        return View(self.base, places, self._first + moved)

    def _layout(self) -> _core.Layout:
        return _core.Layout(self.shape, self._places.strides, self._first if self.size else 0)

    def _build(self, call: Call, argument: str) -> Operand:
        return _core.view(call.input(self.base, argument)[0], self._layout()), self.shape, self.dtype


def broadcast(x: Data, shape: Shape) -> View:
    view = x if isinstance(x, View) else View(x)
    return view._changed(lambda places: np.broadcast_to(places, shape))


def _basic(part: Any) -> Any:
    if part is None or part is ... or isinstance(part, slice):
        return part
    if (
        isinstance(part, SupportsIndex)
        and not isinstance(part, bool | np.bool_)
        and not getattr(part, "ndim", 0)
    ):
        return operator.index(part)
    raise TypeError(f"key: it must be made of integers and slices, not a {type(part).__name__}; see gather()")
