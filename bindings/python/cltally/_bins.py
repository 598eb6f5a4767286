"""Bincount and its relatives."""

from __future__ import annotations

import math
import operator
from typing import Any, Literal, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._array import Shape
from ._call import Call, Data, Result
from ._checks import require_host_output, require_integers, require_last_axes
from ._conversion import is_float
from ._dtypes import INT64, DType, dtype_of, named_total, optional_type, optional_value, total_dtype, type_of
from ._errors import UsageError, choice
from ._host import host_input, is_plain
from ._missing import Where, present_in_bins
from ._options import Lengths, OutOfRange, base_of, count_of, lengths_of, optional_count, out_of_range_of
from ._results import moments_of

_SCATTER_OPS: dict[str, _core.ScatterOp | None] = {
    "sum": None,
    **_core.ScatterOp.__members__,
    "moments": _core.ScatterOp.var,
}
# Streaming host data waits for the device once more, which a short call notices.
_MOST_UNSTREAMED = 1 << 16
# A CPU reads so much where it lies, and writes a new result in place. The core judges larger ones first.
_MOST_BYTES_IN_PLACE = 1 << 29
_LAYOUTS = dict(_core.WindowLayout.__members__)


def row_shape(index: Shape, values: Shape, argument: str, out: Data = None) -> Shape:
    """The shape of the values that belong to one index, and so to one bin of `out`."""
    if values == index:
        return ()
    row: Shape = ()
    if values[: len(index)] == index:
        row = values[len(index) :]
    elif values[:1] == (math.prod(index),):
        row = values[1:]
    elif len(values) > 1 and len(index) > 1:
        raise UsageError(f"{argument}: its shape {values} does not begin with the index's, {index}")
    if math.prod(row) > 1:
        require_last_axes(out, row)
    return row


def result_type(
    call: Call, terms: DType, total: DType, dtype: DTypeLike | None, out: Data
) -> _core.Type | None:
    """The type to name to the core, which takes an output's by itself."""
    if dtype is not None:
        return type_of(total)
    call.may_fail |= not is_float(total)
    return named_total(terms, total, None) if out is None else None


def binned(call: Call, bins: _core.Array, row: Shape, dtype: DType, out: Data) -> Result:
    return call.result(bins, (bins.size // math.prod(row), *row) if row else (bins.size,), dtype, out)


def _is_in_place(call: Call, *operands: Data) -> bool:
    if not call.is_on_host or call.queue.device.kind != "cpu":
        return False
    return all(
        each is None or (type(each) is np.ndarray and is_plain(each) and each.nbytes <= _MOST_BYTES_IN_PLACE)
        for each in operands
    )


def _new_bins(call: Call, count: int | None, row: Shape, dtype: DType) -> Data:
    """A NumPy array for a CPU to fill, or None."""
    if not count or not 0 < count * math.prod(row) * dtype.itemsize <= _MOST_BYTES_IN_PLACE:
        return None
    return call.new_output(None, (count, *row), dtype)


class Axis(NamedTuple):
    """The axis of an index, and what lies on either side of the bins in the result."""

    number: int
    before: Shape
    after: Shape
    columns: int

    def result(self, call: Call, bins: _core.Array, count: int | None, dtype: DType, out: Data) -> Result:
        others = math.prod(self.before + self.after)
        length = bins.size // others if others else count or 0
        return call.result(bins, (*self.before, length, *self.after), dtype, out)


def axis_of(index: Shape, given: SupportsIndex, values: Shape, argument: str, out: Data) -> Axis:
    axis = operator.index(given)
    if not -len(index) <= axis < len(index):
        raise UsageError(f"axis: {axis} is not among the {len(index)} dimensions of the index")
    axis %= len(index)
    shared = tuple(length if k == axis else 1 for k, length in enumerate(index))
    if values != (index[axis],) and values[: len(index)] not in (index, shared):
        raise UsageError(
            f"{argument}: its shape {values} begins with neither the index's, {index}, nor {shared}"
        )
    row = values[len(index) :]
    before, after = index[:axis], index[axis + 1 :] + row
    target = getattr(out, "shape", ())
    if len(target) > 1 and (target[:axis], target[axis + 1 :]) != (before, after):
        raise UsageError(f"out: its shape is {target}, but the result's is {(*before, 'bins', *after)}")
    return Axis(axis, before, after, math.prod(row))


def bincount(
    index: Data,
    weights: Data = None,
    bins: SupportsIndex | None = None,
    *,
    dtype: DTypeLike | None = None,
    out: Data = None,
    add: bool = False,
    base: int = 0,
    out_of_range: OutOfRange = "error",
    rows: Data = None,
    axis: SupportsIndex | None = None,
    where: Where = None,
    skipna: bool = False,
) -> Result:
    """`out[index[i] - base] += weights[i]`, exactly. Without weights each index counts 1.

    `index` has any shape. `weights` has that shape or is flat; with further dimensions, such as `(n, k)`,
    each bin gets a row. `bins` is by default what `out` holds, or else just enough for the largest index.
    Totals have the dtype that `sum` gives, and counts are int64. A total beyond 64 bits raises
    `OverflowError`, unless `dtype` names an integer type to wrap in. `add` adds to what `out` holds, with one
    rounding. A bad index raises `BadIndexError`, unless `out_of_range` is "drop". `rows` lists the
    positions in `index` that take part. `where` and `skipna` leave out weights, or else indices. A mask
    with the shape of both leaves out both.

    With `axis`, each index replaces only its element's coordinate along that axis, as in PyTorch's
    `scatter_add`: the result has the index's shape, with `bins` along the axis. Weights that are the same
    across the other axes may be flat, or have a length of 1 on those. `rows` then counts along the axis.
    """
    count, first, policy = optional_count(bins, "bins"), base_of(base), out_of_range_of(out_of_range)
    index, weights = present_in_bins(index, weights, where, skipna, "weights")
    with Call(index, weights, out, rows) as call:
        is_in_place = out is None and not add and axis is None and _is_in_place(call, index, weights)
        is_streamed = call.is_on_host and (
            out is not None or (index if weights is None else weights).size > _MOST_UNSTREAMED
        )
        if is_streamed and not is_in_place and rows is None and axis is None and not add:
            places, shape, kind = host_input(index, "index")
            require_integers(kind, "index")
            host, layout, terms = (None, shape, INT64) if weights is None else host_input(weights, "weights")
            row, total = row_shape(shape, layout, "weights", out), total_dtype(terms, dtype, out)
            if out is not None:
                require_host_output(out, total)
                count = out.size // (math.prod(row) or 1) if count is None else count
            named = named_total(terms, total, dtype)
            totals = _core.host_bincount(call.core, places, host, count, math.prod(row), first, policy, named)
            return binned(call, totals, row, total, out)

        indices, shape, _ = call.index(index, "index")
        values, layout, terms = (None, shape, INT64) if weights is None else call.input(weights, "weights")
        along = None if axis is None else axis_of(shape, axis, layout, "weights", out)
        row = (along.columns,) if along else row_shape(shape, layout, "weights", out)
        total = total_dtype(terms, dtype, out)
        out = _new_bins(call, count, row, total) if is_in_place else out
        chosen = None if rows is None else call.positions(rows, "rows")
        call.may_fail |= out_of_range == "error"
        totals = call.run(
            _core.bincount, indices, values, call.output(out, add=add), count, math.prod(row), chosen, first,
            policy, add, result_type(call, terms, total, dtype, out), along and (shape, along.number),
            has_known_size=count is not None or out is not None,
        )  # fmt: skip
        return (
            along.result(call, totals, count, total, out) if along else binned(call, totals, row, total, out)
        )


def scatter(
    index: Data,
    values: Data,
    op: Literal[
        "sum", "min", "max", "argmin", "argmax", "count", "mean", "var", "std", "median", "moments"
    ] = "sum",
    bins: SupportsIndex | None = None,
    *,
    dtype: DTypeLike | None = None,
    out: Data = None,
    add: bool = False,
    include_self: bool = True,
    empty: Any = None,
    base: int = 0,
    out_of_range: OutOfRange = "error",
    rows: Data = None,
    axis: SupportsIndex | None = None,
    ddof: SupportsIndex = 0,
    where: Where = None,
    skipna: bool = False,
) -> Result:
    """Combines the values that go to each bin. The arguments that `bincount` has mean the same.

    An empty bin holds `empty`. By default that is the identity for "min" and "max" (an infinity, or an
    integer type's limit), -1 for "argmin" and "argmax", and NaN for "mean", "var", "std" and "median", and
    for the "min" and "max" of floats that may be missing. With `add`, what `out` holds takes part in a "min"
    or "max"; with `include_self=False` it only stays in the empty bins. "moments" gives a `Moments`.
    """
    combine = choice(_SCATTER_OPS, op, "op")
    index, values = present_in_bins(index, values, where, skipna, "values")
    if combine is None:
        if empty is not None:
            raise UsageError('empty: the empty bins of a "sum" hold 0')
        if not include_self:
            raise UsageError('include_self: only "min" and "max" can leave out what out holds')
        return bincount(
            index,
            values,
            bins,
            dtype=dtype,
            out=out,
            add=add,
            base=base,
            out_of_range=out_of_range,
            rows=rows,
            axis=axis,
        )
    with Call(index, values, out, rows, names={}) as call:
        indices, shape, _ = call.index(index, "index")
        scattered, layout, element = call.input(values, "values")
        along = None if axis is None else axis_of(shape, axis, layout, "values", out)
        row = (along.columns,) if along else row_shape(shape, layout, "values", out)
        count = optional_count(bins, "bins")
        chosen = None if rows is None else call.positions(rows, "rows")
        call.may_fail |= out_of_range == "error"
        keeps_type = op in ("min", "max")
        if keeps_type and empty is None and element.kind == "b" and not add:
            empty = op == "min"
        placing = (count, math.prod(row), chosen, base_of(base), out_of_range_of(out_of_range))
        fill, named = optional_value(empty, "empty", element), optional_type(dtype)
        rest = (along and (shape, along.number), count_of(ddof, "ddof"))

        def deliver(core: _core.Array, kind: DType) -> Result:
            return along.result(call, core, count, kind, out) if along else binned(call, core, row, kind, out)

        if op == "moments":
            if out is not None or add:
                raise UsageError('out: "moments" go to new arrays')
            return moments_of(
                call.run(_core.scatter_moments, indices, scattered, *placing, fill, named, *rest), deliver
            )
        if keeps_type and out is None and not add and axis is None and _is_in_place(call):
            out = _new_bins(call, count, row, element)
        target = call.output(out, add=add)
        results = call.run(
            _core.scatter, indices, scattered, combine, target, *placing, add, fill, named, *rest,
            include_self, has_known_size=count is not None or out is not None,
        )  # fmt: skip
        return deliver(results, element if keeps_type else dtype_of(results.type))


def col2im(
    windows: Data,
    image: Lengths,
    window: Lengths,
    *,
    stride: Lengths = 1,
    padding: Lengths = 0,
    dilation: Lengths = 1,
    layout: Literal["by_window", "by_offset"] = "by_window",
    dtype: DTypeLike | None = None,
    out: Data = None,
    add: bool = False,
) -> Result:
    """Adds sliding windows back into their images, exactly. The result's shape is `(images, *image)`.

    `image` has one to three lengths; the next four arguments have one for each, or one for all. `windows`
    is ordered by image, window and offset, or with "by_offset" as PyTorch's `fold` takes it.
    """
    lengths = _per_axis(image, None, "image")
    named = {"window": window, "stride": stride, "padding": padding, "dilation": dilation}
    axes = list(
        zip(lengths, *(_per_axis(each, len(lengths), name) for name, each in named.items()), strict=True)
    )
    require_last_axes(out, lengths)
    with Call(windows, out, names={"values": "windows"}) as call:
        values, _, terms = call.input(windows, "windows")
        total = total_dtype(terms, dtype, out)
        images = call.run(
            _core.col2im, values, axes, call.output(out, add=add), choice(_LAYOUTS, layout, "layout"), add,
            result_type(call, terms, total, dtype, out),
        )  # fmt: skip
        return call.result(images, (images.size // (math.prod(lengths) or 1), *lengths), total, out)


def _per_axis(given: Lengths, axes: int | None, argument: str) -> Shape:
    lengths = lengths_of(given, argument)
    if axes is None or len(lengths) == axes:
        return lengths
    if np.ndim(given) != 0:  # type: ignore[arg-type]
        raise UsageError(f"{argument}: it has {len(lengths)} lengths, but image has {axes}")
    return lengths * axes
