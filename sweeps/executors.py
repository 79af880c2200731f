"""The one way in which tasks are played. The executor here uses threads; `cluster` has the one on Ray."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

import pyarrow as pa

from leaguesweep.engine.kernels.cache import announce_compiling
from leaguesweep.sweeps.cell_rows import run_task
from leaguesweep.sweeps.cores import usable_cores
from leaguesweep.sweeps.overlap import overlapped
from leaguesweep.sweeps.tasks import Job, Task, Work, costs, cut_tasks

MAX_THREADS = 3  # kernels release the interpreter, but the Python between them does not
THREAD_TASK_SECONDS = 0.2  # a running task cannot be interrupted

T = TypeVar("T")
# What becomes of a task's rows. It runs where the task ran, so it and its result must pickle.
HandIn = Callable[[Task, pa.Table], T]
# Called with the work done and the work in all.
Progress = Callable[[float, float], None]


class Executor(Protocol):
    def task_seconds(self, total: float) -> float:
        """How long a task should be, where all take so many processor-seconds. `map` gets those tasks next."""

    def map(self, tasks: Iterable[Task], hand_in: HandIn[T]) -> Iterator[tuple[Task, T]]:
        """Yield each task once, in any order."""


# From the processor-seconds of the work at hand.
ChooseExecutor = Callable[[float], Executor]


class Threads:
    def __init__(self, workers: int | None = None) -> None:
        self.count = min(workers or usable_cores(), MAX_THREADS)

    def task_seconds(self, total: float) -> float:
        return THREAD_TASK_SECONDS

    def map(self, tasks: Iterable[Task], hand_in: HandIn[T]) -> Iterator[tuple[Task, T]]:
        return overlapped(lambda task: (task, hand_in(task, run_task(task))), tasks, self.count)


def as_they_are(task: Task, rows: pa.Table) -> pa.Table:
    return rows


def play(
    works: Sequence[Work], job: Job, choose: ChooseExecutor, hand_in: HandIn[T], progress: Progress | None = None
) -> Generator[T, None, None]:
    """Cut the work into tasks, and yield what each hands in. `progress` counts estimated seconds."""
    if job.engine == "numba":
        announce_compiling()
    seconds = costs(works, job)
    done, total = 0.0, sum(seconds)
    executor = choose(total)
    tasks = cut_tasks(works, seconds, job, executor.task_seconds(total))
    if progress:
        progress(done, total)
    for task, result in executor.map(tasks, hand_in):
        yield result
        done += task.seconds
        if progress:
            progress(done, total)
