"""Give a real season's standings."""

import logging
from collections.abc import Mapping

import polars as pl
from pydantic import TypeAdapter, ValidationError

from leaguesweep.analysis.matches.seasons import RealSeason
from leaguesweep.analysis.matches.tables import standings
from leaguesweep.engine.errors import InputError, suggestion
from leaguesweep.engine.formats.format import Contest, sized
from leaguesweep.engine.formats.points import POINT, Points
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import FormatLike, Source, one_format, plain
from leaguesweep.study.selection import Selection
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
    folded = [team.casefold() for team in season.teams]
    if (key := " ".join(name.casefold().split())) not in folded:
        raise InputError(f"{season}: has no team '{name}'. {suggestion(name, season.teams)}")
    return folded.index(key)


def ranked_season(
    season: RealSeason, format: FormatLike, win_points: float = 3, deduct: Mapping[str, object] | None = None
) -> pl.DataFrame:
    rules, _ = one_format(format)
    deductions = {team_number(season, team): hundredths(points, "deduct") for team, points in (deduct or {}).items()}
    points = rules.points or Points(hundredths(win_points, "win_points"))
    try:
        contest = Contest(sized(rules, len(season.teams)), points)
        rows, notes = standings(season, contest, deductions)
    except InputError as error:
        raise InputError(f"{season}: '{rules.name}': {error}") from None
    for note in notes:
        log.warning("%s: %s.", season, note)
    return rows


@checks_arguments
def table(
    source: Source,
    format: FormatLike,
    *,
    deduct: Mapping[str, object] | None = None,
    win_points: float = 3,
    selection: Selection = Selection(),
) -> pl.DataFrame:
    """Rank a real season under a format, with the engine's own code.

    Args:
        source: A results file, or its URL.
        format: In the notation, or a preset, a format file, a format table or an `Explanation`.
        deduct: Points taken off, by team. They come off before any halving.
        win_points: Points for a win, unless the format states its own.
        selection: Which season and league of the file to take.

    Returns:
        A row for each team, with `settled_by` naming the rule that parted it from those level with it.

    Raises:
        InputError: The file cannot be read, or its matches do not fit the format.
    """
    return ranked_season(selection.read(source, single=True)[0], format, win_points, deduct)
