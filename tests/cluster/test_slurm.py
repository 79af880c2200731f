"""Clusters that others start, on the test hosts: by Debian's Slurm, and by hand."""

import pytest

from leaguesweep import study
from support.hosts import ADDRESSES, SHARED, SWEEP, assert_same_cells, wait_until

pytestmark = pytest.mark.hosts

CONFIG = """
ClusterName=test
SlurmctldHost=client
AuthType=auth/none
CredType=cred/none
SlurmUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
StateSaveLocation=/mnt/slurm
SlurmdSpoolDir=/mnt/slurm
SlurmctldLogFile=/mnt/slurm.log
SlurmdLogFile=/mnt/slurm.log
MailProg=/bin/true
KillWait=5
NodeName=one,two CPUs=8 RealMemory=8000
PartitionName=all Nodes=ALL Default=YES
"""
SUBMIT = f"cd {SHARED}; sbatch --parsable --cpus-per-task=1 --mem=4G sweep.sbatch mine.toml --out 'my results'"


def state_of(network, job):
    return network.client.run(f"squeue --states=all --noheader --format=%T --jobs={job}").strip()


def test_a_job_plays_on_its_own_cores_and_resumes_after_the_time_limit(network, expected):
    client, nodes, folder = network.client, (network.one, network.two), network.shared / "my results"
    (network.shared / "slurm.conf").write_text(CONFIG)
    (network.shared / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1")  # the hosts have none to detect, or to use
    (network.shared / "mine.toml").write_text(SWEEP)
    for host, daemon in (client, "slurmctld"), *((node, "slurmd") for node in nodes):
        host.run(f"mkdir /mnt/slurm; {daemon}")
    client.run(f"leaguesweep cluster init --slurm {SHARED}")

    job = int(client.run(SUBMIT))
    wait_until(
        lambda: any(folder.glob("data/*/*/*")) and all(node.processes("ray::work") for node in nodes), 120, "tasks"
    )
    (driver,) = network.one.processes("leaguesweep.cluster.driver")
    driver.suspend()  # so that it cannot finish in time
    for node in nodes:
        (raylet,) = node.processes("raylet --")
        assert ",CPU,1," in " ".join(raylet.cmdline())
        assert not node.processes("dashboard/dashboard.py")
    address = next(word for word in network.one.processes("slurm_node")[0].cmdline() if ADDRESSES["one"] in word)
    assert "token" in client.run(f"RAY_AUTH_MODE=disabled ray health-check --address {address}", succeeds=False).lower()
    client.run(f"scontrol update job {job} EndTime=now")
    wait_until(lambda: state_of(network, job) == "TIMEOUT", 120, "the time limit")
    farewell = (network.shared / f"slurm-{job}.out").read_text()
    assert "Submit it again" in farewell
    assert "SIGTERM" not in farewell
    kept = set(folder.glob("data/*/*/*"))
    assert not study.status(folder).complete

    job = int(client.run(SUBMIT))
    wait_until(lambda: state_of(network, job) in ("COMPLETED", "FAILED"), 200, "the second job")
    assert state_of(network, job) == "COMPLETED", (network.shared / f"slurm-{job}.out").read_text()
    assert "error:" not in (network.shared / f"slurm-{job}.out").read_text().lower()
    assert kept < set(folder.glob("data/*/*/*"))
    assert_same_cells(folder, expected)
    assert not any(node.processes("ray") or any(node.disk.glob(f"tmp/ray-*-{job}")) for node in nodes)


def test_a_cluster_without_a_token_is_joined_and_one_with_a_token_says_so(network):
    host, address = network.client, f"{ADDRESSES['client']}:6400"
    (host.home / "ray_bootstrap_config.yaml").write_text("{}")  # so that Ray asks no metadata address
    start = f"ray start --head --port 6400 --node-ip-address {ADDRESSES['client']} --num-cpus 1 >ray.log 2>&1"
    run = f"leaguesweep run quick --seasons 100 --address {address}"
    host.run(f"RAY_AUTH_MODE=disabled {start} && {run} && ray stop --force")
    host.run(f"RAY_AUTH_MODE=token RAY_AUTH_TOKEN=secret {start}")
    refusal = host.run(f"{run} --out other", succeeds=False)
    assert "RAY_AUTH_TOKEN" in refusal
    assert "[0x" not in refusal
