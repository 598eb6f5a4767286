"""Runs the built program."""

import os
import subprocess
from pathlib import Path

PROGRAM = os.environ.get("CLTALLY_PROGRAM", str(Path(__file__).parents[2] / "build/bin/cltally"))


def run(*arguments, stdin=b"", env=None):
    """Gives the exit status, the lines printed and the messages."""
    done = subprocess.run(
        [PROGRAM, *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        env={**os.environ, **(env or {})},
        check=False,
    )
    return done.returncode, done.stdout.decode().splitlines(), done.stderr.decode()


def output(*arguments, **options):
    """The lines that a successful command prints."""
    status, lines, messages = run(*arguments, **options)
    assert status == 0, messages
    return lines


def failure(expected_status, *arguments, **options):
    """The message of a command that fails without printing a result."""
    status, lines, messages = run(*arguments, **options)
    assert (status, lines) == (expected_status, []), messages
    return messages


def column(values):
    return "".join(f"{value}\n" for value in values)


def miscompiling(flags):
    """Variables that make PoCL spoil each kernel. Our cache must neither hide that nor keep the result."""
    return {"POCL_EXTRA_BUILD_FLAGS": flags, "CLTALLY_CACHE_DIR": ""}
