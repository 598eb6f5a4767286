"""NumPy's `axis`, as the core's segments."""

from __future__ import annotations

import math
import operator
from functools import lru_cache
from typing import SupportsIndex, TypeAlias

import numpy as np

from . import _core
from ._array import Shape
from ._errors import VALUES_ARE_X

Axis: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...] | None

AxisError = getattr(np, "exceptions", np).AxisError

AXIS_NAMES = {**VALUES_ARE_X, "axes": "axis", "layout": "out"}


class Axes:
    """Some of an array's axes, and the segments that lie along them."""

    def __init__(self, shape: Shape, given: tuple[int, ...] | None) -> None:
        self.along = range(len(shape)) if given is None else [axis_number(each, len(shape)) for each in given]
        self.length = math.prod([shape[each] for each in self.along])
        self.segments = _core.Segments.along(shape, self.along)
        self._kept = tuple([1 if each in self.along else length for each, length in enumerate(shape)])
        self._reduced = tuple([length for each, length in enumerate(shape) if each not in self.along])

    def reduced_shape(self, keepdims: bool) -> Shape:
        return self._kept if keepdims else self._reduced


_known_axes = lru_cache(256)(Axes)


def axes_of(shape: Shape, axis: Axis) -> Axes:
    if axis is None:
        return _known_axes(shape, None)
    given = tuple(map(operator.index, axis)) if isinstance(axis, tuple) else (operator.index(axis),)
    return _known_axes(shape, given)


def axis_number(axis: SupportsIndex, dimensions: int) -> int:
    """From 0."""
    number = operator.index(axis)
    if not -dimensions <= number < dimensions:
        raise AxisError(number, dimensions)
    return number % dimensions


def require_one_axis(axis: Axis) -> None:
    if isinstance(axis, tuple):
        raise TypeError("axis: it must be an integer or None, not a tuple")
