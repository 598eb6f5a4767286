"""The command line's flags and the Python package's signatures, as the built ones report them."""

import dataclasses
import importlib
import inspect
import re
import subprocess
import sys
from unittest import mock

MADE_ONLY_BY_CLTALLY = ("Accumulator", "Array", "Future", "Input", "Selection")


def describe_commands(program):
    def help_of(*command):
        return subprocess.run(
            [program, *command, "--help"], check=True, capture_output=True, text=True
        ).stdout

    def flags(text):
        leading = re.findall(r"^ +((?:--?[a-z][a-z-]*,? *)+)", text, re.M)
        return sorted(re.findall(r"[a-z-]+", " ".join(leading)))

    yield " ".join(["cltally", *flags(help_of())])
    for command in sorted(re.findall(r"^  ([a-z]+)  ", help_of(), re.M)):
        yield " ".join(["cltally", command, *flags(help_of(command))])


def describe_package(folder):
    sys.path.insert(0, str(folder))
    # Importing the real ones would start MPI, and take seconds.
    sys.modules["mpi4py"] = sys.modules["torch"] = mock.Mock()
    package = importlib.import_module("cltally")
    names = {name for name in vars(package) if name[0] != "_"}
    # `import *` must not hide the built-in exception.
    assert names == {*package.__all__, "OverflowError"}
    mpi, torch = (importlib.import_module(f"cltally.{name}") for name in ("mpi", "torch"))
    for module, public_names in ((package, names), (mpi, mpi.__all__), (torch, torch.__all__)):
        for name in sorted(public_names):
            public = getattr(module, name)
            if inspect.isclass(public):
                yield from describe_class(public)
            else:
                yield f"{module.__name__}.{name}{parameters(public)}"


def describe_class(cls):
    bases = [base.__name__ for base in cls.__mro__[1:-1] if base.__name__[0] != "_"]
    hidden = ("Composite", "BaseException")
    yield f"class cltally.{cls.__name__}({', '.join(base for base in bases if base not in hidden)})"
    if dataclasses.is_dataclass(cls):
        yield from (f"  {field.name}" for field in dataclasses.fields(cls))
        return
    if issubclass(cls, tuple):
        yield from (f"  {field}" for field in cls._fields)
        return
    members = {}
    for owner in reversed(cls.__mro__):
        if owner.__module__.startswith("cltally"):
            members |= vars(owner)
    if cls.__name__ in MADE_ONLY_BY_CLTALLY:
        del members["__init__"]
    for name, member in sorted(members.items()):
        is_special = name.endswith("__") and not name.startswith("__annotate")
        if inspect.isfunction(member) and (name[0] != "_" or is_special):
            yield f"  {name}{parameters(member)}"
        elif name[0] != "_":
            yield f"  {name}"


def parameters(function):
    found = inspect.signature(function).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in found]))
