"""NumPy's `axis`, as the core's segments."""

from __future__ import annotations

import math
import operator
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

    def __init__(self, shape: Shape, axis: Axis) -> None:
        given = range(len(shape)) if axis is None else axis if isinstance(axis, tuple) else (axis,)
        self.shape = shape
        self.along = [axis_number(each, len(shape)) for each in given]
        self.length = math.prod([shape[each] for each in self.along])
        self.segments = _core.Segments.along(shape, self.along)

    def reduced_shape(self, keepdims: bool) -> Shape:
        if keepdims:
            return tuple([1 if each in self.along else length for each, length in enumerate(self.shape)])
        return tuple([length for each, length in enumerate(self.shape) if each not in self.along])


def axis_number(axis: SupportsIndex, dimensions: int) -> int:
    """From 0."""
    number = operator.index(axis)
    if not -dimensions <= number < dimensions:
        raise AxisError(number, dimensions)
    return number % dimensions


def require_one_axis(axis: Axis) -> None:
    if isinstance(axis, tuple):
        raise TypeError("axis: it must be an integer or None, not a tuple")
