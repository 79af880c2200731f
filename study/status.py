"""Say what a folder has, and what it still lacks."""

import logging
from dataclasses import asdict, dataclass

import polars as pl

from leaguesweep.analysis.connections import storage_errors
from leaguesweep.analysis.outcome import FINALISTS, Outcome
from leaguesweep.analysis.rebuild import checked_inventory
from leaguesweep.engine.errors import InputError
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.display import Displayed
from leaguesweep.study.folders import FolderLike, locate
from leaguesweep.sweeps.store.folder import Store
from leaguesweep.sweeps.store.locations import Location
from leaguesweep.sweeps.store.names import OUTCOME, STOPS

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Status(Displayed):
    """How far a folder's latest sweep has come.

    Attributes:
        sweep: Its name.
        complete: Whether nothing is left to play.
        cells: In all. For a search, the candidates.
        cells_done: Those that are finished, or judged.
        seasons: Over all cells. For a search, those played so far.
        seasons_done: Those that are stored.
        parts: The files that count.
        damaged: The parts and records that are not as they were written.
        foreign: The parts that belong to another sweep, or to other rules.
    """

    sweep: str
    complete: bool
    cells: int
    cells_done: int
    seasons: int
    seasons_done: int
    parts: int
    damaged: tuple[str, ...]
    foreign: tuple[str, ...]

    def _tables(self) -> dict[str, pl.DataFrame]:
        return {"Status": pl.DataFrame([asdict(self) | {"damaged": len(self.damaged), "foreign": len(self.foreign)}])}


def is_whole(location: Location) -> bool:
    try:
        return status(location.uri).complete
    except InputError:
        return False


@checks_arguments
def status(folder: FolderLike = None) -> Status:
    """Say what is done and what is left, and check every part and record.

    Args:
        folder: A results folder, an s3:// address or `Results`. By default the only folder in results/.

    Returns:
        The counts, and the files that do not count.

    Raises:
        InputError: The folder holds no results.
    """
    location = locate(folder)
    with storage_errors(location):
        store = Store.open(location).latest
        inventory, sweep, outcome = checked_inventory(store), store.manifest.sweep, Outcome.load(store)
        wanted, damaged = store.seasons_wanted(), list(inventory.damaged)
        if store.stops_by_sweep() is None:
            damaged.append(STOPS)
        if sweep.file.search and not outcome and location.exists(OUTCOME):
            log.warning("%s is damaged. The same search mends it.", location.address(OUTCOME))
            damaged.append(OUTCOME)
        if outcome and outcome.about["complete"] and not is_whole(location.child(FINALISTS)):
            log.warning("%s is damaged. The same search mends it.", location.address(FINALISTS))
            damaged.append(FINALISTS)
    checked = len(inventory.parts), tuple(damaged), tuple(inventory.foreign)
    if sweep.file.search:
        # How many seasons a search needs is known only once it ends.
        about = outcome.about if outcome else {"complete": False, "candidates": 0, "left": 0}
        played = sum(len(span) for spans in inventory.spans.values() for span in spans)
        judged = about["candidates"] - (0 if about["complete"] else about["left"])
        return Status(
            sweep.name, bool(about["complete"]) and not damaged, about["candidates"], judged, played, played, *checked
        )
    left = [sum(map(len, inventory.gaps(cell, range(seasons)))) for cell, seasons in wanted.items()]
    seasons = sum(wanted.values())
    return Status(sweep.name, not any(left), len(wanted), left.count(0), seasons, seasons - sum(left), *checked)
