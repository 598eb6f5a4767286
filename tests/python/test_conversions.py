"""No conversion on the way in changes a value or drops a mask."""

import cltally
import numpy as np
import pytest
from exact import same

MASKED = np.ma.array([1, 2, 1e20], mask=[0, 0, 1])


class Foreign:
    """Another library's array, with the attributes given."""

    def __init__(self, array, **attributes):
        self.array = array
        vars(self).update(attributes)

    def __array__(self, dtype=None, copy=None):
        return self.array


LOSSY = [
    ("mask", [MASKED, MASKED]),
    ("mask", ([1.0, np.ma.masked],)),
    ("nulls", Foreign(np.array([1, np.nan]), dtype="Int64")),
    ("nulls", [Foreign(np.array([1, np.nan]), type="int8")]),
    ("rounded", Foreign(np.array([[2.0**60, 0.5]]), dtypes=["int64", "float64"])),
    ("no 64-bit type", [2**63 + 1, -1]),
    ("no 64-bit type", [2**64, 1]),
    ("cannot hold", [2**53 + 1, 0.5]),
    ("cannot hold", [np.int64([2**53 + 1]), [0.5]]),
]


@pytest.mark.parametrize(
    "data", [Foreign(MASKED), Foreign(MASKED.data, __dask_graph__=None, compute=lambda: MASKED)]
)
def test_a_hidden_mask_is_honoured_or_refused(data):
    assert cltally.sum(data) == 3
    with pytest.raises(TypeError, match="mask"):
        cltally.asarray(data)


@pytest.mark.parametrize(("cause", "data"), LOSSY)
def test_every_way_in_refuses_a_loss(cause, data):
    for call in (
        cltally.sum,
        cltally.scan,
        cltally.sort,
        cltally.asarray,
        cltally.SumAccumulator("f8").add,
        lambda x: cltally.transform(x, "x"),
        lambda x: cltally.bincount([0, 0], x),
        lambda x: cltally.histogram([1], x),
        lambda x: cltally.dot(x, x),
    ):
        with pytest.raises(TypeError, match=cause):
            call(data)


def test_what_loses_nothing_is_taken():
    same(cltally.asarray([np.uint64(2**60 + 1), -1]).get(), np.int64([2**60 + 1, -1]))
    same(cltally.asarray([2**63 + 1, 1]).get(), np.uint64([2**63 + 1, 1]))
    same(cltally.asarray([2**60, 0.5, 1e300]).get(), [2.0**60, 0.5, 1e300])
    same(cltally.asarray([MASKED[:2]]).get(), [[1.0, 2.0]])
    same(cltally.asarray([2**53 + 1, -1], "f8").get(), [2.0**53, -1.0])


def test_single_values_and_outs():
    pair = cltally.struct("Pair", [("n", "i4"), ("v", "f4")])
    for cause, call in (
        ("mask", lambda: cltally.scan([1.0], initial=np.ma.masked)),
        ("mask", lambda: cltally.asarray([MASKED], "f4")),
        ("mask", lambda: cltally.scan([1.0, 2, 3], out=MASKED.copy())),
        ("64 bits", lambda: cltally.scan([1], initial=-(2**63) - 1)),
        ("64 bits", lambda: cltally.Expression("x > n", n=2**64 + 1)),
        ("field n", lambda: cltally.reduce(np.zeros(1, pair), cltally.Operator("b", 0), initial=(1.5, 2))),
        ("cannot hold", lambda: cltally.SumAccumulator("f4").add([2**24 + 1])),
        ("range of float32", lambda: cltally.SumAccumulator("f4").add([1e300])),
        ("range of int8", lambda: cltally.SumAccumulator("i1").add([np.array([300])])),
    ):
        with pytest.raises((TypeError, OverflowError, cltally.UsageError), match=cause):
            call()


def test_a_dot_product_of_mixed_dtypes_rounds_no_integer(place):
    halves = place.put(np.float64([0.5, -0.5, 0]))
    exact = np.int64([2**62 + 2**10, 2**62, -(2**63)])
    same(place.get(cltally.dot(place.put(exact), halves)), 512.0)
    for a, b in (
        (np.int64([2**62 + 2**9, 0, 0]), halves),
        (np.int64([-(2**53) - 1, 0, 0]), halves),
        (np.uint64([2**60 + 1, 2**60]), place.put(np.int64([1, -1]))),
    ):
        with pytest.raises(cltally.UsageError, match=r"^a: .* round"):
            place.get(cltally.dot(place.put(a), b))
