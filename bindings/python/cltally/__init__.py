"""Exact, fast sum, scan, select, argmax and bincount on OpenCL devices.

NumPy in, NumPy out. Device arrays in, ours or PyOpenCL's, and device arrays out, with `.get()`.
PyTorch's tensors and CuPy's arrays give their own kind.
A float total is the true sum rounded once, so it has the same bits on every device.
"""

from . import _core, _doors
from ._accumulators import (
    Accumulator,
    BincountAccumulator,
    ExtremeAccumulator,
    HistogramAccumulator,
    ScanAccumulator,
    SumAccumulator,
)
from ._array import Array
from ._bins import bincount, col2im, scatter
from ._creation import asarray, empty, zeros
from ._dtypes import struct, vector
from ._errors import BadIndexError, CapacityError, CompileError, DeviceError, Error, UsageError
from ._errors import OverflowError as OverflowError
from ._groups import group_by
from ._histograms import histogram, histogramdd
from ._inputs import Expression, Input, filter, gather, generate, take, transform, zip
from ._kernels import AppendList, ExactBins, kernel_header, with_kernel_header
from ._moments import count, mean, moments, std, var
from ._operators import Operator
from ._plans import Plan
from ._quantiles import median, quantile, quantile_segments, scatter_quantile
from ._queue import Device, Queue, Usage, current_queue, devices, finish
from ._rearranging import (
    argmax_and_select,
    expand,
    partition,
    run_length_encode,
    select,
    select_positions,
    unique,
)
from ._reductions import argmax, argmin, dot, highest, lowest, max, min, reduce, sum, summarize
from ._results import Extremum, Future, Moments, Summary
from ._saved import load_accumulator
from ._scans import scan
from ._segments import reduce_by_key, reduce_segments, scan_by_key, scan_segments
from ._selection import Selection
from ._sorting import argsort, sort, sort_by_key, topk
from ._statistics_accumulator import GroupAccumulator, StatisticsAccumulator, TopAccumulator
from ._views import View

__version__: str = _core.version

__all__ = [
    "Accumulator", "AppendList", "Array", "BadIndexError", "BincountAccumulator", "CapacityError",
    "CompileError", "Device", "DeviceError", "Error", "ExactBins", "Expression", "ExtremeAccumulator",
    "Extremum", "Future", "HistogramAccumulator", "Input", "Operator", "Plan", "Queue", "ScanAccumulator",
    "Selection", "SumAccumulator", "Summary", "Usage", "UsageError", "View", "argmax", "argmax_and_select",
    "argmin", "argsort", "asarray", "bincount", "col2im", "current_queue", "devices", "dot", "empty",
    "expand", "filter", "finish", "gather", "generate", "highest", "histogram", "histogramdd",
    "kernel_header", "lowest", "max", "min", "partition", "reduce", "reduce_by_key", "reduce_segments",
    "run_length_encode", "scan", "scan_by_key", "scan_segments", "scatter", "select", "select_positions",
    "sort", "sort_by_key", "struct", "sum", "summarize", "take", "transform", "unique", "vector",
    "with_kernel_header", "zeros", "zip",
    "GroupAccumulator", "Moments", "StatisticsAccumulator", "TopAccumulator",
    "count", "load_accumulator", "mean", "moments", "std", "var",
    "group_by", "median", "quantile", "quantile_segments", "scatter_quantile", "topk",
]  # fmt: skip

# Tracebacks, help() and pickles then have the public names, and the private modules are free to move.
# OverflowError is not in __all__, so that `import *` does not hide the built-in one.
for _name in (*__all__, "OverflowError"):
    globals()[_name].__module__ = __name__
del _name
_doors.open_doors(globals())


def __getattr__(name: str) -> object:
    """`cltally.torch` is imported at its first use, since it needs PyTorch."""
    if name != "torch":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return import_module(f"{__name__}.{name}")
