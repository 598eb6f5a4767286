"""Memory in another order than it is stored in."""

from __future__ import annotations

from typing import Any, NamedTuple

from . import _core
from ._dtypes import INT64, type_of
from ._errors import UsageError


class Span(NamedTuple):
    """The elements that a strided array reaches: `size` of them, from `before` ahead of its first."""

    before: int
    size: int
    layout: _core.Layout


def span_of(array: Any, argument: str) -> Span:
    """For an array of NumPy's or PyOpenCL's that is not empty."""
    itemsize = array.dtype.itemsize
    if any(stride % itemsize for stride in array.strides):
        raise UsageError(f"{argument}: its strides are not whole elements")
    steps = [stride // itemsize for stride in array.strides]
    reaches = [step * (length - 1) for step, length in zip(steps, array.shape, strict=True)]
    before = -sum(min(reach, 0) for reach in reaches)
    return Span(before, sum(map(abs, reaches)) + 1, _core.Layout(array.shape, steps, before))


def counted(size: int, text: str) -> _core.Input:
    """An int64 for each position `i`."""
    return _core.generate(size, type_of(INT64), _core.Expression.of(text, [], ""))
