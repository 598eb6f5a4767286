"""Help, exit statuses, devices and the status line."""

import os
import pty
import re
import select
import subprocess
from pathlib import Path

import pytest
from program import PROGRAM, failure, output, run

COMMANDS = ["sum", "scan", "bincount", "histogram", "min", "max", "argmin", "argmax", "select", "devices"]
COMMANDS += ["selftest", "tune"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_the_manual_has_every_option(command):
    assert any(line.split()[:1] == [command] for line in output("--help"))
    text = "\n".join(output(command, "--help"))
    assert re.search(rf"Examples?:\n +cltally {command}\b", text)
    manual = (Path(__file__).parents[2] / "docs/command-line.md").read_text(encoding="utf-8")
    assert set(re.findall(r"--[a-z-]+", text)) <= set(re.findall(r"--[a-z-]+", manual))


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("", "Usage"),
        ("add -", '"add" is not a command'),
        ("sum", "VALUES"),
        ("sum - extra", "extra"),
        ("sum absent.csv", "absent.csv"),
        ("sum .", "directory"),
        ("sum -:snow", "snow"),
        ("sum - --type double", "float64"),
        ("sum - --base 1", "--through"),
        ("sum - --path warp", "warp"),
        ("sum - --device no-such-device", "no-such-device"),
        ("sum - -o out.xlsx", ".npy"),
        ("select -", "--where"),
        ("select - --where x --capacity -1", "--capacity"),
        ("bincount - --bins 1.5", "--bins"),
        ("bincount - --bins 18446744073709551616", "--bins"),
        ("bincount - --base 2", "--base"),
        ("histogram - --bins 0", "bins"),
        ("histogram - --bins 99999999999", "bins"),
        ("histogram - --range 1", "--range"),
        ("histogram - --range 0 ten", "--range"),
        ("histogram - --range 2 1", "range"),
        ("histogram - --range 0 inf", "finite"),
        ("histogram - --edges - --bins 2", "--edges"),
        ("scan - --initial 1,500", "--initial"),
    ],
)
def test_wrong_usage_exits_2_and_names_the_cause(command, named):
    assert named in failure(2, *command.split(), stdin="1\n")


def test_listed_device_and_path_can_be_chosen_over_the_environment():
    lines = output("devices")
    assert lines[0].startswith("0: ")
    path = re.search(r"paths: (\w+)", "\n".join(lines))[1]
    wrong = {"CLTALLY_DEVICE": "no-such-device", "CLTALLY_PATH": "warp"}
    failure(2, "sum", "-", stdin="1\n", env=wrong)
    assert output("sum", "-", "--device", 0, "--path", path, stdin="1\n2\n", env=wrong) == ["3"]


def test_without_a_device_the_message_says_what_to_install(tmp_path):
    no_drivers = {"OCL_ICD_VENDORS": str(tmp_path), "OCL_ICD_FILENAMES": ""}
    assert "install" in failure(2, "devices", env=no_drivers).lower()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_full_standard_output_is_reported():
    with open("/dev/full", "wb") as full:
        done = subprocess.run(
            [PROGRAM, "sum", "-"], input=b"1\n", stdout=full, stderr=subprocess.PIPE, check=False
        )
    assert done.returncode == 2 and b"cannot write standard output" in done.stderr


def test_slow_read_shows_progress_on_a_terminal():
    terminal, program_side = pty.openpty()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": program_side}
    with subprocess.Popen([PROGRAM, "sum", "-"], bufsize=0, **pipes) as process:
        sent = 0
        while sent < 1000 and not select.select([terminal], [], [], 0.05)[0]:
            process.stdin.write(b"1\n")
            sent += 1
        printed, _ = process.communicate()
    os.close(program_side)
    assert b"Reading standard input" in os.read(terminal, 4096)
    os.close(terminal)
    assert int(printed) == sent


def test_doubtful_header_is_noted_beside_the_result():
    status, lines, messages = run("sum", "-", stdin="x12\n1\n2\n")
    assert (status, lines) == (0, ["3"]) and "x12" in messages
