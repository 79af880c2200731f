"""The few things that we ask of Ray, and a process of their own to do them in.

Ray takes over signals, hooks and settings of the process that starts it, and allows one session there. So unless
the caller has a session already, `python -m leaguesweep.cluster.driver` holds it, and answers calls on its pipes.
It ends when they close, however its caller ended.
"""

import logging
import os
import pickle
import secrets
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from typing import Any

from leaguesweep.cluster.worker import work
from leaguesweep.engine.errors import InputError, RunError
from leaguesweep.sweeps.cores import usable_cores

RETRIES = 10
OBJECT_STORE_BYTES = 400_000_000
SOCKET_FOLDER_LENGTH = 20  # a socket's path has 107 bytes, and Ray needs most of them


class Driver:
    """For a session that has begun. Attempts at a task are known by their numbers."""

    def __init__(self) -> None:
        import ray

        self.ray, self.numbers = ray, count()
        self.remote = ray.remote(num_cpus=1, max_retries=RETRIES)(work)
        self.running: dict[int, Any] = {}
        self.asked_for = 0

    def cpus(self) -> int:
        return int(self.ray.cluster_resources().get("CPU", 0))

    def ask_for(self, cpus: int) -> None:
        """An autoscaler keeps so many until it is told otherwise."""
        from ray.autoscaler.sdk import request_resources

        if cpus != self.asked_for:
            request_resources(num_cpus=cpus)
        self.asked_for = cpus

    def submit(self, code: str, order: bytes) -> int:
        number = next(self.numbers)
        self.running[number] = self.remote.remote(code, order)
        return number

    def finished(self) -> dict[int, bytes]:
        """The results of all that are done, after waiting up to a second for the first."""
        numbers = {attempt: number for number, attempt in self.running.items()}
        self.ray.wait(list(numbers), timeout=1, fetch_local=False)
        done, _ = self.ray.wait(list(numbers), num_returns=len(numbers), timeout=0)
        return {numbers[attempt]: self.result_of(self.running.pop(numbers[attempt])) for attempt in done}

    def result_of(self, attempt: Any) -> bytes:
        try:
            result: bytes = self.ray.get(attempt)
        except self.ray.exceptions.RayError as error:
            if isinstance(cause := getattr(error, "cause", error), RunError | InputError):
                raise RunError(str(cause)) from None
            raise RunError(
                f"a task failed: {str(error).strip()}\nFinished work is kept: the same command resumes"
            ) from None
        return result

    def cancel(self, number: int) -> None:
        if attempt := self.running.pop(number, None):
            self.ray.cancel(attempt)

    def close(self) -> None:
        """Let go of all tasks and nodes."""
        if self.ray.is_initialized():
            self.ask_for(0)
            for number in list(self.running):
                self.cancel(number)


def socket_folder() -> str:
    """The usual temporary folder, unless its path is too long for a socket's. Windows has no such sockets."""
    usual = tempfile.gettempdir()
    return "/tmp" if len(usual) > SOCKET_FOLDER_LENGTH and os.name == "posix" and os.access("/tmp", os.W_OK) else usual


def leave_out(*processes: str) -> None:
    """Of Ray's. Even when switched off, its api_server starts, and asks metadata addresses which cloud it is on."""
    from ray._private.node import Node

    for process in processes:
        setattr(Node, f"start_{process}", lambda *arguments, **options: None)


@contextmanager
def embedded(workers: int | None) -> Iterator[None]:
    """It listens on loopback only, contacts nothing, and leaves neither processes nor files."""
    scratch = tempfile.mkdtemp(prefix="ls", dir=socket_folder())
    # Given a token, Ray writes none to the home folder.
    os.environ |= {"RAY_TMPDIR": scratch, "RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    import ray

    leave_out("api_server", "monitor", "log_monitor")  # nothing here scales, and nobody reads the logs
    try:
        ray.init(
            address="local",
            num_cpus=usable_cores() if workers is None else workers,
            num_gpus=0,
            include_dashboard=False,
            object_store_memory=OBJECT_STORE_BYTES,
            logging_level=logging.ERROR,
            log_to_driver=False,
        )
        yield
    finally:
        ray.shutdown(wait_for_processes=True)
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def joined(address: str) -> Iterator[None]:
    import ray

    try:
        ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
        # A scheduler ends the head too. Ray's handlers would print that as a crash, and then wait for the head.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        yield
    finally:
        ray.shutdown()


def serve() -> None:
    """The first message is the address and the workers. Each later one is a method of `Driver` and its arguments."""
    calls, replies = sys.stdin.buffer, os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # or what Ray prints would pass for a reply

    def reply(value: object) -> None:
        pickle.dump(value, replies)
        replies.flush()

    address, workers = pickle.load(calls)
    try:
        with (
            joined(address) if address else embedded(workers),
            closing(Driver()) as driver,
            suppress(EOFError, BrokenPipeError),
        ):
            while True:
                method, arguments = pickle.load(calls)
                reply(getattr(driver, method)(*arguments))
    except Exception as error:
        where = f"the Ray cluster at {address}" if address else "Ray on this machine"
        with suppress(BrokenPipeError):
            reply(error if isinstance(error, RunError) else RunError(f"cannot use {where}: {error}"))
    with suppress(BrokenPipeError):
        replies.close()


if __name__ == "__main__":
    serve()
