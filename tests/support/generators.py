"""Random formats."""

from fractions import Fraction
from itertools import pairwise

from hypothesis import strategies as st

from leaguesweep.engine.formats.format import Format, Group, Stage, sized
from leaguesweep.engine.formats.knockouts import Knockout, RoundRules
from leaguesweep.engine.formats.league_phase import LeaguePhase
from leaguesweep.engine.formats.pairings import RoundRobin
from leaguesweep.engine.formats.parallel_groups import ParallelGroups
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.formats.swiss import Swiss, most_rounds
from leaguesweep.engine.formats.tie_breaks import ByRule, HeadToHead
from leaguesweep.engine.formats.ties import Tie
from support.one_season import OF_OPPONENTS

MEASURES = ["points", "goal_difference", "goals", "away_goals", "wins", "away_wins"]
OTHER_RULES = [*OF_OPPONENTS, "points_per_match"]
LEAGUE_KINDS = ["league", "league", "league", "knockout"]
CUP_KINDS = ["league", "groups", "groups", "phase", "swiss", "cup", "cup", "cup"]
levels = st.sampled_from(["extra_time", "penalties", "seed"])
plain_ties = st.builds(Tie, st.integers(1, 2), levels)
ties = st.builds(Tie, st.integers(1, 2), levels, neutral=st.booleans()) | st.builds(
    Tie, st.just(1), levels, st.sampled_from([3, 5, 7])
)
knockouts = st.builds(Knockout, plain_ties, plain_ties, st.sampled_from([None, "reseed"]))
redraws = st.sampled_from([None, "reseed", "lots"])
POINTS = [Points(), Points(200), Points(210), Points(150), Points(400, 200, 100), Points(100, 0, 0)]


def tie_breaks(number, more):
    scope = st.none() | st.integers(0, number)
    by = st.lists(st.sampled_from(MEASURES), min_size=1, max_size=3, unique=True).map(tuple)
    rules = [
        st.builds(ByRule, st.sampled_from(MEASURES[1:]), scope),
        st.builds(HeadToHead, by, scope, st.booleans()),
    ]
    if more:
        rules += [st.builds(ByRule, st.sampled_from(OTHER_RULES), scope)] * 2 + [st.just(ByRule("seed"))]
    if number:
        rules.append(
            st.builds(
                ByRule, st.sampled_from(["earlier_points", "earlier_rank"]), st.none() | st.integers(0, number - 1)
            )
        )
        rules.append(st.just(ByRule("rounding")))
    return st.lists(st.one_of(rules), max_size=4).map(tuple)


def divisors(number):
    return st.sampled_from([k for k in range(1, number + 1) if number % k == 0])


@st.composite
def cups(draw, size):
    losers = draw(st.sampled_from(["out", *["third_place"] * (size > 3), "placement", "second_chance"]))
    tie = draw(ties)
    rules = {"losers": losers, "seeded": draw(st.booleans()), "pots": draw(st.just(0) | divisors(size))}
    if losers in ("placement", "second_chance"):
        return Knockout(tie, tie if losers == "placement" else draw(ties), **rules)
    first = draw(st.lists(st.builds(RoundRules, ties, redraws), max_size=(size - 1).bit_length() - 1))
    if size in (4, 8) and draw(st.booleans()):
        seeds = draw(st.permutations(range(1, size + 1)))
        first[:1] = [RoundRules(draw(ties), None, tuple(map("{}-{}".format, seeds[::2], seeds[1::2])))]
    redraw = draw(redraws.filter(lambda redraw: redraw != "lots" or not rules["seeded"]))
    if first[0].redraw if first else redraw:
        rules["pots"] = 0
    return Knockout(tie, draw(ties), redraw, first_rounds=tuple(first), **rules)


@st.composite
def pairings(draw, kind, size):
    if kind == "groups" and size >= 4:
        count = draw(st.integers(2, size // 2))
        most_across = 0 if size % count else min(size // count - 1, 4)
        across = draw(st.sampled_from(range(0, most_across + 1, 1 + count % 2)))
        return ParallelGroups(count, RoundRobin(draw(st.integers(1, 2))), draw(divisors(-(-size // count))), across)
    if kind == "phase" and size >= 3:
        pots = draw(divisors(size).filter(lambda pots: size // pots >= 3))
        step = 1 if pots % 2 == size // pots % 2 == 0 else 2
        return LeaguePhase(pots * draw(st.sampled_from(range(step, size // pots, step))), pots)
    if kind == "swiss":
        return Swiss(draw(st.integers(1, most_rounds(size))))
    return RoundRobin(draw(st.integers(1, 3)))


@st.composite
def groups(draw, kinds, size, number, must_play):
    kind = draw(st.sampled_from([*kinds, *["rest"] * (not must_play)]))
    if size == 1 or kind == "rest":
        return Group(size)
    if kind in ("knockout", "cup"):
        return Group(size, draw(knockouts if kind == "knockout" else cups(size)))
    carry = draw(st.sampled_from([1, Fraction(1, 2), Fraction(1, 3), 0])) if number else 1
    rounding = "up" if carry == 1 else draw(st.sampled_from(["up", "down"]))
    return Group(size, draw(pairings(kind, size)), Fraction(carry), rounding)


@st.composite
def formats(draw, every_kind=True):
    """Or else only round robins and plain knockouts."""
    kinds = CUP_KINDS if every_kind and draw(st.integers(0, 3)) else LEAGUE_KINDS
    is_cup = kinds is CUP_KINDS
    teams, stages = draw(st.integers(2, 16 if is_cup else 9)), []
    for number in range(draw(st.integers(1, 3))):
        cuts = draw(st.sets(st.integers(1, teams - 1), max_size=min(2, teams - 2) if number else 0))
        edges = [0, *sorted(cuts), teams]
        sizes = [stop - start for start, stop in pairwise(edges)]
        chosen = [draw(groups(kinds, size, number, size == max(sizes))) for size in sizes]
        neutral = is_cup and Stage(tuple(chosen)).is_for_points and draw(st.booleans())
        stages.append(Stage(tuple(chosen), draw(tie_breaks(number, is_cup)), neutral))
    points = draw(st.sampled_from(POINTS + [Points(300, 100, 0, 100), Points(200, 100, 50, 100)] * is_cup))
    return sized(Format("random", tuple(stages), points=points), teams)
