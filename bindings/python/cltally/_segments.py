"""Reductions and scans between offsets, and in runs of equal keys. Arrays of any shape are read as flat."""

from __future__ import annotations

from typing import Literal, SupportsIndex

from numpy.typing import DTypeLike

from . import _core
from ._call import Call, Data, Result
from ._checks import require_parallel
from ._dtypes import optional_type
from ._errors import UsageError
from ._missing import Where, present
from ._operators import Combiner, combined_type, combiner_of
from ._options import Precision, count_of, optional_count, precision_of
from ._quantiles import quantile_segments
from ._results import moments_of
from ._selection import outputs_of, selected, targets_of


def reduce_segments(
    values: Data,
    offsets: Data,
    op: Combiner | Literal["median", "moments"] = "sum",
    *,
    dtype: DTypeLike | None = None,
    out: Data = None,
    precision: Precision = "exact",
    ddof: SupportsIndex = 0,
    where: Where = None,
    skipna: bool = False,
) -> Result:
    """One result for each `values[offsets[s] : offsets[s + 1]]`; the identity if that is empty.

    Offsets start at 0, never fall and end at the number of values, as a CSR matrix's do. The first that
    does not raises `BadIndexError`. Sums are exact, with the dtype that `sum` gives. "moments" gives a
    `Moments`.
    """
    if op == "median":
        return quantile_segments(values, offsets, 0.5, dtype=dtype, out=out, where=where, skipna=skipna)
    values, less = present(values, where, skipna, "values"), count_of(ddof, "ddof")
    with Call(values, offsets, out, names={}) as call:
        terms, _, element = call.input(values, "values")
        segments = _core.Segments.by_offsets(call.positions(offsets, "offsets"))
        if op == "moments":
            if out is not None:
                raise UsageError('out: "moments" go to new arrays')
            found = call.run(_core.moments, terms, segments, less, optional_type(dtype))
            return moments_of(found, lambda core, kind: call.result(core, (core.size,), kind))
        total, total_type = combined_type(op, element, dtype, out)
        totals = call.run(
            _core.reduce_segments, terms, segments, call.output(out), None, combiner_of(op), total_type,
            precision_of(precision), less,
        )  # fmt: skip
        return call.result(totals, (totals.size,), total, out)


def scan_segments(
    values: Data,
    offsets: Data,
    op: Combiner = "sum",
    *,
    exclusive: bool = False,
    dtype: DTypeLike | None = None,
    out: Data = None,
    precision: Precision = "exact",
) -> Result:
    """A `scan` that starts again in each of the segments of `reduce_segments`."""
    with Call(values, offsets, out, names={}) as call:
        terms, _, element = call.input(values, "values")
        segments = _core.Segments.by_offsets(call.positions(offsets, "offsets"))
        total, total_type = combined_type(op, element, dtype, out)
        prefixes = call.run(
            _core.scan_segments, terms, segments, call.output(out), None, combiner_of(op), exclusive,
            total_type, precision_of(precision),
        )  # fmt: skip
        return call.result(prefixes, (prefixes.size,), total, out)


def reduce_by_key(
    keys: Data,
    values: Data,
    op: Combiner = "sum",
    *,
    dtype: DTypeLike | None = None,
    out: tuple[Data, Data] | None = None,
    capacity: SupportsIndex | None = None,
    precision: Precision = "exact",
    ddof: SupportsIndex = 0,
    where: Where = None,
    skipna: bool = False,
) -> Result:
    """The key and the total of each run of equal neighbouring keys. Sort first to get each key once.

    Sums are exact, with the dtype that `sum` gives. `out` and `capacity` are as in `select`.
    """
    outs = outputs_of(out, 2)
    keys, values = present(keys, argument="keys"), present(values, where, skipna, "values")
    with Call(keys, values, *outs, names={}) as call:
        labels, shape, label = call.input(keys, "keys")
        terms, layout, element = call.input(values, "values")
        require_parallel(layout, "values", shape, "keys")
        total, total_type = combined_type(op, element, dtype, outs[1])
        keys_into, totals_into = targets_of(call, outs)
        core = call.run(
            _core.reduce_by_key, labels, terms, keys_into, totals_into, combiner_of(op), total_type,
            precision_of(precision), optional_count(capacity, "capacity"), count_of(ddof, "ddof"),
        )  # fmt: skip
        return selected(call, core, [label, total], outs, capacity, True)


def scan_by_key(
    keys: Data,
    values: Data,
    op: Combiner = "sum",
    *,
    exclusive: bool = False,
    dtype: DTypeLike | None = None,
    out: Data = None,
    precision: Precision = "exact",
) -> Result:
    """A `scan` that starts again in each run of equal neighbouring keys."""
    with Call(keys, values, out, names={}) as call:
        labels, shape, _ = call.input(keys, "keys")
        terms, layout, element = call.input(values, "values")
        require_parallel(layout, "values", shape, "keys")
        total, total_type = combined_type(op, element, dtype, out)
        prefixes = call.run(
            _core.scan_by_key, labels, terms, call.output(out), combiner_of(op), exclusive, total_type,
            precision_of(precision),
        )  # fmt: skip
        return call.result(prefixes, (prefixes.size,), total, out)
