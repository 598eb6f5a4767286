"""Host data, as NumPy arrays and as inputs that the core can stream."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._array import Shape
from ._conversion import host_array
from ._dtypes import INT64, DType, native, type_of

# A larger array that is strided or byte-swapped is converted a chunk at a time.
_MAX_COPY_BYTES = 1 << 24
_SEQUENCES = (list, tuple)


def host_input(data: Any, argument: str) -> tuple[_core.HostInput, Shape, DType]:
    array = host_array(data, argument)
    dtype = native(array.dtype)
    element = type_of(dtype, argument)
    if array.nbytes <= _MAX_COPY_BYTES or is_plain(array):
        return _core.HostInput.over(element, np.asarray(array, dtype, order="C")), array.shape, dtype

    def fetch(first: int, destination: memoryview) -> None:
        _copy_flat(array, first, np.frombuffer(destination, dtype))

    return _core.HostInput.fetched(element, fetch, array.size), array.shape, dtype


def index_data(operand: Any) -> Any:
    # NumPy makes floats of an empty list.
    return np.empty(0, INT64) if isinstance(operand, _SEQUENCES) and not operand else operand


def is_plain(array: NDArray[Any]) -> bool:
    return array.flags.c_contiguous and array.dtype.isnative


def read_into(out: NDArray[Any], core: _core.Array) -> None:
    if is_plain(out):
        core.read(out)
    else:
        staged = np.empty(out.shape, native(out.dtype))
        core.read(staged)
        out[...] = staged


def _copy_flat(array: NDArray[Any], first: int, destination: NDArray[Any]) -> None:
    """`destination[:] = array.flat[first:][: destination.size]`, at the speed of slices."""
    row_size = array.size // len(array)
    while destination.size:
        row, column = divmod(first, row_size)
        rows = 0 if column else destination.size // row_size
        count = rows * row_size or min(row_size - column, destination.size)
        if rows:
            destination[:count].reshape(rows, *array.shape[1:])[...] = array[row : row + rows]
        else:
            _copy_flat(array[row], column, destination[:count])
        first, destination = first + count, destination[count:]
