"""Expressions, and inputs that are computed as they are read."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._array import Shape
from ._call import HOST, Call, Composite, Data, Operand, kind_of
from ._checks import require_parallel, require_positions
from ._conversion import host_array
from ._creation import asarray
from ._dtypes import INT64, DType, dtype_of, native, type_of, value_of
from ._errors import UsageError
from ._host import index_data
from ._lent import Lent
from ._options import OutOfRange, base_of, count_of, out_of_range_of
from ._views import broadcast


class Expression(Composite):
    """OpenCL C over the element `x`, its position `i`, its `id` if it was gathered, and named arguments.

    An array becomes a `global const` pointer, and a scalar a variable: Python's `int` is a `long` and its
    `float` a `double`, which in a comparison takes the type of a float or half beside it. `definitions`
    holds any functions that the text calls. Each new text compiles a kernel, so pass whatever changes as
    an argument: `Expression("x > limit", limit=30)`.
    """

    __slots__ = ("_arrays", "_values", "definitions", "text")

    def __init__(self, text: str, /, definitions: str = "", **arguments: Data) -> None:
        self.text = text
        self.definitions = definitions
        self._arrays = {name: each for name, each in arguments.items() if not _is_scalar(each)}
        self._values = [
            (name, value_of(each, name), type(each) in (int, float))
            for name, each in arguments.items()
            if name not in self._arrays
        ]
        self._operands = tuple(self._arrays.values())

    def __repr__(self) -> str:
        return f"<cltally.Expression {self.text!r}>"


def _is_scalar(argument: Data) -> bool:
    return (kind_of(argument) == HOST or type(argument) is Lent) and np.ndim(argument) == 0


def expression_of(call: Call, expression: str | Expression, argument: str) -> _core.Expression:
    if isinstance(expression, str):
        return _core.Expression.of(expression, [], "")
    _require_expression(expression, argument)
    arrays = [(name, call.array(array, name)[0], False) for name, array in expression._arrays.items()]
    return _core.Expression.of(expression.text, [*arrays, *expression._values], expression.definitions)


def _require_expression(expression: object, argument: str) -> None:
    if not isinstance(expression, Expression):
        raise TypeError(f"{argument}: it must be text or an Expression, not a {type(expression).__name__}")


def value_dtype(expression: str | Expression, usual: DType, elements: Mapping[str, DType]) -> DType:
    """That of an expression's value where the caller gives none. `usual` is that of the elements together."""
    if isinstance(expression, str):
        expression = Expression(expression)
    _require_expression(expression, "expression")
    arrays = {name: _shaped(each, name).dtype for name, each in expression._arrays.items()}
    dtypes = {name: native(dtype) for name, dtype in {"id": INT64, **elements, **arrays}.items()}
    found = _core.expression_type(
        _core.Expression.of(expression.text, expression._values, expression.definitions),
        type_of(native(usual), "x"),
        [(name, type_of(dtype, name), name in arrays) for name, dtype in dtypes.items()],
    )
    if not found.is_struct:
        return native(usual) if found.name == type_of(native(usual)).name else dtype_of(found)
    return next((each for each in dtypes.values() if type_of(each).name == found.name), native(usual))


class Input(Composite):
    """Elements that an operation computes as it reads them, at no extra pass. They nest.

    It refers to its arrays, and reads them each time it is used. An absent element keeps its position and
    takes no part in a result.
    """

    __slots__ = ("_make", "dtype", "shape")

    def __init__(
        self, make: Callable[[Call], _core.Input], shape: Shape, dtype: DType, *operands: Data
    ) -> None:
        self._make = make
        self._operands = operands
        self.shape = shape
        self.dtype = dtype

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return asarray(self).__array__(dtype, copy)

    def _drops(self) -> bool:
        return True

    def _build(self, call: Call, argument: str) -> Operand:
        return self._make(call), self.shape, self.dtype

    def __repr__(self) -> str:
        return f"<cltally.Input {self.shape} of {self.dtype}>"


class _Whole(Input):
    __slots__ = ()

    def _drops(self) -> bool:
        return False


def gather(values: Data, ids: Data, *, base: int = 0, out_of_range: OutOfRange = "error") -> Input:
    """Element i is `values.flat[ids[i] - base]`. A bad id is an error, or with "drop" an absent element."""
    values, ids = _shaped(values, "values"), _shaped(index_data(ids), "ids")
    require_positions(ids.dtype, "ids")
    first, policy = base_of(base), out_of_range_of(out_of_range)

    def make(call: Call) -> _core.Input:
        call.may_fail |= out_of_range == "error"
        return _core.gather(call.array(values, "values")[0], call.input(ids, "ids")[0], first, policy)

    return (_Whole if out_of_range == "error" else Input)(make, ids.shape, native(values.dtype), values, ids)


def transform(x: Data, expression: str | Expression, dtype: DTypeLike | None = None) -> Input:
    """Element i is the expression's value for element i of `x`, as `dtype`.

    By default floats keep their dtype, and so do other elements if it can hold the value. Otherwise the
    value has the type that C gives it: "x * 0.5" of integers is a float64, and "x * x" of bytes an int32.
    """
    x = _shaped(x, "x")
    element = value_dtype(expression, x.dtype, {"x": x.dtype}) if dtype is None else native(np.dtype(dtype))

    def make(call: Call) -> _core.Input:
        source = call.input(x, "x")[0]
        return _core.transform(source, type_of(element), expression_of(call, expression, "expression"))

    return _Whole(make, x.shape, element, x, expression)


def generate(size: SupportsIndex, expression: str | Expression, dtype: DTypeLike) -> Input:
    """Element i is the expression's value at position `i`. There is no `x`."""
    count, element = count_of(size, "size"), native(np.dtype(dtype))

    def make(call: Call) -> _core.Input:
        return _core.generate(count, type_of(element), expression_of(call, expression, "expression"))

    return _Whole(make, (count,), element, expression)


def zip(inputs: Mapping[str, Data], expression: str | Expression, dtype: DTypeLike | None = None) -> Input:
    """Element i is the expression's value for element i of up to eight named inputs, broadcast as in NumPy.

    `zip({"p": prices, "q": amounts}, "p * q")`. The default `dtype` is as for `transform`, starting from
    NumPy's `result_type` of the inputs.
    """
    named = {name: _shaped(each, name) for name, each in inputs.items()}
    if not named:
        raise UsageError("inputs: there are none")
    widest = max(named, key=lambda name: len(named[name].shape))
    shape = _common_shape({name: each.shape for name, each in named.items()})
    for name, each in named.items():
        if shape is None:
            require_parallel(each.shape, name, named[widest].shape, widest)
        elif each.shape != shape:
            named[name] = broadcast(each, shape)
    if dtype is None:
        dtypes = {name: each.dtype for name, each in named.items()}
        element = value_dtype(expression, np.result_type(*dtypes.values()), dtypes)
    else:
        element = native(np.dtype(dtype))

    def make(call: Call) -> _core.Input:
        parts = [(name, call.input(each, name)[0]) for name, each in named.items()]
        return _core.zip(parts, type_of(element), expression_of(call, expression, "expression"))

    return _Whole(make, next(iter(named.values())).shape, element, *named.values(), expression)


def filter(x: Data, where: str | Expression) -> Input:
    """`x`, absent where the expression is false. `select` closes the gaps instead."""
    x = _shaped(x, "x")

    def make(call: Call) -> _core.Input:
        return _core.filter(call.input(x, "x")[0], expression_of(call, where, "where"))

    return Input(make, x.shape, native(x.dtype), x, where)


def take(x: Data, count: Data) -> Input:
    """`x`, absent from position `count` on. That is one integer, which may stay on the device."""
    x = _shaped(x, "x")

    def make(call: Call) -> _core.Input:
        return _core.take(call.input(x, "x")[0], call.array(count, "count")[0])

    return Input(make, x.shape, native(x.dtype), x, count)


def _common_shape(shapes: Mapping[str, Shape]) -> Shape | None:
    """None if the inputs do not broadcast. Flat ones of the same size are then paired in C order."""
    try:
        common = np.broadcast_shapes(*shapes.values())
    except ValueError:
        return None
    sizes = {math.prod(shape) for shape in shapes.values()}
    could_pair = len(sizes) == 1 and len({shape for shape in shapes.values() if len(shape) > 1}) < 2
    if could_pair and math.prod(common) not in sizes:
        flat = min(shapes, key=lambda name: len(shapes[name]))
        column = max(shapes.values(), key=len)
        raise UsageError(
            f"{flat}: its shape {shapes[flat]} could be paired with {column}, or broadcast to {common}; "
            f"reshape it to {column} or to {(1, *shapes[flat])}"
        )
    return common


def _shaped(operand: Data, argument: str) -> Any:
    """Something with a shape and a dtype."""
    return host_array(operand, argument) if kind_of(operand) == HOST else operand
