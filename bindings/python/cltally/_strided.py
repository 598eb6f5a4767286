"""Device memory in another order than it is stored in."""

from __future__ import annotations

import math
from collections.abc import Sequence

from . import _core
from ._dtypes import INT64, type_of, value_of


def strided(values: _core.Array, first: int, shape: Sequence[int], steps: Sequence[int]) -> _core.Input:
    """The elements, in C order, of a view that starts at `first`. Steps count elements."""
    numbers = {"first": first}
    terms = ["first"]
    for axis, (length, step) in enumerate(zip(shape, steps, strict=True)):
        period = math.prod(shape[axis + 1 :])
        numbers |= {f"period{axis}": period or 1, f"length{axis}": length or 1, f"step{axis}": step}
        terms.append(f"(long)i / period{axis} % length{axis} * step{axis}")
    places = counted(math.prod(shape), " + ".join(terms), **numbers)
    return _core.gather(values, places, 0, _core.OutOfRange.drop)


def counted(size: int, text: str, **numbers: int) -> _core.Input:
    """An int64 for each position `i`."""
    return _core.generate(size, type_of(INT64), with_numbers(text, **numbers))


def with_numbers(text: str, **numbers: int) -> _core.Expression:
    return _core.Expression.of(
        text, [(name, value_of(number, name), False) for name, number in numbers.items()], ""
    )
