"""Part a season into its two tournaments, as Apertura and Clausura."""

import datetime
from bisect import bisect_right
from itertools import compress

import numpy as np

from leaguesweep.analysis.matches.seasons import RealSeason
from leaguesweep.engine.arrays import Longs, meetings_of
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import Format

NAMES = ("Apertura", "Clausura")
BREAK_DAYS = 10
MOST = 0.75  # of the teams


def opens_a_round_robin(sides: Longs, teams: int) -> bool:
    """Whether nearly everyone plays at once, and pairs meet as they would not in play-offs or after a split."""
    pairs = (np.sort(sides, axis=0).T @ [teams, 1])[: teams * (teams - 1) // 2]
    opening = pairs[: teams - teams % 2]
    return (
        len(np.unique(sides[:, : len(opening)])) >= MOST * teams
        and len(np.unique(opening)) == len(opening)
        and len(np.unique(pairs)) >= MOST * len(pairs)
    )


def second_start(season: RealSeason, legs: int, matches: int) -> int | None:
    """The match with which the teams start again, once `matches` and perhaps some play-offs are over."""
    teams, count, sides = len(season.teams), len(season.home), np.array([season.home, season.away])
    a_round, twice = teams // 2, meetings_of(season.home, season.away, teams) >= 2 * legs
    merits = {}
    for cut in range(max(matches - a_round + 1, 1), min(matches + 2 * teams, count - a_round) + 1):
        after_break = season.days[cut] - season.days[cut - 1] >= BREAK_DAYS
        is_clear = count - cut >= 3 * a_round or (after_break and cut >= matches)
        none_postponed = (meetings_of(season.home[:cut], season.away[:cut], teams)[twice] >= legs).all()
        if is_clear and none_postponed and opens_a_round_robin(sides[:, cut:], teams):
            merits[cut] = after_break, len(np.unique(sides[:, cut : cut + a_round]))
    return max(merits, key=merits.__getitem__, default=None)


def round_robins_of(season: RealSeason, format: Format | None) -> tuple[int, int]:
    """A tournament's legs, and its matches until teams drop out. Without a format, it has half the meetings."""
    teams = len(season.teams)
    if not format:
        legs = -(-int(np.median(meetings_of(season.home, season.away, teams)[season.home, season.away])) // 2)
        return legs, legs * teams * (teams - 1) // 2
    playing = [sum(group.size for group in stage.groups if group.pairing.plays) for stage in format.stages]
    last = max(number for number, count in enumerate(playing, 1) if count >= MOST * teams)
    return format.stages[0].groups[0].pairing.meetings, sum(stage.matches for stage in format.stages[:last])


def named_tournaments(season: RealSeason) -> dict[str, Longs]:
    """Their matches, by the names of the rounds, in order. One that names neither belongs with the match before."""
    names = np.array([next((name for name in NAMES if name.lower() in text.lower()), "") for text in season.rounds])
    if not (named := np.flatnonzero(names != "")).size:
        return {}
    names = names[named[np.maximum(np.searchsorted(named, np.arange(len(names)), "right") - 1, 0)]]
    return {str(name): np.flatnonzero(names == name) for name in dict.fromkeys(names)}


def tournaments(season: RealSeason, format: Format | None = None) -> list[RealSeason]:
    """By the names of the rounds, or else by the fixtures. The format, if any, is sized."""
    if not (parts := named_tournaments(season)):
        legs, matches = round_robins_of(season, format)
        if not (cut := legs and second_start(season, legs, matches)):
            return [season]
        parts = {"tournament 1": np.arange(cut), "tournament 2": np.arange(cut, len(season.days))}
    starts = [datetime.date.fromordinal(season.days[matches[0]]) for matches in parts.values()]
    numbers = [max(bisect_right(starts, fixture.date or starts[-1]) - 1, 0) for fixture in season.unplayed]
    return [
        season.part(
            f"{season.label} {name}".strip(), matches, tuple(compress(season.unplayed, np.equal(numbers, number)))
        )
        for number, (name, matches) in enumerate(parts.items())
    ]


def chosen_tournament(season: RealSeason, wanted: str, format: Format | None = None) -> RealSeason:
    """By number or by name. Where the file names none, the Apertura is the first."""
    found, name = tournaments(season, format), wanted.strip().capitalize()
    if name not in (*NAMES, "1", "2"):
        raise InputError(f"tournament: '{wanted}' cannot be used. Give 1, 2, Apertura or Clausura")
    order = [*named_tournaments(season)] or [*NAMES]
    number = int(name) - 1 if name.isdigit() else order.index(name) if name in order else len(found)
    if number >= len(found):
        raise InputError(f"{season}: has no {'second tournament' if name.isdigit() else name}")
    return found[number]
