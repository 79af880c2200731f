"""A sweep's tables, cut down to what one page can hold."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import duckdb
import polars as pl

from leaguesweep.analysis.connections import quoted
from leaguesweep.analysis.queries import SETTING_KEYS, assumed_count
from leaguesweep.analysis.report.blocks import Row, Text
from leaguesweep.analysis.wording import prize_notes
from leaguesweep.engine.metrics import Metric
from leaguesweep.engine.models.strengths import Drawn
from leaguesweep.engine.models.world import World
from leaguesweep.sweeps.store.manifest import Manifest

MAX_FAMILIES, MAX_SETTINGS, MAX_ESTIMATES = 32, 800, 60_000
MAX_FORMATS = 40  # in a table
MAX_LINES = 16  # in a chart


def groups(frame: pl.DataFrame, *keys: str) -> Iterator[tuple[dict[str, object], pl.DataFrame]]:
    for values, rows in frame.group_by(keys, maintain_order=True):
        yield dict(zip(keys, values, strict=True)), rows


def rows_of(frame: pl.DataFrame, most: int | None = None) -> list[Row]:
    return list(frame[:most].iter_rows(named=True))


@dataclass(frozen=True)
class Findings:
    database: duckdb.DuckDBPyConnection
    manifest: Manifest

    def query(self, sql: str) -> pl.DataFrame:
        return pl.DataFrame(self.database.sql(sql).pl())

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
        return by_turn.filter(size <= MAX_ESTIMATES).head(MAX_SETTINGS).sort("index").drop("index")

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

    @cached_property
    def estimates(self) -> pl.DataFrame:
        """Of each setting's best formats."""
        best = f"FROM cells QUALIFY row_number() OVER (PARTITION BY setting ORDER BY kendall_tau DESC) <= {MAX_LINES}"
        return self.table("estimates", f"cell IN (SELECT cell FROM ({best}))")
