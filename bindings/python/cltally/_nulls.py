"""NumPy's masks, and the nulls of pandas, Polars and Arrow, apart from the values beside them."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._conversion import host_array

Split: TypeAlias = tuple[NDArray[Any], NDArray[np.bool_] | None]


def split_nulls(data: Any, argument: str) -> Split:
    """The values of host data in their own dtype, and which of them are valid; None if all are."""
    if hasattr(data, "__dask_graph__"):
        data = data.compute()
    library = type(data).__module__.partition(".")[0]
    if library not in ("pandas", "polars", "pyarrow") or not hasattr(data, "__array__"):
        return _split_masked(data, argument)
    if library == "pandas" and data.ndim == 2:
        return _split_table(data, [column for _, column in data.items()], argument)
    if library != "pandas" and hasattr(data, "columns"):
        return _split_table(data, data.get_columns() if library == "polars" else data.columns, argument)
    if library == "pandas" and not isinstance(data.dtype, np.dtype):
        return _split_column(data.dropna(), ~np.asarray(data.isna()), argument)
    if library == "polars" and data.null_count():
        return _split_column(data.drop_nulls(), data.is_not_null(), argument)
    if library == "pyarrow" and data.null_count:
        return _split_column(data.drop_null(), data.is_valid(), argument)
    return host_array(data, argument), None


def _split_masked(data: Any, argument: str) -> Split:
    if isinstance(data, list | tuple) or not hasattr(data, "__array__"):
        return host_array(data, argument), None
    array = np.asanyarray(data)
    if not isinstance(array, np.ma.MaskedArray) or array.dtype.names is not None:
        return host_array(data, argument), None
    return np.asarray(array), ~np.ma.getmaskarray(array) if np.ma.is_masked(array) else None


def _split_column(kept: Any, is_valid: Any, argument: str) -> Split:
    # With the nulls gone, no library needs floats to hold integers.
    values, valid = host_array(kept, argument), np.asarray(is_valid)
    if valid.all():
        return values, None
    spread = np.zeros((valid.size, *values.shape[1:]), values.dtype)
    spread[valid] = values
    return spread, valid.reshape(-1, *[1] * (values.ndim - 1))


def _split_table(table: Any, columns: list[Any], argument: str) -> Split:
    parts = [split_nulls(column, argument) for column in columns]
    if not parts:
        return host_array(table, argument), None
    values = host_array([values for values, _ in parts], argument).T
    if all(valid is None for _, valid in parts):
        return values, None
    return values, np.array([np.ones(len(values), bool) if valid is None else valid for _, valid in parts]).T
