"""The rows of the table and the bars that they are held to. Add rows here."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from .tasks import ELEMENT_BYTES, VALUES_PER_IMAGE, Task

GRID_SIZE = 2**26
GRID_BINS = (256, 4096, 65536, 2**22)
SKEWS = ("uniform", "zipf", "sorted")
SCATTER_PEERS = ("torch.bincount", "torch.index_add_", "cupy.bincount")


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


def _core_jobs(power: int) -> Iterator[tuple[str, Task]]:
    size = 2**power
    yield f"sum.i32.n{power}", Task("sum", "i32", size, "integers")
    for real in ("f32", "f64"):
        yield f"sum.{real}.n{power}", Task("sum", real, size, "normal")
    yield f"argmax.f32.n{power}", Task("argmax", "f32", size, "normal")
    yield f"scan.i32.n{power}", Task("scan", "i32", size, "integers")
    for real in ("f32", "f64"):
        yield f"scan.{real}.fast.n{power}", Task("scan", real, size, "normal", exact=False)
    yield f"select.i32.n{power}", Task("select", "i32", size, "integers")


def _exact_scans(power: int, *bars: Bar) -> Iterator[Row]:
    for real in ("f32", "f64"):
        task = Task("scan", real, 2**power, "normal")
        yield Row(f"scan.{real}.exact.n{power}", task, bars, scratch_share=0.01)


def _bincount(real: str, bins: int, skew: str, *bars: Bar, weights: str = "normal") -> Row:
    prefix = "bincount" if weights == "normal" else weights
    return Row(f"{prefix}.{real}.{bins}.{skew}", Task("bincount", real, GRID_SIZE, weights, skew, bins), bars)


def _lognormal_rows(*bars: Bar) -> Iterator[Row]:
    for real in ("f32", "f64"):
        for bins in GRID_BINS:
            yield _bincount(real, bins, "uniform", *bars, weights="lognormal")


def _reading(at_most: float | None = None) -> Bar:
    return Bar(("read", "cub"), at_most=at_most, reading=True)


def _gpu_bincount_rows() -> Iterator[Row]:
    deterministic = Bar(("torch.deterministic",), speedup=15)
    for bins in GRID_BINS:
        few = bins <= 4096
        bars = (Bar(SCATTER_PEERS, speedup=3 if few else 1), _reading(1.3 if few else None))
        for skew in SKEWS:
            yield replace(_bincount("f32", bins, skew, *bars, deterministic), mean=Mean("bincount.f32", 4))
        if few:
            yield _bincount("f32", bins, "one", *bars)
    for bins in GRID_BINS:
        for skew in SKEWS:
            row = _bincount("f64", bins, skew, Bar(SCATTER_PEERS, at_most=1.5), _reading(), deterministic)
            yield replace(row, mean=Mean("bincount.f64", 2.5))


def _plan_rows(*bars: Bar) -> Iterator[Row]:
    no_slower = Bar(("bincount",), speedup=1, job="bincount")
    for skew in (*SKEWS, "detector"):
        task = Task("plan", "f32", GRID_SIZE, "normal", skew, 432_000)
        yield Row(f"plan.f32.{task.bins}.{skew}", task, (*bars, no_slower))


def _table_rows(*bars: Bar) -> Iterator[Row]:
    for skew in ("uniform", "zipf"):
        task = Task("bincount", "f32", GRID_SIZE, "normal", skew, 50_000, columns=128)
        yield Row(f"rows{task.columns}.f32.{task.bins}.{skew}", task, bars)


def _col2im(*bars: Bar) -> Row:
    task = Task("col2im", "f32", GRID_SIZE // VALUES_PER_IMAGE * VALUES_PER_IMAGE, "normal")
    return Row("col2im.f32.3x3", task, bars)


def _scatter_max_rows(*bars: Bar) -> Iterator[Row]:
    for bins in (4096, 2**22):
        for skew in ("uniform", "zipf"):
            task = Task("scatter_max", "f32", GRID_SIZE, "normal", skew, bins)
            yield Row(f"scatter_max.f32.{bins}.{skew}", task, bars)


def _histogram(*bars: Bar) -> Row:
    # With whole values, peers that find a bin by rounded arithmetic get the same counts.
    return Row("histogram.f32.256", Task("histogram", "f32", GRID_SIZE, "integers", bins=256), bars)


def gpu_rows() -> Iterator[Row]:
    for name, task in _core_jobs(28):
        share = None if task.job == "argmax" else 0.01
        yield Row(name, task, (Bar(("cub",), at_most=1.05),), scratch_share=share)
    yield from _exact_scans(28, Bar(("cub",), at_most=2))
    near_cub = (Bar(("cub",), at_most=1.3),)
    for power in (22, 16):
        for name, task in _core_jobs(power):
            yield Row(name, task, near_cub)
            yield Row(f"{name}.queued", task, near_cub, queued=True)

    yield from _gpu_bincount_rows()
    yield from _lognormal_rows(Bar(SCATTER_PEERS), _reading())
    for bins in (256, 4096, 65536):
        for skew in SKEWS:
            task = Task("count", "i32", GRID_SIZE, index=skew, bins=bins)
            yield Row(f"count.{bins}.{skew}", task, (Bar(("cub",), speedup=5 if bins >= 4096 else 1),))
    yield from _plan_rows(Bar(("cupy.csr", "torch.csr"), speedup=1))
    yield from _table_rows(Bar(("torch.index_add_",), speedup=1))
    yield _col2im(Bar(("torch.fold",), speedup=1))
    yield from _scatter_max_rows(Bar(("torch.scatter_reduce_",)))
    yield _histogram(Bar(("torch.histc", "cupy.histogram")))

    for name, task in _core_jobs(28):
        yield Row(f"portable.{name}", task, (Bar(("boost",), speedup=1),), path="portable")
    # Boost.Compute has no bincount.
    row = _bincount("f32", 256, "uniform", Bar(SCATTER_PEERS), _reading())
    yield replace(row, name=f"portable.{row.name}", path="portable")


def cpu_rows() -> Iterator[Row]:
    beats_numpy = Bar(("numpy",), speedup=1)
    for name, task in _core_jobs(26):
        share = None if task.job == "argmax" else 0.01
        yield Row(name, task, (beats_numpy, Bar(("boost",), speedup=1)), scratch_share=share)
    yield from _exact_scans(26, Bar(("numpy",)), Bar(("boost",)))
    yield _bincount("f32", 1000, "uniform", Bar(("numpy",), speedup=4))
    for real in ("f32", "f64"):
        for bins in GRID_BINS:
            for skew in SKEWS:
                yield _bincount(real, bins, skew, beats_numpy)
    yield from _lognormal_rows(Bar(("numpy",)))
    yield from _plan_rows()
    yield from _table_rows()
    yield _col2im()
    yield from _scatter_max_rows(Bar(("numpy",)))
    yield _histogram(Bar(("numpy",)))


SUITES = {"gpu": gpu_rows, "cpu": cpu_rows}
