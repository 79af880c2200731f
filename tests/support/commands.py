"""Call the product as users do."""

import subprocess
import sys
from pathlib import Path

from leaguesweep.study.running import run_on
from leaguesweep.sweeps.grid import load_sweep
from leaguesweep.sweeps.runners import InProcess
from leaguesweep.sweeps.store.locations import Location

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "leaguesweep.cli"]


def leaguesweep(*arguments, code=0, **options):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=280, **options)
    assert done.returncode == code, done.stderr
    assert "Traceback" not in done.stderr
    return done


def run_here(sweep, folder, engine="numba", runner=None, **overrides):
    """`study.run`, without the seconds that Ray takes to start."""
    return run_on(runner or InProcess(), load_sweep(sweep, **overrides), Location.of(folder), engine)


class InterruptedAt(InProcess):
    """Ctrl-C, as soon as the run reaches this season."""

    def __init__(self, season):
        self.season = season

    def run(self, tasks, writer):
        for task, part in super().run(tasks, writer):
            if task.span.start >= self.season:
                raise KeyboardInterrupt
            yield task, part
