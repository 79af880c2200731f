"""The `[search]` table of a sweep file: what to look for, and within which limits."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from leaguesweep.engine.formats.format import MAX_ROUNDS, MAX_TEAMS, Stage
from leaguesweep.engine.formats.home_matches import home_match_range
from leaguesweep.engine.metrics import LARGEST_VALUE, METRICS
from leaguesweep.sweeps.spec.schema import MetricName, Number, OneOrMore, Table, Whole, Word, pairs


def suspense_metric(name: str) -> str:
    choices = [metric.name for metric in METRICS.values() if metric.kind == "suspense"]
    if name not in choices and name in METRICS:
        raise ValueError(f"'{name}' is not a suspense metric. Choose from: {', '.join(choices)}")
    return name


class SearchTable(Table):
    """A `floor` is the least suspense allowed, so for a metric where lower is better it is the highest value."""

    max_rounds: Annotated[Whole, Field(ge=1, le=MAX_ROUNDS)]
    max_matches: Annotated[Whole, Field(ge=1)] | None = None
    min_group: Annotated[Whole, Field(ge=2, le=MAX_TEAMS)] | None = None
    max_splits: Annotated[Whole, Field(ge=0, le=2)] = 2
    play_offs: bool = True
    equal_home: bool = False
    floor: Annotated[
        dict[Annotated[MetricName, AfterValidator(suspense_metric)], Annotated[Number, Field(ge=0, le=LARGEST_VALUE)]],
        BeforeValidator(pairs),
    ] = Field({})
    objective: MetricName = "kendall_tau"
    tolerance: Annotated[Number, Field(gt=0, le=100)] = 0.001
    vary: OneOrMore[Word[Literal["scoring"]]] | None = None
    baseline: str | None = None

    @model_validator(mode="after")
    def check_floor(self) -> Self:
        for name, floor in self.floor.items():
            if name in METRICS and METRICS[name].binary and floor > 1:
                raise ValueError(f"floor: {name} is a share of seasons. Use a value from 0 to 1, not {floor:g}")
        return self

    def admits(self, stages: tuple[Stage, ...]) -> bool:
        """Whether these sized stages fit the calendar."""
        if sum(stage.rounds for stage in stages) > self.max_rounds:
            return False
        if self.max_matches and sum(stage.matches for stage in stages) > self.max_matches:
            return False
        return not self.equal_home or len(set(home_match_range(stages))) == 1

    @property
    def suspense(self) -> str:
        """The metric that the report sets against the objective."""
        return next(iter(self.floor), "title_open_last_round")
