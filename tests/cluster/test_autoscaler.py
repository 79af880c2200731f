"""Ray's real autoscalers, over local processes within one test host."""

import pytest

from support.hosts import SWEEP, assert_same_cells, finish, wait_until

pytestmark = pytest.mark.hosts

NODES = 3
SMALL = {"object_store_memory": 10**8}
CONFIG = {
    "cluster_name": "test",
    "max_workers": NODES,
    "idle_timeout_minutes": 0.05,
    "provider": {
        "type": "fake_multinode",
        **dict.fromkeys(["use_node_id_as_ip", "disable_node_updaters", "disable_launch_config_check"], True),
    },
    "head_node_type": "ray.head.default",
    "available_node_types": {
        "ray.head.default": {"resources": {"CPU": 0}, "node_config": {}, "max_workers": 0},
        "worker": {"resources": {"CPU": 1, **SMALL}, "node_config": {}, "min_workers": 0, "max_workers": NODES},
    },
}
# Ray's wheel lacks the file from which `AutoscalingCluster` starts its configuration.
START = f"""
import sys
from ray.autoscaler._private.fake_multi_node.node_provider import FAKE_HEAD_NODE_ID
from ray.cluster_utils import AutoscalingCluster

config = {CONFIG}
config["provider"] |= dict(launch_multiple=True, head_node_id=FAKE_HEAD_NODE_ID)
steps = "initialization setup head_setup worker_setup head_start_ray worker_start_ray".split()
config |= dict(auth={{}}, docker={{}}, file_mounts={{}}, cluster_synced_files=[], upscaling_speed=1.0)
config |= {{step + "_commands": [] for step in steps}}
AutoscalingCluster._generate_config = lambda *arguments, **options: config
v2 = sys.argv[1] == "2"
AutoscalingCluster(dict(CPU=0, **{SMALL}), {{}}, v2).start(override_env=dict(RAY_enable_autoscaler_v2=str(int(v2))))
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
