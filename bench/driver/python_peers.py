"""NumPy, PyOpenCL, PyTorch and CuPy. Each is imported only when its contestant is opened."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from time import perf_counter
from typing import Any

from .contestant import Inputs
from .host_memory import HostBuffer
from .tasks import HISTOGRAM_REACH, IMAGE_SIDE, Task

_DTYPES = {"i32": "int32", "i64": "int64", "f32": "float32", "f64": "float64"}
_POISON = 0x7E7E7E7E
_HISTOGRAM_RANGE = (-HISTOGRAM_REACH, HISTOGRAM_REACH)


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
        result = self.to_host(self.result).reshape(-1)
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
            case "scatter_max":
                index = _view(inputs.index, "i32", task.size)
                out = numpy.empty(task.bins, values.dtype)

                def scatter_max() -> Any:
                    out.fill(-numpy.inf)
                    numpy.maximum.at(out, index, values)
                    return out

                return PythonTrial(task, scatter_max, out=out)
            case "histogram":
                return PythonTrial(task, lambda: numpy.histogram(values, task.bins, _HISTOGRAM_RANGE)[0])
        raise NotImplementedError(f"cannot do {task.job}")


class PyOpenCL:
    """In a context of its own on cltally's device."""

    def __init__(self, device_handle: int) -> None:
        self._cl = cl = import_module("pyopencl")
        self._array, self._scan, self._algorithm = (
            import_module(f"pyopencl.{name}") for name in ("array", "scan", "algorithm")
        )
        # PyOpenCL may bring its own ICD loader, which must find the drivers before it is given a device.
        cl.get_platforms()
        self._queue = cl.CommandQueue(cl.Context([cl.Device.from_int_ptr(device_handle)]))

    def describe(self) -> dict[str, str]:
        return {"version": self._cl.VERSION_TEXT}

    def probe(self) -> None:
        self._queue.finish()

    def prepare(self, task: Task, inputs: Inputs) -> PythonTrial:
        queue = self._queue
        values = self._array.to_device(queue, _view(inputs.values, task.type, task.size))
        match task.job:
            case "sum":
                return PythonTrial(
                    task, lambda: self._array.sum(values), queue.finish, lambda total: total.get()
                )
            case "scan":
                out = self._array.empty_like(values)
                # Making the kernel compiles it, which belongs to the first call.
                kernel = cache(
                    lambda: self._scan.InclusiveScanKernel(queue.context, values.dtype, "a+b", "0")
                )
                return PythonTrial(task, lambda: kernel()(values, out), queue.finish, lambda _: out.get())
            case "select":
                return PythonTrial(
                    task,
                    lambda: self._algorithm.copy_if(values, "ary[i] < 0"),
                    queue.finish,
                    lambda kept: kept[0].get()[: int(kept[1].get())],
                )
        raise NotImplementedError(f"cannot do {task.job}")


class Torch:
    """`method` names the function; deterministic is index_add_ in PyTorch's deterministic mode."""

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
        torch = self._torch
        # The mode is global. Setting it imports much of PyTorch, so it is left alone unless it must change.
        deterministic = self._method == "deterministic"
        if torch.are_deterministic_algorithms_enabled() != deterministic:
            torch.use_deterministic_algorithms(deterministic)
        values = torch.from_numpy(_view(inputs.values, task.type, task.size)).cuda()
        index = None
        if task.index:
            index = torch.from_numpy(_view(inputs.index, "i32", task.index_size)).cuda()
        call, out = self._call_and_output(task, index, values)
        return PythonTrial(task, call, torch.cuda.synchronize, lambda result: result.cpu().numpy(), out)

    def _call_and_output(self, task: Task, index: Any, values: Any) -> tuple[Callable[[], Any], Any]:
        torch = self._torch
        match task.job, self._method:
            case "bincount", "bincount":
                return lambda: torch.bincount(index, values, minlength=task.bins), None
            case "bincount", "index_add_" | "deterministic":
                weights = values.view(-1, task.columns) if task.columns > 1 else values
                out = weights.new_empty((task.bins, *weights.shape[1:]))
                if self._method == "deterministic":
                    # In place of a warm-up: indices with no skew load its kernels and fill its pool quickly.
                    even = torch.arange(len(index), dtype=index.dtype, device=index.device) % task.bins
                    out.zero_().index_add_(0, even, weights)
                return lambda: out.zero_().index_add_(0, index, weights), out
            case "plan", "csr":
                ordered, positions = torch.sort(index, stable=True)
                bins = torch.arange(task.bins + 1, dtype=index.dtype, device=index.device)
                starts = torch.searchsorted(ordered, bins, out_int32=True)
                shape = (task.bins, task.size)
                matrix = torch.sparse_csr_tensor(starts, positions.int(), torch.ones_like(values), shape)
                return lambda: torch.mv(matrix, values), None
            case "col2im", "fold":
                windows = values.view(1, -1, IMAGE_SIDE**2)
                return lambda: torch.nn.functional.fold(windows, (IMAGE_SIDE, IMAGE_SIDE), 3, padding=1), None
            case "scatter_max", "scatter_reduce_":
                wide_index = index.long()
                out = values.new_empty(task.bins)
                return lambda: out.fill_(-torch.inf).scatter_reduce_(0, wide_index, values, "amax"), out
            case "histogram", "histc":
                return lambda: torch.histc(values, task.bins, *_HISTOGRAM_RANGE), None
        raise NotImplementedError(f"cannot do {task.job}")


class CuPy:
    def __init__(self) -> None:
        self._cupy = import_module("cupy")

    def describe(self) -> dict[str, str]:
        return {"version": self._cupy.__version__}

    def probe(self) -> None:
        self._cupy.cuda.runtime.deviceSynchronize()

    def prepare(self, task: Task, inputs: Inputs) -> PythonTrial:
        cupy = self._cupy
        values = self._upload(_view(inputs.values, task.type, task.size))
        index = self._upload(_view(inputs.index, "i32", task.size)) if task.index else None
        call, out = self._call_and_output(task, index, values)
        return PythonTrial(task, call, cupy.cuda.runtime.deviceSynchronize, cupy.asnumpy, out)

    def _call_and_output(self, task: Task, index: Any, values: Any) -> tuple[Callable[[], Any], Any]:
        cupy = self._cupy
        match task.job:
            case "bincount":
                return lambda: cupy.bincount(index, weights=values, minlength=task.bins), None
            case "plan":
                # The sort is stable, so each row's columns ascend, as cuSPARSE wants.
                positions = cupy.argsort(index).astype("int32")
                starts = cupy.searchsorted(index[positions], cupy.arange(task.bins + 1, dtype="int32"))
                matrix = import_module("cupyx.scipy.sparse").csr_matrix(
                    (cupy.ones_like(values), positions, starts.astype("int32")), shape=(task.bins, task.size)
                )
                # Saves a check that gives each row a single thread.
                matrix.has_canonical_format = True
                spmv = import_module("cupyx.cusparse").spmv
                out = cupy.empty(task.bins, values.dtype)
                return lambda: spmv(matrix, values, out), out
            case "histogram":
                return lambda: cupy.histogram(values, task.bins, _HISTOGRAM_RANGE)[0], None
        raise NotImplementedError(f"cannot do {task.job}")

    def _upload(self, host: Any) -> Any:
        # cupy.asarray would first copy to pinned memory, which is slow to allocate.
        array = self._cupy.empty(host.shape, host.dtype)
        array.set(host)
        return array
