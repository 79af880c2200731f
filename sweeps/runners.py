"""A runner turns tasks into parts. This one works in the calling process; `cluster` has the one on Ray."""

from collections.abc import Iterable, Iterator
from typing import Protocol

from leaguesweep.sweeps.parts import run_task
from leaguesweep.sweeps.store.parts import Part, PartWriter
from leaguesweep.sweeps.tasks import Task


class Runner(Protocol):
    def close(self) -> None:
        """Let go of the workers."""

    def workers(self) -> int:
        """How many tasks can run at once."""

    def run(self, tasks: Iterable[Task], writer: PartWriter) -> Iterator[tuple[Task, Part]]:
        """Yield each task once, in any order."""


class InProcess:
    def close(self) -> None:
        """There are no workers."""

    def workers(self) -> int:
        return 1

    def run(self, tasks: Iterable[Task], writer: PartWriter) -> Iterator[tuple[Task, Part]]:
        return ((task, writer.pack(task, run_task(task))) for task in tasks)
