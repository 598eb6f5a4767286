"""The usual scatters on CUDA, which native/torch.cpp starts in a fraction of the time that `_aten.py` takes.

These functions change nothing and give None for any call that is unusual or wrong.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from .. import _core
from .._frameworks import Torch, instance
from .._queue import unfinished_queues

Direct = Callable[..., "Tensor | None"]

_EXTREMES = {"amin": _core.ScatterOp.min, "amax": _core.ScatterOp.max}
_queue_of = instance(Torch).queue


def index_add(self: Tensor, dim: int, index: Tensor, source: Tensor, alpha: Any = 1) -> Tensor | None:
    if type(alpha) is not int or alpha != 1:
        return None
    return _scatter(self, dim, index, source, True, None, True)


def scatter_reduce(
    self: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str = "sum", include_self: bool = True
) -> Tensor | None:
    extreme = _EXTREMES.get(reduce)
    if extreme is None and (reduce != "sum" or not include_self):
        return None
    return _scatter(self, dim, index, src, False, extreme, include_self)


def _scatter(target: Tensor, *arguments: Any) -> Tensor | None:
    if not target.is_cuda:
        return None
    queue = _queue_of(target.get_device())
    unfinished_queues.add(queue)
    return target if _core.scatter_tensors(queue._core, target, *arguments) else None


def _on_a_copy(in_place: Direct, self: Tensor, *args: Any, **kwargs: Any) -> Tensor | None:
    return in_place(self.detach().clone(memory_format=torch.contiguous_format), *args, **kwargs)


DIRECT_KERNELS: dict[str, Direct] = {
    "index_add": partial(_on_a_copy, index_add),
    "index_add_": index_add,
    "scatter_add": partial(_on_a_copy, scatter_reduce),
    "scatter_add_": scatter_reduce,
    "scatter_reduce.two": partial(_on_a_copy, scatter_reduce),
    "scatter_reduce_.two": scatter_reduce,
}
