"""What each compiled kernel does, in plain NumPy. `--engine numpy` runs on these."""

import numpy as np
import scipy  # which loads each part on first use
from numpy.typing import NDArray

from leaguesweep.engine.arrays import (
    AS_THEY_STAND,
    BY_POINTS,
    Bytes,
    Doubles,
    Floats,
    Ints,
    Key,
    Longs,
    Sides,
    Values,
    Words,
    by_season,
    in_order,
)
from leaguesweep.engine.kernels import sequential
from leaguesweep.engine.kernels.stream import (
    MAX_GOALS,
    MAX_LOG_RATE,
    PHILOX_KEY_STEPS,
    PHILOX_MULTIPLIERS,
    PHILOX_ROUNDS,
)

LOW = 0xFFFFFFFF

pair_swiss_round, shuffle_pots = sequential.pair_swiss_round, sequential.shuffle_pots


def philox(counter: NDArray[np.uint64], seed: int) -> Words:
    a, b, c, d = counter
    key_a, key_c = seed & LOW, seed >> 32
    for _ in range(PHILOX_ROUNDS):
        first, second = a * PHILOX_MULTIPLIERS[0], c * PHILOX_MULTIPLIERS[1]
        a, b, c, d = (second >> 32) ^ b ^ key_a, second & LOW, (first >> 32) ^ d ^ key_c, first & LOW
        key_a, key_c = (key_a + PHILOX_KEY_STEPS[0]) & LOW, (key_c + PHILOX_KEY_STEPS[1]) & LOW
    return np.array([a, b, c, d], np.uint32)


def streams_of(seed: int, first: int, purpose: int, clubs: Sides | Longs, seasons: int) -> Words:
    counter = np.broadcast_arrays(first + np.arange(seasons), clubs, purpose, 0)
    return philox(np.array(counter, np.uint64), seed)


def open_streams(seed: int, first: int, purpose: int, teams: int, seasons: int) -> Words:
    """The generator states [word, team, season] of the seasons from `first` on."""
    return streams_of(seed, first, purpose, np.arange(teams)[:, None], seasons)


def xoshiro(states: Words) -> Words:
    """The next word of every stream."""
    a, b, c, d = states
    word: Words = (((a + d) << 7) | ((a + d) >> 25)) + a
    states[:] = a ^ d ^ b, b ^ c ^ a, c ^ a ^ (b << 9), ((d ^ b) << 11) | ((d ^ b) >> 21)
    return word


def uniform_of(word: Words) -> Doubles:
    uniform: Doubles = ((word >> 9) + 0.5) / 2**23
    return uniform


def normals_and_uniform(states: Words, mix: Floats) -> Doubles:
    first, second = xoshiro(states), xoshiro(states)
    radius = np.sqrt(-2 * np.log(uniform_of(first))) * np.where(first & 1, -1, 1)
    angle = np.pi * (((((first & 0x1FE) << 8) | (second & 0x1FF)) + 0.5) / 2**17 - 0.5)
    x, y = radius * np.cos(angle), radius * np.sin(angle)
    return np.array([x, mix[0] * x + mix[1] * y, uniform_of(second)])


def draw(states: Words, mix: Floats) -> Floats:
    """The next draw of every stream: with standard normals x and y, it is [x, mix[0] x + mix[1] y, a uniform]."""
    return normals_and_uniform(states, mix).astype(np.float32)


def walk(states: Words, mix: Floats, opening: Floats, calendars: Ints, drifts: bool) -> tuple[Floats, Floats, Floats]:
    """A draw for each date after the first, whose uniforms are `opening`. The states stay as they were.

    It gives `luck.Dates`, with an area for each of the rising `calendars`. Unless it `drifts`, the walks are 0.
    """
    states, walks, uniforms = states.copy(), [np.zeros((2, *opening.shape), np.float32)], [opening]
    for _ in range(1, calendars[-1]):
        drawn = normals_and_uniform(states, mix)
        walks.append((walks[-1] + drawn[:2] * drifts).astype(np.float32))
        uniforms.append(drawn[2].astype(np.float32))
    return np.array(walks), np.array(uniforms), np.cumsum(np.sum(walks, axis=1), axis=0)[calendars - 1]


def drifted(strength: Floats, drift: Floats, reach: float, area: Floats, share: float) -> Floats:
    """With steps of `reach` times the drift, along a share of a walk's area."""
    moved: Floats = strength + (drift * np.float32(reach)) * (area * np.float32(share))
    return moved


def draw_uniforms(seed: int, first: int, purpose: int, clubs: Sides) -> Floats:
    """The uniform of the first draw from the streams of these clubs [row, season]."""
    states = streams_of(seed, first, purpose, clubs, clubs.shape[1])
    _, second = xoshiro(states), xoshiro(states)
    return uniform_of(second).astype(np.float32)


def draw_some_uniforms(seed: int, first: int, purpose: int, clubs: Sides, wanted: Bytes) -> Floats:
    """Likewise, with 0.5 where none is wanted."""
    return np.where(wanted, draw_uniforms(seed, first, purpose, clubs), np.float32(0.5))


def interpolate(table: Floats, values: Floats, scale: float) -> Floats:
    """Read a table that has 0 in its middle, and `scale` entries to a unit."""
    return np.interp(values, (np.arange(len(table)) - len(table) // 2) / scale, table).astype(np.float32)


def at(side: Sides, seasons: int) -> tuple[Sides, NDArray[np.intp]]:
    """An index that turns [team, season] into [match, season]."""
    return by_season(side), np.arange(seasons)


def pick(values: Values, rows: Sides) -> Values:
    """From `values[..., row, season]`, the `rows[k, season]`."""
    return np.ascontiguousarray(values[..., *at(rows, rows.shape[1])])


def put(target: Values, rows: Sides, values: Values) -> None:
    """The reverse of `pick`."""
    target[at(rows, rows.shape[1])] = values


def look_up(table: Values, indices: Ints) -> Values:
    return table[indices]


def order_of(places: Ints) -> Sides:
    """Turn each team's place into each place's team."""
    order = np.empty(places.shape, np.uint8)
    put(order, places.astype(np.uint8), in_order(*places.shape))
    return order


def side_on_the_day(start: Floats, step: Floats, walks: Floats, uniforms: Floats, dates: Ints, side: Sides) -> Floats:
    """One side's [attack, defence or uniform; match, season]. A rating is start + step * walk."""
    who = at(side, step.shape[1])
    ratings = [start[kind][who] + step[who] * walks[:, kind][dates[:, None], *who] for kind in (0, 1)]
    return np.array([*ratings, uniforms[dates[:, None], *who]])


def teams_on_the_day(start: Floats, step: Floats, walks: Floats, uniforms: Floats, date: int, teams: Sides) -> Floats:
    """The same on a single date."""
    return side_on_the_day(start, step, walks, uniforms, np.full(len(teams), date, np.int32), teams)


def shift_ratings(start: Floats, idle: Bytes, attack: float, defence: float) -> Floats:
    """The ratings [kind, team, season], with these added to those of the idle teams."""
    shifted: Floats = start + idle * np.array([attack, defence], np.float32)[:, None, None]
    return shifted


def poisson_quantile(log_rate: Doubles, uniform: Floats) -> Doubles:
    rate = np.exp(np.minimum(log_rate, MAX_LOG_RATE)) * (1 + np.maximum(log_rate - MAX_LOG_RATE, 0))
    goals: Doubles = np.zeros_like(rate)
    left, chance = uniform - np.exp(-rate), np.exp(-rate)
    for count in range(1, 13):
        goals += left > 0
        chance *= rate / count
        left -= chance
    many, vast = (goals == 12) & (rate < 1e6), rate >= 1e6
    goals[many] = scipy.stats.poisson.ppf(uniform[many], rate[many])
    z = scipy.special.ndtri(uniform[vast].astype(np.float64))
    goals[vast] = np.floor(rate[vast] + np.sqrt(rate[vast]) * z + (2 + z**2) / 6)
    return goals


def play_poisson(
    start: Floats,
    step: Floats,
    walks: Floats,
    uniforms: Floats,
    intercept: float,
    home_advantage: float,
    dependence: float,
    dates: Ints,
    home: Sides,
    away: Sides,
) -> Ints:
    """Goals [side, match, season]. Each side uses its own uniform. `dependence` is Dixon and Coles's."""
    host, guest = (side_on_the_day(start, step, walks, uniforms, dates, side) for side in (home, away))
    log_rates = np.array([host[0] - guest[1] + (intercept + home_advantage), guest[0] - host[1] + intercept], float)
    goals = poisson_quantile(log_rates, np.array([host[2], guest[2]]))
    if dependence:  # only the guest's chances of no goal and of one change, and only after a home score under two
        low = (goals < 2).all(axis=0)
        home_rate, away_rate = np.exp(np.maximum(log_rates[:, low], -MAX_LOG_RATE))
        held = np.clip(dependence, -1 / np.maximum(home_rate, away_rate), 1 / (home_rate * away_rate))
        blank = np.exp(-away_rate) * (1 + held * away_rate * np.where(goals[0, low], 1, -home_rate))
        goals[1, low] = guest[2, low] > blank
    beaten_at_the_limit = (goals >= MAX_GOALS) & (goals < goals[::-1])
    stored: Ints = (np.minimum(goals, MAX_GOALS) - beaten_at_the_limit).astype(np.int32)
    return stored


def play_ordinal(
    start: Floats,
    step: Floats,
    walks: Floats,
    uniforms: Floats,
    intercept: float,
    home_advantage: float,
    dates: Ints,
    home: Sides,
    away: Sides,
) -> Ints:
    """Results [side, match, season] as 1-0, 0-0 or 0-1. The one rating is stored as attack."""
    host, guest = (side_on_the_day(start, step, walks, uniforms, dates, side) for side in (home, away))
    lead = host[0] - guest[0] + home_advantage + scipy.special.logit(host[2].astype(np.float64))
    return np.array([lead > intercept, lead < -intercept], np.int32)


def play_matrix(start: Floats, uniforms: Floats, cuts: Floats, dates: Ints, home: Sides, away: Sides) -> Ints:
    """Results, likewise. Club k's rating is -k. The host wins from cuts[0, host, guest] on, and loses below cuts[1]."""
    host, guest = (at(side, start.shape[2]) for side in (home, away))
    wins_from, loses_below = cuts[:, -start[0][host].astype(int), -start[0][guest].astype(int)]
    luck = uniforms[dates[:, None], *host]
    return np.array([luck >= wins_from, luck < loses_below], np.int32)


def fill_cross_table(table: Values, home: Sides, away: Sides, goals: Ints) -> None:
    """Count i's wins over j in `table[0, i, j, season]`. Their draws go in table[1], where i is the lower number."""
    i, j, seasons = by_season(home), by_season(away), np.arange(goals.shape[2])
    np.add.at(table[0], (i, j, seasons), goals[0] > goals[1])
    np.add.at(table[0], (j, i, seasons), goals[0] < goals[1])
    np.add.at(table[1], (np.minimum(i, j), np.maximum(i, j), seasons), goals[0] == goals[1])


def record_among(table: Values, level: Ints, with_losses: bool) -> Values:
    """[wins, draws and perhaps losses; team, season] against the teams on its own level.

    It is in the type of the cross table, which must be able to count a team's matches.
    """
    wins, draws = table * (level[:, None] == level)
    record = wins.sum(axis=1), draws.sum(axis=1) + draws.sum(axis=0), wins.sum(axis=0)
    return np.array(record[: 2 + with_losses], table.dtype)


def points_for(record: Values, win: int, draw: int, loss: int) -> Ints:
    """The record needs losses only if they earn something."""
    points: Ints = (record * np.array([win, draw, loss], np.int32)[: len(record), None, None]).sum(0, np.int32)
    return points


def tally_goals(totals: Values, home: Sides, away: Sides, goals: Ints, level: Ints, at_home: bool, net: bool) -> None:
    """Add the goals against teams on the same level, or all if `level` has one row.

    They are away goals only unless `at_home`, less those conceded if `net`.
    """
    counted = (goals - net * goals[::-1]).astype(totals.dtype)
    counted[0] *= at_home
    if len(level) > 1:
        counted *= level[at(home, level.shape[1])] == level[at(away, level.shape[1])]
    totals += tally(home, away, counted, len(totals))


def total_scores(goals: Ints, played: Bytes) -> tuple[Ints, Longs]:
    """Each season's draws and goals, in the matches that are `played`: [match] or [match, season]."""
    draws = ((goals[0] == goals[1]) * by_season(played)).sum(axis=0, dtype=np.int32)
    return draws, (goals * by_season(played)).sum(axis=(0, 1), dtype=np.int64)


def count_flagged(counts: Ints, flags: Bytes, home: Sides, away: Sides, played: Bytes) -> None:
    """Add to counts[0] the matches played in which one team has the flag, and to counts[1] those in which both do."""
    host, guest = (flags[at(side, flags.shape[1])] * by_season(played) for side in (home, away))
    counts += np.sum([host ^ guest, host & guest], axis=1, dtype=np.int32)


def tally(home: Sides, away: Sides, values: Values, teams: int) -> Values:
    """Add up values [side, match, season] by team."""
    totals = np.zeros((teams, values.shape[2]), values.dtype)
    for side, own in zip((home, away), values, strict=True):
        np.add.at(totals, at(side, values.shape[2]), own)
    return totals


def worth_of(goals: Ints, win: int, draw: int, loss: int) -> Ints:
    return np.select([goals > goals[::-1], goals == goals[::-1]], [win, draw], loss).astype(np.int32)


def tally_points(home: Sides, away: Sides, goals: Ints, level: Ints, win: int, draw: int, loss: int) -> Ints:
    """Points against teams on the same level, without a cross table."""
    counts = level[at(home, level.shape[1])] == level[at(away, level.shape[1])]
    return tally(home, away, worth_of(goals, win, draw, loss) * counts, len(level))


def tally_opponents(home: Sides, away: Sides, goals: Ints, values: Longs, win: int, draw: int, loss: int) -> Longs:
    """The opponents' values [team, season], each times the weight of the team's result against it."""
    opponents = np.array([values[at(side, values.shape[1])] for side in (away, home)])
    return tally(home, away, worth_of(goals, win, draw, loss) * opponents, len(values))


def rank(key: Floats) -> Ints:
    """How many teams have a higher key."""
    places: Ints = (key[:, None] > key).sum(axis=0, dtype=np.int32)
    return places


def refine(level: Ints, key: Key) -> Ints:
    """A team's level is how many teams are ahead of it. Part the teams on one level by a key, highest first.

    The top level keeps its number, so these may be only some of a table's teams.
    """
    ahead = (level[:, None] < level) | ((level[:, None] == level) & (key[:, None] > key))
    finer: Ints = level.min(axis=0) + ahead.sum(axis=0, dtype=np.int32)
    return finer


def refine_by_number(level: Ints) -> Ints:
    """Places in a whole table of up to 128 teams, with those on one level in the order of their numbers."""
    return refine(level, -np.arange(len(level), dtype=np.int32)[:, None])


def is_settled(level: Ints) -> bool:
    """Whether no two teams are level in any season: a tie lowers the sum of the levels."""
    return bool((level.sum(axis=0) >= len(level) * (len(level) - 1) // 2).all())


def discordant_pairs(one: Ints | Floats, other: Ints | Floats) -> Ints:
    """For each season, how many pairs of teams the two put in opposite orders."""
    i, j = np.tril_indices(len(one), -1)
    pairs: Ints = ((one[i] > one[j]) != (other[i] > other[j])).sum(axis=0, dtype=np.int32)
    return pairs


def disagreement(one: Ints, other: Ints) -> Ints:
    """Of two sets of places: [their discordant pairs, their distance, or one's leader's other place; season]."""
    return np.array([discordant_pairs(one, other), abs(one - other).sum(0), (other * (one == 0)).sum(0)], np.int32)


def add_in_turn(sums: Longs, first: int, values: Longs) -> None:
    """Deal each row's values out to its sums, in a circle, as if `first` had been dealt before."""
    np.add.at(sums.T, (first + np.arange(values.shape[1])) % sums.shape[1], values.T)


def settle_points(bounds: Ints, home: Sides, away: Sides, goals: Ints, to_win: int, to_draw: int) -> None:
    """Narrow `bounds[fewest or most, team, season]` by some results. The points are those over a loss."""
    for side, earned in zip((home, away), worth_of(goals, to_win, to_draw, 0), strict=True):
        np.add.at(bounds[0], at(side, bounds.shape[2]), earned)
        np.add.at(bounds[1], at(side, bounds.shape[2]), earned - to_win)


def sure_above(level: Ints, least: Ints, most: Ints) -> Bytes:
    """[i, j, season]: 1 if i is on a higher level than j, or on the same and out of its reach."""
    above: Bytes = ((level[:, None] < level) | ((level[:, None] == level) & (least[:, None] > most))).view(np.uint8)
    return above


def reach(above: Bytes) -> Bytes:
    """[best or worst place, team, season]"""
    return np.array([above.sum(axis=0), len(above) - 1 - above.sum(axis=1)], np.uint8)


def between_lines(places: Bytes, lines: Bytes) -> Bytes:
    """[team, season]: 1 if no line lies between its best and its worst place."""
    found: Bytes = np.equal(*np.searchsorted(lines, places, "right")).view(np.uint8)
    return found


def through_stage(above: Bytes, places: Bytes, groups: Ints, carried: Ints) -> tuple[Bytes, Ints]:
    """Carry what is certain, and the bounds on points, through a stage that has not begun.

    `places` are from `reach`, and `groups` from `group_rows`. `carried` are the bounds that teams would bring into
    each group, or into all of them.
    """
    (best, worst), brought = places, np.broadcast_to(carried, (len(groups), *carried.shape[1:]))
    top_group, bottom_group = (np.searchsorted(groups[:, 1], place, "right") for place in (best, worst))
    sure, reached = (above > 0) | (bottom_group[:, None] <= top_group), []
    for (start, stop, ranking, all_lost, all_won), (low, high) in zip(groups, brought, strict=True):
        may_join, low, high = (best < stop) & (worst >= start), low + all_lost, high + all_won
        holds = low[:, None] > high if ranking == BY_POINTS else (above > 0) & (ranking == AS_THEY_STAND)
        sure &= holds | ~(may_join[:, None] & may_join)
        reached.append(np.where(may_join, [low, -high], np.iinfo(np.int32).max))
    fewest, less_most = np.min(reached, axis=0)
    return sure.view(np.uint8), np.array([fewest, -less_most], np.int32)
