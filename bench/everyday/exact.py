"""True sums in whole numbers, which share no arithmetic with cltally."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

#: A float stands for a sum that has met an infinity or a NaN.
Sum = Fraction | float


def true_sum(terms: NDArray[Any]) -> Sum:
    terms = terms.reshape(-1)
    if terms.dtype.kind != "f":
        return Fraction(int(terms.sum(dtype=np.int64)))
    if not np.isfinite(terms).all():
        with np.errstate(invalid="ignore"):
            return float(terms[~np.isfinite(terms)].sum())
    total = Fraction(0)
    for first in range(0, terms.size, 1 << 20):
        rest, exponents = np.frexp(terms[first : first + (1 << 20)].astype(np.float64))
        # Doubles add 2^20 pieces of 27 bits without rounding.
        for shift in (27, 54)[: 1 + (terms.itemsize == 8)]:
            rest, piece = np.modf(rest * 2.0**27)
            sums = np.bincount(exponents + 1074, piece)
            total += sum(int(sums[k]) * Fraction(2) ** (int(k) - 1074 - shift) for k in sums.nonzero()[0])
    return total


def rounds_to(true: Sum, result: Any) -> bool:
    """Whether the NumPy scalar `result` is `true` rounded to nearest-even."""
    if isinstance(true, float):
        return bool(np.array_equal(true, result, equal_nan=True))
    if result.dtype.kind != "f":
        return true == int(result)
    limits = np.finfo(result.dtype)
    size = abs(true).numerator.bit_length() - true.denominator.bit_length()
    size -= abs(true) < Fraction(2) ** size
    unit = Fraction(2) ** (max(size, limits.minexp) - limits.nmant)
    rounded = round(true / unit) * unit
    if abs(rounded) > Fraction(float(limits.max)):
        return bool(result == (np.inf if true > 0 else -np.inf))
    return bool(np.isfinite(result)) and rounded == Fraction(float(result))
