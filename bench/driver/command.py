"""What the benchmark's commands share: their common options, and how they end."""

import argparse
import re
import sys
from collections.abc import Callable
from pathlib import Path

from .native import library_file
from .supervisor import WorkerError

_STATUS = (
    "Exit status: 0 every result verified, whatever the bars say; 1 a call failed or was wrong; 2 cannot run."
)


class CannotRunError(Exception):
    pass


def row_pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def make_parser(description: str, examples: str = "") -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description,
        epilog=examples + _STATUS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--build", type=Path, default=Path("build"), metavar="DIR", help="the CMake build folder (build)")
    add("--device", default="", help="as for cltally: a number, gpu, cpu or part of a name")
    add("--rows", type=row_pattern, default="", metavar="REGEX", help="only rows whose names have a match")
    add("--timeout", type=positive, default=60, help="seconds before a contestant counts as hung (60)")
    return parser


def require_libraries(build: Path) -> None:
    for name in ("oracle", "cltally"):
        if not (file := library_file(build, name)).exists():
            raise CannotRunError(f"{file} is missing: cmake --build {build} -t cltally_bench_all")


def exit_with(main: Callable[[], int]) -> None:
    try:
        sys.exit(main())
    except (CannotRunError, WorkerError, OSError) as error:
        print(f"{Path(sys.argv[0]).name}: {error}", file=sys.stderr)
        sys.exit(2)
