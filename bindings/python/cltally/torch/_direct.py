"""The usual scatters on CUDA, from PyTorch's dispatcher straight to the core.

On a small graph a training step waits for the host, and `_aten.py` takes several times as long as PyTorch to
start a scatter. These functions change nothing and give None for any call that is unusual or wrong.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from .. import _core
from .._array import Shape
from .._dtypes import type_of
from .._errors import UsageError
from .._frameworks import Torch, instance
from .._queue import start_call
from .._strided import is_dense, span
from ._checks import FLOATS, INDEX_DTYPES, INTEGERS
from ._scatter import without_columns

Direct = Callable[..., "Tensor | None"]

_TERM_DTYPES = FLOATS | INTEGERS
_EXTREMES = {"amin": _core.ScatterOp.min, "amax": _core.ScatterOp.max}
_ERROR = _core.OutOfRange.error
_framework: Any = instance(Torch)


class Elements(NamedTuple):
    """How many a tensor reaches, and their layout unless that is plain."""

    size: int
    layout: _core.Layout | None


class Geometry(NamedTuple):
    places: Elements
    terms: Elements
    columns: int
    axis: tuple[Shape, int] | None


def index_add(self: Tensor, dim: int, index: Tensor, source: Tensor, alpha: Any = 1) -> Tensor | None:
    if type(alpha) is not int or alpha != 1:
        return None
    found = _spread_geometry(self.shape, dim, index.shape, index.stride(), source.shape, source.stride())
    return found and _scatter(self, index, source, found, None, True)


def scatter_reduce(
    self: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str = "sum", include_self: bool = True
) -> Tensor | None:
    extreme = _EXTREMES.get(reduce)
    if extreme is None and (reduce != "sum" or not include_self):
        return None
    found = _geometry(self.shape, dim, index.shape, index.stride(), src.shape, src.stride())
    return found and _scatter(self, index, src, found, extreme, include_self)


def _on_a_copy(in_place: Direct, self: Tensor, *args: Any, **kwargs: Any) -> Tensor | None:
    return in_place(self.detach().clone(memory_format=torch.contiguous_format), *args, **kwargs)


def _scatter(
    target: Tensor, index: Tensor, source: Tensor, geometry: Geometry, extreme: _core.ScatterOp | None,
    include_self: bool,
) -> Tensor | None:  # fmt: skip
    dtype, device = target.dtype, target.get_device()
    types = _types(dtype, index.dtype)
    if types is None or source.dtype is not dtype or not target.is_contiguous():
        return None
    if index.get_device() != device or source.get_device() != device:
        return None
    queue = _framework.queue(device)
    start_call(queue)
    core, (term, place), (places, terms, columns, axis) = queue._core, types, geometry
    try:
        out = _core.cuda_array(core, term, target.data_ptr(), target.numel())
        indices, values = _input(core, place, index, places), _input(core, term, source, terms)
        if extreme is None:
            # Naming the type lets integers wrap, as they do in PyTorch.
            _core.bincount(core, indices, values, out, None, columns, None, 0, _ERROR, True, term, axis, [])
        else:
            _core.scatter(
                core, indices, values, extreme, out, None, columns, None, 0, _ERROR, True, None, None, axis,
                0, include_self, [],
            )  # fmt: skip
    except UsageError:
        # The tensors overlap.
        return None
    return target


def _input(queue: _core.Queue, element: _core.Type, tensor: Tensor, elements: Elements) -> _core.Input:
    size, layout = elements
    array = _core.cuda_array(queue, element, tensor.data_ptr(), size)
    return array if layout is None else _core.view(array, layout)


@cache
def _types(terms: Any, index: Any) -> tuple[_core.Type, _core.Type] | None:
    if terms not in _TERM_DTYPES or index not in INDEX_DTYPES:
        return None
    return type_of(_framework.numpy_dtype(terms)), type_of(_framework.numpy_dtype(index))


@lru_cache(256)
def _spread_geometry(
    target: Shape, dim: int, index: Shape, index_steps: Shape, source: Shape, source_steps: Shape
) -> Geometry | None:
    if not -len(source) <= dim < len(source) or index != (source[dim],):
        return None
    steps = [0] * len(source)
    steps[dim] = index_steps[0]
    return _geometry(target, dim, source, tuple(steps), source, source_steps)


@lru_cache(256)
def _geometry(
    target: Shape, dim: int, index: Shape, index_steps: Shape, source: Shape, source_steps: Shape
) -> Geometry | None:
    if index != source or len(target) != len(source) or not -len(source) <= dim < len(source):
        return None
    dim %= len(source)
    target, source = tuple(target), tuple(source)
    if target[:dim] != source[:dim] or target[dim + 1 :] != source[dim + 1 :] or 0 in source or 0 in target:
        return None
    index, index_steps = without_columns(source, index_steps, dim)
    return Geometry(
        _elements(index, index_steps),
        _elements(source, source_steps),
        math.prod(source[len(index) :]),
        (index, dim) if len(index) > 1 else None,
    )


def _elements(shape: Shape, steps: Shape) -> Elements:
    return Elements(math.prod(shape), None) if is_dense(shape, steps) else Elements(*span(shape, steps)[1:])


DIRECT_KERNELS: dict[str, Direct] = {
    "index_add": partial(_on_a_copy, index_add),
    "index_add_": index_add,
    "scatter_add": partial(_on_a_copy, scatter_reduce),
    "scatter_add_": scatter_reduce,
    "scatter_reduce.two": partial(_on_a_copy, scatter_reduce),
    "scatter_reduce_.two": scatter_reduce,
}
