"""What `calibrate` gives: a league's estimates, in tables and words, and its own sweep."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import polars as pl
import tomli_w

from leaguesweep.analysis.ratings.calibration import Estimate, LeagueFit
from leaguesweep.engine.models.match_models import DixonColes
from leaguesweep.engine.words import counted, listing
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import Source, StandsForSweep
from leaguesweep.study.display import Displayed
from leaguesweep.study.user_files import write_new

WIDEST_RHO = 1.0
TOO_FEW_IDLE = "too few had nothing at stake in the finished seasons. A league with a split needs --format"


@dataclass(frozen=True, repr=False)
class Calibration(Displayed, StandsForSweep):
    """A real league's parameters. It can stand as a sweep, or as `league` in `compare`.

    Attributes:
        fit: The estimates, and the settings that fit.
        seasons: How many they rest on.
        teams: In the latest of them.
        pool: The clubs that the parameters describe, if more than the league's.
        title_odds: Kendall's tau between the odds and the final table, for each season that has odds.
        has_draws: Whether any real match was drawn.
        resemblance: Each `figure`'s `real` mean beside the `simulated` one, with the 95% interval for as many seasons.
        checked_on: The seasons behind those figures, in words.
        baseline: The keys that make the league's present format the sweep's baseline.
    """

    fit: LeagueFit
    seasons: int
    teams: int
    pool: int | None
    title_odds: pl.DataFrame
    has_draws: bool
    resemblance: pl.DataFrame
    checked_on: str
    baseline: Mapping[str, Any]

    @property
    def estimates(self) -> dict[str, Estimate]:
        """Each parameter's `value`, and its 95% interval from `low` to `high`."""
        return self.fit.estimates

    @property
    def parameters(self) -> pl.DataFrame:
        """The estimates, as a table."""
        rows = [{"parameter": name, **asdict(estimate)} for name, estimate in self.estimates.items()]
        return pl.DataFrame(rows).rename({"value": "estimate"})

    @property
    def caveats(self) -> list[str]:
        """What the results leave open, in sentences."""
        rho, caveats = self.estimates["rho"], [self._resemblance_words, self._alpha_words, self._idle_words]
        if rho.high - rho.low >= WIDEST_RHO:
            caveats.append("The results say little about rho. The sweep takes the values that fit them best.")
        if not self.has_draws:
            caveats.append(
                "No real match was drawn, but simulated ones are. `fit --model ordinal` has no draws either."
            )
        return caveats

    @property
    def _resemblance_words(self) -> str:
        if self.resemblance.is_empty():
            return "No season is finished, as round robins or under --format, so none is set beside simulated ones."
        faults = [
            "{figure} ({real:.3g} in the real seasons, against {low:.3g} to {high:.3g})".format(**row)
            for row in self.resemblance.filter(~pl.col("inside")).iter_rows(named=True)
        ]
        if faults:
            return f"The simulated league is unlike the real one in {listing(faults, len(faults))}."
        return f"The simulated league looks like the real one on all {len(self.resemblance)} figures."

    @property
    def _idle_words(self) -> str:
        if "idle_defence" not in self.estimates:
            return f"Idle teams' play is not estimated: {TOO_FEW_IDLE}."
        more = f"{math.expm1(-(self.estimates['idle_defence'].value or 0)):+.0%}"
        use = "has that effect" if "idle_defence" in self.fit.middle_setting else "leaves that out, unless given --idle"
        return f"Goals against a team with nothing at stake change by {more}. The sweep {use}."

    @property
    def _alpha_words(self) -> str:
        alpha, lowest = self.estimates["alpha"], self.fit.lowest_alpha_tried
        tried = listing(f"{setting['alpha']:g}" for setting in self.fit.settings)
        sweep = f"The sweep has alpha {tried}, with the other parameters fitted again at each."
        if alpha.value is None and alpha.low <= lowest:
            return f"These results say next to nothing about alpha. {sweep}"
        if alpha.value is None:
            return f"The results cannot pin alpha down: it is {alpha.low:.1f} or more. {sweep}"
        beyond = f" {lowest:g} is the lowest tried." if alpha.low <= lowest else ""
        return f"Form changes within seasons: alpha is from {alpha.low:.1f} to {alpha.high:.1f}.{beyond} {sweep}"

    @property
    def sweep(self) -> dict[str, Any]:
        """What the sweep file holds: a grid block for each alpha. `run` takes it as it is."""
        size = {"model": DixonColes.name, "teams": self.teams, **({"pool": self.pool} if self.pool else {})}
        return {**self.baseline, "grid": [{**size, **setting} for setting in self.fit.settings]}

    @checks_arguments
    def save(self, path: Source, force: bool = False) -> None:
        """Write the sweep file. An existing file is replaced only with `force`."""
        intervals = (f"#   {name}: {entry.low:.3f} to {entry.high:.3f}\n" for name, entry in self.estimates.items())
        header = f"# Calibrated on {counted(self.seasons, 'season')}. The 95% intervals:\n{''.join(intervals)}"
        caveats = "".join(f"# {caveat}\n" for caveat in self.caveats)
        advice = "# It runs the paper's nine formats. For others, name this file as `league` in a sweep of your own.\n"
        blocks = "".join(f"\n[[grid]]\n{tomli_w.dumps(block)}" for block in self.sweep["grid"])
        write_new(path, f"{header}{caveats}{advice}{tomli_w.dumps(self.baseline)}{blocks}", force)

    def _as_argument(self) -> dict[str, Any]:
        return self.sweep

    def _tables(self) -> dict[str, pl.DataFrame]:
        return {
            "Estimates and 95% intervals": self.parameters,
            f"Real beside simulated, {self.checked_on}": self.resemblance,
            "Title odds against the final table": self.title_odds,
        }

    def _notes(self) -> list[str]:
        return self.caveats
