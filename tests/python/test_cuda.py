"""Streams, allocators and graphs. All of these need an NVIDIA GPU."""

import gc
import os
import subprocess
import sys
import threading

import cltally
import numpy as np
import pytest

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="it needs an NVIDIA GPU")

N = 300_007
CYCLES = 200_000_000


def integers(*shape, high=100, dtype=torch.float32):
    return torch.randint(0, high, shape, device="cuda").to(dtype)


def captured(work):
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = work()
    return graph, results


def test_a_call_follows_the_current_stream_and_does_not_wait():
    x, stream = torch.zeros(N, device="cuda"), torch.cuda.Stream()
    index = integers(N, dtype=torch.int64)
    doubled = cltally.transform(x, "2 * x")
    plan = cltally.Plan(index, 100)
    with torch.cuda.stream(stream):
        for value in (0, 1):
            torch.cuda.synchronize()
            torch.cuda._sleep(CYCLES)
            x.fill_(value)
            results = [cltally.sum(doubled), plan(x), *(cltally.bincount(index, x, 100) for _ in range(70))]
        assert not stream.query()
        assert results[0].item() == 2 * N
        assert all(each.sum().item() == N for each in results[1:])


def test_a_tensor_decides_the_stream_beside_an_array_of_our_own():
    own, x = (
        cltally.asarray(np.ones(N, np.float32), queue=cltally.Queue("cuda:0")),
        torch.zeros(N, device="cuda"),
    )
    for value in (0, 1):
        torch.cuda._sleep(CYCLES)
        assert cltally.dot(own, x.fill_(value)).item() == value * N


def test_a_fused_input_refuses_a_tensor_that_has_moved():
    x = integers(10)
    nested = cltally.filter(cltally.transform(x, "2 * x"), "x > 0")
    x.resize_(N)
    with pytest.raises(cltally.UsageError, match="new memory"):
        cltally.sum(nested)


def test_memory_is_pytorchs_and_goes_back_at_once():
    x = integers(1 << 24)
    cltally.sort(x)
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    ordered = cltally.sort(x)
    assert torch.cuda.max_memory_allocated() - before >= 2 * x.nbytes
    assert torch.cuda.memory_allocated() - before == x.nbytes
    assert ordered._base is None
    del ordered
    assert torch.cuda.memory_allocated() == before


def test_no_scratch_is_kept_in_a_private_pool():
    index, pool = integers(N, dtype=torch.int64), torch.cuda.MemPool()
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()), torch.cuda.use_mem_pool(pool):
        assert cltally.bincount(index, bins=100).sum().item() == N
    assert [segment["allocated_size"] for segment in pool.snapshot()] == [0]


def test_lack_of_memory_is_pytorchs_error_and_harms_nothing():
    index = integers(10, dtype=torch.int64)
    with pytest.raises((torch.OutOfMemoryError, cltally.DeviceError)):
        cltally.scan(cltally.transform(index[:1].expand(1 << 36), "x"))
    assert cltally.bincount(index, bins=100).sum().item() == 10


CAPTURED = {
    "sum": (lambda x, i: cltally.sum(x), lambda x, i: x.double().sum().float()),
    "integer sum": (lambda x, i: cltally.sum(i), lambda x, i: i.sum()),
    "argmax": (lambda x, i: cltally.argmax(x), lambda x, i: x.argmax()),
    "max of an expression": (lambda x, i: cltally.max(cltally.transform(x, "-x")), lambda x, i: -x.min()),
    "mean": (lambda x, i: cltally.mean(x, skipna=True), lambda x, i: x.double().mean().float()),
    "median": (lambda x, i: cltally.median(x + i / 8), lambda x, i: (x + i / 8).median()),
    "top k": (lambda x, i: cltally.topk(x * i, 9)[0], lambda x, i: (x * i).topk(9).values),
    "variance by bin": (
        lambda x, i: cltally.scatter(i, x, "var", 100),
        lambda x, i: cltally.scatter(i, x, "var"),
    ),
    "min": (lambda x, i: cltally.min(x), lambda x, i: x.min()),
    "scan": (lambda x, i: cltally.scan(x), lambda x, i: x.double().cumsum(0).float()),
    "integer scan": (lambda x, i: cltally.scan(i), lambda x, i: i.cumsum(0)),
    "columns": (lambda x, i: cltally.sum(x[7:].view(-1, 100), 0), lambda x, i: x[7:].view(-1, 100).sum(0)),
    "bincount": (lambda x, i: cltally.bincount(i, x, 100), lambda x, i: i.bincount(x.double(), 100).float()),
    "short bincount": (
        lambda x, i: cltally.bincount(i[:999], bins=100),
        lambda x, i: i[:999].bincount(None, 100),
    ),
    "rows": (
        lambda x, i: cltally.bincount(i[:3000], x[7:].view(-1, 100), 100),
        lambda x, i: x.new_zeros(100, 100).index_add(0, i[:3000], x[7:].view(-1, 100)),
    ),
    "histogram": (
        lambda x, i: cltally.histogram(x, 10, (0, 100))[0],
        lambda x, i: x.histc(10, 0, 100).long(),
    ),
    "edges": (lambda x, i: cltally.histogram(x, 4, (0, 4))[1], lambda x, i: torch.arange(5.0, device="cuda")),
    "sort": (lambda x, i: cltally.sort(x), lambda x, i: x.sort().values),
    "gather": (lambda x, i: cltally.sum(cltally.gather(x, i)), lambda x, i: x[i].double().sum().float()),
    "capacity": (
        lambda x, i: cltally.sum(cltally.select(x, "x > 50", capacity=10).input()),
        lambda x, i: x[x > 50][:10].sum(),
    ),
}


@pytest.mark.parametrize("name", CAPTURED)
def test_a_graph_replays_on_changed_input(name):
    work, oracle = CAPTURED[name]
    x, index = integers(N), integers(N, dtype=torch.int64)
    # With no call beforehand, even the compilation happens during the capture.
    graph, results = captured(lambda: [work(x, index) for _ in range(2)])
    for _ in range(4):
        x.copy_(integers(N))
        index.copy_(integers(N))
        graph.replay()
        for result in (*results, work(x, index)):
            torch.testing.assert_close(result, oracle(x, index), rtol=0, atol=0)
        gc.collect()
        torch.cuda.empty_cache()
    cltally.finish()


def test_a_graph_keeps_the_plan_that_it_uses():
    x, index = integers(N), integers(N, dtype=torch.int64)
    plans = [cltally.Plan(index, 100)]
    plans[0](x)
    graph, result = captured(lambda: plans[0](x))
    plans.clear()
    rubbish = [torch.full((size,), 77, dtype=torch.int16, device="cuda") for size in (N, 2 * N, 100) * 5]
    graph.replay()
    assert torch.equal(result, index.bincount(x.double()).float())
    del rubbish


@pytest.mark.parametrize(
    "work",
    [
        lambda x, i: cltally.select(x, "x > 3"),
        lambda x, i: cltally.bincount(i),
        lambda x, i: cltally.histogram(x),
        lambda x, i: cltally.bincount(i, np.ones(N), 100),
        lambda x, i: cltally.Plan(i, 100),
    ],
)
def test_a_call_that_cannot_be_captured_says_so_and_spares_the_capture(work):
    x, index = integers(N), integers(N, dtype=torch.int64)

    def both():
        with pytest.raises(cltally.UsageError, match="CUDA graph"):
            work(x, index)
        return cltally.sum(index)

    graph, total = captured(both)
    graph.replay()
    assert total == index.sum()


def test_a_bad_index_in_one_replay_outlasts_the_next():
    index = integers(N, dtype=torch.int64)
    graph, counts = captured(lambda: cltally.bincount(index, bins=100))
    for value in (1, 100, 2):
        index[5] = value
        graph.replay()
    with pytest.raises(cltally.BadIndexError, match="index 100 at position 5"):
        cltally.finish()
    cltally.finish()
    assert torch.equal(counts, index.bincount())


def test_a_later_call_raises_a_bad_index():
    index = integers(1000, dtype=torch.int64)
    with pytest.raises(cltally.BadIndexError):
        cltally.bincount(index, bins=3)
        for _ in range(100):
            cltally.sum(index).item()
    cltally.finish()


def test_an_error_that_nobody_saw_is_told_at_exit():
    script = "import torch, cltally; cltally.bincount(torch.arange(9, device='cuda'), bins=3)"
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert "index 3 at position 3" in ended.stderr


def test_opencl_needs_no_registered_driver(tmp_path):
    script = """if True:
        import torch, cltally
        print(cltally.sum(torch.ones(9, device="cuda")).item(), cltally.sum(torch.ones(7)).item())
    """
    bare = {**os.environ, "OCL_ICD_VENDORS": str(tmp_path), "CLTALLY_DEVICE": "", "CLTALLY_CACHE_DIR": ""}
    ended = subprocess.run(
        [sys.executable, "-c", script], env=bare, capture_output=True, text=True, check=False
    )
    assert ended.stdout == "9.0 7.0\n", ended.stderr


def test_scans_stay_right_when_their_stamps_repeat():
    # Only a longer scan writes the last words of the scratch memory, which stay there for a whole cycle.
    long = [integers(N + 12_000, dtype=torch.int32) for _ in range(3)]
    short, out = long[0][:N], torch.empty(N, dtype=torch.int64, device="cuda")
    for x in long:
        assert torch.equal(cltally.scan(x), x.cumsum(0))
        for _ in range(16_383):
            cltally.scan(short, out=out)
        assert torch.equal(out, short.cumsum(0))


def test_threads_share_a_stream():
    x, index = integers(N), integers(N, dtype=torch.int64)
    expected, wrong = index.bincount(x.double()).float(), []

    def work():
        wrong.append(sum(not torch.equal(cltally.bincount(index, x, 100), expected) for _ in range(200)))

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert wrong == [0] * 4


def test_dlpack_shares_memory():
    x = integers(100)
    assert torch.from_dlpack(cltally.asarray(x)).data_ptr() == x.data_ptr()


def test_cupys_streams_graphs_and_reversed_arrays():
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True) as stream:
        x = cupy.arange(N)
        stream.begin_capture()
        prefixes = cltally.scan(x[::-1])
        graph = stream.end_capture()
        for _ in range(3):
            x += 1
            rubbish = [cupy.full(size, -1) for size in (32, 64, 128, 256, 512, 1024)]
            graph.launch()
            assert (prefixes == x[::-1].cumsum()).all()
            assert all((each == -1).all() for each in rubbish)
        with pytest.raises(cltally.UsageError, match="streams differ"):
            cltally.dot(x, integers(N, dtype=torch.int64))
