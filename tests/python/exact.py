"""The oracle: sums in exact fractions, rounded once."""

from fractions import Fraction
from itertools import accumulate

import ml_dtypes
import numpy as np


def rounded(true, dtype):
    """The nearest number of the dtype; ties go to even."""
    facts = ml_dtypes.finfo(dtype)
    size = abs(Fraction(true))
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= size < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, facts.minexp) - facts.nmant)
    nearest = round(size / unit) * unit
    value = np.inf if nearest >= 2**facts.maxexp else float(nearest)
    return np.dtype(dtype).type(-value if true < 0 else value)


def fractions(values):
    return [Fraction(float(each)) for each in np.ravel(values)]


def total(values, dtype=None):
    return rounded(sum(fractions(values)), dtype or values.dtype)


def prefixes(values):
    return np.array([rounded(each, values.dtype) for each in accumulate(fractions(values))], values.dtype)


def bins(index, weights, count):
    return np.array([total(weights[index == each]) for each in range(count)], weights.dtype)


def mean(values, dtype=None):
    terms = fractions(values)
    return rounded(sum(terms) / len(terms), dtype or values.dtype) if terms else values.dtype.type("nan")


def variance(values, ddof=0, dtype=None):
    """By its definition, in two passes."""
    terms = fractions(values)
    if len(terms) <= ddof:
        return np.dtype(dtype or values.dtype).type("nan")
    centre = sum(terms) / len(terms)
    return rounded(sum((term - centre) ** 2 for term in terms) / (len(terms) - ddof), dtype or values.dtype)


def same(actual, expected):
    """Asserts the same dtype, shape and bits."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(actual, expected)
    assert actual.tobytes() == expected.tobytes()


def wide(size, dtype=np.float32, seed=0):
    """Terms whose ordinary sum loses bits."""
    random = np.random.default_rng(seed)
    return (random.normal(size=size) * 2.0 ** random.integers(-30, 30, size)).astype(dtype)
