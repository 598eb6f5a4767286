"""From Python's spelling of an option to the core's."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, Literal, SupportsIndex

import numpy as np

from . import _core
from ._errors import UsageError, choice

Precision = Literal["exact", "fast"]
OutOfRange = Literal["error", "drop"]
Lengths = SupportsIndex | Sequence[SupportsIndex]

_PRECISIONS = dict(_core.Precision.__members__)
_OUT_OF_RANGE = dict(_core.OutOfRange.__members__)
# Defaults take a short cut, because every small call pays for them.
_EXACT, _ERROR = _core.Precision.exact, _core.OutOfRange.error


def precision_of(name: Precision) -> _core.Precision:
    return _EXACT if name == "exact" else choice(_PRECISIONS, name, "precision")


def out_of_range_of(name: OutOfRange) -> _core.OutOfRange:
    return _ERROR if name == "error" else choice(_OUT_OF_RANGE, name, "out_of_range")


def count_of(number: SupportsIndex, argument: str, bits: int = 64) -> int:
    try:
        count = operator.index(number)
    except TypeError:
        raise TypeError(f"{argument}: it must be an integer, not {type(number).__name__}") from None
    if count >> bits:
        raise UsageError(f"{argument}: {count} is {'negative' if count < 0 else 'too large'}")
    return count


def optional_count(number: SupportsIndex | None, argument: str) -> int | None:
    return None if number is None else count_of(number, argument)


def lengths_of(given: Any, argument: str) -> tuple[int, ...]:
    """From one length, or a sequence or array of them."""
    return tuple(count_of(each, argument) for each in (given if np.iterable(given) else [given]))


def base_of(base: SupportsIndex) -> int:
    return 0 if base == 0 else count_of(base, "base", bits=31)
