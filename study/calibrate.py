"""From a league's results to its own sweep."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from leaguesweep.analysis.matches.labels import Dated, picked
from leaguesweep.analysis.matches.seasons import RealSeason, usable
from leaguesweep.analysis.matches.sources import ResultsSource, shown_name
from leaguesweep.analysis.matches.title_odds import read_title_odds
from leaguesweep.analysis.ratings.calibration import estimate_league
from leaguesweep.analysis.ratings.finished import FinishedSeason, finished_seasons
from leaguesweep.analysis.ratings.idleness import idle_effect
from leaguesweep.analysis.ratings.moments import Calendar
from leaguesweep.analysis.ratings.resemblance import resemblance
from leaguesweep.engine.errors import InputError, under
from leaguesweep.engine.formats.format import MAX_TEAMS, sized
from leaguesweep.engine.kernels.cache import announce_compiling
from leaguesweep.engine.kernels.stream import MAX_SEED
from leaguesweep.engine.words import counted, listing
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import FormatLike
from leaguesweep.study.calibration import TOO_FEW_IDLE, Calibration
from leaguesweep.study.selection import ResultsSources, Selection
from leaguesweep.study.sweep_arguments import one_format
from leaguesweep.study.table import ranked_season, team_number
from leaguesweep.sweeps.executors import Progress
from leaguesweep.sweeps.spec.format_tables import FormatTable
from leaguesweep.sweeps.spec.named_formats import preset_names

log = logging.getLogger(__name__)


def final_places(season: RealSeason, format: FormatLike | None) -> list[int]:
    """By team. Without a format: by points from all matches, goal difference and goals."""
    if format:
        ranks = dict(ranked_season(season, one_format(format)[0]).select("team", "rank").iter_rows())
        return [ranks[team] for team in season.teams]
    own, other = season.goals, season.goals[::-1]
    teams = np.concatenate([season.home, season.away])
    keys = [np.bincount(teams, values.ravel()) for values in (own, own - other, 3 * (own > other) + (own == other))]
    return [int(place) for place in np.argsort(np.lexsort(keys)[::-1])]


def large_enough(season: RealSeason) -> RealSeason:
    Calendar.of(season)
    return season


def title_odds_taus(
    source: ResultsSource, seasons: Sequence[RealSeason], format: FormatLike | None, encoding: str | None
) -> pl.DataFrame:
    from scipy import stats

    rows, dated = [], [Dated(season.label, season.days[0], season.days[-1]) for season in seasons]
    for label, odds in read_title_odds(source, encoding).items():
        same = [seasons[at] for at in picked(dated, label)] if label else seasons
        if len(same) != 1:
            mend = f"has odds for {label}, which is not one of the seasons" if label else "needs a season column"
            raise InputError(f"{shown_name(source)}: {mend}")
        places = final_places(same[0], format)
        tau = stats.kendalltau([*odds.values()], [places[team_number(same[0], team)] for team in odds]).statistic
        rows.append({"season": same[0].label, "teams": len(odds), "kendall_tau": float(tau)})
    return pl.DataFrame(rows)


def baseline_keys(name: str, table: FormatTable | None, given: FormatLike | None) -> dict[str, Any]:
    """A format of the user's own goes into the file, which then needs no other."""
    if table is None or str(given).strip().casefold() in preset_names():
        return {"baseline": name}
    return {"baseline": name, "formats": {name: table.model_dump(mode="json", exclude_defaults=True)}}


def finished_words(seasons: Sequence[FinishedSeason]) -> str:
    kinds = Counter(f"{own.contest.format.name}{'' if own.is_whole else ', before the split'}" for own in seasons)
    return listing(f"{counted(count, 'season')} of {kind}" for kind, count in kinds.items())


@checks_arguments
def calibrate(
    sources: ResultsSources,
    *,
    pool: int | None = None,
    title_odds: ResultsSource | None = None,
    format: FormatLike | None = None,
    idle: bool = False,
    seed: int = 0,
    selection: Selection = Selection(),
    progress: Progress | None = None,
) -> Calibration:
    """Estimate the dixon-coles model's parameters from one league's seasons, by simulating them.

    Args:
        sources: Results files, their URLs, or polars, pandas or Arrow tables. Each may hold many seasons.
        pool: Describe this many clubs, of which the league is the strongest, so that sizes can be compared.
        title_odds: A file of pre-season odds, in the columns team, odds and season.
        format: The league's present one. It becomes the sweep's baseline, and orders the real final tables.
        idle: Let teams with nothing at stake slacken in the sweep, as they are estimated to.
        seed: Of the simulated seasons.
        selection: Which seasons and league of the files to take.
        progress: Called with the alphas tried and the most that may be.

    Returns:
        The estimates with their intervals, real beside simulated figures, and the league's own sweep.

    Raises:
        InputError: A file cannot be read, or no league of the model fits its scores.
    """
    seasons = usable(partial(large_enough, season) for season in selection.read(sources))
    pool, seed = None if pool is None else int(pool), int(seed)
    for one, other in pairwise(sorted(seasons, key=lambda season: season.days[0])):
        if not {*one.teams} & {*other.teams}:
            log.warning("%s and %s have no team in common, but are calibrated as one league.", one, other)
            break
    largest = max(len(season.teams) for season in seasons)
    if pool is not None and not largest <= pool <= MAX_TEAMS:
        raise InputError(f"pool: {pool} cannot be used. It must be from the league's {largest} teams to {MAX_TEAMS}")
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"seed: {seed} cannot be used. It must be from 0 to {MAX_SEED}")
    taus = (
        title_odds_taus(title_odds, seasons, format, selection.encoding) if title_odds is not None else pl.DataFrame()
    )
    teams = len(max(reversed(seasons), key=lambda season: season.days[-1]).teams)
    rules, table = one_format(format) if format else (None, None)
    with under(f"format: '{rules and rules.name}': "):
        baseline = baseline_keys(sized(rules, teams).name, table, format) if rules else {}
    finished = finished_seasons(seasons, rules)
    announce_compiling()
    league, slack = estimate_league(seasons, pool, seed, progress), idle_effect(finished)
    if idle and not slack:
        raise InputError(f"idle: cannot be estimated, since {TOO_FEW_IDLE}")
    used = {key: round(estimate.value or 0, 4) for key, estimate in slack.items() if idle}
    league = replace(league, estimates=league.estimates | slack, settings=[own | used for own in league.settings])
    has_draws = any((season.outcomes == 1).any() for season in seasons)
    figures = resemblance(finished, league.middle_setting, pool, seed)
    checked_on = f"at alpha {league.middle_setting['alpha']:g}, over {finished_words(finished)}"
    return Calibration(league, len(seasons), teams, pool, taus, has_draws, figures, checked_on, baseline)
