"""Take a results folder for one run: a new one, or one that the sweep can resume or extend."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from leaguesweep.engine.errors import InputError
from leaguesweep.sweeps.store.folder import Store
from leaguesweep.sweeps.store.locations import STAGED_DRAFT, STAGING, Location
from leaguesweep.sweeps.store.locks import LEASES, LOCK, sole_writer
from leaguesweep.sweeps.store.manifest import DamagedManifest, Manifest
from leaguesweep.sweeps.store.names import MANIFEST
from leaguesweep.sweeps.store.parts import digest_in


def another_sweep(location: Location, obstacles: list[str]) -> InputError:
    return InputError(f"{location}: holds another sweep's results: {'; '.join(obstacles)}. Use another --out")


def stored_in(location: Location, manifest: Manifest) -> Store | None:
    """None for a folder without a sound manifest. It refuses one that holds anything but this sweep's results."""
    if location.is_local and Path(location.root).is_file():
        raise InputError(f"{location}: is a file. Give --out a new folder")
    try:
        stored = Store.open(location) if location.exists(MANIFEST) else None
    except DamagedManifest:
        if Store(location, manifest).inventory().parts:  # they say whose they are
            return None
        raise InputError(
            f"{location.address(MANIFEST)}: is damaged, or is not leaguesweep's, and no part there shows that it "
            "belongs to this sweep. Restore the file, or use another --out"
        ) from None
    if stored:
        if obstacles := list(manifest.obstacles(stored.manifest)):
            raise another_sweep(location, obstacles)
        return stored
    # A run that was killed before it wrote the manifest leaves only its lock and a draft.
    others = [name for name in location.names() if name not in (LOCK, STAGING)]
    others += [name for name in location.names(STAGING) if not name.startswith((f"{STAGING}/{STAGED_DRAFT}", LEASES))]
    if others and not Store(location, manifest).inventory().parts:
        raise InputError(f"{location}: holds other files, such as {others[0]}. Give --out a new or empty folder")
    return None


def while_running(stored: Store, manifest: Manifest) -> Manifest:
    """The manifest until the run ends. A sweep with finished cells stays the one shown."""
    old = stored.manifest
    if old.store_version == 1:
        inventory = stored.inventory()
        old = replace(old, inherited=frozenset(map(digest_in, inventory.parts)))
    manifest = replace(manifest, software=old.software, inherited=old.inherited)
    if manifest.key == old.key:
        return manifest
    inventory = stored.inventory()
    if not any(inventory.played(cell) >= seasons for cell, seasons in stored.seasons_wanted().items()):
        return manifest
    ours, theirs = manifest.sweep.file.seasons, old.sweep.file.seasons
    if ours < theirs:
        raise another_sweep(stored.location, [f"seasons is {theirs:,} there and only {ours:,} here"])
    return replace(manifest, sweep=old.sweep, extension=manifest.sweep)


@contextmanager
def writing(location: Location, manifest: Manifest, surely_ours: bool = False) -> Iterator[Store]:
    """Hold the folder for this sweep, which becomes the one that it shows when the block ends well.

    A folder that is `surely_ours`, as a search's finalists are, is never refused: what does not fit is set aside.
    """

    def look() -> Store | None:
        with suppress(InputError) if surely_ours else nullcontext():
            return stored_in(location, manifest)
        return None

    look()  # before the lock leaves a file among somebody else's
    with sole_writer(location) as guard:
        if stored := look():
            manifest = while_running(stored, manifest)
        elif location.exists(MANIFEST):
            aside = location.address(location.set_aside(MANIFEST))
            logging.getLogger("leaguesweep").warning("The manifest could not be used, and is now %s.", aside)
        guard()
        location.write(MANIFEST, manifest.to_json())
        store = Store(location, manifest, guard).latest
        yield store
        guard()
        if manifest.extension:
            location.write(MANIFEST, store.manifest.to_json())
