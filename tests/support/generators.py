"""Random formats."""

from fractions import Fraction
from itertools import pairwise

from hypothesis import strategies as st

from leaguesweep.engine.formats.format import Format, Group, Stage
from leaguesweep.engine.formats.knockouts import Knockout
from leaguesweep.engine.formats.pairings import RoundRobin
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.formats.tie_breaks import ByRule, HeadToHead
from leaguesweep.engine.formats.ties import Tie

MEASURES = ["points", "goal_difference", "goals", "away_goals", "wins", "away_wins"]
ties = st.builds(Tie, st.integers(1, 2), st.sampled_from(["extra_time", "penalties", "seed"]))
knockouts = st.builds(Knockout, ties, ties, st.booleans())
points = st.sampled_from([Points(), Points(200), Points(210), Points(150), Points(400, 200, 100), Points(100, 0, 0)])


def tie_breaks(number):
    scope = st.none() | st.integers(0, number)
    by = st.lists(st.sampled_from(MEASURES), min_size=1, max_size=3, unique=True).map(tuple)
    rules = [
        st.builds(ByRule, st.sampled_from(MEASURES[1:]), scope),
        st.builds(HeadToHead, by, scope, st.booleans()),
    ]
    if number:
        rules.append(
            st.builds(
                ByRule, st.sampled_from(["earlier_points", "earlier_rank"]), st.none() | st.integers(0, number - 1)
            )
        )
        rules.append(st.just(ByRule("rounding")))
    return st.lists(st.one_of(rules), max_size=4).map(tuple)


@st.composite
def groups(draw, size, number, must_play):
    kind = draw(st.sampled_from(["league", "league", "league", "knockout", *["rest"] * (not must_play)]))
    if size == 1 or kind == "rest":
        return Group(size)
    if kind == "knockout":
        return Group(size, draw(knockouts))
    carry = draw(st.sampled_from([1, Fraction(1, 2), Fraction(1, 3), 0])) if number else 1
    rounding = "up" if carry == 1 else draw(st.sampled_from(["up", "down"]))
    return Group(size, RoundRobin(draw(st.integers(1, 3))), Fraction(carry), rounding)


@st.composite
def formats(draw):
    teams, stages = draw(st.integers(2, 9)), []
    for number in range(draw(st.integers(1, 3))):
        cuts = draw(st.sets(st.integers(1, teams - 1), max_size=min(2, teams - 2) if number else 0))
        edges = [0, *sorted(cuts), teams]
        sizes = [stop - start for start, stop in pairwise(edges)]
        chosen = [draw(groups(size, number, size == max(sizes))) for size in sizes]
        stages.append(Stage(tuple(chosen), draw(tie_breaks(number))))
    return Format("random", tuple(stages), points=draw(points))
