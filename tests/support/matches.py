"""Real result files, which users do not have, and a small made-up season."""

import csv
import datetime
import io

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
