"""Which contestants are present, and how each is opened."""

import os
from importlib.util import find_spec
from pathlib import Path

from .contestant import Contestant
from .native import Library, NativeContestant, library_file
from .python_peers import CuPy, NumPy, PyOpenCL, Torch
from .tasks import Entrant

# Other ways to a row's result, in cltally's own library. "read" is its integer sum.
STAND_INS = ("read", "bincount", "separate", "atomic_inc", "nvidia")
# A contestant's name is its peer's, or that and a method, as in torch.bincount.
PEERS = ("cub", "boost", "tbb", "openmp", "pyopencl", "numpy", "torch", "cupy", *STAND_INS)
# Too slow to repeat, and run only on request.
DETERMINISTIC = "torch.deterministic"
_TUNING_VARIABLE = "CLTALLY_TUNING"


def peer_of(name: str) -> str:
    return name.partition(".")[0]


def is_present(peer: str, build: Path, device: dict[str, str]) -> bool:
    """Imports and loads nothing."""
    if peer in ("cub", "torch", "cupy", "nvidia") and "nvidia" not in device["vendor"].lower():
        return False
    if peer in ("cub", "boost", "tbb", "openmp"):
        return library_file(build, peer).exists()
    return peer in STAND_INS or (find_spec("numpy") is not None and find_spec(peer) is not None)


class Roster:
    def __init__(self, build: Path, device: str) -> None:
        self._build = build
        self._device = device
        self._opened: dict[Entrant, Contestant] = {}
        self._inherited_tuning = os.environ.get(_TUNING_VARIABLE)

    def __getitem__(self, entrant: Entrant) -> Contestant:
        if entrant not in self._opened:
            self._opened[entrant] = self._open(entrant)
        return self._opened[entrant]

    def _open(self, entrant: Entrant) -> Contestant:
        peer, _, method = entrant.name.partition(".")
        if peer == "cltally" or peer in STAND_INS:
            self._set_tuning(self._inherited_tuning if entrant.tuning is None else entrant.tuning)
            path = "nvidia" if peer == "nvidia" else entrant.path
            return NativeContestant(Library(self._build, "cltally"), self._device, path, peer)
        match peer:
            case "boost":
                return NativeContestant(Library(self._build, peer), self._device_handle())
            case "pyopencl":
                return PyOpenCL(int(self._device_handle()))
            case "cub" | "tbb" | "openmp":
                return NativeContestant(Library(self._build, peer))
            case "numpy":
                return NumPy()
            case "torch":
                return Torch(method)
            case "cupy":
                return CuPy()
        raise ValueError(f"no contestant is called {entrant.name}")

    def _device_handle(self) -> str:
        return self[Entrant("read")].describe()["handle"]

    @staticmethod
    def _set_tuning(text: str | None) -> None:
        if text is None:
            os.environ.pop(_TUNING_VARIABLE, None)
        else:
            os.environ[_TUNING_VARIABLE] = text
