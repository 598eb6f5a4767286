"""The operators in `torch.ops.cltally`. Their gradients are made of them, so they have gradients too."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

import cltally

from ._scatter import OPS, divided, running_sums, scatter_into, spread

ops = torch.ops.cltally


def total_dtype(x: Tensor, dtype: Any) -> Any:
    return dtype or (x.dtype if x.is_floating_point() or x.is_complex() else torch.int64)


def _define(
    schema: str,
    run: Callable[..., Tensor],
    fake: Callable[..., Tensor],
    keep: Callable[..., None],
    backward: Any,
) -> None:
    name, bracket, rest = schema.partition("(")
    operator = torch.library.custom_op(f"cltally::{name}", run, mutates_args=(), schema=bracket + rest)
    operator.register_fake(fake)
    operator.register_autograd(backward, setup_context=keep)


def _new_sums(x: Tensor, dims: list[int], dtype: Any) -> Tensor:
    return x.new_empty([length for dim, length in enumerate(x.shape) if dim not in dims], dtype=dtype)


def _sum(x: Tensor, dims: list[int], dtype: Any) -> Tensor:
    sums = _new_sums(x, dims, dtype)
    terms, out = (torch.view_as_real(x), torch.view_as_real(sums)) if x.is_complex() else (x, sums)
    cltally.sum(terms, tuple(dims), out=out)
    return sums


def _keep_for_sum(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    x, ctx.dims, _ = inputs
    ctx.shape, ctx.dtype = x.shape, x.dtype


def _sum_backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    for dim in sorted(ctx.dims):
        grad = grad.unsqueeze(dim)
    return grad.to(ctx.dtype).expand(ctx.shape), None, None


_define(
    "sum(Tensor x, int[] dims, ScalarType dtype) -> Tensor", _sum, _new_sums, _keep_for_sum, _sum_backward
)


def _new_cumsums(x: Tensor, dim: int, dtype: Any) -> Tensor:
    return x.new_empty(x.shape, dtype=dtype)


def _cumsum(x: Tensor, dim: int, dtype: Any) -> Tensor:
    sums = _new_cumsums(x, dim, dtype)
    running_sums(x, dim, sums)
    return sums


def _keep_for_cumsum(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    x, ctx.dim, _ = inputs
    ctx.dtype = x.dtype


def _cumsum_backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    return ops.cumsum(grad.flip(ctx.dim), ctx.dim, ctx.dtype).flip(ctx.dim), None, None


_define(
    "cumsum(Tensor x, int dim, ScalarType dtype) -> Tensor",
    _cumsum, _new_cumsums, _keep_for_cumsum, _cumsum_backward,
)  # fmt: skip


def _scatter_add(x: Tensor, dim: int, index: Tensor, source: Tensor) -> Tensor:
    totals = x.clone(memory_format=torch.contiguous_format)
    scatter_into(totals, dim, index, source)
    return totals


def _keep_index(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    x, ctx.dim, index, *_ = inputs
    ctx.shape = x.shape
    ctx.save_for_backward(index)


def _scatter_add_backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    return (
        grad,
        None,
        None,
        ops.gather(grad, ctx.dim, *ctx.saved_tensors) if ctx.needs_input_grad[3] else None,
    )


_define(
    "scatter_add(Tensor x, int dim, Tensor index, Tensor source) -> Tensor",
    _scatter_add, lambda x, dim, index, source: x.new_empty(x.shape), _keep_index, _scatter_add_backward,
)  # fmt: skip


def _gather_backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    return ops.scatter_add(grad.new_zeros(ctx.shape), ctx.dim, *ctx.saved_tensors, grad), None, None


def _gather(x: Tensor, dim: int, index: Tensor) -> Tensor:
    return x.gather(dim, index)


_define("gather(Tensor x, int dim, Tensor index) -> Tensor", _gather, _gather, _keep_index, _gather_backward)


def _new_segment_results(x: Tensor, offsets: Tensor, reduce: str) -> Tensor:
    dtype = total_dtype(x, None) if reduce == "sum" else x.dtype
    return x.new_empty((offsets.shape[0] - 1, *x.shape[1:]), dtype=dtype)


def _segment_ids(offsets: Tensor, rows: int) -> Tensor:
    """The segment of each row. It is in range even if the offsets are bad."""
    positions = torch.arange(rows, dtype=offsets.dtype, device=offsets.device)
    return torch.searchsorted(offsets[1:-1].contiguous(), positions, right=True)


# An operator, because PyTorch 2.11 compiles the search of a slice wrongly for CUDA.
torch.library.custom_op(
    "cltally::segment_ids", _segment_ids, mutates_args=(), schema="(Tensor offsets, SymInt rows) -> Tensor"
).register_fake(lambda offsets, rows: offsets.new_empty(rows, dtype=torch.int64))


def _segment_reduce(x: Tensor, offsets: Tensor, reduce: str) -> Tensor:
    results = _new_segment_results(x, offsets, reduce)
    if x.ndim == 1 and reduce != "mean":
        return cltally.reduce_segments(x, offsets, OPS[reduce], out=results)
    # This checks the offsets.
    cltally.reduce_segments(offsets.new_ones(len(x), dtype=torch.uint8), offsets, "max")
    if results.numel() != 0:
        cltally.scatter(_segment_ids(offsets, len(x)), x, OPS[reduce], out=results)
    return results


def _keep_for_segments(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    x, offsets, ctx.reduce = inputs
    ctx.shape = x.shape
    ctx.save_for_backward(offsets, *((x, output) if ctx.reduce in ("amin", "amax") else ()))


def _segment_reduce_backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    offsets, *extremes = ctx.saved_tensors
    segments = spread(ops.segment_ids(offsets, ctx.shape[0]), 0, ctx.shape)
    if not extremes:
        shares = divided(grad, offsets.diff()) if ctx.reduce == "mean" else grad
        return ops.gather(shares, 0, segments), None, None
    # Equal extremes share the gradient, as in PyTorch.
    x, results = extremes
    is_extreme = (x == results.gather(0, segments)) | x.isnan()
    shares = divided(grad, ops.segment_reduce(is_extreme, offsets, "sum"))
    return torch.where(is_extreme, ops.gather(shares, 0, segments), 0), None, None


_define(
    "segment_reduce(Tensor x, Tensor offsets, str reduce) -> Tensor",
    _segment_reduce, _new_segment_results, _keep_for_segments, _segment_reduce_backward,
)  # fmt: skip
