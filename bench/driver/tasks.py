"""What is measured: a task is a job on generated data, and a cell is one contestant doing one task."""

from dataclasses import dataclass, replace

ELEMENT_BYTES = {"i32": 4, "i64": 8, "f32": 4, "f64": 8}
UNIT_ROUNDOFF = {"f32": 2.0**-24, "f64": 2.0**-53}
# These mirror native/task.hpp.
IMAGE_SIDE = 64
HISTOGRAM_REACH = 1024
VALUES_PER_IMAGE = 9 * IMAGE_SIDE**2
# This mirrors native/matrix.hpp.
MATRIX_WORDS = 4
_SUMS = ("sum", "sum_squares", "sum_gathered", "sum_negative")
_WITH_TWO_COLUMNS = ("reduce_by_key", "run_lengths", "sort_pairs")


@dataclass(frozen=True)
class Task:
    job: str
    type: str
    # Counts every column.
    size: int
    # The names that native/generate.cpp knows; empty where the job has no such input.
    values: str = ""
    index: str = ""
    bins: int = 0
    # Values for each index.
    columns: int = 1
    # Whether cltally is asked for exact float totals. Peers have no such choice.
    exact: bool = True
    # The share of the items that append.
    percent: int = 0

    @property
    def index_size(self) -> int:
        return self.size // self.columns if self.index else 0

    @property
    def result_type(self) -> str:
        widened = self.job in _SUMS and self.type == "i32"
        return "i64" if widened or self.job in ("argmax", "count", "histogram") else self.type

    @property
    def longest_result(self) -> int:
        if self.job == "col2im":
            return self.size // 9
        if self.job in _WITH_TWO_COLUMNS:
            return 2 * self.size
        if self.job == "reduce_matrices":
            return MATRIX_WORDS
        return 1 if self.job in (*_SUMS, "argmax") else self.bins * self.columns or self.size

    @property
    def input_bytes(self) -> int:
        value_bytes = ELEMENT_BYTES[self.type] if self.values else 0
        return self.size * value_bytes + self.index_size * ELEMENT_BYTES["i32"]

    @property
    def tolerance(self) -> float:
        """The error allowed in an inexact total, as a share of the sum of its terms' absolute values."""
        if self.job == "scatter_max":
            return 0
        roundoff = UNIT_ROUNDOFF.get(self.result_type, 0.0)
        if self.values == "lognormal":
            # The terms are all positive, so an ordinary running total grows until it loses the small ones.
            return min(self.size * roundoff, 1 / 16)
        return 32 * roundoff

    def capped(self, most: int | None) -> "Task":
        """Keeps whole rows or images, and at least one."""
        unit = VALUES_PER_IMAGE if self.job == "col2im" else self.columns
        return replace(self, size=min(self.size, max(most // unit, 1) * unit)) if most else self


@dataclass(frozen=True)
class Entrant:
    """Names a contestant. Only cltally has a path and a tuning."""

    name: str
    path: str = "automatic"
    tuning: str | None = None


@dataclass(frozen=True)
class Cell:
    task: Task
    entrant: Entrant
    queued: bool = False


@dataclass(frozen=True)
class Measurement:
    """Times are per call. A wrong result has both times and an error."""

    median_seconds: float | None = None
    quartile_seconds: tuple[float, float] | None = None
    samples: int = 0
    scratch_bytes: int | None = None
    error: str | None = None
