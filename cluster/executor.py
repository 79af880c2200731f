"""Feed tasks to Ray through a bounded window."""

import logging
import math
import pickle
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from leaguesweep.cluster.driver import Driver
from leaguesweep.cluster.session import caller_has_a_session, session
from leaguesweep.cluster.worker import code_digest
from leaguesweep.engine.errors import RunError
from leaguesweep.sweeps.executors import HandIn, T
from leaguesweep.sweeps.tasks import Task

# Short enough to lose little to a fault, long enough to keep the parts few.
SHORTEST_TASK, LONGEST_TASK, TASKS_A_WORKER = 0.5, 20.0, 40
IN_FLIGHT_A_CPU, SPARE_TASKS = 2, 4
MOST_CPUS_ASKED_FOR = 2000  # which one driver can feed with the longest tasks, even in S3
# A task this late is sent again, which is sooner than Ray finds out about a silent node.
LATE_SECONDS, LATE_FACTOR, MAX_ATTEMPTS = 30, 6, 4

log = logging.getLogger(__name__)


@dataclass
class Pending:
    """It is taken to have `started` when its latest attempt came to the front of the queue."""

    task: Task
    attempts: list[int] = field(default_factory=list)
    started: float = math.inf


class RayExecutor:
    """Ray starts only once there is work for it. `patience` is how long to wait for a cluster without CPUs."""

    def __init__(self, address: str | None = None, workers: int | None = None, patience: float = 600) -> None:
        self.address, self.limit, self.patience = address, workers, patience
        self.is_shared = bool(address) or caller_has_a_session()
        self.exits, self.wanted = ExitStack(), 0
        self.without_cpus_since: float | None = None

    @cached_property
    def driver(self) -> Driver:
        return self.exits.enter_context(session(self.address, self.limit))

    def close(self) -> None:
        self.exits.close()

    def workers(self) -> int:
        """Those that there are now, which may be none for a while."""
        cpus, now = self.driver.cpus(), time.monotonic()
        if cpus:
            self.without_cpus_since = None
        elif self.without_cpus_since is None:
            self.without_cpus_since = now
            log.info("Waiting for the cluster to offer CPUs.")
        elif now - self.without_cpus_since > self.patience:
            raise RunError(
                f"the cluster has had no CPUs for {self.patience:g} s. Check with `ray status` that its workers "
                "can join, then run the same command again"
            )
        return min(cpus, self.limit or cpus)

    def task_seconds(self, total: float) -> float:
        """Also asks for the CPUs that the work can use: one for each of the longest tasks."""
        if self.is_shared:
            self.wanted = min(math.ceil(total / LONGEST_TASK), self.limit or MOST_CPUS_ASKED_FOR)
            self.driver.ask_for(self.wanted)
        return min(max(total / (TASKS_A_WORKER * max(self.workers(), 1)), SHORTEST_TASK), LONGEST_TASK)

    def window(self, workers: int) -> int:
        """Ray's newer autoscaler ignores a request that it cannot meet in full, but it grows for queued tasks."""
        if self.is_shared and self.limit:
            return self.limit
        return max(workers * IN_FLIGHT_A_CPU + SPARE_TASKS, self.wanted)

    def map(self, tasks: Iterable[Task], hand_in: HandIn[T]) -> Iterator[tuple[Task, T]]:
        workers, checked = self.workers(), time.monotonic()
        waiting, slowest = iter(tasks), 0.0
        pending: dict[int, Pending] = {}  # by attempt, in the order sent

        def send(entry: Pending) -> None:
            attempt = self.driver.submit(code_digest(), pickle.dumps((entry.task, hand_in)))
            entry.attempts.append(attempt)
            entry.started, pending[attempt] = math.inf, entry

        while True:
            while len(pending) < self.window(workers) and (task := next(waiting, None)):
                send(Pending(task))
            if not pending:
                return
            for attempt, result in self.driver.finished().items():
                if entry := pending.pop(attempt, None):
                    slowest = max(slowest, time.monotonic() - entry.started)
                    for other in set(entry.attempts) - {attempt}:
                        del pending[other]
                        self.driver.cancel(other)
                    yield entry.task, pickle.loads(result)
            if (now := time.monotonic()) > checked + 1:
                workers, checked = self.workers(), now
                latest = (entry for attempt, entry in pending.items() if attempt == entry.attempts[-1])
                for entry in list(islice(latest, workers * IN_FLIGHT_A_CPU)):
                    entry.started = min(entry.started, now)
                    allowed = LATE_SECONDS + max(LATE_FACTOR * entry.task.seconds, slowest)
                    if now > entry.started + allowed and len(entry.attempts) < MAX_ATTEMPTS:
                        send(entry)
