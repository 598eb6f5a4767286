"""Running sums and other scans."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._axes import AXIS_NAMES, axes_of, require_one_axis
from ._call import Call, Data, Result
from ._checks import require_host_output
from ._conversion import host_array
from ._dtypes import DType, native, optional_value, type_of
from ._errors import UsageError
from ._host import host_input, is_plain
from ._missing import Times, Where, present
from ._operators import Combiner, Operator, combined_type, combiner_of
from ._options import Precision, precision_of
from ._times import scan_times


def scan(
    x: Data,
    axis: SupportsIndex | None = None,
    dtype: DTypeLike | None = None,
    out: Data = None,
    *,
    op: Combiner = "sum",
    exclusive: bool = False,
    initial: Any = None,
    precision: Precision = "exact",
    where: Where = None,
    skipna: bool = False,
) -> Result:
    """Every prefix combined; by default the true running sum, each rounded once, with the dtype of `sum`.

    Without `axis` the result is flat, as NumPy's `cumsum` is. `exclusive` leaves each element out of its
    own prefix. `initial` comes once, before the first element of a flat sum or `Operator` scan. `out` may
    be `x`. A missing element, as in `sum`, adds nothing to the prefixes.
    """
    require_one_axis(axis)
    x = present(x, where, skipna)
    if type(x) is Times:
        if dtype is not None or initial is not None or op != "sum":
            raise UsageError(f"x: a scan of {x.dtype} takes no dtype, op or initial value")
        return scan_times(x, lambda ticks, name: scan(ticks, axis, op=name, exclusive=exclusive), out)
    with Call(x, out, names=AXIS_NAMES) as call:
        if call.is_on_host and op == "sum" and axis is None:
            array = host_array(x, "x")
            total, named = combined_type(op, native(array.dtype), dtype, out)
            first, rounding = optional_value(initial, "initial", total), precision_of(precision)
            return scan_on_host(
                array,
                out,
                total,
                lambda host, to: _core.host_scan(
                    call.core, host, to, exclusive, first, type_of(total), named, rounding
                ),
            )

        values, shape, terms = call.terms(x, "x")
        total, named = combined_type(op, terms, dtype, out)
        result_shape = (math.prod(shape),) if axis is None else shape
        out = call.new_output(out, result_shape, total)
        axes = axes_of(result_shape, axis)
        if initial is None:
            prefixes = call.run(
                _core.scan_segments, values, axes.segments,
                *call.strided_output(out, None if axis is None else shape), combiner_of(op), exclusive, named,
                precision_of(precision),
            )  # fmt: skip
            return call.result(prefixes, result_shape, total, out)

        if (op != "sum" and not isinstance(op, Operator)) or axes.length != math.prod(shape):
            raise UsageError("initial: only a flat sum or Operator scan takes one")
        target = call.output(out, None if axis is None else shape)
        first = optional_value(initial, "initial", total)
        if isinstance(op, Operator):
            if total != terms:
                raise UsageError(f"dtype: an Operator's results are {terms}, like x; transform() converts x")
            prefixes = call.run(_core.scan_with, values, op._core, target, exclusive, first)
        else:
            prefixes = call.run(_core.scan, values, target, exclusive, first, named, precision_of(precision))
        return call.result(prefixes, result_shape, total, out)


def scan_on_host(
    array: NDArray[Any], out: Data, total: DType, run: Callable[[_core.HostInput, NDArray[Any]], None]
) -> Result:
    """Has `run` fill `out`, or a new flat array, with prefixes of the type `total`."""
    host = host_input(array, "x")[0]
    filled = _host_target(array, out, total)
    run(host, filled)
    return filled if out is None else _copied_back(filled, out)


def _host_target(array: NDArray[Any], out: Data, total: DType) -> NDArray[Any]:
    """`out` if the core can write it while it reads `array`, or else a new flat array."""
    if out is None:
        return np.empty(array.size, total)
    require_host_output(out, total)
    if is_plain(out) and (not np.may_share_memory(out, array) or _is_in_place(out, array)):
        return np.asarray(out)
    return np.empty(out.size, total)


def _is_in_place(out: NDArray[Any], array: NDArray[Any]) -> bool:
    return is_plain(array) and out.itemsize == array.itemsize and out.ctypes.data == array.ctypes.data


def _copied_back(filled: NDArray[Any], out: Data) -> Result:
    if not np.may_share_memory(filled, out):
        out[...] = filled.reshape(out.shape)
    return out
