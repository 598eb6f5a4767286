"""What the driver needs from a contestant; native/contestant.hpp says the same in C++."""

from dataclasses import dataclass
from typing import Protocol

from .host_memory import HostBuffer
from .tasks import Task


@dataclass(frozen=True)
class Inputs:
    values: HostBuffer
    index: HostBuffer


class Trial(Protocol):
    """A task with its inputs on the device and its outputs allocated."""

    def time(self, calls: int, samples: int) -> list[float]:
        """For each sample, the wall time of `calls` calls and one wait, per call."""

    def poison(self) -> None:
        """Overwrites the outputs."""

    def fetch(self, out: HostBuffer) -> int:
        """Copies the last result, in the task's result type, and returns its length."""

    def scratch_bytes(self) -> int | None: ...

    def release(self) -> None: ...


class Contestant(Protocol):
    def describe(self) -> dict[str, str]: ...

    def probe(self) -> None:
        """Raises if an earlier failure has left the device unusable."""

    def prepare(self, task: Task, inputs: Inputs) -> Trial: ...
