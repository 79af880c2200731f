"""How many parts a second one driver takes into S3, with 30 ms added to every request. All is on loopback."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from leaguesweep.cluster.executor import RayExecutor
from leaguesweep.sweeps.cell_rows import run_task
from leaguesweep.sweeps.loading import load_sweep
from leaguesweep.sweeps.overlap import overlapped
from leaguesweep.sweeps.store.claims import writing
from leaguesweep.sweeps.store.locations import Location
from leaguesweep.sweeps.store.manifest import Manifest
from leaguesweep.sweeps.tasks import Task
from support import s3
from support.hosts import wait_until

DELAY, PROXY_PORT, WORKERS, PARTS = 0.03, 8334, 16, 2000


def answers(port):
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", port))


def start_servers(folder, exits):
    (folder / "s3.json").write_text(s3.IDENTITIES)
    for command in s3.server_command("127.0.0.1"), [sys.executable, s3.__file__, str(PROXY_PORT), str(DELAY)]:
        environment = {**os.environ, "PYTHONPATH": str(Path(s3.__file__).parents[1]), "PYTHONSAFEPATH": "1"}
        server = exits.enter_context(subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL))
        exits.callback(server.kill)
    wait_until(lambda: answers(s3.PORT) and answers(PROXY_PORT), 90, "the servers")
    os.environ.update(AWS_ACCESS_KEY_ID=s3.KEY, AWS_SECRET_ACCESS_KEY=s3.SECRET, AWS_REGION="us-east-1")
    os.environ.update(AWS_ENDPOINT_URL=f"http://127.0.0.1:{PROXY_PORT}", AWS_EC2_METADATA_DISABLED="true")
    subprocess.run([sys.executable, "-c", s3.MAKE_BUCKET], check=True)


def rate(what, work):
    start = time.perf_counter()
    work()
    print(f"{what}: {PARTS / (time.perf_counter() - start):.0f} parts a second")


def measure():
    sweep = load_sweep({"seasons": 3 * PARTS, "grid": {}})
    manifest = Manifest.of(sweep, "numba")
    tasks = [Task(manifest.job, sweep.leagues, range(k, k + 1), 0) for k in range(3 * PARTS)]
    with writing(Location.of("s3://sweeps/rate"), manifest) as store, store.part_writer() as writer:
        with closing(RayExecutor(workers=WORKERS)) as ray:

            def play(some):
                store.commit(writer, (part for _, part in ray.map(some, writer.hand_in)))

            play(tasks[:PARTS])  # until all workers have started
            rate(f"Played and staged by {WORKERS} workers, and taken in", lambda: play(tasks[PARTS : 2 * PARTS]))
        carried = [writer.pack(task, run_task(task)) for task in tasks[2 * PARTS :]]
        staged = list(overlapped(writer.stage, carried, 24))
        rate("Taken in from staging, with nothing else running", lambda: store.commit(writer, staged))
        rate("Written by the driver", lambda: store.commit(writer, carried))
        rate("Read back", lambda: list(store.read_parts([part.name for part in carried], ["cell_id"])))
    assert len(store.inventory().parts) == len(tasks)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        start_servers(Path(scratch), stack)
        measure()
