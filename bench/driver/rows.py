"""The rows of the table and the bars that they are held to. Add rows here."""

from collections.abc import Iterator
from dataclasses import replace

from .bars import Bar, Mean, Row
from .tasks import MATRIX_WORDS, VALUES_PER_IMAGE, Task

GRID_SIZE = 2**26
GRID_BINS = (256, 4096, 65536, 2**22)
SKEWS = ("uniform", "zipf", "sorted")
SEGMENT_LENGTHS = ("1", "1000", "mixed")
SCATTER_PEERS = ("torch.bincount", "torch.index_add_", "cupy.bincount")
NATIVE_PEERS = ("tbb", "openmp")


def core_jobs(power: int) -> Iterator[tuple[str, Task]]:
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
            yield replace(_bincount("f32", bins, skew, *bars, deterministic), mean=Mean("bincount.f32", 6))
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


def _segment_rows(size: int, bars: dict[str, tuple[Bar, ...]]) -> Iterator[Row]:
    for job in ("reduce_segments", "scan_segments", "reduce_by_key", "scan_by_key"):
        for kind, values in (("i32", "integers"), ("f32", "normal")):
            for lengths in SEGMENT_LENGTHS:
                yield Row(
                    f"{job}.{kind}.{lengths}", Task(job, kind, size, values, lengths), bars.get(job, ())
                )


def _compacting_rows(size: int, bars: dict[str, tuple[Bar, ...]]) -> Iterator[Row]:
    yield Row("partition.i32", Task("partition", "i32", size, "integers"), bars["partition"])
    for job in ("unique", "run_lengths"):
        for lengths in SEGMENT_LENGTHS:
            yield Row(f"{job}.i32.{lengths}", Task(job, "i32", size, index=lengths), bars.get(job, ()))


def _operator_row(name: str, size: int, *bars: Bar) -> Row:
    task = Task(f"{name}_matrices", "i32", MATRIX_WORDS * size, "matrices", columns=MATRIX_WORDS)
    return Row(f"operator.{name}", task, bars)


def _sort_rows(size: int, *bars: Bar) -> Iterator[Row]:
    yield Row("sort.i32", Task("sort", "i32", size, "words"), bars)
    yield Row("sort_pairs.i32", Task("sort_pairs", "i32", size, "words", "1"), bars)


def _fused_rows(size: int) -> Iterator[Row]:
    no_slower = (Bar(("separate",), speedup=1),)
    yield Row("fused.transform", Task("sum_squares", "f32", size, "normal"), no_slower)
    yield Row("fused.gather", Task("sum_gathered", "f32", size, "normal", "anywhere"), no_slower)
    yield Row("fused.filter", Task("sum_negative", "f32", size, "normal"), no_slower)
    yield Row("fused.zip", Task("scan_differences", "i32", size, "integers", "1"), no_slower)


def _append_rows(size: int, *bars: Bar) -> Iterator[Row]:
    for percent in (100, 50, 1):
        task = Task("append", "i32", size, "integers", percent=percent)
        yield Row(f"append.{percent}", task, bars)


def _gpu_family_rows() -> Iterator[Row]:
    near_cub = Bar(("cub",), at_most=1.2)
    bars: dict[str, tuple[Bar, ...]] = dict.fromkeys(
        ("reduce_by_key", "scan_by_key", "partition", "unique", "run_lengths"), (near_cub,)
    )
    # CUB gives each segment a whole block, so with short ones its reduce by key is the harder rival.
    bars["reduce_segments"] = (near_cub, Bar(("cub",), job="reduce_by_key"))
    bars["scan_segments"] = (replace(near_cub, job="scan_by_key"),)
    yield from _segment_rows(GRID_SIZE, bars)
    yield from _compacting_rows(GRID_SIZE, bars)
    yield _operator_row("reduce", GRID_SIZE, near_cub, Bar(("cub",), reading=True))
    yield _operator_row("scan", GRID_SIZE, near_cub)
    yield from _sort_rows(GRID_SIZE, Bar(("cub",), at_most=1.5))
    yield from _fused_rows(GRID_SIZE)
    yield from _append_rows(GRID_SIZE, Bar(("atomic_inc",), speedup=1))


def _cpu_family_rows() -> Iterator[Row]:
    size = 2**24
    beats_boost = Bar(("boost",), speedup=1)
    bars: dict[str, tuple[Bar, ...]] = dict.fromkeys(("reduce_by_key", "partition", "unique"), (beats_boost,))
    yield from _segment_rows(size, bars)
    yield from _compacting_rows(size, bars)
    yield _operator_row("reduce", size, beats_boost)
    yield _operator_row("scan", size, beats_boost)
    yield from _sort_rows(size // 4, beats_boost)
    yield from _fused_rows(size)
    yield from _append_rows(size // 4, Bar(("atomic_inc",)))


def _portable_rows() -> Iterator[Row]:
    near_nvidia = Bar(("nvidia",), at_most=1.3)
    rows = [Row(name, task, (Bar(("boost",), speedup=1),)) for name, task in core_jobs(28)]
    rows += _exact_scans(28)
    # Boost.Compute has no bincount.
    rows += [_bincount("f32", bins, "uniform", Bar(SCATTER_PEERS)) for bins in (256, 65536)]
    for row in rows:
        yield Row(f"portable.{row.name}", row.task, (*row.bars, near_nvidia), path="portable")


def gpu_rows() -> Iterator[Row]:
    limits = {"sum.f32": 1, "sum.f64": 1, "argmax.f32": 1, "scan.i32": 0.92, "select.i32": 0.92}
    for name, task in core_jobs(28):
        share = None if task.job == "argmax" else 0.01
        limit = limits.get(f"{task.job}.{task.type}", 1.05)
        yield Row(name, task, (Bar(("cub",), at_most=limit),), scratch_share=share)
    yield from _exact_scans(28, Bar(("cub",), at_most=1.3))
    no_slower = (Bar(("cub",), at_most=1),)
    for power in (22, 16):
        for name, task in core_jobs(power):
            yield Row(name, task, no_slower)
            yield Row(f"{name}.queued", task, no_slower, queued=True)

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
    yield from _gpu_family_rows()
    yield from _portable_rows()


def cpu_rows() -> Iterator[Row]:
    beats_numpy = Bar(("numpy",), speedup=1)
    beats_both = (beats_numpy, Bar(("boost",), speedup=1))
    near_inexact = Bar(NATIVE_PEERS, at_most=1.5)
    bars: dict[str, tuple[Bar, ...]] = {
        "sum.i32": (*beats_both, Bar(NATIVE_PEERS, at_most=1.1)),
        "scan.i32": (*beats_both, Bar(NATIVE_PEERS, at_most=1.1)),
        "sum.f32": (*beats_both, near_inexact),
        "select.i32": (Bar(("numpy", "boost", *NATIVE_PEERS), speedup=5),),
    }
    for name, task in core_jobs(26):
        share = None if task.job == "argmax" else 0.01
        yield Row(name, task, bars.get(f"{task.job}.{task.type}", beats_both), scratch_share=share)
    yield from _exact_scans(26, Bar(("numpy",)), Bar(("boost",)))
    yield _bincount("f32", 1000, "uniform", Bar(("numpy",), speedup=4), near_inexact)
    for real, native in (("f32", [near_inexact]), ("f64", [])):
        for bins in GRID_BINS:
            for skew in SKEWS:
                yield _bincount(real, bins, skew, beats_numpy, *native)
    yield from _lognormal_rows(Bar(("numpy",)))
    yield from _plan_rows()
    yield from _table_rows()
    yield _col2im()
    yield from _scatter_max_rows(Bar(("numpy",)))
    yield _histogram(Bar(("numpy",)))
    yield from _cpu_family_rows()


SUITES = {"gpu": gpu_rows, "cpu": cpu_rows}
