"""NumPy's `axis`, as the core's rows and columns."""

from __future__ import annotations

import math
import operator
from typing import SupportsIndex, TypeAlias

import numpy as np

from . import _core
from ._array import Shape
from ._call import COMPOSITE, Call, CoreInput, Data, kind_of
from ._errors import UsageError
from ._strided import strided

Axis: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...] | None

AxisError = getattr(np, "exceptions", np).AxisError


class Axes:
    """Some of an array's axes, and the segments that lie along them."""

    def __init__(self, shape: Shape, axis: Axis) -> None:
        given = range(len(shape)) if axis is None else axis if isinstance(axis, tuple) else (axis,)
        numbers = [operator.index(each) for each in given]
        for number in numbers:
            if not -len(shape) <= number < len(shape):
                raise AxisError(number, len(shape))
        self.shape = shape
        self.along = sorted({number % len(shape) for number in numbers})
        if len(self.along) != len(numbers):
            raise UsageError("axis: one is repeated")
        self.others = [each for each in range(len(shape)) if each not in self.along]
        self.length = math.prod(shape[each] for each in self.along)
        self.count = math.prod(shape[each] for each in self.others)
        self.are_rows = self._is_stored_as(self.others + self.along)
        self.are_columns = not self.are_rows and self._is_stored_as(self.along + self.others)

    def reduced_shape(self, keepdims: bool) -> Shape:
        if keepdims:
            return tuple(1 if each in self.along else length for each, length in enumerate(self.shape))
        return tuple(self.shape[each] for each in self.others)

    @property
    def is_reordered(self) -> bool:
        return not (self.are_rows or self.are_columns)

    def segments(self) -> _core.Segments:
        if self.are_columns:
            return _core.Segments.columns(self.length, self.count)
        return _core.Segments.rows(self.count, self.length)

    def ordered(self, call: Call, x: Data, values: CoreInput) -> CoreInput:
        """`values`, which come from `x`, in the order that `segments()` expects."""
        if not self.is_reordered:
            return values
        if kind_of(x) == COMPOSITE:
            raise UsageError("axis: a fused input can be divided only along its first or its last axes")
        stored = values if isinstance(values, _core.Array) else call.evaluate(values, self.shape)
        return _transposed(stored, self.shape, self.others + self.along)

    def restored(self, values: _core.Array) -> _core.Input:
        """The inverse of a reordering."""
        order = self.others + self.along
        inverse = [order.index(each) for each in range(len(order))]
        return _transposed(values, tuple(self.shape[each] for each in order), inverse)

    def _is_stored_as(self, order: list[int]) -> bool:
        moving = [each for each in order if self.shape[each] != 1]
        return moving == sorted(moving)


def _transposed(values: _core.Array, shape: Shape, order: list[int]) -> _core.Input:
    return strided(
        values, 0, [shape[each] for each in order], [math.prod(shape[each + 1 :]) for each in order]
    )
