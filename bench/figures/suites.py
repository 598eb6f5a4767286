"""What the manual calls the benchmarks' suites and peers."""

from collections.abc import Iterable

from .records import Figure

EVERYDAY = {
    "folds": "Reductions, scans and segments",
    "bins": "Scatter-adds and histograms",
    "plans": "Plans of sparse matrices",
    "moments": "Means and variances",
    "order": "Medians, the top k, sorts and groups",
}
TITLES = EVERYDAY | {
    "hard": "Data that is hard to sum exactly",
    "sweep": "Random shapes, types and data",
    "native": "Large inputs from C++",
    "training": "Training steps of graph networks",
}
_PEERS = {
    "boost": "Boost.Compute",
    "cub": "CUB",
    "cupy": "CuPy",
    "deterministic": "PyTorch's deterministic mode",
    "numpy": "NumPy",
    "openmp": "OpenMP",
    "scipy": "SciPy",
    "tbb": "oneTBB",
    "torch": "PyTorch",
}


def peer_name(figure: Figure) -> str:
    library, _, function = figure.peer.partition(".")
    return f"cltally's {function}" if library == "cltally" else _PEERS.get(library, library)


def pick(figures: list[Figure], kind: str, suites: Iterable[str]) -> list[Figure]:
    """Those that have a peer, in the order of the suites."""
    return [each for suite in suites for each in figures if each[:2] == (suite, kind) and each.theirs]


def devices(figures: list[Figure]) -> str:
    return " and ".join(dict.fromkeys(each.device for each in figures))
