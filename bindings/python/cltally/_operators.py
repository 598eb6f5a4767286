"""What combines elements."""

from __future__ import annotations

from typing import Literal, TypeAlias

from numpy.typing import DTypeLike

from . import _core
from ._call import Data
from ._dtypes import INT64, DType, dtype_of, total_dtype, type_of
from ._errors import choice

_SPELLINGS = {"inf": "INFINITY", "-inf": "-INFINITY", "nan": "NAN", "True": "1", "False": "0"}


class Operator:
    """An associative operator of your own: `Operator("a * b", identity="1")`. Operands keep their order.

    `text` is OpenCL C over an earlier value `a` and a later one `b`, and `identity` is the value that
    changes no other. All have the elements' type. `definitions` holds any functions that they call.
    """

    __slots__ = ("_core", "_text")

    def __init__(self, text: str, identity: str | float, definitions: str = "") -> None:
        for name, given in (("text", text), ("definitions", definitions)):
            if not isinstance(given, str):
                raise TypeError(f"{name}: it must be OpenCL C in a str, not a {type(given).__name__}")
        spelled = str(identity)
        self._core = _core.Operator(text, _SPELLINGS.get(spelled, spelled), definitions)
        self._text = text

    def __repr__(self) -> str:
        return f"<cltally.Operator {self._text!r}>"


Combiner: TypeAlias = Literal["sum", "min", "max", "count", "mean", "var", "std"] | Operator

REDUCTIONS = {name: _core.Reduction[name] for name in ("sum", "min", "max", "count", "mean", "var", "std")}


def combiner_of(op: Combiner) -> _core.Reduction | _core.Operator:
    return op._core if isinstance(op, Operator) else choice(REDUCTIONS, op, "op")


def combined_type(
    op: Combiner, values: DType, wanted: DTypeLike | None, out: Data
) -> tuple[DType, _core.Type | None]:
    """The results' type, and the one to name to the core, which refuses one that `op` cannot give."""
    if op == "sum" or wanted is not None:
        dtype = total_dtype(values, wanted, out)
    elif op in ("count", "mean", "var", "std"):
        usual = INT64 if op == "count" else dtype_of(type_of(values).moment())
        dtype = usual if out is None else total_dtype(values, None, out)
    else:
        dtype = values
    return dtype, None if wanted is None else type_of(dtype)
