"""Draw the random stream of `stream.py`."""

import numpy as np
from numpy import float32, int32, uint32, uint64

from leaguesweep.engine.arrays import LANES, Bytes, Floats, Ints, Sides, Words
from leaguesweep.engine.kernels.compiling import inlined, kernel
from leaguesweep.engine.kernels.elementary import ROUNDER, cos_sin_pi, minus_two_log
from leaguesweep.engine.kernels.lanes import Lanes, cast, fma, full, mask_bits, sqrt, view
from leaguesweep.engine.kernels.memory import HALF, load, load_half, prefetch, store
from leaguesweep.engine.kernels.picking import line_up
from leaguesweep.engine.kernels.stream import PHILOX_KEY_STEPS, PHILOX_MULTIPLIERS

LOW = 0xFFFFFFFF
ONE_BITS = 0x3F800000
DATES_AT_ONCE = 4  # the generator stays in registers for this long

Philox = tuple[Lanes, Lanes, Lanes, Lanes, int, int]  # its four words, and its key


@inlined
def philox_round(state: Philox) -> Philox:
    """Words are the low halves of 64-bit lanes, as vector multipliers want them."""
    a, b, c, d, key_a, key_c = state
    first, second = (a & LOW) * PHILOX_MULTIPLIERS[0], (c & LOW) * PHILOX_MULTIPLIERS[1]
    a, c = (second >> 32) ^ (b ^ key_a), (first >> 32) ^ (d ^ key_c)
    return a, second, c, first, key_a + PHILOX_KEY_STEPS[0], key_c + PHILOX_KEY_STEPS[1]


@inlined
def five_rounds(state: Philox) -> Philox:
    """The compiler would not unroll a loop, which is a quarter slower."""
    return philox_round(philox_round(philox_round(philox_round(philox_round(state)))))


@inlined
def philox(season: Lanes, team: int | Lanes, purpose: int, seed: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    zero = season & 0
    return five_rounds(five_rounds((season, zero + team, zero + purpose, zero, seed & LOW, seed >> 32)))[:4]


@inlined
def packed(even: Lanes, odd: Lanes) -> Lanes:
    return view((even & LOW) | (odd << 32), uint32)


@kernel
def open_streams(seed: int, first: int, purpose: int, teams: int, seasons: int) -> Words:
    states, numbers = np.empty((4, teams, seasons), uint32), np.arange(first, first + seasons).astype(uint32)
    for team in range(teams):
        for s in range(0, seasons, HALF):
            pairs = view(load_half(numbers, (s,)), uint64)
            even, odd = philox(pairs, team, purpose, seed), philox(pairs >> 32, team, purpose, seed)
            for word in range(4):
                store(states, (word, team, s), packed(even[word], odd[word]))
    return states


@inlined
def rotate(x: Lanes, bits: int) -> Lanes:
    return (x << bits) | (x >> (32 - bits))


@inlined
def xoshiro(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes, Lanes]:
    """A word, and the next state."""
    return rotate(a + d, 7) + a, a ^ (d ^ b), b ^ (c ^ a), (c ^ a) ^ (b << 9), rotate(d ^ b, 11)


@inlined
def draw_words(states: Words, team: int, words: Words, after: Words, row: int) -> None:
    """The team's state then goes to a row of `after`."""
    for s in range(0, words.shape[2], HALF):
        a, b = load_half(states, (0, team, s)), load_half(states, (1, team, s))
        c, d = load_half(states, (2, team, s)), load_half(states, (3, team, s))
        for day in range(len(words)):
            for half in range(2):
                word, a, b, c, d = xoshiro(a, b, c, d)
                store(words, (day, half, s), word)
        for k, word in enumerate((a, b, c, d)):
            store(after, (k, row, s), word)


@inlined
def uniform(word: Lanes) -> Lanes:
    """The midpoint of one of 2**23 equal parts of (0, 1)."""
    return view((word >> 9) | ONE_BITS, float32) - (1 - 2.0**-24)


@inlined
def first_uniform(seasons: Lanes, clubs: Lanes, purpose: int, seed: int) -> Lanes:
    pairs, teams = view(seasons, uint64), view(cast(clubs, int32), uint64)
    even, odd = philox(pairs, teams, purpose, seed), philox(pairs >> 32, teams >> 32, purpose, seed)
    a, b = packed(even[0], odd[0]), packed(even[1], odd[1])
    _, a, b, c, d = xoshiro(a, b, packed(even[2], odd[2]), packed(even[3], odd[3]))
    return uniform(xoshiro(a, b, c, d)[0])


@kernel
def draw_uniforms(seed: int, first: int, purpose: int, clubs: Sides) -> Floats:
    uniforms, numbers = np.empty(clubs.shape, float32), np.arange(first, first + clubs.shape[1]).astype(uint32)
    for row in range(len(clubs)):
        for s in range(0, clubs.shape[1], HALF):
            store(
                uniforms, (row, s), first_uniform(load_half(numbers, (s,)), load_half(clubs, (row, s)), purpose, seed)
            )
    return uniforms


@kernel
def draw_some_uniforms(seed: int, first: int, purpose: int, clubs: Sides, wanted: Bytes) -> Floats:
    uniforms, queue = np.empty(clubs.shape, float32), np.empty(clubs.shape[1] + LANES, int32)
    for row in range(len(clubs)):
        waiting = 0
        for s in range(0, clubs.shape[1], LANES):
            store(uniforms, (row, s), full(0.5, float32))
            waiting = line_up(queue, waiting, s, mask_bits(load(wanted, (row, s)) > 0))
        store(queue, (waiting,), full(queue[max(waiting - 1, 0)], int32))
        for k in range(0, waiting, HALF):
            some = load_half(queue, (k,))
            store(uniforms, (row, some), first_uniform(some + first, load_half(clubs, (row, some)), purpose, seed))
    return uniforms


@inlined
def begin_draws(words: Words, day: int, squares: Floats, uniforms: Floats, ahead: Floats) -> None:
    """The uniforms, and the squares of the radii. Two short loops overlap better in the processor than a long one.

    Meanwhile, the row `ahead` comes from memory.
    """
    for s in range(0, len(squares), LANES):
        store(uniforms, (s,), uniform(load(words, (day, 1, s))))
        store(squares, (s,), minus_two_log(uniform(load(words, (day, 0, s)))))
        prefetch(ahead, (s,))


@inlined
def polar(words: Words, day: int, squares: Floats, s: int, along: float, across: float) -> tuple[Lanes, Lanes, Lanes]:
    """A radius, and what turns it into each of two correlated normals."""
    first, second = load(words, (day, 0, s)), load(words, (day, 1, s))
    angle = ((first & 0x1FE) << 14) | ((second & 0x1FF) << 6) | ONE_BITS
    cos, sin = cos_sin_pi(view(angle, float32) - (1.5 - 2.0**-18))
    return view(view(sqrt(load(squares, (s,))), uint32) | (first << 31), float32), cos, fma(cos, along, sin * across)


@kernel
def draw(states: Words, mix: Floats) -> Floats:
    _, teams, seasons = states.shape
    drawn, along, across = np.empty((3, teams, seasons), float32), mix[0], mix[1]
    words, squares = np.empty((1, 2, seasons), uint32), np.empty(seasons, float32)
    for team in range(teams):
        draw_words(states, team, words, states, team)
        begin_draws(words, 0, squares, drawn[2, team], drawn[0, team])
        for s in range(0, seasons, LANES):
            radius, x, y = polar(words, 0, squares, s, along, across)
            store(drawn, (0, team, s), fma(radius, x, 0))
            store(drawn, (1, team, s), fma(radius, y, 0))
    return drawn


@kernel
def walk(states: Words, mix: Floats, opening: Floats, calendars: Ints, drifts: bool) -> tuple[Floats, Floats, Floats]:
    (teams, seasons), dates, along, across = opening.shape, calendars[-1], mix[0], mix[1]
    walks, uniforms = np.empty((dates, 2, teams, seasons), float32), np.empty((dates, teams, seasons), float32)
    areas, area = np.empty((len(calendars), teams, seasons), float32), np.empty(seasons, float32)
    words, state = np.empty((DATES_AT_ONCE, 2, seasons), uint32), np.empty((4, 1, seasons), uint32)
    squares, still = np.empty(seasons, float32), walks[: 1 if drifts else dates].reshape(-1)
    for s in range(0, len(still), LANES):
        store(still, (s,), full(0, float32))
    for team in range(teams):
        for s in range(0, seasons, LANES):
            store(uniforms, (0, team, s), load(opening, (team, s)))
            store(area, (s,), full(0, float32))
        for number, rounds in enumerate(calendars):
            for date in range(calendars[number - 1] if number else 1, rounds):
                day = (date - 1) % DATES_AT_ONCE
                if day == 0:
                    source, row = (states, team) if date == 1 else (state, 0)
                    draw_words(source, row, words[: dates - date], state, 0)
                if not drifts:
                    for s in range(0, seasons, LANES):
                        store(uniforms, (date, team, s), uniform(load(words, (day, 1, s))))
                    continue
                begin_draws(words, day, squares, uniforms[date, team], walks[date, 0, team])
                for s in range(0, seasons, LANES):
                    radius, x, y = polar(words, day, squares, s, along, across)
                    attack = fma(radius, x, load(walks, (date - 1, 0, team, s)))
                    defence = fma(radius, y, load(walks, (date - 1, 1, team, s)))
                    store(walks, (date, 0, team, s), attack)
                    store(walks, (date, 1, team, s), defence)
                    store(area, (s,), load(area, (s,)) + (attack + defence))
                    prefetch(walks, (date + 1, 1, team, s))
                    prefetch(uniforms, (date + 1, team, s))
            for s in range(0, seasons, LANES):
                store(areas, (number, team, s), load(area, (s,)))
    return walks, uniforms, areas


@kernel
def drifted(strength: Floats, drift: Floats, reach: float, area: Floats, share: float) -> Floats:
    moved = np.empty_like(strength)
    for team in range(len(moved)):
        for s in range(0, moved.shape[1], LANES):
            step, way = load(drift, (team, s)) * reach, load(area, (team, s)) * share
            store(moved, (team, s), load(strength, (team, s)) + step * way)
    return moved


@kernel
def interpolate(table: Floats, values: Floats, scale: float) -> Floats:
    found, middle = np.empty_like(values), len(table) // 2
    for team in range(len(values)):
        for s in range(0, values.shape[1], LANES):
            position = load(values, (team, s)) * scale
            below = view((position - 0.5) + (ROUNDER + middle), int32) & 0xFFFF
            low, high = load(table, (below,)), load(table, (below + 1,))
            store(found, (team, s), fma(position - cast(below - middle, float32), high - low, low))
    return found
