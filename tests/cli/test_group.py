"""median, and group with its keys of text."""

import csv
import io

import numpy as np
import pytest
from program import column, failure, output


def grouped(text, *options, keys="key", values="x"):
    return output("group", f"-:{keys}", "--values", f"-:{values}", *options, stdin=text)


def table(rows):
    text = io.StringIO()
    csv.writer(text).writerows([("key", "x"), *rows])
    return text.getvalue()


def test_median():
    assert output("median", "-", stdin=column([9.5, 1, 4, 2])) == ["3"]
    assert output("median", "-", "--skip-empty", stdin="1.5\nNA\n1e308\n1.7e308\n") == ["1e+308"]
    assert "no median" in failure(1, "median", "-")


def test_each_word_gets_a_line_in_order():
    text = "key,x\nsun,0.1\nNone,4\nrain,1e100\nsun,0.2\nrain,1\nrain,-1e100\n"
    assert grouped(text) == ["None,4", "rain,1", "sun,0.30000000000000004"]
    assert grouped(text, "--op", "count,max") == ["None,1,4", "rain,3,1e+100", "sun,2,0.2"]
    assert grouped(text, keys=1, values=2) == grouped(text)


def test_an_accent_is_the_same_however_it_is_composed():
    assert grouped("key,x\ncaf\u00e9,1.5\nCafe,2\ncafe\u0301,4\n") == ["Cafe,2", "caf\u00e9,5.5"]


def test_numbers_keep_their_spelling_and_come_in_their_order():
    assert grouped("key,x\n10,1.5\n00501,2\n-3,3\n9,4\n") == ["-3,3", "9,4", "10,1.5", "00501,2"]
    assert grouped("key;x\n10,5;1,5\n9,5;2\n") == ['"9,5",2', '"10,5",1.5']


def test_two_spellings_of_a_number_need_a_decision():
    text = "key,x\n1.1,1.5\n1.10,2\n"
    message = failure(1, "group", "-:key", "--values", "-:x", stdin=text)
    assert "line 3" in message
    assert "--keys" in message
    assert grouped(text, "--keys", "numbers") == ["1.1,3.5"]
    assert grouped(text, "--keys", "text") == ["1.1,1.5", "1.10,2"]


def test_empty_keys_and_values_are_skipped_only_on_request():
    text = "key,x\n1,1.5\n,2\nNA,3\n1,\n1,4\n"
    assert "--skip-empty" in failure(1, "group", "-:key", "--values", "-:x", stdin=text)
    assert grouped(text, "--skip-empty") == ["1,5.5"]


def test_keys_stay_text_in_a_spreadsheet(tmp_path):
    formulas = ["=1+1", "+44 20", "-a", "-1+1", "@SUM(A1)", '=HYPERLINK("x","y")', "'=1+1", "\uff1d1"]
    plain = ["a,b", 'say "hi"', "two\nlines", "a;=1", "-5", "O'Neil", "Zürich"]
    grouped(table((key, 0.5) for key in formulas + plain), "-o", tmp_path / "out.csv")
    with open(tmp_path / "out.csv", newline="", encoding="utf-8") as file:
        rows = list(csv.reader(file))
    assert sorted(rows) == sorted([key, "0.5"] for key in ["'" + each for each in formulas] + plain)
    assert '"a;=1"' in (tmp_path / "out.csv").read_text(encoding="utf-8")


@pytest.fixture
def values(tmp_path):
    np.save(tmp_path / "x.npy", [1.5, 2, 4])
    return tmp_path / "x.npy"


def test_keys_in_a_file_of_their_own(tmp_path, values):
    np.save(tmp_path / "keys.npy", np.uint64([2**63, 3, 2**63]))
    assert output("group", tmp_path / "keys.npy", "--values", values) == ["3,2", f"{2**63},5.5"]
    assert output("group", "-", "--values", values, stdin="b\na\nb\n") == ["a,2", "b,5.5"]
    assert output("group", "-:sky", "--values", values, stdin="sky\nb\na\nb\n") == ["a,2", "b,5.5"]
    assert "FILE:NAME" in failure(2, "group", "-", "--values", values, stdin="sky\nb\na\nb\n")


def test_misuse_is_refused(tmp_path, values):
    assert "--op" in failure(2, "group", values, "--values", values, "--op", "mode")
    assert ".csv" in failure(2, "group", values, "--values", values, "-o", tmp_path / "out.npy")
