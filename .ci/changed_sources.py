"""Prints the C++ sources that have changed or include a file that has, each followed by a NUL.

It compares with the commit in CLTALLY_LINT_SINCE, and by default with where HEAD left main, or on main with
the commit before. If there is no such commit, or clang-tidy's settings have changed, it prints them all.
"""

import os
import re
import subprocess
from pathlib import Path

INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


def git(*arguments: str) -> list[str] | None:
    run = subprocess.run(["git", *arguments], capture_output=True, text=True)
    return [item for item in re.split(r"[\0\n]", run.stdout) if item] if run.returncode == 0 else None


def base() -> str:
    if since := os.environ.get("CLTALLY_LINT_SINCE"):
        return since
    fork = git("merge-base", "HEAD", "origin/main") or git("merge-base", "HEAD", "main")
    return fork[0] if fork and fork != git("rev-parse", "HEAD") else "HEAD~"


def affected(files: list[Path], changed: set[Path]) -> set[Path]:
    included = {file: INCLUDE.findall(file.read_text()) for file in files}
    found, latest = set(changed), changed
    while latest:
        names = {"/".join(file.parts[k:]) for file in latest for k in range(len(file.parts))}
        latest = {file for file in files if file not in found and names.intersection(included[file])}
        found |= latest
    return found


def main() -> None:
    listed = (
        git("ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.cpp", "*.hpp", "*.h") or []
    )
    files = [file for file in map(Path, listed) if file.exists()]
    differing = git("diff", "-z", "--name-only", base(), "--")
    new = git("ls-files", "-z", "--others", "--exclude-standard") or []
    changed = set(map(Path, (differing or []) + new))
    takes_all = differing is None or any(file.name == ".clang-tidy" for file in changed)
    wanted = set(files) if takes_all else affected(files, changed)
    print(*(f"{file}\0" for file in files if file.suffix == ".cpp" and file in wanted), sep="", end="")


if __name__ == "__main__":
    main()
