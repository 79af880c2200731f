"""Catch what would make a season silently wrong: a team under two names, two seasons or leagues as one."""

import difflib
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations

from scipy.cluster.hierarchy import DisjointSet

from leaguesweep.analysis.matches.reading import Fixture
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import MAX_TEAMS
from leaguesweep.engine.words import counted, listing

MAX_MATCHES = 20_000  # in a season
BREAK_DAYS = 28
LONGEST_SEASON_DAYS = 400  # 2019/20 ran into a second August
FEW_MATCHES = 4


def teams_of(fixtures: Iterable[Fixture]) -> Counter[str]:
    return Counter(team for fixture in fixtures for team in (fixture.home, fixture.away))


def matches_by_team(played: list[Fixture]) -> dict[str, list[int]]:
    matches = defaultdict(list)
    for number, fixture in enumerate(played):
        matches[fixture.home].append(number)
        matches[fixture.away].append(number)
    return matches


def check_size(played: list[Fixture]) -> None:
    if (teams := len(teams_of(played))) > MAX_TEAMS or len(played) > MAX_MATCHES:
        limit = f"{MAX_TEAMS} teams and {MAX_MATCHES:,} matches"
        raise InputError(f"has {teams:,} teams and {len(played):,} matches in one season. The limit is {limit}")
    if (played[-1].date - played[0].date).days > LONGEST_SEASON_DAYS + BREAK_DAYS:
        raise InputError(f"runs from {played[0].date} to {played[-1].date}: too long for a season. Add a season column")


def check_names(played: list[Fixture]) -> None:
    """Two names that never meet, never play on one day, and together have one team's matches are one team."""
    matches, games = matches_by_team(played), teams_of(played)
    usual = statistics.median_high(games.values())
    by_games = sorted(games, key=games.__getitem__)
    for rare, other in combinations(by_games if usual > FEW_MATCHES else [], 2):
        if games[rare] >= usual:
            break
        alike = difflib.SequenceMatcher(None, rare.casefold(), other.casefold()).ratio() > 0.8
        own, theirs = ([played[number] for number in matches[team]] for team in (rare, other))
        days = ({fixture.date if fixture.written_date else fixture.place for fixture in some} for some in (own, theirs))
        # The opponent of a true outsider has played more than the rest.
        extra = len(own) <= FEW_MATCHES and any(games[team] > usual for team in teams_of(own) if team != rare)
        slip = alike and len(own) == 1
        if slip or (abs(len(own) + len(theirs) - usual) <= alike and not extra and set.isdisjoint(*days)):
            or_else = "" if alike else " If not, the file may hold two seasons: add a season column"
            raise InputError(f"{own[0].place}: {rare} plays only {counted(len(own), 'match')}. Is it {other}?{or_else}")


def rare_teams(played: list[Fixture]) -> tuple[list[str], list[str]]:
    """Those with only a few matches: the outsiders, who turn up at the very end, and any others."""
    games, regular = teams_of(played), teams_of(played[: len(played) * 9 // 10])
    usual = statistics.median(games.values())
    rare = [team for team, count in games.items() if count <= FEW_MATCHES and 4 * count <= usual]
    return [team for team in rare if team not in regular], [team for team in rare if team in regular]


def check_one_league(played: list[Fixture]) -> None:
    matches, seen = matches_by_team(played), dict[object, str]()
    met = DisjointSet(matches)
    for fixture in played:
        met.merge(fixture.home, fixture.away)
        first = seen.setdefault((fixture.date, fixture.home, fixture.away), fixture.place)
        if first != fixture.place and fixture.written_date:
            raise InputError(f"{fixture.place}: repeats the match of {first}. Remove one")
    leagues = [min(teams) for teams in met.subsets() if min(len(matches[team]) for team in teams) >= FEW_MATCHES]
    if len(leagues) > 1:
        raise InputError(f"mixes leagues that never meet, those of {listing(leagues)}. Add a tier column")
    regulars = [team for team in matches if len(matches[team]) >= FEW_MATCHES - 1]
    leaver = min(regulars, key=lambda team: matches[team][-1], default=None)
    newcomer = max(regulars, key=lambda team: matches[team][0], default=None)
    if leaver and newcomer and len(met.subsets()) == 1 and matches[leaver][-1] < matches[newcomer][0]:
        raise InputError(
            f"{played[matches[newcomer][0]].place}: {newcomer} starts only after {leaver} has stopped. "
            "If these are two seasons, add a season column; if one team, give it one name"
        )
