"""The libraries built from native/, through ctypes."""

import ctypes
from ctypes import byref, c_bool, c_char_p, c_double, c_int64, c_uint64, c_void_p
from pathlib import Path

from .contestant import Inputs
from .host_memory import HostBuffer
from .tasks import Task


def library_file(build: Path, name: str) -> Path:
    return build.resolve() / "lib" / f"libcltally_bench_{name}.so"


class Library:
    def __init__(self, build: Path, name: str) -> None:
        self._library = ctypes.CDLL(str(library_file(build, name)))

    def call(self, name: str, *arguments: object) -> None:
        """Passes an int, whether a length or an address, as 64 bits. Raises what the function reports."""
        function = getattr(self._library, f"bench_{name}")
        function.restype = c_char_p
        error = function(*map(_to_c, arguments))
        if error is not None:
            raise RuntimeError(error.decode(errors="replace"))


def _to_c(argument: object) -> object:
    if isinstance(argument, HostBuffer):
        return c_void_p(argument.address)
    if isinstance(argument, str):
        return argument.encode()
    if isinstance(argument, int):
        return c_uint64(argument)
    return c_double(argument) if isinstance(argument, float) else argument


class NativeTask(ctypes.Structure):
    """Mirrors bench::Task."""

    _fields_ = (
        ("job", c_char_p),
        ("type", c_char_p),
        ("size", c_uint64),
        ("bins", c_uint64),
        ("columns", c_uint64),
        ("percent", c_uint64),
        ("values", c_void_p),
        ("index", c_void_p),
        ("exact", c_bool),
        ("method", c_char_p),
    )

    def __init__(self, task: Task, inputs: Inputs, method: str = "") -> None:
        names = (task.job.encode(), task.type.encode())
        addresses = (inputs.values.address, inputs.index.address)
        shape = (task.size, task.bins, task.columns, task.percent)
        super().__init__(*names, *shape, *addresses, task.exact, method.encode())


class NativeTrial:
    def __init__(self, library: Library, handle: c_void_p) -> None:
        self._library = library
        self._handle = handle

    def time(self, calls: int, samples: int) -> list[float]:
        seconds = (c_double * samples)()
        self._library.call("time", self._handle, calls, samples, seconds)
        return list(seconds)

    def poison(self) -> None:
        self._library.call("poison", self._handle)

    def fetch(self, out: HostBuffer) -> int:
        length = c_uint64()
        self._library.call("fetch", self._handle, out, byref(length))
        return length.value

    def scratch_bytes(self) -> int | None:
        size = c_int64()
        self._library.call("scratch", self._handle, byref(size))
        return size.value if size.value >= 0 else None

    def release(self) -> None:
        self._library.call("release", self._handle)


class NativeContestant:
    """Lives as long as its process."""

    def __init__(self, library: Library, device: str = "", path: str = "", method: str = "") -> None:
        self._library = library
        self._method = method
        self._handle = c_void_p()
        library.call("open", device, path, byref(self._handle))

    def describe(self) -> dict[str, str]:
        text = c_char_p()
        self._library.call("describe", self._handle, byref(text))
        lines = (text.value or b"").decode(errors="replace").splitlines()
        return {key: value for key, _, value in (line.partition("=") for line in lines)}

    def probe(self) -> None:
        self._library.call("probe", self._handle)

    def prepare(self, task: Task, inputs: Inputs) -> NativeTrial:
        trial = c_void_p()
        self._library.call(
            "prepare", self._handle, byref(NativeTask(task, inputs, self._method)), byref(trial)
        )
        return NativeTrial(self._library, trial)
