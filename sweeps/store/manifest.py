"""What a results folder says about itself, and which sweeps may add to it."""

import json
import platform
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib.metadata import version
from typing import Any

from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import Format
from leaguesweep.engine.formats.points import POINT
from leaguesweep.engine.formats.prizes import Prizes
from leaguesweep.engine.kernels import Engine
from leaguesweep.engine.kernels.stream import STREAM_VERSION
from leaguesweep.sweeps.cells import Recording, Sweep
from leaguesweep.sweeps.grid import expand
from leaguesweep.sweeps.spec.format_tables import table_of
from leaguesweep.sweeps.spec.schema import checked
from leaguesweep.sweeps.spec.sweep_file import SweepFile
from leaguesweep.sweeps.store import version_1
from leaguesweep.sweeps.store.seals import digest, is_intact_json, sealed_json
from leaguesweep.sweeps.tasks import Job

STORE_VERSION = 2
SOFTWARE = ("leaguesweep", "numpy", "numba", "scipy", "pyarrow", "duckdb", "ray")


class DamagedManifest(InputError):
    """The file is not a manifest as we wrote it."""


@cache
def installed_software() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in SOFTWARE}}


def rules_of(format: Format, recording: Recording) -> dict[str, Any]:
    """All of a sized format that bears on what is recorded, as a format file would say it."""
    return table_of(format if recording.uses_prizes else replace(format, prizes=Prizes()))


def as_record(sweep: Sweep) -> Any:
    return json.loads(sweep.file.model_dump_json(exclude_none=True))


@dataclass(frozen=True)
class Manifest:
    """The tables show `sweep`. A larger one that has begun stays an `extension` until it is finished.

    `software` began the folder. `inherited` has the digests of the parts that it held under store version 1.
    """

    sweep: Sweep
    engine: Engine
    stream_version: int
    software: dict[str, str]
    extension: Sweep | None = None
    store_version: int = STORE_VERSION
    inherited: frozenset[str] = frozenset()

    @classmethod
    def of(cls, sweep: Sweep, engine: Engine) -> "Manifest":
        return cls(sweep, engine, STREAM_VERSION, installed_software())

    @classmethod
    def from_json(cls, content: bytes, source: str) -> "Manifest":
        try:
            record = json.loads(content)
            stored = record["store_version"]
            if stored > STORE_VERSION:
                raise InputError(f"{source}: a newer leaguesweep wrote it (store version {stored}). Upgrade to open it")
            if is_intact_json(record) or (stored == 1 and "seal" not in record):
                sweep, extension = (
                    expand(checked(SweepFile, file, source), record["name"]) if file else None
                    for file in (record["sweep"], record.get("extension"))
                )
                if sweep:
                    played_by = record["engine"], record["stream_version"], record["software"]
                    return cls(sweep, *played_by, extension, stored, frozenset(record.get("inherited", ())))
        except (json.JSONDecodeError, UnicodeError, KeyError, TypeError):
            pass
        raise DamagedManifest(
            f"{source}: is damaged or edited, or is not leaguesweep's. Restore it, or `run` the folder's sweep again"
        )

    def to_json(self) -> bytes:
        record = {
            "store_version": STORE_VERSION,
            "stream_version": self.stream_version,
            "engine": self.engine,
            "name": self.sweep.name,
            "sweep": as_record(self.sweep),
            "extension": self.extension and as_record(self.extension),
            "software": self.software,
            "inherited": sorted(self.inherited),
        }
        return sealed_json(record)

    @property
    def job(self) -> Job:
        return Job(self.sweep.file.seed, self.engine, self.sweep.recording)

    @property
    def fixed(self) -> dict[str, object]:
        """What no extension may change."""
        return {
            "seed": self.sweep.file.seed,
            "engine": self.engine,
            "random-stream version": self.stream_version,
            "metrics": ", ".join(self.sweep.recording.metrics),
            "keep_seasons": self.sweep.file.keep_seasons,
            **({"rival": ", ".join(rivals)} if (rivals := self.sweep.recording.rivals) else {}),
        }

    @cached_property
    def code(self) -> dict[str, str]:
        """The digest of each piece of the user's."""
        return {name: table.digest for name, table in self.sweep.file.code.items()}

    @cached_property
    def rules(self) -> dict[tuple[str, int], dict[str, Any]]:
        """By the format's name and the teams."""
        return {key: rules_of(format, self.sweep.recording) for key, format in self.sweep.formats.items()}

    @cached_property
    def origin(self) -> dict[str, object]:
        """What all the folder's parts have in common. A search's candidates take their rules from its baseline."""
        file = self.sweep.file
        if file.search:
            return {**self.fixed, "kind": "search", "baseline": list(self.rules.values())}
        return {**self.fixed, "kind": "precision" if file.precision else "sweep"}

    @property
    def key(self) -> str:
        """Ties a record of decisions, such as where cells stopped, to the sweep for which they were made."""
        file = self.sweep.file
        limits = file.search and file.search.model_dump(exclude_defaults=True)
        asked = self.origin, sorted(self.sweep.cell_ids), file.seasons, file.precision, file.precision_of, limits
        return digest(json.dumps(asked, sort_keys=True).encode())

    @property
    def began_as_version_1(self) -> bool:
        return self.store_version == 1 or bool(self.inherited)

    @property
    def corrections(self) -> list[str]:
        """What the folder's seasons have otherwise than new ones would."""
        return list(dict.fromkeys(version_1.corrections(self.sweep))) if self.store_version == 1 else []

    def obstacles(self, stored: "Manifest") -> Iterator[str]:
        """Why this sweep cannot resume or extend the stored one, whatever its number of seasons."""
        for key in self.fixed | stored.fixed:
            if (here := self.fixed.get(key, "unset")) != (there := stored.fixed.get(key, "unset")):
                yield f"{key} is {there} there and {here} here"
        for name, own in self.code.items():
            if stored.code.get(name, own) != own:
                yield f"the code of '{name}' has changed since, or runs on another version of Python"
        if corrections := stored.corrections:
            yield f"an older leaguesweep played it, and we have since corrected {', '.join(corrections[:3])}"
        ours, theirs = self.sweep.file, stored.sweep.file
        if bool(ours.precision) != bool(theirs.precision):
            yield f"precision is asked for {'here' if ours.precision else 'there'} only"
        if ours.search and theirs.search:
            limits = dict(theirs.search)
            yield from (
                f"{key} is {limits[key]} there and {value} here" for key, value in ours.search if value != limits[key]
            )
            if (ours.grid, ours.seasons) != (theirs.grid, theirs.seasons):
                yield "the search has other settings, another baseline or other seasons there"
        elif ours.search or theirs.search:
            yield f"it holds a {'sweep, not a search' if ours.search else 'search, not a sweep'}"
            return
        for name_and_teams, format in self.sweep.formats.items():
            if (other := stored.sweep.formats.get(name_and_teams)) is None:
                continue
            if replace(format, prizes=other.prizes) != other:
                yield f"the format '{format.name}' has other rules there"
            elif (
                self.sweep.recording.uses_prizes or name_and_teams in stored.sweep.effort_lines
            ) and format.prizes != other.prizes:
                yield f"the format '{format.name}' plays for other places there (see top_places and bottom_places)"
        lost = [
            (league.world, contest)
            for league in stored.sweep.leagues
            for cell, contest in zip(league.cell_ids, league.contests, strict=True)
            if cell not in self.sweep.cell_ids
        ]
        if lost:
            world, contest = lost[0]
            keys = ", ".join(f"{key} {value}" for key, value in world.keys.items() if value is not None)
            example = f"format {contest.format.name}, win_points {contest.points.win / POINT:g}, {keys}"
            yield f"{len(lost):,} of its cells are not in this grid, such as {example}"
