"""Ray's real autoscalers, over local processes within one test host."""

import pytest

from support.hosts import SWEEP, assert_same_cells, finish, wait_until

pytestmark = pytest.mark.hosts

NODES = 3
START = f"""
import sys
from ray.cluster_utils import AutoscalingCluster

resources = {{"CPU": 1, "object_store_memory": 10**8}}
worker = {{"resources": resources, "node_config": {{}}, "min_workers": 0, "max_workers": {NODES}}}
AutoscalingCluster(
    {{"CPU": 0, "object_store_memory": 10**8}},
    {{"worker": worker}},
    autoscaler_v2=sys.argv[1] == "2",
    idle_timeout_minutes=0.05,
).start()
"""
# This small sweep then asks for more than the cluster may have, as a large one would.
RUN = """
import sys
from leaguesweep import study
from leaguesweep.cluster import executor

executor.LONGEST_TASK = executor.SHORTEST_TASK
study.run("mine.toml", sys.argv[1], address="auto")
"""


@pytest.mark.parametrize("version", [1, 2])
def test_it_grows_from_no_workers_survives_a_reclaimed_one_and_shrinks(network, expected, version):
    host = network.client
    # With the last of these files, Ray's dashboard asks no metadata address which cloud it is on.
    for name, text in ("start.py", START), ("run.py", RUN), ("mine.toml", SWEEP), ("ray_bootstrap_config.yaml", "{}"):
        (host.home / name).write_text(text)

    def workers():
        return [raylet for raylet in host.processes("raylet --") if ",CPU,1," in " ".join(raylet.cmdline())]

    host.run(f"python start.py {version} > start.log 2>&1")
    assert not workers()
    run = host.start(f"python run.py out-{version}")
    wait_until(lambda: len(workers()) == NODES, 90, "the cluster to grow")
    wait_until(lambda: any(host.home.glob(f"out-{version}/data/*/*/*")), 90, "the first part")
    workers()[0].kill()
    finish(run)
    wait_until(lambda: not workers(), 90, "the cluster to shrink")
    assert_same_cells(host.home / f"out-{version}", expected)
