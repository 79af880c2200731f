"""A search from end to end: list the candidates, race them, and play the finalists afresh."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import polars as pl
import tomli_w

from leaguesweep.analysis.estimates import Estimates
from leaguesweep.analysis.outcome import FINALISTS, Outcome
from leaguesweep.analysis.rebuild import write_analysis
from leaguesweep.analysis.sums import Sums
from leaguesweep.engine.errors import InputError, under
from leaguesweep.engine.formats.format import Contest
from leaguesweep.engine.words import counted
from leaguesweep.study.folder_run import FolderRun
from leaguesweep.study.search.candidates import Candidate, candidates
from leaguesweep.study.search.finalists import Finalists
from leaguesweep.study.search.race import CHECKPOINTS, Indices, Race
from leaguesweep.sweeps.cells import League, Sweep
from leaguesweep.sweeps.grid import MAX_CELLS
from leaguesweep.sweeps.store.claims import writing
from leaguesweep.sweeps.store.locations import Location
from leaguesweep.sweeps.store.manifest import Manifest
from leaguesweep.sweeps.tasks import Work

log = logging.getLogger(__name__)


def candidates_of(sweep: Sweep) -> list[Candidate]:
    assert sweep.file.search
    goals = all(league.world.model.has_goals for league in sweep.leagues)
    with under("search: "):
        found = candidates(sweep.leagues[0].contests[0], sweep.file.search, goals)
    if len(found) * len(sweep.leagues) > MAX_CELLS:
        raise InputError(
            f"search: {len(found):,} formats in {len(sweep.leagues):,} settings are over the limit of {MAX_CELLS:,} "
            "cells. Use fewer settings, or raise min_group"
        )
    return found


def estimated(run: FolderRun, sums: Sums, contests: Sequence[Contest], span: range) -> dict[str, Estimates]:
    """Play a span of seasons in every setting, and average each contest's results so far over the settings."""
    shared = tuple(contests)
    leagues = [League(league.world, shared) for league in run.store.manifest.sweep.leagues]
    cells = [league.cell_ids for league in leagues]
    sums.keep({cell for setting in cells for cell in setting})
    run.play_and_add([Work(league, span) for league in leagues], sums)
    return {name: sums.estimates(name, cells) for name in sums.metrics}


def outcome_of(finalists: Finalists, fresh: Mapping[str, Estimates], files: Mapping[int, str]) -> Outcome:
    race, sweep = finalists.race, finalists.sweep
    about: dict[str, Any] = {
        "sweep": sweep.name,
        "seed": sweep.file.seed,
        "complete": bool(fresh),
        "candidates": len(race.candidates),
        "left": int(race.alive.sum()),
        "settings": len(sweep.leagues),
        "objective": race.limits.objective,
        "suspense": race.limits.suspense,
        "tolerance": race.limits.tolerance,
        "max_rounds": race.limits.max_rounds,
        "certified": race.certified,
        "race_seasons": int(race.seasons.sum()) * len(sweep.leagues),
        "longest_race": int(race.seasons.max()),
    }
    merit = pl.col(race.limits.objective) * race.metrics[race.limits.objective].sign
    table = finalists.search_table(fresh, files).sort("winner", "finalist", merit, descending=True, nulls_last=True)
    return Outcome(about, table, finalists.gains_table(fresh[race.limits.objective]) if fresh else [])


def write_beside(location: Location, stem: str, content: bytes) -> str:
    """Write a format file, and give its name. One that a user has edited stays, and ours takes the next name."""
    for number in count(1):
        name = f"{stem}.toml" if number == 1 else f"{stem}-again-{number - 1}.toml"
        if not location.exists(name):
            location.write(name, content)
        if location.read(name) == content:
            break
    if number > 1:
        log.warning("%s.toml is not as the search writes it, and is kept. The search's own is %s.", stem, name)
    return name


def write_definitions(run: FolderRun, finalists: Finalists) -> dict[int, str]:
    files = {}
    for number, entry in enumerate(finalists.roles):
        name = "winner" if not number else "baseline" if entry == finalists.baseline else f"finalist-{number}"
        content = tomli_w.dumps(finalists.definition(entry)).encode()
        files[entry] = write_beside(run.store.location, f"formats/{name}", content)
    return files


def run_search(run: FolderRun, found: list[Candidate]) -> None:
    store = run.store
    sweep, metrics = store.manifest.sweep, store.manifest.sweep.recording.metrics
    assert sweep.file.search
    race, sums = Race(found, sweep.file.search, metrics), Sums(metrics.values())

    def play(playing: Indices, span: range) -> dict[str, Estimates]:
        log.info("Racing %s to %s seasons.", counted(len(playing), "format"), f"{span.stop:,}")
        return estimated(run, sums, [found[index].contest for index in playing], span)

    def keep_standings(race: Race) -> None:
        if race.seasons.max() in CHECKPOINTS[::4]:
            outcome_of(Finalists(race, sweep), {}, {}).save(store)

    finished = Outcome.load(store)
    race.run(play, (lambda race: None) if finished and finished.about["complete"] else keep_standings)
    finalists = Finalists(race, sweep)
    log.info("Playing %s on fresh seasons.", counted(len(finalists.roles), "finalist"))
    again = Manifest.of(replace(finalists.fresh_sweep(), name=FINALISTS), store.manifest.engine)
    with writing(store.location.child(FINALISTS), again, surely_ours=True) as final, final.part_writer() as writer:
        contests = [finalists.contests[entry] for entry in finalists.roles]
        fresh = estimated(
            replace(run, store=final, writer=writer), Sums(metrics.values()), contests, range(sweep.file.seasons)
        )
        write_analysis(final, final.inventory(), final.location)
    outcome_of(finalists, fresh, write_definitions(run, finalists)).save(store)
