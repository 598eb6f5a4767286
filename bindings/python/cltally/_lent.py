"""Stand-ins for other libraries' CUDA tensors. Each call finds the stream that is current then."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from . import _core
from ._array import Array, Shape
from ._dtypes import DType, type_of
from ._queue import Queue
from ._strided import counted
from ._views import View

if TYPE_CHECKING:
    from ._frameworks import Framework

_BYTE = np.empty(1, np.uint8)


class Lent(Array):
    """A contiguous tensor, or all that a strided one reaches: from `before` bytes ahead of its start."""

    __slots__ = ("_before", "_device", "_framework", "_tensor")

    def __init__(
        self, framework: Framework, tensor: Any, device: int, shape: Shape, dtype: DType, before: int = 0
    ) -> None:
        self.shape = shape
        self.dtype = dtype
        self._writes = self._unwritten = self._known = None
        self._framework = framework
        self._tensor = tensor
        self._device = device
        self._before = before

    @property
    def address(self) -> int:
        return self._framework.address(self._tensor, self._before)

    @property
    def queue(self) -> Queue:  # type: ignore[override]
        return self._framework.queue(self._device)

    @property
    def _core(self) -> _core.Array:  # type: ignore[override]
        return _core.cuda_array(self.queue._core, type_of(self.dtype), self.address, self.size)

    def _lasting(self) -> Array:
        core = _core.owning_cuda_array(self.queue._core, type_of(self.dtype), self.address, self.size, self)
        return Array(self.queue, core, self.shape, self.dtype)

    def _was_written(self, event: object, result: object) -> None:
        """The stream keeps the order, and the queue the errors."""

    def _await(self, action: Any, *arguments: object) -> None:
        self.queue.finish()
        action(*arguments)


class LentView(View):
    """A strided tensor. Its `steps` count elements."""

    __slots__ = ()

    def __init__(
        self, framework: Framework, tensor: Any, device: int, shape: Shape, dtype: DType, steps: Sequence[int]
    ) -> None:
        reaches = [step * (length - 1) for step, length in zip(steps, shape, strict=True)]
        before = -sum([reach for reach in reaches if reach < 0])
        span = Lent(framework, tensor, device, (sum(map(abs, reaches)) + 1,), dtype, before * dtype.itemsize)
        super().__init__(span, as_strided(_BYTE, shape, steps), before)

    def _stored(self, argument: str) -> Array:
        queue = self.base.queue
        viewed = _core.view(self.base._core, self._layout())
        return Array(queue, copy_of(queue, viewed, type_of(self.dtype)), self.shape, self.dtype)


def copy_of(queue: Queue, values: _core.Input, element: _core.Type) -> _core.Array:
    """An input with no absent elements, in new memory of the queue's. It does not wait."""
    copy = _core.Array(queue._core, element, values.size)
    _core.select(
        queue._core, counted(values.size, "0"), _core.Expression.of("1", [], ""), [(values, copy)], None, []
    )
    return copy
