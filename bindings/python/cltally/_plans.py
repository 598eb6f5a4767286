"""Bincounts whose indices, or whose matrix, stay the same for many arrays of weights."""

from __future__ import annotations

import inspect
import math
from functools import partial
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._array import Array, Shape
from ._bins import binned, row_shape
from ._call import HOST, Call, Data, Result, kind_of
from ._checks import require_parallel
from ._conversion import host_array, is_float
from ._dtypes import dtype_of, total_dtype, type_of
from ._errors import UsageError
from ._options import OutOfRange, base_of, count_of, optional_count, out_of_range_of
from ._queue import Queue, tensors_queue
from ._repeats import with_repeats
from ._tensors import takes_tensors


class Plan:
    """A bincount whose indices stay the same for many arrays of weights. It gives `bincount`'s bits.

    It copies and checks the indices at once. `coefficients`, of float32 or float64, has a factor for each
    index; the terms are then the products, each rounded to the dtype that NumPy would give it. The other
    arguments are those of `bincount`. Threads may share a plan. For PyOpenCL's weights, give a PyOpenCL index
    too, or make the plan within `with cltally.Queue(their_queue):`.
    """

    __slots__ = ("_apply", "_core", "_queue", "_shape")
    _shape: Shape

    def __init__(
        self,
        index: Data,
        bins: SupportsIndex | None = None,
        *,
        coefficients: Data = None,
        base: int = 0,
        out_of_range: OutOfRange = "error",
    ) -> None:
        with Call(index, coefficients) as call:
            indices, self._shape, _ = call.index(index, "index")
            factors = None
            if coefficients is not None:
                factors, layout, _ = call.input(coefficients, "coefficients")
                require_parallel(layout, "coefficients", self._shape, "index")
            self._core = call.run(
                _core.Plan.of, indices, optional_count(bins, "bins"), factors, base_of(base),
                out_of_range_of(out_of_range),
            )  # fmt: skip
            self._settle(call.queue, factors is not None)

    @classmethod
    def from_csr(cls, matrix: Any, size: SupportsIndex | None = None) -> Plan:
        """A plan that gives `matrix @ weights.ravel()`, with a bin for each row of the matrix.

        `matrix` is one of SciPy's sparse matrices, or the `(data, indices, indptr)` of a CSR matrix with
        `size` columns. `data` may be None for ones. Weights may be integers, and have any shape of that size.
        """
        if hasattr(matrix, "tocsr"):
            if len(matrix.shape) != 2 or size not in (None, matrix.shape[1]):
                raise UsageError(f"matrix: its shape is {matrix.shape}, not (bins, {size or 'size'})")
            csr = matrix.tocsr()
            end = csr.indptr[-1]
            matrix, size = (csr.data[:end], csr.indices[:end], csr.indptr), csr.shape[1]
        if not isinstance(matrix, tuple | list) or len(matrix) != 3:
            raise TypeError("matrix: it must be a sparse matrix, or its (data, indices, indptr)")
        if size is None:
            raise UsageError("size: give the number of the matrix's columns, which its arrays do not tell")
        data, indices, indptr = _coefficients(matrix[0], matrix[1]), matrix[1], matrix[2]
        plan = cls.__new__(cls)
        plan._shape = (count_of(size, "size"),)
        names = {"ids": "indices", "offsets": "indptr", "coefficients": "data"}
        with Call(indptr, indices, data, names=names) as call:
            offsets, ids = call.index(indptr, "indptr")[0], call.index(indices, "indices")[0]
            factors = None if data is None else call.input(data, "data")[0]
            plan._core = call.run(_core.Plan.from_csr, offsets, ids, plan._shape[0], factors)
            plan._settle(call.queue, factors is not None)
        return plan

    def _settle(self, queue: Queue, has_coefficients: bool) -> None:
        self._queue = queue
        # The short cut's notes hold the plan's memory, so each plan has its own.
        self._apply = with_repeats(partial(_apply, self._core, queue, self._shape, has_coefficients))

    @property
    def size(self) -> int:
        """The number of weights, or of rows of them, that it takes."""
        return math.prod(self._shape)

    @property
    def bins(self) -> int:
        return self._core.bins

    def __call__(
        self, weights: Data, *, dtype: DTypeLike | None = None, out: Data = None, add: bool = False
    ) -> Result:
        """The totals, in the kind of array that `weights` is. It runs on the queue that made the plan,
        or for CUDA tensors on the current stream.
        """
        # The short cut would run on the queue of the weights.
        is_foreign = isinstance(weights, Array) and weights.queue is not self._queue
        apply = takes_tensors(inspect.unwrap(self._apply)) if is_foreign else self._apply
        return apply(weights, dtype, out, add)


def _apply(
    plan: _core.Plan, queue: Queue, shape: Shape, has_coefficients: bool,
    weights: Data, dtype: DTypeLike | None, out: Data, add: bool,
) -> Result:  # fmt: skip
    with Call(weights, out, queue=tensors_queue.get() or queue) as call:
        values, layout, terms = call.input(weights, "weights")
        row, total = row_shape(shape, layout, "weights", out), total_dtype(terms, dtype, out)
        # The core would count booleans in an unsigned type.
        is_named = dtype is not None or (terms.kind == "b" and out is None and not has_coefficients)
        call.may_fail |= not is_float(total) and not has_coefficients
        target = call.output(out, add=add)
        named = type_of(total) if is_named else None
        totals = call.run(plan.apply, values, target, math.prod(row), add, named)
        return binned(call, totals, row, dtype_of(totals.type) if has_coefficients else total, out)


def _coefficients(data: Data, indices: Data) -> Data:
    """A matrix of integers or booleans on the host has none if all are 1, and otherwise doubles."""
    if data is None or kind_of(data) != HOST:
        return data
    array = host_array(data, "data")
    if array.dtype.kind not in "iub":
        return array
    if array.shape == np.shape(indices) and (array == 1).all():
        return None
    if array.size and max(int(array.max()), -int(array.min())) > 2**53:
        raise UsageError("data: it has integers beyond 2^53, which a double does not hold")
    return array.astype(np.float64)
