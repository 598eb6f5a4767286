"""What the host does through the API, from C, C++ and Python."""

import pytest
from checking import C_HOST, CPP_HOST, check


@pytest.mark.parametrize(
    ("host", "scenario", "result"),
    [
        (C_HOST, "plain", 128),
        (C_HOST, "host-pointer", 128),
        (C_HOST, "mapped-part", 128),
        (C_HOST, "filled", 8),
        (C_HOST, "copied", 128),
        (C_HOST, "probing", 128),
        (C_HOST, "build-fallback", 128),
        (CPP_HOST, "plain", 7),
        (CPP_HOST, "threads", 224),
        (CPP_HOST, "user-event", 7),
        (CPP_HOST, "callback", 1),
        (CPP_HOST, "image", 5),
    ],
)
def test_correct_host_is_not_accused(host, scenario, result):
    outcome = check([host, scenario], "--timeout", "300")
    assert (outcome.status, outcome.found, outcome.output) == (0, [], f"{result}\n"), outcome.report


@pytest.mark.parametrize(
    ("host", "scenario", "expected", "words"),
    [
        (C_HOST, "wide-scalar", "api n", "`int n` was given a value of 8 bytes, but takes 4 bytes"),
        (C_HOST, "argument-unset", "api n", "`int n` was never set"),
        (C_HOST, "extra-argument", "api", "argument 3 was set, but the kernel has only 3 arguments"),
        (C_HOST, "handle-not-address", "api in", "not a live buffer"),
        (C_HOST, "released-early", "api in", "released before the launch"),
        (C_HOST, "other-context", "api", "different contexts"),
        (C_HOST, "null-wait-list", "api", "wait list is null"),
        (C_HOST, "uneven-groups", "api", "does not divide"),
        (C_HOST, "misspelt-kernel", "api", "no kernel named 'twise'; it has: twice"),
        (C_HOST, "no-copy-flag", "api", "no flag says to copy or use it"),
        (C_HOST, "write-too-long", "api", "exceeds buffer size"),
        (C_HOST, "read-too-long", "api out", "exceeds buffer size"),
        (C_HOST, "narrow-query", "api", "the answer takes 8 bytes"),
        (C_HOST, "build-ignored", "build", "kernel void twice("),
        (C_HOST, "write-in-elements", "uninitialized in", "reads in[16] (of 128)"),
        (C_HOST, "copied-too-little", "uninitialized in", "reads in[63] (of 128)"),
        (C_HOST, "still-mapped", "access-flags in", "still mapped"),
        (C_HOST, "mapped-output-short", "unwritten-output out", "out[63]"),
        (C_HOST, "binary-overrun", "out-of-bounds out", "3 | if (get_global_id(0) < n)"),
        (CPP_HOST, "image-half-painted", "uninitialized image", "kernel sample"),
        (CPP_HOST, "second-kernel-races", "race sum", "kernel total, line 3"),
        (CPP_HOST, "linked-overrun", "out-of-bounds out", "2 | p[i] = i;"),
    ],
)
def test_faulty_host_gets_one_finding(host, scenario, expected, words):
    outcome = check([host, scenario])
    found = outcome.found
    if scenario == "binary-overrun":  # It also reads one element that the host never wrote.
        found = [finding for finding in found if finding != "uninitialized in"]
    assert (outcome.status, found) == (1, [expected]), outcome.report
    assert words in outcome.words
