"""One node of Ray within a Slurm job: `python -m leaguesweep.cluster.slurm_node HOST:PORT FOLDER`.

The job's first node is the head. Each runs until Slurm ends the step, and keeps its sockets and logs in FOLDER.
"""

import os
import resource
import socket
import sys
import time

from leaguesweep.cluster.driver import OBJECT_STORE_BYTES, leave_out
from leaguesweep.cluster.session import ONE_THREAD, PRIVATE
from leaguesweep.sweeps.cores import usable_cores

OPEN_FILES = 65536
# Other jobs may have Ray on the same machine, so no port is fixed.
ANY_PORT = ("--min-worker-port=0", "--max-worker-port=0", "--dashboard-agent-listen-port=0")


def wait_for(host: str, port: int) -> None:
    while True:
        try:
            return socket.create_connection((host, port), timeout=5).close()
        except OSError:
            time.sleep(0.5)


def main(address: str, folder: str) -> None:
    os.environ |= {**PRIVATE, **ONE_THREAD}
    from ray.scripts.scripts import start

    leave_out("api_server")
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, OPEN_FILES)), hard))
    host, _, port = address.rpartition(":")
    if os.environ["SLURM_NODEID"] == "0":
        role = [
            "--head",
            f"--node-ip-address={host}",
            f"--port={port}",
            "--include-dashboard=false",
            f"--temp-dir={folder}",
        ]
    else:
        wait_for(host, int(port))
        role = [f"--address={address}"]
    sizes = f"--num-cpus={usable_cores()}", "--num-gpus=0", f"--object-store-memory={OBJECT_STORE_BYTES}"
    start([*role, *sizes, *ANY_PORT, "--disable-usage-stats", "--block"])


if __name__ == "__main__":
    main(*sys.argv[1:])
