"""Medians and quantiles. `where` and `skipna` are as in `sum`."""

from __future__ import annotations

import math
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._array import Shape
from ._axes import AXIS_NAMES, Axis, axes_of
from ._bins import row_shape
from ._call import Call, Data, Result
from ._dtypes import INT64, dtype_of, optional_type
from ._missing import NAT, Times, Where, present, present_in_bins
from ._options import OutOfRange, base_of, optional_count, out_of_range_of
from ._times import delivered


def median(
    x: Data,
    axis: Axis = None,
    out: Data = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    where: Where = None,
    skipna: bool = False,
) -> Result:
    """The middle element, or the true mean of the middle two, rounded once: `quantile(x, 0.5)`."""
    return quantile(x, 0.5, axis, out, keepdims=keepdims, dtype=dtype, where=where, skipna=skipna)


def quantile(
    x: Data,
    q: ArrayLike,
    axis: Axis = None,
    out: Data = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    where: Where = None,
    skipna: bool = False,
) -> Result:
    """The value at the fraction `q` of the way through the elements in order, by NumPy's linear method.

    It is the true value between two neighbours, rounded once. NaN wins, and no elements give NaN. Floats keep
    their type, and integers give float64, unless `dtype` or `out` chooses another. If `q` is several numbers,
    the result's shape begins with theirs.
    """
    fractions, leading = _fractions(q)
    x = present(x, where, skipna)
    if isinstance(x, Times):
        # NaT is the lowest tick, so the 0 quantile shows where it wins.
        ticks = quantile(x.ticks, [0, *fractions], axis, keepdims=keepdims, dtype=INT64)
        return delivered(np.where(ticks[0] == NAT, NAT, ticks[1:]).reshape(leading + ticks.shape[1:]), x, out)
    with Call(x, out, names=AXIS_NAMES) as call:
        values, shape, _ = call.terms(x, "x") if axis is None else call.input(x, "x")
        axes = axes_of(shape, axis)
        reduced = leading + axes.reduced_shape(keepdims)
        found = call.run(
            _core.quantile, values, fractions, axes.segments, call.output(out, reduced), optional_type(dtype)
        )
        return call.result(found, reduced, dtype_of(found.type), out)


def quantile_segments(
    values: Data,
    offsets: Data,
    q: ArrayLike,
    *,
    dtype: DTypeLike | None = None,
    out: Data = None,
    where: Where = None,
    skipna: bool = False,
) -> Result:
    """The `quantile` of each of the segments of `reduce_segments`."""
    fractions, leading = _fractions(q)
    values = present(values, where, skipna, "values")
    with Call(values, offsets, out, names={}) as call:
        terms, _, _ = call.input(values, "values")
        cut = call.positions(offsets, "offsets")
        segments, shape = _core.Segments.by_offsets(cut), (*leading, cut.size - 1)
        found = call.run(
            _core.quantile, terms, fractions, segments, call.output(out, shape), optional_type(dtype)
        )
        return call.result(found, shape, dtype_of(found.type), out)


def scatter_quantile(
    index: Data,
    values: Data,
    q: ArrayLike,
    bins: SupportsIndex | None = None,
    *,
    dtype: DTypeLike | None = None,
    base: int = 0,
    out_of_range: OutOfRange = "error",
    where: Where = None,
    skipna: bool = False,
) -> Result:
    """The `quantile` of the values that go to each bin. The arguments that `bincount` has mean the same."""
    fractions, leading = _fractions(q)
    count = optional_count(bins, "bins")
    index, values = present_in_bins(index, values, where, skipna, "values")
    with Call(index, values, names={}) as call:
        indices, shape, _ = call.index(index, "index")
        terms, layout, _ = call.input(values, "values")
        row = row_shape(shape, layout, "values")
        call.may_fail |= out_of_range == "error"
        found = call.run(
            _core.scatter_quantile, indices, terms, fractions, count, math.prod(row), base_of(base),
            out_of_range_of(out_of_range), optional_type(dtype),
        )  # fmt: skip
        length = found.size // (len(fractions) * math.prod(row)) if fractions else count or 0
        return call.result(found, (*leading, length, *row), dtype_of(found.type))


def _fractions(q: Any) -> tuple[list[float], Shape]:
    if type(q) is float:
        return [q], ()
    given = np.asarray(q)
    if given.dtype.kind not in "biufO":
        raise TypeError(f"q: it must hold real numbers, not {given.dtype}")
    return [float(each) for each in given.flat], given.shape
