"""How many cores this process may use, which on a shared machine is far fewer than it has."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

# Where each version of cgroups keeps a quota and its period.
QUOTA_FILES = {"": ("cpu.max",), "cpu": ("cpu.cfs_quota_us", "cpu.cfs_period_us")}


def cgroup_quotas(root: Path) -> Iterator[float]:
    """In cores: those of its own groups and of all above them, since the tightest binds."""
    with suppress(OSError):
        for _, controllers, group in (
            line.split(":", 2) for line in (root / "proc/self/cgroup").read_text().splitlines()
        ):
            for kind in QUOTA_FILES.keys() & controllers.split(","):
                for folder in PurePosixPath(group), *PurePosixPath(group).parents:
                    files = (root / f"sys/fs/cgroup/{kind}{folder}" / name for name in QUOTA_FILES[kind])
                    with suppress(OSError, ValueError):  # there is none, or it is "max"
                        quota, period = map(int, " ".join(file.read_text() for file in files).split())
                        yield quota / period if quota > 0 else math.inf


def usable_cores(root: Path = Path("/")) -> int:
    """At least one. Not every Slurm confines a job to the cores that it was given."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    given = os.environ.get("SLURM_CPUS_ON_NODE", "")
    return math.ceil(min([allowed, int(given) if given.isdigit() and int(given) else allowed, *cgroup_quotas(root)]))
