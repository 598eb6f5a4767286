"""What PyTorch, CuPy and DLPack each call their streams, allocators and tensors. None is imported here."""

from __future__ import annotations

import math
import sys
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from types import CodeType
from typing import Any, TypeVar

import numpy as np

from . import _core
from ._array import Array, Shape
from ._dlpack import CUDA_DEVICES, LEGACY_STREAM, imported
from ._dtypes import BOOL, DType, dtype_named, dtype_of
from ._errors import UsageError
from ._lent import Lent, LentView
from ._queue import Queue, borrow_stream, stream_queues
from ._strided import is_dense, steps_of

Allocate = Callable[[int, int, bool], tuple[Any, int]]
#: Is told where a tensor is, and for one on CUDA gives the call's queue.
Place = Callable[["Framework", int | None], Any]

F = TypeVar("F", bound=Callable[..., Any])

_THREADS_STREAM = 2
_other_thread = ThreadPoolExecutor(1, "cltally")
# PyTorch may be imported after `untraced` has marked these.
_untraced: set[CodeType] = set()


class Framework:
    """A library with tensors. A device is CUDA's number for it, or None for the host."""

    #: The type of what its allocator gives. Without one, results on CUDA stay cltally's own.
    tensor_type: type | None = None

    def take(self, tensor: Any, place: Place) -> Any:
        """The tensor's stand-in."""
        raise NotImplementedError

    def signature(self, tensor: Any) -> Hashable:
        """Equal for tensors whose stand-ins differ only in their address."""
        return None

    def address(self, tensor: Any) -> Any:
        """Where a CUDA tensor starts now, or None."""
        return None

    def queue(self, device: int) -> Queue:
        """That of the current stream."""
        raise NotImplementedError

    def part(self, owner: Any, first_byte: int, shape: Shape, dtype: DType) -> Any:
        """The result that lies in a tensor of its allocator's."""
        raise NotImplementedError

    def from_host(self, result: Any) -> Any:
        return result

    def note_write(self, tensor: Any) -> None:
        """A call has written it."""

    def part_of_out(self, tensor: Any, first: int, size: int) -> Any:
        return tensor.reshape(-1)[first : first + size]

    def require_beside(self, device: int, queue: Queue) -> None:
        """A call has one stream, and would not wait for another."""
        own, other = self.queue(device)._core, queue._core
        if _core.cuda_device(other) != device:
            raise UsageError(f"the tensors are on cuda:{_core.cuda_device(other)} and on cuda:{device}")
        if (_core.cuda_stream(own) or LEGACY_STREAM) != (_core.cuda_stream(other) or LEGACY_STREAM):
            raise UsageError(
                "the tensors are of two libraries whose current streams differ; convert them to one"
            )


class Torch(Framework):
    def __init__(self) -> None:
        self._torch = torch = sys.modules["torch"]
        self.tensor_type = torch.Tensor
        self.address = torch.Tensor.data_ptr  # type: ignore[method-assign]
        self._numpy_dtypes: dict[Any, DType] = {}
        self._torch_dtypes: dict[DType, Any] = {}
        # The public way to the current stream takes longer than a short kernel.
        self._current_stream = getattr(torch._C, "_cuda_getCurrentRawStream", None)
        for code in _untraced:
            _hide_from_compiler(code)

    def numpy_dtype(self, dtype: Any) -> DType:
        found = self._numpy_dtypes.get(dtype)
        if found is None:
            try:
                found = self._numpy_dtypes[dtype] = dtype_named(str(dtype).removeprefix("torch."))
            except TypeError:
                raise TypeError(f"cltally has no type for {dtype}") from None
        return found

    def torch_dtype(self, dtype: DType) -> Any:
        found = self._torch_dtypes.get(dtype)
        if found is None:
            if dtype.names is not None:
                raise TypeError(f"PyTorch has no dtype for a result of {dtype}")
            found = self._torch_dtypes[dtype] = getattr(self._torch, dtype.name)
        return found

    def take(self, tensor: Any, place: Place) -> Any:
        if type(tensor) is self._torch.dtype:
            return self.numpy_dtype(tensor)
        if tensor.requires_grad and self._torch.is_grad_enabled():
            raise UsageError(
                "a tensor requires a gradient, which this call would lose; use cltally.torch, or detach() it"
            )
        dtype = self._numpy_dtypes.get(tensor.dtype)
        if dtype is None:
            dtype = self.numpy_dtype(tensor.dtype)
        if not tensor.is_cuda:
            place(self, None)
            # PyTorch does not know NumPy's bfloat16.
            bits = tensor.view(self._torch.int16) if tensor.dtype is self._torch.bfloat16 else tensor
            return bits.detach().numpy().view(dtype)
        if tensor.is_neg():
            raise TypeError("a tensor must hold its values as they are; use its resolve_neg()")
        queue, shape = place(self, tensor.get_device()), tuple(tensor.shape)
        if tensor.is_contiguous():
            return Lent(queue, tensor, tensor.data_ptr(), shape, dtype)
        return LentView(queue, tensor, tensor.data_ptr(), shape, dtype, tensor.stride())

    def from_host(self, result: Any) -> Any:
        array, dtype = np.require(result, requirements="W"), self.torch_dtype(result.dtype)
        if dtype is self._torch.bfloat16:
            return self._torch.from_numpy(array.view(np.int16)).view(dtype)
        return self._torch.from_numpy(array)

    def signature(self, tensor: Any) -> Hashable:
        if type(tensor) is self._torch.dtype:
            return str(tensor)
        is_refused = tensor.is_neg() or (tensor.requires_grad and self._torch.is_grad_enabled())
        return (
            tensor.dtype,
            tensor.shape,
            tensor.device,
            tensor.is_contiguous() or tensor.stride(),
            is_refused,
        )

    def queue(self, device: int) -> Queue:
        key = self, device, self._current_stream(device)  # type: ignore[misc]
        return stream_queues.get(key) or borrow_stream(key, self._allocator(device), True, self.queue)

    def _allocator(self, device: int) -> Allocate:
        torch, current_stream = self._torch, self._current_stream
        assert current_stream is not None
        stream, place = torch.cuda.current_stream(device), torch.device("cuda", device)
        empty, handle = torch.empty_strided, stream.cuda_stream
        dtype_for = cache(lambda scalar: self.torch_dtype(_numbered(scalar)))

        def allocate(scalar: int, size: int, is_kept: bool) -> tuple[Any, int]:
            # This thread may be allocating in a private pool, as under torch.compile's CUDA graphs, whose
            # owner would reuse what it does not know to be alive.
            if is_kept and threading.main_thread().is_alive():
                return _other_thread.submit(allocate, scalar, size, False).result()
            if current_stream(device) != handle:
                with torch.cuda.stream(stream):
                    return allocate(scalar, size, False)
            # One element is most often a scalar.
            shape, steps = ((), ()) if size == 1 else ((size,), (1,))
            tensor = empty(shape, steps, dtype=dtype_for(scalar), device=place)
            return tensor, tensor.data_ptr()

        return allocate

    def part(self, owner: Any, first_byte: int, shape: Shape, dtype: DType) -> Any:
        wanted = self._torch_dtypes.get(dtype) or self.torch_dtype(dtype)
        size = math.prod(shape)
        # Autograd restricts what may be done to a view, so a whole tensor is given as itself.
        if owner.dtype is wanted and owner.numel() == size:
            return owner if owner.ndim == len(shape) < 2 else owner.resize_(*shape or [()])
        if not shape and owner.ndim == 1:
            return owner.view(wanted).as_strided_((), (), first_byte // dtype.itemsize)
        part = owner.view(-1).view(wanted).detach()
        part.as_strided_((size,), (1,), first_byte // dtype.itemsize).resize_(shape)
        return part.clone() if _is_wasteful(part, owner) else part

    def note_write(self, tensor: Any) -> None:
        self._torch.autograd.graph.increment_version(tensor)


class CuPy(Framework):
    def __init__(self) -> None:
        self._cupy = sys.modules["cupy"]
        self.tensor_type = self._cupy.ndarray
        self._current_stream = self._cupy.cuda.get_current_stream

    def take(self, tensor: Any, place: Place) -> Any:
        queue, dtype = place(self, tensor.device.id), tensor.dtype
        if tensor.flags.c_contiguous:
            return Lent(queue, tensor, tensor.data.ptr, tensor.shape, dtype)
        return LentView(queue, tensor, tensor.data.ptr, tensor.shape, dtype, steps_of(tensor, "x"))

    def signature(self, tensor: Any) -> Hashable:
        return tensor.dtype, tensor.shape, tensor.device.id, tensor.flags.c_contiguous or tensor.strides

    def address(self, tensor: Any) -> Any:
        return tensor.data.ptr

    def queue(self, device: int) -> Queue:
        handle = self._current_stream(device).ptr
        key = self, device, handle, threading.get_ident() if handle == _THREADS_STREAM else None
        return stream_queues.get(key) or borrow_stream(key, self._allocator(device), False, self.queue)

    def _allocator(self, device: int) -> Allocate:
        cupy, stream = self._cupy, self._current_stream(device)
        dtype_for = cache(_numbered)

        def allocate(scalar: int, size: int, is_kept: bool) -> tuple[Any, int]:
            if cupy.cuda.runtime.getDevice() != device or self._current_stream().ptr != stream.ptr:
                with cupy.cuda.Device(device), stream:
                    return allocate(scalar, size, is_kept)
            array = cupy.ndarray(size, dtype_for(scalar))
            return array, array.data.ptr

        return allocate

    def part(self, owner: Any, first_byte: int, shape: Shape, dtype: DType) -> Any:
        if owner.shape == shape and owner.dtype == dtype:
            return owner
        part = self._cupy.ndarray(shape, dtype, owner.data + first_byte)
        return part.copy() if _is_wasteful(part, owner) else part


class DLPack(Framework):
    """Any other library. Its streams and its allocator are unknown, so results are cltally's own."""

    def take(self, tensor: Any, place: Place) -> Any:
        kind, device = tensor.__dlpack_device__()
        if kind not in CUDA_DEVICES:
            place(self, None)
            return np.from_dlpack(tensor)
        queue = place(self, device)
        held, address, shape, dtype, steps = imported(tensor, queue)
        if is_dense(shape, steps):
            return Lent(queue, held, address, shape, dtype)
        return LentView(queue, held, address, shape, dtype, steps)

    def queue(self, device: int) -> Queue:
        return _own_queue(device)


def untraced(function: F) -> F:
    """As `torch.compiler.disable`, which would need PyTorch to be imported, and slow each call."""
    vars(function)["_torchdynamo_disable"] = True
    _untraced.add(function.__code__)
    _hide_from_compiler(function.__code__)
    return function


def _hide_from_compiler(code: CodeType) -> None:
    with suppress(KeyError, AttributeError):
        frames = sys.modules["torch"]._C._dynamo.eval_frame
        skip = frames._FrameAction.SKIP
        frames.set_code_exec_strategy(code, frames._FrameExecStrategy(skip, skip))


def framework_of(cls: type) -> Framework | None:
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch is not None and issubclass(cls, torch.Tensor | torch.dtype):
        return instance(Torch)
    if cupy is not None and issubclass(cls, cupy.ndarray):
        return instance(CuPy)
    # What NumPy can read from the host goes that way, which knows of masks and nulls.
    is_beyond_numpy = hasattr(cls, "__cuda_array_interface__") or not hasattr(cls, "__array__")
    if hasattr(cls, "__dlpack__") and is_beyond_numpy and not issubclass(cls, Array):
        return instance(DLPack)
    return None


@cache
def instance(cls: type[Framework]) -> Framework:
    return cls()


@cache
def _own_queue(device: int) -> Queue:
    return Queue(f"cuda:{device}")


def _numbered(scalar: int) -> DType:
    return BOOL if scalar < 0 else dtype_of(_core.Type.number(scalar, 1))


def _is_wasteful(part: Any, owner: Any) -> bool:
    """Whether a result would keep much more memory alive than it needs, as a sparse selection would."""
    return bool(owner.nbytes > 4 * part.nbytes + 4096)
