"""A sweep's tables, cut down to what one page can hold."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter

import duckdb
import polars as pl

from leaguesweep.analysis.connections import quoted
from leaguesweep.analysis.estimates import degrees_of_freedom
from leaguesweep.analysis.queries import SETTING_KEYS, assumed_count, script
from leaguesweep.analysis.report.blocks import Row, Text
from leaguesweep.analysis.report.cards import Card
from leaguesweep.analysis.wording import prize_notes
from leaguesweep.engine.metrics import Metric
from leaguesweep.engine.models.strengths import Drawn
from leaguesweep.engine.models.world import World
from leaguesweep.sweeps.cells import Sweep
from leaguesweep.sweeps.store.manifest import Manifest

MAX_FAMILIES, MAX_SETTINGS, MAX_ESTIMATES = 32, 800, 60_000
MAX_FORMATS = 40  # in a table
MAX_LINES = 16  # in a chart
AVERAGE = "average"
VIEW = "family", "strength"


def groups(frame: pl.DataFrame, *keys: str) -> Iterator[tuple[dict[str, object], pl.DataFrame]]:
    for values, rows in frame.group_by(keys, maintain_order=True):
        yield dict(zip(keys, values, strict=True)), rows


def rows_of(frame: pl.DataFrame, most: int | None = None) -> list[Row]:
    return list(frame[:most].iter_rows(named=True))


def cards_of(sweep: Sweep) -> dict[tuple[str, int], Card]:
    titles = {name: table.title for name, table in sweep.file.formats.items() if table.title != name}
    return {key: Card(format, titles.get(format.name) or "") for key, format in sweep.formats.items()}


def row_groups(frame: pl.DataFrame, *keys: str) -> Iterator[tuple[Row, list[Row]]]:
    """As `groups`, but far quicker where they are many."""
    together = frame.with_row_index("first_row").sort(pl.min("first_row").over(keys), maintain_order=True)
    for _, rows in groupby(together.drop("first_row").iter_rows(named=True), itemgetter(*keys)):
        some = list[Row](rows)
        yield {key: some[0][key] for key in keys}, some


@dataclass(frozen=True)
class Findings:
    """A *view* is a family and a `strength`: one setting's alpha and sigma in words, or the average over them."""

    database: duckdb.DuckDBPyConnection
    manifest: Manifest

    def query(self, sql: str, **parameters: object) -> pl.DataFrame:
        return pl.DataFrame(self.database.sql(sql, params=parameters or None).pl())

    @cached_property
    def about(self) -> Row:
        return self.query("FROM about").row(0, named=True)

    @cached_property
    def metrics(self) -> list[Metric]:
        return list(self.manifest.sweep.recording.metrics.values())

    def metric(self, name: object) -> Metric:
        return self.manifest.sweep.recording.metrics[str(name)]

    @cached_property
    def setting_keys(self) -> list[str]:
        return [*SETTING_KEYS, *self.manifest.sweep.own_keys]

    @cached_property
    def every_setting(self) -> pl.DataFrame:
        """The usual one first. `scoring` numbers the families that differ in points only, `sizing` in size only."""

        def listed(*ignored: str) -> str:
            return ", ".join(quoted(key) for key in self.setting_keys if key not in ignored)

        def numbered(*ignored: str) -> str:
            return f"dense_rank() OVER (ORDER BY {listed('alpha', 'sigma', *ignored)})"

        return self.query(f"""
            SELECT family, setting, {listed()}, count(*) AS formats, bool_and(complete) AS finished,
                {numbered("win_points")} AS scoring, {numbered("teams", "shared")} AS sizing
            FROM cells GROUP BY family, setting, {listed()}
            ORDER BY NOT bool_or(finished) OVER (PARTITION BY family), abs(win_points - 3),
                abs(teams - {World.teams}), {assumed_count()}, abs(seeding - {Drawn.usual_seeding}) NULLS FIRST,
                family, NOT finished, abs(1 / alpha - 1 / {World.alpha}), abs(sigma - {Drawn.sigma})
        """)

    @cached_property
    def settings(self) -> pl.DataFrame:
        settings = self.every_setting
        families = settings["family"].unique(maintain_order=True).head(MAX_FAMILIES)
        settings = settings.filter(pl.col("family").is_in(families.implode()))
        # Every family keeps its most usual settings.
        by_turn = settings.with_row_index().sort(pl.col("setting").cum_count().over("family"), "index")
        size = pl.col("formats").clip(upper_bound=MAX_LINES).cum_sum() * len(self.metrics)
        shown = by_turn.filter(size <= MAX_ESTIMATES).head(MAX_SETTINGS).sort("index").drop("index")
        words = (f"sigma {sigma:.10g}, alpha {alpha:.10g}" for sigma, alpha in shown.select("sigma", "alpha").rows())
        return shown.with_columns(strength=pl.Series(words, dtype=pl.String))

    @cached_property
    def views(self) -> pl.DataFrame:
        """The usual one first. An average borrows the keys of its family's usual setting, and counts its `settings`."""
        counts = self.averages.group_by("family").agg(pl.max("settings").cast(pl.Int32)).filter(pl.col("settings") > 1)
        usual = self.settings.unique("family", keep="first", maintain_order=True)
        averaged = usual.join(counts, on="family", maintain_order="left").with_columns(strength=pl.lit(AVERAGE))
        views = pl.concat([averaged, self.settings.with_columns(settings=1)])
        order = usual.select("family").with_row_index("order")
        return views.join(order, on="family", maintain_order="left").sort("order", maintain_order=True).drop("order")

    def in_views(self, averaged: pl.DataFrame, single: pl.DataFrame) -> pl.DataFrame:
        """Rows by family and rows by setting, as one table by view."""
        keys = ["strength", "scoring", "sizing", "teams", "alpha", "sigma", "settings"]
        views = self.views.select("family", "setting", *keys)
        averaged, single = (rows.drop(keys, strict=False) for rows in (averaged, single.drop("family", strict=False)))
        by_family = averaged.join(views.filter(strength=AVERAGE).drop("setting"), on="family", maintain_order="left")
        by_setting = single.join(views.filter(pl.col("strength") != AVERAGE), on="setting", maintain_order="left")
        return pl.concat([by_family, by_setting.select(by_family.columns)], how="vertical_relaxed")

    def table(self, name: str, where: str = "true") -> pl.DataFrame:
        """Its rows for the settings, or else the families, on the page, with `scoring` and `sizing`."""
        key = "setting" if "setting" in self.database.table(name).columns else "family"
        shown = self.settings.select(key, "scoring", "sizing").unique(key)
        numbers = ", ".join(map(str, [0, *shown[key]]))
        rows = self.query(f"FROM {name} WHERE {key} IN ({numbers}) AND {where}")
        return rows.join(shown, on=key, maintain_order="left")

    @cached_property
    def prizes(self) -> pl.DataFrame:
        columns = "family, format, top_places, bottom_places, prize_places"
        return self.query(f"SELECT {columns} FROM grid WHERE named GROUP BY ALL ORDER BY min(position)")

    def prize_notes(self, family: Row) -> list[Text]:
        return [Text(note, family, "note") for note in prize_notes(rows_of(self.prizes.filter(**family)))]

    @cached_property
    def averages(self) -> pl.DataFrame:
        return self.table("averages")

    @cached_property
    def contrasts(self) -> pl.DataFrame:
        return self.table("contrasts")

    def contrasts_in_views(self, kind: str) -> pl.DataFrame:
        averaged = self.contrasts.filter(kind=kind)
        settings = self.settings["setting"].to_list() if len(averaged) else []
        single = self.query(script("setting_contrasts", self.manifest.sweep), kind=kind, settings=settings or [0])
        keys, gap, reach = (
            ["family", "format", "versus", "versus_family", "metric"],
            *map(pl.col, ("difference", "reach")),
        )
        single = averaged.drop("difference", "se").join(single, on=keys, maintain_order="left")
        return self.in_views(averaged, single.with_columns(low=gap - reach, high=gap + reach))

    @cached_property
    def standings(self) -> pl.DataFrame:
        """Each view's formats on each metric, best first. Of very many, those that lead on some metric.

        `front` marks those that none with as few rounds beats.
        """
        columns = "metric", "format", "rounds", "matches", "mean", "se", "low", "high"
        named = self.table("estimates", "cell IN (SELECT cell FROM grid WHERE named)")
        rows = self.in_views(self.averages.select("family", *columns), named.select("setting", *columns))
        signs = {metric.name: metric.sign for metric in self.metrics}
        rows = rows.with_columns(merit=pl.col("mean") * pl.col("metric").replace_strict(signs, default=1))
        rows, rivals = rows.sort("merit", "matches", descending=[True, False], maintain_order=True), [*VIEW, "metric"]
        rows = rows.with_columns(
            place=pl.int_range(pl.len()).over(rivals),
            formats=pl.len().over(rivals),
            front=(pl.col("rounds") == pl.col("rounds").cum_min()).over(rivals)
            & (pl.col("merit") == pl.max("merit").over(*rivals, "rounds")),
        )
        room = pl.when(metric="kendall_tau").then(MAX_FORMATS).otherwise(MAX_LINES)
        return (
            rows.filter(((pl.col("place") < room) | pl.col("front")).any().over(*VIEW, "format"))
            .sort(*rivals, "place")
            .drop("merit")
        )

    @cached_property
    def leads(self) -> pl.DataFrame:
        """As the table `answers`, in each view that has finished."""
        finished, file = self.settings.filter("finished")["setting"].to_list(), self.manifest.sweep.file
        keys = {"settings": finished or [0], "df": degrees_of_freedom(file.seasons)}
        single = self.query(script("leads", self.manifest.sweep), **keys)
        return self.in_views(self.table("answers").select("family", *single.columns[1:]), single)

    @cached_property
    def cards(self) -> dict[tuple[str, int], Card]:
        """By the format's name and the teams."""
        return cards_of(self.manifest.sweep)
