"""Fit ratings to a real season."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import tomli_w

from leaguesweep.analysis.matches.sources import ResultsSource
from leaguesweep.analysis.ratings.fitting import Fit, fit_season, method_of, poisson_dispersion
from leaguesweep.analysis.ratings.forecasts import tune
from leaguesweep.engine.models.match_models import MODELS
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import Source, StandsForClubs, plain
from leaguesweep.study.display import Displayed
from leaguesweep.study.selection import Selection
from leaguesweep.study.user_files import write_new


@dataclass(frozen=True, repr=False)
class Ratings(Displayed, StandsForClubs):
    """A season's fitted ratings. It can stand wherever named clubs are asked for.

    Attributes:
        fit: The arrays behind them, with their covariance.
    """

    fit: Fit

    @property
    def kinds(self) -> list[str]:
        """Each team's ratings: attack and defence, or one rating."""
        return list(MODELS[self.fit.method.model].rating_kinds)

    @property
    def teams(self) -> pl.DataFrame:
        """A row for each team, strongest first."""
        fit, count = self.fit, len(self.fit.season.teams)
        summing = np.tile(np.eye(count), len(self.kinds))
        columns = {"team": fit.season.teams, **dict(zip(self.kinds, fit.ratings, strict=True))}
        columns |= {
            "rating": fit.ratings.sum(axis=0),
            "rating_se": np.sqrt(np.diag(summing @ fit.covariance @ summing.T)),
        }
        return pl.DataFrame(columns).sort("rating", descending=True, maintain_order=True)

    @property
    def summary(self) -> dict[str, Any]:
        """The model and its parameters. `sigma` is the spread that lambda implies."""
        fit = self.fit
        return {
            "model": fit.method.model,
            "season": fit.season.label,
            "matches": len(fit.season.home),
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
        fit, ratings = self.fit, self.fit.ratings.round(8).T.tolist()
        settings = {key: self.summary.get(key) for key in ("model", "intercept", "home_advantage", "rho", "dependence")}
        return {
            **{key: round(v, 4) if isinstance(v, float) else v for key, v in settings.items() if v is not None},
            "covariance": fit.covariance.round(10).tolist(),
            "teams": {
                team: dict(zip(self.kinds, own, strict=True))
                for team, own in zip(fit.season.teams, ratings, strict=True)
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


@checks_arguments
def fit(
    source: ResultsSource,
    *,
    model: str = "correlated-poisson",
    lambda_: float | None = None,
    rho: float | None = None,
    paper: bool = False,
    selection: Selection = Selection(),
) -> Ratings:
    """Fit team ratings to one real season, by penalised likelihood.

    Args:
        source: A results file, its URL, or a polars, pandas or Arrow table.
        model: "correlated-poisson", "poisson", "dixon-coles" or "ordinal".
        lambda_: The penalty on the ratings. By default it is tuned on that season.
        rho: The prior correlation of attack and defence. By default 0.45.
        paper: Follow Lasek and Gagolewski's code: no free intercept, their rounds and their tuning.
        selection: Which season and league of the file to take.

    Returns:
        The ratings, with their errors.

    Raises:
        InputError: The file cannot be read, or the model does not suit its scores.
    """
    lambda_, rho = plain(lambda_), plain(rho)
    method = method_of(model, rho, paper, lambda_)
    (season,) = selection.read(source, single=True)
    dispersion = poisson_dispersion([season]) if MODELS[method.model].has_goals else 1
    if lambda_ is None and not paper:
        return Ratings(fit_season(season, method, None, dispersion))
    return Ratings(fit_season(season, method, tune(season, method) if lambda_ is None else lambda_))
