"""Say in words what a format is."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from leaguesweep.analysis.format_words import rule_words
from leaguesweep.engine.errors import InputError, under
from leaguesweep.engine.formats.format import MAX_TEAMS, sized
from leaguesweep.engine.formats.home_matches import home_match_range
from leaguesweep.engine.formats.notation import write_group
from leaguesweep.engine.models.world import World
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import FormatLike, StandsForFormat, from_here
from leaguesweep.study.display import Displayed
from leaguesweep.study.sweep_arguments import one_format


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
