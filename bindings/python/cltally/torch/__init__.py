"""Exact sums for PyTorch: functions with gradients, and `exact()`, in which an unmodified model repeats."""

from ._exact import exact
from ._functions import bincount, cumsum, gather, index_add, index_select, scatter_add, segment_reduce, sum

__all__ = [
    "bincount",
    "cumsum",
    "exact",
    "gather",
    "index_add",
    "index_select",
    "scatter_add",
    "segment_reduce",
    "sum",
]

for _name in __all__:
    globals()[_name].__module__ = __name__
del _name
