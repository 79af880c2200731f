"""Let SIGTERM end a command as Ctrl-C does, and see that both take."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

SECONDS_BETWEEN_REMINDERS = 0.1


def remind(number: int, frame: object) -> None:
    """Some libraries swallow an interrupt while they load. If it has taken, the command is cleaning up."""
    if not sys.exception():
        raise KeyboardInterrupt


def remind_every(seconds: float) -> None:
    """Or never, with 0. Windows has no such timer."""
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, remind)
        signal.setitimer(signal.ITIMER_REAL, seconds, seconds)


@contextmanager
def stopping_on_signals() -> Iterator[list[int]]:
    """The list gets each signal that comes."""
    received: list[int] = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        remind_every(SECONDS_BETWEEN_REMINDERS)
        raise KeyboardInterrupt

    for number in signal.SIGINT, signal.SIGTERM:
        if signal.getsignal(number) != signal.SIG_IGN:  # as in a shell's background job
            signal.signal(number, stop)
    try:
        yield received
    finally:
        if received:
            remind_every(0)
