"""PyTorch's scatters and running sums as calls of cltally, on tensors that have been checked."""

from __future__ import annotations

from typing import Any, Literal

import torch
from torch import Tensor

import cltally

Reduce = Literal["sum", "mean", "amin", "amax"]
OPS: dict[str, Any] = {"sum": "sum", "mean": "mean", "amin": "min", "amax": "max"}


def spread(index: Tensor, dim: int, shape: tuple[int, ...]) -> Tensor:
    """The index of an `index_add` as that of a `scatter_add`, with no copy."""
    lengths = [1] * len(shape)
    if lengths:
        lengths[dim] = index.numel()
    return index.reshape(lengths).expand(shape)


def scatter_into(
    target: Tensor, dim: int, index: Tensor, source: Tensor, reduce: Reduce = "sum", include_self: bool = True
) -> None:
    """As `target.scatter_reduce_(dim, index, source, reduce, include_self=include_self)`."""
    if index.numel() == 0:
        return
    if target.is_complex():
        index = torch.atleast_1d(index)
        target, source = (torch.view_as_real(torch.atleast_1d(each)) for each in (target, source))
        dim %= index.ndim
        index = index.unsqueeze(-1).expand(*index.shape, 2)
    elif 0 in (target.ndim, index.ndim, source.ndim):
        target, index, source = torch.atleast_1d(target, index, source)
    dim %= target.ndim
    # The index may be shorter than the others along any dimension.
    source = _corner(source, index.shape)
    target = _corner(target, (*index.shape[:dim], target.shape[dim], *index.shape[dim + 1 :]))
    index = _without_columns(index, dim)

    if reduce == "mean" and include_self:
        own = torch.arange(target.shape[dim], dtype=index.dtype, device=index.device)
        # These come last, so that a bad index keeps its position.
        index = torch.cat([index, spread(own, dim, target.shape[: index.ndim])], dim)
        source, include_self = torch.cat([source, target], dim), False
    if include_self or reduce in ("amin", "amax"):
        table = target.contiguous()
        _combine(table, dim, index, source, reduce, add=True, include_self=include_self)
        if table is not target:
            target.copy_(table)
        return

    counts = cltally.bincount(index, None, target.shape[dim], axis=dim)
    counts = counts.view(*counts.shape, *[1] * (target.ndim - index.ndim))
    table = target.new_empty(target.shape)
    if reduce == "mean" and not table.is_floating_point():
        _combine(table, dim, index, source, "sum")
        table.div_(counts.clamp(min=1), rounding_mode="floor")
    else:
        _combine(table, dim, index, source, reduce)
    torch.where(counts > 0, table, target, out=target)


def running_sums(x: Tensor, dim: int, out: Tensor) -> None:
    """`out` has the shape of `x`, and may be `x`."""
    if x.is_complex():
        x, dim, out = (
            torch.view_as_real(torch.atleast_1d(x)),
            dim % (x.ndim or 1),
            torch.view_as_real(torch.atleast_1d(out)),
        )
    if x.numel() != 0:
        cltally.scan(torch.atleast_1d(x), dim, out=torch.atleast_1d(out))


def divided(rows: Tensor, counts: Tensor) -> Tensor:
    """Each row over its count, unless that is 0. A count may be beyond the range of a half."""
    counts = counts.clamp(min=1).view(*counts.shape, *[1] * (rows.ndim - counts.ndim))
    return (rows.to(torch.promote_types(rows.dtype, torch.float32)) / counts).to(rows.dtype)


def _combine(table: Tensor, dim: int, index: Tensor, source: Tensor, reduce: Reduce, **options: Any) -> None:
    # Naming the dtype lets integers wrap, as they do in PyTorch.
    dtype: Any = table.dtype
    cltally.scatter(index, source, OPS[reduce], table.shape[dim], dtype=dtype, out=table, axis=dim, **options)


def _corner(tensor: Tensor, shape: tuple[int, ...]) -> Tensor:
    return tensor if tensor.shape == shape else tensor[tuple(map(slice, shape))]


def _without_columns(index: Tensor, dim: int) -> Tensor:
    """Drops an index's last dimensions while it is only repeated along them. It then scatters whole rows."""
    shape, steps, kept = index.shape, index.stride(), index.ndim
    while kept > dim + 1 and (steps[kept - 1] == 0 or shape[kept - 1] == 1):
        kept -= 1
    return index if kept == index.ndim else index.as_strided(shape[:kept], steps[:kept])
