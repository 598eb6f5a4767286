"""Python's path for CUDA tensors, on the stand-ins for NVIDIA's driver and for CuPy."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import cltally
import cupy
import numpy as np
import pytest

STAND_IN = Path(os.environ["LD_LIBRARY_PATH"].split(":")[0], "libcuda.so.1")
VALUES = np.random.default_rng(1).integers(0, 7, 1200).astype(np.int32)


def check(result, expected):
    assert type(result) is cupy.ndarray
    np.testing.assert_array_equal(result.view(np.ndarray), expected, strict=True)


def test_results_are_the_librarys_arrays():
    x = cupy.asarray(VALUES)
    check(cltally.sum(x), VALUES.sum())
    check(cltally.max(x), VALUES.max())
    check(cltally.argmax(x[1:]), VALUES[1:].argmax())
    check(cltally.sum(x.reshape(30, 40).T[::-1], 1), VALUES.reshape(30, 40).sum(0)[::-1])
    check(cltally.select(x, "x > 5"), VALUES[VALUES > 5])
    counts, edges = cltally.histogram(x, 7, (0, 7))
    check(counts, np.bincount(VALUES))
    check(edges, np.arange(8.0))


def test_a_repeated_call_reads_its_own_operands():
    counts = cupy.asarray(np.ones(7, np.int64))
    for values in (VALUES, VALUES, VALUES[::-1] // 2, VALUES[:700], VALUES):
        x, before = cupy.asarray(values), np.array(counts)
        check(cltally.sum(x), values.sum())
        check(cltally.max(x), values.max())
        check(cltally.bincount(x), np.bincount(values))
        assert cltally.bincount(x, out=counts, add=True) is counts
        check(counts, before + np.bincount(values, minlength=7))


def test_pytorchs_usual_scatters_go_straight_to_the_core():
    torch = pytest.importorskip("torch")
    queue = cltally.asarray(cupy.asarray(VALUES)).queue._core
    places = torch.from_numpy(cupy.asarray(VALUES))[:120]
    source = torch.from_numpy(cupy.asarray(VALUES - 3))[:1080].view(3, 3, 120).transpose(1, 2)
    target = torch.from_numpy(cupy.asarray(np.ones((3, 7, 3), np.int32)))

    def scatter(*arguments, extreme=None):
        is_listed = arguments[2].ndim == 1
        return cltally._core.scatter_tensors(queue, *arguments, is_listed, extreme, extreme is None)

    expected = target.index_add(1, places, source)
    assert scatter(target, -2, places, source)
    assert torch.equal(target, expected)
    index = places[:, None].expand(3, -1, 3)
    expected = target.scatter_reduce(1, index.long(), source, "amax", include_self=False)
    assert scatter(target, 1, index, source, extreme=cltally._core.ScatterOp.max)
    for unusual in [
        (target, 3, places, source),
        (target, -4, places, source),
        (target, 1, places[1:], source),
        (target, 1, index[:2], source),
        (target[:2], 1, places, source),
        (target[:, ::2], 1, places, source),
        (target, 1, places, source.view(torch.float32)),
        (target, 1, places[:7], target),
    ]:
        assert not scatter(*unusual)
    assert torch.equal(target, expected)


def test_out():
    x, out = cupy.asarray(VALUES), cupy.asarray(np.zeros_like(VALUES))
    kept = cltally.select(x, "x > 5", out=out)
    check(kept, VALUES[VALUES > 5])
    assert np.shares_memory(kept, out)
    counts = cupy.asarray(np.ones(7, np.int64))
    assert cltally.bincount(x, out=counts, add=True) is counts
    check(counts, np.bincount(VALUES) + 1)


def test_an_array_of_our_own_as_out_stays_itself():
    memory = cupy.asarray(np.zeros(9, np.int64))
    out = cltally.asarray(memory[2:])
    assert cltally.bincount(cupy.asarray(VALUES), out=out) is out
    check(memory, np.bincount(VALUES + 2))


def test_an_accumulator_follows_the_stream():
    running, x = cltally.ScanAccumulator(np.int32), cupy.asarray(VALUES)
    running.add(x[:500])
    with cupy.Stream():
        check(running.add(x[500:]), VALUES.cumsum()[500:])


def test_a_result_is_freed_with_its_last_reference():
    x = cupy.asarray(VALUES)
    cltally.select(x, "x > 5")
    before = len(cupy.blocks)
    kept = cltally.select(x, "x > 5")
    assert len(cupy.blocks) == before + 1
    del kept
    assert len(cupy.blocks) == before


def test_a_graph_replays_and_keeps_its_bad_index():
    x = cupy.asarray(VALUES)

    def work():
        with pytest.raises(cltally.UsageError, match="cannot be captured"):
            cltally.select(x, "x > 5")
        with pytest.raises(cltally.UsageError, match="host data"):
            cltally.bincount(x, VALUES, 7)
        return cltally.bincount(x, bins=7), cltally.sum(x)

    (counts, total), replay = cupy.Stream().captured(work)
    for first in (9, 3):
        x[0] = first
        replay()
    check(counts, np.bincount(np.asarray(x)))
    check(total, np.asarray(x).sum())
    with pytest.raises(cltally.BadIndexError, match="index 9 at position 0"):
        cltally.sum(x)
    cltally.finish()


def test_a_bad_index_is_raised_by_finish():
    cltally.bincount(cupy.asarray(VALUES), bins=6)
    with pytest.raises(cltally.BadIndexError, match="index 6"):
        cltally.finish()
    cltally.finish()


def test_dlpack_shares_memory():
    own = cltally.asarray(cupy.asarray(VALUES))

    class Foreign:
        __dlpack__, __dlpack_device__ = own.__dlpack__, own.__dlpack_device__

    assert own.__dlpack_device__() == (2, 0)
    assert cltally.sum(Foreign()).get() == VALUES.sum()


def failure(script, folder, **variables):
    environment = {**os.environ, "LD_LIBRARY_PATH": str(folder), **variables}
    command = [sys.executable, "-c", f"import cltally; {script}"]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False).stderr


def test_errors_name_what_is_missing(tmp_path):
    script = "cltally.Queue('cuda:0').__enter__(); cltally.sum([1])"
    assert "CUDA_ERROR_NO_DEVICE" in failure(script, STAND_IN.parent, CUDA_VISIBLE_DEVICES="")
    # An empty file hides any real library.
    for name in ("libcuda.so.1", "libnvidia-opencl.so.1"):
        (tmp_path / name).touch()
    assert "libcuda.so.1 cannot be loaded" in failure(script, tmp_path)
    shutil.copy(cltally._core.__file__, tmp_path / "libcuda.so.1")
    assert "driver lacks cuGetErrorName" in failure(script, tmp_path)
    shutil.copy(STAND_IN, tmp_path)
    assert "libnvidia-opencl.so.1, a part of NVIDIA's driver" in failure(script, tmp_path)


def test_cuda_is_the_default_where_opencl_has_no_device(tmp_path):
    script = "raise SystemExit(cltally.current_queue().device.name)"
    assert failure(script, STAND_IN.parent, OCL_ICD_VENDORS=str(tmp_path), CLTALLY_DEVICE="") == "Stand-in\n"


def test_an_error_that_nobody_saw_is_told_at_exit():
    script = "import cupy, numpy; cltally.bincount(cupy.asarray(numpy.int32([0, 8])), bins=7)"
    assert "index 8 at position 1" in failure(script, STAND_IN.parent)
