"""What runs on a node."""

import pickle
import socket
from functools import cache
from pathlib import Path

import leaguesweep.engine
import leaguesweep.sweeps
from leaguesweep.engine.errors import RunError
from leaguesweep.engine.kernels.cache import digest_of


@cache
def code_digest() -> str:
    """Of all the source that can change a part."""
    packages = (Path(package.__path__[0]) for package in (leaguesweep.engine, leaguesweep.sweeps))
    return digest_of(source for package in packages for source in package.rglob("*.py"))


def work(driver_code: str, order: bytes) -> bytes:
    """The order stays pickled until the code is known to match, since other code might misread it."""
    if code_digest() != driver_code:
        raise RunError(
            f"the node {socket.gethostname()} has other leaguesweep code ({code_digest()}) than the driver "
            f"({driver_code}), so it computed nothing. Run `ray up` again, to install the same code everywhere"
        )
    from leaguesweep.sweeps.cell_rows import run_task

    task, hand_in = pickle.loads(order)
    return pickle.dumps(hand_in(task, run_task(task)))
