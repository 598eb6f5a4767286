"""What a row of the table is: a task, and the bars that it is held to."""

from dataclasses import dataclass, replace

from .tasks import ELEMENT_BYTES, Task


@dataclass(frozen=True)
class Bar:
    """A comparison with the fastest of `peers`. With neither limit it only informs."""

    peers: tuple[str, ...]
    # Our time over the peer's.
    at_most: float | None = None
    # The peer's time over ours.
    speedup: float | None = None
    # The peers only read as many bytes as the row's input has.
    reading: bool = False
    # The peers reach the row's result by this job instead.
    job: str | None = None

    def task_for(self, task: Task) -> Task:
        if self.reading:
            return Task("sum", "i32", task.input_bytes // ELEMENT_BYTES["i32"], "integers")
        if self.peers == ("nvidia",):
            return task
        # Exact and fast rows share one measurement of each peer.
        return replace(task, job=self.job or task.job, exact=True)


@dataclass(frozen=True)
class Mean:
    """A bar on the geometric mean of the speedups in its rows' first bars."""

    name: str
    speedup: float


@dataclass(frozen=True)
class Row:
    name: str
    task: Task
    bars: tuple[Bar, ...]
    queued: bool = False
    # Overrides --path.
    path: str | None = None
    # The most scratch memory allowed, as a share of the input.
    scratch_share: float | None = None
    mean: Mean | None = None
