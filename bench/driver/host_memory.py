"""Host arrays that need no NumPy."""

import ctypes
import mmap
import struct
from contextlib import suppress

from .tasks import ELEMENT_BYTES

_STRUCT_CODES = {"i32": "i", "i64": "q", "f32": "f", "f64": "d"}


class HostBuffer:
    """Memory that is reused between tasks, since touching fresh gigabytes takes longer than filling them."""

    def __init__(self) -> None:
        self._map(mmap.PAGESIZE)

    def _map(self, size: int) -> None:
        self.memory = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS)
        # NumPy asks for huge pages for its own arrays, and must not be slower on ours.
        with suppress(AttributeError, OSError):
            self.memory.madvise(mmap.MADV_HUGEPAGE)
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self.memory))

    def reserve(self, element_type: str, length: int) -> "HostBuffer":
        """Makes room, losing the contents if the buffer has to grow."""
        size = ELEMENT_BYTES[element_type] * length
        if size > len(self.memory):
            self._map(size)
        return self

    def element(self, element_type: str, position: int) -> float:
        offset = ELEMENT_BYTES[element_type] * position
        value: float = struct.unpack_from(_STRUCT_CODES[element_type], self.memory, offset)[0]
        return value
