"""Test hosts: network namespaces on a bridge with no way out, each with its own disk, processes and sshd."""

import os
import shlex
import site
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import polars as pl
import psutil
from polars.testing import assert_frame_equal

from leaguesweep import study
from support.commands import ROOT

SWEEP = "seasons = 100_000\n[grid]\nalpha = [10, 20, 50, inf]\nsigma = [0.1, 0.2, 0.3, 0.4]\n"
ADDRESSES = {"client": "10.77.0.1", "head": "10.77.0.2", "one": "10.77.0.3", "two": "10.77.0.4"}
HOME = "/mnt/home"  # the same path everywhere, on a different disk
SHARED = "/media"
ENVIRONMENT = {
    "HOME": HOME,
    "LANG": "C.UTF-8",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled:",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_REGION": "us-east-1",
    "AWS_ENDPOINT_URL": f"http://{ADDRESSES['client']}:8333",
    "SLURM_CONF": f"{SHARED}/slurm.conf",
    "PYTHONPATH": "/mnt/site",
    "PIP_CONFIG_FILE": "/dev/null",
    "PIP_NO_INDEX": "1",
    "PIP_FIND_LINKS": f"{SHARED}/wheels",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
}
# Ray learns its own address from the route towards a public one. Here that must be the head.
SITECUSTOMIZE = f"""
import importlib.machinery, sys

class Finder:
    def find_spec(self, name, path, target=None):
        if name == "ray._common.network_utils":
            spec = importlib.machinery.PathFinder.find_spec(name, path)
            run = spec.loader.exec_module

            def exec_module(module):
                run(module)
                look_up = module.node_ip_address_from_perspective
                head = "{ADDRESSES["head"]}:22"
                module.node_ip_address_from_perspective = lambda address=None: look_up(address or head)

            spec.loader.exec_module = exec_module
            return spec

sys.meta_path.insert(0, Finder())
"""
SSHD = "HostKey /mnt/key\nStrictModes no\nPasswordAuthentication no\nUsePAM yes\n"
BOOT = """
set -e
hostname {name}
mount --bind {root} /srv
mount --bind {disk} /mnt
mount --bind {shared} {SHARED}
mount --bind /mnt/passwd /etc/passwd
mount --bind /mnt/hosts /etc/hosts
mount --bind /mnt/resolv.conf /etc/resolv.conf
mount --bind /mnt/tmp /tmp
mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /dev/shm
mkdir -p /run/sshd {root}
mount --bind /srv {root}
/usr/sbin/sshd -f /mnt/sshd_config -E /mnt/sshd.log
touch /mnt/up
while true; do sleep 1; done
"""


def ip(*arguments):
    subprocess.run(["ip", *arguments], check=True)


def wait_until(condition, seconds, what):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return result


class Host:
    def __init__(self, network, name):
        self.name, self.switch, self.namespace = name, network.switch, f"{network.switch}-{name}"
        self.disk = network.folder / name
        self.home = self.disk / "home"
        self.network, self.process = network, None

    def boot(self):
        ip("netns", "add", self.namespace)
        ip(
            "-n",
            self.switch,
            "link",
            "add",
            self.name,
            "type",
            "veth",
            "peer",
            "eth0",
            "netns",
            self.namespace,
        )
        ip("-n", self.switch, "link", "set", self.name, "master", "lan", "up")
        ip("-n", self.namespace, "address", "add", f"{ADDRESSES[self.name]}/24", "dev", "eth0")
        for link in "lo", "eth0":
            ip("-n", self.namespace, "link", "set", link, "up")
        self.write_disk(self.network.folder / "key")
        paths = {"root": ROOT, "disk": self.disk, "shared": self.network.shared}
        script = BOOT.format(name=self.name, SHARED=SHARED, **{key: shlex.quote(str(p)) for key, p in paths.items()})
        isolate = ["unshare", "--pid", "--fork", "--mount-proc", "--uts", "--kill-child"]
        self.process = subprocess.Popen(["ip", "netns", "exec", self.namespace, *isolate, "bash", "-c", script])
        wait_until((self.disk / "up").exists, 20, f"{self.name} to boot")
        self.init = psutil.Process(self.process.pid).children()[0]

    def write_disk(self, key):
        for folder in "tmp", "site", "home/.ssh":
            (self.disk / folder).mkdir(parents=True)
        settings = " ".join(f"{name}={value}" for name, value in ENVIRONMENT.items())
        files = {
            "passwd": Path("/etc/passwd").read_text().replace(":/root:", f":{HOME}:"),
            "hosts": "127.0.0.1 localhost\n" + "".join(f"{address} {name}\n" for name, address in ADDRESSES.items()),
            "resolv.conf": "",
            "key": key.read_text(),
            "site/sitecustomize.py": SITECUSTOMIZE,
            "home/.ssh/authorized_keys": key.with_suffix(".pub").read_text(),
            "home/.bashrc": "",
            "sshd_config": f"{SSHD}SetEnv {settings}\n",
        }
        for name, text in files.items():
            (self.disk / name).write_text(text)
        (self.disk / "key").chmod(0o600)

    def lend_dependencies(self):
        """There is no package index here, so the node's environment starts with all but leaguesweep itself."""
        venv, inside = self.home / "leaguesweep-node/venv", f"{HOME}/leaguesweep-node/venv"
        self.run(f"{shlex.quote(sys._base_executable)} -m venv {inside}")
        (next(venv.glob("lib/*/site-packages")) / "lent.pth").write_text(site.getsitepackages()[0])
        (venv / "bin/ray").write_text(f"#!{inside}/bin/python\nfrom ray.scripts.scripts import main\nmain()\n")
        (venv / "bin/ray").chmod(0o755)

    def start(self, command, output=subprocess.PIPE):
        programs = Path(sys.executable).parent if self.name == "client" else f"{HOME}/leaguesweep-node/venv/bin"
        return subprocess.Popen(
            ["nsenter", "--all", f"--target={self.init.pid}", "bash", "-c", f"cd; {command}"],
            env={**ENVIRONMENT, "PATH": f"{programs}:/usr/sbin:/usr/bin:/sbin:/bin"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, command, succeeds=True):
        return finish(self.start(command), succeeds)

    def processes(self, word):
        """Those of this host, and of no other, that have the word in their command."""
        found, own = [], Path(f"/proc/{self.init.pid}/ns/pid").readlink()
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if Path(f"/proc/{process.pid}/ns/pid").readlink() == own and word in " ".join(process.cmdline()):
                    found.append(process)
        return found

    def set_link(self, state):
        ip("-n", self.switch, "link", "set", self.name, state)

    def halt(self):
        if self.process:
            self.process.kill()
            self.process.wait()
        subprocess.run(["ip", "netns", "delete", self.namespace], check=False)


def finish(process, succeeds=True):
    output, _ = process.communicate(timeout=400)
    assert (process.returncode == 0) == succeeds, output[-6000:]
    return output


class Network:
    def __init__(self, folder):
        self.folder, self.shared, self.switch = folder, folder / "shared", f"ls{os.getpid()}"
        self.client, self.head, self.one, self.two = self.hosts = [Host(self, name) for name in ADDRESSES]

    def boot(self):
        self.shared.mkdir()
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.folder / "key"], check=True)
        ip("netns", "add", self.switch)
        ip("-n", self.switch, "link", "add", "lan", "up", "type", "bridge")
        for host in self.hosts:
            host.boot()

    def halt(self):
        for host in self.hosts:
            host.halt()
        ip("netns", "delete", self.switch)


def assert_same_cells(folder, expected):
    """Those of `SWEEP`, with every season stored once."""
    assert_frame_equal(study.analyze(folder).table("cells"), expected, check_exact=True)
    seasons = pl.scan_ipc(folder / "data/**/*.arrow").group_by("cell_id").agg(pl.sum("seasons")).collect()
    assert seasons["seasons"].to_list() == [100_000] * len(expected)
