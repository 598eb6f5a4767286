"""Takes the code out of the manual, for the tests in this folder to include.

A block becomes FOLDER/PAGE/HEADING.LANGUAGE.inc, and the next under that heading HEADING.LANGUAGE.2.inc. The
text ahead of the first `##` is called `top`. An OpenCL block becomes a string literal.

    snippets.py extract FOLDER    writes those files
    snippets.py check             fails unless the tests include exactly those, and every link leads somewhere
"""

import re
import sys
from collections import Counter
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
ABOUT_INTERNALS = ("architecture.md", "testing.md")
PIECE = re.compile(r"^##+ ([^\n]*)$|^```(\S*)\n(.*?)^```$", re.M | re.S)


def snippets():
    found = {}
    seen = Counter()
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        if page.name in ABOUT_INTERNALS:
            continue
        text = page.read_text()
        section = "top"
        for piece in PIECE.finditer(text):
            heading, language, code = piece.groups()
            if heading:
                section = "_".join(re.findall(r"[a-z0-9]+", heading.lower()))
            elif language in ("c", "cpp", "opencl"):
                line = text.count("\n", 0, piece.start(3)) + 1
                body = f'R"snippet({code})snippet"\n' if language == "opencl" else code
                name = f"{page.stem.lower()}/{section}.{language}"
                seen[name] += 1
                number = f".{seen[name]}" if seen[name] > 1 else ""
                found[f"{name}{number}.inc"] = f'#line {line} "{page}"\n{body}'
    return found


def extract(folder):
    for name, code in snippets().items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists() or path.read_text() != code:
            path.write_text(code)


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md"), *ROOT.glob("*/README.md")]:
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{page} has a broken link to {path}#{anchor}"


def check():
    tests = "".join(path.read_text() for path in HERE.glob("*_test.c*"))
    included = set(re.findall(r'#include "(.*\.inc)"', tests))
    names = set(snippets())
    problems = [f"no test in {HERE} includes {name}" for name in sorted(names - included)]
    problems += [f"the manual no longer has {name}" for name in sorted(included - names)]
    problems += broken_links()
    sys.exit("\n".join(problems) or 0)


if __name__ == "__main__":
    {"extract": extract, "check": check}[sys.argv[1]](*sys.argv[2:])
