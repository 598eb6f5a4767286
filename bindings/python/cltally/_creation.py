"""Making device arrays."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._array import Array
from ._call import HOST, OWN, PYOPENCL, Call, Data, kind_of
from ._conversion import array_as
from ._dtypes import native, type_of
from ._errors import UsageError
from ._options import Lengths, lengths_of
from ._queue import QueueLike, queue_of


def asarray(x: Data, dtype: DTypeLike | None = None, *, queue: QueueLike = None) -> Array:
    """`x` as a device array, by default on `current_queue()`.

    Host data is copied, a contiguous PyOpenCL array or CUDA tensor is viewed, and a fused input is
    evaluated, unless it has absent elements. Only host data can be converted to another `dtype`.
    """
    kind = kind_of(x)
    if kind == HOST and dtype is not None:
        x = array_as(x, np.dtype(dtype), "x")
    elif dtype is not None and np.dtype(dtype) != x.dtype:
        raise TypeError(f"dtype: x holds {x.dtype}; transform() converts data on the device")
    x = x._lasting() if kind == OWN else x
    if isinstance(x, Array) and queue is None:
        return x
    with Call(x, queue=None if queue is None else queue_of(queue)) as call:
        call.home = OWN
        core, shape, element = call.input(x, "x")
        if not isinstance(core, _core.Array):
            return Array(call.queue, call.evaluate(core, shape), shape, element)
        array = Array(call.queue, core, shape, element)
        if kind == OWN:
            array._writes = x._shared()
        elif kind == PYOPENCL:
            array._shared().pyopencl_events = x.events
            array._shared().owners = call.owners
        return array


def empty(shape: Lengths, dtype: DTypeLike = np.float64, *, queue: QueueLike = None) -> Array:
    """A device array that is not cleared, by default on `current_queue()`."""
    lengths = lengths_of(shape, "shape")
    if math.prod(lengths) >> 64:
        raise UsageError(f"shape: {lengths} has too many elements")
    element = native(np.dtype(dtype))
    owner = queue_of(queue)
    return Array(owner, _core.Array(owner._core, type_of(element), math.prod(lengths)), lengths, element)


def zeros(shape: Lengths, dtype: DTypeLike = np.float64, *, queue: QueueLike = None) -> Array:
    """A device array of zeros, by default on `current_queue()`."""
    return asarray(np.zeros(lengths_of(shape, "shape"), dtype), queue=queue)
