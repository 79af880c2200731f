"""A part as a file: one task's rows, named by the digest of its bytes, and labelled with all that made them.

A part is first written to staging/. The one run that holds the folder then moves it into data/, once for each
task, so a task that runs twice or late adds nothing.
"""

import json
import re
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import pyarrow as pa

from leaguesweep.sweeps.store.locations import Location
from leaguesweep.sweeps.store.manifest import installed_software, rules_of
from leaguesweep.sweeps.store.names import PART_NAME
from leaguesweep.sweeps.store.seals import digest
from leaguesweep.sweeps.store.version_1 import like_its_parts
from leaguesweep.sweeps.tasks import Task

LABEL = b"leaguesweep"  # the key of the schema's metadata


def arrow_bytes(table: pa.Table, metadata: Mapping[bytes, str]) -> bytes:
    sink, table = pa.BufferOutputStream(), table.replace_schema_metadata(metadata)
    with pa.ipc.new_file(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(table)
    return bytes(sink.getvalue())


def used_names(task: Task) -> set[str]:
    return {
        *task.job.recording.metrics,
        *(league.world.keys[key] for league in task.leagues for key in ("model", "strengths")),
    }


def span_of(name: str) -> range:
    return range(*map(int, PART_NAME.findall(name)[0][:2]))


def digest_in(name: str) -> str:
    return str(PART_NAME.findall(name)[0][2])


@lru_cache(maxsize=8)
def can_reach(location: Location, marker: str) -> bool:
    """Asked once a run, since a node without credentials may take seconds to find that out."""
    with suppress(OSError):
        return location.exists(marker)
    return False


@dataclass(frozen=True)
class Part:
    """A finished part: staged in the folder already, or else carried as bytes."""

    name: str
    staged: str | None = None
    content: bytes = b""


@dataclass(frozen=True)
class PartWriter:
    """How one run's tasks hand in their parts. A node that cannot see its `marker` does not share the folder."""

    location: Location
    staging: str
    origin: dict[str, object]
    code: dict[str, str]
    began_as_version_1: bool

    def pack(self, task: Task, table: pa.Table) -> Part:
        formats = {contest.format.name: contest.format for league in task.leagues for contest in league.contests}
        label: dict[str, object] = {
            "origin": self.origin,
            "formats": {name: rules_of(format, task.job.recording) for name, format in formats.items()},
            "software": installed_software(),
        }
        world = task.leagues[0].world
        if code := {name: digest for name, digest in self.code.items() if name in used_names(task)}:
            label["code"] = code
        if any(league.world.has_effort for league in task.leagues):
            label["lines"] = {name: format.prizes.lines(world.teams) for name, format in formats.items()}
        table = like_its_parts(table) if self.began_as_version_1 else table
        content = arrow_bytes(table, {LABEL: json.dumps(label, separators=(",", ":"))})
        model = re.sub(r"[^a-z0-9]+", "-", world.model.name.lower()).strip("-") or "own"
        span = f"{task.span.start}-{task.span.stop}"
        return Part(f"data/{model}/teams-{world.teams}/seasons-{span}-{digest(content)}.arrow", None, content)

    @property
    def marker(self) -> str:
        return f"{self.staging}/marker"

    def hand_in(self, task: Task, table: pa.Table) -> Part:
        """Staged, where the folder can be seen. Else the driver writes it, and reports the error if it fails too."""
        part = self.pack(task, table)
        with suppress(OSError):
            if self.location.exists(self.marker) if self.location.is_local else can_reach(self.location, self.marker):
                return self.stage(part)
        return part

    def stage(self, part: Part) -> Part:
        staged = f"{self.staging}/{uuid.uuid4().hex}"
        self.location.put(staged, part.content)
        return Part(part.name, staged)

    def commit(self, part: Part) -> None:
        """In S3 that is one request: an object appears whole, and staged ones are deleted together at the end."""
        location = self.location
        if location.is_local:
            location.move(part.staged or str(self.stage(part).staged), part.name)
        elif part.staged:
            location.files.copy_file(location.path(part.staged), location.path(part.name))
        else:
            location.put(part.name, part.content)
