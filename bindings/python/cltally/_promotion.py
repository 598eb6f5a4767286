"""Two operands of different dtypes as one, with no value changed."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from . import _core
from ._call import Call, Data
from ._dtypes import INT64, native, type_of
from ._errors import UsageError
from ._inputs import transform

# A double keeps the 53 bits from the highest that is set, so it drops up to 11 of a 64-bit integer.
_IS_ROUNDED = "(abs(x) & (0x7ffUL >> min(clz(abs(x)), 11UL))) != 0"


def promoted(call: Call, **operands: Data) -> tuple[list[Data], Callable[[], None] | None]:
    """The operands in NumPy's common dtype, and any check to call before a result is given out.

    The device counts the integers that the conversion rounds, so the call need not wait.
    """
    common = native(np.result_type(*(each.dtype for each in operands.values())))
    counts = {
        name: call.run(
            _core.sum, call.input(transform(each, _IS_ROUNDED, INT64), name)[0], type_of(INT64),
            _core.Precision.exact,
        )
        for name, each in operands.items()
        if common.kind == "f" and each.dtype.kind in "iu" and each.dtype.itemsize == 8
    }  # fmt: skip
    call.may_fail |= bool(counts)

    def check() -> None:
        for name, count in counts.items():
            if any(count.get().raw):
                raise UsageError(
                    f"{name}: the operands' common dtype, {common}, would round some of its integers; "
                    "convert both to one dtype first"
                )

    return [
        each if native(each.dtype) == common else transform(each, "x", common) for each in operands.values()
    ], check if counts else None
