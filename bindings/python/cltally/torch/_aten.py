"""Kernels that stand in for PyTorch's own under `exact()`. Each takes the arguments of its ATen operator.

A kernel raises `Declined` before it has changed anything, and PyTorch's then runs in its deterministic mode.
So a mistake gets PyTorch's own error, and integers, whose order is of no account, can be left to it.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

import cltally

from ._checks import INDEX_DTYPES, dim_fault, index_add_fault, index_fault, scatter_fault, source_fault
from ._direct import index_add
from ._scatter import OPS, divided, running_sums, scatter_into, spread

Kernel = Callable[..., Tensor]
#: Changes the tensor that it is given.
Update = Callable[[Tensor], None]

_FLOATS = {torch.float16, torch.bfloat16, torch.float32, torch.float64}
_INTEGERS = {torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64}
_ROUNDED = _FLOATS | {torch.complex32, torch.complex64, torch.complex128}
_MASKS = (torch.bool, torch.uint8)
_MEAN_BAG, _MAX_BAG = 1, 2


class Declined(Exception):
    """The call is left to PyTorch."""


def _require(condition: object) -> None:
    if not condition:
        raise Declined


def _is_ours(target: Tensor) -> bool:
    # On CUDA, PyTorch's deterministic mode would sort integers too.
    return target.dtype in _ROUNDED or (target.is_cuda and target.dtype in _INTEGERS)


# Each of these checks its arguments, and returns the update that they ask for.


def _scatter_reduce(
    self: Tensor, dim: int, index: Tensor, src: Tensor, reduce: Any = "sum", include_self: bool = True
) -> Update:
    _require(_is_ours(self) and not scatter_fault(self, dim, index, src))
    return _reduction(self, dim, index, src, reduce, include_self)


def _scatter(self: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str) -> Update:
    return _scatter_reduce(self, dim, index, src, {"add": "sum", "multiply": "prod"}.get(reduce))


def _index_add(self: Tensor, dim: int, index: Tensor, source: Tensor, alpha: Any = 1) -> Update:
    # PyTorch's deterministic mode fails on booleans, whose sum is their maximum.
    is_union = self.dtype == torch.bool and alpha == 1
    _require((is_union or _is_ours(self)) and not index_add_fault(self, dim, index, source))
    if alpha != 1:
        _require(torch.result_type(source, alpha) == source.dtype)
        source = source * alpha
    return _reduction(
        self, dim, spread(index, dim, source.shape), source, "amax" if is_union else "sum", True
    )


def _index_reduce(
    self: Tensor, dim: int, index: Tensor, source: Tensor, reduce: Any, include_self: bool = True
) -> Update:
    _require(_is_ours(self) and not self.is_complex() and reduce != "sum")
    _require(not index_add_fault(self, dim, index, source))
    return _reduction(self, dim, spread(index, dim, source.shape), source, reduce, include_self)


def _reduction(
    self: Tensor, dim: int, index: Tensor, source: Tensor, reduce: Any, include_self: bool
) -> Update:
    if reduce == "prod" and self.dtype in _ROUNDED:
        raise RuntimeError(
            "cltally.torch.exact() cannot make a scattered product repeatable, since it depends on the "
            "order of its factors; add their logarithms, or make this call outside the block"
        )
    _require(reduce in OPS and not (self.is_complex() and reduce in ("amin", "amax")))
    return lambda target: scatter_into(target, dim, index, source, reduce, include_self)


def _put(self: Tensor, index: Tensor, source: Tensor, accumulate: bool = False) -> Update:
    _require(accumulate and _is_ours(self) and index.dtype == torch.int64 and index.numel() == source.numel())
    _require(not index_fault(self, index) and not source_fault(self, source))
    places = _from_the_start(index.reshape(-1), self.numel())
    return lambda target: _add_to_merged(target, (self.numel(),), 0, places, source.reshape(-1))


def _index_put(
    self: Tensor, indices: list[Tensor | None], values: Tensor, accumulate: bool = False, unsafe: bool = False
) -> Update:
    _require(accumulate and _is_ours(self) and self.numel() and values.dtype == self.dtype)
    _require(values.device == self.device or values.ndim == 0)
    coordinates = _coordinates(self, indices)
    dims = list(coordinates)
    others = [dim for dim in range(self.ndim) if dim not in coordinates]
    # The dimensions of the indices take the place of those that they index, or come first if those lie apart.
    first = dims[0] if dims[-1] - dims[0] < len(dims) else 0
    order = [*others[:first], *dims, *others[first:]]
    before, after = [self.shape[dim] for dim in others[:first]], [self.shape[dim] for dim in others[first:]]
    try:
        indexed = torch.broadcast_tensors(*coordinates.values())[0].shape
        values = values.to(self.device).expand(*before, *indexed, *after)
    except RuntimeError:
        raise Declined from None

    places = _from_the_start(coordinates[dims[0]], self.shape[dims[0]])
    count = self.shape[dims[0]]
    for dim in dims[1:]:
        length = self.shape[dim]
        inner = _from_the_start(coordinates[dim], length)
        # A bad coordinate must not pass for a neighbour's, nor overflow into range.
        is_good = (places >= 0) & (places < count) & (inner >= 0) & (inner < length)
        places, count = torch.where(is_good, places * length + inner, -1), count * length
    terms = values.reshape(*before, places.numel(), *after)
    return lambda target: _add_to_merged(
        target.permute(order), (*before, count, *after), first, places, terms
    )


def _coordinates(self: Tensor, indices: list[Tensor | None]) -> dict[int, Tensor]:
    """The integer index of each dimension that has one."""
    found: dict[int, Tensor] = {}
    dim = 0
    for index in indices:
        if index is None:
            dim += 1
            continue
        _require(index.is_cpu or index.device == self.device)
        if index.dtype in _MASKS:
            _require(index.ndim and index.shape == self.shape[dim : dim + index.ndim])
        else:
            _require(index.dtype in INDEX_DTYPES)
        for each in index.nonzero().unbind(1) if index.dtype in _MASKS else [index]:
            found[dim] = each.to(self.device, torch.int64)
            dim += 1
    _require(found and dim <= self.ndim)
    return found


def _from_the_start(index: Tensor, length: int) -> Tensor:
    """A negative index counts from the end. One that is out of range keeps its value."""
    return torch.where((index < 0) & (index >= -length), index + length, index)


def _add_to_merged(target: Tensor, shape: tuple[int, ...], dim: int, index: Tensor, terms: Tensor) -> None:
    """An `index_add` to the target, seen with another shape."""
    table = target.contiguous()
    _add_along(table.view(shape), dim, index.reshape(-1), terms)
    if table is not target:
        target.copy_(table)


def _add_along(target: Tensor, dim: int, index: Tensor, terms: Tensor) -> None:
    if index_add(target, dim, index, terms) is None:
        scatter_into(target, dim, spread(index, dim, terms.shape), terms)


# The three forms of such an operator.


def _functional(prepare: Callable[..., Update]) -> Kernel:
    def kernel(self: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        update = prepare(self, *args, **kwargs)
        result = self.clone(memory_format=torch.contiguous_format)
        update(result)
        return result

    return kernel


def _in_place(prepare: Callable[..., Update]) -> Kernel:
    def kernel(self: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        prepare(self, *_apart_from(self, args), **kwargs)(self)
        return self

    return kernel


def _with_out(prepare: Callable[..., Update]) -> Kernel:
    def kernel(self: Tensor, *args: Any, out: Tensor, **kwargs: Any) -> Tensor:
        _require(not source_fault(out, self))
        update = prepare(self, *_apart_from(out, args), **kwargs)
        # This resizes `out` by PyTorch's rules.
        torch.alias_copy(self, out=out)
        update(out)
        return out

    return kernel


def _apart_from(target: Tensor, args: tuple[Any, ...]) -> list[Any]:
    """The arguments, with copies of those in the target's storage. PyTorch refuses a plain overlap."""
    _require(not _repeats_elements(target))
    storage = target.untyped_storage().data_ptr()
    apart = list(args)
    for position, each in enumerate(args):
        if isinstance(each, Tensor) and each.untyped_storage().data_ptr() == storage:
            start = each.data_ptr() - target.data_ptr()
            _require(
                not (each.is_contiguous() and target.is_contiguous() and -each.nbytes < start < target.nbytes)
            )
            apart[position] = each.clone()
    return apart


def _repeats_elements(tensor: Tensor) -> bool:
    return any(
        stride == 0 and length > 1 for stride, length in zip(tensor.stride(), tensor.shape, strict=True)
    )


# Other operators.


def _cumsum(self: Tensor, dim: int, dtype: Any = None, out: Tensor | None = None) -> Tensor:
    dtype = dtype or (self if out is None else out).dtype
    _require(dtype in _ROUNDED and not dim_fault(self, dim))
    _require(out is None or (out.dtype == dtype and out.device == self.device and not _repeats_elements(out)))
    sums = self.new_empty(self.shape, dtype=dtype)
    running_sums(self.to(dtype), dim, sums)
    return sums if out is None else torch.alias_copy(sums, out=out)


def _bincount(self: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    _require(self.is_cuda if weights is None else weights.device == self.device)
    is_usual = self.dtype in _INTEGERS and self.ndim == 1 and self.numel() and minlength >= 0
    is_usual = is_usual and (weights is None or weights.shape == self.shape)
    least, greatest = torch.stack(self.aminmax()).tolist() if is_usual else (-1, 0)
    if least < 0 or greatest == torch.iinfo(torch.int64).max:
        # The input is empty or wrong. PyTorch's CUDA kernel would refuse the weights before it looked.
        if weights is None or not self.is_cuda:
            raise Declined
        return torch.bincount(self.cpu(), weights.cpu(), minlength).to(self.device)
    dtype = torch.int64
    if weights is not None:
        dtype = torch.float32 if weights.dtype == torch.float32 else torch.float64
        weights = weights.to(dtype) if weights.is_complex() else weights
    totals = self.new_empty(max(greatest + 1, minlength), dtype=dtype)
    # The indices have been checked.
    return cltally.bincount(self, weights, out=totals, out_of_range="drop")


def _embedding_backward(
    grad: Tensor, indices: Tensor, num_weights: int, padding_idx: int, scale_grad_by_freq: bool
) -> Tensor:
    _require(grad.dtype in _ROUNDED and grad.ndim and not index_fault(grad, indices))
    _require(math.prod(grad.shape[:-1]) == indices.numel())
    indices, rows = indices.reshape(-1), grad.reshape(indices.numel(), grad.shape[-1])
    table = grad.new_zeros(num_weights, grad.shape[-1])
    _add_along(table, 0, indices, rows)
    if scale_grad_by_freq and rows.numel():
        table = divided(table, cltally.bincount(indices, None, num_weights))
    if 0 <= padding_idx < num_weights:
        table[padding_idx].zero_()
    return table


def _embedding_bag_backward(
    grad: Tensor, indices: Tensor, offset2bag: Tensor, bag_size: Tensor, maximum_indices: Tensor,
    num_weights: int, scale_grad_by_freq: bool, mode: int, per_sample_weights: Tensor | None,
    padding_idx: int = -1,
) -> Tensor:  # fmt: skip
    _require(grad.dtype in _FLOATS and grad.ndim == 2)
    if mode == _MAX_BAG:
        # An empty bag has no greatest row.
        is_filled = (bag_size[: len(grad)] > 0).unsqueeze(1)
        table = grad.new_zeros(num_weights, grad.shape[1])
        scatter_into(table, 0, maximum_indices[: len(grad)] * is_filled, torch.where(is_filled, grad, 0))
        return table
    if mode == _MEAN_BAG:
        grad = divided(grad, bag_size[: len(grad)])
    # Indices beyond the last offset are in no bag, which the row of zeros stands for.
    rows = torch.cat([grad, grad.new_zeros(1, grad.shape[1])]).index_select(0, offset2bag)
    if per_sample_weights is not None:
        rows *= per_sample_weights.unsqueeze(1)
    return _embedding_backward(rows, indices, num_weights, padding_idx, scale_grad_by_freq)


KERNELS: dict[str, Kernel] = {
    "_embedding_bag_dense_backward": _embedding_bag_backward,
    "_index_put_impl_": _in_place(_index_put),
    "bincount": _bincount,
    "cumsum": _cumsum,
    "cumsum.out": _cumsum,
    "cumsum_": lambda self, dim, dtype=None: _cumsum(self, dim, dtype, self),
    "embedding_dense_backward": _embedding_backward,
    "index_add": _functional(_index_add),
    "index_add.out": _with_out(_index_add),
    "index_add_": _in_place(_index_add),
    "index_reduce": _functional(_index_reduce),
    "index_reduce.out": _with_out(_index_reduce),
    "index_reduce_": _in_place(_index_reduce),
    "put_": _in_place(_put),
    "scatter.reduce": _functional(_scatter),
    "scatter.reduce_out": _with_out(_scatter),
    "scatter_.reduce": _in_place(_scatter),
    "scatter_add": _functional(_scatter_reduce),
    "scatter_add.out": _with_out(_scatter_reduce),
    "scatter_add_": _in_place(_scatter_reduce),
    "scatter_reduce.two": _functional(_scatter_reduce),
    "scatter_reduce.two_out": _with_out(_scatter_reduce),
    "scatter_reduce_.two": _in_place(_scatter_reduce),
}
