"""Ray's real autoscalers, over local processes within one test host."""

import pytest

from support.hosts import SWEEP, assert_same_cells, finish, wait_until

pytestmark = pytest.mark.hosts

NODES = 3
# Ray's wheel lacks the defaults of its local provider, which is therefore named as an external one.
START = f"""
import sys
from ray.autoscaler._private.fake_multi_node.node_provider import FAKE_HEAD_NODE_ID, FakeMultiNodeProvider
from ray.cluster_utils import AutoscalingCluster

provider = dict(type="external", module=FakeMultiNodeProvider.__module__ + ".FakeMultiNodeProvider")
provider |= dict(use_node_id_as_ip=True, disable_node_updaters=True, disable_launch_config_check=True)
provider |= dict(launch_multiple=True, head_node_id=FAKE_HEAD_NODE_ID)
kinds = dict(
    worker=dict(resources=dict(CPU=1, object_store_memory=10**8), node_config=dict(), max_workers={NODES})
)
kinds["ray.head.default"] = dict(resources=dict(CPU=0), node_config=dict(), max_workers=0)
config = dict(cluster_name="test", provider=provider, available_node_types=kinds, head_node_type="ray.head.default")
config |= dict(max_workers={NODES}, idle_timeout_minutes=0.05, upscaling_speed=1.0, auth=dict(), docker=dict())
config |= dict(file_mounts=dict(), cluster_synced_files=[])
for step in "initialization", "setup", "head_setup", "worker_setup", "head_start_ray", "worker_start_ray":
    config[step + "_commands"] = []
AutoscalingCluster._generate_config = lambda *arguments, **options: config
cluster = AutoscalingCluster(dict(CPU=0, object_store_memory=10**8), kinds, autoscaler_v2=sys.argv[1] == "2")
cluster.start(override_env=dict(RAY_enable_autoscaler_v2=str(int(sys.argv[1] == "2"))))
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
