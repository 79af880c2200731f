"""What `Results` says of itself where that takes its sweep. A plain query starts sooner without these imports."""

from collections.abc import Mapping

import polars as pl

from leaguesweep.analysis.connections import quoted
from leaguesweep.analysis.outcome import Outcome
from leaguesweep.analysis.queries import SETTING_KEYS
from leaguesweep.analysis.rebuild import report_of
from leaguesweep.analysis.report.blocks import Report
from leaguesweep.analysis.report.rankings import averages_settings, distinct_sets
from leaguesweep.analysis.search_words import leaders, search_assumptions, search_prizes, verdict
from leaguesweep.analysis.wording import ERRORS, caveats_of, cell_notes, gaps_in
from leaguesweep.engine.errors import InputError, suggestion
from leaguesweep.study.arguments import plain
from leaguesweep.study.results import Results
from leaguesweep.study.sweep_arguments import name_in
from leaguesweep.sweeps.store.folder import Store


def cell_number(results: Results, keys: Mapping[str, object]) -> int:
    sweep = Store.open(results.location).manifest.sweep
    known, values = (*SETTING_KEYS, *sweep.own_keys, "format"), plain(keys)
    for key in values:
        if key not in known:
            raise InputError(f"'{key}' is not a grid key. {suggestion(key, known)}")
    if "format" in values:
        values["format"] = name_in(sweep, values["format"])
    conditions = " AND ".join(["true", *(f"{quoted(key)} IS NOT DISTINCT FROM ?" for key in values)])
    cells = results.sql(f"FROM cells WHERE {conditions}", list(values.values()))
    if len(cells) != 1:
        varying = [key for key in known if cells[key].n_unique() > 1]
        mend = f"Also give {', '.join(varying)}" if varying else "See the table `cells`"
        raise InputError(f"{dict(keys)} matches {len(cells)} cells, not one. {mend}")
    return int(cells["cell"][0])


def report(results: Results) -> Report:
    with results.connection() as database:
        return report_of(database, Store.open(results.location))


def main_tables(results: Results) -> dict[str, pl.DataFrame]:
    if "search" in results.tables and (outcome := Outcome.load(Store.open(results.location))):
        return {f"{results.location}: the leaders": pl.DataFrame(leaders(outcome))}
    scores = results.table("zscores")
    if averages_settings(scores):
        return {f"{results.location}: z-scores": distinct_sets(scores)}
    return {f"{results.location}: cells": results.table("cells").drop("top_places", "bottom_places", "prize_places")}


def notes(results: Results) -> list[str]:
    store, about = Store.open(results.location), results.table("about").row(0, named=True)
    if outcome := Outcome.load(store):
        return [
            *verdict(outcome, store.manifest),
            *search_assumptions(outcome, store.manifest),
            ERRORS,
            *search_prizes(store.manifest),
        ]
    return [
        *cell_notes(results.table("cells"), about["compares_scoring"]),
        *caveats_of(store.manifest),
        *gaps_in(about),
    ]
