"""Select and its relatives. All keep the input's order, and read an array of any shape as flat."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._array import Shape
from ._call import Call, CoreInput, Data, Result
from ._checks import require_parallel
from ._dtypes import INT64, DType, native, type_of
from ._errors import UsageError
from ._inputs import Expression, expression_of
from ._options import optional_count
from ._results import extremum_of, now_or_later
from ._selection import dtype_or, kept_column, outputs_of, selected, targets_of


def select(
    x: Data,
    where: str | Expression | Data,
    *,
    out: Data = None,
    capacity: SupportsIndex | None = None,
    columns: Sequence[Data] | None = None,
) -> Result:
    """The elements for which `where` is true: an expression such as "x < 500", or a boolean mask.

    With `columns`, it gives a tuple of what those parallel arrays hold at the matching positions, and
    `out` is a tuple too. The result is the filled part of `out`; if that is too short, it gets the first
    matches and `CapacityError` says how many there are. With `capacity` it returns a `Selection` instead,
    which holds at most so many and reports the number needed.
    """
    if out is None and capacity is None and columns is None and isinstance(where, str):
        with Call(x) as call:
            values, _, element = call.input(x, "x")
            core = call.run(_core.select, values, expression_of(call, where, "where"), [], None)
            return kept_column(call, lambda: core.kept(0), element, core)
    outs = outputs_of(out, _column_count(columns))
    with Call(x, where, *outs, *(columns or ())) as call:
        tested, test, sources, dtypes = _tested(call, x, where, columns)
        rows = list(zip(sources, targets_of(call, outs), strict=True))
        core = call.run(_core.select, tested, test, rows, optional_count(capacity, "capacity"))
        return selected(call, core, dtypes, outs, capacity, columns is not None)


def select_positions(
    x: Data,
    where: str | Expression = "x",
    *,
    dtype: DTypeLike | None = None,
    out: Data = None,
    capacity: SupportsIndex | None = None,
) -> Result:
    """The flat positions at which `where` is true, by default as int64. See `select` for the rest."""
    with Call(x, where, out) as call:
        values, test = call.input(x, "x")[0], expression_of(call, where, "where")
        [target] = targets_of(call, [out])
        element = dtype_or(out, INT64) if dtype is None else np.dtype(dtype)
        core = call.run(
            _core.select_positions, values, test, target, type_of(element),
            optional_count(capacity, "capacity"),
        )  # fmt: skip
        return selected(call, core, [element], [out], capacity, False)


def argmax_and_select(
    x: Data,
    key: str | Expression,
    where: str | Expression,
    *,
    key_dtype: DTypeLike,
    out: Data = None,
    capacity: SupportsIndex | None = None,
    columns: Sequence[Data] | None = None,
) -> tuple[Result, Result]:
    """What `highest` gives for the key over all elements, and what `select` gives, in one pass."""
    outs, key_element = outputs_of(out, _column_count(columns)), np.dtype(key_dtype)
    with Call(x, key, where, *outs, *(columns or ())) as call:
        values, shape, element = call.input(x, "x")
        sources, dtypes = _columns(call, columns, shape, element)
        key_text, test = expression_of(call, key, "key"), expression_of(call, where, "where")
        rows = list(zip(sources, targets_of(call, outs), strict=True))
        future, core = call.run(
            _core.argmax_and_select, values, type_of(key_element, "key_dtype"), key_text, test, rows,
            optional_count(capacity, "capacity"),
        )  # fmt: skip
        kept = selected(call, core, dtypes, outs, capacity, columns is not None)
        return now_or_later(call, lambda: extremum_of(future.get(), key_element)), kept


def partition(
    x: Data,
    where: str | Expression | Data,
    *,
    out: tuple[Data, Data] = (None, None),
    columns: Sequence[Data] | None = None,
) -> tuple[Result, Result]:
    """What `select` gives for the matches, and for the rest. `out` has an entry for each side."""
    matching, rest = (outputs_of(side, _column_count(columns)) for side in outputs_of(out, 2))
    with Call(x, where, *matching, *rest, *(columns or ())) as call:
        tested, test, sources, dtypes = _tested(call, x, where, columns)
        rows = list(zip(sources, targets_of(call, matching), targets_of(call, rest), strict=True))
        first, second = call.run(_core.partition, tested, test, rows)
        try:
            kept = selected(call, first, dtypes, matching, None, columns is not None)
        finally:
            others = selected(call, second, dtypes, rest, None, columns is not None)
        return kept, others


def unique(
    x: Data,
    *,
    out: Data = None,
    capacity: SupportsIndex | None = None,
    columns: Sequence[Data] | None = None,
) -> Result:
    """The first of each run of equal neighbours. Sort first to get each value once, as NumPy's does.

    -0 equals +0, and all NaNs are equal. See `select` for the other arguments.
    """
    outs = outputs_of(out, _column_count(columns))
    with Call(x, *outs, *(columns or ())) as call:
        values, shape, element = call.input(x, "x")
        sources, dtypes = _columns(call, columns, shape, element)
        rows = list(zip(sources, targets_of(call, outs), strict=True))
        core = call.run(_core.unique, values, rows, optional_count(capacity, "capacity"))
        return selected(call, core, dtypes, outs, capacity, columns is not None)


def run_length_encode(
    x: Data,
    *,
    dtype: DTypeLike | None = None,
    out: tuple[Data, Data] | None = None,
    capacity: SupportsIndex | None = None,
) -> Result:
    """As `unique`, and each run's length, by default as int64."""
    outs = outputs_of(out, 2)
    with Call(x, *outs) as call:
        values, _, element = call.input(x, "x")
        firsts, lengths = targets_of(call, outs)
        length = dtype_or(outs[1], INT64) if dtype is None else np.dtype(dtype)
        core = call.run(
            _core.run_length_encode, values, firsts, lengths, type_of(length),
            optional_count(capacity, "capacity"),
        )  # fmt: skip
        return selected(call, core, [element, length], outs, capacity, True)


def expand(
    x: Data,
    count: str | Expression,
    columns: Sequence[tuple[str | Expression, DTypeLike]],
    *,
    out: Sequence[Data] | None = None,
    capacity: SupportsIndex | None = None,
) -> Result:
    """Each element yields `count` records. It gives a tuple with an array for each column.

    A column is an expression and its dtype. Besides `x` and `i` it sees `k`, which numbers the element's
    records from 0. With neither `out` nor `capacity`, the call first counts the records and waits for that.
    """
    outs, dtypes = outputs_of(out, len(columns)), [native(np.dtype(dtype)) for _, dtype in columns]
    with Call(x, count, *outs, *(text for text, _ in columns)) as call:
        values, counter = call.input(x, "x")[0], expression_of(call, count, "count")
        texts = [expression_of(call, text, "columns") for text, _ in columns]
        rows = list(zip(map(type_of, dtypes), texts, targets_of(call, outs), strict=True))
        room = optional_count(capacity, "capacity")
        if room is None and all(each is None for each in outs):
            room = call.run(_core.expand, values, counter, rows, 0).needed()
        core = call.run(_core.expand, values, counter, rows, room)
        return selected(call, core, dtypes, outs, capacity, True)


def _column_count(columns: Sequence[Data] | None) -> int:
    if columns is None:
        return 1
    if not isinstance(columns, list | tuple):
        raise TypeError(f"columns: it must be a list or tuple of arrays, not a {type(columns).__name__}")
    if not columns:
        raise UsageError("columns: there are none")
    return len(columns)


def _columns(
    call: Call, columns: Sequence[Data] | None, shape: Shape, tested: DType
) -> tuple[list[CoreInput | None], list[DType]]:
    if columns is None:
        return [None], [tested]
    operands = [call.input(column, "columns") for column in columns]
    for _, layout, _ in operands:
        require_parallel(layout, "columns", shape, "x")
    return [core for core, _, _ in operands], [dtype for _, _, dtype in operands]


def _tested(
    call: Call, x: Data, where: Data, columns: Sequence[Data] | None
) -> tuple[CoreInput, _core.Expression, list[CoreInput | None], list[DType]]:
    """What the core is to test and how, and the columns with their dtypes."""
    if callable(where):
        raise TypeError('where: a device cannot call Python; give OpenCL C such as "x < 500", or a mask')
    values, shape, element = call.input(x, "x")
    sources, dtypes = _columns(call, columns, shape, element)
    if isinstance(where, str | Expression):
        return values, expression_of(call, where, "where"), sources, dtypes
    mask, layout, truth = call.input(where, "where")
    if truth.kind != "b" and 0 not in layout:
        raise TypeError(f"where: it must be an expression or a boolean mask, not an array of {truth}")
    if math.prod(layout) != math.prod(shape):
        raise UsageError(f"where: it has {math.prod(layout)} elements, but x has {math.prod(shape)}")
    require_parallel(layout, "where", shape, "x")
    return mask, expression_of(call, "x", "where"), [values] if columns is None else sources, dtypes
