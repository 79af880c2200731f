"""A sized format in words: its whole rules, or one sentence that a supporter would recognise."""

from collections.abc import Iterator
from dataclasses import astuple
from fractions import Fraction

from leaguesweep.analysis.wording import prize_words
from leaguesweep.engine.formats.format import Format, Group, Stage
from leaguesweep.engine.formats.knockouts import Knockout
from leaguesweep.engine.formats.league_phase import LeaguePhase
from leaguesweep.engine.formats.pairings import Pairing, RoundRobin
from leaguesweep.engine.formats.parallel_groups import ParallelGroups
from leaguesweep.engine.formats.points import POINT, Points
from leaguesweep.engine.formats.swiss import Swiss
from leaguesweep.engine.words import counted, listing

TIMES = ("once", "twice", *(f"{n} times" for n in ("three", "four", "five", "six", "seven", "eight", "nine", "ten")))
LOSERS = {
    "third_place": "a match for third place",
    "placement": "all places played out",
    "second_chance": "a second life for each",
}
CUTS = {Fraction(1, 2): "points are halved", Fraction(0): "points are reset"}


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


def times(legs: int) -> str:
    return TIMES[legs - 1] if legs <= len(TIMES) else f"{legs} times"


def knockout_words(knockout: Knockout) -> str:
    """What sets it apart from single matches whose losers go out."""
    tie = knockout.tie
    ties = f" of best-of-{tie.best_of} series" if tie.best_of > 1 else f" over {tie.legs} legs" if tie.legs > 1 else ""
    return ties + ("" if knockout.losers == "out" else f" with {LOSERS[knockout.losers]}")


def play_words(pairing: Pairing, is_first: bool) -> str:
    """What several teams do."""
    match pairing:
        case RoundRobin(legs):
            return f"play each other {times(legs)}"
        case ParallelGroups():
            return f"are drawn into {pairing.count} groups and meet {times(pairing.within.legs)} in each"
        case LeaguePhase():
            return f"play {pairing.opponents} different opponents in one table"
        case Swiss():
            return f"play {counted(pairing.length, 'Swiss round')}, paired by their points so far"
        case Knockout():
            return f"play a knockout{knockout_words(pairing)}"
    return pairing.words(seeded=not is_first).splitlines()[0]


def who_words(places: slice, teams: int) -> str:
    if places.start == 0:
        return "all" if places.stop == teams else f"the top {places.stop}"
    return (
        f"the bottom {teams - places.start}" if places.stop == teams else f"places {places.start + 1} to {places.stop}"
    )


def later_stage_words(stage: Stage) -> str:
    sizes, playing = (
        [group.size for group in stage.groups],
        [own for own in stage.placed_groups if own[1].pairing.plays],
    )
    pairings = {group.pairing for group in stage.groups}
    if len(sizes) > 1 and len(pairings) == 1 and (legs := stage.groups[0].pairing.meetings):
        parts = "in two" if len(sizes) == 2 and abs(sizes[0] - sizes[1]) < 2 else f"into {listing(map(str, sizes), 9)}"
        words = f"the league splits {parts} to meet {times(legs)} more"
    else:
        words = listing(f"{who_words(own, sum(sizes))} {play_words(group.pairing, False)}" for own, group in playing)
    shares = {group.carry for _, group in playing if group.pairing.ranks_by_points}
    if shares <= {1}:
        return words
    cut = CUTS.get(min(shares), "points are cut")
    return f"{cut if len(shares) == 1 else f'some {cut}'} and {words}"


def in_a_sentence(format: Format) -> str:
    first = format.stages[0].groups[0].pairing
    opening = (
        f"Everyone plays everyone {times(first.meetings)}" if first.meetings else f"Teams {play_words(first, True)}"
    )
    return ", then ".join([opening, *map(later_stage_words, format.stages[1:])]) + "."
