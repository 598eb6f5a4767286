"""Results for datetimes and timedeltas, from those for their ticks. NaT wins, as NaN does."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ._call import Data
from ._dtypes import INT64
from ._errors import OverflowError, UsageError
from ._inputs import Input, transform
from ._missing import NAT, Times, without_nat

#: Reduces ticks with the named operation, along the caller's axes.
Reduce = Callable[[Data, Any], Any]


def reduce_times(x: Times, op: str, reduce: Reduce, out: Data) -> Any:
    if op not in ("min", "max", "sum", "mean"):
        raise TypeError(f"x: there is no {op} of {x.dtype}; view it as int64")
    ticks = _with_nat(x, op, reduce)
    return delivered(ticks if op == "sum" else np.where(reduce(x.ticks, "count") == 0, NAT, ticks), x, out)


def scan_times(x: Times, scan: Reduce, out: Data) -> Any:
    return delivered(_with_nat(x, "sum", scan), x, out)


def _with_nat(x: Times, op: str, fold: Reduce) -> Any:
    if op not in ("min", "max"):
        require_durations(x, op)
    ticks = fold(without_nat(x.ticks), op)
    if op == "sum" and np.any(ticks == NAT):
        raise OverflowError(f"a total does not fit in {x.dtype}")
    return np.where(fold(x.ticks, "min") == NAT, NAT, ticks)


def require_durations(x: Times, op: str) -> None:
    if x.dtype.kind == "M":
        raise TypeError(f"x: there is no {op} of {x.dtype}; subtract a date first")


def nat_last(x: Times) -> Input:
    """The ticks less one, which wraps NaT round to the top."""
    return transform(x.ticks, "(long)((ulong)x - 1)", INT64)


def from_nat_last(ticks: Any) -> Any:
    return (np.asarray(ticks).view(np.uint64) + np.uint64(1)).view(INT64)


def delivered(ticks: Any, x: Times, out: Data = None) -> Any:
    times = np.asarray(ticks).view(x.dtype)
    if out is None:
        return times[()]
    if not isinstance(out, np.ndarray) or (out.shape, out.dtype) != (times.shape, times.dtype):
        raise UsageError(f"out: it must be a NumPy array of {x.dtype} with the shape {times.shape}")
    out[...] = times
    return out
