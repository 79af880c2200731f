"""Score each model's forecasts on real seasons."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from leaguesweep.analysis.matches.seasons import RealSeason, usable
from leaguesweep.analysis.ratings.fitting import Method, fit_season, method_of
from leaguesweep.analysis.ratings.forecasts import WalkForward, scores, tune
from leaguesweep.analysis.ratings.likelihoods import LIKELIHOODS
from leaguesweep.analysis.report.backtest_report import SCORE_NAMES, backtest_report, score_rows
from leaguesweep.analysis.report.blocks import Report
from leaguesweep.analysis.report.page import render
from leaguesweep.engine.arrays import let_malloc_keep_large_blocks
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.models.match_models import MODELS
from leaguesweep.engine.words import listing
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import Source
from leaguesweep.study.display import Charted, Displayed
from leaguesweep.study.selection import ResultsSources, Selection, listed
from leaguesweep.study.user_files import write_page
from leaguesweep.sweeps.cores import usable_cores
from leaguesweep.sweeps.executors import Progress
from leaguesweep.sweeps.overlap import overlapped

RHOS = (0.1, 0.25, 0.45, 0.6, 0.75, 0.9, 0.99)
THREADS_FROM_TEAMS = 48  # smaller fits spend their time in Python
SCORES = ("logloss", "accuracy", "rps", "brier", "logloss_gap")

BLAS_SETTING = threading.Lock()  # it is the whole process's

log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class Backtest(Displayed, Charted):
    """Walk-forward scores. `by_rho` and `ratings` are empty unless several seasons were tested.

    Attributes:
        models: A row for each model, and for the bookmakers where there are odds. `logloss_gap` is its log-loss
            less the best model's, on the same matches.
        by_rho: The share of seasons in which the correlated model has a lower log-loss than the plain one.
        ratings: Every team's unpenalised attack and defence, centred in its season.
    """

    models: pl.DataFrame
    by_rho: pl.DataFrame
    ratings: pl.DataFrame

    @property
    def correlation(self) -> float | None:
        """Of the unpenalised attack and defence ratings."""
        return float(self.ratings.select(pl.corr("attack", "defence")).item()) if len(self.ratings) else None

    @checks_arguments
    def save_report(self, path: Source, force: bool = False) -> None:
        """Write the plots as a web page. Without `force`, it replaces only an unedited page of its own."""
        write_page(path, render(self._report()), force)

    def _report(self) -> Report:
        if self.by_rho.is_empty():
            raise InputError("a backtest has plots only where it has tested several seasons")
        return backtest_report(self.models, self.by_rho, self.ratings)

    def _tables(self) -> dict[str, pl.DataFrame]:
        scored = pl.DataFrame(score_rows(self.models, SCORE_NAMES), strict=False, infer_schema_length=None)
        return {"Scores": scored, "How often the correlated model beats the plain one": self.by_rho}


def predecessor(season: RealSeason, others: Sequence[RealSeason]) -> RealSeason | None:
    """The latest season that ended before this one began, and has most of its teams."""
    teams = {*season.teams}
    earlier = [
        other for other in others if other.days[-1] < season.days[0] and 2 * len(teams & {*other.teams}) > len(teams)
    ]
    return max(earlier, key=lambda other: other.days[-1], default=None)


def matches_of(season: RealSeason) -> set[tuple[int, ...]]:
    return set(zip(season.days.tolist(), *season.goals.tolist(), strict=True))


def tuning_season(season: RealSeason, offered: Sequence[RealSeason]) -> RealSeason:
    tuner = offered[0] if len(offered) == 1 else predecessor(season, offered)
    if tuner is None:
        raise InputError(f"{offered[0].source}: has no season of this league before {season}. Give --tune-season")
    own = matches_of(season)
    if len(own & matches_of(tuner)) > 0.8 * len(own) and (
        season.days[0] > 1 or np.array_equal(tuner.goals, season.goals)
    ):
        raise InputError(f"{tuner}: holds the matches that are being scored. Tune on another season")
    return tuner


def tuning_pairs(
    seasons: Sequence[RealSeason], offered: Sequence[RealSeason], paper: bool
) -> list[tuple[RealSeason, RealSeason | None]]:
    if offered:
        return [(season, tuning_season(season, offered)) for season in seasons]
    chained = [(season, before) for season in seasons if (before := predecessor(season, seasons))]
    if paper and not chained:
        raise InputError("--paper tunes lambda on an earlier season. Give --tune-on, or --lambda")
    used = {entry for pair in chained for entry in pair}
    if first := [str(before) for _, before in chained if not predecessor(before, seasons)]:
        log.info("Used only to tune lambda for the season after: %s.", listing(first))
    if paper and (alone := [str(season) for season in seasons if season not in used]):
        log.warning("Left out, with no earlier season to tune lambda on: %s.", listing(alone))
    return [*chained, *((season, None) for season in seasons if season not in used and not paper)]


def with_rounds_to_forecast(season: RealSeason, method: Method) -> RealSeason:
    WalkForward.of(season, method)
    return season


def walks_forward(season: RealSeason, settings: Sequence[tuple[Method, float | None]]) -> list[pl.DataFrame]:
    """The scores of each method, with its lambda, on each tested match."""

    def scored(setting: tuple[Method, float | None]) -> pl.DataFrame:
        let_malloc_keep_large_blocks()
        method, lambda_ = setting
        walk = WalkForward.of(season, method)
        keys = {"model": method.model, "rho": float(method.rho), "lambda": lambda_, "match": walk.tested}
        return pl.DataFrame({**keys, **scores(walk.forecast(lambda_), walk.outcomes)})

    if len(season.teams) < THREADS_FROM_TEAMS:
        return [*map(scored, settings)]
    with BLAS_SETTING, threadpool_limits(1):  # or BLAS's own threads would compete with ours
        return [*overlapped(scored, settings[::-1], usable_cores())][::-1]  # the slowest first


def free_ratings(seasons: Sequence[RealSeason]) -> pl.DataFrame:
    frames = [pl.DataFrame()]
    for season in seasons:
        try:
            attack, defence = fit_season(season, Method("poisson"), 0).ratings
        except InputError:
            log.warning("%s: left out of the correlation, since its ratings need a penalty.", season)
            continue
        frames.append(
            pl.DataFrame({"season": season.label, "team": season.teams, "attack": attack, "defence": defence})
        )
    return pl.concat(frames, how="diagonal")


@checks_arguments
def backtest(
    sources: ResultsSources,
    *,
    tune_on: ResultsSources | None = None,
    tune_season: str | int | None = None,
    lambda_: float | None = None,
    rho: float | None = None,
    paper: bool = False,
    selection: Selection = Selection(),
    progress: Progress | None = None,
) -> Backtest:
    """Walk forward through real seasons, and score each model's forecasts and the bookmakers'.

    Unless `lambda_` is given, it is tuned on `tune_on`, or on the season before among `sources`, or else before
    each round on the matches so far: never on the matches being scored.

    Args:
        sources: Results files, their URLs, or polars, pandas or Arrow tables. Each may hold many seasons.
        tune_on: A file with the season to tune lambda on.
        tune_season: That season. By default the one before the tested one.
        lambda_: The penalty on the ratings.
        rho: The prior correlation of attack and defence. By default 0.45.
        paper: Follow Lasek and Gagolewski's code: no free intercept, their rounds and their tuning.
        selection: Which seasons and league of the files to take.
        progress: Called with the seasons done and the seasons in all.

    Returns:
        The scores, each with its standard error.

    Raises:
        InputError: A file cannot be read, or has too few matches.
    """
    correlated = method_of("correlated-poisson", rho, paper, lambda_)
    tuners = [] if tune_on is None else listed(tune_on)
    if lambda_ is not None and (tuners or tune_season):
        raise InputError("give --lambda, or a season to tune it on, but not both")
    files = listed(sources)
    seasons = usable(partial(with_rounds_to_forecast, season, correlated) for season in selection.read(files))
    offered = replace(selection, season=tune_season).read(tuners or files) if tuners or tune_season else []
    pairs = tuning_pairs(seasons, offered, paper) if lambda_ is None else [(season, None) for season in seasons]
    methods = {
        name: Method(name, correlated.rho if "rho" in MODELS[name].settable else 0, paper) for name in LIKELIHOODS
    }
    rhos = sorted({*RHOS, correlated.rho}) if len(pairs) > 1 else [correlated.rho]
    every_method = dict.fromkeys([*methods.values(), *(replace(correlated, rho=value) for value in rhos)])
    tuned, frames = cache(tune), list[pl.DataFrame]()
    for number, (season, tuner) in enumerate(pairs):
        if progress:
            progress(number, len(pairs))
        settings = [(method, tuned(tuner, method) if tuner else lambda_) for method in every_method]
        frames += (frame.with_columns(season=pl.lit(number, pl.Int64)) for frame in walks_forward(season, settings))
        tested = frames[-1]["match"].to_numpy()
        priced = tested[~np.isnan(season.chances[tested, 0])]
        if len(priced):
            frames.append(
                pl.DataFrame(
                    {
                        "season": number,
                        "model": "bookmakers",
                        "match": priced,
                        **scores(season.chances[priced], season.outcomes[priced]),
                    }
                )
            )

    scored = pl.concat(frames, how="diagonal_relaxed")
    is_correlated = pl.col("model") == correlated.model
    usual = scored.filter(~is_correlated | (pl.col("rho") == correlated.rho))
    best = (
        usual.filter(pl.col("model") != "bookmakers").group_by("model").agg(pl.mean("logloss")).sort("logloss", "model")
    )
    least = usual.filter(model=best["model"][0]).select("season", "match", least="logloss")
    models = (
        usual.join(least, on=["season", "match"], maintain_order="left")
        .with_columns(logloss_gap=pl.col("logloss") - pl.col("least"))
        .group_by("model")
        .agg(
            pl.col("lambda").cast(pl.Float64).median(),
            pl.col("season").n_unique().alias("seasons"),
            pl.len().alias("matches"),
            *(
                column
                for name in SCORES
                for column in (pl.mean(name), (pl.std(name) / pl.len().sqrt()).alias(f"{name}_se"))
            ),
        )
    )
    models = models.sort(pl.col("model").cast(pl.Enum([*methods, "bookmakers"])))
    if models["matches"].n_unique() > 1:
        log.warning("Some matches have no odds, so the bookmakers are scored on fewer than the models.")
    if len(pairs) == 1:
        return Backtest(models, pl.DataFrame(), pl.DataFrame())

    losses = scored.group_by("season", "model", "rho").agg(pl.mean("logloss"))
    plain = losses.filter(model="poisson").select("season", plain="logloss")
    wins = losses.filter(is_correlated).join(plain, on="season").with_columns(won=pl.col("logloss") < pl.col("plain"))
    by_rho = wins.group_by("rho").agg(seasons=pl.len(), share=pl.mean("won"), share_se=pl.std("won") / pl.len().sqrt())
    return Backtest(models, by_rho.sort("rho"), free_ratings(seasons))
