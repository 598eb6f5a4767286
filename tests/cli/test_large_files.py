"""Files that are longer than the device's largest buffer, or than the program keeps in memory."""

import math
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import PROGRAM, failure, output

SMALL_DEVICE = {"CLTALLY_MASK": "allocation=1048576"}


def test_every_streaming_command_takes_more_than_a_buffer_holds():
    random = np.random.default_rng(5)
    index = random.integers(0, 7, 300_001)
    values = random.standard_normal(index.size)
    np.save("index.npy", index)
    np.save("values.npy", values)

    def printed(*arguments):
        return [float(line) for line in output(*arguments, env=SMALL_DEVICE)]

    assert printed("sum", "values.npy") == [math.fsum(values)]
    assert printed("argmax", "values.npy") == [values.argmax(), values.max()]
    assert printed("scan", "index.npy") == index.cumsum().tolist()
    assert printed("histogram", "values.npy") == np.histogram(values)[0].tolist()
    totals = [math.fsum(values[index == k]) for k in range(7)]
    assert printed("bincount", "index.npy", "--weights", "values.npy") == totals

    index[299_990] = -3
    np.save("index.npy", index)
    assert "index -3 at position 299990 " in failure(1, "bincount", "index.npy", env=SMALL_DEVICE)


@pytest.mark.parametrize(("code", "order"), [("<i8", "C"), (">i8", "C"), (">i8", "F")])
def test_a_long_file_is_read_in_any_order(code, order):
    array = np.arange(211 * 199 * 223).reshape(211, 1, 199, 223)
    np.save("in.npy", array.astype(code, order=order))
    output("scan", "in.npy", "-o", "out.npy")
    assert np.array_equal(np.load("out.npy"), array.cumsum())
    assert output("select", "in.npy", "--where", "x == 9000000 || x != i") == ["9000000"]


def peak_megabytes(*arguments):
    with subprocess.Popen([PROGRAM, *arguments], stdout=subprocess.DEVNULL) as child:
        # The high-water mark in the usage that wait4 gives would include this process's own.
        peak = 0
        while child.poll() is None:
            for line in Path(f"/proc/{child.pid}/status").read_text().splitlines():
                if line.startswith("VmHWM:"):
                    peak = int(line.split()[1]) // 1024
            try:
                child.wait(0.01)
            except subprocess.TimeoutExpired:
                continue
    assert child.returncode == 0
    return peak


@pytest.mark.parametrize("command", [["sum"], ["scan", "-o", "discarded.npy"]])
def test_memory_does_not_grow_with_the_file(command):
    Path("discarded.npy").symlink_to(os.devnull)
    peaks = []
    for megabytes in [128, 128, 1024]:  # The first run may compile kernels.
        np.lib.format.open_memmap("zeros.npy", "w+", np.int64, (megabytes << 17,))
        peaks.append(peak_megabytes(*command, "zeros.npy"))
    assert 0 < peaks[2] < peaks[1] + 200


def test_any_byte_but_zero_is_true():
    np.save("mask.npy", np.array([0, 1, 2, 255], np.uint8).view(bool))
    assert output("sum", "mask.npy") == ["3"]
