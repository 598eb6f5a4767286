"""Accumulators from their bytes."""

from __future__ import annotations

from typing import Any

from . import _core
from ._accumulators import (
    Accumulator,
    BincountAccumulator,
    ExtremeAccumulator,
    HistogramAccumulator,
    ScanAccumulator,
    SumAccumulator,
)
from ._dtypes import INT64, dtype_of
from ._queue import QueueLike
from ._statistics_accumulator import GroupAccumulator, StatisticsAccumulator, TopAccumulator

# In the order of cltally::AccumulatorKind.
_KINDS = (
    SumAccumulator,
    ExtremeAccumulator,
    BincountAccumulator,
    HistogramAccumulator,
    ScanAccumulator,
    StatisticsAccumulator,
    TopAccumulator,
    GroupAccumulator,
)


def load_accumulator(saved: bytes, *, queue: QueueLike = None) -> Any:
    """The accumulator whose `save` gave these bytes. Raises ValueError if they are damaged."""
    saved = bytes(memoryview(saved))
    kind, terms, total, shape, edges = _core.describe_saved(saved)
    accumulator: Accumulator = object.__new__(_KINDS[kind])
    Accumulator.__init__(accumulator, queue)
    accumulator._core = getattr(_core, _KINDS[kind].__name__).load(accumulator._queue._core, saved)
    accumulator._terms, accumulator._total = (
        INT64 if each is None else dtype_of(each) for each in (terms, total)
    )
    accumulator._restore(tuple(shape), edges)
    return accumulator
