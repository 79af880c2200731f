"""Let one run at a time write to a folder."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from leaguesweep.engine.errors import InputError, RunError
from leaguesweep.sweeps.store.locations import STAGING, Location

LOCK = "run.lock"
LEASES = f"{STAGING}/lease-"
RENEW_SECONDS = 2.0
SILENT_RENEWALS = 5
SURE_RENEWALS = 3  # for so many after its last one, a holder knows that nobody has taken over

# Raises a RunError unless the folder is still this run's.
Guard = Callable[[], None]


def unguarded() -> None:
    """A file's lock lasts as long as its process."""


def in_use(location: Location) -> InputError:
    return InputError(f"{location}: another run is writing there. Wait for it to end, or use another --out")


class Lease:
    """S3 has no locks, so each run keeps rewriting an object of its own. One that has stopped changing may be deleted.

    That needs no clocks to agree, and no run ever writes to another's lease.
    """

    def __init__(self, location: Location) -> None:
        self.location, self.name = location, f"{LEASES}{uuid.uuid4().hex}"
        self.renewing, self.is_held, self.is_lost = threading.Lock(), False, False
        self.renewed = time.time()  # unlike the monotonic clock, this one counts a laptop's sleep
        location.put(self.name, uuid.uuid4().bytes)

    @property
    def is_fresh(self) -> bool:
        return abs(time.time() - self.renewed) < SURE_RENEWALS * RENEW_SECONDS

    def rivals(self) -> dict[str, bytes]:
        found = {}
        for name in self.location.names(STAGING):
            if name.startswith(LEASES) and name != self.name:
                with suppress(FileNotFoundError):
                    found[name] = self.location.read(name)
        return found

    def renew(self) -> None:
        with self.renewing:
            begun = time.time()
            self.is_lost = self.is_lost or not self.location.exists(self.name)
            if not self.is_lost:
                self.location.put(self.name, uuid.uuid4().bytes)
                # A stall between those two steps would bring a deleted lease back.
                self.is_lost = self.is_held and not self.is_fresh and bool(self.rivals())
            if not self.is_lost:
                self.renewed = begun

    def check(self) -> None:
        if not self.is_fresh:
            self.renew()
        if self.is_lost:
            raise RunError(
                f"{self.location}: this run stalled, and another has taken the folder over. Finished work is kept: "
                "once that has ended, the same command resumes"
            )

    def take(self) -> None:
        if seen := self.rivals():
            logging.getLogger("leaguesweep").info("Checking whether the run that last wrote here is still alive.")
        for _ in range(SILENT_RENEWALS):
            if seen:
                time.sleep(RENEW_SECONDS)
                before, seen = seen, self.rivals()
                if seen.items() - before.items():
                    raise in_use(self.location)
        self.check()
        for name in seen:
            self.location.delete(name)
        self.is_held = True


@contextmanager
def leased(location: Location) -> Iterator[Guard]:
    lease, done = Lease(location), threading.Event()

    def keep_renewing() -> None:
        while not (done.wait(RENEW_SECONDS) or lease.is_lost):
            with suppress(OSError):  # the run's own writes report a store that is down
                lease.renew()

    renewer = threading.Thread(target=keep_renewing, daemon=True)
    renewer.start()
    try:
        lease.take()
        yield lease.check
    finally:
        done.set()
        renewer.join()
        with suppress(OSError):
            location.delete(lease.name)


@contextmanager
def sole_writer(location: Location) -> Iterator[Guard]:
    if not location.is_local:
        with leased(location) as guard:
            yield guard
        return
    location.make_folder("")
    try:
        held = FileLock(location.path(LOCK)).acquire(blocking=False)
    except Timeout:
        raise in_use(location) from None
    with held:
        yield unguarded
