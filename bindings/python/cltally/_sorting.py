"""Stable sorts and the top k. As in NumPy, -0 equals +0 and NaN is above infinity."""

from __future__ import annotations

import math
from typing import SupportsIndex

import numpy as np

from . import _core
from ._array import Shape
from ._axes import axis_number, require_one_axis
from ._call import Call, Data, Result
from ._dtypes import INT64, DType
from ._errors import UsageError
from ._missing import NAT, Times, Where, present
from ._options import count_of
from ._selection import outputs_of
from ._strided import counted
from ._times import delivered, from_nat_last, nat_last

_KEYS_ARE_X = {"keys": "x"}
_TWO_OUTS = {"keys_out": "out", "values_out": "out"}


def sort(x: Data, axis: SupportsIndex | None = -1, *, descending: bool = False, out: Data = None) -> Result:
    """The elements in order along an axis, or with None as flat. Equal ones keep theirs, also if descending.

    A flat sort leaves out missing elements. `out` may be `x`, if that is flat or on the host.
    """
    x = present(x)
    if isinstance(x, Times):
        return delivered(from_nat_last(sort(nat_last(x), axis, descending=descending)), x, out)
    with Call(x, out, names=_KEYS_ARE_X) as call:
        keys, shape, dtype = call.input(x, "x")
        shape, along = _along(shape, axis)
        if not call.is_fused:
            out = call.new_output(out, shape, dtype)
        if len(shape) == 1:
            ordered = call.run(_core.sort, keys, call.output(out), descending)
            return _present(call, ordered, dtype, out)
        ordered = call.run(_core.sort_along, keys, shape, along, call.output(out, shape), descending)
        return call.result(ordered, shape, dtype, out)


def argsort(x: Data, axis: SupportsIndex | None = -1, *, descending: bool = False) -> Result:
    """The int64 positions along the axis that put the elements in the order of `sort`."""
    x = present(x)
    x = nat_last(x) if isinstance(x, Times) else x
    with Call(x, names=_KEYS_ARE_X) as call:
        keys, shape, _ = call.input(x, "x")
        shape, along = _along(shape, axis)
        if len(shape) > 1:
            order = call.run(_core.argsort_along, keys, shape, along, descending)
            return call.result(order, shape, INT64)
        positions = counted(shape[0], "i")
        _, order = call.run(_core.sort_by_key, keys, positions, None, None, descending)
        return _present(call, order, INT64)


def topk(
    x: Data,
    k: SupportsIndex,
    axis: SupportsIndex | None = -1,
    *,
    largest: bool = True,
    where: Where = None,
    skipna: bool = False,
) -> tuple[Result, Result]:
    """The `k` greatest elements along an axis, or with None of all, and their int64 positions.

    The greatest comes first, and among equals the earliest; NaN is greatest. Without `largest` they are the
    least. Where fewer than `k` are not missing, the remaining positions are -1.
    """
    count, x = count_of(k, "k"), present(x, where, skipna)
    if isinstance(x, Times):
        ticks, places = topk(nat_last(x), count, axis, largest=largest)
        return delivered(np.where(places < 0, NAT, from_nat_last(ticks)), x), places
    with Call(x) as call:
        elements, shape, dtype = call.input(x, "x")
        shape, along = _along(shape, axis)
        values, positions = call.run(_core.top_k, elements, count, shape, along, not largest)
        kept = (*shape[:along], count, *shape[along + 1 :])
        return call.result(values, kept, dtype), call.result(positions, kept, INT64)


def sort_by_key(
    keys: Data, values: Data, *, descending: bool = False, out: tuple[Data, Data] | None = None
) -> tuple[Result, Result]:
    """The keys in the order of `sort`, and the values moved with them. `out` may be `(keys, values)`."""
    keys_out, values_out = outputs_of(out, 2)
    if (keys_out is None) != (values_out is None):
        raise UsageError("out: give an array for both the keys and the values, or for neither")
    with Call(keys, values, keys_out, values_out, names=_TWO_OUTS) as call:
        labels, shape, label = call.input(keys, "keys")
        carried, _, element = call.input(values, "values")
        _require_flat(shape, "keys")
        ordered, moved = call.run(
            _core.sort_by_key, labels, carried, call.output(keys_out), call.output(values_out), descending
        )
        return _present(call, ordered, label, keys_out), _present(call, moved, element, values_out)


def _along(shape: Shape, axis: SupportsIndex | None) -> tuple[Shape, int]:
    if axis is None:
        return (math.prod(shape),), 0
    require_one_axis(axis)
    return shape, axis_number(axis, len(shape))


def _present(call: Call, core: _core.Array, dtype: DType, out: Data = None) -> Result:
    """The result, which is the start of `out` if some elements were absent."""
    if out is not None and out.size != core.size:
        _require_flat(out.shape, "out")
        out = out[: core.size]
    return call.result(core, (core.size,), dtype, out)


def _require_flat(shape: Shape, argument: str) -> None:
    if len(shape) != 1:
        raise UsageError(f"{argument}: it must have one dimension, not {len(shape)}")
