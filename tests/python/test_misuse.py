"""Slips that NumPy's shapes and masks invite: each is refused, by the name that Python gives the argument."""

import pickle

import cltally
import numpy as np
import pytest
from exact import same

i4, f4 = np.int32, np.float32
INTS = i4([1, 2, 3])
WIDE = np.arange(6, dtype=i4).reshape(2, 3)
TALL = WIDE.T
MASK = np.array([False, False, True])
EDGES = [0, 3, 6]


@pytest.mark.parametrize(
    "run",
    [
        lambda out: cltally.bincount([0, 1], f4(WIDE), out=out),
        lambda out: cltally.bincount([0, 1], f4(WIDE), out=out, add=True),
        lambda out: cltally.scatter([0, 1], f4(WIDE), "max", out=out),
        lambda out: cltally.Plan([0, 1])(f4(WIDE), out=out),
        lambda out: cltally.histogram([0, 1], 2, weights=f4(WIDE), out=out),
        lambda out: cltally.histogramdd([INTS, INTS], (2, 3), weights=f4(INTS), out=out),
        lambda out: cltally.col2im(f4(WIDE), (2, 3), 1, out=out),
    ],
)
def test_a_transposed_out_is_refused_and_left_alone(run, place):
    out = place.put(np.full((3, 2), 9, f4))
    with pytest.raises(cltally.UsageError, match=r"^out: its shape is \(3, 2\)"):
        run(out)
    same(place.get(out), np.full((3, 2), 9, f4))


def test_bins_may_have_any_shape_ahead_of_their_rows():
    for shape in [(6,), (2, 3), (1, 2, 3)]:
        same(cltally.bincount([0, 1], f4(WIDE), out=np.empty(shape, f4)), f4(WIDE).reshape(shape))
    same(cltally.bincount(range(6), f4(range(6)), out=np.empty((3, 2), f4)), f4(range(6)).reshape(3, 2))


@pytest.mark.parametrize(
    ("named", "run"),
    [
        ("where", lambda: cltally.select(WIDE, TALL > 2)),
        ("columns", lambda: cltally.select(WIDE, "x > 2", columns=[TALL])),
        ("columns", lambda: cltally.unique(WIDE, columns=[TALL])),
        ("b", lambda: cltally.zip({"a": WIDE, "b": TALL}, "a + b")),
        ("values", lambda: cltally.reduce_by_key(WIDE, TALL)),
        ("values", lambda: cltally.scan_by_key(WIDE, TALL)),
        ("sample", lambda: cltally.histogramdd([WIDE, TALL], [EDGES, EDGES])),
        ("coefficients", lambda: cltally.Plan(WIDE, coefficients=f4(TALL))),
        ("weights", lambda: cltally.bincount(WIDE, TALL)),
        ("weights", lambda: cltally.BincountAccumulator(6, i4).add(WIDE, TALL)),
        ("weights", lambda: cltally.BincountAccumulator(6, i4, columns=3).add([0, 1], TALL)),
        ("coordinates", lambda: cltally.HistogramAccumulator(EDGES, EDGES).add(WIDE, TALL)),
    ],
)
def test_a_transposed_operand_is_refused(named, run):
    with pytest.raises(cltally.UsageError, match=f"^{named}: its shape"):
        run()


def test_a_flat_operand_pairs_with_any_shape():
    same(cltally.select(WIDE, WIDE.ravel() > 2), i4([3, 4, 5]))
    same(cltally.select(i4([]), []), i4([]))


@pytest.mark.parametrize(
    ("named", "run"),
    [
        ("rows", lambda: cltally.bincount(INTS, rows=MASK)),
        ("rows", lambda: cltally.scatter(INTS, INTS, "max", rows=MASK)),
        ("ids", lambda: cltally.gather(INTS, MASK)),
        ("offsets", lambda: cltally.reduce_segments([1], MASK)),
    ],
)
def test_a_mask_is_not_taken_for_positions(named, run):
    with pytest.raises(TypeError, match=f"^{named}: .*select_positions"):
        run()


@pytest.mark.parametrize(
    ("words", "run"),
    [
        ("^dtype: ", lambda: cltally.sum([1.5], dtype=int)),
        ("^out: .* but x has 3", lambda: cltally.scan(INTS, out=np.empty(2, i4))),
        ("^out: ", lambda: cltally.select(INTS, "x > 1", out=np.empty(3, f4))),
        ("^out: ", lambda: cltally.run_length_encode(INTS, out=(np.empty(3, f4), None))),
        ("^out: .* but x has 3", lambda: cltally.sort(INTS, out=np.empty(2, i4))),
        ("^out: ", lambda: cltally.sort_by_key(INTS, INTS, out=(np.empty(2, i4), np.empty(3, i4)))),
        ("^columns: .* but x has 3", lambda: cltally.select(INTS, "x > 1", columns=[INTS[1:]])),
        ("^columns: ", lambda: cltally.select(INTS, "x > 1", columns=INTS)),
        ("^where: it has 2 elements, but x has 3", lambda: cltally.select(INTS, MASK[1:])),
        ("^where: .*OpenCL C", lambda: cltally.select(INTS, lambda x: x > 1)),
        ("^x: ", lambda: cltally.histogram([np.nan])),
        ("^windows: ", lambda: cltally.col2im(INTS, 2, 1)),
        ("^keys: .* but values has 3", lambda: cltally.reduce_by_key(INTS[1:], INTS)),
        ("^text: ", lambda: cltally.Operator(None, 0)),
        ("^key: ", lambda: cltally.asarray(WIDE)[0, 0.5]),
        ("^other: ", lambda: cltally.SumAccumulator(f4).merge(3)),
        (
            "holds float32, but the accumulator takes float64$",
            lambda: cltally.SumAccumulator("f8").add(f4([1])),
        ),
        ("of int32 must be a float, not uint8", lambda: cltally.mean(INTS, dtype="u1")),
        ("but long has 3", lambda: cltally.sum(cltally.zip({"long": INTS, "lat": INTS[1:]}, "lat"))),
    ],
)
def test_errors_name_pythons_arguments(words, run):
    with pytest.raises((cltally.UsageError, TypeError), match=words):
        run()


@pytest.mark.parametrize(
    ("text", "advice"),
    [("x > 1 and x < 3", "&&"), ("x ** 2 > 1", "pow"), ("abs(x) > 1", "fabs"), ("x % 2 == 0", "fmod")],
)
def test_a_habit_from_python_gets_advice(text, advice):
    with pytest.raises(cltally.CompileError, match=f"does not compile: [^/<]*In OpenCL C, write .*{advice}"):
        cltally.select(f4(INTS), text)


def test_an_identity_may_be_any_python_number():
    same(cltally.reduce(MASK[:0], cltally.Operator("a && b", True)), np.True_)
    assert np.isnan(cltally.reduce(f4([]), cltally.Operator("fmax(a, b)", np.nan)))


def test_lengths_may_be_an_array():
    assert cltally.empty(i4([2, 3])).shape == cltally.zeros(i4([2, 3])).shape == (2, 3)
    same(cltally.col2im(f4(WIDE), i4([2, 3]), i4([1, 1])), f4(WIDE)[None])


def test_a_total_on_the_device_compares_and_formats_as_a_number():
    total = cltally.sum(cltally.asarray(f4(INTS)))
    assert 5 < total <= 6 and not total < 6 and total >= 6
    assert f"{total:.2f}" == "6.00"


def test_a_listed_device_can_be_opened():
    device = cltally.current_queue().device
    assert cltally.Queue(device).device == device


def test_pickles_hold_no_private_name():
    for stored in (cltally.UsageError("x"), cltally.highest(INTS), cltally.devices()[0]):
        assert b"cltally._" not in pickle.dumps(stored)
