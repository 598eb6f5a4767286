"""Each task's data and right answer, kept until another task needs the room."""

from ctypes import byref, c_uint64
from dataclasses import replace
from pathlib import Path

from .contestant import Inputs, Trial
from .host_memory import HostBuffer
from .native import Library, NativeTask
from .tasks import Task


def reuse_order(task: Task) -> tuple[object, ...]:
    """Sorting by this generates each kind of values once: a smaller task reads a larger one's prefix."""
    return task.values, task.type, -task.size, task.bins, task.index, task.job


class Oracle:
    def __init__(self, build: Path) -> None:
        self._library = Library(build, "oracle")
        self._inputs = Inputs(values=HostBuffer(), index=HostBuffer())
        self._expected = HostBuffer()
        self._magnitudes = HostBuffer()
        self._got = HostBuffer()
        self._expected_length = c_uint64()
        self._values_kind = ("", "")
        self._values_size = 0
        self._index_kind = ("", 0, 0)
        self._solved: Task | None = None

    def inputs(self, task: Task) -> Inputs:
        values_kind = (task.values, task.type)
        if task.values and (values_kind != self._values_kind or task.size > self._values_size):
            values = self._inputs.values.reserve(task.type, task.size)
            self._library.call("fill_values", task.values, task.type, values, task.size)
            self._values_kind, self._values_size = values_kind, task.size
        index_kind = (task.index, task.index_size, task.bins)
        if task.index and index_kind != self._index_kind:
            index = self._inputs.index.reserve("i32", task.index_size)
            self._library.call("fill_index", task.index, index, task.index_size, task.bins)
            self._index_kind = index_kind
        return self._inputs

    def _solve(self, task: Task) -> None:
        if task == self._solved:
            return
        self._solved = None
        self._library.call(
            "solve",
            byref(NativeTask(task, self.inputs(task))),
            self._expected.reserve(task.result_type, task.longest_result),
            self._magnitudes.reserve("f32", task.longest_result),
            byref(self._expected_length),
        )
        self._solved = task

    def fault_in(self, trial: Trial, task: Task, tolerance: float) -> str | None:
        """Says what is wrong with the trial's last result, if anything. A tolerance of 0 compares bits."""
        self._solve(replace(task, exact=True))
        kind = task.result_type
        length = trial.fetch(self._got.reserve(kind, task.longest_result))
        if length != self._expected_length.value:
            return f"{length} results, expected {self._expected_length.value}"
        first = c_uint64()
        arrays = (self._got, self._expected, self._magnitudes)
        self._library.call("compare", kind, *arrays, length, float(tolerance), byref(first))
        if first.value == length:
            return None
        got, expected = (array.element(kind, first.value) for array in (self._got, self._expected))
        return f"result[{first.value}] is {got!r}, expected {expected!r}"
