"""The formats that others are measured against, where the user has named none."""

from collections.abc import Iterator

from leaguesweep.engine.formats.format import MAX_ROUNDS, Format, Group, Stage, sized
from leaguesweep.engine.formats.notation import PAPER_FORMATS, read_format
from leaguesweep.engine.formats.pairings import MAX_LEGS, RoundRobin
from leaguesweep.engine.formats.prizes import Prizes
from leaguesweep.engine.formats.tie_breaks import PAPER_TIE_BREAKS
from leaguesweep.sweeps.spec.search_table import SearchTable


def neighbouring_round_robins(format: Format, teams: int, usual: Prizes) -> Iterator[Format]:
    """The longest round robin that is no longer than a format, and the next, with its scoring and its prizes.

    They have their plain names where the notation, with the `usual` prizes, means the same.
    """
    leg, tie_breaks = RoundRobin().rounds(teams), format.stages[0].tie_breaks
    fitting = sized(format, teams).rounds // leg
    plain = (tie_breaks, format.points, format.prizes) == (PAPER_TIE_BREAKS, None, usual)
    for legs in fitting - 1 if format.legs else fitting, fitting + 1:
        if 1 <= legs <= min(MAX_LEGS, MAX_ROUNDS // leg):
            name = f"{legs}RR" if plain else f"{legs}RR ({format.name} rules)"
            yield Format(
                name,
                (Stage((Group(pairing=RoundRobin(legs)),), tie_breaks),),
                format.teams,
                format.points,
                format.prizes,
            )


def search_baseline(teams: int, limits: SearchTable) -> str:
    """The longest of the round robins and the paper's winner that meets the limits of a search."""
    formats = [sized(read_format(f"{legs}RR"), teams) for legs in range(1, MAX_LEGS + 1)]
    if limits.max_splits and teams // 2 >= max(2, limits.min_group or 0):
        formats.append(sized(read_format(PAPER_FORMATS[0]), teams))
    allowed = (format for format in formats if limits.admits(format.stages))
    return max(allowed, key=lambda format: format.rounds, default=formats[0]).name
