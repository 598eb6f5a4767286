"""As much of CuPy as cltally uses, on the stand-in driver, whose device memory is the host's."""

import ctypes
import weakref
from types import SimpleNamespace

import numpy as np

driver = ctypes.CDLL("libcuda.so.1")
_context = ctypes.c_void_p()
driver.cuDevicePrimaryCtxRetain(ctypes.byref(_context), 0)
driver.cuCtxPushCurrent_v2(_context)
#: The allocations that are alive.
blocks = weakref.WeakSet()


def _relaxed(function, *arguments):
    mode = ctypes.c_int(2)
    driver.cuThreadExchangeStreamCaptureMode(ctypes.byref(mode))
    assert function(*arguments) == 0
    driver.cuThreadExchangeStreamCaptureMode(ctypes.byref(mode))


class Block:
    def __init__(self, size):
        address = ctypes.c_void_p()
        _relaxed(driver.cuMemAlloc_v2, ctypes.byref(address), ctypes.c_size_t(max(size, 1)))
        self.__array_interface__ = {"shape": (size,), "typestr": "|u1", "data": (address.value, False)}
        weakref.finalize(self, _relaxed, driver.cuMemFree_v2, address).atexit = False
        blocks.add(self)


class Pointer:
    def __init__(self, array, offset=0):
        self.array, self.offset, self.ptr = array, offset, array.ctypes.data + offset

    def __add__(self, offset):
        return Pointer(self.array, self.offset + offset)


class ndarray(np.ndarray):  # noqa: N801
    device = SimpleNamespace(id=0)

    def __new__(cls, shape, dtype, pointer=None):
        if pointer is not None:
            return super().__new__(cls, shape, dtype, pointer.array.view(np.ndarray), pointer.offset)
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        return super().__new__(cls, shape, dtype, np.asarray(Block(size)))

    @property
    def data(self):
        return Pointer(self)

    def copy(self):
        return asarray(self)


def asarray(values):
    values = np.asarray(values)
    made = ndarray(values.shape, values.dtype)
    made[...] = values
    return made


class Stream:
    def __init__(self):
        self.handle = ctypes.c_void_p()
        driver.cuStreamCreate(ctypes.byref(self.handle), 1)
        self.ptr = self.handle.value

    def __enter__(self):
        _streams.append(self)
        return self

    def __exit__(self, *error):
        _streams.pop()

    def captured(self, work):
        """What `work` returns, and a function that replays it."""
        graph = ctypes.c_void_p()
        with self:
            driver.cuStreamBeginCapture_v2(self.handle, 0)
            result = work()
            assert driver.cuStreamEndCapture(self.handle, ctypes.byref(graph)) == 0
        return result, lambda: driver.cuGraphLaunch(graph, self.handle)


class Device:
    def __init__(self, number):
        assert number == 0

    def __enter__(self):
        pass

    def __exit__(self, *error):
        pass


_streams = [Stream()]
cuda = SimpleNamespace(
    Device=Device,
    Stream=Stream,
    get_current_stream=lambda device=0: _streams[-1],
    runtime=SimpleNamespace(getDevice=lambda: 0),
)
