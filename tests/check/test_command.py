"""How the program is run, and that `check` never says "clean" when it could not check."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from checking import C_HOST, PROGRAM, check, python
from launches import kernel, zeros

ENDLESS = kernel("kernel void k(volatile global int *flag) { while (*flag == 0) {} }", 1, 1, zeros(1))


def assert_not_checked(outcome, reason):
    assert (outcome.status, outcome.found) == (2, []), outcome.report
    assert reason in outcome.report and "no faults" not in outcome.report
    assert any(reason in line for line in outcome.document["incomplete"])


def test_arguments_and_streams_pass_through_untouched():
    arguments = ["sum", "--", "--json", "-h", "", "[a,b]", "++", "%%", "a b", "$HOME;*", '"', "é\n"]
    script = (
        "import json, sys; print(json.dumps([sys.argv[1:], input()])); print('own words', file=sys.stderr)"
    )
    outcome = check(python(script, *arguments), input="typed\n")
    assert json.loads(outcome.output) == [arguments, "typed"]
    assert outcome.report.startswith("own words\n")


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (["true"], "launched no kernel"),
        ([C_HOST, "no-launch"], "launched no kernel"),
        ([C_HOST, "crash"], "the program crashed"),
        ([C_HOST, "foreign-binary"], "another device's binary"),
        (["sh", "-c", '"$0" plain; exit 3', C_HOST], "exit status 3"),
        (["no-such-program"], "cannot run 'no-such-program'"),
    ],
)
def test_incomplete_run_is_not_clean(command, reason):
    assert_not_checked(check(command), reason)


@pytest.mark.parametrize(
    ("body", "options", "reason"),
    [
        ("*out = sub_group_reduce_add(1);", "", "sub_group_reduce_add"),
        ("*out = work_group_reduce_add(1);", "-cl-std=CL2.0", "work_group_reduce_add"),
        ("atomic_fetch_add((global atomic_int *)out, 1);", "-cl-std=CL2.0", "atomic_fetch_add"),
        ("half h = *out; *out = h;", "", "half-precision"),
        ("int *generic_pointer = out; *generic_pointer = 1;", "-cl-std=CL2.0", "the simulator"),
        ('asm volatile("membar.gl;");', "", "inline assembly"),
        ("__builtin_trap();", "", "the simulator cannot run kernel k"),
    ],
)
def test_unsupported_feature_is_no_accusation(body, options, reason):
    source = f"kernel void k(global int *out) {{ {body} }}"
    assert_not_checked(check(kernel(source, 1, 1, zeros(1), options=options)), reason)


def test_time_out_shows_progress_and_stops_the_program():
    outcome = check(["sh", "-c", '"$@"; echo survived', "sh", *ENDLESS], "--timeout", "6")
    assert_not_checked(outcome, "timed out after 6 s")
    assert outcome.output == ""
    if "in kernel k" in outcome.report:  # On a very busy machine the launch may not have begun.
        assert "kernel k, 0 of 1 work-group done" in outcome.report


@pytest.mark.skipif("native" not in os.environ["CLTALLY_ENGINES"], reason="--native was not built")
def test_slow_launch_suggests_the_device():
    """The time-out counts from the start, so it is raised until the launch has had its share."""
    for seconds in (6, 20, 60):
        outcome = check(ENDLESS, "--timeout", str(seconds))
        if "kernel k is slow to simulate. Try --native" in outcome.report:
            break
    else:
        pytest.fail(outcome.report)
    assert "--native" not in check([C_HOST, "plain"]).report


def test_crash_keeps_the_findings_so_far():
    outcome = check([C_HOST, "overrun-then-crash"])
    assert (outcome.status, outcome.found) == (1, ["out-of-bounds out"])
    assert "the program crashed" in outcome.report


def test_every_process_is_checked():
    outcome = check(["sh", "-c", '"$0" wide-scalar; "$0" plain; "$0" wide-scalar', C_HOST])
    assert outcome.found == ["api n"]
    assert "seen: 2 times" in outcome.report


def test_users_oclgrind_settings_and_odd_folders_do_not_matter(tmp_path):
    folder = tmp_path / "a b'c"
    folder.mkdir()
    environment = os.environ | {"OCLGRIND_QUICK": "1", "OCL_ICD_VENDORS": "/nowhere", "TMPDIR": str(folder)}
    outcome = check([C_HOST, "plain"], env=environment)
    assert (outcome.status, outcome.output, list(folder.iterdir())) == (0, "128\n", [])


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--"],
        ["true"],
        ["--bogus", "--", "true"],
        ["--timeout", "0", "--", "true"],
        ["--json", "/no/such/folder/report.json", "--", "echo", "ran"],
    ],
)
def test_wrong_usage_runs_nothing(arguments):
    done = subprocess.run([PROGRAM, "check", *arguments], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr and "launched" not in done.stderr


def test_installed_program_finds_its_plug_in(tmp_path):
    program = tmp_path / "bin" / "cltally"
    program.parent.mkdir()
    shutil.copy(PROGRAM, program)
    assert_not_checked(check([C_HOST, "plain"], program=program), "apt install oclgrind")

    # Without the simulator, the other engine takes over.
    engines = Path(PROGRAM).parents[1] / "lib" / "cltally"
    for native in engines.glob("*-native.so"):
        (tmp_path / "lib" / "cltally").mkdir(parents=True)
        shutil.copy(native, tmp_path / "lib" / "cltally")
        assert check([C_HOST, "wide-scalar"], program=program).found == ["api n"]

    build = os.environ["CLTALLY_BUILD_FOLDER"]
    subprocess.run([os.environ["CMAKE_COMMAND"], "--install", build, "--prefix", tmp_path], check=True)
    assert check([C_HOST, "wide-scalar"], program=program).found == ["api n"]
