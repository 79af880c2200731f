"""The generators against their known answers, and the samplers against SciPy on 100 million draws."""

import numba
import numpy as np
import pytest
from scipy import stats

from leaguesweep.engine.kernels import compiled as kernels
from leaguesweep.engine.kernels import twins
from leaguesweep.engine.kernels.goals import MANY, any_goals
from leaguesweep.engine.kernels.stream import MAX_GOALS
from leaguesweep.engine.models.distributions import TABLE_STEPS_A_UNIT
from leaguesweep.engine.models.teams import drift_table
from support.seasons import assert_fits

TEAMS, SEASONS, BLOCKS = 100, 10_016, 100
TAILS = 10.0 ** np.arange(-7, -2.4, 0.5)
EDGES = np.concatenate([[0], TAILS, np.arange(1, 200) / 200, 1 - TAILS[::-1], [1]])


def draws(blocks=BLOCKS):
    """Two independent normals and a uniform, from the second draw of each stream on."""
    states = kernels.open_streams(2018, 0, 0, TEAMS, SEASONS)
    for _ in range(blocks):
        yield kernels.draw(states, np.float32([0, 1]))


def assert_follows(distribution, samples):
    edges = distribution.ppf(EDGES[1:-1]).astype(np.float32)
    below = sum(np.append(np.searchsorted(np.sort(sample.ravel()), edges), sample.size) for sample in samples)
    assert below[-1] >= 10**8
    chances = np.diff([0, *distribution.cdf(edges.astype(float)), 1])
    assert_fits(np.diff(below, prepend=0), chances, [slice(3), slice(-3, None)])


@pytest.mark.parametrize(
    ("counter", "seed", "words"),
    [  # Random123's kat_vectors
        ([0] * 4, 0, [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]),
        ([0xFFFFFFFF] * 4, 2**64 - 1, [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]),
        (
            [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344],
            0x299F31D0A4093822,
            [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1],
        ),
    ],
)
def test_philox_gives_its_known_answers(counter, seed, words):
    assert twins.philox(np.uint64(counter)[:, None], seed).ravel().tolist() == words


def test_xoshiro_gives_its_known_answers():
    state = np.uint32([[1], [2], [3], [4]])
    known = [641, 1573767, 3222811527, 3517856514, 836907274, 4247214768, 3867114732, 1355841295]
    assert [twins.xoshiro(state)[0] for _ in known] == known


def test_the_kernels_draw_the_same_words_as_the_twins():
    arguments = 2**63 - 5, 2**32 - 100, 0x1234505, 5, 64
    compiled, plain = kernels.open_streams(*arguments), twins.open_streams(*arguments)
    assert np.array_equal(compiled, plain)
    mix, results = np.float32([0.6, 0.8]), []
    for steps, states in (kernels, compiled), (twins, plain):
        opening = steps.draw(states, mix)
        results.append((opening, *steps.walk(states, mix, opening[2], np.int32([1, 3, 8]), True)))
    assert np.array_equal(compiled, plain)
    assert np.array_equal(results[0][2], results[1][2])
    for own, twin, steps_summed in zip(*results, (1, 1, 1, 14), strict=True):
        np.testing.assert_allclose(own, twin, atol=3e-6 * steps_summed)


@pytest.mark.parametrize(("which", "distribution"), [(0, stats.norm), (1, stats.norm), (2, stats.uniform)])
def test_normals_and_uniforms(which, distribution):
    assert_follows(distribution, (draw[which] for draw in draws()))


def test_draws_are_independent_of_their_neighbours():
    (x, y, u), (later, _, _) = ([values.astype(float) for values in draw] for draw in draws(2))
    series = [
        x,
        y,
        u,
        x * x,
        y * y,
        later,
        np.roll(x, 1, axis=0),
        np.roll(x, 1, axis=1),
        np.roll(u, 1, axis=1),
    ]
    correlations = np.corrcoef([values.ravel() for values in series])[np.triu_indices(len(series), 1)]
    assert np.abs(correlations).max() < 5 / x.size**0.5 * 5**0.5 / 2  # x against x * x has the widest spread


@pytest.mark.parametrize("alpha", [0.5, 2.0, 20.0])
def test_season_drift_is_inverse_gamma(alpha):
    table = drift_table(alpha)
    assert_follows(
        stats.invgamma(alpha),
        (kernels.interpolate(table, x, float(TABLE_STEPS_A_UNIT)) for x, _, _ in draws()),
    )


def goals_at(log_rates, uniforms, steps=kernels):
    """Every team plays once. Even teams are at home, with the first log rate."""
    teams, seasons = uniforms.shape
    start = np.zeros((2, teams, seasons), np.float32)
    start[0, ::2], start[0, 1::2] = log_rates
    sides = np.arange(teams, dtype=np.uint8).reshape(-1, 2).T.copy()
    still = start[1], np.zeros((1, 2, teams, seasons), np.float32)
    return steps.play_poisson(start, *still, uniforms[None], 0.0, 0.0, 0.0, np.zeros(teams // 2, np.int32), *sides)


@pytest.mark.parametrize(("rate", "blocks"), [(0.02, 100), (1.5, 100), (4.0, 100), (30, 5), (150, 5), (5000, 5)])
def test_goals_are_poisson(rate, blocks):
    exact = stats.poisson(rate)
    low, high = exact.ppf([1e-5 / blocks, 1 - 1e-5 / blocks]).astype(int)
    samples = (goals_at([np.log(rate)] * 2, u).ravel().clip(low, high) - low for _, _, u in draws(blocks))
    counts = sum(np.bincount(sample, minlength=high - low + 1) for sample in samples)
    assert_fits(counts, np.diff([0, *exact.cdf(np.arange(low, high)), 1]), [slice(2), slice(-2, None)])


@pytest.mark.parametrize("steps", [kernels, twins])
@pytest.mark.parametrize("log_rates", [(9, 8), (30, 29.9), (800, 700), (3e30, 1e30), (50, -1e30), (22, 3)])
def test_a_rout_is_never_a_draw(steps, log_rates):
    uniforms = next(draws(1))[2][:2, :320].copy()
    stronger, weaker = goals_at(log_rates, uniforms, steps)
    assert ((weaker >= 0) & (weaker < stronger) & (stronger <= MAX_GOALS)).all()
    weaker, stronger = goals_at(log_rates[::-1], uniforms, steps)
    assert ((weaker >= 0) & (weaker < stronger) & (stronger <= MAX_GOALS)).all()


def test_high_scores_in_lanes_are_those_counted_one_by_one():
    one_by_one = numba.vectorize(lambda log_rate, uniform: any_goals(log_rate, uniform))
    random = np.random.default_rng(0)
    for (low, high), (_, _, uniforms) in zip([(0, 3), (3, 4.5), (4.5, 5), (5, 15)], draws(4), strict=True):
        log_rates = random.uniform(low, high, (2, TEAMS // 2, SEASONS)).astype(np.float32)
        goals, uniforms = goals_at(log_rates, uniforms), np.array([uniforms[::2], uniforms[1::2]])
        many = goals >= MANY
        assert many.mean() > 0.1
        assert np.array_equal(goals[many], one_by_one(log_rates[many].astype(float), uniforms[many].astype(float)))
