"""What PyTorch asks of a scatter's arguments. Each function returns the fault, or None."""

from __future__ import annotations

import torch
from torch import Tensor

INDEX_DTYPES = (torch.int32, torch.int64)


def dim_fault(tensor: Tensor, dim: int) -> str | None:
    count = tensor.ndim or 1
    return None if -count <= dim < count else f"dim: {dim} is not among the {tensor.ndim} dimensions"


def index_fault(tensor: Tensor, index: Tensor, name: str = "index") -> str | None:
    if index.dtype not in INDEX_DTYPES:
        return f"{name}: it must hold int32 or int64, not {index.dtype}"
    return (
        None if index.device == tensor.device else f"{name}: it is on {index.device}, not on {tensor.device}"
    )


def source_fault(target: Tensor, source: Tensor) -> str | None:
    if source.dtype == target.dtype and source.device == target.device:
        return None
    return f"source: it holds {source.dtype} on {source.device}, not {target.dtype} on {target.device}"


def scatter_fault(target: Tensor, dim: int, index: Tensor, source: Tensor) -> str | None:
    if fault := dim_fault(target, dim) or index_fault(target, index) or source_fault(target, source):
        return fault
    room, wanted, given = (tuple(each.shape) or (1,) for each in (target, index, source))
    dim %= len(room)
    if len(room) == len(wanted) == len(given) and all(
        length <= given[axis] and (length <= room[axis] or axis == dim) for axis, length in enumerate(wanted)
    ):
        return None
    return f"index: its shape {wanted} must fit in the source's, {given}, and but for dim {dim} in {room}"


def index_add_fault(target: Tensor, dim: int, index: Tensor, source: Tensor) -> str | None:
    if fault := dim_fault(target, dim) or index_fault(target, index) or source_fault(target, source):
        return fault
    if index.ndim > 1:
        return f"index: it must have one dimension, not {index.ndim}"
    wanted = list(target.shape)
    if wanted:
        wanted[dim] = index.numel()
    if list(source.shape) == wanted and (wanted or index.numel() == 1):
        return None
    return f"source: its shape is {tuple(source.shape)}, but {index.numel()} indices need {tuple(wanted)}"
