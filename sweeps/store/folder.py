"""Read a results folder, and check all that it holds."""

import json
import math
import uuid
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

import pyarrow as pa

from leaguesweep.engine.errors import InputError, RunError
from leaguesweep.sweeps.checkpoints import checkpoints
from leaguesweep.sweeps.overlap import overlapped
from leaguesweep.sweeps.store import version_1
from leaguesweep.sweeps.store.inventory import Inventory
from leaguesweep.sweeps.store.locations import STAGING, Location
from leaguesweep.sweeps.store.locks import Guard, unguarded
from leaguesweep.sweeps.store.manifest import Manifest
from leaguesweep.sweeps.store.names import MANIFEST, STOPS, part_names
from leaguesweep.sweeps.store.parts import LABEL, Part, PartWriter, digest_in, span_of
from leaguesweep.sweeps.store.seals import digest, is_intact_json, sealed_json

STAGED_RUN = f"{STAGING}/run-"

Stops = dict[int, int]  # by cell id: the seasons at which it was found to need no more


@dataclass(frozen=True)
class Store:
    """The run that holds the folder calls `guard` before it changes anything."""

    location: Location
    manifest: Manifest
    guard: Guard = unguarded
    manifest_as_read: bytes | None = None

    @classmethod
    def open(cls, location: Location) -> "Store":
        if not location.exists(MANIFEST):
            raise InputError(f"{location}: holds no results (there is no {MANIFEST}). Run a sweep first")
        content = location.read(MANIFEST)
        return cls(location, Manifest.from_json(content, location.address(MANIFEST)), manifest_as_read=content)

    @property
    def latest(self) -> "Store":
        """The folder as its unfinished extension sees it, if it has one."""
        extension = self.manifest.extension
        return replace(self, manifest=replace(self.manifest, sweep=extension, extension=None)) if extension else self

    def stops_by_sweep(self) -> dict[str, Stops] | None:
        """By the manifest's key, since an extension has its own. None if the record is damaged."""
        if not (self.manifest.sweep.file.precision and self.location.exists(STOPS)):
            return {}
        try:
            record = json.loads(self.location.read(STOPS))
            if is_intact_json(record):
                found = record["stops"]
            else:  # store version 1 has no seals, but a changed digit gives no checkpoint
                shown = Store.open(self.location).manifest
                if not (shown.began_as_version_1 and {*record.values()} <= {*checkpoints(shown.sweep.file.seasons)}):
                    return None
                found = {shown.key: record}
            return {key: {int(cell): int(seasons) for cell, seasons in stops.items()} for key, stops in found.items()}
        except (ValueError, TypeError, AttributeError):
            return None

    def stops(self) -> Stops:
        return (self.stops_by_sweep() or {}).get(self.manifest.key, {})

    def record_stops(self, stops: Stops) -> None:
        shown = Store.open(self.location).manifest.key
        known = self.stops_by_sweep() or {}
        self.guard()
        self.location.write(STOPS, sealed_json({"stops": {shown: known.get(shown, {}), self.manifest.key: stops}}))

    def seasons_wanted(self) -> dict[int, int]:
        stops, sweep = self.stops(), self.manifest.sweep
        return {cell: stops.get(cell, sweep.file.seasons) for cell in sweep.cell_ids}

    def read_part(self, name: str, columns: list[str]) -> pa.Table | None:
        """None if it is damaged. Columns that it lacks are left out."""
        content = self.location.read(name)
        if digest(content) != digest_in(name):
            return None
        wanted = [index for index, column in enumerate(pa.ipc.open_file(content).schema.names) if column in columns]
        return pa.ipc.open_file(content, options=pa.ipc.IpcReadOptions(included_fields=wanted)).read_all()

    @property
    def parts_at_once(self) -> int:
        """Those with kept seasons are large."""
        return min(self.location.at_once, 4) if self.manifest.sweep.file.keep_seasons else self.location.at_once

    def read_parts(self, names: Iterable[str], columns: list[str]) -> Iterator[pa.Table]:
        def read(name: str) -> pa.Table:
            if (part := self.read_part(name, columns)) is None:
                raise RunError(f"{self.location.address(name)} changed while it was being read. Try again")
            return part

        return overlapped(read, names, self.parts_at_once)

    def software_of(self, name: str, part: pa.Table) -> dict[str, str] | None:
        """What played a part, or None if it was not played under this folder's rules."""
        manifest, label = self.manifest, (part.schema.metadata or {}).get(LABEL, b"")
        if manifest.store_version == 1:
            ours = label == version_1.stamp(manifest.sweep, manifest.engine, manifest.stream_version)
            return manifest.software if ours else None
        if not label.startswith(b"{"):
            return manifest.software if digest_in(name) in manifest.inherited else None
        record = json.loads(label)
        formats = record["formats"].items()
        agree = all(manifest.rules.get((format, rules["teams"]), rules) == rules for format, rules in formats)
        agree &= all(manifest.code.get(name, own) == own for name, own in record.get("code", {}).items())
        for format, lines in record.get("lines", {}).items():
            agree &= manifest.sweep.effort_lines.get((format, record["formats"][format]["teams"]), lines) == lines
        return record["software"] if agree and record["origin"] == manifest.origin else None

    def inventory(self) -> Inventory:
        inventory, with_tables = self.inventory_without(set())
        # A part of version 1 cannot show which rules a name stood for. Where such parts overlap, two folders
        # have been merged, and any of them may be the other's.
        if self.manifest.store_version == 1 and with_tables & {*inventory.surplus}:
            return self.inventory_without(with_tables)[0]
        return inventory

    def inventory_without(self, doubtful: set[str]) -> tuple[Inventory, set[str]]:
        """Also gives the parts that have a format from a table."""
        inventory, with_tables, sweep = Inventory(), set[str](), self.manifest.sweep
        wanted = math.inf if sweep.file.search else sweep.file.seasons
        spans = {name: span_of(name) for name in part_names(self.location)}

        def read(name: str) -> tuple[str, range, pa.Table | None] | None:
            with suppress(FileNotFoundError):  # a run has just set it aside
                return name, spans[name], self.read_part(name, ["cell_id", "format", "first_season", "seasons"])
            return None

        names = sorted(spans, key=lambda name: (spans[name].start, -spans[name].stop))
        for name, span, part in filter(None, overlapped(read, names, self.parts_at_once)):
            if part is None or (part["first_season"][0].as_py(), part["seasons"][0].as_py()) != (span.start, len(span)):
                inventory.damaged.append(name)
                continue
            cells, software = part["cell_id"].to_pylist(), self.software_of(name, part)
            if software is None or name in doubtful:
                inventory.foreign.append(name)
                continue
            if sweep.file.formats.keys() & part["format"].unique().to_pylist():
                with_tables.add(name)
            if span.start >= wanted or (not sweep.file.search and sweep.cell_ids.isdisjoint(cells)):
                inventory.idle.append(name)
            elif span.stop > wanted:
                inventory.surplus.append(name)
            else:
                inventory.add(name, span, cells, software)
        return inventory, with_tables

    def commit(self, writer: PartWriter, parts: Iterable[Part]) -> None:
        def commit(part: Part) -> None:
            self.guard()
            writer.commit(part)

        deque(overlapped(commit, parts, self.parts_at_once), maxlen=0)

    @contextmanager
    def part_writer(self) -> Iterator[PartWriter]:
        """For the run that holds the folder. It first clears what killed runs left in staging/, and last its own."""
        location, manifest = self.location, self.manifest
        left = [name for name in location.names(STAGING) if name.startswith(STAGED_RUN)]
        self.guard()  # after the listing, so that none of these can be a successor's
        for name in left:
            (location.delete if location.exists(name) else location.delete_folder)(name)
        staging = f"{STAGED_RUN}{uuid.uuid4().hex}"
        writer = PartWriter(location, staging, manifest.origin, manifest.code, manifest.began_as_version_1)
        try:
            location.make_folder(staging)
            location.put(writer.marker, b"")
            yield writer
        finally:
            with suppress(OSError):  # the error that ended the run is the one to report
                location.delete_folder(staging)
