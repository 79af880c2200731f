"""Feed tasks to Ray through a bounded window."""

import logging
import pickle
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property

from leaguesweep.cluster.driver import Driver
from leaguesweep.cluster.session import session
from leaguesweep.cluster.worker import code_digest
from leaguesweep.engine.errors import RunError
from leaguesweep.sweeps.executors import HandIn, T
from leaguesweep.sweeps.tasks import Task

# Short enough to lose little to a fault, long enough to keep the parts few.
SHORTEST_TASK, LONGEST_TASK, TASKS_A_WORKER = 0.5, 20.0, 40
IN_FLIGHT_A_CPU = 2
SPARE_TASKS = 4  # queued tasks are what makes an autoscaler add nodes
# A task this late is sent again, which is sooner than Ray finds out about a silent node.
LATE_SECONDS, LATE_FACTOR, MAX_ATTEMPTS = 30, 6, 4

log = logging.getLogger(__name__)


@dataclass
class Pending:
    task: Task
    attempts: list[int] = field(default_factory=list)
    sent: float = 0


class RayExecutor:
    """Ray starts only once there is work for it. `patience` is how long to wait for a cluster without CPUs."""

    def __init__(self, address: str | None = None, workers: int | None = None, patience: float = 60) -> None:
        self.address, self.limit, self.patience = address, workers, patience
        self.exits = ExitStack()

    @cached_property
    def driver(self) -> Driver:
        return self.exits.enter_context(session(self.address, self.limit))

    def close(self) -> None:
        self.exits.close()

    def workers(self) -> int:
        cpus, start = self.driver.cpus(), time.monotonic()
        if not cpus:
            log.info("Waiting for the cluster to offer CPUs.")
        while not cpus:
            if time.monotonic() - start > self.patience:
                raise RunError(
                    f"the cluster has had no CPUs for {self.patience:g} s. Check with `ray status` that its workers "
                    "have joined, then run the same command again"
                )
            time.sleep(0.5)
            cpus = self.driver.cpus()
        return min(cpus, self.limit or cpus)

    def task_seconds(self, total: float) -> float:
        return min(max(total / (TASKS_A_WORKER * self.workers()), SHORTEST_TASK), LONGEST_TASK)

    def window(self) -> int:
        workers = self.workers()
        return workers if self.address and self.limit else workers * IN_FLIGHT_A_CPU + SPARE_TASKS

    def map(self, tasks: Iterable[Task], hand_in: HandIn[T]) -> Iterator[tuple[Task, T]]:
        window, checked = self.window(), time.monotonic()
        waiting, slowest = iter(tasks), 0.0
        pending: dict[int, Pending] = {}

        def send(entry: Pending) -> None:
            attempt = self.driver.submit(code_digest(), pickle.dumps((entry.task, hand_in)))
            entry.attempts.append(attempt)
            entry.sent, pending[attempt] = time.monotonic(), entry

        while True:
            while len(pending) < window and (task := next(waiting, None)):
                send(Pending(task))
            if not pending:
                return
            for attempt, result in self.driver.finished().items():
                if entry := pending.pop(attempt, None):
                    slowest = max(slowest, time.monotonic() - entry.sent)
                    for other in set(entry.attempts) - {attempt}:
                        del pending[other]
                        self.driver.cancel(other)
                    yield entry.task, pickle.loads(result)
            if (now := time.monotonic()) > checked + 1:
                window, checked = self.window(), now
                for entry in list(pending.values()):
                    allowed = LATE_SECONDS + max(LATE_FACTOR * entry.task.seconds, slowest)
                    if now > entry.sent + allowed and len(entry.attempts) < MAX_ATTEMPTS:
                        send(entry)
