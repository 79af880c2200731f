"""Call the product as users do."""

import subprocess
import sys
import time
from pathlib import Path

from leaguesweep.study.analyze import analyzed
from leaguesweep.study.run import run_on
from leaguesweep.sweeps.executors import Threads
from leaguesweep.sweeps.loading import load_sweep
from leaguesweep.sweeps.store.locations import Location

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "leaguesweep.cli"]


def leaguesweep(*arguments, code=0, **options):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=280, **options)
    assert done.returncode == code, done.stderr
    assert "Traceback" not in done.stderr
    return done


def run_here(sweep, folder, engine="numba", executor=None, **overrides):
    """`study.run` on one thread, however large the work, and on tasks of some seconds at the most."""
    loaded = load_sweep(sweep, **overrides)
    return analyzed(*run_on(lambda seconds: executor or OneThread(), loaded, Location.of(folder), engine))


class OneThread(Threads):
    def __init__(self):
        super().__init__(workers=1)

    def task_seconds(self, total):
        return 0.5


class InterruptedAt(OneThread):
    """Ctrl-C, as soon as the run reaches this season."""

    def __init__(self, season):
        super().__init__()
        self.season = season

    def map(self, tasks, hand_in):
        for task, part in super().map(tasks, hand_in):
            if task.span.start >= self.season:
                raise KeyboardInterrupt
            yield task, part


def first_attempt_hangs(marker, hand_in, task, rows):
    if not marker.exists():
        marker.touch()
        time.sleep(250)
    return hand_in(task, rows)
