"""What wraps the public functions."""

from __future__ import annotations

from types import FunctionType
from typing import Any

from ._frameworks import untraced
from ._repeats import with_repeats
from ._tensors import takes_tensors

_REPEATED = {
    "sum", "dot", "min", "max", "argmin", "argmax",
    "count", "mean", "var", "std", "scan", "bincount", "scatter",
}  # fmt: skip


def open_doors(package: dict[str, Any]) -> None:
    """Makes the package's functions, and the methods that have operands, take tensors."""
    for name in package["__all__"]:
        member = package[name]
        if name in _REPEATED:
            package[name] = untraced(with_repeats(member))
        elif isinstance(member, FunctionType):
            package[name] = untraced(takes_tensors(member, gives_tensors=name != "asarray"))
        elif name in ("Expression", "Plan") or name.endswith("Accumulator"):
            for method_name in ("__init__", "__call__", "add", "add_segments", "scatter", "from_csr"):
                method = vars(member).get(method_name)
                if isinstance(method, classmethod):
                    setattr(member, method_name, classmethod(untraced(takes_tensors(method.__func__))))
                elif (name, method_name) == ("Plan", "__call__"):
                    # It has a door of its own, with the short cut.
                    setattr(member, method_name, untraced(method))
                elif method is not None:
                    setattr(member, method_name, untraced(takes_tensors(method)))
