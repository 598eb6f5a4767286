"""Refusals of what only NumPy's arrays can get wrong: shapes, dtypes and flags. The core checks sizes."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._array import Shape
from ._conversion import require_unmasked
from ._dtypes import DType, native
from ._errors import UsageError


def require_integers(dtype: DType, argument: str) -> None:
    """Booleans count as 0 and 1, as in NumPy's bincount."""
    if dtype.kind not in "iub":
        raise TypeError(f"{argument}: it must hold integers, not {dtype}")


def require_positions(dtype: DType, argument: str) -> None:
    """Booleans are refused, since NumPy would take them for a mask."""
    if dtype.kind == "b":
        raise TypeError(f"{argument}: it must hold integers; select_positions() makes them of a mask")
    require_integers(dtype, argument)


def require_parallel(shape: Shape, argument: str, first: Shape, first_argument: str) -> None:
    """Arrays are paired in C order, so two that are not flat must have one shape."""
    if shape != first and len(shape) > 1 and len(first) > 1:
        raise UsageError(f"{argument}: its shape is {shape}, but that of {first_argument} is {first}")


def require_last_axes(out: Any, last: Shape) -> None:
    """An `out` that is not flat must end as the result does, or the result would land transposed."""
    shape = getattr(out, "shape", ())
    if len(shape) > 1 and shape[-len(last) :] != last:
        raise UsageError(f"out: its shape is {shape}, but the result's ends in {last}")


def require_writable(out: Any) -> None:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out: it must be an array, not a {type(out).__name__}")
    if not out.flags.writeable:
        raise UsageError("out: it is read-only")
    require_unmasked(out, "out")


def require_host_output(out: Any, total: DType) -> None:
    require_writable(out)
    if native(out.dtype) != total:
        raise UsageError(f"out: it holds {out.dtype}, but the result's dtype is {total}")
