"""The shared library exports all that the public headers declare, and nothing else."""

import os
import re
import subprocess
from pathlib import Path

INCLUDE = Path(__file__).parents[2] / "include" / "cltally"
PRIVATE = "cltally::detail::"
IS_ELF = ".so" in Path(os.environ["CLTALLY_SHARED"]).suffixes


def header_text(pattern):
    text = "".join(path.read_text() for path in sorted(INCLUDE.rglob(pattern)))
    return re.sub(r"//.*", "", text)


def symbols(library, *options, kinds):
    """Demangled names, without template or function arguments."""
    command = [os.environ["NM"], "--demangle", "--defined-only", *options, os.environ[library]]
    listing = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    names = re.findall(rf"^[0-9a-f]+ {kinds} (?:(?:typeinfo|typeinfo name|vtable) for )?(.*)", listing, re.M)
    if not IS_ELF:
        # There nm does not mark the instances of templates, and macOS puts an underscore before a C name.
        plain = re.compile(r"(?!_+Z)[\w:~]+([(\[]|$)|[\w:]+::[A-Z]\w*::operator")
        names = [name.removeprefix("_") for name in names if plain.match(name)]
    return {re.split(r"[(<\[]", name)[0] for name in names}


EXPORTED = (
    symbols("CLTALLY_SHARED", "--dynamic", kinds=r"\w") if IS_ELF else symbols("CLTALLY_SHARED", kinds="T")
)
CPP = header_text("*.hpp")


def test_the_c_functions_are_those_of_the_header():
    declared = set(re.findall(r"\b(cltally_\w+)\(", header_text("*.h")))
    assert "cltally_bincount" in declared
    assert {name for name in EXPORTED if "::" not in name} == declared


def test_every_cpp_symbol_is_in_a_public_header():
    words = set(re.findall(r"\w+", CPP))
    for name in EXPORTED:
        if "::" in name:
            assert name.startswith("cltally::")
            assert set(re.findall(r"\w+", name)) <= words, name


def test_the_only_private_functions_are_those_that_the_headers_call():
    defined = {name for name in symbols("CLTALLY_STATIC", kinds="T") if name.startswith(PRIVATE)}
    called = {PRIVATE + name for name in re.findall(r"detail::(\w+)\(", CPP)}
    called.discard(PRIVATE + "layout_of")  # Only befriended.
    assert {name for name in EXPORTED if name.startswith(PRIVATE)} == called & defined


def test_no_public_function_is_missing():
    defined = symbols("CLTALLY_STATIC", kinds="T")
    public = {name for name in defined if name.startswith("cltally::") and not name.startswith(PRIVATE)}
    assert "cltally::bincount" in public
    assert public <= EXPORTED
