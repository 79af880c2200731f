"""Say in words what a format is."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass, field
from typing import Any

import polars as pl

from leaguesweep.analysis.wording import prize_words
from leaguesweep.engine.errors import InputError, under
from leaguesweep.engine.formats.format import MAX_TEAMS, Format, Group, Stage, sized
from leaguesweep.engine.formats.home_matches import home_match_range
from leaguesweep.engine.formats.knockouts import Knockout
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
        matches: In a season. Where that varies, the most.
        fewest_matches: Less than that only with a series or a double elimination.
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
    fewest_matches: int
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


def points_words(format: Format) -> str:
    points = format.points or Points()
    win, draw, loss, bonus = (worth / POINT for worth in astuple(points))
    level = f"a win in overtime {draw + bonus:g}, a loss in overtime {draw:g}" if bonus else f"a draw {draw:g}"
    unless = "" if format.points else ", unless win_points says otherwise"
    return f"A win gives {win:g}, {level} and a loss {loss:g}{unless}."


def stage_words(stage: Stage, number: int) -> Iterator[str]:
    yield f"Stage {number}, {counted(stage.rounds, 'round')}{', on neutral ground' if stage.neutral else ''}:"
    for places, group in stage.placed_groups:
        first, *others = group_words(places, group, number == 1).splitlines()
        if isinstance(group.pairing, Knockout) and not group.pairing.written_ties:
            byes = group.size - 2 * len(group.pairing.bracket(group.size).rounds[0].pairs)
            lucky = f"the top {byes}" if number > 1 or group.pairing.uses_seeding else f"{byes}, by lot"
            others += [f"Byes in the first round: {lucky}."] if byes else []
        yield from (f"  {first}", *(f"    {line}" for line in others))
    if stage.is_for_points:
        yield f"  Level on points: {'; '.join([*(rule.words for rule in stage.tie_breaks), 'lots'])}."
    if stage.has_parallel_groups:
        yield "  Across groups, teams rank by place in the group, then by points and those rules but head-to-head."
    knockouts = ((group.pairing, group.size) for group in stage.groups if isinstance(group.pairing, Knockout))
    if any(len(knockout.bracket(size).finish) < size for knockout, size in knockouts):
        yield f"  Teams that go out in the same round stand by {'the table' if number > 1 else 'lot'}."


def rule_words(format: Format, teams: int) -> Iterator[str]:
    if format.has_points:
        yield points_words(format)
    yield f"Played for: {prize_words(format.prizes, teams)}."
    for number, stage in enumerate(format.stages, 1):
        yield from stage_words(stage, number)


@checks_arguments
def explain(name: FormatLike, teams: int | None = None) -> Explanation:
    """Say in words what a format is, with its rounds, matches and prizes.

    Args:
        name: The format: in the notation, or a preset, a format file or a format table.
        teams: For a format without a size of its own. By default 12, or four to each parallel group.

    Returns:
        The figures and the sentences.

    Raises:
        InputError: The format cannot be read, or does not fit that many teams.
    """
    format, table = one_format(name)
    if teams is not None and not 2 <= teams <= MAX_TEAMS:
        raise InputError(f"teams: {teams} cannot be used. It must be from 2 to {MAX_TEAMS}")
    teams = int(teams or format.usual_teams or World.teams)
    with under(f"'{format.name}': "):
        format = sized(format, teams)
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
        fewest_matches=format.fewest_matches,
        home_matches=home_match_range(format.stages),
        rules=tuple(rule_words(format, teams)),
        assumed=tuple(table.assumed or ()) if table else (),
        _given=from_here(name),
    )
