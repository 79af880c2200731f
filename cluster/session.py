"""Start a private Ray on this machine, or join a cluster."""

import ipaddress
import logging
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

from leaguesweep.engine.errors import RunError

CONNECT_SECONDS = 25
OBJECT_STORE_BYTES = 400_000_000
SOCKET_FOLDER_LENGTH = 20  # a socket's path has 107 bytes, and Ray needs most of them

SPARE_TOKEN = secrets.token_hex(32)  # one for the process, since Ray remembers the first that it sees

# Ray reads its settings when it is imported, and passes them on to the processes that it starts.
PRIVATE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled:",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # or Ray would copy the working folder, results and all
}
LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
# Without these, Ray waits six minutes for a node whose link is cut.
KEEPALIVE = {"RAY_grpc_client_keepalive_time_ms": "20000", "RAY_grpc_client_keepalive_timeout_ms": "20000"}
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@contextmanager
def own_sigterm() -> Iterator[None]:
    """Ray's handler would end the process at once, with a stack dump and the folder still in use."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        with mock.patch("ray._private.utils.set_sigterm_handler"):
            yield
    finally:
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)


def token() -> dict[str, str]:
    """Ray would write one to the home folder, which may be read-only or full. So it gets one in memory."""
    if {"RAY_AUTH_TOKEN", "RAY_AUTH_TOKEN_PATH"} & os.environ.keys():
        return {}
    path = Path.home() / ".ray" / "auth_token"
    with suppress(OSError):
        if path.read_bytes().strip():
            return {}
    return {"RAY_AUTH_TOKEN": SPARE_TOKEN}


@contextmanager
def embedded(workers: int | None) -> Iterator[None]:
    """It listens on loopback only, contacts nothing, and leaves neither processes nor files."""
    usual = tempfile.gettempdir()
    scratch = tempfile.mkdtemp(prefix="ls", dir=usual if len(usual) <= SOCKET_FOLDER_LENGTH else "/tmp")
    with mock.patch.dict(os.environ, {**PRIVATE, **LOOPBACK_ONLY, **ONE_THREAD, "RAY_TMPDIR": scratch, **token()}):
        import ray

        try:
            # Even when switched off, the dashboard starts, and asks metadata addresses which cloud it is on.
            with (
                mock.patch("ray._private.node.Node.start_api_server"),
                mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
                own_sigterm(),
            ):
                ray.init(
                    address="local",
                    num_cpus=workers,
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


def is_loopback(address: str) -> bool:
    host = address.rpartition(":")[0].strip("[]")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def check_reachable(address: str) -> None:
    """In a process of its own, since Ray retries for many minutes and cannot be interrupted."""
    mend = "Check that the cluster is up, that this machine is one of its nodes, and that it has the cluster's token"
    command = [sys.executable, "-m", "ray.scripts.scripts", "health-check", f"--address={address}"]
    try:
        check = subprocess.run(command, capture_output=True, text=True, timeout=CONNECT_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise RunError(f"no Ray cluster answered at {address} within {CONNECT_SECONDS} s. {mend}") from None
    if check.returncode:
        cause = (check.stderr or check.stdout).strip().rpartition("\n")[2]
        raise RunError(f"cannot reach a Ray cluster at {address}: {cause.rstrip('.')}. {mend}")


@contextmanager
def joined(address: str) -> Iterator[None]:
    with mock.patch.dict(os.environ, {**PRIVATE, **KEEPALIVE, **(LOOPBACK_ONLY if is_loopback(address) else {})}):
        check_reachable(address)
        import ray

        try:
            try:
                with own_sigterm():
                    ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
            except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
                raise RunError(f"cannot join the Ray cluster at {address}: {error}") from None
            yield
        finally:
            ray.shutdown()


@contextmanager
def session(address: str | None, workers: int | None) -> Iterator[None]:
    """A program that has started Ray itself keeps its own session."""
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        yield
        return
    if not address and "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ:  # started by `ray job submit`
        address = "auto"
    with joined(address) if address else embedded(workers):
        yield
