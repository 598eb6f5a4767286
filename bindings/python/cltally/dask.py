"""Reductions of Dask arrays, with the bits of one call on the whole array, whatever its chunks.

Each returns a lazy Dask array. A chunk becomes an accumulator on its worker's device, and Dask's tree
reduction merges those. The arguments mean what they do in `cltally`, and `split_every` what it does in Dask.
"""

from __future__ import annotations

import copy
from collections.abc import Callable
from functools import partial
from typing import Any, SupportsIndex

import dask.array as da
import numpy as np
from dask.core import flatten
from numpy.typing import DTypeLike, NDArray

import cltally

from ._axes import Axis, axes_of
from ._dtypes import INT64, native, total_dtype
from ._errors import UsageError
from ._operators import combined_type
from ._options import OutOfRange, count_of
from ._statistics_accumulator import Statistic

__all__ = ["bincount", "count", "histogram", "max", "mean", "min", "std", "sum", "var"]


def _statistic(name: Statistic) -> Callable[..., Any]:
    def reduce(
        x: Any,
        axis: Axis = None,
        dtype: DTypeLike | None = None,
        *,
        ddof: SupportsIndex = 0,
        keepdims: bool = False,
        where: Any = None,
        skipna: bool = False,
        split_every: Any = None,
    ) -> Any:
        x = da.asanyarray(x)
        return da.reduction(
            x,
            partial(_add_chunk, name, skipna),
            partial(_finish, name, dtype, count_of(ddof, "ddof")),
            axis=tuple(axes_of(x.numblocks, axis).along),
            keepdims=keepdims,
            dtype=combined_type(name, native(x.dtype), dtype, None)[0],
            split_every=split_every,
            combine=_merge,
            name=f"cltally-{name}",
            concatenate=False,
            meta=np.empty((), x.dtype),
            weights=where,
        )

    reduce.__name__ = reduce.__qualname__ = name
    reduce.__doc__ = f"As `cltally.{name}`."
    return reduce


count = _statistic("count")
sum = _statistic("sum")
mean = _statistic("mean")
var = _statistic("var")
std = _statistic("std")
min = _statistic("min")
max = _statistic("max")


def bincount(
    index: Any,
    weights: Any = None,
    bins: SupportsIndex | None = None,
    *,
    dtype: DTypeLike | None = None,
    base: int = 0,
    out_of_range: OutOfRange = "error",
    skipna: bool = False,
    split_every: Any = None,
) -> Any:
    """As `cltally.bincount`. Without `bins`, the largest index is computed at once."""
    index = da.asanyarray(index)
    if bins is None:
        bins = np.maximum(int(max(index).compute()) + 1 - base, 0) if index.size else 0
    size = count_of(bins, "bins")
    make = partial(cltally.BincountAccumulator, size, dtype=dtype, base=base, out_of_range=out_of_range)
    return _binned(make, index, weights, size, dtype, skipna, split_every)


def histogram(
    x: Any,
    bins: Any = 10,
    range: tuple[float, float] | None = None,
    weights: Any = None,
    *,
    dtype: DTypeLike | None = None,
    skipna: bool = False,
    split_every: Any = None,
) -> tuple[Any, NDArray[Any]]:
    """As `cltally.histogram`. Without edges or `range`, the extremes are computed at once."""
    x = da.asanyarray(x)
    needs_ends = range is None and np.ndim(bins) == 0 and x.size != 0
    ends = da.compute(min(x, skipna=skipna), max(x, skipna=skipna)) if needs_ends else ()
    edges = cltally.histogram(np.array(ends, x.dtype), bins, range)[1]
    make = partial(cltally.HistogramAccumulator, edges, dtype=dtype)
    return _binned(make, x, weights, edges.size - 1, dtype, skipna, split_every), edges


def _binned(
    make: Callable[..., Any],
    x: Any,
    weights: Any,
    bins: int,
    dtype: DTypeLike | None,
    skipna: bool,
    split_every: Any,
) -> Any:
    if weights is not None:
        weights = da.asanyarray(weights)
        if weights.shape != x.shape and not np.isnan(x.size):
            raise UsageError(f"weights: its shape is {weights.shape}, not {x.shape}")
        weights = weights.ravel()
    return da.reduction(
        x.ravel(),
        partial(_add_to_bins, make, skipna),
        _finish_bins,
        axis=0,
        keepdims=True,
        dtype=total_dtype(INT64 if weights is None else native(weights.dtype), dtype),
        split_every=split_every,
        combine=_merge,
        name="cltally-bins",
        concatenate=False,
        output_size=bins,
        meta=np.empty(0, x.dtype),
        weights=weights,
    )


def _add_chunk(
    name: Statistic,
    skipna: bool,
    x: Any,
    where: Any = None,
    *,
    axis: tuple[int, ...],
    keepdims: bool,
    computing_meta: bool = False,
) -> Any:
    if computing_meta:
        return x
    part = cltally.StatisticsAccumulator(x.dtype, axes_of(x.shape, axis).reduced_shape(True), name)
    part.add(x, None if len(axis) == x.ndim else axis, where=where, skipna=skipna)
    return part


def _add_to_bins(
    make: Callable[..., Any],
    skipna: bool,
    x: Any,
    weights: Any = None,
    *,
    axis: tuple[int, ...],
    keepdims: bool,
    computing_meta: bool = False,
) -> Any:
    if computing_meta:
        return x
    part = make(weights=None if weights is None else weights.dtype)
    part.add(x, weights=weights, skipna=skipna)
    return part


def _merge(parts: Any, axis: tuple[int, ...], keepdims: bool, computing_meta: bool = False) -> Any:
    if computing_meta:
        return parts
    first, *others = flatten([parts])
    # Dask may still have a use for each part.
    whole = copy.copy(first)
    for part in others:
        whole.merge(part)
    return whole


def _finish(
    name: Statistic,
    kind: DTypeLike | None,
    ddof: int,
    parts: Any,
    axis: tuple[int, ...],
    keepdims: bool,
    computing_meta: bool = False,
) -> Any:
    if computing_meta:
        return parts
    found = _merge(parts, axis, keepdims).result(name, kind, ddof=ddof)
    return found if keepdims else np.squeeze(found, axis)[()]


def _finish_bins(parts: Any, axis: tuple[int, ...], keepdims: bool, computing_meta: bool = False) -> Any:
    return parts if computing_meta else _merge(parts, axis, keepdims).result()
