"""Give a real season's standings."""

import datetime
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl
from pydantic import TypeAdapter, ValidationError

from leaguesweep.analysis.matches.checks import is_alike
from leaguesweep.analysis.matches.seasons import RealSeason
from leaguesweep.analysis.matches.sources import ResultsSource
from leaguesweep.analysis.matches.tables import standings
from leaguesweep.analysis.matches.tournaments import chosen_tournament, tournaments
from leaguesweep.engine.errors import InputError, number_among, under
from leaguesweep.engine.formats.format import Contest, Format, sized
from leaguesweep.engine.formats.points import POINT, Points
from leaguesweep.engine.words import counted
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import FormatLike, plain
from leaguesweep.study.selection import Selection
from leaguesweep.study.sweep_arguments import one_format
from leaguesweep.sweeps.spec.schema import PointValue

log = logging.getLogger(__name__)


def hundredths(points: object, what: str) -> int:
    try:
        return round(TypeAdapter[float](PointValue).validate_python(plain(points)) * POINT)
    except ValidationError:
        raise InputError(
            f"{what}: '{points}' cannot be used. Give 0 to 100 points, in hundredths at the finest"
        ) from None


def team_number(season: RealSeason, name: str) -> int:
    with under(f"{season}: "):
        return number_among(season.teams, name)


def tournament_under(
    rules: Format, season: RealSeason, wanted: str | int | None, day: datetime.date = datetime.date.min
) -> RealSeason:
    """That which is wanted, or else the last to have begun by a day, or the first.

    The format says how long one is, if it fits the season's teams.
    """
    try:
        fitted = sized(rules, len(season.teams))
    except InputError:
        fitted = None
    if wanted is not None:
        return chosen_tournament(season, str(wanted), fitted)
    first, *others = tournaments(season, fitted) if len(season.home) else [season]
    if not others or (fitted and fitted.matches > len(first.home) + len(season.teams)):
        return season
    is_second = others[0].days[0] <= day.toordinal() and day > datetime.date.min
    chosen, other = (others[0], first) if is_second else (first, others[0])
    if rules.teams in (None, len(chosen.teams)):
        log.warning(
            "%s: holds two tournaments, and this is the %s. For the other %s, give --tournament %d. If it is all one, "
            "check the format.",
            *(season, "second" if is_second else "first", counted(len(other.home), "match"), 2 - is_second),
        )
    return chosen


def misspelling(season: RealSeason) -> str:
    """A question, if a team with the fewest matches has a near namesake that never plays on its days."""
    days = [{*season.days[(season.home == team) | (season.away == team)]} for team in range(len(season.teams))]
    for rare, other in product(np.flatnonzero(season.games == season.games.min()), range(len(days))):
        if days[rare] and days[rare].isdisjoint(days[other]) and is_alike(season.teams[rare], season.teams[other]):
            return f" Are {season.teams[rare]} and {season.teams[other]} one team?"
    return ""


def deductions_of(season: RealSeason, deduct: Mapping[str, object] | None) -> dict[int, int]:
    return {team_number(season, team): hundredths(points, "deduct") for team, points in (deduct or {}).items()}


def points_under(rules: Format, win_points: float) -> Points:
    return rules.points or Points(hundredths(win_points, "win_points"))


@contextmanager
def fitting(season: RealSeason, rules: Format) -> Iterator[None]:
    """Name both in any error that says how they do not fit."""
    try:
        yield
    except InputError as error:
        hint = misspelling(season) if rules.is_cup else ""
        raise InputError(f"{season}: '{rules.name}': {error}{hint and '.'}{hint}") from None


def ranked_season(
    season: RealSeason,
    rules: Format,
    win_points: float = 3,
    deduct: Mapping[str, object] | None = None,
    tournament: str | int | None = None,
) -> pl.DataFrame:
    season = tournament_under(rules, season, tournament)
    deductions, points = deductions_of(season, deduct), points_under(rules, win_points)
    with fitting(season, rules):
        rows, notes = standings(season, Contest(sized(rules, len(season.teams)), points), deductions)
    for note in notes:
        log.warning("%s: %s.%s", season, note, misspelling(season) if rules.is_cup and "unfinished" in note else "")
    return rows


@checks_arguments
def table(
    source: ResultsSource,
    format: FormatLike,
    *,
    deduct: Mapping[str, object] | None = None,
    win_points: float = 3,
    selection: Selection = Selection(),
) -> pl.DataFrame:
    """Rank a real season under a format, with the engine's own code.

    Args:
        source: A results file, its URL, or a polars, pandas or Arrow table.
        format: In the notation, or a preset, a format file, a format table or an `Explanation`.
        deduct: Points taken off, by team. They come off before any halving.
        win_points: Points for a win, unless the format states its own.
        selection: Which season and league of the file to take.

    Returns:
        A row for each team, with `settled_by` naming the rule that parted it from those level with it.

    Raises:
        InputError: The file cannot be read, or its matches do not fit the format.
    """
    rules, _ = one_format(format)
    (season,) = replace(selection, tournament=None).read(source, single=True, cup=rules.is_cup)
    return ranked_season(season, rules, win_points, deduct, selection.tournament)
