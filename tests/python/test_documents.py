"""The manual's snippets, the examples, the stub and the docstrings."""

import ast
import doctest
import inspect
import re
import runpy
from pathlib import Path

import cltally
import numpy as np
import pytest
from cltally import _core

ROOT = Path(__file__).resolve().parents[2]
MANUAL = "".join((ROOT / "docs" / page).read_text() for page in ("python.md", "python-reference.md"))
# test_torch_functions.py runs the page that needs PyTorch.
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if "```pycon" in page.read_text() and page.name != "pytorch.md"
]


@pytest.fixture(autouse=True)
def pyopencl_takes_our_device(monkeypatch, cl_queue):
    monkeypatch.setattr("pyopencl.create_some_context", lambda **options: cl_queue.context)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_snippets_print_what_it_says(page):
    text = "\n".join(re.findall(r"```pycon\n(.*?)```", page.read_text(), re.S))
    test = doctest.DocTestParser().get_doctest(text, {}, page.name, None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test)
    assert outcome.attempted == text.count(">>> ")
    assert outcome.failed == 0


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("bincount", str(np.float32([1, 5, 9, 13, 17]))),
        ("sliding_windows", f"{np.float32([[[n, n, 0, 0] for n in (1, 2, 3, 2, 1)]] * 2)}\nTrue"),
        ("running_sum", "5000.0"),
    ],
)
def test_examples(name, printed, capsys):
    runpy.run_path(str(ROOT / "examples" / "python" / f"{name}.py"))
    assert capsys.readouterr().out == printed + "\n"


@pytest.mark.parametrize("name", cltally.__all__)
def test_every_public_name_is_documented(name):
    assert getattr(cltally, name).__doc__
    assert re.search(rf"`(cltally\.)?{name}\b", MANUAL)


def test_the_reference_has_the_true_signatures():
    shown = re.findall(r"^`(\w+)(\(.*\))`$", (ROOT / "docs" / "python-reference.md").read_text(), re.M)
    assert shown
    for name, arguments in shown:
        parameters = inspect.signature(getattr(cltally, name)).parameters.values()
        bare = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
        assert name + arguments == name + str(bare).replace(str(np.float64), "float64")


def test_the_stub_has_the_modules_names():
    stub = ast.parse((ROOT / "bindings" / "python" / "cltally" / "_core.pyi").read_text())
    declared = {node.name for node in stub.body if isinstance(node, ast.ClassDef | ast.FunctionDef)}
    assert declared == {name for name, value in vars(_core).items() if callable(value)}
