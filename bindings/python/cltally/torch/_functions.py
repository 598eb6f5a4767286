"""The functions with gradients. They check their arguments, and call the operators of `_operators`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._errors import UsageError
from ._checks import dim_fault, index_add_fault, index_fault, scatter_fault
from ._operators import ops, total_dtype
from ._scatter import OPS, Reduce, spread


def sum(
    x: Tensor, dim: int | Sequence[int] | None = None, keepdim: bool = False, *, dtype: Any = None
) -> Tensor:
    """As `torch.sum`, but the true sum, rounded once to `dtype`."""
    given = [] if dim is None else [dim] if isinstance(dim, int) else list(dim)
    for each in given:
        _refuse(dim_fault(x, each))
    dims = [each % x.ndim for each in given or range(x.ndim)] if x.ndim else []
    if len(set(dims)) != len(dims):
        raise UsageError(f"dim: {dim} names a dimension twice")
    sums = ops.sum(x, dims, _total_dtype(x, dtype))
    return sums.reshape([1 if axis in dims else x.shape[axis] for axis in range(x.ndim)]) if keepdim else sums


def cumsum(x: Tensor, dim: int, *, dtype: Any = None) -> Tensor:
    """As `torch.cumsum`, but each true running sum, rounded once to `dtype`."""
    _refuse(dim_fault(x, dim))
    return ops.cumsum(x, dim, _total_dtype(x, dtype))


def segment_reduce(x: Tensor, offsets: Tensor, reduce: Reduce = "sum") -> Tensor:
    """Reduces the rows `x[offsets[s] : offsets[s + 1]]` of each segment. Sums and means are rounded once.

    Offsets start at 0, never fall and end at `len(x)`. An empty segment gets 0, NaN for "mean", and an
    infinity or an integer type's limit for "amin" and "amax".
    """
    _refuse(index_fault(x, offsets, "offsets"))
    if reduce not in OPS:
        raise UsageError(f"reduce: {reduce!r} is none of {', '.join(map(repr, OPS))}")
    if x.ndim == 0 or offsets.ndim != 1 or offsets.shape[0] == 0:
        raise UsageError("offsets: they must be a vector that starts with 0, and x must have rows")
    if x.is_complex() or (reduce == "mean" and not x.is_floating_point()):
        raise UsageError(f"x: there is no {reduce} of segments of {x.dtype}")
    return ops.segment_reduce(x, offsets, reduce)


def scatter_add(x: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    """As `torch.scatter_add`, but each element is the true total, rounded once."""
    _refuse(scatter_fault(x, dim, index, source))
    if source.shape != index.shape:
        source = torch.atleast_1d(source)[tuple(slice(length) for length in index.shape or (1,))].view_as(
            index
        )
    return ops.scatter_add(x, dim, index, source)


def index_add(x: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    """As `torch.index_add`, but each element is the true total, rounded once."""
    _refuse(index_add_fault(x, dim, index, source))
    return ops.scatter_add(x, dim, spread(index, dim, source.shape), source)


def bincount(index: Tensor, weights: Tensor, bins: int) -> Tensor:
    """The true total of the weights, or of their rows, for each index below `bins`."""
    totals = weights.new_zeros((bins, *weights.shape[1:]), dtype=total_dtype(weights, None))
    return index_add(totals, 0, index, weights.to(totals.dtype))


def gather(x: Tensor, dim: int, index: Tensor) -> Tensor:
    """`torch.gather`, with an exact scatter-add for its gradient."""
    return ops.gather(x, dim, index)


def index_select(x: Tensor, dim: int, index: Tensor) -> Tensor:
    """`torch.index_select`, with an exact scatter-add for its gradient."""
    _refuse(dim_fault(x, dim) or index_fault(x, index))
    if index.ndim > 1:
        raise UsageError(f"index: it must have one dimension, not {index.ndim}")
    shape = tuple(index.numel() if axis == dim % x.ndim else x.shape[axis] for axis in range(x.ndim))
    return ops.gather(x, dim, spread(index, dim, shape))


def _total_dtype(x: Tensor, wanted: Any) -> Any:
    dtype = total_dtype(x, wanted)
    if dtype.is_complex != x.is_complex():
        raise UsageError(f"dtype: {x.dtype} terms cannot have a {dtype} total")
    return dtype


def _refuse(fault: str | None) -> None:
    if fault is not None:
        raise UsageError(fault)
