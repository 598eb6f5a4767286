"""Sums, extremes and other reductions."""

from __future__ import annotations

from typing import Any, Literal, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._axes import AXIS_NAMES, Axis, axes_of, require_one_axis
from ._call import HOST, Call, Data, Result, kind_of
from ._conversion import host_array
from ._dtypes import INT64, DType, named_total, optional_value, scalar_of, total_dtype
from ._errors import UsageError
from ._host import host_input
from ._missing import Partial, Times, Where, present
from ._operators import Combiner, Operator, combined_type, combiner_of
from ._options import Precision, precision_of
from ._promotion import promoted
from ._results import Future, Summary, extremum_of, found_extreme, no_extreme, now_or_later
from ._times import nat_last, reduce_times


def sum(
    x: Data,
    axis: Axis = None,
    dtype: DTypeLike | None = None,
    out: Data = None,
    keepdims: bool = False,
    *,
    precision: Precision = "exact",
    where: Where = None,
    skipna: bool = False,
) -> Result:
    """The true sum, rounded once; lane by lane for vectors.

    Floats keep their type, and integers and booleans widen to 64 bits, unless `dtype` or `out` chooses
    another. `precision="fast"` allows ordinary rounding.

    Masked elements and nulls are left out, and so are those outside `where`: booleans that broadcast to `x`,
    or an expression. A NaN makes the result NaN, unless `skipna` leaves it out too.
    """
    x = present(x, where, skipna)
    if axis is not None or out is not None or keepdims or type(x) is Times:
        return reduce_axes(x, "sum", axis, dtype, out, keepdims, precision)
    with Call(x) as call:
        if call.is_on_host and not call.can_view(x):
            host, _, terms = host_input(x, "x")
            total = total_dtype(terms, dtype)
            return scalar_of(
                _core.host_sum(call.core, host, named_total(terms, total, dtype), precision_of(precision)),
                total,
            )
        values, _, terms = call.terms(x, "x")
        total = total_dtype(terms, dtype)
        future = call.run(_core.sum, values, named_total(terms, total, dtype), precision_of(precision))
        return _number(call, future, total)


def min(
    x: Data,
    axis: Axis = None,
    out: Data = None,
    keepdims: bool = False,
    *,
    where: Where = None,
    skipna: bool = False,
) -> Result:
    """The least element. NaN wins, and -0 is below +0. Raises ValueError if there is none."""
    return _extreme(present(x, where, skipna), "min", axis, out, keepdims)


def max(
    x: Data,
    axis: Axis = None,
    out: Data = None,
    keepdims: bool = False,
    *,
    where: Where = None,
    skipna: bool = False,
) -> Result:
    """The greatest element. NaN wins, and -0 is below +0. Raises ValueError if there is none."""
    return _extreme(present(x, where, skipna), "max", axis, out, keepdims)


def argmin(
    x: Data,
    axis: SupportsIndex | None = None,
    out: Data = None,
    *,
    keepdims: bool = False,
    where: Where = None,
    skipna: bool = False,
) -> Result:
    """The first position of the least element, or of a NaN. Raises ValueError if there is none."""
    x = present(x, where, skipna)
    if type(x) is Times:
        x = x.ticks
    if axis is not None or out is not None or keepdims:
        return _positions_along(x, "argmin", axis, out, keepdims)
    return _position(x, "argmin")


def argmax(
    x: Data,
    axis: SupportsIndex | None = None,
    out: Data = None,
    *,
    keepdims: bool = False,
    where: Where = None,
    skipna: bool = False,
) -> Result:
    """The first position of the greatest element, or of a NaN. Raises ValueError if there is none."""
    x = present(x, where, skipna)
    if type(x) is Times:
        x = nat_last(x)
    if axis is not None or out is not None or keepdims:
        return _positions_along(x, "argmax", axis, out, keepdims)
    return _position(x, "argmax")


def lowest(x: Data, *, where: Where = None, skipna: bool = False) -> Result:
    """As `argmin`, but an `Extremum` with the position, id and value; for device data, a `Future` of one."""
    return _extremum(present(x, where, skipna), "argmin")


def highest(x: Data, *, where: Where = None, skipna: bool = False) -> Result:
    """As `argmax`, but an `Extremum` with the position, id and value; for device data, a `Future` of one."""
    return _extremum(present(x, where, skipna), "argmax")


def reduce(
    x: Data,
    op: Operator,
    axis: Axis = None,
    out: Data = None,
    keepdims: bool = False,
    *,
    initial: Any = None,
    where: Where = None,
    skipna: bool = False,
) -> Result:
    """All elements combined in order, after `initial`; or the identity if there is nothing to combine."""
    if not isinstance(op, Operator):
        raise TypeError(f"op: it must be an Operator, not a {type(op).__name__}")
    x = present(x, where, skipna)
    if axis is not None or out is not None or keepdims:
        if initial is not None:
            raise UsageError("initial: it cannot be combined with axis, out or keepdims")
        return reduce_axes(x, op, axis, None, out, keepdims)
    with Call(x) as call:
        values, _, dtype = call.input(x, "x")
        first = optional_value(initial, "initial", dtype)
        future = call.run(_core.reduce, values, op._core, first)
        return _number(call, future, dtype)


def dot(a: Data, b: Data, dtype: DTypeLike | None = None) -> Result:
    """The true sum of the true products of two one-dimensional arrays, rounded once."""
    a, b = (host_array(x, name) if kind_of(x) == HOST else x for x, name in ((a, "a"), (b, "b")))
    if len(a.shape) != 1 or len(b.shape) != 1:
        raise UsageError(f"a, b: each must have one dimension, but their shapes are {a.shape} and {b.shape}")
    with Call(a, b) as call:
        (a, b), check = promoted(call, a=a, b=b)
        left, _, terms = call.input(a, "a")
        total = total_dtype(terms, dtype)
        future = call.run(_core.dot, left, call.input(b, "b")[0], named_total(terms, total, dtype))
        if check is None:
            return _number(call, future, total)

        def fetch(source: Any) -> Any:
            check()
            return scalar_of(source.get(), total)

        return call.small(fetch, (), total, future)


def summarize(
    x: Data, dtype: DTypeLike | None = None, *, where: Where = None, skipna: bool = False
) -> Result:
    """A `Summary` of count, exact sum, min and max, in one pass; for device data, a `Future` of one."""
    x = present(x, where, skipna)
    with Call(x) as call:
        values, _, terms = call.terms(x, "x")
        total = total_dtype(terms, dtype)
        future = call.run(_core.summarize, values, named_total(terms, total, dtype))

        def fetch() -> Summary:
            found = future.get()
            ends = [None if end is None else scalar_of(end, terms) for end in (found.min, found.max)]
            return Summary(found.count, scalar_of(found.sum, total), *ends)

        return now_or_later(call, fetch)


def _number(call: Call, future: Any, dtype: DType) -> Result:
    return call.small(lambda source: scalar_of(source.get(), dtype), (), dtype, future, is_stored=True)


def _seek(call: Call, x: Data, name: str) -> tuple[Any, DType]:
    """Starts the core's function `name`. Gives the future of its result, and x's dtype."""
    if call.is_on_host and not (name in ("min", "max") and call.can_view(x)):
        host, _, dtype = host_input(x, "x")
        found = getattr(_core, "host_" + name)(call.core, host)
        return Future(lambda: found), dtype
    values, shape, dtype = call.terms(x, "x")
    if 0 in shape:
        raise no_extreme()
    return call.run(getattr(_core, name), values), dtype


def _extreme(x: Data, name: Literal["min", "max"], axis: Axis, out: Data, keepdims: bool) -> Result:
    if axis is not None or out is not None or keepdims or type(x) is Times:
        return reduce_axes(x, name, axis, None, out, keepdims)
    with Call(x) as call:
        future, dtype = _seek(call, x, name)
        return call.small(
            lambda source: scalar_of(found_extreme(source.get()), dtype),
            (),
            dtype,
            future,
            not call.may_be_absent,
        )


def _position(x: Data, name: Literal["argmin", "argmax"]) -> Result:
    with Call(x) as call:
        future, _ = _seek(call, x, name)
        return call.small(
            lambda source: np.int64(found_extreme(source.get()).position),
            (),
            INT64,
            future,
            not call.may_be_absent,
        )


def _extremum(x: Data, name: Literal["argmin", "argmax"]) -> Result:
    with Call(x) as call:
        future, dtype = _seek(call, x, name)
        return now_or_later(call, lambda: extremum_of(future.get(), dtype))


def reduce_axes(
    x: Data,
    op: Combiner,
    axis: Axis,
    wanted: DTypeLike | None,
    out: Data,
    keepdims: bool,
    precision: Precision = "exact",
    ddof: int = 0,
) -> Result:
    if type(x) is Times and isinstance(op, str):
        if wanted is not None and np.dtype(wanted) != x.dtype:
            raise UsageError(f"dtype: the result has that of x, {x.dtype}")

        def reduce_ticks(ticks: Data, name: Any) -> Result:
            return _reduce_numbers(ticks, name, axis, INT64 if name == "mean" else None, None, keepdims)

        if op in ("min", "max") and axes_of(x.shape, axis).length == 0:
            raise no_extreme()
        return reduce_times(x, op, reduce_ticks, out)
    lacks_nan = type(x) is Partial and op in ("min", "max") and x.dtype.kind in "biu"
    if lacks_nan and _has_zero(_reduce_numbers(x, "count", axis, None, None, True)):
        raise UsageError(
            f"x: some results have no elements, and {x.dtype} has no NaN for their {op}; use floats"
        )
    return _reduce_numbers(x, op, axis, wanted, out, keepdims, precision, ddof)


def _reduce_numbers(
    x: Data,
    op: Combiner,
    axis: Axis,
    wanted: DTypeLike | None,
    out: Data,
    keepdims: bool,
    precision: Precision = "exact",
    ddof: int = 0,
) -> Result:
    with Call(x, out, names=AXIS_NAMES) as call:
        values, shape, terms = call.terms(x, "x")
        axes = axes_of(shape, axis)
        if axes.length == 0 and op in ("min", "max"):
            raise no_extreme()
        dtype, named = combined_type(op, terms, wanted, out)
        reduced = axes.reduced_shape(keepdims)
        out = call.new_output(out, reduced, dtype) if reduced else out
        totals = call.run(
            _core.reduce_segments, values, axes.segments, *call.strided_output(out, reduced), combiner_of(op),
            named, precision_of(precision), ddof,
        )  # fmt: skip
        return call.result(totals, reduced, dtype, out)


def _has_zero(counts: Data) -> bool:
    return 0 not in counts.shape and int(min(counts)) == 0


def _positions_along(
    x: Data, name: Literal["argmin", "argmax"], axis: SupportsIndex | None, out: Data, keepdims: bool
) -> Result:
    require_one_axis(axis)
    with Call(x, out, names=AXIS_NAMES) as call:
        values, shape, _ = call.terms(x, "x")
        axes = axes_of(shape, axis)
        if axes.length == 0:
            raise no_extreme()
        reduced = axes.reduced_shape(keepdims)
        out = call.new_output(out, reduced, INT64) if reduced else out
        target = call.strided_output(out, reduced)
        if out is not None and out.dtype.kind not in "iu":
            raise TypeError(f"out: it must hold integers, not {out.dtype}")
        positions = call.run(
            _core.reduce_segments, values, axes.segments, *target, _core.Reduction[name], None,
            _core.Precision.exact, 0,
        )  # fmt: skip
        return call.result(positions, reduced, INT64, out)
