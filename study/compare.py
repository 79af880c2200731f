"""Compare a few formats in one process, without Ray and without files."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import polars as pl
import pyarrow as pa

from leaguesweep.analysis.comparison_tables import ComparisonTables
from leaguesweep.analysis.queries import setting_keys_of
from leaguesweep.analysis.report.blocks import Report
from leaguesweep.analysis.wording import cell_notes, compares_scoring
from leaguesweep.engine.kernels import Engine
from leaguesweep.engine.kernels.stream import STREAM_VERSION
from leaguesweep.engine.metrics import Metric
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import (
    ClubsLike,
    FormatLike,
    Metrics,
    Models,
    Names,
    Numbers,
    Shapes,
    SweepLike,
    Wholes,
    from_here,
)
from leaguesweep.study.display import Charted, Displayed
from leaguesweep.study.execution import check_options
from leaguesweep.study.sweep_arguments import sweep_from
from leaguesweep.sweeps.cells import Sweep
from leaguesweep.sweeps.executors import Progress, Threads, as_they_are, play
from leaguesweep.sweeps.store.manifest import Manifest
from leaguesweep.sweeps.tasks import whole_work

# What a league's sweep file may say about how it is run, which is not about the league.
NOT_THE_LEAGUE = ("precision", "precision_of", "search", "keep_seasons", "baseline", "round_robins")

log = logging.getLogger(__name__)


def club_tables(sweep: Sweep, rows: list[pa.Table]) -> list[pl.DataFrame]:
    """Their chances, places and groups."""
    if not sweep.file.clubs:
        return [pl.DataFrame()] * 3
    from leaguesweep.analysis.tables import in_memory, name_own_keys  # DuckDB is slow to import

    with in_memory(sweep, rows) as database:
        name_own_keys(database, sweep)
        return [database.table(f"club_{name}").pl() for name in ("chances", "places", "groups")]


@dataclass(frozen=True, repr=False)
class Comparison(Displayed, Charted):
    """Formats played on the same teams and luck.

    Attributes:
        cells: Each format in each setting, with each metric and its `_se`.
        differences: Every pair of formats in a setting, on each metric, with its 95% interval.
        gaps: Each cell less the status quo among its `peers`, the cells that play the same clubs.
        club_chances: For named clubs, each one's chance of the title, a top place and relegation, its expected
            points and home matches, and its meetings with the `rival`.
        club_places: Each one's chance of each place.
        club_groups: Each one's chance of each group that a later stage parts the table into.
        compares_scoring: Whether it sets point systems or goal-based tie-breaks against others.
    """

    cells: pl.DataFrame
    differences: pl.DataFrame
    gaps: pl.DataFrame
    club_chances: pl.DataFrame
    club_places: pl.DataFrame
    club_groups: pl.DataFrame
    compares_scoring: bool
    _manifest: Manifest
    _rows: list[pa.Table]

    @property
    def metrics(self) -> Mapping[str, Metric]:
        """Those that were measured, by name."""
        return self._manifest.sweep.recording.metrics

    @property
    def rivals(self) -> tuple[str, ...]:
        """The clubs that `rival_meetings` are with."""
        return self._manifest.sweep.recording.rivals

    @property
    def table(self) -> pl.DataFrame:
        """The cells in the order named, each with its paired `METRIC_difference` from the status quo, `versus`."""
        order = self.gaps.select("cell", "peers", "versus").unique(maintain_order=True)
        table = self.cells.join(order, on="cell", maintain_order="right")
        for name in self.metrics:
            columns = {f"{name}_difference": "difference", f"{name}_difference_se": "se"}
            gaps = self.gaps.filter(metric=name).select("cell", **columns)
            table = table.join(gaps, on="cell", how="left", maintain_order="left")
        return table

    def _tables(self) -> dict[str, pl.DataFrame]:
        table, names, keys = self.table, self.metrics, setting_keys_of(self.cells.columns)
        gaps = {f"{name}{end}": f"{name}_difference{end}" for name in names for end in ("", "_se")}
        from_status_quo = table.filter(pl.col("kendall_tau_difference").is_not_null())
        return {
            "Means": table.select(*keys, "format", "rounds", "matches", "seasons", *gaps),
            "Paired differences": from_status_quo.select(*keys, "format", "versus", **gaps),
            "Each club's chances": self.club_chances,
        }

    def _notes(self) -> list[str]:
        return [*cell_notes(self.cells, self.compares_scoring), *self._manifest.sweep.caveats]

    def _report(self) -> Report:
        from leaguesweep.analysis.rebuild import report_in_memory

        return report_in_memory(self._manifest, self._rows)


@checks_arguments
def compare(
    formats: FormatLike | Iterable[FormatLike],
    *,
    league: SweepLike | None = None,
    model: Models | None = None,
    teams: Wholes | None = None,
    alpha: Numbers | None = None,
    sigma: Numbers | None = None,
    win_points: Numbers | None = None,
    rho: Numbers | None = None,
    intercept: Numbers | None = None,
    home_advantage: Numbers | None = None,
    dependence: Numbers | None = None,
    points_response: Numbers | None = None,
    parameters: Mapping[str, Numbers] | None = None,
    skew: Numbers | None = None,
    strengths: Shapes | None = None,
    idle_attack: Numbers | None = None,
    idle_defence: Numbers | None = None,
    seeding: Numbers | None = None,
    drift_rounds: Wholes | None = None,
    pool: Wholes | None = None,
    shared: Wholes | None = None,
    clubs: ClubsLike | None = None,
    rival: Names | None = None,
    top_places: int | None = None,
    bottom_places: int | None = None,
    prize_places: Wholes | None = None,
    seasons: int | None = None,
    seed: int | None = None,
    metrics: Metrics | None = None,
    workers: int | None = None,
    engine: Engine = "numba",
    progress: Progress | None = None,
) -> Comparison:
    """Play formats on the same teams and luck, and set each against the first, which is the status quo.

    It runs on threads and writes no files. The keywords from `model` to `shared` take one value or several, and
    every combination is played.

    Args:
        formats: Each in the notation, or a preset, a format file, a format table, tables by name, or an `Explanation`.
        league: A `Calibration` or its sweep file, whose settings are played. The other keywords replace its
            keys, but `alpha` picks among those that it was fitted at.
        model: "correlated-poisson" (the default), "poisson", "dixon-coles" or "ordinal". Your own is a function, a
            class or an object, or named like "mine.py:Elo".
        teams: By default the sizes that the formats fix, or else 12.
        alpha: The steadiness of form: 20 by default, and inf for no drift.
        sigma: The spread of the ratings: 0.3 by default.
        win_points: Points for a win: 3 by default.
        rho: The correlation of attack and defence. By default the model's.
        intercept: The log of the away goals, or the ordinal model's margin for a draw. By default the model's.
        home_advantage: By default the model's.
        dependence: Among the lowest scores, in the dixon-coles model: -0.07 by default.
        points_response: How far its teams respond to the points for a win: 0 by default, and 1 as real ones did.
        parameters: Those of your own model, by name, each with one value or several.
        skew: Stretch the strong end of the ratings. At 0.3 their skewness is near 1.
        strengths: A SciPy distribution, as an object or as in "pareto(5)", or your own function of standard normals.
        idle_attack: Added to the attack of a team with nothing at stake. Real seasons give -0.046.
        idle_defence: Likewise to its defence. They give -0.205.
        seeding: How well the list behind pots and seeds correlates with strength: 0.8 by default, 1 for named clubs.
        drift_rounds: The rounds in which a team drifts a season's worth, so that longer seasons drift further.
        pool: Draw this many clubs, and let each league take the strongest.
        shared: How many of the pool's strongest are scored apart. By default those of the smallest league.
        clubs: Named clubs instead of drawn teams: `Ratings`, a clubs file, or a dict of what one would hold.
            They play a new season: `forecast` plays the rest of a real one. A smaller league takes the first of them.
        rival: A named club, or several, with which each club's meetings are counted.
        top_places: How many places lead to Europe. By default a format's own, or 3.
        bottom_places: How many go down. By default a format's own, or 2.
        prize_places: Every place that is worth more than the next.
        seasons: For each cell: 100,000 by default.
        seed: Of the random stream.
        metrics: Those beyond the paper's three, or "all". Your own is a function, or named like "mine.py:upsets".
        workers: How many threads to use, up to three.
        engine: The compiled kernels, or their plain NumPy twins.
        progress: Called with the work done and the work in all.

    Returns:
        The means and the paired differences, each with its Monte Carlo error.

    Raises:
        InputError: An argument cannot be used. The message names it.
    """
    check_options(workers, engine)
    grid = {
        "format": from_here(formats),
        "model": model,
        "teams": teams,
        "alpha": alpha,
        "sigma": sigma,
        "win_points": win_points,
        "rho": rho,
        "intercept": intercept,
        "home_advantage": home_advantage,
        "dependence": dependence,
        "points_response": points_response,
        "parameters": parameters,
        "skew": skew,
        "strengths": strengths,
        "idle_attack": idle_attack,
        "idle_defence": idle_defence,
        "seeding": seeding,
        "drift_rounds": drift_rounds,
        "pool": pool,
        "shared": shared,
        "clubs": from_here(clubs),
    }
    prizes = {"top_places": top_places, "bottom_places": bottom_places, "prize_places": prize_places}
    keys = {"seasons": seasons, "seed": seed, "metrics": metrics, "rival": rival, **prizes}
    sweep = sweep_from(league, {"grid": grid}, NOT_THE_LEAGUE, "league", **keys)
    for note in *sweep.notes, *sweep.caveats:
        log.info(note)

    manifest = Manifest(sweep, engine, STREAM_VERSION, software={})
    rows = list(play(whole_work(sweep), manifest.job, lambda seconds: Threads(workers), as_they_are, progress))
    tables, (chances, places, groups) = ComparisonTables(sweep, rows), club_tables(sweep, rows)
    cells, differences, gaps = tables.cells(), tables.differences(), tables.gaps()
    return Comparison(cells, differences, gaps, chances, places, groups, compares_scoring(sweep), manifest, rows)
