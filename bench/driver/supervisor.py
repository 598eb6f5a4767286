"""Keeps a worker process alive, and turns its errors, crashes and hangs into failed cells."""

import multiprocessing
import os
import signal
from collections import Counter
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from .tasks import Cell, Entrant, Measurement
from .worker import Settings, Worker

# Importing PyTorch from a cold disk is slow.
OPENING_SECONDS = 120
# After this many crashes or hangs in one job, a contestant is spared the rest of it.
MOST_LOSSES = 2


class WorkerError(Exception):
    pass


def _serve(connection: Connection, settings: Settings) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    worker = None
    with suppress(EOFError):
        while True:
            method, argument = connection.recv()
            try:
                worker = worker or Worker(settings)
                connection.send((None, getattr(worker, method)(argument)))
            except Exception as error:  # noqa: BLE001 - whatever a library raises belongs in the table
                connection.send((str(error) or type(error).__name__, None))
    # Several drivers' exit handlers in one process are best not run.
    os._exit(0)


class Supervisor:
    def __init__(self, settings: Settings, timeout: float) -> None:
        self._settings = settings
        self._timeout = timeout
        self._child: tuple[BaseProcess, Connection] | None = None
        self._opened: set[Entrant] = set()
        self._unopenable: dict[Entrant, str] = {}
        self._losses: Counter[tuple[Entrant, str, str]] = Counter()
        self.descriptions: dict[Entrant, dict[str, str]] = {}

    def open(self, entrant: Entrant) -> dict[str, str]:
        """Returns the contestant's description, or raises WorkerError."""
        if entrant in self._unopenable:
            raise WorkerError(self._unopenable[entrant])
        if entrant not in self._opened:
            try:
                self.descriptions[entrant] = self._ask(
                    "describe", entrant, max(OPENING_SECONDS, self._timeout)
                )
            except WorkerError as error:
                self._unopenable[entrant] = str(error)
                raise
            self._opened.add(entrant)
        return self.descriptions[entrant]

    def measure(self, cell: Cell) -> Measurement:
        job = (cell.entrant, cell.task.job, cell.task.type)
        if self._losses[job] >= MOST_LOSSES:
            return Measurement(error="skipped after repeated crashes")
        try:
            self.open(cell.entrant)
            measurement: Measurement = self._ask("measure", cell, self._timeout)
        except WorkerError as error:
            if cell.entrant not in self._unopenable and not self._survived(cell.entrant):
                self._losses[job] += 1
            return Measurement(error=str(error))
        return measurement

    def _survived(self, entrant: Entrant) -> bool:
        """Stops the worker if the device no longer answers: a GPU fault spoils its whole process."""
        if self._child:
            try:
                self._ask("probe", entrant, self._timeout)
            except WorkerError:
                self.stop()
        return self._child is not None

    def _ask(self, method: str, argument: object, timeout: float) -> Any:
        process, connection = self._child or self._start()
        try:
            connection.send((method, argument))
            if not connection.poll(timeout):
                self.stop()
                raise WorkerError(f"no answer in {timeout:g} s")
            error, answer = connection.recv()
        except (EOFError, OSError):
            process.join(1)
            self.stop()
            raise WorkerError(f"crashed with status {process.exitcode}") from None
        if error is not None:
            raise WorkerError(error)
        return answer

    def _start(self) -> tuple[BaseProcess, Connection]:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, self._settings))
        process.start()
        theirs.close()
        self._child = (process, ours)
        return self._child

    def stop(self) -> None:
        if self._child:
            process, connection = self._child
            self._child = None
            self._opened.clear()
            connection.close()
            # An idle worker leaves by itself; a hung one does not.
            process.join(0.5)
            process.kill()
            process.join(10)
