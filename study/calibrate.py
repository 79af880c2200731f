"""From a league's results to its own sweep."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
import tomli_w

from leaguesweep.analysis.matches.labels import Dated, picked
from leaguesweep.analysis.matches.seasons import RealSeason, usable
from leaguesweep.analysis.matches.sources import ResultsSource, shown_name
from leaguesweep.analysis.matches.title_odds import read_title_odds
from leaguesweep.analysis.ratings.calibration import Estimate, LeagueFit, estimate_league
from leaguesweep.analysis.ratings.moments import Calendar
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import MAX_TEAMS
from leaguesweep.engine.kernels.cache import announce_compiling
from leaguesweep.engine.kernels.stream import MAX_SEED
from leaguesweep.engine.words import counted, listing
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import FormatLike, Source, StandsForSweep, one_format
from leaguesweep.study.display import Displayed
from leaguesweep.study.selection import ResultsSources, Selection
from leaguesweep.study.table import ranked_season, team_number
from leaguesweep.study.user_files import write_new
from leaguesweep.sweeps.executors import Progress

WIDEST_RHO = 1.0

log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class Calibration(Displayed, StandsForSweep):
    """A real league's parameters. It can stand as a sweep, or as `league` in `compare`.

    Attributes:
        fit: The estimates, and the settings that fit.
        seasons: How many they rest on.
        teams: In the latest of them.
        pool: The clubs that the parameters describe, if more than the league's.
        title_odds: Kendall's tau between the odds and the final table, for each season that has odds.
        has_draws: Whether any real match was drawn.
    """

    fit: LeagueFit
    seasons: int
    teams: int
    pool: int | None
    title_odds: pl.DataFrame
    has_draws: bool = True

    @property
    def estimates(self) -> dict[str, Estimate]:
        """Each parameter's `value`, and its 95% interval from `low` to `high`."""
        return self.fit.estimates

    @property
    def parameters(self) -> pl.DataFrame:
        """The estimates, as a table."""
        rows = [{"parameter": name, **asdict(estimate)} for name, estimate in self.estimates.items()]
        return pl.DataFrame(rows).rename({"value": "estimate"})

    @property
    def caveats(self) -> list[str]:
        """What the results leave open, in sentences."""
        rho, caveats = self.estimates["rho"], [self._alpha_words]
        if rho.high - rho.low >= WIDEST_RHO:
            caveats.append("The results say little about rho. The sweep takes the values that fit them best.")
        if not self.has_draws:
            caveats.append(
                "No real match was drawn, but simulated ones are. `fit --model ordinal` has no draws either."
            )
        return caveats

    @property
    def _alpha_words(self) -> str:
        alpha, lowest = self.estimates["alpha"], self.fit.lowest_alpha_tried
        tried = listing(f"{setting['alpha']:g}" for setting in self.fit.settings)
        sweep = f"The sweep has alpha {tried}, with the other parameters fitted again at each."
        if alpha.value is None and alpha.low <= lowest:
            return f"These results say next to nothing about alpha. {sweep}"
        if alpha.value is None:
            return f"The results cannot pin alpha down: it is {alpha.low:.1f} or more. {sweep}"
        beyond = f" {lowest:g} is the lowest tried." if alpha.low <= lowest else ""
        return f"Form changes within seasons: alpha is from {alpha.low:.1f} to {alpha.high:.1f}.{beyond} {sweep}"

    @property
    def sweep(self) -> dict[str, Any]:
        """What the sweep file holds: a grid block for each alpha. `run` takes it as it is."""
        size = {"teams": self.teams, **({"pool": self.pool} if self.pool else {})}
        return {"grid": [{**size, **setting} for setting in self.fit.settings]}

    @checks_arguments
    def save(self, path: Source, force: bool = False) -> None:
        """Write the sweep file. An existing file is replaced only with `force`."""
        intervals = (f"#   {name}: {entry.low:.3f} to {entry.high:.3f}\n" for name, entry in self.estimates.items())
        header = f"# Calibrated on {counted(self.seasons, 'season')}. The 95% intervals:\n{''.join(intervals)}"
        caveats = "".join(f"# {caveat}\n" for caveat in self.caveats)
        advice = "# It runs the paper's nine formats. For others, add format = [...] to every [[grid]] block.\n"
        blocks = "".join(f"\n[[grid]]\n{tomli_w.dumps(block)}" for block in self.sweep["grid"])
        write_new(path, f"{header}{caveats}{advice}{blocks}", force)

    def _as_argument(self) -> dict[str, Any]:
        return self.sweep

    def _tables(self) -> dict[str, pl.DataFrame]:
        return {"Estimates and 95% intervals": self.parameters, "Title odds against the final table": self.title_odds}

    def _notes(self) -> list[str]:
        return self.caveats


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


@checks_arguments
def calibrate(
    sources: ResultsSources,
    *,
    pool: int | None = None,
    title_odds: ResultsSource | None = None,
    format: FormatLike | None = None,
    seed: int = 0,
    selection: Selection = Selection(),
    progress: Progress | None = None,
) -> Calibration:
    """Estimate the correlated Poisson model's parameters from one league's seasons, by simulating them.

    Args:
        sources: Results files, their URLs, or polars, pandas or Arrow tables. Each may hold many seasons.
        pool: Describe this many clubs, of which the league is the strongest, so that sizes can be compared.
        title_odds: A file of pre-season odds, in the columns team, odds and season.
        format: What orders the final tables that `title_odds` are set against. By default points and goals.
        seed: Of the simulated seasons.
        selection: Which seasons and league of the files to take.
        progress: Called with the alphas tried and the most that may be.

    Returns:
        The estimates with their intervals, and the league's own sweep.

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
    announce_compiling()
    teams = len(max(seasons, key=lambda season: season.days[-1]).teams)
    has_draws = any((season.outcomes == 1).any() for season in seasons)
    return Calibration(estimate_league(seasons, pool, seed, progress), len(seasons), teams, pool, taus, has_draws)
