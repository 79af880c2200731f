"""The standings of a real season, from the engine's own ranking code."""

import re
from collections.abc import Mapping

import numpy as np
import polars as pl

from leaguesweep.analysis.matches.rows import match_title
from leaguesweep.analysis.matches.seasons import RealSeason
from leaguesweep.engine.arrays import Key
from leaguesweep.engine.formats import tie_breaks
from leaguesweep.engine.formats.format import Contest
from leaguesweep.engine.formats.points import POINT, Points
from leaguesweep.engine.kernels import kernels_of
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.standings import Standings
from leaguesweep.engine.start import Start

PLAY_OFF = re.compile(r"play.?(off|in)|(semi|quarter|halb|viertel).?fina|\bfinal[es]?$|barrage|liguilla", re.IGNORECASE)


def settled_by(table: Standings) -> list[str | None]:
    """For each team that was level on points, the rule that gave it its own place."""
    rules: list[str | None] = [None] * len(table.places)
    tied = np.zeros(len(rules), bool)
    for rule, level in table.rulings():
        for team in np.flatnonzero(tied):
            rules[team] = rule
        tied = np.bincount(level[:, 0])[level[:, 0]] > 1
    return rules


def standings(season: RealSeason, contest: Contest, deductions: Mapping[int, int]) -> tuple[pl.DataFrame, list[str]]:
    """Deductions are in hundredths, by team, and come off in the first stage. Also returns notes for the user."""
    deducted = np.array([[deductions.get(team, 0)] for team in range(len(season.teams))], np.int32)
    sides, scores = (season.home.astype(np.uint8), season.away.astype(np.uint8)), season.goals[..., None]
    matches = Matches(
        kernels_of("numpy"), len(season.teams), season.days.astype(np.int32), *sides, scores.astype(np.int32)
    )
    titles = [*map(match_title, *np.array(season.teams, object)[[season.home, season.away]], season.days)]
    play_offs = np.array([bool(PLAY_OFF.search(name)) for name in season.rounds])
    start = Start(season.teams, matches, deducted, titles, season.deciders, play_offs & ~play_offs[0])
    table, notes = start.standings(contest)

    def total(worth: Points) -> Key:
        return table.total(lambda matches, *_: matches.points(worth))[:, 0]

    goals, difference = table.total(tie_breaks.goals)[:, 0], table.total(tie_breaks.goal_difference)[:, 0]
    points = table.points[:, 0] / POINT
    columns = {
        "rank": table.places[:, 0] + 1,
        "team": season.teams,
        "group": np.searchsorted([places.stop for places, _ in table.stage.placed_groups], table.places[:, 0], "right")
        + 1,
        "played": total(Points(1, 1, 1)),
        "won": total(Points(1, 0, 0)),
        "drawn": total(Points(0, 1, 0)),
        "lost": total(Points(0, 0, 1)),
        "goals_for": goals,
        "goals_against": goals - difference,
        "points": points if (points % 1).any() else points.astype(int),
        "settled_by": pl.Series(settled_by(table), dtype=pl.String),
    }
    return pl.DataFrame(columns).sort("rank"), notes
