"""Turn the counts of a forecast into each club's chances, with their errors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from leaguesweep.engine.arrays import Doubles, Longs
from leaguesweep.engine.clubs import later_groups
from leaguesweep.engine.formats.points import POINT, Points
from leaguesweep.engine.real.finishes import Finishes, Playing
from leaguesweep.engine.real.stopped import OnPointsAMatch

POINTS_INTERVAL = 0.9


@dataclass(frozen=True, eq=False)
class Chances:
    """Arrays are by club, in the order of `names`."""

    names: tuple[str, ...]
    playing: Playing
    counts: Finishes

    @cached_property
    def seasons(self) -> int:
        return int(self.counts.places[0].sum())

    def error(self, variance: Doubles) -> Doubles:
        error: Doubles = np.sqrt(np.maximum(variance, 0) / self.seasons) * (not self.playing.rest.is_over)
        return error

    def share(self, name: str, times: Longs) -> dict[str, Doubles]:
        """One season's worth is added to the error, so that what never happened is not called impossible."""
        share = times / self.seasons
        return {name: share, f"{name}_se": self.error(share * (1 - share) + 1 / self.seasons)}

    def mean(self, name: str, times: Longs, values: Doubles) -> dict[str, Doubles]:
        mean = times @ values / self.seasons
        return {
            name: mean,
            f"{name}_se": self.error((times * (values - mean[:, None]) ** 2).sum(axis=1) / self.seasons),
        }

    @property
    def points(self) -> dict[str, Doubles]:
        """Now, and at the end. `points_low` and `points_high` hold nine seasons in ten between them."""
        values, below = np.array(self.playing.possible_points) / POINT, self.counts.points.cumsum(axis=1) / self.seasons
        tail = (1 - POINTS_INTERVAL) / 2
        return {
            "points": self.playing.rest.table.points[:, 0] / POINT,
            **self.mean("expected_points", self.counts.points, values),
            "points_low": values[(below > tail).argmax(axis=1)],
            "points_high": values[(below >= 1 - tail).argmax(axis=1)],
        }

    @property
    def if_stopped(self) -> dict[str, Doubles | Longs]:
        """Each club's place on points a match, and its chance to end higher, there or lower by playing on."""
        stopped, places = OnPointsAMatch.of(self.playing.rest.table), self.counts.places
        gain = stopped.places - np.arange(len(places))
        return {
            "points_a_match": stopped.averages[:, 0] / POINT,
            "place_if_stopped": stopped.places[:, 0].astype(np.int64) + 1,
            **self.share("higher", (places * (gain > 0)).sum(axis=1)),
            **self.share("same", (places * (gain == 0)).sum(axis=1)),
            **self.share("lower", (places * (gain < 0)).sum(axis=1)),
        }

    @cached_property
    def clubs(self) -> pl.DataFrame:
        """In the order of their expected places."""
        rest, places, teams = self.playing.rest, self.counts.places, len(self.names)
        prizes, stages = rest.contest.format.prizes, rest.table.history
        relegation = self.share("relegation", places[:, teams - prizes.bottom :].sum(axis=1))
        relegation["relegation_se"] *= bool(prizes.bottom)
        columns = {
            "team": self.names,
            "place": rest.table.places[:, 0] + 1,
            "played": sum(stage.played.league.points(Points(1, 1, 1))[:, 0] for stage in stages),
            **(self.points if rest.contest.format.has_points else {}),
            **self.mean("expected_place", places, np.arange(1.0, teams + 1)),
            **self.share("title", places[:, 0]),
            **self.share("top", places[:, : prizes.top].sum(axis=1)),
            **relegation,
            **(self.if_stopped if self.playing.stopped_places is not None else {}),
            **{name: rows.tolist() for name, rows in self.share("places", places).items()},
        }
        return pl.DataFrame(columns).sort("expected_place", "place")

    @property
    def groups(self) -> pl.DataFrame:
        """A row for each club, and each group that a stage parts the table into."""
        frames = [
            pl.DataFrame({"team": self.names, **self.share("chance", times)}).select(
                "team", pl.lit(stage + 1).alias("stage"), pl.lit(places.start + 1).alias("first_place"),
                pl.lit(places.stop).alias("last_place"), "chance", "chance_se",
            )
            for (stage, places), times in zip(
                later_groups(self.playing.rest.contest.format), self.counts.groups, strict=True
            )
        ]  # fmt: skip
        return pl.concat(frames) if frames else pl.DataFrame()

    @property
    def accuracy(self) -> pl.DataFrame:
        """Kendall's tau with the clubs' true order: after playing on, on stopping, and the paired difference."""
        pairs, (mean, square) = len(self.names) * (len(self.names) - 1) / 2, self.counts.misplaced.T / self.seasons
        return pl.DataFrame(
            {
                "ending": ["play on", "stop now", "difference"],
                "kendall_tau": np.array([1, 1, 0]) - 2 * mean / pairs,
                "kendall_tau_se": 2 / pairs * np.sqrt((square - mean**2) / self.seasons),
            }
        )
