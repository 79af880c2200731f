"""Put seasons in order, follow their clubs by name, and tell from those that move which league is the higher."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise, product

import numpy as np

from leaguesweep.analysis.matches.checks import is_alike
from leaguesweep.analysis.matches.labels import Dated, start_years
from leaguesweep.analysis.matches.names import key_of, plain_letters
from leaguesweep.analysis.matches.rows import NO_DAY
from leaguesweep.analysis.matches.seasons import RealSeason
from leaguesweep.engine.arrays import Doubles, linked_groups
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.words import listing

# Words that one source gives in a club's name, and another leaves out.
LEGAL_FORMS = {"fc", "afc", "cf", "sc", "ac", "as", "ss", "ssc", "us", "cd", "ud", "sd", "rc", "sv", "fk", "sk", "1"}
MOST_MOVERS = 0.25  # of a league's clubs. Two seasons that share more are of one league
RESPELLED_FROM = 3  # so many newcomers that resemble clubs that have left are no chance

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Year:
    """Seasons that were played side by side, by their league's number. `start` is in years."""

    start: float
    seasons: dict[int, RealSeason]

    @property
    def leagues(self) -> dict[str, int]:
        """By club."""
        return {team: league for league, season in self.seasons.items() for team in season.teams}


@dataclass(frozen=True, eq=False)
class Pyramid:
    """Each club has its latest name in all the `years`. `tiers[league]` is 0 for the highest."""

    years: list[Year]
    tiers: list[int]

    @classmethod
    def of(cls, seasons: Sequence[RealSeason]) -> "Pyramid":
        starts = start_years([Dated(season.label, *season.span) for season in seasons])
        order = np.argsort(starts, kind="stable")
        years = by_year(spelled_alike([seasons[at] for at in order]), [starts[at] for at in order])
        for before, year in pairwise(years):
            check_newcomers(before, year)
        return cls(years, tiers_of(years))

    @property
    def seasons(self) -> list[RealSeason]:
        return [season for year in self.years for season in year.seasons.values()]

    @property
    def latest_tiers(self) -> dict[str, int]:
        """By club, from 1."""
        tiers = {team: self.tiers[league] for team, league in self.years[-1].leagues.items()}
        return {team: tier - min(tiers.values()) + 1 for team, tier in tiers.items()}


def name_words(name: str) -> list[str]:
    words = [key for word in plain_letters(name).replace("&", " and ").split() if (key := key_of(word))]
    return [word for word in words if word not in LEGAL_FORMS] or words or [name]


def spelled_alike(seasons: Sequence[RealSeason]) -> list[RealSeason]:
    """Whatever their letter case, accents and FC, unless that is all that parts two clubs of one season."""
    keys = [["".join(name_words(team)) for team in season.teams] for season in seasons]
    shared = {key for own in keys for key in own if own.count(key) > 1}
    latest = {
        key: team
        for own, season in zip(keys, seasons, strict=True)
        for key, team in zip(own, season.teams, strict=True)
        if key not in shared
    }
    return [
        replace(season, teams=tuple(map(latest.get, own, season.teams)))
        for own, season in zip(keys, seasons, strict=True)
    ]


def shared_share(season: RealSeason, other: RealSeason) -> float:
    return len({*season.teams} & {*other.teams}) / max(len(season.teams), len(other.teams))


def is_beside(season: RealSeason, start: float, year: Year) -> bool:
    """Whether it belongs to that year. Two leagues of one year have no club in common."""
    first, _ = season.span
    overlapping = [other for other in year.seasons.values() if NO_DAY != first <= other.span[1]]
    for other in overlapping:
        if shared_share(season, other) > MOST_MOVERS:
            raise InputError(f"{season}: has the clubs and some of the dates of {other}. Give each season once")
    return not year.leagues.keys() & season.teams and (bool(overlapping) or start - year.start < 0.5)


def by_year(seasons: Sequence[RealSeason], starts: Sequence[float]) -> list[Year]:
    years, latest = list[Year](), list[RealSeason]()  # each league's
    for season, start in zip(seasons, starts, strict=True):
        if not years or not is_beside(season, start, years[-1]):
            # Seasons that neither dates nor labels tell apart follow each other in the order given.
            years.append(Year(start if not years or start > years[-1].start else years[-1].start + 1, {}))
        shares = [shared_share(season, other) * (at not in years[-1].seasons) for at, other in enumerate(latest)]
        league = int(np.argmax([*shares, MOST_MOVERS + 1e-9]))
        years[-1].seasons[league], latest[league : league + 1] = season, [season]
    return years


def newcomers(before: Year, year: Year) -> list[str]:
    """Those that have come up, it must be supposed, into a league that was on file the year before."""
    known = before.leagues
    return [team for team, league in year.leagues.items() if team not in known and league in before.seasons]


def resembles(name: str, other: str) -> bool:
    words, others = {*name_words(name)}, {*name_words(other)}
    return is_alike(name, other) or words <= others or others <= words


def check_newcomers(before: Year, year: Year) -> None:
    gone = sorted(before.leagues.keys() - year.leagues.keys())
    pairs = [f"{old} and {new}" for new, old in product(newcomers(before, year), gone) if resembles(new, old)]
    season = next(iter(year.seasons.values()))
    if len(pairs) >= RESPELLED_FROM:
        raise InputError(
            f"{season}: spells clubs otherwise than the season before: {'; '.join(pairs[:6])}. Give each one name"
        )
    for pair in pairs:
        log.warning("%s: %s are taken for two clubs. If they are one, give it one name.", season, pair)


def standing(season: RealSeason) -> Doubles:
    """Each team's wins less defeats, a match."""
    won = np.sign(season.goals - season.goals[::-1]).ravel()
    lead = np.bincount(np.concatenate([season.home, season.away]), won, len(season.teams))
    return np.asarray(lead / np.maximum(season.games, 1), float)


def tiers_of(years: Sequence[Year]) -> list[int]:
    """Clubs leave from the top of a league for a higher one, and from its foot for a lower."""
    named = {league: season for year in years for league, season in year.seasons.items()}
    rises, linked = np.zeros((len(named), len(named))), np.zeros((len(named), len(named)), bool)
    for before, year in pairwise(years):
        for league, season in before.seasons.items():
            for to, lead in zip(map(year.leagues.get, season.teams), standing(season), strict=True):
                if to is not None and to != league:
                    rises[league, to] += lead
                    linked[league, to] = linked[to, league] = True
    if apart := np.flatnonzero(linked_groups(linked)).tolist():
        raise InputError(
            f"no club links {named[0]} to {listing(str(named[league]) for league in apart)}, so their ratings cannot "
            "be compared. Give one league, or seasons between which clubs move from one to the other"
        )
    pairs = [pair for pair in combinations(range(len(named)), 2) if linked[pair]]
    steps = np.array([np.eye(len(named))[one] - np.eye(len(named))[other] for one, other in pairs])
    downs = [np.sign(rises[one, other] - rises[other, one]) for one, other in pairs]
    depths = np.linalg.lstsq(steps, downs)[0] if pairs else np.zeros(1)
    return [round(depth) for depth in depths - depths.min()]
