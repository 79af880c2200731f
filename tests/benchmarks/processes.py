"""Measure whole runs."""

import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil

from leaguesweep.cluster.executor import RayExecutor
from leaguesweep.study.analyze import analyzed
from leaguesweep.study.run import run_on
from leaguesweep.sweeps.loading import load_sweep
from leaguesweep.sweeps.store.locations import Location
from support.commands import ROOT

# Not the benchmarks' own environment: pyarrow would load the rivals' pandas into every process.
PYTHON = ROOT / ".venv/bin/python"
COMMAND = [PYTHON, "-m", "leaguesweep.cli"]


def watched(command):
    """Wall seconds, and the peak memory in MB of the process itself and of it with all its children."""
    start, own, everything = time.perf_counter(), 0, 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            status = Path(f"/proc/{process.pid}/status").read_text()
            own = max(own, int(status.partition("VmHWM:")[2].split()[0]) * 1024)
            everything = max(
                everything, sum(p.memory_full_info().pss for p in [process, *process.children(recursive=True)])
            )
            process.wait(2)
        except (psutil.Error, OSError, IndexError):
            continue
    assert process.returncode == 0
    return time.perf_counter() - start, own / 1e6, everything / 1e6


def command(*arguments):
    return watched([*COMMAND, *arguments])


class Timed:
    """Hands rows in, and appends to `log` when the worker opened its order and when it had played it."""

    def __init__(self, log, hand_in):
        self.log, self.hand_in = log, hand_in

    def __setstate__(self, state):
        self.__dict__.update(state, start=time.time())

    def __call__(self, task, rows):
        with Path(self.log).open("a") as file:
            print(self.start, time.time(), file=file)
        return self.hand_in(task, rows)


def logged_run(log, sweep, out, workers, seasons):
    """A real run on Ray."""

    class Logging(RayExecutor):
        def map(self, tasks, hand_in):
            return super().map(tasks, Timed(log, hand_in))

    with closing(Logging(workers=workers)) as ray:
        played = run_on(lambda seconds: ray, load_sweep(sweep, seasons=seasons), Location.of(out), "numba")
    analyzed(*played)


def playing_times(folder, sweep, workers, seasons):
    """What `watched` gives, and each task's (start, end)."""
    log = Path(folder, "tasks.log")
    measured = watched([PYTHON, "-m", "benchmarks.processes", log, sweep, Path(folder, "out"), workers, seasons])
    return measured, [tuple(map(float, line.split())) for line in log.read_text().splitlines()]


if __name__ == "__main__":
    from benchmarks import processes  # by its own name, under which the workers find `Timed`

    processes.logged_run(*sys.argv[1:4], workers=int(sys.argv[4]), seasons=int(sys.argv[5]))
