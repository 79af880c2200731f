"""Let one run at a time write to a folder."""

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from leaguesweep.engine.errors import InputError
from leaguesweep.sweeps.store.locations import Location

LOCK = "run.lock"
RENEW_SECONDS = 2.0
SILENT_RENEWALS = 5


def in_use(location: Location) -> InputError:
    return InputError(f"{location}: another run is writing there. Wait for it to end, or use another --out")


@contextmanager
def sole_writer(location: Location) -> Iterator[None]:
    if not location.is_local:
        with lease(location):
            yield
        return
    location.make_folder("")
    try:
        held = FileLock(location.path(LOCK)).acquire(blocking=False)
    except Timeout:
        raise in_use(location) from None
    with held:
        yield


@contextmanager
def lease(location: Location) -> Iterator[None]:
    """S3 has no locks, so the holder keeps rewriting an object, and one that has stopped changing is free.

    That needs no clocks to agree. Should two runs ever both hold it, the store still counts a season once.
    """

    def holder() -> bytes:
        return location.read(LOCK) if location.exists(LOCK) else b""

    if seen := holder():
        logging.getLogger("leaguesweep").info("Checking whether the run that last wrote here is still alive.")
        for _ in range(SILENT_RENEWALS):
            time.sleep(RENEW_SECONDS)
            if holder() not in (seen, b""):
                raise in_use(location)
    claim = uuid.uuid4().bytes
    location.put(LOCK, claim)
    time.sleep(RENEW_SECONDS / 2)
    if holder() != claim:
        raise in_use(location)

    done = threading.Event()

    def renew() -> None:
        while not done.wait(RENEW_SECONDS):
            with suppress(OSError):  # the run's own writes report a store that is down
                location.put(LOCK, uuid.uuid4().bytes)

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        done.set()
        renewer.join()
        location.delete(LOCK)
