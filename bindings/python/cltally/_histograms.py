"""Histograms."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._bins import result_type, row_shape
from ._call import HOST, Call, Data, Result, kind_of
from ._checks import require_host_output, require_last_axes, require_parallel
from ._conversion import host_array, is_float
from ._dtypes import (
    FLOAT64,
    INT64,
    DType,
    dtype_of,
    named_total,
    native,
    scalar_of,
    total_dtype,
    type_of,
    value_of,
)
from ._errors import UsageError
from ._host import host_input
from ._lent import copy_of
from ._missing import Where, present
from ._options import count_of
from ._queue import Queue, tensors_queue

#: A number of even bins, or their edges.
Bins: TypeAlias = SupportsIndex | ArrayLike
Range: TypeAlias = tuple[float, float] | Sequence[float] | None


def histogram(
    x: Data,
    bins: Bins = 10,
    range: Range = None,
    *,
    weights: Data = None,
    dtype: DTypeLike | None = None,
    out: Data = None,
    add: bool = False,
    where: Where = None,
    skipna: bool = False,
) -> tuple[Result, Result]:
    """Counts, or exact sums of weights, and the edges, as NumPy's `histogram` gives them.

    Bin b takes `edges[b] <= x < edges[b + 1]`, and the last bin its upper edge too. NaN and samples
    beyond the edges are left out. Even bins span `range`, by default that of `x`, and for floats their edges
    have the dtype of `x`. Edges that you give keep their dtype, and integers are compared as integers.
    The other arguments are those of `bincount`.
    """
    x, weights = present(x, where, skipna), _present_weights(weights, skipna)
    counts, edges = _histogram("x", [x], [bins], [range], weights, dtype, out, add)
    return counts, edges[0]


def histogramdd(
    sample: Data,
    bins: Bins | Sequence[Bins] = 10,
    range: Sequence[Range] | None = None,
    *,
    weights: Data = None,
    dtype: DTypeLike | None = None,
    out: Data = None,
    add: bool = False,
    where: Where = None,
    skipna: bool = False,
) -> tuple[Result, list[Result]]:
    """As `histogram`, in one to three dimensions, with `bins` and `range` for each.

    `sample` is a sequence of arrays, one for each coordinate, or an array with a row for each point.
    """
    if not isinstance(sample, list | tuple):
        points = host_array(sample, "sample") if kind_of(sample) == HOST else sample
        if getattr(points, "ndim", None) != 2:
            raise TypeError("sample: it must be a list of coordinate arrays, or a two-dimensional array")
        sample = list(points.T)
    each_bins: list[Any] = [bins] * len(sample) if _is_count(bins) else list(bins)  # type: ignore[arg-type]
    ranges = [None] * len(sample) if range is None else range
    for name, given in (("bins", each_bins), ("range", ranges)):
        if len(given) != len(sample):
            raise UsageError(f"{name}: it has {len(given)} entries, but there are {len(sample)} coordinates")
    if not sample:
        raise UsageError("sample: it has no coordinates")
    sample, weights = (
        [present(each, where, skipna, "sample") for each in sample],
        _present_weights(weights, skipna),
    )
    return _histogram("sample", sample, each_bins, ranges, weights, dtype, out, add)


def _present_weights(weights: Data, skipna: bool) -> Data:
    return None if weights is None else present(weights, None, skipna, "weights")


def listed_edges(bins: Bins) -> _core.Edges | None:
    """None for a number of bins."""
    if _is_count(bins):
        return None
    edges = host_array(bins.get() if kind_of(bins) != HOST else bins, "bins")  # type: ignore[union-attr]
    if edges.ndim != 1:
        raise UsageError("bins: edges must have one dimension")
    dtype = native(edges.dtype)
    return _listed_edges(dtype, edges.astype(np.uint8 if dtype.kind == "b" else dtype, copy=False).tobytes())


def edge_values(edges: _core.Edges) -> NDArray[Any]:
    return np.frombuffer(edges.raw, dtype_of(edges.type)).copy()


# Recent edges are kept, because they hold a table on the device.
@lru_cache(maxsize=8)
def _listed_edges(dtype: DType, values: bytes) -> _core.Edges:
    return _core.Edges.of(type_of(_as_number(dtype), "bins"), values)


@lru_cache(maxsize=8, typed=True)
def _even_edges(samples: DType | None, bins: int, low: Any, high: Any) -> _core.Edges:
    """NumPy's dtypes, in which Python's numbers yield to the others. `samples` is None for `histogramdd`."""
    are_integers = isinstance(low, int | np.integer) and isinstance(high, int | np.integer)
    ends = None if are_integers else np.result_type(low, high, 0.0)
    element = None if samples is None else type_of(_as_number(np.result_type(low, high, samples)))
    return _core.Edges.even(
        element,
        bins,
        *(value_of(each if ends is None else ends.type(each), "range", FLOAT64) for each in (low, high)),
    )


def _reaching(edges: _core.Edges, low: Any, high: Any) -> _core.Edges:
    """Beside a narrow end, NumPy rounds the other for its edge, but still takes the samples up to it."""
    if isinstance(low, np.floating) == isinstance(high, np.floating) or low == high:
        return edges
    values = edge_values(edges)
    values[0], values[-1] = low, high
    return _listed_edges(values.dtype, values.tobytes())


def _as_number(dtype: DType) -> DType:
    return np.dtype(np.uint8) if dtype.kind == "b" else dtype


def _end(given: Any) -> Any:
    """One end of a range, as a number of Python's or NumPy's."""
    if isinstance(given, int | float | np.generic):
        return given
    end = host_array(given.get() if kind_of(given) != HOST else given, "range")
    return end[()] if end.dtype.kind in "iuf" and end.ndim == 0 else float(given)


def _span_of(call: Call, values: Any, size: int, dtype: DType) -> list[Any]:
    """The least and the greatest sample, as `dtype`."""
    if size == 0:
        return [0, 1]
    if isinstance(values, _core.HostInput):
        ends = _core.host_sample_range(call.core, values)
    else:
        ends = call.run(_core.sample_range, values)
    return [_as_number(dtype).type(scalar_of(end, dtype_of(end.type))) for end in ends]


def _is_count(bins: object) -> bool:
    return isinstance(bins, int | float | str) or getattr(bins, "shape", None) == ()


def _histogram(
    name: str,
    sample: Sequence[Data],
    bins: Sequence[Any],
    ranges: Sequence[Range],
    weights: Data,
    dtype: DTypeLike | None,
    out: Data,
    add: bool,
) -> tuple[Result, list[Result]]:
    with Call(*sample, weights, out, names={"values": name}) as call:
        is_streamed = call.is_on_host and not add
        convert: Any = host_input if is_streamed else call.input
        axes, shapes, dtypes = zip(*(convert(each, name) for each in sample), strict=True)
        shape = max(shapes, key=len)
        terms, layout, element = (None, shape, INT64) if weights is None else convert(weights, "weights")
        row, total = row_shape(shape, layout, "weights"), total_dtype(element, dtype, out)
        even = math.prod(count_of(each, "bins") for each in bins if _is_count(each))
        _core.require_room_for_histogram(call.core, min(even, 2**64 - 1), type_of(total))
        edges, shown = [], []
        for axis, values in enumerate(axes):
            require_parallel(shapes[axis], name, shape, "another coordinate")
            found = listed_edges(bins[axis])
            if found is None:
                count, span, common = count_of(bins[axis], "bins"), ranges[axis], np.result_type(*dtypes)
                low, high = (
                    _span_of(call, values, math.prod(shape), common) if span is None else map(_end, span)
                )
                found = _even_edges(common if name == "x" else None, count, low, high)
                edges.append(_reaching(found, low, high) if name == "x" and is_float(common) else found)
            else:
                edges.append(found)
            shown.append(found)
        result_shape = (*(each.bins for each in edges), *row)
        require_last_axes(out, result_shape)

        if is_streamed:
            if out is not None:
                require_host_output(out, total)
            named = named_total(element, total, dtype)
            counts = _core.host_histogram(call.core, axes, edges, terms, math.prod(row), named)
        else:
            target = call.output(out, add=add)
            named = result_type(call, element, total, dtype, out)
            counts = call.run(_core.histogram, axes, edges, terms, target, math.prod(row), add, named)
        result = call.result(counts, result_shape, total, out)
        return result, [_returned_edges(call, each) for each in shown]


@lru_cache(maxsize=8)
def _edges_on(queue: Queue, edges: _core.Edges) -> _core.Array:
    return _core.Array.copy(queue._core, edges.type, edge_values(edges))


def _returned_edges(call: Call, edges: _core.Edges) -> Result:
    if tensors_queue.get() is not None:
        return copy_of(call.queue, _edges_on(call.queue, edges), (edges.bins + 1,), dtype_of(edges.type))
    return call.small(lambda _: edge_values(edges), (edges.bins + 1,), dtype_of(edges.type))
