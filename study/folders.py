"""Which results folder a verb is to work on."""

from pathlib import Path

from leaguesweep.engine.errors import InputError
from leaguesweep.study.arguments import StandsForFolder, plain
from leaguesweep.sweeps.store.locations import Location
from leaguesweep.sweeps.store.names import MANIFEST

RESULTS = Path("results")
FolderLike = str | Path | Location | StandsForFolder | None


def locate(folder: FolderLike) -> Location:
    """Without a folder, the only one in results/."""
    if folder is not None:
        return Location.of(plain(folder))
    choices = sorted(str(path.parent) for path in RESULTS.glob(f"*/{MANIFEST}"))
    if not choices:
        raise InputError(f"there are no results in {RESULTS}/. Name a folder, or start with `leaguesweep run quick`")
    if len(choices) > 1:
        raise InputError(f"name the folder to use: {', '.join(choices)}")
    return Location.of(choices[0])
