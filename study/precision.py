"""Play each setting until its intervals are as narrow as the sweep asks."""

import logging
from bisect import bisect_right
from itertools import pairwise

import numpy as np

from leaguesweep.analysis.estimates import wilson_interval
from leaguesweep.analysis.numbering import ALL_PAIRS_UP_TO
from leaguesweep.analysis.sums import Sums
from leaguesweep.study.folder_run import FolderRun
from leaguesweep.sweeps.cells import League, Sweep, world_id
from leaguesweep.sweeps.checkpoints import checkpoints
from leaguesweep.sweeps.spec.sweep_file import SweepFile
from leaguesweep.sweeps.store.folder import Stops, Store
from leaguesweep.sweeps.store.inventory import Inventory
from leaguesweep.sweeps.tasks import Work

log = logging.getLogger(__name__)


def settings_of(league: League) -> list[League]:
    wins = dict.fromkeys(contest.points.win for contest in league.contests)
    return [League(league.world, tuple(c for c in league.contests if c.points.win == win)) for win in wins]


def joined(settings: list[League]) -> list[League]:
    """Settings of one world together again, so that they share their matches."""
    contests: dict[int, League] = {}
    for setting in settings:
        known = contests.get(key := world_id(setting.world))
        contests[key] = League(setting.world, known.contests + setting.contests) if known else setting
    return list(contests.values())


def shortfall(sums: Sums, setting: League, file: SweepFile) -> float:
    """The widest half-width, as a multiple of its target. A lone format has no differences, so its mean counts."""
    ratios = []
    for name, target in file.precision.items():
        found, metric = sums.estimates(name, [setting.cell_ids]), sums.metrics[name]
        if file.precision_of == "differences" and len(found.means) > 1:
            few = len(found.means) <= ALL_PAIRS_UP_TO
            rivals = np.arange(len(found.means)) if few else np.argmax(metric.sign * found.means, keepdims=True)
            widths = found.t() * found.padded(found.paired_se(rivals))
        else:
            widths = found.t() * found.se
            if metric.binary:
                low, high = wilson_interval(found.means, found.seasons)
                widths = np.maximum(widths, (high - low) / 2)
        ratios.append(widths.max() / target)
    return float(max(ratios))


def seasons_reached(store: Store) -> Stops:
    """Where each cell has stopped or, failing that, the last checkpoint that it has played."""
    stops, sweep, inventory = store.stops(), store.manifest.sweep, store.inventory()
    marks = [0, *checkpoints(sweep.file.seasons)]
    return {cell: stops.get(cell) or marks[bisect_right(marks, inventory.played(cell)) - 1] for cell in sweep.cell_ids}


def play_to_precision(run: FolderRun, sweep: Sweep, reached: Stops) -> Inventory:
    """A resumed run goes through the same checkpoints, and finds the early ones played.

    No setting stops before the seasons that its cells have `reached`, so a coarser precision takes none away.
    """
    active = [setting for league in sweep.leagues for setting in settings_of(league)]
    sums, stops = Sums(sweep.recording.metrics[name] for name in sweep.file.precision), run.store.stops()
    for start, stop in pairwise([0, *checkpoints(sweep.file.seasons)]):
        inventory = run.play_and_add([Work(league, range(start, stop)) for league in joined(active)], sums)
        going_on = []
        for setting in active:
            cells = setting.cell_ids
            if stop >= max(reached.get(cell, 0) for cell in cells) and shortfall(sums, setting, sweep.file) <= 1:
                stops |= dict.fromkeys(cells, stop)
            else:
                going_on.append(setting)
        active = going_on
        run.store.record_stops(stops)
        sums.keep({cell for setting in active for cell in setting.cell_ids})
        if not active:
            break
        if stop < sweep.file.seasons:
            log.info("After %s seasons, settings that need more: %s.", f"{stop:,}", f"{len(active):,}")
    return inventory
