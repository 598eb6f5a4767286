"""The functions of cltally.torch, and their gradients."""

import doctest
import re
from pathlib import Path

import cltally
import pytest
from torch_samples import IS_FULL, compiler_for, indices, moved, on_each_device, same, terms, torch

ours = cltally.torch

TABLE, ROWS, INDEX, EACH = terms(4, 9), terms(20, 9), indices(3, 20), indices(3, 20, 9)
OFFSETS = torch.tensor([0, 0, 3, 4, 4, 20])


def theirs_for_segments(x, offsets, reduce):
    return torch.segment_reduce(x, reduce.removeprefix("a"), offsets=offsets)


def theirs_for_bins(index, weights, bins):
    return weights.new_zeros(bins, *weights.shape[1:]).index_add(0, index, weights)


# Ours, PyTorch's, and the arguments.
CASES = {
    "sum": (ours.sum, torch.sum, ROWS),
    "sum along": (ours.sum, torch.sum, ROWS, (-2,), True),
    "cumsum": (ours.cumsum, torch.cumsum, ROWS, 0),
    "scatter_add": (ours.scatter_add, torch.scatter_add, TABLE, 0, EACH, ROWS),
    "index_add": (ours.index_add, torch.index_add, TABLE, -2, INDEX, ROWS),
    "bincount": (ours.bincount, theirs_for_bins, INDEX, ROWS, 5),
    "gather": (ours.gather, torch.gather, TABLE, 0, EACH),
    "index_select": (ours.index_select, torch.index_select, TABLE, 0, INDEX),
    "segments": (ours.segment_reduce, theirs_for_segments, ROWS[:, 0].clone(), OFFSETS, "sum"),
    "segments' mean": (ours.segment_reduce, theirs_for_segments, ROWS, OFFSETS, "mean"),
    "segments' amax": (ours.segment_reduce, theirs_for_segments, ROWS, OFFSETS, "amax"),
}
if IS_FULL:
    CASES |= {
        "sum of complex": (ours.sum, torch.sum, ROWS * (1 + 2j), 1),
        "sum of a number": (ours.sum, torch.sum, ROWS[0, 0], 0),
        "sum of nothing": (ours.sum, torch.sum, ROWS[:0], 0),
        "cumsum of complex": (ours.cumsum, torch.cumsum, ROWS * (1 + 2j), -1),
        "segments of rows": (ours.segment_reduce, theirs_for_segments, ROWS, OFFSETS, "sum"),
        "segments' amin": (ours.segment_reduce, theirs_for_segments, ROWS[:, 0], OFFSETS, "amin"),
    }


def wanting_gradients(arguments, device):
    arguments = moved(arguments, device, widen=True)
    return [
        each.requires_grad_() if torch.is_tensor(each) and each.dtype != torch.int64 else each
        for each in arguments
    ]


@on_each_device
@pytest.mark.parametrize("name", CASES)
def test_results_are_rounded_once(name, device):
    function, theirs, *arguments = CASES[name]
    same(
        function(*moved(arguments, device)),
        theirs(*moved(arguments, "cpu", widen=True)).to(theirs(*arguments).dtype),
    )


@on_each_device
@pytest.mark.parametrize("name", CASES)
def test_gradients_of_the_first_and_second_order(name, device):
    function, _, *arguments = CASES[name]

    def finite(*given):
        result = function(*given)
        return torch.where(result.isfinite(), result, 0)

    given = wanting_gradients(arguments, device)
    assert torch.autograd.gradcheck(finite, given, fast_mode=not IS_FULL, eps=1e-8, atol=1e-3)
    assert torch.autograd.gradgradcheck(finite, given, fast_mode=not IS_FULL, eps=1e-8, atol=1e-3)


@on_each_device
def test_a_gradient_that_is_a_sum_is_exact(device):
    table, index, rows = moved([TABLE, INDEX, ROWS], device)
    ours.index_select(table.requires_grad_(), 0, index).backward(rows)
    same(table.grad, theirs_for_bins(INDEX, ROWS.double(), 4).float())


@on_each_device
def test_equal_extremes_share_their_gradient(device):
    x = torch.tensor([3.0, 1, 3, 2], device=device)[:, None].repeat(1, 9).requires_grad_()
    ours.segment_reduce(x, torch.tensor([0, 3, 4], device=device), "amax").sum().backward()
    assert x.grad[:, 0].tolist() == [0.5, 0, 0.5, 1]


OPERATORS = {
    "sum": (ROWS, [0], torch.float64),
    "cumsum": (ROWS, 0, torch.float64),
    "scatter_add": (TABLE, 0, EACH, ROWS),
    "gather": (TABLE, 0, EACH),
    "segment_ids": (OFFSETS, 20),
    "segment_reduce": (ROWS, OFFSETS.unique(), "amax"),
}


@on_each_device
@pytest.mark.parametrize("name", OPERATORS)
def test_opcheck(name, device):
    outcomes = torch.library.opcheck(
        getattr(torch.ops.cltally, name), wanting_gradients(OPERATORS[name], device)
    )
    assert set(outcomes.values()) == {"SUCCESS"}


@on_each_device
def test_a_model_compiles_to_one_graph_for_any_size(device):
    def model(table, index, offsets):
        rows = ours.cumsum(ours.index_select(table, 0, index), 0)
        return ours.sum(ours.index_add(table, 0, index, rows), 0) + ours.segment_reduce(rows, offsets, "mean")

    compiled = torch.compile(model, fullgraph=True, dynamic=True, backend=compiler_for(device))
    for size, stance in ((20, "default"), (17, "fail_on_recompile")):
        given = wanting_gradients([TABLE, INDEX[:size].clone(), torch.tensor([0, 8, size])], device)
        with torch.compiler.set_stance(stance):
            results = [each(*given) for each in (compiled, model)]
        same(*results)
        torch.testing.assert_close(*(torch.autograd.grad(each.sum(), given[0]) for each in results))


@on_each_device
def test_mistakes_are_named(device):
    table, rows, index, offsets = moved([TABLE, ROWS, INDEX, OFFSETS], device)
    for word, function, *arguments in (
        ("dim", ours.sum, rows, 2),
        ("twice", ours.sum, rows, (0, -2)),
        ("source", ours.index_add, table, 0, index, rows[1:]),
        ("index", ours.scatter_add, table, 0, index, rows),
        ("reduce", ours.segment_reduce, rows, offsets, "prod"),
        ("offsets", ours.segment_reduce, rows, offsets.float()),
    ):
        with pytest.raises(cltally.UsageError, match=word):
            function(*arguments)
    for function, *arguments in (
        (ours.index_add, table, 0, index + 2, rows),
        (ours.segment_reduce, rows, offsets[:-1], "mean"),
    ):
        with pytest.raises(cltally.BadIndexError):
            function(*arguments)
            cltally.finish()


def test_the_manuals_snippets_print_what_it_says():
    manual = (Path(__file__).parents[2] / "docs" / "pytorch.md").read_text()
    text = "\n".join(re.findall(r"```pycon\n(.*?)```", manual, re.S))
    outcome = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, {}, "pytorch.md", None, 0)
    )
    assert outcome.attempted > 5
    assert outcome.failed == 0
