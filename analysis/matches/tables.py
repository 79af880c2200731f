"""The standings of a real season, from the engine's own ranking code."""

import re
from collections.abc import Mapping
from dataclasses import replace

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
from leaguesweep.engine.real.start import Start
from leaguesweep.engine.real.ties import Replay
from leaguesweep.engine.standings import Standings
from leaguesweep.engine.words import counted

PLAY_OFF = re.compile(
    r"play.?(off|in)|(semi|quarter|halb|viertel).?fina|\bfinal[es]?$|barrage|liguilla"
    r"|third.place|round of \d|knock.?out",
    re.IGNORECASE,
)
GROUP = re.compile(r"\b(?:groupe?|gruppe|grup[oa]|girone) (\w{1,2})\b", re.IGNORECASE)
RECORD = {"played": Points(1, 1, 1), "won": Points(1, 0, 0), "drawn": Points(0, 1, 0), "lost": Points(0, 0, 1)}


def settled_by(table: Standings) -> list[str | None]:
    """For each team that was level on points, the rule that gave it its own place."""
    rules: list[str | None] = [None] * len(table.places)
    tied = np.zeros(len(rules), bool)
    for rule, level in table.rulings():
        for team in np.flatnonzero(tied):
            rules[team] = rule
        tied = np.bincount(level[:, 0])[level[:, 0]] > 1
    return rules


def with_overtime(matches: Matches, season: RealSeason) -> tuple[Matches, list[str]]:
    """For points in overtime, a match that was won there is level, with a winner. Also gives notes for the user."""
    home, away = season.goals
    winner = np.where(season.deciders, season.deciders, np.sign(home - away) * season.extra_time)
    goals = np.where(winner, np.minimum(home, away), season.goals)
    overtime = np.array([winner > 0, winner < 0])
    notes = [] if winner.any() or not len(winner) else ["no match is marked as won in overtime, as in 3-2 OT"]
    if undecided := int(((home == away) & (winner == 0)).sum()):
        notes.append(f"{counted(undecided, 'level match')} without a winner: both sides get an overtime loss")
    return replace(
        matches, goals=goals[..., None].astype(np.int32), overtime=overtime[..., None].astype(np.int32)
    ), notes


def start_of(season: RealSeason, points: Points, deductions: Mapping[int, int]) -> tuple[Start, list[str]]:
    deducted = np.array([[deductions.get(team, 0)] for team in range(len(season.teams))], np.int32)
    sides, scores = (season.home.astype(np.uint8), season.away.astype(np.uint8)), season.goals[..., None]
    matches = Matches(
        kernels_of("numpy"), len(season.teams), season.days.astype(np.int32), *sides, scores.astype(np.int32)
    )
    deciders, notes = season.deciders, list[str]()
    if points.overtime_bonus:
        matches, notes = with_overtime(matches, season)
        deciders = np.subtract(*matches.overtime[..., 0])  # type: ignore[index]
    titles = [*map(match_title, *np.array(season.teams, object)[[season.home, season.away]], season.days)]
    play_offs = np.array([bool(PLAY_OFF.search(name)) for name in season.rounds], bool)
    groups = ["".join(GROUP.findall(name)[-1:]).upper() for name in season.rounds]
    play_offs &= ~play_offs[:1]
    return Start(season.teams, matches, deducted, titles, deciders, play_offs, groups, season.listed), notes


def cup_columns(table: Standings, replay: Replay) -> dict[str, pl.Series]:
    """Each team's last parallel group with its place there, and its last conqueror in a knockout."""
    names, places, columns = replay.start.names, dict[int, int](), {}
    for earlier in table.history:
        for own, group in earlier.stage.placed_groups:
            for team in earlier.order[own, 0].tolist() if group.pairing.parallel_groups > 1 else ():
                places[team] = int(earlier.stacked_places[team, 0] - earlier.played.level[team, 0]) + 1
    if places:
        columns["drawn_group"] = pl.Series([*map(replay.drawn_groups.get, range(len(names)))], dtype=pl.String)
        columns["place_in_group"] = pl.Series([*map(places.get, range(len(names)))], dtype=pl.Int32)
    if any(earlier.played.knockout for earlier in table.history):
        winners = {team: names[winner] for team, winner in replay.beaten_by.items() if table.places[team, 0]}
        columns["beaten_by"] = pl.Series([*map(winners.get, range(len(names)))], dtype=pl.String)
    return columns


def standings(season: RealSeason, contest: Contest, deductions: Mapping[int, int]) -> tuple[pl.DataFrame, list[str]]:
    """Deductions are in hundredths, by team, and come off in the first stage. Also returns notes for the user."""
    start, notes = start_of(season, contest.points, deductions)
    table, replay = start.standings(contest)
    counted_matches = [earlier.played.league for earlier in table.history]
    if not contest.format.has_points:
        counted_matches += (ties for earlier in table.history for ties in earlier.played.knockout)

    def total(measure: tie_breaks.Total, worth: Points = Points()) -> Key:
        totals: Key = np.add.reduce([measure(matches, worth, None)[:, 0] for matches in counted_matches])
        return totals

    for_points = [earlier for earlier in table.history if earlier.stage.is_drawn]
    last_table = for_points[-1] if for_points and not table.stage.is_for_points else table
    goals, points = total(tie_breaks.goals), table.points[:, 0] / POINT
    columns = {
        "rank": table.places[:, 0] + 1,
        "team": season.teams,
        "group": np.searchsorted([places.stop for places, _ in table.stage.placed_groups], table.places[:, 0], "right")
        + 1,
        **{name: total(Matches.points, worth).astype(np.int32) for name, worth in RECORD.items()},
        "goals_for": goals,
        "goals_against": goals - total(tie_breaks.goal_difference),
        "points": points if (points % 1).any() else points.astype(int),
        "settled_by": pl.Series(settled_by(last_table), dtype=pl.String),
        **(cup_columns(table, replay) if contest.format.is_cup or table.stage.is_drawn else {}),
    }
    return pl.DataFrame(columns).sort("rank"), notes + replay.notes
