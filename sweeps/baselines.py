"""The formats that others are measured against, where the user has named none."""

from collections.abc import Iterable, Iterator

from leaguesweep.engine.formats.format import MAX_ROUNDS, Format, Group, Stage, sized
from leaguesweep.engine.formats.league_phase import MOST_OPPONENTS, LeaguePhase
from leaguesweep.engine.formats.notation import PAPER_FORMATS, read_format
from leaguesweep.engine.formats.pairings import MAX_LEGS, Pairing, RoundRobin
from leaguesweep.engine.formats.prizes import Prizes
from leaguesweep.engine.formats.swiss import Swiss, most_rounds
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


def first_stages(teams: int, limits: SearchTable) -> list[Stage]:
    """A search's round robins or, if none meets its limits, the longer league phases and Swiss rounds that do."""

    def admitted(pairings: Iterable[Pairing]) -> list[Stage]:
        stages = (Stage((Group(teams, pairing),), pairing.usual_tie_breaks) for pairing in pairings)
        return [stage for stage in stages if limits.admits((stage,))]

    if admitted(map(RoundRobin, (1, 2))):
        most_legs = min(limits.max_rounds // RoundRobin().rounds(teams), MAX_LEGS)
        return [Stage((Group(teams, RoundRobin(legs)),)) for legs in range(1, most_legs + 1)]
    phases = admitted(map(LeaguePhase, range(2, min(teams - 1, MOST_OPPONENTS + 1), 2)))
    swiss = admitted(map(Swiss, range(1, most_rounds(teams) + 1)))
    return [stage for kind in (phases, swiss) for stage in kind if 2 * stage.rounds >= kind[-1].rounds]


def search_baseline(teams: int, limits: SearchTable) -> str:
    """The longest of the first stages alone and the paper's winner that meets the limits of a search."""
    formats = [Format(stage.groups[0].pairing.notation, (stage,)) for stage in first_stages(teams, limits)]
    if limits.max_splits and teams // 2 >= max(2, limits.min_group or 0):
        formats.append(sized(read_format(PAPER_FORMATS[0]), teams))
    allowed = [format for format in formats if limits.admits(format.stages)]
    return max(allowed, key=lambda format: format.rounds).name if allowed else "1RR"
