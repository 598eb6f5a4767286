"""Times and verifies cells. It runs in a child process, which may crash or hang without ending the run."""

from dataclasses import dataclass
from pathlib import Path
from statistics import median

from .contestant import Trial
from .oracle import Oracle
from .roster import DETERMINISTIC, STAND_INS, Roster
from .tasks import Cell, Entrant, Measurement

QUEUED_CALLS = 100
FEWEST_SAMPLES = 5
MOST_SAMPLES = 5000
WARM_UP_SHARE = 0.3


@dataclass(frozen=True)
class Settings:
    build: Path
    device: str
    # Roughly how long each cell is sampled.
    seconds: float
    # Times the very first call, and no other.
    first_call: bool = False


def _sample(trial: Trial, calls: int, seconds: float) -> list[float]:
    def samples_in(duration: float, per_call: float) -> int:
        return min(int(duration / max(per_call * calls, 1e-9)), MOST_SAMPLES)

    # The first call compiles kernels and allocates scratch; the next ones raise the device's clocks.
    trial.time(1, 1)
    warm_up = trial.time(calls, 1)
    warm_up += trial.time(calls, samples_in(WARM_UP_SHARE * seconds, warm_up[0]))
    return trial.time(calls, max(samples_in(seconds, median(warm_up)), FEWEST_SAMPLES))


class Worker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._oracle = Oracle(settings.build)
        self._roster = Roster(settings.build, settings.device)

    def describe(self, entrant: Entrant) -> dict[str, str]:
        facts = self._roster[entrant].describe()
        return {key: value for key, value in facts.items() if key != "handle"}

    def probe(self, entrant: Entrant) -> None:
        self._roster[entrant].probe()

    def measure(self, cell: Cell) -> Measurement:
        task = cell.task
        calls = QUEUED_CALLS if cell.queued else 1
        trial = self._roster[cell.entrant].prepare(task, self._oracle.inputs(task))
        try:
            once = self._settings.first_call or cell.entrant.name == DETERMINISTIC
            times = [] if once else _sample(trial, calls, self._settings.seconds)
            # The result that is verified comes after all the others, so it shows stale state between calls.
            trial.poison()
            last = trial.time(calls, 1)
            times = sorted(times or last)
            exact = cell.entrant.name in ("cltally", *STAND_INS) and task.exact
            fault = self._oracle.fault_in(trial, task, 0 if exact else task.tolerance)
            return Measurement(
                median_seconds=median(times),
                quartile_seconds=(times[len(times) // 4], times[len(times) * 3 // 4]),
                samples=len(times),
                scratch_bytes=trial.scratch_bytes(),
                error=fault and f"wrong: {fault}",
            )
        finally:
            trial.release()
