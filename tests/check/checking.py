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
PRELUDE = "#define G get_global_id(0)\n#define L get_local_id(0)\n#define SYNC barrier(CLK_LOCAL_MEM_FENCE)\n"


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


def kernel(source, size, group, *arguments, launches=1, options="", prelude=True):
    """The command that launches `source`. The prelude's macros take no line numbers."""
    job = {
        "source": f"{PRELUDE}#line 1\n{source}" if prelude else source,
        "size": size if isinstance(size, list) else [size],
        "group": group if group is None or isinstance(group, list) else [group],
        "arguments": arguments,
        "launches": launches,
        "options": options,
    }
    return [sys.executable, str(Path(__file__).parent / "hosts" / "pyopencl_host.py"), json.dumps(job)]


def given(values, type="int32", flags="READ_WRITE", **more):
    values = list(values)
    return {"type": type, "values": values, "flags": flags, **more}


def zeros(length, type="int32", **more):
    return given([0] * length, type, read=length, **more)


def blank(length, type="int32", flags="READ_WRITE", **more):
    """A buffer without initial values, which the host reads back."""
    spec = {"type": type, "values": None, "length": length, "flags": flags, "read": length, **more}
    return {name: value for name, value in spec.items() if name != "read" or value}


def scalar(value, type="int32"):
    return {"type": type, "scalar": value}


def local(size):
    return {"local": size}
