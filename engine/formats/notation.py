"""Read and write formats such as `1/2*2RR+(6:2RR/10:1RR)`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction

from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import Format, Group, Stage
from leaguesweep.engine.formats.knockouts import Knockout
from leaguesweep.engine.formats.league_phase import LeaguePhase
from leaguesweep.engine.formats.pairings import Pairing, Rest, RoundRobin
from leaguesweep.engine.formats.parallel_groups import ParallelGroups
from leaguesweep.engine.formats.swiss import Swiss
from leaguesweep.engine.formats.tie_breaks import PAPER_TIE_BREAKS, TieBreak

PAIRINGS: tuple[type[Pairing], ...] = (RoundRobin, Knockout, Rest, ParallelGroups, LeaguePhase, Swiss)
PAPER_FORMATS = (
    "3RR+(1RR/1RR)",
    "1/2*3RR+(1RR/1RR)",
    "3RR",
    "2RR+(2RR/2RR)",
    "1/2*2RR+(2RR/2RR)",
    "2RR+(1RR/1RR)",
    "1/2*2RR+(1RR/1RR)",
    "2RR",
    "1RR",
)
EXAMPLES = "Write it like 2RR, 3RR+(1RR/1RR), 1/2*2RR+(6:2RR/10:1RR), 8x1RR+(16:KO), 8LP, 7SW, DE or 2RR+(8:BO7)"
WHOLE = re.compile(r"(?:(?P<carry>\d{1,3}(?:/[1-9]\d{0,2})?)\*)?(?P<first>[^+()]+)(?P<later>(?:\+\([^+()]+\))*)")
GROUP = re.compile(r"(?:(?P<size>\d{1,9}):)?(?P<pairing>.+)")
SPELLINGS = str.maketrans({"½": "1/2*", "·": "*", "⋅": "*", "\N{MULTIPLICATION SIGN}": "*"})
TIMES = re.compile(r"(?<=\d)\N{MULTIPLICATION SIGN}(?=\d+RR)")


def read_pairing(text: str) -> Pairing | None:
    return next(filter(None, (kind.read(text) for kind in PAIRINGS)), None)


def in_capitals(text: str) -> str:
    """Without spaces. A times sign makes parallel groups after a count, and carries points after a share."""
    text = "".join(text.upper().split())
    is_share = re.match(r"(\d+/\d+|[01])\N{MULTIPLICATION SIGN}", text)
    start = is_share.end() if is_share else 0
    return (text[:start] + TIMES.sub("X", text[start:])).translate(SPELLINGS).replace("**", "*")


def usual_tie_breaks(groups: Iterable[Group]) -> tuple[TieBreak, ...]:
    """Those of the first group that plays for points."""
    return next((group.pairing.usual_tie_breaks for group in groups if group.pairing.ranks_by_points), PAPER_TIE_BREAKS)


def read_group(text: str) -> Group:
    found = GROUP.fullmatch(text)
    pairing = found and read_pairing(found["pairing"])
    if not found or not pairing:
        raise InputError(f"cannot read the part '{text}'. {EXAMPLES}")
    group = Group(int(found["size"] or 0), pairing)
    if found["size"] and group.size < max(pairing.fewest_teams, 1):
        raise InputError(f"the group '{text}' is too small to play. It needs {max(pairing.fewest_teams, 1)} teams")
    return group


def read_stage(text: str, carry: Fraction, before: Sequence[Stage]) -> Stage:
    """At a split every team's points are cut, whatever it plays next. A stage of play-offs cuts none."""
    groups = tuple(read_group(part) for part in text.split("/"))
    if before and takes_the_top(groups, before):
        groups += (Group(),)
    if before and Stage(groups).is_for_points:
        groups = tuple(replace(group, carry=carry) for group in groups)
    return Stage(groups, usual_tie_breaks(groups))


def takes_the_top(groups: tuple[Group, ...], before: Sequence[Stage]) -> bool:
    """A lone sized group, as in `(4:KO)`, leaves the rest where they are.

    But a lone round robin in a league that has had no draw is the whole league, and gives its size.
    """
    pairing, is_cup = groups[0].pairing, any(stage.is_drawn for stage in before)
    return len(groups) == 1 and groups[0].size > 0 and pairing.plays and (is_cup or not pairing.meetings)


def write_group(group: Group) -> str:
    return f"{group.size}:{group.pairing.notation}" if group.size else group.pairing.notation


def write_stages(stages: tuple[Stage, ...]) -> str:
    """The notation for these stages. It leaves out tie-breaks, and shows one carried share."""
    first, *later = stages
    carry = min((group.carry for stage in stages for group in stage.groups), default=1)
    text = ("" if carry == 1 else f"{carry}*") + write_group(first.groups[0])
    for number, stage in enumerate(later, 1):
        others = [(group.size, group.pairing) for group in stage.groups[1:]]
        short = others == [(0, Rest())] and takes_the_top(stage.groups[:1], stages[:number])
        text += f"+({'/'.join(map(write_group, stage.groups[:1] if short else stage.groups))})"
    return text


def read_format(text: str) -> Format:
    """The format, named by its standard spelling."""
    found = WHOLE.fullmatch(in_capitals(text))
    if not found:
        raise InputError(f"cannot read it. {EXAMPLES}")
    carry = Fraction(found["carry"] or 1)
    if carry > 1:
        raise InputError(f"it carries {carry} of the points. Use a share from 0 to 1, as in 1/2*, or x for groups")
    stages: list[Stage] = []
    for part in found["first"], *re.findall(r"\((.*?)\)", found["later"]):
        stages.append(read_stage(part, carry, stages))
    if carry != 1 and not any(stage.is_for_points for stage in stages[1:]):
        raise InputError(f"it has no split at which to carry {carry} of the points. Drop '{carry}*' or add one")
    format = Format(text, tuple(stages))
    return replace(format, name=write_stages(format.stages))
