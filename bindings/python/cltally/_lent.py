"""Stand-ins for other libraries' CUDA tensors."""

from __future__ import annotations

import math
from typing import Any

from . import _core
from ._array import Array, Shape
from ._call import EVERYWHERE
from ._dtypes import DType, type_of
from ._queue import Queue
from ._strided import span
from ._views import View, places_at


class Lent(Array):
    """Consecutive elements of the memory that `owner` keeps."""

    __slots__ = ("_owner", "address")

    def __init__(self, queue: Queue, owner: Any, address: int, shape: Shape, dtype: DType) -> None:
        self.queue = queue
        self.shape = shape
        self.dtype = dtype
        self.address = address
        self._owner = owner
        self._core = _core.cuda_array(queue._core, type_of(dtype), address, math.prod(shape))
        self._writes = self._unwritten = self._known = None

    def _lasting(self) -> Array:
        element = type_of(self.dtype)
        # A bare tensor as the owner would pass for one of the allocator's.
        core = _core.owning_cuda_array(self.queue._core, element, self.address, self.size, self)
        return Array(self.queue, core, self.shape, self.dtype)

    def _was_written(self, event: object, result: object) -> None:
        """The stream keeps the order, and the queue the errors."""


class LentView(View):
    """A strided tensor that is not empty. Its `steps` count elements."""

    __slots__ = ("address",)

    def __init__(
        self, queue: Queue, owner: Any, address: int, shape: Shape, dtype: DType, steps: tuple[int, ...]
    ) -> None:
        before, size, _ = span(shape, steps)
        reached = Lent(queue, owner, address - before * dtype.itemsize, (size,), dtype)
        super().__init__(reached, places_at(shape, steps, before))
        self.address = address

    def _stored(self, queue: Queue, argument: str) -> Array:
        viewed = _core.view(self.base._core, self._layout())
        return copy_of(queue, viewed, self.shape, self.dtype)


def copy_of(queue: Queue, values: _core.Input, shape: Shape, dtype: DType) -> Array:
    """An input with no absent elements, in new memory of the queue's. It does not wait."""
    copy = _core.Array(queue._core, type_of(dtype), values.size)
    _core.select(queue._core, values, EVERYWHERE, [(None, copy)], None, [])
    return Array(queue, copy, shape, dtype)
