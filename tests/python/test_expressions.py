"""What Python adds to the core's reading of expressions, booleans and absent elements."""

import cltally
import numpy as np
import pytest


def test_an_expression_is_not_cut_down_to_its_input():
    assert cltally.asarray(cltally.transform(np.int32([1, 3]), "x * 0.5")).get().tolist() == [0.5, 1.5]
    assert cltally.transform(np.uint8([200]), "x * x").dtype == np.int32
    assert cltally.transform(np.uint8([200]), cltally.Expression("x * k", k=0.5)).dtype == np.float64
    assert (
        cltally.transform([1], cltally.Expression("table[x]", table=np.float32([1, 2]))).dtype == np.float32
    )
    assert cltally.transform(np.zeros(1, [("a", "i1"), ("b", "u1")]), "x.b").dtype == np.uint8
    assert cltally.zip({"a": [True], "b": [False]}, "a || b").dtype == bool
    assert cltally.zip({"a": np.float32([1]), "b": np.float32([2])}, "a * b * 0.5").dtype == np.float32


def test_only_a_python_float_takes_the_type_beside_it():
    x = np.float32([0.1, 0.2, 0.3])
    for least in (0.1, np.float64(0.1)):
        found = cltally.select(x, cltally.Expression("x > least", least=least))
        assert len(found) == (2 if type(least) is float else 3)


def test_any_byte_but_zero_is_one_true():
    mask = np.uint8([255, 0, 1, 2]).view(bool)
    assert cltally.sum(mask) == 3
    assert cltally.sort(mask).view("u1").tolist() == [0, 1, 1, 1]
    records = mask.view([("first", "?"), ("second", "?")])
    assert cltally.sum(cltally.transform(records, "x.first + x.second")) == 3


def test_no_value_is_made_up_for_an_absent_element():
    present = cltally.filter(np.array([3, np.nan, 1]), "!isnan(x)")
    out = np.full(3, 9.0)
    assert cltally.sort(present).tolist() == cltally.sort(present, out=out).tolist() == [1, 3]
    assert out.tolist() == [1, 3, 9]
    assert cltally.select(present, np.ones(3, bool)).tolist() == [3, 1]
    with pytest.raises(cltally.UsageError, match="absent"):
        cltally.asarray(present)


def test_a_bad_index_reaches_every_view_and_finish():
    with cltally.Queue():
        table, index = cltally.zeros((2, 3), "i8"), cltally.asarray(np.int32([0, 1, 7]))
        cltally.bincount(index, out=table[1], add=True)
        with pytest.raises(cltally.BadIndexError):
            cltally.finish()
        with pytest.raises(cltally.BadIndexError):
            table.get()
        assert not table.get().any()
