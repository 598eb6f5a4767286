"""Other libraries' arrays and Python's lists as NumPy arrays. NumPy would drop masks and round integers."""

from __future__ import annotations

import re
from collections import deque
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

_NESTING = (list, tuple, range, deque)
_NUMBERS = (int, float, np.generic)
_INTEGERS = (int, np.integer, np.bool_)
# NumPy's limit, which also ends the walk through a list that holds itself.
_MOST_DIMENSIONS = 64
_INTEGER_NAME = re.compile(r"int\d", re.IGNORECASE)


def is_bfloat16(dtype: np.dtype[Any]) -> bool:
    return dtype.type.__name__ == "bfloat16"


def is_float(dtype: np.dtype[Any]) -> bool:
    """NumPy does not count bfloat16, which ml_dtypes adds to it, among its floats."""
    return dtype.kind == "f" or is_bfloat16(dtype)


def host_array(data: Any, argument: str) -> NDArray[Any]:
    """An array with the very values of `data`, or else a TypeError."""
    if type(data) is np.ndarray:
        return data
    if not isinstance(data, _NESTING):
        return _from_object(data, argument)
    kinds: set[type] = set()
    items = _unmasked(data, argument, kinds)
    array = np.asarray(items)
    has_integers = any(issubclass(kind, _INTEGERS) for kind in kinds)
    if array.dtype.kind not in "fO" or not has_integers:
        return array
    if all(issubclass(kind, _INTEGERS) for kind in kinds):
        return _integers(items, argument)
    _require_same_integers(items, array, argument)
    return array


def array_as(data: Any, dtype: np.dtype[Any], argument: str) -> NDArray[Any]:
    """As `np.asarray(data, dtype)`, for a caller who asks for the conversion."""
    if isinstance(data, _NESTING):
        return np.asarray(_unmasked(data, argument, set()), dtype)
    is_number = isinstance(data, _NUMBERS)
    return np.asarray(data if is_number else _from_object(data, argument, is_float(dtype)), dtype)


def list_as(items: Any, dtype: np.dtype[Any], argument: str) -> NDArray[Any]:
    """A list has no dtype of its own, so it takes this one if that holds its kind of number.

    Only a float may be rounded, and none to an infinity.
    """
    found = host_array(items, argument)
    kind = "f" if is_float(found.dtype) else found.dtype.kind
    if found.size and not (kind in "iubf" if is_float(dtype) else kind in "iub" and dtype.kind in "iu"):
        return found
    with np.errstate(over="ignore"):
        typed = found.astype(dtype)
    if is_float(dtype):
        lost = np.isinf(typed) & ~np.isinf(found)
        _require_same_integers(items, typed, argument)
    else:
        lost = typed != found
    if lost.any():
        raise OverflowError(f"{argument}: {found[lost][0]} is out of the range of {dtype}")
    return typed


def require_unmasked(array: Any, argument: str) -> None:
    # A record's mask has a byte for each field.
    if hasattr(array, "mask") and np.ascontiguousarray(array.mask).view(np.uint8).any():
        raise TypeError(f"{argument}: its mask would be ignored; use its filled() or compressed()")


def _from_object(data: Any, argument: str, may_round: bool = False) -> NDArray[Any]:
    # A lazy array shows its mask only once it is computed.
    if hasattr(data, "__dask_graph__"):
        data = data.compute()
    array = np.asanyarray(data)
    require_unmasked(array, argument)
    if array.dtype.kind == "f" and array.size and not may_round:
        _require_integer_columns_intact(data, np.asarray(array), argument)
    return np.asarray(array)


def _require_integer_columns_intact(data: Any, array: NDArray[Any], argument: str) -> None:
    """pandas, Polars and Arrow make floats of integers that have nulls among them or floats beside them."""
    if array.ndim == 2:
        declared = getattr(data, "dtypes", getattr(getattr(data, "schema", None), "types", ()))
        columns = zip(declared if np.iterable(declared) else (), array.T, strict=False)
    else:
        columns = zip([getattr(data, "dtype", getattr(data, "type", None))], [array], strict=True)
    for dtype, column in columns:
        if not _INTEGER_NAME.search(repr(getattr(dtype, "value_type", dtype))):
            continue
        if np.isnan(column).any():
            raise TypeError(f"{argument}: NumPy has no nulls for its {dtype}; drop or fill them first")
        if _is_beyond_integers(column).any():
            raise TypeError(
                f"{argument}: its {dtype} would be rounded to {array.dtype}; pass each column alone"
            )


def _unmasked(items: Any, argument: str, kinds: set[type], depth: int = 0) -> Any:
    """The nested sequence with plain arrays for any others. Adds the types of its numbers to `kinds`."""
    found = set(map(type, items))
    # A table of plain numbers is seen through in one pass.
    if found <= {list, tuple}:
        found = set(map(type, chain.from_iterable(items)))
    numbers = {kind for kind in found if issubclass(kind, _NUMBERS)}
    kinds |= numbers
    if found == numbers or depth == _MOST_DIMENSIONS:
        return items
    plain = []
    for item in items:
        if isinstance(item, _NESTING):
            item = _unmasked(item, argument, kinds, depth + 1)
        elif not isinstance(item, _NUMBERS):
            item = host_array(item, argument)
            kinds.add(item.dtype.type)
        plain.append(item)
    # NumPy takes a tuple for a record.
    return tuple(plain) if isinstance(items, tuple) else plain


def _integers(items: Any, argument: str) -> NDArray[Any]:
    objects = np.asarray(items, object)
    numbers = [int(each) for each in objects.flat]
    least, greatest = min(numbers, default=0), max(numbers, default=0)
    for dtype in (np.int64, np.uint64):
        if np.iinfo(dtype).min <= least and greatest <= np.iinfo(dtype).max:
            return np.array(numbers, dtype).reshape(objects.shape)
    raise TypeError(
        f"{argument}: no 64-bit type holds integers from {least} to {greatest}; make floats of them if "
        "they may be rounded"
    )


def _is_beyond_integers(floats: NDArray[Any]) -> NDArray[np.bool_]:
    """Where the float type no longer holds every integer."""
    digits = 8 if is_bfloat16(floats.dtype) else np.finfo(floats.dtype).nmant + 1
    beyond: NDArray[np.bool_] = np.abs(floats) >= 2**digits
    return beyond


def _require_same_integers(items: Any, floats: NDArray[Any], argument: str) -> None:
    if not is_float(floats.dtype) or not (large := _is_beyond_integers(floats)).any():
        return
    for given, stored in zip(np.asarray(items, object)[large], floats[large].tolist(), strict=True):
        if not is_float(np.asarray(given).dtype) and int(given) != stored:
            raise TypeError(
                f"{argument}: {floats.dtype} cannot hold {given}; make a float of it if it may be rounded"
            )
