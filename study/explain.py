"""Say in words what a format is."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from leaguesweep.analysis.wording import prize_words
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import MAX_TEAMS, Format, Group, home_match_range, sized
from leaguesweep.engine.formats.notation import write_group
from leaguesweep.engine.formats.points import POINT, Points
from leaguesweep.engine.models.world import World
from leaguesweep.engine.words import counted
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import FormatLike, StandsForFormat, from_here, one_format
from leaguesweep.study.display import Displayed


@dataclass(frozen=True)
class Explanation(Displayed, StandsForFormat):
    """A format, in figures and words. It can stand wherever a format is asked for, and then brings no size.

    Attributes:
        format: Its name.
        title: The league's name, for a preset.
        season: The season whose rules a preset follows.
        teams: The size that the figures are for.
        stages: Its groups, in the notation.
        carried: The share of points kept at a split, and how it is rounded.
        rounds: Match dates.
        matches: In a season.
        home_matches: Bounds on those of any club.
        rules: Stage by stage, in sentences.
        assumed: Where a preset departs from the real rules, or guesses.
    """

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
    _given: Any = field(default=None, repr=False, compare=False)

    def _as_argument(self) -> Any:
        return self._given

    def _tables(self) -> dict[str, pl.DataFrame]:
        return {
            self.format: pl.DataFrame([{key: getattr(self, key) for key in ("teams", "rounds", "matches", "stages")}])
        }

    def _notes(self) -> list[str]:
        return [*self.rules, *(f"Assumed: {rule}" for rule in self.assumed)]


def group_words(places: slice, group: Group, first: bool) -> str:
    if group.size == 1:
        sentence = f"Place {places.stop} stays as it is"
    else:
        who = f"All {group.size} teams" if first else f"Places {places.start + 1} to {places.stop}"
        sentence = f"{who} {group.pairing.words(seeded=not first)}"
    shares = {"0": "no points", "1": "all their points"}
    carry = shares.get(str(group.carry), f"{group.carry} of their points, rounded {group.rounding}")
    if group.pairing.ranks_by_points and not first:
        return f"{sentence}, starting with {carry}."
    return f"{sentence}." if group.carry == 1 else f"{sentence}, keeping {carry}."


def rule_words(format: Format) -> list[str]:
    points = format.points or Points()
    scoring = f"A win gives {points.win / POINT:g}, a draw {points.draw / POINT:g} and a loss {points.loss / POINT:g}"
    lines = [scoring + ("." if format.points else ", unless win_points says otherwise.")]
    lines.append(f"Played for: {prize_words(format.prizes, format.teams or 0)}.")
    for number, stage in enumerate(format.stages, 1):
        lines.append(f"Stage {number}, {counted(stage.rounds, 'round')}:")
        lines += [f"  {group_words(places, group, number == 1)}" for places, group in stage.placed_groups]
        if stage.is_for_points:
            lines.append(f"  Level on points: {'; '.join([*(rule.words for rule in stage.tie_breaks), 'lots'])}.")
    return lines


@checks_arguments
def explain(name: FormatLike, teams: int | None = None) -> Explanation:
    """Say in words what a format is, with its rounds, matches and prizes.

    Args:
        name: The format: in the notation, or a preset, a format file or a format table.
        teams: For a format without a size of its own. By default 12.

    Returns:
        The figures and the sentences.

    Raises:
        InputError: The format cannot be read, or does not fit that many teams.
    """
    format, table = one_format(name)
    if teams is not None and not 2 <= teams <= MAX_TEAMS:
        raise InputError(f"teams: {teams} cannot be used. It must be from 2 to {MAX_TEAMS}")
    teams = int(teams or format.teams or World.teams)
    try:
        format = sized(format, teams)
    except InputError as error:
        raise InputError(f"'{format.name}': {error}") from None
    later = ("/".join(map(write_group, stage.groups)) for stage in format.stages[1:])
    groups = (group for stage in format.stages[1:] for group in stage.groups if group.pairing.ranks_by_points)
    shares = ("all" if group.carry == 1 else f"{group.carry} {group.rounding}" for group in groups)
    return Explanation(
        format=format.name,
        title=table.title if table else None,
        season=table.season if table else None,
        teams=teams,
        stages="+".join([format.stages[0].groups[0].pairing.notation, *(f"({stage})" for stage in later)]),
        carried=", ".join(dict.fromkeys(shares)),
        rounds=format.rounds,
        matches=format.matches,
        home_matches=home_match_range(format.stages),
        rules=tuple(rule_words(format)),
        assumed=tuple(table.assumed or ()) if table else (),
        _given=from_here(name),
    )
