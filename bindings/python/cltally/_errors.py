"""The exceptions. Each is also the built-in one that NumPy would raise."""

from __future__ import annotations

import builtins
import re
from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")

#: From the core's name for an argument to Python's.
Names: TypeAlias = Mapping[str, str]
VALUES_ARE_X: Names = {"values": "x"}
_USUAL_NAMES: Names = {"type": "dtype", "from": "columns"}
_NAME_IN_MESSAGE = re.compile(r"^\w+(?=:)|(?<=but )\w+(?= has)|(?<=overlaps )\w+")
_DTYPES = {
    "char": "int8", "short": "int16", "int": "int32", "long": "int64", "uchar": "uint8", "ushort": "uint16",
    "uint": "uint32", "ulong": "uint64", "half": "float16", "float": "float32", "double": "float64",
}  # fmt: skip
# Not an ordinary word, as in "a float" and "cut short", and not an input that the caller has named so.
_TYPE_IN_MESSAGE = re.compile(rf"(?<=[ (])(?<!\ba )(?<!cut )({'|'.join(_DTYPES)})\b(?! has \d)")


class Error(Exception):
    """The base of cltally's own exceptions."""


class UsageError(Error, ValueError):
    """A call was refused before any launch. The message names the argument."""


class CompileError(Error, ValueError):
    """An expression, operator or struct does not compile. The message quotes it."""


class DeviceError(Error, RuntimeError):
    """There is no suitable device, it lacks the memory, or an OpenCL call failed."""


class BadIndexError(Error, IndexError, ValueError):
    """An index, id or offset is out of range. `position` and `value` describe the first such one."""

    def __init__(self, message: str, position: int, value: int) -> None:
        super().__init__(message)
        self.position = position
        # The core reports a uint64 index as an int64, and spells it out in the message.
        self.value = value + 2**64 if value < 0 and str(value + 2**64) in message else value

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.position, self.value)


class OverflowError(Error, builtins.OverflowError):
    """An integer total does not fit its default 64-bit type. Name an integer `dtype` to wrap, or a float."""


class CapacityError(Error, ValueError):
    """`out` has room for `capacity` of the `needed` results. The first ones have been written."""

    def __init__(self, needed: int, capacity: int) -> None:
        super().__init__(needed, capacity)
        self.needed = needed
        self.capacity = capacity

    def __str__(self) -> str:
        return f"out: it has room for {self.capacity} of the {self.needed} results, and holds the first ones"


def respell(error: UsageError, names: Names) -> None:
    """Makes a message of the core's name arguments and types as Python does."""

    def spelling(match: re.Match[str]) -> str:
        name = match[0]
        return "out" if name.endswith("into") else names.get(name) or _USUAL_NAMES.get(name, name)

    message = _NAME_IN_MESSAGE.sub(spelling, str(error))
    error.args = (_TYPE_IN_MESSAGE.sub(lambda match: _DTYPES[match[0]], message),)


def choice(choices: Mapping[str, T], name: str, argument: str) -> T:
    try:
        return choices[name]
    except (KeyError, TypeError):
        raise UsageError(f"{argument}: {name!r} is none of {', '.join(map(repr, choices))}") from None
