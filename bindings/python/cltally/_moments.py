"""Count, mean, variance and standard deviation. `where` and `skipna` are as in `sum`."""

from __future__ import annotations

from typing import Literal, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._axes import AXIS_NAMES, Axis, axes_of
from ._call import Call, Data, Result
from ._dtypes import dtype_of, optional_type, scalar_of
from ._host import host_input
from ._missing import Times, Where, present
from ._options import count_of
from ._reductions import reduce_axes
from ._results import Moments, moments_of


def count(
    x: Data,
    axis: Axis = None,
    out: Data = None,
    keepdims: bool = False,
    *,
    where: Where = None,
    skipna: bool = False,
) -> Result:
    """How many elements are not missing, as int64. A NaN counts, unless `skipna`."""
    x = present(x, where, skipna)
    return reduce_axes(x.ticks if isinstance(x, Times) else x, "count", axis, None, out, keepdims)


def mean(
    x: Data,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Data = None,
    keepdims: bool = False,
    *,
    where: Where = None,
    skipna: bool = False,
) -> Result:
    """The true mean, rounded once; NaN if there are no elements.

    Floats keep their type, and integers give float64, unless `dtype` or `out` chooses another.
    """
    return _moment(present(x, where, skipna), "mean", axis, dtype, out, keepdims, 0)


def var(
    x: Data,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Data = None,
    ddof: SupportsIndex = 0,
    keepdims: bool = False,
    *,
    where: Where = None,
    skipna: bool = False,
) -> Result:
    """The true sum of squared deviations from the mean, over the count less `ddof`, rounded once.

    It is NaN if that divisor is not positive. Its type is that of `mean`.
    """
    return _moment(present(x, where, skipna), "var", axis, dtype, out, keepdims, count_of(ddof, "ddof"))


def std(
    x: Data,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Data = None,
    ddof: SupportsIndex = 0,
    keepdims: bool = False,
    *,
    where: Where = None,
    skipna: bool = False,
) -> Result:
    """The square root of the true variance, rounded once."""
    return _moment(present(x, where, skipna), "std", axis, dtype, out, keepdims, count_of(ddof, "ddof"))


def moments(
    x: Data,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    *,
    ddof: SupportsIndex = 0,
    keepdims: bool = False,
    where: Where = None,
    skipna: bool = False,
) -> Moments:
    """The `count`, `mean`, `var` and `std` in one pass."""
    x = present(x, where, skipna)
    with Call(x, names=AXIS_NAMES) as call:
        values, shape, _ = call.terms(x, "x")
        axes = axes_of(shape, axis)
        found = call.run(_core.moments, values, axes.segments, count_of(ddof, "ddof"), optional_type(dtype))
        return moments_of(found, lambda core, kind: call.result(core, axes.reduced_shape(keepdims), kind))


def _moment(
    x: Data,
    name: Literal["mean", "var", "std"],
    axis: Axis,
    dtype: DTypeLike | None,
    out: Data,
    keepdims: bool,
    ddof: int,
) -> Result:
    if type(x) is np.ndarray and axis is None and out is None and not keepdims and x.dtype.names is None:
        with Call(x) as call:
            if not call.can_view(x):
                found = _core.host_moment(
                    call.core, host_input(x, "x")[0], _core.Reduction[name], ddof, optional_type(dtype)
                )
                return scalar_of(found, dtype_of(found.type))
    return reduce_axes(x, name, axis, dtype, out, keepdims, ddof=ddof)
