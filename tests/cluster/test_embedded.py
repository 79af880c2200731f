"""The real Ray, on this machine."""

import ipaddress
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import psutil
import pytest
from polars.testing import assert_frame_equal

from leaguesweep import study
from leaguesweep.cluster import executor, session, worker
from leaguesweep.cluster.executor import RayExecutor
from leaguesweep.study.execution import executors
from leaguesweep.sweeps.executors import Threads
from support.commands import COMMAND, ROOT, first_attempt_hangs, leaguesweep, run_here
from support.hosts import wait_until


def on_ray(sweep, folder, workers):
    with closing(RayExecutor(workers=workers)) as ray:
        return run_here(sweep, folder, executor=ray)


@pytest.mark.slow
def test_threads_and_ray_with_any_number_of_workers_give_the_same_cells(tmp_path):
    done = leaguesweep("run", "quick", "--workers", 1, cwd=tmp_path)
    assert done.stdout.splitlines()[4].split()[:3] == ["3RR+(1RR/1RR)", "38", "228"]
    one = study.open_results(tmp_path / "results/quick").table("cells")
    assert_frame_equal(study.run("quick", tmp_path / "threads", workers=3).table("cells"), one, check_exact=True)
    assert_frame_equal(on_ray("quick", tmp_path / "ray", workers=3).table("cells"), one, check_exact=True)


def test_ray_starts_only_once_the_work_is_worth_it_or_there_is_an_address():
    quick, paper = (study.plan(name, workers=1).seconds for name in ("quick", "paper"))
    with executors(None, None, 60) as choose:
        assert [type(choose(seconds)) for seconds in (quick, 1, 9, 1)] == [Threads, Threads, RayExecutor, RayExecutor]
    with executors(None, None, 60) as choose, executors("auto", None, 60) as with_address:
        assert type(choose(paper)) is type(with_address(0.1)) is RayExecutor


CALLER = """
import os, signal, sys, threading
from concurrent.futures import ThreadPoolExecutor
from leaguesweep import study
from leaguesweep.study import execution

execution.RAY_FROM_SECONDS = 0
state = lambda: (signal.getsignal(signal.SIGTERM), signal.getsignal(signal.SIGINT), sys.excepthook, dict(os.environ))
signal.signal(signal.SIGTERM, print)
study.Results
before = state()

def run(name):
    progress = lambda done, total: os.environ.update(SET_MEANWHILE="1")
    return study.run({"seasons": 100, "grid": {"format": "1RR"}}, name, workers=1, progress=progress).table("cells")

with ThreadPoolExecutor() as pool:
    other = pool.submit(run, "b")
    assert run("a").equals(other.result())
assert os.environ.pop("SET_MEANWHILE") and state() == before, (state(), before)
assert not {"ray", "unittest.mock"} & sys.modules.keys()
"""


@pytest.mark.slow
def test_runs_on_ray_from_two_threads_leave_their_caller_alone(tmp_path):
    subprocess.run([sys.executable, "-c", CALLER], cwd=tmp_path, check=True)


@pytest.mark.slow
def test_a_killed_caller_leaves_no_process(tmp_path):
    run = psutil.Popen([*COMMAND, "run", "paper", "--out", tmp_path], stderr=subprocess.DEVNULL)
    try:
        wait_until(lambda: any(tmp_path.glob("data/*/*/*")), 200, "the first part")
        family = run.children(recursive=True)
    finally:
        run.kill()
        run.wait()
    assert len(family) > 3
    wait_until(lambda: not any(map(is_running, family)), 30, "Ray's processes to end")


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
def test_ray_stays_on_loopback_and_ctrl_c_leaves_work_but_no_process(tmp_path):
    command = [*COMMAND, "run", "paper", "--out", tmp_path / "out"]
    run = subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        wait_until(lambda: any(tmp_path.glob("out/data/*/*/*")), 200, "the first part")
        family = [psutil.Process(run.pid), *psutil.Process(run.pid).children(recursive=True)]
        ends = [
            end for process in family for link in process.net_connections() for end in (link.laddr, link.raddr) if end
        ]
        commands = [" ".join(process.cmdline()) for process in family]
    finally:
        run.send_signal(signal.SIGINT)
    assert "the same command resumes" in run.communicate(timeout=60)[1]
    assert run.returncode == 130
    assert ends
    assert all(ipaddress.ip_address(end.ip.removeprefix("::ffff:")).is_loopback for end in ends)
    assert not any("dashboard/dashboard.py" in command for command in commands)
    wait_until(lambda: not any(map(is_running, family)), 20, "Ray's processes to end")
    assert study.status(tmp_path / "out").seasons_done > 0


def test_an_address_that_does_not_answer(monkeypatch, tmp_path):
    monkeypatch.setattr(session, "CONNECT_SECONDS", 3)
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        pytest.raises(study.RunError, match="no Ray cluster answered"),
    ):
        study.run("quick", tmp_path, address=f"127.0.0.1:{silent.getsockname()[1]}")


OWN_SESSION = """
import os, pytest
from leaguesweep import study
from leaguesweep.cluster import driver, session

os.environ |= session.settings_for(None)
with driver.embedded(workers=0), pytest.raises(study.RunError, match="no CPUs for 1 s"):
    study.run("quick", "out", wait=1)
"""


@pytest.mark.slow
def test_the_callers_own_session_is_used_and_one_without_cpus_is_named(tmp_path):
    subprocess.run([sys.executable, "-c", OWN_SESSION], cwd=tmp_path, check=True)


@pytest.mark.slow
def test_a_late_task_is_sent_again_and_counts_once(monkeypatch, tmp_path):
    class Hanging(RayExecutor):
        def map(self, tasks, hand_in):
            return super().map(tasks, partial(first_attempt_hangs, tmp_path / "stuck", hand_in))

    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))
    monkeypatch.setattr(executor, "LATE_SECONDS", 5)
    with closing(Hanging(workers=2)) as ray:
        results = run_here({"seasons": 100, "grid": {"format": "1RR"}}, tmp_path / "out", executor=ray)
    assert (results.table("cells")["seasons"].item(), study.status(tmp_path / "out").parts) == (100, 1)
    assert (tmp_path / "stuck").exists()


@pytest.mark.slow
def test_an_attempt_that_was_given_up_fails_in_silence(capfd):
    with closing(RayExecutor(workers=1)) as ray:
        given_up = ray.driver.submit("another digest", b"")
        time.sleep(5)  # asking whether it has failed would fetch its error
        ray.driver.cancel(given_up)
        ray.driver.cpus()
    assert capfd.readouterr().err == ""


def test_a_worker_refuses_before_it_reads_the_task():
    with pytest.raises(study.RunError, match="other leaguesweep code"):
        worker.work("another digest", b"not even a pickle")
