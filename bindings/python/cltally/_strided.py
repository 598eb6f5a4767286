"""Memory in another order than it is stored in."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

from . import _core
from ._array import Shape
from ._dtypes import INT64, type_of
from ._errors import UsageError


class Span(NamedTuple):
    """The elements that a strided array reaches: `size` of them, from `before` ahead of its first."""

    before: int
    size: int
    layout: _core.Layout


@lru_cache(256)
def span(shape: Shape, steps: tuple[int, ...]) -> Span:
    """For an array that is not empty."""
    reaches = [step * (length - 1) for step, length in zip(steps, shape, strict=True)]
    before = -sum(min(reach, 0) for reach in reaches)
    return Span(before, sum(map(abs, reaches)) + 1, _core.Layout(shape, steps, before))


def span_of(array: Any, argument: str) -> Span:
    return span(array.shape, steps_of(array, argument))


def steps_of(array: Any, argument: str) -> tuple[int, ...]:
    """The strides of an array of NumPy's, CuPy's or PyOpenCL's, in elements."""
    itemsize = array.dtype.itemsize
    if any(stride % itemsize for stride in array.strides):
        raise UsageError(f"{argument}: its strides are not whole elements")
    return tuple([stride // itemsize for stride in array.strides])


def is_dense(shape: Shape, steps: tuple[int, ...], size: int = 1) -> bool:
    """Whether the elements, each `size` steps long, follow each other in C order."""
    for length, step in zip(shape[::-1], steps[::-1], strict=True):
        if step != size and length != 1:
            return 0 in shape
        size *= length
    return True


def counted(size: int, text: str) -> _core.Input:
    """An int64 for each position `i`."""
    return _core.generate(size, type_of(INT64), _core.Expression.of(text, [], ""))
