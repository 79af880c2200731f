"""This checkout beside release 0.1.0, each installed as a user would have it, with bytecode."""

import datetime
import os
import subprocess
import tempfile
from functools import cache, partial
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.timing import interleaved, seconds
from support.commands import ROOT
from support.matches import legs_of, text_of

RELEASE = "ceef1f9"
ONE_CORE = """
from benchmarks.timing import match_timer
play = match_timer({"format": "2RR"}, 100_000)
print(sorted(play() for _ in range(5))[2] * 132e-9 * 100_000)
"""
SECOND_COMPARE = """
import time
from leaguesweep import study
def compare(seed):
    start = time.perf_counter()
    comparison = study.compare(["2RR", "3RR+(1RR/1RR)"], seasons=1000, seed=seed)
    comparison.cells, comparison.differences
    return time.perf_counter() - start
print(sorted([compare(seed) for seed in range(6)][1:])[2])
"""


@cache
def installations():
    """The source and the environment of the release, and of this checkout."""
    released = ROOT / ".venv/released-source"
    if not released.exists():
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, released], check=True)
    subprocess.run(["git", "-C", released, "checkout", "--quiet", "--detach", RELEASE], check=True)
    both = (released, ROOT / ".venv/released"), (ROOT, ROOT / ".venv/present")
    for source, environment in both:
        python, settings = ROOT / ".venv/bin/python", {**os.environ, "UV_PROJECT_ENVIRONMENT": str(environment)}
        sync = [ROOT / ".venv/bin/uv", "sync", "--quiet", "--frozen", "--no-dev", "--compile-bytecode"]
        subprocess.run([*sync, "--python", python], cwd=source, env=settings, check=True)
        subprocess.run([python, "-m", "compileall", "-q", *source.glob("[a-z]*/")], check=True)
    return both


def write_league(path, teams):
    random, clubs = np.random.default_rng(teams), [f"Club {number}" for number in range(teams)]
    ratings, rows = dict(zip(clubs, random.normal(0, 0.25, (teams, 2)), strict=True)), []
    for number, pairs in enumerate(legs_of(clubs, 2)):
        day = datetime.date(2020, 8, 1) + datetime.timedelta(number * (150 // teams))
        for host, guest in pairs:
            rates = np.exp([0.4 + ratings[host][0] - ratings[guest][1], 0.1 + ratings[guest][0] - ratings[host][1]])
            rows.append((day, host, guest, *random.poisson(rates)))
    path.write_text(text_of(rows))


def timer(source, environment, folder, arguments):
    """Seconds for a command, in which {} is a new number each time; or those that a script prints."""
    numbers = count()

    def run(*command):
        settings = {**os.environ, "PYTHONPATH": str(source / "tests")}
        return subprocess.run(command, cwd=folder, env=settings, check=True, capture_output=True).stdout

    if isinstance(arguments, str):
        return lambda: float(run(environment / "bin/python", "-c", arguments))

    def command():
        number = next(numbers)
        return seconds(partial(run, environment / "bin/leaguesweep", *(word.format(number) for word in arguments)))

    return command


def side_by_side():
    """For each work: how many times as fast it is, the least that it should be, and both times."""
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, name) for name in ("released", "present")]
        for folder, installation in zip(folders, installations(), strict=True):
            folder.mkdir()
            for teams in 20, 128:
                write_league(folder / f"{teams}.csv", teams)
            timer(*installation, folder, ["run", "quick", "--out", "stored"])()  # which also compiles the kernels
        for work, least, pairs, arguments in [
            ("A whole `paper` run", 1.5, 3, ["run", "paper", "--out", "paper-{}"]),
            ("A whole `full` run", 1.5, 1, ["run", "full", "--out", "full-{}"]),
            ("2RR on one core, 100,000 seasons", 1.4, 7, ONE_CORE),
            ("`run quick`", 3, 7, ["run", "quick", "--out", "quick-{}"]),
            ("A second small `study.compare`", 3, 7, SECOND_COMPARE),
            ("`compare`", 1.3, 7, ["compare", "2RR", "3RR+(1RR/1RR)", "--seasons", "1000"]),
            ("`fit`", 1.3, 7, ["fit", "20.csv"]),
            ("`table`", 1.3, 7, ["table", "20.csv", "--format", "2RR"]),
            ("`sql`", 1.3, 7, ["sql", "stored", "SELECT format, kendall_tau FROM cells"]),
            ("`backtest` at 128 teams", 3, 3, ["backtest", "128.csv"]),
        ]:
            timers = (timer(*own, folder, arguments) for own, folder in zip(installations(), folders, strict=True))
            yield work, least, *interleaved(*timers, pairs)
