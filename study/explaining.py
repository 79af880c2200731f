"""Say in words what a format is."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from leaguesweep.analysis.wording import counted, listing, prize_words
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats import MAX_TEAMS, POINT, Format, Group, Points, Tie, TieBreak, sized
from leaguesweep.engine.notation import PAPER_FORMATS, write_group
from leaguesweep.engine.schedules import home_match_range
from leaguesweep.engine.worlds import World
from leaguesweep.sweeps.named_formats import find_format, preset_names

LEVEL_TIES = {"extra_time": "extra time and penalties", "penalties": "penalties", "seed": "the higher seed"}
RULE_WORDS = {
    "goals": "goals scored",
    "points": "points at the end",
    "rank": "rank at the end",
    "rounding": "rounding (a team rounded down first, one rounded up last)",
}


@dataclass(frozen=True)
class Explanation:
    """`home_matches` bounds those of any club."""

    format: str
    title: str | None
    season: str | None
    teams: int
    stages: str
    carried: str
    rounds: int
    matches: int
    home_matches: tuple[int, int]
    rules: tuple[str, ...]
    assumed: tuple[str, ...]


def tie_words(tie: Tie) -> str:
    return f"{counted(tie.legs, 'leg')}, a level tie decided by {LEVEL_TIES[tie.level]}"


def group_words(places: slice, group: Group, first: bool) -> str:
    who = f"All {group.size} teams" if first else f"Places {places.start + 1} to {places.stop}"
    shares = {"0": "no points", "1": "all their points"}
    carry = shares.get(str(group.carry), f"{group.carry} of their points, rounded {group.rounding}")
    cut = "" if group.carry == 1 else f", keeping {carry}"
    if knockout := group.knockout:
        final = f"; the final has {tie_words(knockout.final)}" if knockout.final != knockout.tie else ""
        seeding = "reseeded every round" if knockout.reseed else "seeded by the table"
        kind = "drawn by lot, as is each tie's venue" if first else seeding
        return f"{who} play a knockout, {kind}{cut}: {tie_words(knockout.tie)}{final}."
    if not group.legs:
        return f"{who} stay as they are{cut}." if group.size > 1 else f"Place {places.stop} stays as it is{cut}."
    start = "" if first else f", starting with {carry}"
    return f"{who} play {counted(group.legs, 'round robin')}{start}."


def tie_break_words(tie_break: TieBreak) -> str:
    stage = None if tie_break.stage is None else f"stage {tie_break.stage + 1}"
    if tie_break.rule in ("points", "rank"):
        return f"{RULE_WORDS[tie_break.rule]} of {stage or 'the stage before'}"
    words = RULE_WORDS.get(tie_break.rule, tie_break.rule.replace("_", " "))
    if tie_break.rule == "head_to_head":
        words = f"head-to-head {listing(measure.replace('_', ' ') for measure in tie_break.by)}"
    return words + (f" in {stage}" if stage else "") + (", reapplied among those still level" * tie_break.reapply)


def rule_words(format: Format) -> list[str]:
    points = format.points or Points()
    scoring = f"A win gives {points.win / POINT:g}, a draw {points.draw / POINT:g} and a loss {points.loss / POINT:g}"
    lines = [scoring + ("." if format.points else ", unless win_points says otherwise.")]
    lines.append(f"Played for: {prize_words(format.prizes, format.teams or 0)}.")
    for number, stage in enumerate(format.stages, 1):
        lines.append(f"Stage {number}, {counted(stage.rounds, 'round')}:")
        lines += [f"  {group_words(places, group, number == 1)}" for places, group in stage.placed_groups]
        if any(group.legs for group in stage.groups):
            lines.append(f"  Level on points: {'; '.join([*map(tie_break_words, stage.tie_breaks), 'lots'])}.")
    return lines


def explain(name: str, teams: int | None = None) -> Explanation:
    """A preset, a format file or the notation, for its own number of teams or else for `teams` (12)."""
    format, table = find_format(name, {}, Path())
    if teams is not None and not 2 <= teams <= MAX_TEAMS:
        raise InputError(f"teams: {teams} cannot be used. It must be from 2 to {MAX_TEAMS}")
    teams = teams or format.teams or World.teams
    try:
        format = sized(format, teams)
    except InputError as error:
        raise InputError(f"'{name}': {error}") from None
    first, *later = ("/".join(map(write_group, stage.groups)) for stage in format.stages)
    groups = (group for stage in format.stages[1:] for group in stage.groups if group.legs)
    shares = ("all" if group.carry == 1 else f"{group.carry} {group.rounding}" for group in groups)
    return Explanation(
        format=format.name,
        title=table.title if table else None,
        season=table.season if table else None,
        teams=teams,
        stages="+".join([first.partition(":")[2], *(f"({stage})" for stage in later)]),
        carried=", ".join(dict.fromkeys(shares)),
        rounds=format.rounds,
        matches=format.matches,
        home_matches=home_match_range(format),
        rules=tuple(rule_words(format)),
        assumed=tuple(table.assumed or ()) if table else (),
    )


def formats() -> pl.DataFrame:
    """The presets, and the paper's nine formats for 12 teams."""
    keys = "format", "season", "teams", "rounds", "matches", "carried", "stages"
    explained = [explain(name) for name in (*preset_names(), *PAPER_FORMATS)]
    return pl.DataFrame([{key: getattr(entry, key) for key in keys} for entry in explained])
