"""Order among commands, and between commands and the host."""

import pytest
from checking import PROGRAM, WAITS_HOST, check
from measure import run


@pytest.mark.parametrize(
    ("scenario", "output"),
    [
        ("queues-finished", "1"),
        ("queues-event", "1"),
        ("queues-marker", "1"),
        ("queues-polled", "1"),
        ("halves-apart", "1"),
        ("unordered-event", "2"),
        ("unordered-barrier", "2"),
        ("read-awaited", "0 1"),  # The result appears only with the wait.
        ("read-relayed", "0 2"),
        ("write-finished", "3"),
        ("map-finished", "1"),
        ("many-released", "150"),
    ],
)
def test_any_kind_of_wait_will_do(scenario, output, engine):
    outcome = check([WAITS_HOST, scenario], *engine)
    assert (outcome.status, outcome.found, outcome.output) == (0, [], output + "\n"), outcome.report


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        (
            "queues-flushed",
            "clEnqueueReadBuffer on queue 2 reads a (bytes 0 to 255) while launch 1 of kernel bump on",
        ),
        ("queues-flushed", "in the wait list of clEnqueueReadBuffer, or call clFinish on queue 1"),
        ("halves-overlap", "(bytes 128 to 131)"),
        ("unordered-plain", "or call clEnqueueBarrierWithWaitList"),
        ("unordered-marker", "launch 2 of kernel bump writes a"),
        ("read-other-queue", "never waits for a non-blocking clEnqueueReadBuffer of a"),
        ("read-changed", "changes or frees the result"),
        ("write-reused", "changes or frees the source of a non-blocking clEnqueueWriteBuffer"),
        ("write-freed", "changes or frees the source"),
        ("map-unawaited", "never waits for a non-blocking clEnqueueMapBuffer"),
    ],
)
def test_missing_wait_is_one_error(scenario, words, engine):
    outcome = check([WAITS_HOST, scenario], *engine)
    assert (outcome.status, [finding["kind"] for finding in outcome.findings]) == (1, ["missing-wait"])
    assert words in outcome.words


def test_stack_leads_to_the_hosts_line():
    (finding,) = check([WAITS_HOST, "queues-flushed"]).findings
    assert any("waits_host.c:" in frame for frame in finding["stack"])
    assert finding["stack"][-1].startswith("main at ")


def test_pile_of_events_is_a_warning_unless_strict():
    outcome = check([WAITS_HOST, "many-kept"])
    assert (outcome.status, outcome.found) == (0, ["leak"])
    assert "events from clEnqueueFillBuffer" in outcome.report and "152 objects" in outcome.report
    assert check([WAITS_HOST, "many-kept"], "--strict").status == 1


@pytest.mark.parametrize("scenario", ["many-released", "many-unordered"])
def test_memory_does_not_grow_with_commands(scenario):
    def peak_mebibytes(commands):
        return run([PROGRAM, "check", "--", WAITS_HOST, scenario, str(commands)])[1]

    assert peak_mebibytes(100_000) < peak_mebibytes(100) + 3
