"""NumPy's habits: what counts as an array, `out`, and the kinds of error."""

import pickle
import tracemalloc

import cltally
import numpy as np
import pytest
from exact import same

i4, i8, f4 = np.int32, np.int64, np.float32
INTS = i4([1, 2, 3])


def test_lists_scalars_and_other_sequences():
    same(cltally.sum([[1, 2], [3, 4]]), i8(10))
    same(cltally.sum(range(5)), i8(10))
    same(cltally.sum(2.5), np.float64(2.5))
    same(cltally.sum([]), np.float64(0))
    same(cltally.bincount([], bins=2), i8([0, 0]))
    same(cltally.dot([1, 2], [0.5, 0.25]), np.float64(1))


def test_booleans_stay_booleans():
    flags = np.array([False, True, True])
    same(cltally.max(flags), np.True_)
    same(cltally.scan(flags), i8([0, 1, 2]))
    same(cltally.select_positions(flags), i8([1, 2]))
    same(cltally.scatter(i4([0, 2, 2]), flags, "min"), np.array([False, True, True]))


def test_numpys_numbers_serve_as_options():
    same(cltally.scan(INTS, exclusive=np.True_, initial=np.int8(1)), i8([1, 2, 4]))
    same(cltally.sort(INTS, descending=1), i4([3, 2, 1]))
    same(cltally.bincount(INTS, bins=np.uint8(3), base=i4(1)), i8([1, 1, 1]))


def test_unaligned_memory():
    x = np.zeros(13, np.uint8)[1:].view(i4)
    x[:] = INTS
    same(cltally.scan(x), i8([1, 3, 6]))
    same(cltally.sort(x, descending=True, out=x), i4([3, 2, 1]))


@pytest.mark.parametrize("make", [lambda: np.full(6, 9)[::2], lambda: np.full(3, 9, ">i8")])
def test_out_may_be_strided_or_byte_swapped(make):
    for run, expected in [
        (lambda out: cltally.scan(INTS, out=out), [1, 3, 6]),
        (lambda out: cltally.bincount(i4([2, 2]), out=out), [0, 0, 2]),
        (lambda out: cltally.bincount(i4([2, 2]), out=out, add=True), [9, 9, 11]),
        (lambda out: cltally.select_positions(INTS, "x > 4 || x < 3", out=out), [0, 1, 9]),
    ]:
        out = make()
        run(out)
        assert out.tolist() == expected


def test_out_may_overlap_a_host_input():
    x = np.arange(1, 6, dtype=f4)
    cltally.scan(x[:-1], out=x[1:])
    same(x, f4([1, 1, 3, 6, 10]))


def test_contiguous_arrays_are_not_copied_by_numpy():
    x = np.ones(1 << 20, f4)
    out = np.empty_like(x)
    cltally.scan(x, out=out)
    tracemalloc.start()
    cltally.scan(x, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 10
    assert out[-1] == x.size


def test_a_cpu_reads_and_writes_host_memory_in_place():
    if cltally.current_queue().device.kind != "cpu":
        pytest.skip("other devices have memory of their own")
    x, out = np.zeros(4, i8), np.zeros(4, i8)
    address = cltally.Expression("(long)table", table=x)
    cltally.select(cltally.generate(4, address, i8), "1", out=out)
    assert out[0] == x.ctypes.data


def read_only():
    out = np.zeros(3, i8)
    out.flags.writeable = False
    return out


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: cltally.sum(np.zeros(2, complex)), TypeError, "x: complex128"),
        (lambda: cltally.sum(["a"]), TypeError, "x: "),
        (lambda: cltally.sum(None), TypeError, "x: object"),
        (lambda: cltally.asarray(np.ma.array([1, 2], mask=[0, 1])), TypeError, "mask"),
        (lambda: cltally.sum(INTS, dtype=bool), TypeError, "dtype"),
        (lambda: cltally.sum(f4([1]), dtype=i4), ValueError, "integer total"),
        (lambda: cltally.sum(INTS, precision="quick"), ValueError, "precision: 'quick'"),
        (lambda: cltally.sum(INTS, axis=1), IndexError, "axis 1 is out of bounds"),
        (lambda: cltally.sum(INTS, axis=(0, 0)), ValueError, "axis"),
        (lambda: cltally.sum(INTS, axis=0, out=np.zeros(2, i8)), ValueError, "out: its shape"),
        (lambda: cltally.max(f4([])), ValueError, "no extreme"),
        (lambda: cltally.argmin(cltally.asarray(f4([]))), ValueError, "no extreme"),
        (lambda: cltally.min(np.zeros((2, 0)), axis=1), ValueError, "no extreme"),
        (lambda: cltally.max(cltally.filter(INTS, "x > 4")), ValueError, "no extreme"),
        (lambda: cltally.scan(INTS, out=np.zeros(2, i8)), ValueError, "out: "),
        (lambda: cltally.scan(INTS, out=read_only()), ValueError, "out: it is read-only"),
        (lambda: cltally.scan(INTS, out=[0, 0, 0]), TypeError, "out: "),
        (lambda: cltally.scan(INTS, dtype=i8, out=np.zeros(3, i4)), ValueError, "out: "),
        (lambda: cltally.scan(INTS, initial=0.5), ValueError, "initial: "),
        (lambda: cltally.scan(INTS, op="max", initial=1), ValueError, "initial: "),
        (lambda: cltally.scan(INTS, op="times"), ValueError, "op: 'times'"),
        (lambda: cltally.bincount(f4([1])), TypeError, "index: "),
        (lambda: cltally.bincount(INTS, f4([1])), ValueError, "weights: "),
        (lambda: cltally.bincount(INTS, np.zeros((3, 0))), ValueError, "columns: "),
        (lambda: cltally.bincount(np.zeros((2, 3), i4), np.zeros((3, 2))), ValueError, "weights: its shape"),
        (lambda: cltally.bincount(INTS, bins=-1), ValueError, "bins: -1 is negative"),
        (lambda: cltally.bincount(INTS, bins=2.5), TypeError, "bins: "),
        (lambda: cltally.bincount(INTS, bins=2**60), cltally.DeviceError, "bins: "),
        (lambda: cltally.bincount(INTS, bins=5, out=np.zeros(4, i8)), ValueError, "out"),
        (lambda: cltally.bincount(INTS, add=True), ValueError, "add: "),
        (lambda: cltally.bincount(INTS, base=2), ValueError, "base: "),
        (lambda: cltally.histogram(INTS, "auto"), TypeError, "bins: "),
        (lambda: cltally.histogram(INTS, [2, 1]), ValueError, "edges: "),
        (lambda: cltally.select(INTS, "x <"), cltally.CompileError, '"x <"'),
        (lambda: cltally.select(INTS, INTS), TypeError, "where: "),
        (lambda: cltally.sort_by_key(np.zeros((2, 2)), np.zeros((2, 2))), ValueError, "keys: "),
        (lambda: cltally.Queue("no such device"), cltally.Error, "no such device"),
    ],
)
def test_misuse_raises_what_numpy_would_and_names_the_argument(call, kind, words):
    with pytest.raises(kind) as raised:
        call()
    assert words in str(raised.value)


@pytest.mark.parametrize("bad", [i4(-1), i4(5), np.uint64(2**64 - 1)])
def test_a_bad_index_is_named(place, bad):
    with pytest.raises(IndexError) as raised:
        place.get(cltally.bincount(place.put(np.array([0, bad, bad], bad.dtype)), bins=5))
    error = pickle.loads(pickle.dumps(raised.value))
    assert isinstance(error, ValueError)
    assert (error.position, error.value, str(error)) == (1, int(bad), str(raised.value))


def test_an_output_that_was_being_added_to_survives_a_bad_index(place):
    out = place.put(f4([1, 2]))
    with pytest.raises(IndexError):
        place.get(cltally.bincount(place.put(i4([0, 2])), f4([5, 5]), out=out, add=True))
    same(place.get(out), f4([1, 2]))
    same(place.get(cltally.bincount(i4([0, 1]), f4([5, 5]), out=out, add=True)), f4([6, 7]))
