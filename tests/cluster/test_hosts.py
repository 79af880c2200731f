"""The real `ray up` and `ray submit`, on test hosts, under faults. The tests share one cluster, in order."""

import json
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from importlib import metadata

import psutil
import pytest
import tomli_w
from polars.testing import assert_frame_equal

from leaguesweep import study
from support import s3 as server
from support.commands import ROOT, run_here
from support.hosts import ADDRESSES, HOME, SHARED, SWEEP, assert_same_cells, finish, wait_until
from support.own_code import write_example

pytestmark = pytest.mark.hosts

SUBMIT = "cd work && ray submit cluster.yaml sweep.py"


def fill_in(template):
    machines = {"HEAD_ADDRESS": "head", "FIRST_WORKER": "one", "SECOND_WORKER": "two"}
    for blank, name in machines.items():
        template = template.replace(f"YOUR_{blank}", ADDRESSES[name])
    return template.replace("YOUR_USER", "root").replace("~/.ssh/leaguesweep", "/mnt/key")


def wait_for_nodes(network):
    probe = "import ray; ray.init('auto'); print('alive', sum(node['Alive'] for node in ray.nodes()))"
    wait_until(lambda: "alive 3" in network.head.run(f'python -c "{probe}"'), 240, "both workers to join")


@pytest.fixture(scope="module")
def cluster(network):
    """The node `two` installs everything as a new machine would, with Debian's Python, from wheels."""
    wanted = ["setuptools>=77", *metadata.requires("leaguesweep"), "--constraint", ROOT / "cluster/constraints.txt"]
    subprocess.run(
        [sys._base_executable, "-m", "pip", "download", "-qd", network.shared / "wheels", *wanted], check=True
    )
    for host in network.head, network.one:
        host.lend_dependencies()
    network.client.run("leaguesweep cluster init work")
    work = network.client.home / "work"
    (work / "cluster.yaml").write_text(fill_in((work / "cluster.yaml").read_text()))
    (work / "mine.toml").write_text(SWEEP)
    network.client.run("cd work && ray up -y cluster.yaml")
    wait_for_nodes(network)
    return network


@pytest.fixture(scope="module")
def s3(network):
    """The client, which serves S3. All hosts but `two` have its keys."""
    client = network.client
    for host in client, network.head, network.one:
        (host.home / ".aws").mkdir()
        (host.home / ".aws/credentials").write_text(
            f"[default]\naws_access_key_id = {server.KEY}\naws_secret_access_key = {server.SECRET}\n"
        )
    (client.home / "s3").mkdir()
    (client.home / "s3/s3.json").write_text(server.IDENTITIES)
    (client.home / "mine.toml").write_text(SWEEP)
    with (client.home / "weed.log").open("w") as log:
        client.start(f"cd s3; {shlex.join(server.server_command(ADDRESSES['client']))}", log)
    wait_until(lambda: f":{server.PORT}" in client.run("ss -Hltn"), 90, "seaweedfs")
    client.run(f'python -c "{server.MAKE_BUCKET}"')
    return client


def start_run(cluster, name):
    """A run that has finished some tasks, and has more under way."""
    process = cluster.client.start(f"{SUBMIT} -- mine.toml --out results/{name}")
    folder = cluster.head.home / "results" / name
    wait_until(lambda: any(folder.glob("data/*/*/*")), 120, "the first part")
    return process, folder


def busy_workers(host):
    return wait_until(lambda: host.processes("ray::work"), 90, f"a task on {host.name}")


def test_submit_runs_the_users_file_and_says_how_to_fetch_it(cluster, expected):
    output = cluster.client.run(f"{SUBMIT} mine.toml")
    assert f"Results: {HOME}/results/mine" in output
    cluster.client.run("cd work && " + re.search(r"Fetch them with: (.*ray rsync-down[^\r\n]*)", output)[1])
    assert_same_cells(cluster.client.home / "work/results/mine", expected)
    for worker in cluster.one, cluster.two:
        assert any(worker.home.glob(".cache/leaguesweep/*/*/*.nbi")), "it never computed"
        assert not (worker.home / "results").exists()


def test_submit_alone_starts_the_full_sweep_and_a_killed_driver_leaves_it_readable(cluster):
    process, folder = cluster.client.start(SUBMIT), cluster.head.home / "results/full"
    wait_until((folder / "manifest.json").exists, 60, "the manifest")
    for driver in cluster.head.processes("sweep.py"):
        driver.kill()
    finish(process, succeeds=False)
    assert (study.status(folder).cells, study.status(folder).complete) == (12_544, False)


def test_the_cluster_needs_its_token_and_keeps_the_dashboard_on_loopback(cluster):
    assert re.findall(r"(\S+):8265\s", cluster.head.run("ss -Hltn")) == ["127.0.0.1"]
    check = f"ray health-check --address {ADDRESSES['head']}:6379"
    cluster.head.run(check)
    assert "token" in cluster.head.run(f"RAY_AUTH_MODE=token RAY_AUTH_TOKEN=wrong {check}", succeeds=False).lower()
    (server,) = cluster.head.processes("gcs_server --")
    assert server.environ()["RAY_USAGE_STATS_ENABLED"] == "0"


def test_run_with_an_address_on_a_shared_mount(cluster, expected):
    address = f"{ADDRESSES['head']}:6379"
    cluster.head.run(f"leaguesweep run leaguesweep-node/folder/mine.toml --address {address} --out {SHARED}/out")
    assert_same_cells(cluster.shared / "out", expected)


def test_ray_address_is_honoured(cluster, expected):
    run = f"RAY_ADDRESS={ADDRESSES['head']}:6379 leaguesweep run leaguesweep-node/folder/mine.toml --out results/env"
    process = cluster.head.start(run)
    wait_until(lambda: cluster.one.processes("ray::work") or cluster.two.processes("ray::work"), 60, "a worker's task")
    assert "Using the Ray cluster at" in finish(process)
    assert_same_cells(cluster.head.home / "results/env", expected)


def test_a_new_node_gets_the_locks_versions_and_may_open_many_files(cluster):
    frozen = set(cluster.two.run("python -m pip freeze").lower().replace("_", "-").split())
    locked = {line.split()[0] for line in (ROOT / "cluster/constraints.txt").read_text().splitlines()}
    assert {"leaguesweep", f"numba=={metadata.version('numba')}"} <= frozen
    assert {package for package in frozen if "==" in package} <= locked
    (raylet,) = cluster.two.processes("raylet --")
    soft, hard = raylet.rlimit(psutil.RLIMIT_NOFILE)
    assert soft >= min(hard, 65536)


def test_workers_write_to_s3_if_they_can_and_the_printed_command_fetches(cluster, s3, expected):
    process = cluster.client.start(f"{SUBMIT} -- mine.toml --out s3://sweeps/mine")
    wait_until(lambda: f":{server.PORT}" in cluster.one.run("ss -Htn"), 120, "a worker's own request")
    output = finish(process)
    folder = s3.home / s3.run(re.search(r"Fetch them with: (leaguesweep [^\r\n]*)", output)[1]).strip()
    assert (folder / "report.html").exists()
    assert not any(server.SECRET.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert server.SECRET not in output
    assert_same_cells(folder, expected)


def test_a_ray_job_keeps_its_results_outside_its_temporary_folder(cluster, expected):
    job = "ray job submit --working-dir leaguesweep-node/folder -- python sweep.py mine.toml --out results/job"
    assert f"Results: {HOME}/results/job" in cluster.head.run(job)
    assert_same_cells(cluster.head.home / "results/job", expected)


def test_a_users_model_strengths_and_metric_travel_with_the_tasks(cluster, tmp_path):
    for folder in cluster.client.home / "work", tmp_path:
        write_example(folder)
    for name in "mine.py", "elo.toml":  # to the head alone
        cluster.client.run(f"cd work && ray rsync-up cluster.yaml {name} {HOME}/leaguesweep-node/folder/{name}")
    cluster.client.run(f"{SUBMIT} elo.toml")
    assert not (cluster.one.home / "leaguesweep-node/folder/mine.py").exists()
    found = study.open_results(cluster.head.home / "results/elo").table("cells")
    assert_frame_equal(found, run_here(tmp_path / "elo.toml", tmp_path / "out").table("cells"), check_exact=True)


def test_a_search_gives_the_same_table(cluster, tmp_path):
    options = {"grid": {"teams": 6}, "search": {"max_rounds": 11, "tolerance": 0.05}, "seasons": 500}
    (cluster.client.home / "work/find.toml").write_text(tomli_w.dumps(options))
    cluster.client.run(f"cd work && ray rsync-up cluster.yaml && cd && {SUBMIT} find.toml")
    found = study.open_results(cluster.head.home / "results/find").table("search")
    assert_frame_equal(found, run_here(options, tmp_path).table("search"))


def test_a_killed_worker(cluster, expected):
    process, folder = start_run(cluster, "worker")
    for worker in busy_workers(cluster.one):
        worker.kill()
    finish(process)
    assert_same_cells(folder, expected)


def test_a_killed_driver(cluster, expected):
    process, folder = start_run(cluster, "driver")
    for driver in cluster.head.processes("sweep.py"):
        driver.kill()
    finish(process, succeeds=False)
    kept = set(folder.glob("data/*/*/*"))
    assert not study.status(folder).complete
    cluster.client.run(f"{SUBMIT} -- mine.toml --out results/driver")
    assert kept < set(folder.glob("data/*/*/*"))
    assert_same_cells(folder, expected)


def test_a_node_with_other_code_is_refused(cluster):
    source = next(cluster.one.home.glob("leaguesweep-node/venv/lib/*/site-packages/leaguesweep/engine/metrics.py"))
    original = source.read_text()
    try:
        source.write_text(original + "# edited\n")
        output = cluster.client.run(f"{SUBMIT} -- mine.toml --out results/edited", succeeds=False)
    finally:
        source.write_text(original)
    assert "the node one has other leaguesweep code" in output


def test_a_cut_link(cluster, expected):
    """On a shared mount, so that the cut-off node still writes its parts, late."""
    process = cluster.client.start(f"{SUBMIT} -- mine.toml --out {SHARED}/cut")
    busy_workers(cluster.one)
    cluster.one.set_link("down")
    cut = time.monotonic()
    try:
        finish(process)
    finally:
        cluster.one.set_link("up")
    print(f"The run ended {time.monotonic() - cut:.0f} s after the cut.")
    assert time.monotonic() - cut < 90
    assert_same_cells(cluster.shared / "cut", expected)


def test_a_killed_node(cluster, expected):
    process, folder = start_run(cluster, "node")
    busy_workers(cluster.two)
    cluster.two.init.kill()
    finish(process)
    assert_same_cells(folder, expected)


def test_the_checkouts_own_cluster_folder_installs_the_checkout(cluster):
    checkout = cluster.client.home / "checkout"
    shutil.copytree(ROOT, checkout, ignore=shutil.ignore_patterns(".*", "results", "build", "__pycache__"))
    config = checkout / "cluster/cluster.yaml"
    config.write_text(fill_in(config.read_text()))
    with (checkout / "sweeps/bundled/quick.toml").open("a") as sweep:
        sweep.write('format = ["1RR", "7RR"]\n')
    cluster.client.run("cd checkout/cluster && ray up -y --no-config-cache cluster.yaml")
    assert "7RR" in cluster.client.run("cd checkout/cluster && ray submit cluster.yaml sweep.py quick")


def test_s3_refuses_a_second_run_and_resumes_after_a_killed_driver(s3, expected):
    run = "leaguesweep run mine.toml --out s3://sweeps/killed"
    first = s3.start(f"exec {run}")
    busy_workers(s3)
    assert "another run is writing there" in s3.run(run, succeeds=False)
    psutil.Process(first.pid).children()[0].kill()
    first.wait()
    s3.run(run)
    assert json.loads(s3.run("leaguesweep status s3://sweeps/killed --json"))[0]["complete"]
    rows = json.loads(s3.run("leaguesweep sql s3://sweeps/killed 'SELECT footrule FROM cells' --json"))
    assert rows == expected.select("footrule").to_dicts()


def test_a_stalled_driver_leaves_its_successor_alone(s3, expected):
    run = "leaguesweep run mine.toml --out s3://sweeps/stalled"
    first = s3.start(f"exec {run}")
    busy_workers(s3)
    (driver,) = psutil.Process(first.pid).children()
    driver.suspend()
    second = s3.start(run)
    wait_until(lambda: len(s3.processes("leaguesweep.cluster.driver")) == 2, 60, "the second run to take over")
    driver.resume()
    first.send_signal(signal.SIGCONT)  # nsenter stops with its child
    assert "another has taken the folder over" in finish(first, succeeds=False)
    finish(second)
    s3.run("leaguesweep fetch s3://sweeps/stalled --out stalled")
    assert_same_cells(s3.home / "stalled", expected)
