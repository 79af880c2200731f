"""Where work runs, and on how many cores."""

import os
import subprocess
from contextlib import closing

import pytest

from leaguesweep import study
from leaguesweep.cluster.executor import RayExecutor
from leaguesweep.cluster.session import cluster_address
from leaguesweep.sweeps.cores import usable_cores
from support.commands import COMMAND

V1 = "cpu/job/cpu.cfs_"


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "max 100000"}, 128),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/job/step", {"job/cpu.max": "350000 100000", "job/step/cpu.max": "max 100000"}, 4),
        ("0::/outside/the/container", {"cpu.max": "200000 100000"}, 2),
        ("3:cpuset:/\n2:cpu,cpuacct:/job", {f"{V1}quota_us": "600000", f"{V1}period_us": "100000"}, 6),
        ("2:cpu:/job", {f"{V1}quota_us": "-1", f"{V1}period_us": "100000"}, 128),
    ],
)
def test_cores_follow_the_tightest_cgroup(groups, files, cores, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(128))
    for name, text in {"proc/self/cgroup": groups, **{f"sys/fs/cgroup/{k}": v for k, v in files.items()}}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert usable_cores(tmp_path) == cores
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "3")
    assert usable_cores(tmp_path) == min(cores, 3)


def test_a_plan_follows_affinity():
    one = str(min(os.sched_getaffinity(0)))
    assert '"workers": 1,' in subprocess.check_output(
        ["taskset", "-c", one, *COMMAND, "plan", "quick", "--json"], text=True
    )


@pytest.mark.slow
def test_so_does_a_private_ray(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "1")
    with closing(RayExecutor()) as ray:
        assert ray.workers() == 1


@pytest.mark.parametrize(
    ("given", "inherited", "used"),
    [
        (None, "", None),
        (None, "127.0.0.1:1", "127.0.0.1:1"),
        ("auto", "127.0.0.1:1", "127.0.0.1:1"),
        ("127.0.0.1:2", "127.0.0.1:1", "127.0.0.1:2"),
        ("local", "ray://127.0.0.1:1", None),
        ("auto", "http://127.0.0.1:1", "auto"),
        (None, "local", None),
    ],
)
def test_which_address_counts(given, inherited, used, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", inherited)
    assert cluster_address(given) == used


@pytest.mark.parametrize("address", ["ray://127.0.0.1:1", "http://127.0.0.1:1"])
def test_a_client_address_is_refused_with_the_way_that_works(address, monkeypatch, tmp_path):
    monkeypatch.setenv("RAY_ADDRESS", address)
    with pytest.raises(study.InputError, match=r"RAY_ADDRESS: .*ray job submit.*--address local"):
        study.run("quick", tmp_path / "out")
    assert not (tmp_path / "out").exists()
