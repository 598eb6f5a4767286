"""NumPy's dtypes and scalars as the core's types and values, and back."""

from __future__ import annotations

import re
import zlib
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._conversion import array_as, host_array, is_bfloat16, is_float
from ._errors import UsageError

DType: TypeAlias = np.dtype[Any]

BOOL = np.dtype(np.bool_)
INT64 = np.dtype(np.int64)
FLOAT64 = np.dtype(np.float64)

# In the order of cltally::Scalar, which ends with bfloat16.
_SCALARS = [np.dtype(code) for code in ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8")]
_LANES = (2, 3, 4, 8, 16)

known_types: dict[DType, _core.Type] = {BOOL: _core.Type.boolean()}


@cache
def bfloat16() -> DType:
    # Imported late, since few programs need it.
    import ml_dtypes

    dtype: DType = np.dtype(ml_dtypes.bfloat16)
    return dtype


def dtype_named(name: str) -> DType:
    """Other libraries name their types as NumPy does."""
    return bfloat16() if name == "bfloat16" else np.dtype(name)


def _scalar_number(dtype: DType) -> int | None:
    if is_bfloat16(dtype):
        return len(_SCALARS)
    return _SCALARS.index(dtype) if dtype in _SCALARS else None


def vector(scalar: DTypeLike, lanes: int) -> DType:
    """The dtype of an OpenCL vector: `vector(np.float32, 4)` equals `pyopencl.cltypes.float4`."""
    scalar = np.dtype(scalar)
    if _scalar_number(scalar) is None:
        raise TypeError(f"scalar: there are no vectors of {scalar}")
    if lanes not in _LANES:
        raise UsageError(f"lanes: {lanes} is none of 2, 3, 4, 8 and 16")
    lettered = [((letter, f"s{lane}"), scalar) for lane, letter in enumerate("xyzw"[:lanes])]
    others = [(f"s{lane}", scalar) for lane in range(4, lanes)] if lanes != 3 else [("padding0", scalar)]
    return np.dtype([*lettered, *others])


def struct(name: str, fields: DTypeLike) -> DType:
    """A structured dtype, aligned as in C, that expressions and operators know as `name`.

    Any structured dtype can be an element; it needs a name only if your text spells one. Equal dtypes
    share the name that was given last.
    """
    dtype = np.dtype(fields, align=True)
    if dtype.names is None:
        raise TypeError(f"fields: {dtype} is not a structured dtype")
    known_types[dtype] = _struct_type(dtype, name)
    return dtype


def type_of(dtype: DType, argument: str = "dtype") -> _core.Type:
    try:
        return known_types[dtype]
    except KeyError:
        pass
    if not dtype.isnative:
        raise TypeError(f"{argument}: a device cannot use the byte order of {dtype}")
    if (scalar := _scalar_number(dtype)) is not None:
        found = _core.Type.number(scalar, 1)
    elif dtype.kind == "O":
        raise TypeError(f"{argument}: object is no number dtype; look for None, or integers beyond 64 bits")
    elif dtype.names is None:
        raise TypeError(f"{argument}: {dtype} is not a boolean, integer, float16/32/64 or structured dtype")
    else:
        found = _vector_type(dtype) or _struct_type(dtype, f"Struct{zlib.crc32(repr(dtype).encode()):08x}")
    known_types[dtype] = found
    return found


def optional_type(dtype: DTypeLike | None) -> _core.Type | None:
    return None if dtype is None else type_of(native(np.dtype(dtype)))


def dtype_of(number_type: _core.Type) -> DType:
    if number_type.is_boolean:
        return BOOL
    scalar = _SCALARS[number_type.scalar] if number_type.scalar < len(_SCALARS) else bfloat16()
    return scalar if number_type.lanes == 1 else vector(scalar, number_type.lanes)


@cache
def _default_total(terms: DType) -> DType:
    total = type_of(terms).total()
    return terms if total.name == type_of(terms).name else dtype_of(total)


def total_dtype(terms: DType, wanted: DTypeLike | None, out: Any = None) -> DType:
    """The dtype of a sum: `wanted`, or else that of `out`, or else the default for the terms."""
    if wanted is None:
        wanted = getattr(out, "dtype", None)
        if wanted is None:
            return _default_total(terms)
    total = native(np.dtype(wanted))
    if total.kind == "b":
        raise TypeError("dtype: a total cannot be a boolean")
    return total


def named_total(terms: DType, total: DType, wanted: DTypeLike | None) -> _core.Type | None:
    """The type to ask the core for. None stands for its own default, in which integers may not wrap."""
    return None if wanted is None and total == _default_total(terms) else type_of(total)


def native(dtype: DType) -> DType:
    return dtype if dtype.isnative else dtype.newbyteorder("=")


def value_of(value: Any, argument: str, like: DType | None = None) -> _core.Value:
    """One element. A number keeps its own type, and the core converts it; a tuple takes the dtype `like`."""
    if like is not None and like.names is not None and isinstance(value, tuple | list):
        array = array_as(tuple(value), like, argument)
        _require_same_integer_fields(value, array, argument)
    else:
        array = np.asarray(value) if isinstance(value, int | float) else host_array(value, argument)
    if array.dtype == object and isinstance(value, int):
        if float(value) != value and (like is None or not is_float(like)):
            raise UsageError(
                f"{argument}: {value} does not fit in 64 bits; give a float if it may be rounded"
            )
        array = np.asarray(float(value))
    if array.ndim != 0:
        raise UsageError(f"{argument}: it must be one element, not an array of shape {array.shape}")
    array = array.astype(native(array.dtype), copy=False)
    return _core.Value.of(type_of(array.dtype, argument), array.tobytes())


def optional_value(value: Any, argument: str, like: DType) -> _core.Value | None:
    return None if value is None else value_of(value, argument, like)


def scalar_of(value: _core.Value, dtype: DType) -> Any:
    return np.frombuffer(value.raw, dtype)[0]


def _require_same_integer_fields(given: Any, record: Any, argument: str) -> None:
    for field, each in zip(record.dtype.names, given, strict=True):
        if record[field].dtype.names is not None and isinstance(each, tuple):
            _require_same_integer_fields(each, record[field], argument)
        elif record[field].dtype.kind in "iu" and np.any(record[field] != each):
            raise UsageError(
                f"{argument}: the field {field} is {record[field].dtype}, which cannot hold {each}"
            )


def _vector_type(dtype: DType) -> _core.Type | None:
    if dtype.names and (scalar := _scalar_number(dtype[0])) is not None:
        for lanes in _LANES:
            if dtype == vector(dtype[0], lanes):
                return _core.Type.number(scalar, len(dtype.names))
    return None


def _struct_type(dtype: DType, name: str) -> _core.Type:
    assert dtype.names is not None and dtype.fields is not None
    offsets = {field: dtype.fields[field][1] for field in dtype.names}
    fields, members = [], []
    # Spelling out padding would upset users' initialisers, so that is kept for layouts that need it.
    is_natural = _alignment(dtype) is not None
    end = 0
    for field in sorted(offsets, key=offsets.__getitem__):
        member = dtype[field]
        element = type_of(member.base, f"the field {field}")
        length = member.itemsize // member.base.itemsize if member.shape else 0
        if offsets[field] > end and not is_natural:
            members.append(f"uchar padding_at_{end}[{offsets[field] - end}];")
        spelled = re.sub(r"^(half|bfloat16x?)(?=\d*$)", "ushort", element.name)
        spelled = "uchar" if element.is_boolean else spelled
        members.append(f"{spelled} {field}{f'[{length}]' if length else ''};")
        fields.append((field, element, offsets[field], length))
        end = offsets[field] + member.itemsize
    if dtype.itemsize > end and not is_natural:
        members.append(f"uchar padding_at_{end}[{dtype.itemsize - end}];")
    packing = "" if is_natural else "__attribute__((packed)) "
    definition = f"typedef struct {packing}{{ {' '.join(members)} }} {name};"
    return _core.Type.structure(name, definition, dtype.itemsize, fields)


def _alignment(dtype: DType) -> int | None:
    """That of OpenCL C; None for a struct that it would lay out otherwise."""
    if dtype.names is None or dtype.fields is None or _vector_type(dtype):
        return dtype.itemsize
    end, widest = 0, 1
    for field in dtype.names:
        alignment = _alignment(dtype[field].base) or 1
        if dtype.fields[field][1] != end + -end % alignment:
            return None
        end += -end % alignment + dtype[field].itemsize
        widest = max(widest, alignment)
    return widest if dtype.itemsize == end + -end % widest else None
