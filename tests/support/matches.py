"""Real result files, which users do not have, and a small made-up season."""

import csv
import datetime
import io

import numpy as np
import pytest

from leaguesweep.study import Selection
from support.commands import ROOT
from support.studies import simulated_seasons

MATCHES = ROOT.parent / "shared/matches"
FOOTBALL_DATA = MATCHES / "restricted/football-data"
needs_matches = pytest.mark.skipif(not MATCHES.is_dir(), reason="the real result files are not beside the checkout")
HEADER = ["date", "home", "away", "home_goals", "away_goals"]
TEAMS = "Köln", "St. Pölten", "Rovers, The", "M'gladbach", "Alba", "Zenit"


def made_up_rows(count=1):
    """(date, home, away, home goals, away goals), with a year between seasons."""
    for number, season in enumerate(simulated_seasons(20, 1, count, teams=6)):
        for day, home, away, x, y in zip(
            season.days - season.days[0], season.home, season.away, *season.goals, strict=True
        ):
            yield (
                datetime.date(2016 + number, 8, 6) + datetime.timedelta(int(day)),
                TEAMS[home],
                TEAMS[away],
                int(x),
                int(y),
            )


def read_seasons(source, season=None, single=False, **options):
    return Selection(season, **options).read(source, single)


def text_of(rows, header=HEADER, dates="%Y-%m-%d", **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(
        [header, *([day.strftime(dates) if dates else day, *rest] for day, *rest in rows)]
    )
    return text.getvalue()


def matches_of(season):
    return sorted(
        (d, season.teams[h], season.teams[a], x, y)
        for d, h, a, x, y in zip(season.days, season.home, season.away, *season.goals, strict=True)
    )


SCOTTISH_CLUBS = [
    "Celtic", "Rangers", "Aberdeen", "Hearts", "Hibernian", "Motherwell", "Kilmarnock", "Dundee", "St Mirren",
    "St Johnstone", "Ross County", "Livingston", "Falkirk", "Partick", "Ayr", "Raith", "Morton", "Hamilton",
    "Dunfermline", "Inverness", "Arbroath", "Airdrie",
]  # fmt: skip


def legs_of(clubs, legs):
    """Rounds of (host, guest)."""
    for leg, day in np.ndindex(legs, len(clubs) - 1):
        seats = [*np.roll(clubs[:-1], day), clubs[-1]]
        yield [(seats[k], seats[-1 - k])[:: (-1) ** (leg + day)] for k in range(len(clubs) // 2)]


def invented_scotland(years=3, seed=0):
    """Invented results of two tiers, as (tier, year, rows). One club a year goes down, and one up."""
    random, clubs = np.random.default_rng(seed), np.array(SCOTTISH_CLUBS, object)
    ratings = dict(zip(clubs, [0.65, 0.5, *np.linspace(0.15, -0.65, 20)], strict=True))

    def play(rounds, rows, opening):
        for pairs in rounds:
            day = rows[-1][0] + datetime.timedelta(7) if rows else opening
            for host, guest in pairs:
                gap = ratings[host] - ratings[guest]
                rows.append((day, host, guest, *random.poisson(np.exp([0.35 + gap, 0.1 - gap])).tolist()))
        tally = {club: np.zeros(3, int) for row in rows for club in row[1:3]}
        for _, host, guest, x, y in rows:
            tally[host] += 3 * (x > y) + (x == y), x - y, x
            tally[guest] += 3 * (y > x) + (x == y), y - x, y
        return np.array(sorted(tally, key=lambda club: tuple(-tally[club])), object)

    for year in range(2021, 2021 + years):
        top, below, opening = [], [], datetime.date(year, 8, 1)
        order = play(legs_of(clubs[:12], 3), top, opening)
        split = (upper + lower for upper, lower in zip(legs_of(order[:6], 1), legs_of(order[6:], 1), strict=True))
        order, second = play(split, top, opening), play(legs_of(clubs[12:], 4), below, opening)
        yield from ((1, year, top), (2, year, below))
        clubs = np.array([*order[:11], second[0], order[11], *second[1:]], object)


def scottish_files(folder, years=3):
    """As SC0_2021.csv for the top tier, and SC1_2021.csv for the next."""
    paths = {}
    for tier, year, rows in invented_scotland(years):
        paths[tier, year] = folder / f"SC{tier - 1}_{year}.csv"
        paths[tier, year].write_text(text_of(rows))
    return paths
