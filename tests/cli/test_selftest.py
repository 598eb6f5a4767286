"""The report itself. .ci/implementations runs every check."""

import re

from program import failure, miscompiling, output, run

ON_POCL = ["--device", "Portable Computing Language"]
EVERY_PATH = {"CLTALLY_PATH": ""}


def row(lines, heading):
    (line,) = (line for line in lines if line.startswith(heading))
    return line[len(heading) :].split()


def test_every_path_gives_one_digest():
    lines = output("selftest", *ON_POCL, "--only", "sum of integers", env=EVERY_PATH)
    assert row(lines, "Code path") == ["cpu", "portable"]
    assert row(lines, "sum of integers") == ["ok", "ok"]
    digests = [set(row(lines, f"Digest, {length} inputs")) for length in ("short", "long")]
    assert [len(found) for found in digests] == [1, 1]
    assert digests[0] != digests[1]
    assert any(re.match(r"Platform: .*driver", line) for line in lines)


def test_a_driver_that_miscompiles_is_caught():
    arguments = ["selftest", *ON_POCL, "--path", "cpu", "--only", "sum of doubles"]
    right = output(*arguments)
    status, lines, _ = run(*arguments, env=miscompiling("-cl-fast-relaxed-math"))
    assert status == 1
    assert row(lines, "sum of doubles ") == ["FAILED"]
    assert re.search(r"cpu path, \d+ elements:\n.*0x\w+ instead of 0x\w+", "\n".join(lines))
    assert row(lines, "Digest, long inputs") != row(right, "Digest, long inputs")


def test_what_needs_doubles_is_skipped_without_them():
    lines = output("selftest", "--path", "cpu", "--quick", "--only", "dot of f", env={"CLTALLY_MASK": "fp64"})
    assert "CLTALLY_MASK=fp64" in lines
    assert row(lines, "dot of floats") == ["no", "doubles"]


def test_an_unknown_check_is_refused():
    assert "--only" in failure(2, "selftest", "--only", "nothing")
