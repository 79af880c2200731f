"""What each named club gets from a season. Arrays are [club, season]."""

from collections.abc import Iterator, Sequence

import numpy as np

from leaguesweep.engine.arrays import Doubles, Flags, Longs, by_season, product, rows_of
from leaguesweep.engine.errors import number_among
from leaguesweep.engine.formats.format import Format
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.metrics import Seasons
from leaguesweep.engine.models.strengths import NamedClubs, Strengths
from leaguesweep.engine.standings import Standings

# A club's `rival_visits` are those of its `rival_meetings` that it hosts.
CLUB_FIGURES = ("expected_points", "home_matches", "rival_meetings", "rival_visits")


def later_groups(format: Format) -> Iterator[tuple[int, slice]]:
    """Where a stage parts the table: its number from 0, and each group's places in the table before it."""
    for number, stage in enumerate(format.stages):
        yield from ((number, places) for places, _ in stage.placed_groups if len(stage.groups) > 1)


def group_members(table: Standings, format: Format) -> Iterator[Flags]:
    """[team, season], for each of the `later_groups`."""
    for stage, places in later_groups(format):
        before = table.history[stage - 1].places
        yield (before >= places.start) & (before < places.stop)


def matches_by_side(matches: Matches, against: Flags | None = None) -> Longs:
    """[home or away, team, season]: how many it plays, or how many against the teams that are flagged."""
    sides, teams, seasons = (matches.home, matches.away), matches.teams, matches.goals.shape[-1]
    if matches.home.ndim == 1 and matches.played is None:
        hosted = np.zeros((teams, teams), np.float32)
        np.add.at(hosted, sides, 1)
        rivals = np.ones((teams, 1), np.float32) if against is None else against.astype(np.float32)
        counts = np.array([product(hosted, rivals), product(hosted.T, rivals)], np.int64)
        return np.broadcast_to(counts, (2, teams, seasons))
    rows = [rows_of(matches.everyone, by_season(side)) for side in sides]
    counted = [True if matches.played is None else matches.played] * 2
    if against is not None:
        counted = [against.take(other) & played for other, played in zip(rows[::-1], counted, strict=True)]
    own = (side.ravel() if some is True else side[some] for side, some in zip(rows, counted, strict=True))
    return np.array([np.bincount(side, minlength=teams * seasons).reshape(teams, seasons) for side in own])


def rival_numbers(strengths: Strengths, rivals: Sequence[str]) -> list[int]:
    return [number_among(strengths.clubs, rival) for rival in rivals] if isinstance(strengths, NamedClubs) else []


def club_totals(seasons: Seasons, format: Format, rivals: Sequence[int], count: int) -> Doubles:
    """[row, club], over `count` seasons: the sums of `CLUB_FIGURES`, their squares, and the `later_groups`.

    Points are in hundredths. A figure that these seasons do not have is NaN.
    """
    clubs, kernels = seasons.club_identities, seasons.simulation.kernels
    assert clubs is not None
    figures = np.zeros((len(CLUB_FIGURES) if rivals else 2, *clubs.shape), np.int32)
    figures[0] = seasons.table.points
    for matches in (matches for matches in seasons.all_matches if len(matches.dates)):
        if not matches.neutral:
            figures[1] += matches_by_side(matches)[0]
        if rivals:
            hosted, visited = matches_by_side(matches, np.isin(clubs, rivals))
            figures[2] += hosted + visited
            figures[3] += 0 if matches.neutral else hosted
    rows = np.array([*figures, *group_members(seasons.table, format)], np.int32)
    by_club = kernels.pick(rows, kernels.order_of(clubs))[..., :count].astype(np.float64)
    own, moments = by_club[: len(figures)], np.full((2, len(CLUB_FIGURES), len(clubs)), np.nan)
    moments[:, : len(own)] = own.sum(axis=-1), np.einsum("fcs,fcs->fc", own, own)
    moments[:, 0] += 0 if format.has_points else np.nan
    return np.vstack([*moments, by_club[len(figures) :].sum(axis=-1)])
