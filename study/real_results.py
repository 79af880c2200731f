"""Fit ratings to a real season, and give its table."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import numpy as np
import polars as pl
import tomli_w
from pydantic import TypeAdapter, ValidationError

from leaguesweep.analysis.ratings.dates import DateOrder
from leaguesweep.analysis.ratings.fitting import Fit, Method, check_poisson, fit_season
from leaguesweep.analysis.ratings.forecasts import tune
from leaguesweep.analysis.ratings.seasons import RealSeason, read_seasons
from leaguesweep.engine.errors import InputError, suggestion
from leaguesweep.engine.formats import POINT, Points, sized
from leaguesweep.engine.seasons import Contest
from leaguesweep.engine.worlds import MODEL_DEFAULTS, Model
from leaguesweep.study.filling import log
from leaguesweep.study.user_files import Source, write_new
from leaguesweep.sweeps.named_formats import find_format
from leaguesweep.sweeps.reading import PointValue, hyphenated


@dataclass(frozen=True)
class Selection:
    """Which matches of a file to read. `date_order` is needed only where the dates do not show it."""

    season: str | None = None
    tier: str | None = None
    date_order: DateOrder | None = None

    def read(self, sources: Source | Sequence[Source], single: bool = False) -> list[RealSeason]:
        seasons, known = [], dict[bytes, RealSeason]()
        for source in [sources] if isinstance(sources, str | Path) else sources:
            seasons += read_seasons(source, self.season, self.tier, self.date_order, single)
        if not seasons:
            raise InputError("no results file was given")
        for season in seasons:
            first = known.setdefault(
                np.sort(np.vstack([season.days, season.goals]), axis=1).tobytes() + str(season.teams).encode(),
                season,
            )
            if first is not season and np.array_equal(first.goals, season.goals):
                raise InputError(f"{season}: is the same season as {first}. Give it once")
            for note in season.notes:
                log.info("%s: %s.", season, note)
        return seasons


def method_of(model: str, rho: float | None, paper: bool, lambda_: float | None) -> Method:
    name = hyphenated(model)
    if name not in get_args(Model):
        raise InputError(f"model: '{model}' is unknown. {suggestion(model, get_args(Model))}")
    if rho and name != "correlated-poisson":
        raise InputError("rho: only the correlated-poisson model has it")
    if rho is not None and not -1 < rho < 1:
        raise InputError(f"rho: {rho} cannot be used. It must lie strictly between -1 and 1")
    if lambda_ is not None and not 0 <= lambda_ <= 1e9:
        raise InputError(f"lambda: {lambda_} cannot be used. It must be from 0 to 1e9")
    return Method(name, (MODEL_DEFAULTS[name][0] or 0.0) if rho is None else rho, paper)


@dataclass(frozen=True)
class Ratings:
    """`teams` has each team's ratings, strongest first. `sigma` is the spread that lambda implies."""

    fit: Fit

    @property
    def kinds(self) -> list[str]:
        return ["rating"] if self.fit.method.model == "ordinal" else ["attack", "defence"]

    @property
    def teams(self) -> pl.DataFrame:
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
        fit = self.fit
        return {
            "model": fit.method.model,
            "season": fit.season.label,
            "matches": len(fit.season.home),
            "intercept": fit.intercept,
            "home_advantage": fit.home_advantage,
            "rho": None if fit.method.model == "ordinal" else fit.method.rho,
            "lambda": fit.lambda_,
            "sigma": 1 / math.sqrt(fit.lambda_) if fit.lambda_ else None,
        }

    @property
    def clubs(self) -> dict[str, Any]:
        """What a clubs file holds: it can stand as `clubs` in a grid or in `compare`."""
        fit, ratings = self.fit, self.fit.ratings.round(8).T.tolist()
        settings = {key: self.summary[key] for key in ("model", "intercept", "home_advantage", "rho")}
        return {
            **{key: round(v, 4) if isinstance(v, float) else v for key, v in settings.items() if v is not None},
            "covariance": fit.covariance.round(10).tolist(),
            "teams": {
                team: dict(zip(self.kinds, own, strict=True))
                for team, own in zip(fit.season.teams, ratings, strict=True)
            },
        }

    def save(self, path: Source, force: bool = False) -> None:
        """Write a clubs file."""
        clubs = self.clubs
        rows = "".join(f"    {row},\n" for row in clubs.pop("covariance"))
        teams = tomli_w.dumps({"teams": clubs.pop("teams")})
        write_new(path, f"{tomli_w.dumps(clubs)}covariance = [\n{rows}]\n\n{teams}", force)


def fit(
    source: Source,
    *,
    model: str = "correlated-poisson",
    lambda_: float | None = None,
    rho: float | None = None,
    paper: bool = False,
    selection: Selection = Selection(),
) -> Ratings:
    """Fit one season of a results file or URL. Without `lambda_`, it is tuned on that season."""
    method = method_of(model, rho, paper, lambda_)
    (season,) = selection.read(source, single=True)
    if method.model != "ordinal":
        check_poisson([season])
    return Ratings(fit_season(season, method, tune(season, method) if lambda_ is None else lambda_))


def hundredths(points: object, what: str) -> int:
    try:
        return round(TypeAdapter[float](PointValue).validate_python(points) * POINT)
    except ValidationError:
        raise InputError(
            f"{what}: '{points}' cannot be used. Give 0 to 100 points, in hundredths at the finest"
        ) from None


def team_number(season: RealSeason, name: str) -> int:
    folded = [team.casefold() for team in season.teams]
    if (key := " ".join(name.casefold().split())) not in folded:
        raise InputError(f"{season}: has no team '{name}'. {suggestion(name, season.teams)}")
    return folded.index(key)


def table_of(
    season: RealSeason, format: str, win_points: float = 3, deduct: Mapping[str, object] | None = None
) -> pl.DataFrame:
    from leaguesweep.analysis.ratings.tables import standings  # it loads the twins, and SciPy's statistics

    rules, _ = find_format(format, {}, Path())
    deductions = {team_number(season, team): hundredths(points, "deduct") for team, points in (deduct or {}).items()}
    try:
        contest = Contest(sized(rules, len(season.teams)), rules.points or Points(hundredths(win_points, "win_points")))
        rows, notes = standings(season, contest, deductions)
    except InputError as error:
        raise InputError(f"{season}: '{format}': {error}") from None
    for note in notes:
        log.warning("%s: %s.", season, note)
    return rows


def table(
    source: Source,
    format: str,
    *,
    deduct: Mapping[str, object] | None = None,
    win_points: float = 3,
    selection: Selection = Selection(),
) -> pl.DataFrame:
    """A real season's standings under a format. Deductions come off before any halving."""
    return table_of(selection.read(source, single=True)[0], format, win_points, deduct)
