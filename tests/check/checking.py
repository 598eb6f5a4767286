"""Runs programs under `cltally check`."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

PROGRAM = os.environ["CLTALLY_PROGRAM"]
C_HOST = os.environ["CLTALLY_C_HOST"]
CPP_HOST = os.environ["CLTALLY_CPP_HOST"]
WAITS_HOST = os.environ["CLTALLY_WAITS_HOST"]


@dataclass
class Outcome:
    status: int
    output: str
    report: str
    document: dict

    @property
    def findings(self):
        return self.document["findings"]

    @property
    def found(self):
        return [f"{finding['kind']} {finding['variable'] or ''}".strip() for finding in self.findings]

    @property
    def words(self):
        """The report without its line wrapping."""
        return " ".join(self.report.split())


def check(command, *options, program=PROGRAM, **settings):
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        done = subprocess.run(
            [program, "check", "--json", report, *options, "--", *command],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
            **settings,
        )
        return Outcome(done.returncode, done.stdout, done.stderr, json.loads(report.read_text()))


def python(script, *arguments):
    return [sys.executable, "-c", script, *arguments]
