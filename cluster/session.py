"""Reach Ray: a private one on this machine, a cluster, or the session that the caller has begun."""

import ipaddress
import os
import pickle
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, cast

from leaguesweep.cluster.driver import Driver
from leaguesweep.engine.errors import InputError, RunError

CONNECT_SECONDS = 25
SHUTDOWN_SECONDS = 60
STACK_FRAME = re.compile(r"\[0x[0-9a-f]+\]|StackTrace")

# Ray reads its settings when it is imported, and passes them on to the processes that it starts.
PRIVATE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled:",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # or Ray would copy the working folder, results and all
    "RAY_IGNORE_UNHANDLED_ERRORS": "1",  # of the attempts that we gave up: one that is cancelled may end in any error
    "RAY_DEFAULT_PYTHON_VERSION_MATCH_LEVEL": "minor",
}
LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
# Without these, Ray waits six minutes for a node whose link is cut.
KEEPALIVE = {"RAY_grpc_client_keepalive_time_ms": "20000", "RAY_grpc_client_keepalive_timeout_ms": "20000"}
TOKEN_SETTINGS = {"RAY_AUTH_MODE", "RAY_AUTH_TOKEN", "RAY_AUTH_TOKEN_PATH"}
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def is_loopback(address: str) -> bool:
    host = address.rpartition(":")[0].strip("[]")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def check_reachable(address: str, environment: dict[str, str]) -> None:
    """In a process of its own, since Ray retries for many minutes and cannot be interrupted."""
    mend = (
        "Check that the cluster is up, that this machine is one of its nodes, and that it has the cluster's token, in "
        "~/.ray/auth_token or RAY_AUTH_TOKEN"
    )
    command = [sys.executable, "-m", "ray.scripts.scripts", "health-check", f"--address={address}"]
    try:
        check = subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=CONNECT_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise RunError(f"no Ray cluster answered at {address} within {CONNECT_SECONDS} s. {mend}") from None
    if check.returncode:
        lines = (check.stderr or check.stdout).splitlines()
        cause = next((line for line in reversed(lines) if line.strip() and not STACK_FRAME.search(line)), "it refused")
        raise RunError(f"cannot reach a Ray cluster at {address}: {cause.rstrip('.')}. {mend}")


def settings_for(address: str | None) -> dict[str, str]:
    if not address:
        return {**PRIVATE, **LOOPBACK_ONLY, **ONE_THREAD}
    # Without a token Ray would abort, even where the cluster asks for none. One that does ask still refuses.
    has_token = TOKEN_SETTINGS & os.environ.keys() or Path("~/.ray/auth_token").expanduser().exists()
    mode = {} if has_token else {"RAY_AUTH_MODE": "disabled"}
    return {**PRIVATE, **KEEPALIVE, **mode, **(LOOPBACK_ONLY if is_loopback(address) else {})}


class DriverProcess:
    """Passes each call on to the `Driver` at the other end of two pipes."""

    def __init__(self, calls: IO[bytes], replies: IO[bytes]) -> None:
        self.calls, self.replies = calls, replies

    def send(self, message: object) -> None:
        with suppress(BrokenPipeError):  # its last reply says why
            pickle.dump(message, self.calls)
            self.calls.flush()

    def __getattr__(self, method: str) -> Callable[..., Any]:
        def call(*arguments: object) -> Any:
            self.send((method, arguments))
            try:
                reply = pickle.load(self.replies)
            except (EOFError, pickle.UnpicklingError):
                raise RunError("Ray has stopped. Finished work is kept: the same command resumes") from None
            if isinstance(reply, RunError):
                raise reply
            return reply

        return call


@contextmanager
def driver_process(address: str | None, workers: int | None) -> Iterator[Driver]:
    environment = {**os.environ, **settings_for(address)}
    environment.pop("RAY_ADDRESS", None)  # Ray would let it stand for "auto"
    if address:
        check_reachable(address, environment)
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "leaguesweep.cluster.driver"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
        start_new_session=True,  # Ctrl-C is ours to handle
    )
    assert process.stdin and process.stdout  # noqa: PT018
    try:
        driver = DriverProcess(process.stdin, process.stdout)
        driver.send((address, workers))
        yield cast(Driver, driver)
    finally:
        for pipe in process.stdin, process.stdout:
            with suppress(OSError):
                pipe.close()
        try:
            process.wait(SHUTDOWN_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()


def caller_has_a_session() -> bool:
    return "ray" in sys.modules and bool(sys.modules["ray"].is_initialized())


def is_ray_job() -> bool:
    """Whether `ray job submit` started this process."""
    return "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ


def cluster_address(given: str | None) -> str | None:
    """The one given, or else RAY_ADDRESS, or that of the Ray job. None for this machine."""
    inherited = os.environ.get("RAY_ADDRESS", "").strip()
    address, source = (
        (given, "address")
        if given and not (given == "auto" and inherited not in ("", "local"))
        else (inherited, "RAY_ADDRESS")
    )
    if "://" in address and not caller_has_a_session():
        if given == "auto" or is_ray_job():  # on a node, where the variable is for `ray job`
            return "auto"
        raise InputError(
            f"{source}: a {address.partition('://')[0]}:// address cannot be used, since the driver must run on one of "
            "the cluster's nodes. Run there with --address auto, or send it there: `leaguesweep cluster init`, then "
            "`ray job submit --address DASHBOARD_URL --working-dir . -- python sweep.py SWEEP`. To run on this "
            "machine, give --address local"
        )
    return None if address == "local" else address or ("auto" if is_ray_job() else None)


@contextmanager
def session(address: str | None, workers: int | None) -> Iterator[Driver]:
    if caller_has_a_session():
        with closing(Driver()) as own:
            yield own
    else:
        with driver_process(address, workers) as driver:
            yield driver
