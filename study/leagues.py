"""From a league's results to its own sweep."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
import tomli_w

from leaguesweep.analysis.ratings.seasons import RealSeason, start_year
from leaguesweep.analysis.ratings.title_odds import read_title_odds
from leaguesweep.analysis.wording import counted, listing
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats import MAX_TEAMS
from leaguesweep.engine.kernel_cache import announce_compiling
from leaguesweep.engine.stream import MAX_SEED
from leaguesweep.study.calibrating import Estimate, LeagueFit, estimate_league
from leaguesweep.study.filling import Progress, log, quietly
from leaguesweep.study.real_results import Selection, table_of, team_number
from leaguesweep.study.user_files import Source, write_new

WIDEST_RHO = 1.0


@dataclass(frozen=True)
class Calibration:
    """`title_odds` has Kendall's tau between the odds and the final table, for each season that has odds."""

    fit: LeagueFit
    seasons: int
    teams: int
    pool: int | None
    title_odds: pl.DataFrame

    @property
    def estimates(self) -> dict[str, Estimate]:
        return self.fit.estimates

    @property
    def parameters(self) -> pl.DataFrame:
        rows = [{"parameter": name, **asdict(estimate)} for name, estimate in self.estimates.items()]
        return pl.DataFrame(rows).rename({"value": "estimate"})

    @property
    def caveats(self) -> list[str]:
        rho, caveats = self.estimates["rho"], [self.alpha_words]
        if rho.high - rho.low >= WIDEST_RHO:
            caveats.append("The results say little about rho. The sweep takes the values that fit them best.")
        return caveats

    @property
    def alpha_words(self) -> str:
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

    def save(self, path: Source, force: bool = False) -> None:
        intervals = (f"#   {name}: {entry.low:.3f} to {entry.high:.3f}\n" for name, entry in self.estimates.items())
        header = f"# Calibrated on {counted(self.seasons, 'season')}. The 95% intervals:\n{''.join(intervals)}"
        caveats = "".join(f"# {caveat}\n" for caveat in self.caveats)
        advice = "# It runs the paper's nine formats. For others, add format = [...] to every [[grid]] block.\n"
        blocks = "".join(f"\n[[grid]]\n{tomli_w.dumps(block)}" for block in self.sweep["grid"])
        write_new(path, f"{header}{caveats}{advice}{blocks}", force)


def final_places(season: RealSeason, format: str | None) -> list[int]:
    """By team. Without a format: by points from all matches, goal difference and goals."""
    if format:
        ranks = dict(table_of(season, format).select("team", "rank").iter_rows())
        return [ranks[team] for team in season.teams]
    own, other = season.goals, season.goals[::-1]
    teams = np.concatenate([season.home, season.away])
    keys = [np.bincount(teams, values.ravel()) for values in (own, own - other, 3 * (own > other) + (own == other))]
    return [int(place) for place in np.argsort(np.lexsort(keys)[::-1])]


def title_odds_taus(source: Source, seasons: Sequence[RealSeason], format: str | None) -> pl.DataFrame:
    from scipy import stats

    rows = []
    for label, odds in read_title_odds(source).items():
        same = [
            s
            for s in seasons
            if not label or label == s.label or (start_year(label) or math.nan) == start_year(s.label)
        ]
        if len(same) != 1:
            mend = f"has odds for {label}, which is not one of the seasons" if label else "needs a season column"
            raise InputError(f"{source}: {mend}")
        places = final_places(same[0], format)
        tau = stats.kendalltau([*odds.values()], [places[team_number(same[0], team)] for team in odds]).statistic
        rows.append({"season": same[0].label, "teams": len(odds), "kendall_tau": float(tau)})
    return pl.DataFrame(rows)


def calibrate(
    sources: Source | Sequence[Source],
    *,
    pool: int | None = None,
    title_odds: Source | None = None,
    format: str | None = None,
    seed: int = 0,
    selection: Selection = Selection(),
    progress: Progress = quietly,
) -> Calibration:
    """Estimate the correlated Poisson model's parameters from one league's seasons.

    With `pool`, they describe that many clubs, of which the league is the strongest. `format` orders the final
    tables that `title_odds` are set against.
    """
    seasons = selection.read(sources)
    for one, other in pairwise(sorted(seasons, key=lambda season: season.days[0])):
        if not {*one.teams} & {*other.teams}:
            log.warning("%s and %s have no team in common, but are calibrated as one league.", one, other)
            break
    largest = max(len(season.teams) for season in seasons)
    if pool is not None and not largest <= pool <= MAX_TEAMS:
        raise InputError(f"pool: {pool} cannot be used. It must be from the league's {largest} teams to {MAX_TEAMS}")
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"seed: {seed} cannot be used. It must be from 0 to {MAX_SEED}")
    taus = title_odds_taus(title_odds, seasons, format) if title_odds else pl.DataFrame()
    announce_compiling()
    teams = len(max(seasons, key=lambda season: season.days[-1]).teams)
    return Calibration(estimate_league(seasons, pool, seed, progress), len(seasons), teams, pool, taus)
