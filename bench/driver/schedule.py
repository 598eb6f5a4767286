"""The cells that a choice of rows, peers and tunings calls for."""

from dataclasses import dataclass

from .bars import Bar, Row
from .oracle import reuse_order
from .roster import DETERMINISTIC, peer_of
from .tasks import Cell, Entrant


@dataclass(frozen=True)
class Schedule:
    rows: list[Row]
    peers: list[str]
    deterministic: bool
    path: str
    tunings: list[str | None]
    max_size: int | None

    def our_cell(self, row: Row, tuning: str | None) -> Cell:
        entrant = Entrant("cltally", row.path or self.path, tuning)
        return Cell(row.task.capped(self.max_size), entrant, row.queued)

    def peer_cells(self, row: Row, bar: Bar) -> list[Cell]:
        task = bar.task_for(row.task.capped(self.max_size))
        return [Cell(task, Entrant(name), row.queued) for name in bar.peers if self._takes_part(name)]

    def _takes_part(self, name: str) -> bool:
        return peer_of(name) in self.peers and (self.deterministic or name != DETERMINISTIC)

    def cells(self) -> list[Cell]:
        """Each distinct cell once, with those that share data together."""
        cells = []
        for row in self.rows:
            cells += [self.our_cell(row, tuning) for tuning in self.tunings]
            cells += [cell for bar in row.bars for cell in self.peer_cells(row, bar)]
        return sorted(dict.fromkeys(cells), key=lambda cell: reuse_order(cell.task))
