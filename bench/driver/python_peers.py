"""NumPy, PyTorch and CuPy. Each is imported only when its contestant is opened."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from time import perf_counter
from typing import Any

from .contestant import Inputs
from .host_memory import HostBuffer
from .tasks import Task

_DTYPES = {"i32": "int32", "i64": "int64", "f32": "float32", "f64": "float64"}
_POISON = 0x7E7E7E7E


def _view(buffer: HostBuffer, element_type: str, length: int) -> Any:
    return import_module("numpy").frombuffer(buffer.memory, _DTYPES[element_type], length)


def _nothing() -> None:
    pass


@dataclass
class PythonTrial:
    task: Task
    call: Callable[[], Any]
    wait: Callable[[], None] = _nothing
    to_host: Callable[[Any], Any] = lambda result: result
    # The preallocated output, where the library takes one.
    out: Any = None
    result: Any = None

    def time(self, calls: int, samples: int) -> list[float]:
        seconds = []
        for _ in range(samples):
            # Dropped off the clock, so that the library's allocator can reuse its memory.
            self.result = None
            start = perf_counter()
            for _ in range(calls):
                self.result = self.call()
            self.wait()
            seconds.append((perf_counter() - start) / calls)
        return seconds

    def poison(self) -> None:
        if self.out is not None:
            self.out[...] = _POISON
        self.wait()

    def fetch(self, out: HostBuffer) -> int:
        result = self.to_host(self.result)
        _view(out, self.task.result_type, result.size)[:] = result
        return int(result.size)

    def scratch_bytes(self) -> int | None:
        return None

    def release(self) -> None:
        self.result = self.out = None


class NumPy:
    def __init__(self) -> None:
        self._numpy = import_module("numpy")

    def describe(self) -> dict[str, str]:
        return {"version": self._numpy.__version__}

    def probe(self) -> None:
        pass

    def prepare(self, task: Task, inputs: Inputs) -> PythonTrial:
        numpy = self._numpy
        values = _view(inputs.values, task.type, task.size)
        match task.job:
            case "sum":
                return PythonTrial(task, lambda: values.sum(dtype=values.dtype))
            case "argmax":
                return PythonTrial(task, values.argmax)
            case "scan":
                out = numpy.empty_like(values)
                return PythonTrial(task, lambda: values.cumsum(dtype=values.dtype, out=out), out=out)
            case "select":
                # compress is quicker than indexing by a mask, and quickest without `out`.
                mask = numpy.empty(task.size, bool)
                return PythonTrial(task, lambda: values.compress(numpy.less(values, 0, out=mask)))
            case "bincount":
                index = _view(inputs.index, "i32", task.size)
                return PythonTrial(task, lambda: numpy.bincount(index, values, task.bins))
        raise NotImplementedError(f"cannot do {task.job}")


class Torch:
    """`method` is bincount, index_add_, or deterministic: index_add_ in PyTorch's deterministic mode."""

    def __init__(self, method: str) -> None:
        self._torch = import_module("torch")
        self._method = method
        if method == "deterministic":
            # Filling new tensors is a debugging aid that would only add to PyTorch's time.
            self._torch.utils.deterministic.fill_uninitialized_memory = False

    def describe(self) -> dict[str, str]:
        return {"version": str(self._torch.__version__), "device": self._torch.cuda.get_device_name()}

    def probe(self) -> None:
        self._torch.cuda.synchronize()

    def prepare(self, task: Task, inputs: Inputs) -> PythonTrial:
        if task.job != "bincount":
            raise NotImplementedError(f"cannot do {task.job}")
        torch = self._torch
        # The mode is global. Setting it imports much of PyTorch, so it is left alone unless it must change.
        deterministic = self._method == "deterministic"
        if torch.are_deterministic_algorithms_enabled() != deterministic:
            torch.use_deterministic_algorithms(deterministic)
        index = torch.from_numpy(_view(inputs.index, "i32", task.size)).cuda()
        weights = torch.from_numpy(_view(inputs.values, task.type, task.size)).cuda()
        out = weights.new_empty(task.bins)
        if deterministic:
            # In place of a warm-up: indices with no skew load its kernels and fill its memory pool quickly.
            even = torch.arange(task.size, dtype=index.dtype, device="cuda") % task.bins
            out.zero_().index_add_(0, even, weights)

        def call() -> Any:
            if self._method == "bincount":
                return torch.bincount(index, weights, minlength=task.bins)
            return out.zero_().index_add_(0, index, weights)

        return PythonTrial(task, call, torch.cuda.synchronize, lambda result: result.cpu().numpy(), out)


class CuPy:
    def __init__(self) -> None:
        self._cupy = import_module("cupy")

    def describe(self) -> dict[str, str]:
        return {"version": self._cupy.__version__}

    def probe(self) -> None:
        self._cupy.cuda.runtime.deviceSynchronize()

    def prepare(self, task: Task, inputs: Inputs) -> PythonTrial:
        if task.job != "bincount":
            raise NotImplementedError(f"cannot do {task.job}")
        cupy = self._cupy
        index = self._upload(_view(inputs.index, "i32", task.size))
        weights = self._upload(_view(inputs.values, task.type, task.size))
        return PythonTrial(
            task,
            lambda: cupy.bincount(index, weights=weights, minlength=task.bins),
            cupy.cuda.runtime.deviceSynchronize,
            cupy.asnumpy,
        )

    def _upload(self, host: Any) -> Any:
        # cupy.asarray would first copy to pinned memory, which is slow to allocate.
        array = self._cupy.empty(host.shape, host.dtype)
        array.set(host)
        return array
