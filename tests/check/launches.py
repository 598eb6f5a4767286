"""Describes one kernel and its arguments as a command line for hosts/pyopencl_host.py."""

import json
import sys
from pathlib import Path

PRELUDE = "#define G get_global_id(0)\n#define L get_local_id(0)\n#define SYNC barrier(CLK_LOCAL_MEM_FENCE)\n"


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


def image(channel, shape, array=False):
    """An RGBA image of zeros."""
    return {"channel": channel, "shape": shape, "array": array}


def local(size):
    return {"local": size}
