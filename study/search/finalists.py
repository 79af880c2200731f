"""Choose a race's finalists, and set their fresh figures beside the race's."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from leaguesweep.analysis.estimates import Estimates, pareto_front
from leaguesweep.engine.arrays import thinned
from leaguesweep.engine.formats.format import Contest
from leaguesweep.engine.formats.points import POINT
from leaguesweep.study.search.race import SHOWN_SEASONS, Race
from leaguesweep.sweeps.cells import Sweep
from leaguesweep.sweeps.loading import load_sweep
from leaguesweep.sweeps.spec.format_tables import points_table, table_of
from leaguesweep.sweeps.spec.prize_table import prize_keys

RUNNERS_UP, MAX_LENGTHS, MAX_FRONT = 5, 30, 10


def fresh_seed(seed: int) -> int:
    return int.from_bytes(hashlib.sha256(f"finalists of {seed}".encode()).digest()[:4])


@dataclass(frozen=True)
class Finalists:
    """Entries are numbered as the race's candidates. A baseline that is no candidate comes after them."""

    race: Race
    sweep: Sweep

    @property
    def teams(self) -> int:
        return self.sweep.leagues[0].world.teams

    @cached_property
    def contests(self) -> list[Contest]:
        contests, baseline = (
            [candidate.contest for candidate in self.race.candidates],
            self.sweep.leagues[0].contests[0],
        )
        return contests if any(contest is baseline for contest in contests) else [*contests, baseline]

    @cached_property
    def baseline(self) -> int:
        return next(k for k, contest in enumerate(self.contests) if contest is self.sweep.leagues[0].contests[0])

    @cached_property
    def steps(self) -> dict[str, tuple[int, int]]:
        """From the baseline to the winner, changing one thing at a time."""
        race, winner, length = self.race, self.race.winner or 0, self.contests[self.baseline].format.rounds
        shape = race.candidates[winner].shape
        usual = next(k for k, entry in enumerate(race.candidates) if entry.shape == shape and entry.baseline_scoring)
        as_long = [k for k in self.ranked if race.usual[k] and race.rounds[k] <= length and not race.barred[k]]
        if length > race.limits.max_rounds:
            middle = self.baseline
        else:
            middle = usual if race.rounds[usual] <= length else next(iter(as_long), self.baseline)
        return {
            "structure": (self.baseline, middle),
            "length": (middle, usual),
            "scoring": (usual, winner),
            "total": (self.baseline, winner),
        }

    @cached_property
    def ranked(self) -> list[int]:
        """Those that played long enough to be compared, best first."""
        seen = np.flatnonzero(self.race.seasons >= SHOWN_SEASONS)
        return [int(k) for k in seen[np.argsort(-self.race.merit(self.race.limits.objective)[seen], kind="stable")]]

    @cached_property
    def roles(self) -> dict[int, list[str]]:
        race = self.race
        allowed = [entry for entry in self.ranked if not race.barred[entry]]
        by_length = [allowed[k] for k in pareto_front(-np.arange(len(allowed)), -race.rounds[allowed])]
        rivals = [entry for entry in allowed if entry != race.winner]
        chosen = {
            "winner": [race.winner or 0],
            "baseline": [self.baseline],
            "runner-up": sorted(rivals, key=lambda entry: -race.seasons[entry])[:RUNNERS_UP],
            "best of its length": thinned(by_length, MAX_LENGTHS),
            "front": thinned(race.front(np.array(self.ranked, np.intp)), MAX_FRONT),
            "step": [self.steps["length"][0], self.steps["length"][1]],
        }
        roles: dict[int, list[str]] = {}
        for role, entries in chosen.items():
            for entry in entries:
                if role != "step" or entry not in roles:
                    roles.setdefault(entry, []).append(role)
        return roles

    def has_table(self, entry: int) -> bool:
        """Whether its name alone does not define it."""
        if entry == self.baseline:
            return self.contests[entry].format.name in self.sweep.file.formats
        return not self.race.candidates[entry].in_notation

    def definition(self, entry: int) -> dict[str, Any]:
        """A format file that plays exactly this entry."""
        contest = self.contests[entry]
        return {"title": contest.format.name, **table_of(contest.format), "points": points_table(contest.points)}

    def fresh_sweep(self) -> Sweep:
        """The same settings under another seed, so that selection cannot flatter the figures."""
        file = self.sweep.file.model_dump(exclude_none=True, exclude={"search", "baseline"})
        contests = [self.contests[entry] for entry in self.roles]
        names: dict[int, list[str]] = {}
        for contest in contests:
            names.setdefault(contest.points.win, []).append(contest.format.name)
        tables = {
            self.contests[k].format.name: table_of(self.contests[k].format) for k in self.roles if self.has_table(k)
        }
        grid = [
            {**block, "format": some, "win_points": win / POINT}
            for block in file["grid"]
            for win, some in names.items()
        ]
        metrics = list(self.sweep.recording.metrics)
        if (prizes := self.contests[self.baseline].format.prizes) != self.sweep.file.prizes.within(self.teams):
            file |= {"prize_places": None, **prize_keys(prizes)}
        return load_sweep(
            file, seed=fresh_seed(file["seed"]), grid=grid, formats=tables, metrics=metrics, code=self.sweep.file.code
        )

    def search_table(self, fresh: Mapping[str, Estimates], files: Mapping[int, str]) -> pl.DataFrame:
        """The finalists' figures are the fresh ones alone. Without `fresh`, the race is still on."""
        race, formats, count = self.race, [contest.format for contest in self.contests], len(self.contests)
        finalists = list(self.roles) if fresh else []

        def column(raced: Any, again: Any, missing: Any = np.nan) -> Any:
            values = np.append(raced, [missing] * (count - len(raced)))
            values[finalists] = again
            return values

        columns = {
            "format": [format.name for format in formats],
            "win_points": [contest.points.win / POINT for contest in self.contests],
            "rounds": [format.rounds for format in formats],
            "matches": [format.matches for format in formats],
            "stages": [len(format.stages) for format in formats],
            "seasons": column(race.seasons, self.sweep.file.seasons, 0).astype(int),
        }
        for name in race.means:
            columns[name] = column(race.means[name], fresh[name].means if fresh else [])
            columns[f"{name}_se"] = column(race.errors[name], fresh[name].se if fresh else [])
        gains = (
            self.gains(fresh[race.limits.objective], finalists, [self.baseline] * len(finalists)) if fresh else ([], [])
        )
        columns |= {"gain": column([], gains[0]), "gain_se": column([], gains[1])}
        return (
            pl.DataFrame(columns)
            .fill_nan(None)
            .with_columns(
                finalist=pl.int_range(count).is_in(finalists),
                winner=pl.int_range(count) == (race.winner if fresh else -1),
                roles=pl.Series([", ".join(self.roles.get(k, [])) if fresh else "" for k in range(count)]),
                definition=pl.Series([files.get(k) for k in range(count)], dtype=pl.String),
                race_seasons=pl.Series(np.append(race.seasons, [0] * (count - len(race.seasons))).astype(int)),
            )
        )

    def gains(self, fresh: Estimates, entries: list[int], versus: list[int]) -> tuple[Any, Any]:
        one, other = ([list(self.roles).index(entry) for entry in some] for some in (entries, versus))
        better = fresh.metric.sign * (fresh.means[one] - fresh.means[other]) + 0.0
        return better, np.linalg.norm(fresh.errors[one] - fresh.errors[other], axis=1)

    def gains_table(self, fresh: Estimates) -> list[dict[str, Any]]:
        before, after = (list(ends) for ends in zip(*self.steps.values(), strict=True))
        rows = []
        for step, old, new, gain, se in zip(self.steps, before, after, *self.gains(fresh, after, before), strict=True):
            one, other = self.contests[old], self.contests[new]
            rows.append(
                {
                    "step": step,
                    "before": one.format.name,
                    "after": other.format.name,
                    "win_points": other.points.win / POINT,
                    "rounds": other.format.rounds - one.format.rounds,
                    "matches": other.format.matches - one.format.matches,
                    "gain": gain,
                    "se": se,
                    "low": gain - fresh.t() * se,
                    "high": gain + fresh.t() * se,
                }
            )
        return rows
