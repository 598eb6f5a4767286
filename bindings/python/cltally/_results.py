"""Results that have several parts."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar

from . import _core
from ._call import HOST, Call
from ._dtypes import DType, dtype_of, scalar_of
from ._errors import UsageError

T = TypeVar("T")


class Future(Generic[T]):
    """A few numbers that stay on the device until they are asked for."""

    __slots__ = ("_fetch",)

    def __init__(self, fetch: Callable[[], T]) -> None:
        self._fetch = fetch

    def get(self) -> T:
        """Waits and reads."""
        return self._fetch()


class Extremum(NamedTuple):
    """An extreme element, its flat position, and if it was gathered its id as the id list holds it."""

    position: int
    id: int | None
    value: Any


class Summary(NamedTuple):
    """`count` leaves out absent elements. `min` and `max` are None if it is 0."""

    count: int  # type: ignore[assignment]
    sum: Any
    min: Any
    max: Any


class Moments(NamedTuple):
    """Each has an element for each result. `count` leaves out what is missing."""

    count: Any
    mean: Any
    var: Any
    std: Any


def moments_of(found: _core.Moments, deliver: Callable[[_core.Array, DType], Any]) -> Moments:
    return Moments(*[deliver(core, dtype_of(core.type)) for core in found.arrays])


def now_or_later(call: Call, fetch: Callable[[], T]) -> T | Future[T]:
    return fetch() if call.home == HOST else Future(fetch)


def found_extreme(found: T | None) -> T:
    if found is None:
        raise no_extreme()
    return found


def no_extreme() -> UsageError:
    return UsageError("x: it has no elements, so it has no extreme")


def extremum_of(found: _core.Extremum | None, dtype: DType) -> Extremum:
    found = found_extreme(found)
    return Extremum(found.position, found.id, scalar_of(found.value, dtype))
