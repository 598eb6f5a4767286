"""DLPack's capsules, in and out."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._dtypes import DType, dtype_named
from ._queue import Queue

if TYPE_CHECKING:
    from ._array import Array, Shape

HOST, CUDA, CUDA_MANAGED = 1, 2, 13
CUDA_DEVICES = (CUDA, CUDA_MANAGED)
LEGACY_STREAM = 1
# DLPack's codes, by the start of a dtype's name.
_CODES = {"int": 0, "uint": 1, "float": 2, "bfloat": 4, "bool": 6}
_NAMES = {code: name for name, code in _CODES.items()}


class Held:
    """Another library's memory. It may be reused on any stream, so it goes back after the queue's work."""

    def __init__(self, tensor: _core.Imported, queue: Queue) -> None:
        self._tensor = tensor
        self._queue = queue

    def __del__(self) -> None:
        self._queue._core.wait()


def imported(tensor: Any, queue: Queue) -> tuple[Held, int, Shape, DType, tuple[int, ...]]:
    """A CUDA tensor, ready for use on the queue: its owner, address, shape, dtype and steps."""
    taken = _core.Imported(tensor.__dlpack__(stream=_core.cuda_stream(queue._core) or LEGACY_STREAM))
    address, shape, steps, code, bits = taken.describe()
    if code not in _NAMES:
        raise TypeError(f"cltally has no type for DLPack's type {code}")
    dtype = dtype_named("bool" if _NAMES[code] == "bool" else f"{_NAMES[code]}{bits}")
    return Held(taken, queue), address, tuple(shape), dtype, tuple(steps)


def device_of(array: Array) -> tuple[int, int]:
    device = _core.cuda_device(array.queue._core)
    return (HOST, 0) if device is None else (CUDA, device)


def exported(
    array: Array, max_version: tuple[int, int] | None, dl_device: tuple[int, int] | None, copy: bool | None
) -> Any:
    own = device_of(array)
    wanted = own if dl_device is None else tuple(dl_device)
    options = {} if max_version is None else {"max_version": max_version}
    if wanted == (HOST, 0):
        if copy is False:
            raise BufferError("a device array cannot reach the host without a copy")
        return np.asarray(array.get()).__dlpack__(**options)  # type: ignore[arg-type]
    if wanted != own:
        raise BufferError(f"the array is on DLPack's device {own}, and cannot be moved to {wanted}")
    code = _CODES.get(array.dtype.name.rstrip("0123456789"))
    if code is None:
        raise BufferError(f"DLPack has no type for {array.dtype}")
    # So no error is lost, and any stream may read it.
    array.wait()
    if copy:
        from ._creation import asarray
        from ._views import View

        array = asarray(View(array))
    array.queue._core.wait()
    return _core.exported(array._core, array._core, array.shape, code, own[1]).__dlpack__(**options)
