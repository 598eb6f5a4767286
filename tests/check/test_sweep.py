"""Faults that show only on some devices."""

import pytest
from checking import C_HOST, check, python
from launches import given, kernel, zeros

HEAD = "kernel void k(global const int *in, global int *total) {\n"
ONES = (given([1] * 256), zeros(1))


def test_result_that_depends_on_the_compute_units_is_a_warning():
    drops_remainder = kernel(
        HEAD
        + """int share = 256 / get_global_size(0);
for (int i = 0; i < share; i++) atomic_add(total, in[G * share + i]); }""",
        "units",
        4,
        *ONES,
    )
    assert check(drops_remainder).found == []
    outcome = check(drops_remainder, "--sweep")
    assert (outcome.status, outcome.found) == (0, ["device-dependent total"])
    assert "256 on the default device and 252 on another" in outcome.report
    assert outcome.output == "256\n"


@pytest.mark.parametrize(
    ("limit", "expected"), [("256", []), ("256 - get_num_groups(0)", ["device-dependent total"])]
)
def test_last_digits_of_a_float_sum_may_differ(limit, expected):
    source = f"""kernel void k(global float *total) {{
float sum = 0;
if (G == 0) for (int j = 0; j < get_global_size(0); j++) for (int i = j; i < {limit}; i += get_global_size(0))
  sum += 1.0f / (i + 1);
if (G == 0) *total = sum; }}"""
    assert check(kernel(source, "units", 4, zeros(1, "float32")), "--sweep").found == expected


def test_fault_on_another_device_is_an_error_that_names_it():
    outcome = check(kernel(HEAD + "atomic_add(total, in[2 * G]); }", "units", 4, *ONES), "--sweep")
    assert (outcome.status, outcome.found[0]) == (1, "out-of-bounds in")
    assert "on a device with 60 compute units" in outcome.words


def test_correct_programs_pass():
    body = "for (int i = G; i < 256; i += get_global_size(0)) atomic_add(total, in[i]); }"
    for size, group in [("units", 4), ("limit", "limit"), (256, 256)]:
        outcome = check(kernel(HEAD + body, size, group, *ONES), "--sweep")
        assert (outcome.status, outcome.found) == (0, []), outcome.report


def test_work_group_that_common_devices_refuse_is_a_warning():
    outcome = check(kernel(HEAD + "}", 1024, 1024, *ONES), "--sweep")
    assert (outcome.status, outcome.found) == (0, ["device-dependent"])


def test_seeded_random_input_repeats():
    outcome = check([C_HOST, "seeded"], "--sweep")
    assert (outcome.status, outcome.report) == (0, "cltally check: no faults found in 4 kernel launches\n")


def test_random_input_is_not_blamed_on_the_device():
    outcome = check(
        python("""
import numpy as np, pyopencl as cl, pyopencl.array as array
(array.to_device(cl.CommandQueue(cl.create_some_context()), np.random.rand(8)) * 2).get()
"""),
        "--sweep",
    )
    assert (outcome.status, outcome.found) == (0, [])
    assert "differs between two runs" in outcome.report


def test_interrupted_control_run_is_not_taken_for_random_input(tmp_path):
    script = """
import os, pathlib, signal, sys, time
import numpy as np, pyopencl as cl, pyopencl.array as array
queue = cl.CommandQueue(cl.create_some_context())
units = queue.device.max_compute_units
seen = pathlib.Path(sys.argv[1], str(units))
if seen.exists():
    os.kill(os.getppid(), signal.SIGINT)
    time.sleep(60)
seen.touch()
(array.to_device(queue, np.full(8, units, np.int32)) * 2).get()
"""
    outcome = check(python(script, tmp_path), "--sweep")
    assert (outcome.status, outcome.found) == (2, [])
    assert "interrupted" in outcome.report
    assert "differs between two runs" not in outcome.report
    assert sorted(path.name for path in tmp_path.iterdir()) == ["1", "16"]
