"""Statistics of the values that share a key."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal, SupportsIndex

from . import _core
from ._bins import row_shape
from ._call import Call, Data, Result
from ._dtypes import dtype_of
from ._errors import choice
from ._missing import Times, Where, present
from ._options import count_of
from ._times import delivered, from_nat_last, nat_last

GroupOp = Literal["sum", "min", "max", "count", "mean", "var", "std", "median"]

_OPS = dict(_core.GroupOp.__members__)


def group_by(
    keys: Data,
    values: Data,
    op: GroupOp | Sequence[GroupOp] = "sum",
    *,
    ddof: SupportsIndex = 0,
    where: Where = None,
    skipna: bool = False,
) -> tuple[Result, Result]:
    """Each key once, in ascending order, and the result of `op` for its values; for several ops, a tuple.

    Keys are numbers or datetimes in any order, and all NaNs are one key, the last. `values` has their shape,
    or with further dimensions a row for each key. `where` and `skipna` leave out values, but not their keys.
    The call waits for the number of groups.
    """
    keys = present(keys, argument="keys")
    if isinstance(keys, Times):
        ticks, results = group_by(nat_last(keys), values, op, ddof=ddof, where=where, skipna=skipna)
        return delivered(from_nat_last(ticks), keys), results
    names = [op] if isinstance(op, str) else list(op)
    ops = [choice(_OPS, name, "op") for name in names]
    values = present(values, where, skipna, "values")
    with Call(keys, values, names={}) as call:
        labels, shape, label = call.input(keys, "keys")
        terms, layout, element = call.input(values, "values")
        row = row_shape(shape, layout, "values")
        distinct, found = call.run(_core.group_by, labels, terms, ops, math.prod(row), count_of(ddof, "ddof"))
        call.may_fail |= "sum" in names and element.kind in "iu"
        kinds = [
            element if name in ("min", "max") else dtype_of(each.type)
            for name, each in zip(names, found, strict=True)
        ]
        results = tuple(
            call.result(each, (distinct.size, *row), kind) for each, kind in zip(found, kinds, strict=True)
        )
        return call.result(distinct, (distinct.size,), label), results[0] if isinstance(op, str) else results
