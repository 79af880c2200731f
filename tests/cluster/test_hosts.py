"""The real `ray up` and `ray submit`, on test hosts, under faults. The tests share one cluster, in order."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
import psutil
import pytest
import tomli_w
from polars.testing import assert_frame_equal

from leaguesweep import study
from support.commands import ROOT, run_here
from support.hosts import ADDRESSES, HOME, SHARED, Network, finish, wait_until
from support.own_code import write_example

pytestmark = pytest.mark.hosts

SWEEP = "seasons = 100_000\n[grid]\nalpha = [10, inf]\nsigma = [0.1, 0.2, 0.3, 0.4]\n"
SUBMIT = "cd work && ray submit cluster.yaml sweep.py"
SERVER = "region='us-east-1', endpoint_override='http://127.0.0.1:8333'"
SECRET = "not-a-real-secret-0123456789"


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embedded")
    (folder / "mine.toml").write_text(SWEEP)
    return study.run(folder / "mine.toml", folder / "out").table("cells")


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    network = Network(tmp_path_factory.mktemp("hosts"))
    try:
        network.boot()
        yield network
    finally:
        network.halt()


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
    fetch = [
        sys._base_executable,
        "-m",
        "pip",
        "download",
        "-q",
        "-d",
        network.shared / "wheels",
        "setuptools>=77",
    ]
    subprocess.run(fetch, check=True)
    for host in network.head, network.one, network.two:
        host.lend_dependencies()
    network.client.run("leaguesweep cluster init work")
    work = network.client.home / "work"
    (work / "cluster.yaml").write_text(fill_in((work / "cluster.yaml").read_text()))
    (work / "mine.toml").write_text(SWEEP)
    network.client.run("cd work && ray up -y cluster.yaml")
    wait_for_nodes(network)
    return network


def assert_same_cells(folder, expected):
    assert_frame_equal(study.analyze(folder).table("cells"), expected, check_exact=True)
    seasons = pl.scan_ipc(folder / "data/**/*.arrow").group_by("cell_id").agg(pl.sum("seasons")).collect()
    assert seasons["seasons"].to_list() == [100_000] * len(expected)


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


@pytest.fixture(scope="module")
def s3(network):
    """seaweedfs on the client's loopback. Yields a function that runs a command with its credentials."""
    client = network.client
    weed = shutil.which("weed", path=f"{ROOT / '.venv/seaweedfs/bin'}:{os.environ['PATH']}")
    assert weed, "install seaweedfs, as .ci/run does"
    keys = [{"accessKey": "tester", "secretKey": SECRET}]
    identities = [{"name": "tester", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}]
    (client.home / "s3.json").write_text(json.dumps({"identities": identities}))
    (client.home / "mine.toml").write_text(SWEEP)
    options = "-ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=64 -volume.max=20"
    with (client.home / "weed.log").open("w") as log:
        client.start(f"mkdir s3; {Path(weed)} server -dir=s3 {options} -s3 -s3.port.iceberg=0 -s3.config=s3.json", log)
    wait_until(lambda: ":8333" in client.run("ss -Hltn"), 90, "seaweedfs")
    settings = (
        f"export AWS_ACCESS_KEY_ID=tester AWS_SECRET_ACCESS_KEY={SECRET} AWS_REGION=us-east-1 "
        "AWS_ENDPOINT_URL=http://127.0.0.1:8333; "
    )
    bucket = f"from pyarrow import fs; fs.S3FileSystem({SERVER}, allow_bucket_creation=True).create_dir('sweeps')"
    client.run(f'{settings} python -c "{bucket}"')
    return lambda command: client.start(settings + command)


def test_s3(network, s3, expected):
    run, status = (
        "leaguesweep run mine.toml --out s3://sweeps/mine",
        "leaguesweep status s3://sweeps/mine --json",
    )
    first = s3(run)
    busy_workers(network.client)
    assert "another run is writing there" in finish(s3(run), succeeds=False)
    output = finish(first)
    assert json.loads(finish(s3(status)))[0]["complete"]
    output += finish(s3("leaguesweep analyze s3://sweeps/mine"))
    rows = json.loads(
        finish(s3("leaguesweep sql s3://sweeps/mine 'SELECT kendall_tau, best_wins_se FROM cells' --json"))
    )
    assert rows == expected.select("kendall_tau", "best_wins_se").to_dicts()

    copy = f"from pyarrow import fs; fs.copy_files('sweeps/mine', 'copy', fs.S3FileSystem({SERVER}))"
    finish(s3(f'mkdir -p copy/data/correlated-poisson/teams-12; python -c "{copy}"'))
    folder = network.client.home / "copy"
    assert not any(SECRET.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert SECRET not in output
    assert_same_cells(folder, expected)


def test_s3_resumes_after_a_killed_driver(network, s3, expected):
    run = "leaguesweep run mine.toml --out s3://sweeps/killed"
    first = s3(f"exec {run}")
    busy_workers(network.client)
    psutil.Process(first.pid).children()[0].kill()
    first.wait()
    finish(s3(run))
    rows = json.loads(finish(s3("leaguesweep sql s3://sweeps/killed 'SELECT footrule FROM cells' --json")))
    assert rows == expected.select("footrule").to_dicts()
