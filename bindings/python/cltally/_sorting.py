"""Stable sorts. As in NumPy, -0 equals +0 and NaN is above infinity. Absent elements are left out."""

from __future__ import annotations

from . import _core
from ._array import Shape
from ._call import Call, Data, Result
from ._dtypes import INT64, DType
from ._errors import UsageError
from ._selection import outputs_of
from ._strided import counted

_KEYS_ARE_X = {"keys": "x"}
_TWO_OUTS = {"keys_out": "out", "values_out": "out"}


def sort(x: Data, *, descending: bool = False, out: Data = None) -> Result:
    """A one-dimensional array in order. Equal elements keep theirs, also if descending. `out` may be `x`."""
    with Call(x, out, names=_KEYS_ARE_X) as call:
        keys, shape, dtype = call.input(x, "x")
        _require_flat(shape, "x")
        if not call.is_fused:
            out = call.new_output(out, shape, dtype)
        ordered = _core.sort(call.core, keys, call.output(out), descending, call.after)
        return _present(call, ordered, dtype, out)


def argsort(x: Data, *, descending: bool = False) -> Result:
    """The int64 positions that put a one-dimensional array in the order of `sort`."""
    with Call(x, names=_KEYS_ARE_X) as call:
        keys, shape, _ = call.input(x, "x")
        _require_flat(shape, "x")
        positions = counted(shape[0], "i")
        _, order = _core.sort_by_key(call.core, keys, positions, None, None, descending, call.after)
        return _present(call, order, INT64)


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
        ordered, moved = _core.sort_by_key(
            call.core, labels, carried, call.output(keys_out), call.output(values_out), descending, call.after
        )
        return _present(call, ordered, label, keys_out), _present(call, moved, element, values_out)


def _present(call: Call, core: _core.Array, dtype: DType, out: Data = None) -> Result:
    """The result, which is the start of `out` if some elements were absent."""
    if out is not None and out.size != core.size:
        _require_flat(out.shape, "out")
        out = out[: core.size]
    return call.result(core, (core.size,), dtype, out)


def _require_flat(shape: Shape, argument: str) -> None:
    if len(shape) != 1:
        raise UsageError(f"{argument}: it must have one dimension, not {len(shape)}")
