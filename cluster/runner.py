"""Feed tasks to Ray through a bounded window."""

import logging
import pickle
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from leaguesweep.cluster.session import session
from leaguesweep.cluster.worker import code_digest, work
from leaguesweep.engine.errors import RunError
from leaguesweep.sweeps.store.parts import Part, PartWriter
from leaguesweep.sweeps.tasks import Task

TASKS_A_CPU = 2
SPARE_TASKS = 4  # queued tasks are what makes an autoscaler add nodes
RETRIES = 10
# A task this late gets a twin, which is sooner than Ray finds out about a silent node.
LATE_SECONDS, LATE_FACTOR, MAX_TWINS = 30, 6, 3


@dataclass
class Pending:
    task: Task
    attempts: list[Any]
    sent: float


class RayRunner:
    """Ray starts only once there is work for it. `patience` is how long to wait for a cluster without CPUs."""

    def __init__(self, address: str | None = None, workers: int | None = None, patience: float = 60) -> None:
        self.address, self.limit, self.patience = address, workers, patience
        self.exits, self.started = ExitStack(), False

    def close(self) -> None:
        self.exits.close()

    def workers(self) -> int:
        if not self.started:
            self.exits.enter_context(session(self.address, self.limit))
            self.started = True
        import ray

        start, told = time.monotonic(), False
        while not (cpus := int(ray.cluster_resources().get("CPU", 0))):
            if time.monotonic() - start > self.patience:
                raise RunError(
                    f"the cluster has had no CPUs for {self.patience:g} s. Check with `ray status` that its workers "
                    "have joined, then run the same command again"
                )
            if not told:
                logging.getLogger("leaguesweep").info("Waiting for the cluster to offer CPUs.")
                told = True
            time.sleep(0.5)
        return min(cpus, self.limit or cpus)

    def window(self) -> int:
        workers = self.workers()
        return workers if self.address and self.limit else workers * TASKS_A_CPU + SPARE_TASKS

    def run(self, tasks: Iterable[Task], writer: PartWriter) -> Iterator[tuple[Task, Part]]:
        window, checked = self.window(), time.monotonic()
        import ray

        remote = ray.remote(num_cpus=1, max_retries=RETRIES)(work)
        waiting, slowest = iter(tasks), 0.0
        pending: dict[Any, Pending] = {}

        def send(entry: Pending) -> None:
            attempt = remote.remote(code_digest(), pickle.dumps((entry.task, writer)))
            entry.attempts.append(attempt)
            entry.sent, pending[attempt] = time.monotonic(), entry

        try:
            while True:
                while len(pending) < window and (task := next(waiting, None)):
                    send(Pending(task, [], 0))
                if not pending:
                    return
                for attempt in finished(list(pending)):
                    if entry := pending.get(attempt):
                        part = result_of(attempt)
                        slowest = max(slowest, time.monotonic() - entry.sent)
                        for twin in entry.attempts:
                            del pending[twin]
                            if twin is not attempt:
                                ray.cancel(twin)
                        yield entry.task, part
                if (now := time.monotonic()) > checked + 1:
                    window, checked = self.window(), now
                    for entry in list(pending.values()):
                        allowed = LATE_SECONDS + max(LATE_FACTOR * entry.task.seconds, slowest)
                        if now > entry.sent + allowed and len(entry.attempts) <= MAX_TWINS:
                            send(entry)
        finally:
            if ray.is_initialized():
                for attempt in pending:
                    ray.cancel(attempt)


def finished(attempts: list[Any]) -> list[Any]:
    """All that are done, after waiting up to a second for the first."""
    import ray

    ray.wait(attempts, timeout=1, fetch_local=False)
    return ray.wait(attempts, num_returns=len(attempts), timeout=0)[0]


def result_of(attempt: Any) -> Part:
    import ray

    try:
        part: Part = ray.get(attempt)
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", error)
        if isinstance(cause, RunError):
            raise cause from None
        raise RunError(
            f"a task failed: {str(error).strip()}\nFinished work is kept: the same command resumes"
        ) from None
    return part
