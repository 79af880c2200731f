"""Play the seasons that a store lacks."""

import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from leaguesweep.analysis.sums import Sums
from leaguesweep.engine.errors import RunError
from leaguesweep.sweeps.executors import ChooseExecutor, Progress, play
from leaguesweep.sweeps.store.folder import Store
from leaguesweep.sweeps.store.inventory import Inventory
from leaguesweep.sweeps.store.parts import PartWriter
from leaguesweep.sweeps.tasks import Work

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FolderRun:
    store: Store
    writer: PartWriter
    choose: ChooseExecutor
    progress: Progress | None = None

    def take_stock(self) -> Inventory:
        """Set aside the parts that do not count, so that data/ can be read as it stands."""
        location, inventory = self.store.location, self.store.inventory()
        self.store.guard()
        for name, fault in inventory.faults.items():
            log.warning("%s %s. It is now %s.", location.address(name), fault, location.set_aside(name))
        for name in inventory.surplus:
            location.set_aside(name)
        return replace(inventory, damaged=[], foreign=[], surplus=[])

    def play_and_add(self, wanted: Sequence[Work], sums: Sums) -> Inventory:
        """Play what is missing of one span of seasons, and add the whole span to the sums."""
        inventory, span = self.play_missing(wanted), wanted[0].span
        names = (name for name, held in inventory.parts.items() if held.start in span)
        sums.add(self.store.read_parts(names, sums.columns), {cell for work in wanted for cell in work.league.cell_ids})
        return inventory

    def play_missing(self, wanted: Sequence[Work]) -> Inventory:
        inventory = self.take_stock()
        if not (missing := inventory.missing(wanted)):
            return inventory
        with closing(play(missing, self.store.manifest.job, self.choose, self.writer.hand_in, self.progress)) as parts:
            self.store.commit(self.writer, parts)
        inventory = self.take_stock()
        if inventory.missing(wanted):
            raise RunError(f"{self.store.location}: some parts were lost during the run. The same command replays them")
        return inventory
