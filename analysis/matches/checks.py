"""Catch what would make a season silently wrong: a team under two names, outsiders, two seasons or leagues as one.

Each check takes the played matches, in order of date.
"""

import difflib
from dataclasses import replace

import numpy as np

from leaguesweep.analysis.matches.calendars import BREAK_DAYS, LONGEST_SEASON_DAYS
from leaguesweep.analysis.matches.rows import Rows
from leaguesweep.engine.arrays import Flags, Longs, linked_groups
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import MAX_TEAMS
from leaguesweep.engine.words import counted, listing

MAX_MATCHES = 20_000  # in a season
FEW_MATCHES = 4
ODD_SCORE = 30


def first_and_last(played: Rows) -> tuple[Longs, Longs]:
    """Each team's first and last row."""
    first, last, rows = (
        np.full(len(played.teams), len(played)),
        np.zeros(len(played.teams), np.int64),
        np.arange(len(played)),
    )
    for side in played.sides:
        np.minimum.at(first, side, rows)
        np.maximum.at(last, side, rows)
    return first, last


def after_the_season(played: Rows, share: float = 0.5) -> Flags:
    """The matches that come when over that share of the regular teams has finished."""
    times, (_, last) = played.times, first_and_last(played)
    ends = np.sort(times[last[2 * played.games > played.usual_games]])
    late: Flags = times > ends[int(share * len(ends))]
    return late


def outsiders(played: Rows) -> Flags:
    """The teams with only a few matches, as a play-off or a cup brings them. One that began the season withdrew."""
    few: Flags = (played.games <= FEW_MATCHES) & (4 * played.games <= played.usual_games)
    if few.any():
        few &= (first_and_last(played)[0] >= (~few).sum()) | (played.games == 1)
    return few


def check_size(played: Rows) -> None:
    if len(played.teams) > MAX_TEAMS or len(played) > MAX_MATCHES:
        limit = f"{MAX_TEAMS} teams and {MAX_MATCHES:,} matches"
        raise InputError(
            f"has {len(played.teams):,} teams and {len(played):,} matches in one season. The limit is {limit}"
        )
    if played.day[-1] - played.day[0] > LONGEST_SEASON_DAYS + BREAK_DAYS:
        raise InputError(
            f"runs from {played.date(0)} ({played.place(0)}) to {played.date(-1)} ({played.place(-1)}): too long for a "
            "season. Mend the date, or add a season column"
        )


def is_alike(name: str, other: str) -> bool:
    return difflib.SequenceMatcher(None, name.casefold(), other.casefold()).ratio() > 0.8


def other_name_of(played: Rows, rare: int) -> int | None:
    """A team that this one never meets, never shares a day with, and whose missing matches it would fill."""
    games, meetings, few, times = played.games, played.meetings, outsiders(played), played.times
    own, rivals, surplus = (
        (played.sides == rare).any(axis=0),
        meetings[rare] > 0,
        games[rare] + games - played.usual_games,
    )
    fits = ((meetings + meetings[rare])[:, rivals] <= meetings.max()).all(axis=1)
    for other in np.flatnonzero(fits & ~rivals & ~few & (games >= games[rare]) & (few[rare] | (abs(surplus) <= 1))):
        if other == rare or np.isin(times[own], times[(played.sides == other).any(axis=0)]).any():
            continue
        visits = games[rare] <= FEW_MATCHES and (after_the_season(played)[own].all() or few[rivals].any())
        if is_alike(played.teams[rare], played.teams[other]):
            if not visits or surplus[other] <= 0:
                return int(other)
        elif not visits and surplus[other] == 0:
            return int(other)
    return None


def check_names(played: Rows) -> None:
    games, usual = played.games, played.usual_games
    for rare in np.argsort(games, kind="stable")[: (games < usual).sum()] if usual > FEW_MATCHES else ():
        if (other := other_name_of(played, int(rare))) is not None:
            names = played.teams[rare], played.teams[other]
            or_else = "" if is_alike(*names) else " If not, the file may hold two seasons: add a season column"
            raise InputError(
                f"{played.place(np.argmax((played.sides == rare).any(axis=0)))}: {names[0]} plays only "
                f"{counted(games[rare], 'match')}. Is it {names[1]}?{or_else}"
            )


def check_no_repeats(played: Rows) -> None:
    teams = len(played.teams)
    keys = (played.day * teams + played.sides[0]) * teams + played.sides[1]
    order = np.argsort(keys, kind="stable")
    if played.is_dated and (repeats := np.flatnonzero(np.diff(keys[order]) == 0)).size:
        first, again = order[repeats[0] : repeats[0] + 2]
        raise InputError(f"{played.place(again)}: repeats the match of {played.place(first)}. Remove one")


def check_one_league(played: Rows) -> None:
    teams, games, groups = played.teams, played.games, linked_groups(played.meetings > 0)
    leagues = [teams[group] for group in np.unique(groups) if games[groups == group].min() >= FEW_MATCHES]
    if len(leagues) > 1:
        raise InputError(f"mixes leagues that never meet, those of {listing(leagues)}. Add a tier column")
    regulars, (firsts, lasts) = np.flatnonzero(games >= FEW_MATCHES - 1), first_and_last(played)
    if regulars.size and not groups.any():
        leaver, newcomer = regulars[lasts[regulars].argmin()], regulars[firsts[regulars].argmax()]
        if lasts[leaver] < firsts[newcomer]:
            raise InputError(
                f"{played.place(firsts[newcomer])}: {teams[newcomer]} starts only after {teams[leaver]} has stopped. "
                "If these are two seasons, add a season column; if one team, give it one name"
            )


def met_too_often(played: Rows) -> Flags:
    """The matches of one or two pairs that meet more often than all others, at either ground or at the same.

    Play-offs after the season are no cause, nor is a new round of meetings that has only begun.
    """
    teams, often = len(played.teams), np.zeros(len(played), bool)
    pairs, hosts = (one * teams + other for one, other in (np.sort(played.sides, axis=0), played.sides))
    for keys, most in (pairs, np.bincount(pairs).max()), (hosts, 2):
        counts = np.bincount(keys)
        if most > 1 and (counts >= most).sum() <= 2 and (counts == most - 1).sum() >= 2 * teams > 8:
            often |= counts[keys] >= most
    if often.any():
        is_late = after_the_season(played, 0)
        is_late[-teams // 2 :] |= played.games.min() < played.usual_games
        often &= ~np.isin(pairs, pairs[is_late])
    return often


def doubts(played: Rows) -> list[str]:
    """Notes on matches that count, but that the user should look at."""
    remark = played.remark.copy()
    most = max(ODD_SCORE, 5 * int(np.sort(played.goals.ravel())[len(played)]))
    remark[played.goals.max(axis=1) > most] = f"one side has over {most} goals. Check that it is no slip"
    remark[met_too_often(played)] = "one pair meets more often than the rest. Remove any replayed or cup match"
    numbers = [int(name) for name in played.round if name.isdigit()] if not played.is_dated else []
    if (
        len(numbers) == len(played)
        and (again := np.flatnonzero((np.diff(numbers) < -3) & (np.array(numbers[1:]) == 1))).size
    ):
        remark[again + 1] = "the rounds start again. If that is a new season, add a season column"
    if not played.goals.any() and len(played) > 2 * FEW_MATCHES:
        remark[0] = "this and all other scores are 0-0. Check the score columns"
    return replace(played, remark=remark).remarks
