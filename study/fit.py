"""Fit ratings to real seasons."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
import tomli_w

from leaguesweep.analysis.matches.pyramid import Pyramid
from leaguesweep.analysis.ratings.fitting import Fit, Method, fit_season, method_of, poisson_dispersion
from leaguesweep.analysis.ratings.forecasts import tune
from leaguesweep.analysis.ratings.history import MOST_YEARS, fit_history, over_years
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import MAX_TEAMS
from leaguesweep.engine.models.match_models import MODELS
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import Source, StandsForClubs, plain
from leaguesweep.study.display import Displayed
from leaguesweep.study.selection import ResultsSources, Selection, listed
from leaguesweep.study.user_files import write_new


@dataclass(frozen=True, repr=False)
class Ratings(Displayed, StandsForClubs):
    """Fitted ratings. It can stand wherever named clubs are asked for.

    Attributes:
        fit: The arrays behind them, with their covariance.
        seasons: How many they rest on. They are of the latest year's clubs.
        tiers: Each club's, from 1, where that year has several.
    """

    fit: Fit
    seasons: int = 1
    tiers: Mapping[str, int] = field(default_factory=dict)

    @property
    def kinds(self) -> list[str]:
        """Each team's ratings: attack and defence, or one rating."""
        return list(MODELS[self.fit.method.model].rating_kinds)

    @property
    def teams(self) -> pl.DataFrame:
        """A row for each team, strongest first in each tier."""
        fit, count = self.fit, len(self.fit.season.teams)
        summing = np.tile(np.eye(count), len(self.kinds))
        columns = {"team": fit.season.teams, **dict(zip(self.kinds, fit.ratings, strict=True))}
        columns |= {
            "rating": fit.ratings.sum(axis=0),
            "rating_se": np.sqrt(np.diag(summing @ fit.covariance @ summing.T)),
        }
        rows = pl.DataFrame(columns).sort(-pl.col("rating").round(9), maintain_order=True)  # equals stay by name
        if not self.tiers:
            return rows
        return rows.with_columns(tier=pl.col("team").replace_strict(self.tiers)).sort("tier", maintain_order=True)

    @property
    def summary(self) -> dict[str, Any]:
        """The model and its parameters. `sigma` is the spread that lambda implies."""
        fit = self.fit
        return {
            "model": fit.method.model,
            "season": fit.season.label,
            **({"seasons": self.seasons} if self.seasons > 1 else {"matches": len(fit.season.home)}),
            "intercept": fit.intercept,
            "home_advantage": fit.home_advantage,
            "rho": fit.method.rho if "rho" in MODELS[fit.method.model].keys else None,
            **(dict(zip(("dependence", "dependence_se"), fit.dependence, strict=True)) if fit.dependence else {}),
            "lambda": fit.lambda_,
            "sigma": 1 / math.sqrt(fit.lambda_) if fit.lambda_ else None,
        }

    @property
    def clubs(self) -> dict[str, Any]:
        """What a clubs file holds: it can stand as `clubs` in a grid or in `compare`."""
        fit = self.fit
        names = self.teams["team"].head(MAX_TEAMS).to_list() if self.tiers else fit.season.teams
        ratings, covariance = fit.of_teams(names)
        return {
            "model": fit.method.model,
            **{key: round(value, 4) for key, value in fit.settings.items()},
            **({"league_size": [*self.tiers.values()].count(1)} if self.tiers else {}),
            "covariance": covariance.round(10).tolist(),
            "teams": {
                team: dict(zip(self.kinds, own, strict=True)) | ({"seed": seed} if self.tiers else {})
                for seed, (team, own) in enumerate(zip(names, ratings.round(8).T.tolist(), strict=True), 1)
            },
        }

    @checks_arguments
    def save(self, path: Source, force: bool = False) -> None:
        """Write a clubs file. An existing file is replaced only with `force`."""
        clubs = self.clubs
        rows = "".join(f"    {row},\n" for row in clubs.pop("covariance"))
        teams = tomli_w.dumps({"teams": clubs.pop("teams")})
        write_new(path, f"{tomli_w.dumps(clubs)}covariance = [\n{rows}]\n\n{teams}", force)

    def _as_argument(self) -> dict[str, Any]:
        return self.clubs

    def _tables(self) -> dict[str, pl.DataFrame]:
        return {"The fit": pl.DataFrame([self.summary]), "Ratings": self.teams}


def ratings_over(pyramid: Pyramid, method: Method, lambda_: float | None) -> Ratings:
    """They are centred on the top tier, so that the intercept is its own."""
    tiers, seasons = pyramid.latest_tiers, sum(len(year.seasons) for year in pyramid.years[-MOST_YEARS:])
    centred = fit_history(pyramid, method, lambda_).centred_on([team for team, tier in tiers.items() if tier == 1])
    return Ratings(centred, seasons, tiers if max(tiers.values()) > 1 else {})


@checks_arguments
def fit(
    source: ResultsSources,
    *,
    model: str = "correlated-poisson",
    lambda_: float | None = None,
    rho: float | None = None,
    paper: bool = False,
    selection: Selection = Selection(),
) -> Ratings:
    """Fit team ratings to one real season by penalised likelihood, or follow them over several seasons and tiers.

    Args:
        source: Results files, their URLs, or polars, pandas or Arrow tables.
        model: "correlated-poisson", "poisson", "dixon-coles" or "ordinal".
        lambda_: The penalty on the ratings. By default it is tuned.
        rho: The prior correlation of attack and defence. By default 0.45, or 0.7 over several seasons.
        paper: Follow Lasek and Gagolewski's code: no free intercept, their rounds and their tuning.
        selection: Which seasons and leagues of the files to take.

    Returns:
        The ratings, with their errors.

    Raises:
        InputError: The file cannot be read, or the model does not suit its scores.
    """
    lambda_, rho = plain(lambda_), plain(rho)
    method = method_of(model, rho, paper, lambda_)
    files = listed(source)
    season, *others = selection.read(files, single=len(files) == 1 and selection.asks_for_one)
    if others:
        if paper:
            raise InputError("paper: Lasek and Gagolewski's code fits one season. Give one, or leave it out")
        return ratings_over(Pyramid.of([season, *others]), over_years(method, rho), lambda_)
    dispersion = poisson_dispersion([season]) if MODELS[method.model].has_goals else 1
    if lambda_ is None and not paper:
        return Ratings(fit_season(season, method, None, dispersion))
    return Ratings(fit_season(season, method, tune(season, method) if lambda_ is None else lambda_))
