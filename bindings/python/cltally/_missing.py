"""`where`, `skipna`, masks and nulls, as an input with absent elements."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._call import HOST, Call, Composite, Data, Operand, kind_of
from ._dtypes import INT64, DType, native
from ._errors import UsageError
from ._host import index_data
from ._inputs import Expression, Input, _shaped, filter
from ._nulls import split_nulls
from ._views import broadcast

#: Booleans that broadcast to the values, or an expression over `x`.
Where: TypeAlias = Data | str | Expression | None

NAT = np.iinfo(np.int64).min


class Partial(Input):
    """Values of which some may be missing."""

    __slots__ = ()


class Times(Composite):
    """Datetimes or timedeltas on the host. Only the operations that look for this class take them."""

    __slots__ = ("dtype", "shape", "ticks")

    def __init__(self, ticks: Data, dtype: DType) -> None:
        #: As int64, in which NaT is the lowest value.
        self.ticks = ticks
        self.shape = ticks.shape
        self.dtype = dtype
        self._operands = (ticks,)

    def _build(self, call: Call, argument: str) -> Operand:
        raise TypeError(f"{argument}: this operation takes no {self.dtype}; view it as int64")


def present(x: Data, where: Where = None, skipna: bool = False, argument: str = "x") -> Data:
    """`x` without what is masked, null, outside `where`, or with `skipna` a NaN or NaT. It may be `Times`."""
    valid = None
    if kind_of(x) == HOST:
        if type(x) is not np.ndarray:
            x, valid = split_nulls(x, argument)
        if x.dtype.kind in "mM":
            dtype = native(x.dtype)
            ticks = _restricted(x.astype(dtype, copy=False).view(INT64), [valid, where], False, argument)
            return Times(without_nat(ticks) if skipna else ticks, dtype)
    if valid is None and not skipna and (where is None or where is True):
        return x
    return _restricted(x, [valid, where], skipna, argument)


def present_in_bins(
    index: Data, values: Data, where: Where, skipna: bool, argument: str
) -> tuple[Data, Data]:
    """The index and values of a scatter, which may have no values.

    A mask with one element for each index leaves out the index too, so `where=index >= 0` raises nothing.
    """
    index = present(index_data(index), where if values is None else None, argument="index")
    if values is None:
        return index, None
    values = present(values, where, skipna, argument)
    if not isinstance(where, str | Expression | None) and index.shape == values.shape:
        index = present(index, where, argument="index")
    return index, values


def without_nat(ticks: Data) -> Input:
    return filter(ticks, "x != LONG_MIN")


def _restricted(x: Data, wheres: list[Where], skipna: bool, argument: str) -> Data:
    x = _shaped(x, argument)
    conditions = []
    for where in wheres:
        if isinstance(where, str | Expression):
            x = filter(x, where)
        elif where is not None and where is not True:
            conditions.append(_condition(where, x.shape, argument))
    skips = skipna and x.dtype.kind not in "biu"
    if not (skips or conditions or isinstance(x, Input)):
        return x

    def make(call: Call) -> _core.Input:
        values = call.terms(x, argument)[0]
        values = _core.skip_nan(values) if skips else values
        for condition in conditions:
            values = _core.only_where(values, call.terms(condition, "where")[0])
        return values

    return Partial(make, x.shape, native(x.dtype), x, *conditions)


def _condition(where: Data, shape: tuple[int, ...], argument: str) -> Any:
    if kind_of(where) == HOST:
        where, valid = split_nulls(where, "where")
        if valid is not None and where.dtype.kind == "b":
            where = where & valid
    where = _shaped(where, "where")
    # PyOpenCL's comparisons give bytes.
    if where.dtype.kind != "b" and (kind_of(where) == HOST or where.dtype not in (np.int8, np.uint8)):
        raise TypeError(f"where: it must hold booleans, not {where.dtype}")
    if where.shape == shape:
        return where
    try:
        return broadcast(where, shape)
    except ValueError:
        raise UsageError(
            f"where: its shape {where.shape} does not broadcast to that of {argument}, {shape}"
        ) from None
