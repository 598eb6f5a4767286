"""A call on device arrays that is like earlier ones takes a short cut, which must not show."""

import cltally
import numpy as np
import pytest
from exact import same

rng = np.random.default_rng(3)


@pytest.fixture(params=["cltally", "torch", "cupy"])
def put(request):
    if request.param == "cltally":
        return cltally.asarray
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("it needs an NVIDIA GPU")
    if request.param == "cupy":
        return pytest.importorskip("cupy").asarray
    return lambda host: torch.tensor(host, device="cuda")


def got(result):
    return np.asarray(result.get() if hasattr(result, "get") else result.cpu())


def test_results_follow_the_data_the_shape_and_the_options(put):
    for shape in [(6, 4), (6, 4), (6, 4), (4, 6), (6, 4)]:
        host = rng.integers(-99, 99, shape).astype(np.int32)
        x = put(host)
        same(got(cltally.sum(x)), host.sum(dtype=np.int64))
        same(got(cltally.max(x)), host.max())
        same(got(cltally.argmax(x)), np.int64(host.argmax()))
        same(got(cltally.scan(x)), host.cumsum(dtype=np.int64))
        same(got(cltally.sum(x, axis=1)), host.sum(1, dtype=np.int64))
        same(got(cltally.sum(x, keepdims=1)), host.sum(dtype=np.int64, keepdims=True))
        same(got(cltally.sum(x.T, axis=1)), host.sum(0, dtype=np.int64))
    with pytest.raises(TypeError):
        cltally.sum(x, axis=1.0)


def test_a_size_that_depends_on_the_data_is_found_each_time(put):
    for index in np.int32([[0, 2], [0, 2], [5, 1], [0, 0]]):
        same(got(cltally.bincount(put(index))), np.bincount(index))


def test_an_option_may_be_a_tensor(put):
    torch = pytest.importorskip("torch")
    index = put(np.int32([0, 1, 1]))
    for bins in (2, 2, 3):
        for given in (torch.tensor(bins), put(np.array(bins))):
            same(got(cltally.bincount(index, None, given)), np.int64([1, 2, 0][:bins]))


def test_operands_keep_their_places_after_one_array_took_two(put):
    index, weights = put(np.int32([0, 1, 1])), put(np.int32([2, 2, 0]))
    for _ in range(2):
        same(got(cltally.bincount(index, index, 3)), np.int64([0, 2, 0]))
    same(got(cltally.bincount(index, weights, 3)), np.int64([2, 2, 0]))
    for _ in range(3):
        same(got(cltally.bincount(weights=index, index=weights, bins=3)), np.int64([1, 0, 1]))


def test_an_out_is_returned_and_errors_are_raised_as_at_first(put):
    index, table = put(np.int32([0, 1, 1])), put(np.zeros(2, np.int64))
    for times in (1, 2, 3):
        assert cltally.bincount(index, out=table, add=True) is table
        same(got(table), np.int64([times, 2 * times]))
    with pytest.raises(cltally.BadIndexError, match="index 2 at position 1"):
        got(cltally.bincount(put(np.int32([0, 2, 1])), out=table, add=True))
        cltally.finish()
    x = put(np.arange(8))
    for _ in range(2):
        same(got(cltally.scan(x[:4], out=x[4:])), np.int64([0, 1, 3, 6]))
    with pytest.raises(cltally.UsageError, match="out: it overlaps x"):
        cltally.scan(x[:4], out=x[1:5])


def test_each_plan_keeps_its_own_indices(put):
    indices = np.int32([[0, 2, 2], [1, 1, 0]])
    plans = [cltally.Plan(put(index), 3) for index in indices]
    for weights in rng.integers(-99, 99, (4, 3)).astype(np.float32):
        for index, plan in zip(indices, plans, strict=True):
            same(got(plan(put(weights))), np.bincount(index, weights, 3).astype(np.float32))


def test_a_plan_runs_on_its_own_queue():
    pytest.importorskip("pyopencl")
    plan, own = cltally.Plan(np.int32([0, 2, 2])), cltally.current_queue()
    weights = cltally.asarray(np.float32([1, 2, 3]))
    with cltally.Queue(own.to_pyopencl()):
        foreign = cltally.asarray(np.float32([1, 2, 3]))
    for each in (weights, weights, weights, foreign):
        result = plan(each)
        assert result.queue is own
        same(got(result), np.float32([1, 0, 5]))


def test_views_follow_their_strides_their_start_and_their_data(put):
    views = [
        lambda x: x[::2],
        lambda x: x[1::2],
        lambda x: x[:3].T,
        lambda x: x[:, :3].T[:, :3],
        lambda x: x[:3],
    ]
    for _ in range(4):
        host = rng.integers(-99, 99, (6, 6)).astype(np.int32)
        x = put(host)
        for view in views:
            same(got(cltally.sum(view(x), axis=0)), view(host).sum(0, dtype=np.int64))
            same(
                got(cltally.dot(view(x)[:, 1], x[0, : len(view(host))])),
                np.int64(view(host)[:, 1] @ host[0, : len(view(host))]),
            )


def test_a_view_as_out_is_written_each_time():
    host = rng.integers(-99, 99, (6, 4)).astype(np.int32)
    x = cltally.asarray(host)
    for _ in range(4):
        out = cltally.zeros(12, np.int64)
        cltally.sum(x.T, axis=0, out=out[::2])
        same(out.get(), np.stack([host.sum(1), np.zeros(6, np.int64)], 1).reshape(-1))
