"""Steps that go through one season at a time. They are their own twins: the same lines run compiled or as they are."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from leaguesweep.engine.arrays import Bytes, Floats, Ints, Longs, Sides

FREE = -1
MOST_LEAN = 2  # of home matches over away ones, or the reverse


def shuffle_pots(order: Sides, uniforms: Floats, pots: Ints) -> Sides:
    """`order[seat, season]`, with each run of `pots` seats shuffled, by Fisher and Yates's method."""
    drawn, first = np.empty_like(order), 0
    for size in pots:
        for seat in range(first, first + size):
            for s in range(order.shape[1]):
                other = first + int(float(uniforms[seat, s]) * (seat - first + 1))
                drawn[seat, s] = drawn[other, s]
                drawn[other, s] = order[seat, s]
        first += size
    return drawn


class Field(NamedTuple):
    """One season's teams before a Swiss round, by place. A `lean` is home matches less away ones."""

    team: Longs
    points: Longs
    lean: Longs
    mate: Longs
    met: Bytes  # [team, team]


def may_meet(field: Field, a: int, b: int, heed_venues: bool) -> bool:
    lean = field.lean
    if heed_venues and (min(lean[a], lean[b]) >= MOST_LEAN or max(lean[a], lean[b]) <= -MOST_LEAN):
        return False
    return a != b and not field.met[field.team[a], field.team[b]]


def join(field: Field, a: int, b: int) -> None:
    field.mate[a], field.mate[b] = b, a


def nearest_opponent(field: Field, a: int) -> int:
    """The first below that it may meet or, on the same points as that one, the first that is due the other venue."""
    choice = FREE
    for b in range(a + 1, len(field.mate)):
        if choice != FREE and field.points[b] != field.points[choice]:
            break
        if field.mate[b] == FREE and may_meet(field, a, b, True):
            if field.lean[a] * field.lean[b] <= 0:
                return b
            choice = b if choice == FREE else choice
    return choice


def let_in(field: Field, u: int, v: int, heed_venues: bool) -> bool:
    """Pair two that are left over, by splitting up the lowest pair that makes room, or else the lowest two."""
    mate, from_the_bottom = field.mate, range(len(field.mate) - 1, -1, -1)
    if may_meet(field, u, v, heed_venues):
        join(field, u, v)
        return True
    for two_pairs in False, True:
        for a in from_the_bottom:
            if mate[a] == FREE or not may_meet(field, u, a, heed_venues):
                continue
            for b in from_the_bottom if two_pairs else range(a, a - 1, -1):
                links_up = b == a or (mate[b] != FREE and may_meet(field, mate[a], b, heed_venues))
                if links_up and may_meet(field, mate[b], v, heed_venues):
                    join(field, mate[b], v)
                    if b != a:
                        join(field, mate[a], b)
                    join(field, u, a)
                    return True
    return False


def pair_field(field: Field, size: int) -> None:
    """In an odd field, the place after the last stands for the bye."""
    mate, seats = field.mate, len(field.mate)
    for a in range(size - 1 if seats > size else -1, -1, -1):
        if may_meet(field, a, size, True):
            join(field, a, size)
            break
    for a in range(seats):
        b = nearest_opponent(field, a) if mate[a] == FREE else FREE
        if b != FREE:
            join(field, a, b)
    waiting = FREE
    for a in range(seats):
        if mate[a] == FREE and waiting == FREE:
            waiting = a
        elif mate[a] == FREE:
            if not (let_in(field, waiting, a, True) or let_in(field, waiting, a, False)):
                raise RuntimeError("a Swiss round cannot be paired")
            waiting = FREE


def pair_swiss_round(
    order: Sides, points: Ints, met: Bytes, leans: NDArray[np.int8], round: int
) -> tuple[Sides, Sides, Sides]:
    """The hosts and the guests [match, season], and who has the bye, for the teams of `order[place, season]`.

    It updates `met[season, team, team]` and `leans[season, team]`, whose last team is the bye.
    """
    size, seasons = order.shape
    home, away = np.empty((size // 2, seasons), np.uint8), np.empty((size // 2, seasons), np.uint8)
    bye, own = np.zeros(seasons, np.uint8), np.zeros((4, size + size % 2), np.int64)
    team, lean, mate = own[0], own[2], own[3]
    team[-1] = len(points)
    for s in range(seasons):
        for a in range(size):
            team[a], own[1, a] = order[a, s], points[order[a, s], s]
        for a in range(len(team)):
            lean[a], mate[a] = leans[s, team[a]], FREE
        pair_field(Field(team, own[1], lean, mate, met[s]), size)
        match = 0
        for a, b in enumerate(mate):
            if a < b:
                upper_hosts = lean[a] < lean[b] or (lean[a] == lean[b] and (match + round) % 2 == 0)
                host, guest = (team[a], team[b]) if upper_hosts else (team[b], team[a])
                met[s, host, guest] = met[s, guest, host] = 1
                if b == size:
                    bye[s] = team[a]
                else:
                    leans[s, host] += 1
                    leans[s, guest] -= 1
                    home[match, s], away[match, s] = host, guest
                    match += 1
    return home, away, bye


HELPERS = may_meet, join, nearest_opponent, let_in, pair_field
