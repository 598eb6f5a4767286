"""Other libraries' tensors. Those on CUDA are skipped without a GPU."""

import math

import cltally
import numpy as np
import pytest

torch = pytest.importorskip("torch")

rng = np.random.default_rng(5)
# Sums of these are exact in any order, so NumPy is an oracle.
VALUES = rng.integers(-1000, 1000, 20_000).astype(np.float32)
INDEX = rng.integers(0, 50, VALUES.size)
TABLE = VALUES.reshape(100, 200)


class Library:
    def __init__(self, put, to_numpy, holds):
        self.put, self.to_numpy, self.holds = put, to_numpy, holds

    def check(self, result, expected):
        assert self.holds(result)
        np.testing.assert_array_equal(self.to_numpy(result), expected, strict=True)


@pytest.fixture(params=["host", "cuda", "cupy"])
def library(request):
    if request.param != "host" and not torch.cuda.is_available():
        pytest.skip("it needs an NVIDIA GPU")
    if request.param == "cupy":
        cupy = pytest.importorskip("cupy")
        return Library(cupy.array, cupy.asnumpy, lambda result: type(result) is cupy.ndarray)
    device = "cpu" if request.param == "host" else "cuda"
    return Library(
        lambda host: torch.tensor(host, device=device),
        lambda tensor: tensor.cpu().numpy(),
        lambda result: type(result) is torch.Tensor and result.device.type == device,
    )


def test_scalars_have_no_dimensions(library):
    x = library.put(VALUES)
    library.check(cltally.sum(x), VALUES.sum())
    library.check(cltally.sum(x, dtype=np.float64), VALUES.sum(dtype=np.float64))
    library.check(cltally.min(x), VALUES.min())
    library.check(cltally.argmax(x), VALUES.argmax())
    library.check(cltally.max(library.put(INDEX.astype(np.int8))), INDEX.max().astype(np.int8))
    library.check(cltally.dot(x, x), np.float32(VALUES.astype(float) @ VALUES.astype(float)))
    library.check(cltally.sum(library.put(VALUES > 0)), (VALUES > 0).sum())
    library.check(cltally.sum(x[:0]), np.float32(0))
    assert cltally.sum(x).shape == ()


def test_sums_are_exact(library):
    hard = (rng.standard_normal(5000) * 10.0 ** rng.integers(-30, 30, 5000)).astype(np.float64)
    library.check(cltally.sum(library.put(hard)), np.float64(math.fsum(hard)))


def test_arrays(library):
    x, index = library.put(VALUES), library.put(INDEX)
    library.check(cltally.scan(x), VALUES.cumsum())
    library.check(cltally.sum(x.reshape(100, 200), axis=1, keepdims=True), TABLE.sum(1, keepdims=True))
    library.check(cltally.bincount(index), np.bincount(INDEX))
    library.check(cltally.bincount(index, x, 50), np.bincount(INDEX, VALUES).astype(np.float32))
    library.check(cltally.bincount(index, VALUES, 50), np.bincount(INDEX, VALUES).astype(np.float32))
    library.check(cltally.sort(x), np.sort(VALUES))
    library.check(cltally.select(x, "x > 990"), VALUES[VALUES > 990])
    library.check(cltally.select(x, "x > 1e9"), VALUES[:0])
    library.check(cltally.select(x, x > 0), VALUES[VALUES > 0])


def test_statistics(library):
    table = library.put(TABLE)
    library.check(cltally.mean(table, axis=1), TABLE.mean(1, dtype=float).astype(np.float32))
    library.check(cltally.var(table, dtype=np.float32), TABLE.var(dtype=float).astype(np.float32))
    library.check(cltally.moments(table, 0).count, np.full(200, 100))
    library.check(cltally.max(table, where=table < 5), TABLE[TABLE < 5].max())


def test_order_statistics_and_groups(library):
    x, table = library.put(VALUES), library.put(TABLE)
    library.check(cltally.median(x), np.median(VALUES))
    library.check(cltally.topk(table, 3)[0], np.sort(TABLE)[:, :-4:-1])
    keys, sums = cltally.group_by(library.put(INDEX), x)
    library.check(keys, np.arange(50))
    library.check(sums, np.bincount(INDEX, VALUES).astype(np.float32))


def test_several_results(library):
    x = library.put(VALUES)
    for found, expected in zip(
        cltally.histogram(x, 8, (-9, 7)), np.histogram(VALUES, 8, (-9, 7)), strict=True
    ):
        library.check(found, expected)
    [kept] = cltally.select(x, "x > 0", columns=[library.put(INDEX)])
    library.check(kept, INDEX[VALUES > 0])
    selection = cltally.select(x, "x > 0", capacity=10)
    library.check(selection.kept(), VALUES[VALUES > 0][:10])
    library.check(cltally.sum(selection.input()), VALUES[VALUES > 0][:10].sum())


def test_a_histogram_of_points(library):
    points, span = VALUES.reshape(-1, 2), [(-900, 900)] * 2
    counts, _ = cltally.histogramdd(library.put(points), 3, span)
    library.check(counts, np.histogramdd(points, 3, span)[0].astype(np.int64))


def test_strides_and_offsets(library):
    table = library.put(TABLE)
    library.check(cltally.sum(table.T, axis=1), TABLE.sum(0))
    library.check(cltally.sum(table[3:, 1::7]), TABLE[3:, 1::7].sum())
    library.check(cltally.scan(table.reshape(-1)[1:]), VALUES[1:].cumsum())
    library.check(cltally.sort(table[:, 5]), np.sort(TABLE[:, 5]))
    offsets = library.put(np.array([0, 9, 7, 9, 100]))[::2]
    library.check(cltally.reduce_segments(table[:, 5], offsets), np.add.reduceat(TABLE[:, 5], [0, 7]))


def test_out_is_written_and_returned(library):
    x, index = library.put(VALUES), library.put(INDEX)
    out = library.put(np.ones(50))
    assert cltally.bincount(index, x, out=out, add=True) is out
    library.check(out, np.bincount(INDEX, VALUES) + 1)
    wide = library.put(np.zeros((100, 2), np.float32))
    cltally.sum(x.reshape(100, 200), 1, None, wide[:, 1])
    library.check(wide, np.stack([np.zeros(100, np.float32), TABLE.sum(1)], 1))
    room = library.put(np.zeros_like(VALUES))
    kept = cltally.select(x, "x > 0", out=room)
    library.check(kept, VALUES[VALUES > 0])
    kept[0] = 12345
    assert room[0] == 12345
    assert cltally.scan(x, out=x) is x
    library.check(x, VALUES.cumsum())


def test_overlap_is_refused_or_harmless(library):
    x = library.put(VALUES)
    try:
        cltally.scan(x[:-1], out=x[1:])
        library.check(x[1:], VALUES[:-1].cumsum())
    except cltally.UsageError:
        library.check(x, VALUES)


def test_fused_inputs_read_their_tensors_at_each_use(library):
    x, index = library.put(VALUES), library.put(INDEX)
    doubled = cltally.transform(cltally.gather(x, index), "2 * x")
    x += 1
    library.check(cltally.sum(doubled), 2 * (VALUES + 1)[INDEX].sum())
    library.check(cltally.max(cltally.zip({"a": x, "b": x}, "a - 2 * b")), -(VALUES + 1).min())
    looked_up = cltally.generate(3, cltally.Expression("table[i]", table=x), np.float32)
    library.check(cltally.scan(looked_up), (VALUES + 1)[:3].cumsum())
    with pytest.raises(ValueError, match="no elements"):
        cltally.min(cltally.filter(x, "x > 1e9"))


def test_plans_and_accumulators(library):
    x, index = library.put(VALUES), library.put(INDEX)
    library.check(cltally.Plan(index)(x), np.bincount(INDEX, VALUES).astype(np.float32))
    total, running = cltally.SumAccumulator(np.float32), cltally.ScanAccumulator(np.float32)
    for chunk in (x[:777], x[777:]):
        total.add(chunk)
        prefixes = running.add(chunk)
    assert total.result() == VALUES.sum()
    mixed = cltally.SumAccumulator(np.float32)
    for chunk in (VALUES[:9], x[9:]):
        mixed.add(chunk)
    assert mixed.result() == VALUES.sum()
    library.check(prefixes, VALUES.cumsum()[777:])


def test_a_bad_index_is_raised_once_and_writes_nothing_outside(library):
    guarded = library.put(np.zeros(12, np.float32))
    index, weights = library.put(np.array([0, 5, -3, 1])), library.put(np.ones(4, np.float32))
    with pytest.raises(cltally.BadIndexError, match="index 5 at position 1"):
        cltally.bincount(index, weights, out=guarded[4:8])
        cltally.finish()
    cltally.finish()
    assert not guarded[:4].any() and not guarded[8:].any()


def test_asarray_and_dlpack(library):
    own = cltally.asarray(library.put(TABLE))
    assert isinstance(own, cltally.Array)
    sums = cltally.sum(own, axis=0)
    np.testing.assert_array_equal(torch.from_dlpack(sums).cpu(), TABLE.sum(0))
    np.testing.assert_array_equal(np.from_dlpack(sums, device="cpu"), TABLE.sum(0))

    class Foreign:
        def __init__(self, tensor):
            self.__dlpack__, self.__dlpack_device__ = tensor.__dlpack__, tensor.__dlpack_device__

        __dlpack__ = None

    for table in (library.put(TABLE), library.put(TABLE.T.copy()).T):
        np.testing.assert_array_equal(cltally.sum(Foreign(table), axis=0), TABLE.sum(0))


def test_torch_compile_leaves_a_call_out_of_its_graphs():
    graphs = []
    model = torch.compile(
        lambda x: cltally.sum(2 * x, axis=0) + 1, backend=lambda graph, _: graphs.append(graph) or graph
    )
    cltally.sum(torch.tensor(TABLE), axis=0)
    np.testing.assert_array_equal(model(torch.tensor(TABLE)), 2 * TABLE.sum(0) + 1)
    assert len(graphs) == 2


def test_a_tensor_without_dimensions_is_a_number_in_an_expression(library):
    index = library.put(INDEX)
    library.check(cltally.select(index, cltally.Expression("x > m", m=index[5])), INDEX[INDEX[5] < INDEX])


def test_pytorch_dtypes_and_gradients():
    x = torch.ones(5, requires_grad=True)
    with pytest.raises(cltally.UsageError, match="gradient"):
        cltally.sum(x)
    with torch.no_grad():
        assert cltally.sum(x, dtype=torch.float64).dtype == torch.float64
    halves = cltally.scan(torch.tensor([256, 1, 1], dtype=torch.bfloat16))
    assert halves.dtype == torch.bfloat16 and halves.tolist() == [256, 256, 258]
    with pytest.raises(TypeError, match="complex64"):
        cltally.sum(torch.ones(2, dtype=torch.complex64))

    saved = torch.ones(5)
    product = (x * saved).sum()
    cltally.scan(saved, out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.backward()
