"""Fails if a part of the public interface differs from its record in this folder.

The record makes each change deliberate: run this with --record and commit the difference. A change that
breaks a program which follows the manual must gain users something, and needs its upgrade step in
CHANGELOG.md. Keep no old form beside the new one.
"""

import argparse
import difflib
import sys
from pathlib import Path

import headers
import programs

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
PARTS = {
    "c": lambda built: headers.describe(sorted(ROOT.glob("include/**/*.h"))),
    "cpp": lambda built: headers.describe(
        [*sorted(ROOT.glob("include/**/*.hpp")), *ROOT.glob("bindings/mpi/**/*.hpp")]
    ),
    "commands": lambda built: programs.describe_commands(built / "bin" / "cltally"),
    "python": lambda built: programs.describe_package(built / "python"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--built", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--record", action="store_true")
    arguments = parser.parse_args()

    record = HERE / f"{arguments.part}.txt"
    present = list(PARTS[arguments.part](arguments.built))
    if arguments.record:
        record.write_text("".join(f"{line}\n" for line in present))
    released = record.read_text().splitlines()
    if present != released:
        print(*difflib.unified_diff(released, present, record.name, "now", n=1, lineterm=""), sep="\n")
        sys.exit(__doc__)


if __name__ == "__main__":
    main()
