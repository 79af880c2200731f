"""Choose where tasks run."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from numbers import Integral
from typing import get_args

from leaguesweep.cluster.executor import RayExecutor
from leaguesweep.cluster.session import caller_has_a_session, cluster_address
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.kernels import Engine
from leaguesweep.sweeps.executors import ChooseExecutor, Executor, Threads

MAX_WORKERS = 4096
RAY_FROM_SECONDS = 10  # of estimated processor time. Ray takes about five to start


def check_options(workers: int | None, engine: str) -> None:
    if workers is not None and not (isinstance(workers, Integral) and 1 <= int(workers) <= MAX_WORKERS):
        raise InputError(f"workers: {workers!r} cannot be used. It must be from 1 to {MAX_WORKERS}")
    if engine not in get_args(Engine):
        raise InputError(f"engine: '{engine}' is unknown. Use numba or numpy")


@contextmanager
def executors(address: str | None, workers: int | None, wait: float) -> Iterator[ChooseExecutor]:
    """Threads, until the work so far has been worth starting Ray for. Where there is a cluster, Ray at once."""
    given, address = address, cluster_address(address)
    on_cluster, seconds_so_far = bool(address) or caller_has_a_session(), 0.0
    if address and not given and not caller_has_a_session():
        logging.getLogger(__name__).info("Using the Ray cluster at %s. --address local would run here.", address)
    with closing(RayExecutor(address, workers, wait)) as ray:

        def choose(seconds: float) -> Executor:
            nonlocal seconds_so_far
            seconds_so_far += seconds
            return ray if on_cluster or seconds_so_far >= RAY_FROM_SECONDS else Threads(workers)

        yield choose
