"""Set real seasons beside those of a calibrated league, on figures that anyone can read off a table."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from leaguesweep.analysis.ratings.finished import FinishedSeason
from leaguesweep.analysis.ratings.moment_matching import calibrated_world
from leaguesweep.engine.arrays import Doubles, Flags
from leaguesweep.engine.formats.format import Contest
from leaguesweep.engine.formats.points import POINT
from leaguesweep.engine.kernels import kernels_of
from leaguesweep.engine.models.world import World
from leaguesweep.engine.seasons import play_seasons
from leaguesweep.engine.standings import Standings

FIGURES = (
    "draws, %",
    "goals a match",
    "home wins, %",
    "spread of points",
    "champion's points",
    "champion's margin",
    "title open in the last round, %",
)
SIMULATED_SEASONS, SAMPLES = 8192, 10_000
FIRST_SEASON = 1 << 20  # beyond those that the league was fitted on


def is_open_to_the_end(table: Standings, contenders: Flags) -> Flags:
    """Whether a rival could still reach the leader's points, before each team's last match."""
    matches, worth, last = table.played.league, table.scoring, np.zeros_like(table.points)
    earned = np.array([worth.loss, worth.draw, worth.win])[np.sign(matches.goals - matches.goals[::-1]) + 1]
    # Of a team's matches, the last is written last.
    last[np.stack(matches.sides, axis=1), np.arange(last.shape[1])] = earned.swapaxes(0, 1)
    second, first = np.sort(np.where(contenders, table.points - last, -np.inf), axis=0)[-2:]
    is_open: Flags = second + worth.win >= first + worth.loss
    return is_open


def figures_of(final: Standings) -> Doubles:
    """[figure, season], of the matches for points and the last table that has them."""
    tables = [table for table in final.history if table.stage.is_for_points]
    home, away = np.concatenate([table.played.league.goals for table in tables], axis=1)
    last, points = tables[-1], tables[-1].points / POINT
    champion, runner_up = np.take_along_axis(points, last.order[:2], axis=0)
    level = last.played.level
    is_open = is_open_to_the_end(last, level == np.take_along_axis(level, last.order[:1], axis=0))
    by_match = np.mean([100 * (home == away), home + away, 100 * (home > away)], axis=1)
    return np.array([*by_match, points.std(axis=0), champion, champion - runner_up, 100 * is_open])


def simulated_figures(world: World, contest: Contest, seed: int) -> Doubles:
    blocks: list[Doubles] = []
    play_seasons(
        kernels_of("numba"),
        [(world, [contest])],
        seed,
        range(FIRST_SEASON, FIRST_SEASON + SIMULATED_SEASONS),
        lambda league, number, block, seasons: blocks.append(figures_of(seasons.table)[:, : len(block)]),
    )
    return np.hstack(blocks)


def resemblance(
    seasons: Sequence[FinishedSeason], setting: Mapping[str, float], pool: int | None, seed: int
) -> pl.DataFrame:
    """Each figure's mean. That of as many simulated seasons lies from `low` to `high` 95 times in 100."""
    if not seasons:
        return pl.DataFrame()
    sizes, random = {own.contest: len(own.season.teams) for own in seasons}, np.random.default_rng(seed)
    played = {
        contest: simulated_figures(calibrated_world(setting, teams, pool), contest, seed)
        for contest, teams in sizes.items()
    }
    alike = np.mean([played[own.contest] for own in seasons], axis=0)
    samples = sum(played[own.contest][:, random.integers(SIMULATED_SEASONS, size=SAMPLES)] for own in seasons)
    low, high = np.quantile(np.divide(samples, len(seasons)), [0.025, 0.975], axis=1)
    real = np.mean([figures_of(own.table)[:, 0] for own in seasons], axis=0)
    return pl.DataFrame(
        {
            "figure": FIGURES,
            "real": real,
            "simulated": alike.mean(axis=1),
            "simulated_se": alike.std(axis=1) / SIMULATED_SEASONS**0.5,
            "low": low,
            "high": high,
            "inside": (low - 1e-9 <= real) & (real <= high + 1e-9),
        }
    )
