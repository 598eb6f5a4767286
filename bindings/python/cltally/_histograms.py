"""Histograms."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._bins import row_shape
from ._call import HOST, Call, Data, Result, kind_of
from ._checks import require_host_output, require_last_axes, require_parallel
from ._dtypes import FLOAT64, INT64, total_dtype, type_of
from ._errors import UsageError
from ._host import host_array, host_input
from ._options import count_of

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
) -> tuple[Result, Result]:
    """Counts, or exact sums of weights, and the float64 edges, as NumPy's `histogram` gives them.

    Bin b takes `edges[b] <= x < edges[b + 1]`, and the last bin its upper edge too; the comparison is
    exact. NaN and samples beyond the edges are left out. Even bins span `range`, by default that of `x`.
    The other arguments are those of `bincount`.
    """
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
) -> tuple[Result, list[Result]]:
    """As `histogram`, in one to three dimensions, with `bins` and `range` for each.

    `sample` is a sequence of arrays, one for each coordinate, or a NumPy array with a row for each point.
    """
    if not isinstance(sample, list | tuple):
        if kind_of(sample) != HOST or np.ndim(sample) != 2:
            raise TypeError(
                "sample: it must be a list of coordinate arrays, or a two-dimensional NumPy array"
            )
        sample = list(host_array(sample, "sample").T)
    each_bins: list[Any] = [bins] * len(sample) if _is_count(bins) else list(bins)  # type: ignore[arg-type]
    ranges = [None] * len(sample) if range is None else range
    for name, given in (("bins", each_bins), ("range", ranges)):
        if len(given) != len(sample):
            raise UsageError(f"{name}: it has {len(given)} entries, but there are {len(sample)} coordinates")
    if not sample:
        raise UsageError("sample: it has no coordinates")
    return _histogram("sample", sample, each_bins, ranges, weights, dtype, out, add)


def fixed_edges(bins: Bins, span: Range) -> _core.Edges | None:
    """None if they depend on the data. Recent ones are kept, because they hold a table on the device."""
    if not _is_count(bins):
        edges = np.asarray(bins.get() if kind_of(bins) != HOST else bins, FLOAT64)  # type: ignore[union-attr]
        if edges.ndim != 1:
            raise UsageError("bins: edges must have one dimension")
        return _listed_edges(edges.tobytes())
    if span is None:
        return None
    low, high = span
    return _even_edges(_bin_count(bins), float(low), float(high))


def edge_values(edges: _core.Edges) -> NDArray[np.float64]:
    return np.frombuffer(edges.raw, FLOAT64).copy()


@lru_cache(maxsize=8)
def _listed_edges(values: bytes) -> _core.Edges:
    return _core.Edges(np.frombuffer(values, FLOAT64).tolist())


@lru_cache(maxsize=8)
def _even_edges(bins: int, low: float, high: float) -> _core.Edges:
    return _core.Edges.even(bins, low, high)


def _is_count(bins: object) -> bool:
    return isinstance(bins, int | float | str) or getattr(bins, "shape", None) == ()


def _bin_count(bins: Any) -> int:
    return count_of(bins, "bins")


def _histogram(
    name: str,
    sample: Sequence[Data],
    bins: Sequence[Bins],
    ranges: Sequence[Range],
    weights: Data,
    dtype: DTypeLike | None,
    out: Data,
    add: bool,
) -> tuple[Result, list[Result]]:
    with Call(*sample, weights, out, names={"values": name}) as call:
        is_streamed = call.is_on_host and not add
        convert: Any = host_input if is_streamed else call.input
        axes, shapes, _ = zip(*(convert(each, name) for each in sample), strict=True)
        shape = max(shapes, key=len)
        edges = []
        for axis, values in enumerate(axes):
            require_parallel(shapes[axis], name, shape, "another coordinate")
            found = fixed_edges(bins[axis], ranges[axis])
            if found is None and is_streamed:
                found = _core.host_edges_spanning(call.core, values, _bin_count(bins[axis]))
            edges.append(found or _core.Edges.spanning(call.core, values, _bin_count(bins[axis]), call.after))
        terms, layout, element = (None, shape, INT64) if weights is None else convert(weights, "weights")
        row, total = row_shape(shape, layout, "weights"), total_dtype(element, dtype, out)
        result_shape = (*(each.bins for each in edges), *row)
        require_last_axes(out, result_shape)

        if is_streamed:
            if out is not None:
                require_host_output(out, total)
            counts = _core.host_histogram(call.core, axes, edges, terms, math.prod(row), type_of(total))
        else:
            target = call.output(out, add=add)
            counts = _core.histogram(
                call.core, axes, edges, terms, target, math.prod(row), add, type_of(total), call.after
            )
        result = call.result(counts, result_shape, total, out)
        return result, [_returned_edges(call, each) for each in edges]


def _returned_edges(call: Call, edges: _core.Edges) -> Result:
    return call.small(lambda: edge_values(edges), (edges.bins + 1,), FLOAT64)
