"""PyTorch's own operators under cltally.torch.exact()."""

import os
import runpy
import threading
import warnings
from pathlib import Path

import cltally
import pytest
from torch_samples import IS_FULL, compiler_for, indices, moved, on_each_device, same, terms, torch

exact = cltally.torch.exact
F = torch.nn.functional
FlopCounterMode = pytest.importorskip("torch.utils.flop_counter").FlopCounterMode

TABLE, ROWS, INDEX = terms(7, 12), terms(300, 12), indices(6, 300)
LINE, VALUES, EACH = terms(7), terms(300), indices(6, 300, 12)
SIGNED = indices(7, 300, least=-7)
SPREAD = INDEX[:, None].expand(300, 12)


def gradient(function):
    def backward(x, *arguments):
        result = function(x.requires_grad_(), *arguments)
        return torch.autograd.grad(result, x, terms(*result.shape).to(result))[0]

    return backward


def accumulate(x, places, values):
    return torch.ops.aten.index_put(x, places, values, True)


def into_a_view(x, index, rows):
    x.t()[1:].index_add_(1, index, rows.t()[1:])
    return x


def with_out(function):
    return lambda x, *arguments: function(x, *arguments, out=x.new_empty(0))


def reduced(reduce, include_self):
    return lambda x, index, rows: x.scatter_reduce(0, index, rows, reduce, include_self=include_self)


def bag(mode, **options):
    return gradient(lambda table, ids, offsets: F.embedding_bag(ids, table, offsets, mode=mode, **options))


BAGS = torch.tensor([0, 0, *range(4, 300, 4)])
CASES = {
    "index_add": (torch.index_add, TABLE, 0, INDEX, ROWS),
    "index_add_": (torch.Tensor.index_add_, LINE, -1, INDEX, VALUES),
    "index_add out": (with_out(torch.index_add), TABLE, -2, INDEX, ROWS),
    "index_add alpha": (lambda *all: torch.index_add(*all, alpha=-0.5), TABLE, 0, INDEX, ROWS),
    "index_add into a view": (into_a_view, TABLE, INDEX, ROWS),
    "index_add from itself": (lambda x, i: x[:, 0].index_add_(0, i, x[:, 1]), TABLE, INDEX[:7]),
    "index_add of nothing": (torch.index_add, TABLE, 0, INDEX[:0], ROWS[:0]),
    "index_add of numbers": (torch.index_add, LINE[0], 0, torch.tensor(0), VALUES[0]),
    "index_add of integers": (torch.index_add, INDEX[:7] + 2**62, 0, INDEX, INDEX << 60),
    "index_add of booleans": (torch.index_add, LINE > 0, 0, INDEX[:5], VALUES[:5] > 0),
    "scatter_add": (torch.scatter_add, TABLE, 0, EACH, ROWS),
    "scatter_add_ of rows": (torch.Tensor.scatter_add_, TABLE, 0, SPREAD, ROWS),
    "scatter_add out of a part": (with_out(torch.scatter_add), TABLE, 0, EACH[:200, :5], ROWS),
    "scatter with add": (lambda *all: torch.scatter(*all, reduce="add"), TABLE, 0, EACH, ROWS),
    "scatter_reduce sum": (reduced("sum", False), TABLE, SPREAD, ROWS),
    "scatter_reduce mean": (reduced("mean", True), TABLE, SPREAD, ROWS),
    "scatter_reduce mean of others": (reduced("mean", False), TABLE, SPREAD, ROWS),
    "scatter_reduce amax": (reduced("amax", False), TABLE + 1000, SPREAD, ROWS),
    "index_reduce_": (torch.Tensor.index_reduce_, TABLE, 0, INDEX, ROWS, "mean"),
    "index_put": (accumulate, TABLE, [SIGNED], ROWS),
    "index_put of pairs": (accumulate, TABLE, [SIGNED[:, None], indices(12, 5, least=-12)], VALUES[:, None]),
    "index_put with a mask": (accumulate, TABLE, [LINE > 0, torch.tensor(-1)], VALUES[0]),
    "index_put apart": (accumulate, terms(7, 12, 7), [SIGNED, None, INDEX], ROWS),
    "index_put that replaces": (torch.index_put, TABLE, [torch.tensor([5, -1])], ROWS[:2]),
    "put": (lambda x, i, values: x.t().put(i, values, accumulate=True), TABLE, SIGNED, VALUES),
    "bincount": (torch.bincount, INDEX, VALUES, 9),
    "bincount of nothing": (torch.bincount, INDEX[:0], VALUES[:0], 3),
    "bincount without weights": (torch.bincount, INDEX),
    "cumsum": (torch.cumsum, ROWS, 0),
    "cumsum_": (torch.Tensor.cumsum_, ROWS, -2),
    "cumsum out": (with_out(torch.cumsum), ROWS, 0),
    "gather's gradient": (gradient(torch.gather), TABLE, 0, EACH),
    "index_select's gradient": (gradient(torch.index_select), TABLE, 0, INDEX),
    "indexing's gradient": (gradient(lambda x, i: x[i]), TABLE, SIGNED),
    "embedding": (gradient(lambda x, i: F.embedding(i, x, padding_idx=2)), TABLE, INDEX.view(30, 10)),
    "embedding by frequency": (
        gradient(lambda x, i: F.embedding(i, x, scale_grad_by_freq=True)), TABLE, torch.arange(256) % 4
    ),
    "embedding_bag sum": (bag("sum", padding_idx=1), TABLE, INDEX, BAGS),
    "embedding_bag mean": (bag("mean"), TABLE, INDEX, BAGS),
    "embedding_bag max": (bag("max"), TABLE, INDEX, BAGS),
}  # fmt: skip
if IS_FULL:
    CASES |= {
        "index_add of int32": (torch.index_add, TABLE, 0, INDEX.int(), ROWS),
        "index_add in the middle": (torch.index_add, terms(3, 7, 12), 1, INDEX, terms(3, 300, 12)),
        "index_add of complex": (torch.index_add, TABLE * (1 + 2j), 0, INDEX, ROWS * (2 - 1j)),
        "index_add of halves": (torch.index_add, TABLE.half(), 0, INDEX, ROWS.half()),
        "index_add of bfloat16": (torch.index_add, TABLE.bfloat16(), 0, INDEX, ROWS.bfloat16()),
        "index_put in the middle": (accumulate, terms(3, 7, 12), [None, SIGNED], ROWS),
        "scatter_reduce amin": (reduced("amin", True), TABLE, EACH, ROWS),
        "scatter_reduce mean of integers": (reduced("mean", True), EACH[:7] - 9, EACH, EACH * -3),
        "cumsum of complex": (torch.cumsum, ROWS * (2 - 1j), -1),
        "cumsum of bfloat16": (torch.cumsum, ROWS.bfloat16(), 0),
    }


@on_each_device
@pytest.mark.filterwarnings("ignore:.*(in beta|is deprecated)")
@pytest.mark.parametrize("name", CASES)
def test_results_are_pytorchs_but_rounded_once(name, device):
    function, *arguments = CASES[name]
    usual = function(*moved(arguments, "cpu"))
    with exact():
        found = function(*moved(arguments, device))
    same(found, function(*moved(arguments, "cpu", widen=True)).to(usual.dtype))
    assert (found.device.type, found.stride()) == (device, usual.stride())


def cancelled(device):
    """1 if the sum is exact."""
    values = torch.tensor([2.0**100, 1, -(2.0**100)], device=device)
    return (
        torch.zeros(1, device=device)
        .index_add(0, torch.zeros(3, dtype=torch.int64, device=device), values)
        .item()
    )


@on_each_device
def test_running_sums_are_exact_where_doubles_are_not(device):
    with exact():
        sums = torch.tensor([[2.0**100] * 12, [1] * 12, [-(2.0**100)] * 12], device=device).cumsum(0)
    assert sums[2].tolist() == [1] * 12


class Subclass(torch.Tensor):
    pass


@on_each_device
def test_it_holds_under_pytorchs_modes_and_transforms(device):
    table, index, rows = moved([TABLE, INDEX, ROWS], device)
    expected = torch.zeros(7, 12).double().index_add(0, INDEX, ROWS.double()).float()

    def totals(rows):
        return rows.new_zeros(7, 12).index_add_(0, index, rows)

    with exact():
        for mode in (
            torch.inference_mode(),
            torch.autocast(device),
            FlopCounterMode(display=False),
            torch.device("meta"),
        ):
            with mode:
                found = totals(rows)
            same(found, expected)
        same(totals(rows.as_subclass(Subclass)).as_subclass(torch.Tensor), expected)
        same(torch.func.vmap(totals)(rows[None])[0], expected)
        same(torch.func.jvp(totals, (rows,), (rows,))[1], expected)
        same(torch.func.grad(lambda x: (x[index] * rows).sum())(table), expected)


def overlapping(x, index):
    return x[:5].index_add_(0, index, x[2:])


MISTAKES = {
    "dim": (torch.index_add, TABLE, 2, INDEX, ROWS),
    "index's dtype": (torch.scatter_add, TABLE, 0, EACH.short(), ROWS),
    "source's dtype": (torch.index_add, TABLE, 0, INDEX, ROWS.double()),
    "source's shape": (torch.index_add, TABLE, 0, INDEX, ROWS[:, :5]),
    "index's shape": (torch.scatter_add, TABLE[:, :5], 0, EACH, ROWS),
    "out's dtype": (lambda x, *all: torch.index_add(x, *all, out=x.double()), TABLE, 0, INDEX, ROWS),
    "reduce": (reduced("median", True), TABLE, EACH, ROWS),
    "overlap": (overlapping, TABLE, INDEX[:5] % 5),
    "repeated elements": (torch.Tensor.index_add_, LINE[:1].expand(7), 0, INDEX, VALUES),
    "values' shape": (accumulate, TABLE, [INDEX], ROWS[:5]),
    "too many indices": (accumulate, LINE, [INDEX, INDEX], VALUES),
    "negative bincount": (torch.bincount, SIGNED, VALUES),
    "cumsum's dim": (torch.cumsum, ROWS, 2),
}
BAD_INDICES = {
    "index_add_": (torch.Tensor.index_add_, TABLE, 0, INDEX + 2, ROWS),
    "negative scatter_add_": (torch.Tensor.scatter_add_, TABLE, 0, EACH - 1, ROWS),
    "index_put_": (torch.Tensor.index_put_, TABLE, [SIGNED - 1], ROWS, True),
    "a neighbour's column": (torch.Tensor.index_put_, TABLE, [INDEX, INDEX + 7], VALUES, True),
}


def error_of(function, arguments):
    with pytest.raises((RuntimeError, IndexError)) as raised:
        function(*arguments)
    return raised.type, str(raised.value)


@on_each_device
@pytest.mark.parametrize("name", MISTAKES)
def test_mistakes_get_pytorchs_errors(name, device):
    function, *arguments = MISTAKES[name]
    expected = error_of(function, moved(arguments, device))
    with exact():
        assert error_of(function, moved(arguments, device)) == expected


@on_each_device
@pytest.mark.parametrize("name", BAD_INDICES)
def test_a_bad_index_is_raised_by_the_end_of_the_block_and_changes_nothing(name, device):
    function, *arguments = BAD_INDICES[name]
    expected = error_of(function, moved(arguments, "cpu"))[0] if device == "cpu" else cltally.BadIndexError
    given = moved(arguments, device)
    with pytest.raises(expected) as raised, exact():
        function(*given)
    assert raised.type is expected
    same(given[0], arguments[0])


@on_each_device
def test_what_cannot_repeat_is_refused(device):
    line, index, values = moved([LINE, INDEX, VALUES], device)
    with exact():
        with pytest.raises(RuntimeError, match="cannot make a scattered product repeatable"):
            line.scatter_reduce_(0, index, values, "prod")
        with pytest.raises(RuntimeError, match="does not have a deterministic implementation"):
            line.put_(index, values)
    same(line, LINE)


def settings():
    return (
        torch.get_deterministic_debug_mode(),
        torch.backends.cudnn.benchmark,
        torch.utils.deterministic.fill_uninitialized_memory,
        torch._inductor.config.deterministic,
        torch._C._dispatch_dump("aten::index_add"),
    )


def test_everything_is_restored(monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "benchmark", True)
    torch.use_deterministic_algorithms(False, warn_only=True)
    before = settings()
    with warnings.catch_warnings(), pytest.raises(KeyError), exact():
        warnings.simplefilter("error")
        with exact():
            assert cancelled("cpu") == 1
        assert cancelled("cpu") == 1
        raise KeyError
    assert (cancelled("cpu"), settings()) == (0, before)
    assert torch.is_deterministic_algorithms_warn_only_enabled()
    torch.use_deterministic_algorithms(False)


def test_it_lasts_until_the_last_threads_block_ends():
    entered, may_leave = threading.Event(), threading.Event()

    @exact()
    def other():
        entered.set()
        may_leave.wait()

    thread = threading.Thread(target=other)
    with exact():
        thread.start()
        entered.wait()
    meanwhile = cancelled("cpu")
    may_leave.set()
    thread.join()
    assert (meanwhile, cancelled("cpu")) == (1, 0)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_has_pytorchs_kernels():
    with exact():
        cancelled("cpu")
        if (child := os.fork()) == 0:
            try:
                os._exit(7 + int(cancelled("cpu")))
            finally:
                os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7


@on_each_device
def test_a_compiled_model_is_exact_too(device):
    def model(x, index):
        return x.new_zeros(300, 12).index_add(0, index, x[index])

    compiled = torch.compile(model, backend=compiler_for(device))
    with exact():
        same(
            gradient(compiled)(*moved([TABLE, INDEX], device)),
            gradient(model)(*moved([TABLE, INDEX], device)),
        )
        same(compiled(*moved([TABLE, INDEX], device)), model(TABLE.double(), INDEX).float())


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_a_step_neither_waits_nor_hinders_a_cuda_graph():
    table, index = moved([TABLE, SIGNED], "cuda")
    rows = ROWS.cuda()

    def step():
        return torch.autograd.grad(table.requires_grad_()[index].cumsum(0), table, rows)[0]

    graph = torch.cuda.CUDAGraph()
    with exact():
        step()
        torch.cuda.set_sync_debug_mode("error")
        try:
            step()
        finally:
            torch.cuda.set_sync_debug_mode("default")
        with torch.cuda.graph(graph):
            replayed = step()
        index.copy_(INDEX)
        expected = step()
    graph.replay()
    same(replayed, expected)


def test_the_example_repeats(capsys, monkeypatch):
    pytest.importorskip("torch_geometric")
    monkeypatch.setattr("sys.argv", ["graph_network.py", "--nodes", "200", "--edges", "3000"])
    runpy.run_path(str(Path(__file__).parents[2] / "examples/python/graph_network.py"), run_name="__main__")
    assert capsys.readouterr().out.count("under exact(): 1 distinct") == 2
