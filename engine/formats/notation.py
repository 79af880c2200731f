"""Read and write formats such as `1/2*2RR+(6:2RR/10:1RR)`."""

import re
from dataclasses import replace
from fractions import Fraction

from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import Format, Group, Stage
from leaguesweep.engine.formats.pairings import read_pairing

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
EXAMPLES = "Write it like 2RR, 3RR+(1RR/1RR), 1/2*2RR+(6:2RR/10:1RR) or 2RR+(4:KO)"
WHOLE = re.compile(r"(?:(?P<carry>\d{1,3}(?:/[1-9]\d{0,2})?)\*)?(?P<first>[^+()]+)(?P<later>(?:\+\([^+()]+\))*)")
GROUP = re.compile(r"(?:(?P<size>\d{1,9}):)?(?P<pairing>.+)")
SPELLINGS = str.maketrans({"½": "1/2*", "·": "*", "⋅": "*", "\N{MULTIPLICATION SIGN}": "*"})


def read_group(text: str) -> Group:
    found = GROUP.fullmatch(text)
    pairing = found and read_pairing(found["pairing"])
    if not found or not pairing:
        raise InputError(f"cannot read the part '{text}'. {EXAMPLES}")
    group = Group(int(found["size"] or 0), pairing)
    if found["size"] and group.size < max(pairing.fewest_teams, 1):
        raise InputError(f"the group '{text}' is too small to play. It needs {max(pairing.fewest_teams, 1)} teams")
    return group


def read_stage(text: str, carry: Fraction) -> Stage:
    """At a split every team's points are cut, whatever it plays next. A stage of play-offs cuts none."""
    stage = Stage(tuple(read_group(part) for part in text.split("/")))
    if stage.is_for_points:
        return Stage(tuple(replace(group, carry=carry) for group in stage.groups))
    return Stage((*stage.groups, Group())) if is_play_off(stage.groups) else stage


def is_play_off(groups: tuple[Group, ...]) -> bool:
    """A lone sized knockout, as in `(4:KO)`, takes the top places and leaves the rest."""
    first = groups[0]
    return len(groups) == 1 and first.size > 0 and first.pairing.plays and not first.pairing.ranks_by_points


def write_group(group: Group) -> str:
    return f"{group.size}:{group.pairing.notation}" if group.size else group.pairing.notation


def write_stages(stages: tuple[Stage, ...]) -> str:
    """The notation for these stages. It leaves out tie-breaks, and shows one carried share."""
    first, *later = stages
    carry = min((group.carry for stage in stages for group in stage.groups), default=1)
    text = ("" if carry == 1 else f"{carry}*") + write_group(first.groups[0])
    for stage in later:
        short = stage.groups[1:] == (Group(),) and is_play_off(stage.groups[:1])
        text += f"+({'/'.join(map(write_group, stage.groups[:1] if short else stage.groups))})"
    return text


def read_format(text: str) -> Format:
    """The format, named by its standard spelling."""
    found = WHOLE.fullmatch("".join(text.upper().translate(SPELLINGS).split()).replace("**", "*"))
    if not found:
        raise InputError(f"cannot read it. {EXAMPLES}")
    carry = Fraction(found["carry"] or 1)
    if carry > 1:
        raise InputError(f"it carries {carry} of the points. Use a share from 0 to 1, as in 1/2*")
    later = [read_stage(part, carry) for part in re.findall(r"\((.*?)\)", found["later"])]
    if carry != 1 and not any(stage.is_for_points for stage in later):
        raise InputError(f"it has no split at which to carry {carry} of the points. Drop '{carry}*' or add one")
    format = Format(text, (Stage((read_group(found["first"]),)), *later))
    return replace(format, name=write_stages(format.stages))
