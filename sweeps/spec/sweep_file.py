"""The sweep file: its keys, their ranges and their defaults."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from leaguesweep.engine.errors import InputError, suggestion
from leaguesweep.engine.formats.format import MAX_ROUNDS, MAX_TEAMS
from leaguesweep.engine.formats.notation import PAPER_FORMATS
from leaguesweep.engine.kernels.stream import MAX_SEED
from leaguesweep.engine.metrics import METRICS, Metric
from leaguesweep.engine.models.distributions import distribution_name, read_distribution
from leaguesweep.engine.models.match_models import MODEL_PARAMETERS, MODELS, MatchModel
from leaguesweep.engine.models.world import MIN_ALPHA, World
from leaguesweep.sweeps.spec.club_tables import ClubsTable
from leaguesweep.sweeps.spec.code_tables import CodeTable
from leaguesweep.sweeps.spec.format_tables import FormatTable
from leaguesweep.sweeps.spec.named_formats import check_name
from leaguesweep.sweeps.spec.prize_table import PrizeTable
from leaguesweep.sweeps.spec.schema import (
    LogRate,
    MetricName,
    ModelLists,
    ModelName,
    Number,
    OneOrMore,
    PointValue,
    Spread,
    Whole,
    Word,
    own_or,
    pairs,
    snake,
)
from leaguesweep.sweeps.spec.search_table import SearchTable

BUNDLED = Path(__file__).parents[1] / "bundled"
DEFAULT_SEASONS = 100_000
DEFAULT_CAP = 10_000_000  # on the seasons, where a precision is asked for
MAX_SEASONS = 2_000_000_000  # a cell: season numbers are 32 bits wide
MOST_SKEW = 2  # beyond it, much of the variance lies where no normal is ever drawn


def metric_names(given: Any) -> Any:
    names = given.split(",") if isinstance(given, str) else given
    if not isinstance(names, list) or "all" not in map(snake, names):
        return names
    return [*METRICS, *(name for name in names if snake(name) not in ("all", *METRICS))]


def precision_table(given: Any) -> Any:
    """A lone number is for Kendall's tau."""
    return (
        {"kendall_tau": given}
        if isinstance(given, float) or (isinstance(given, str) and "=" not in given)
        else pairs(given)
    )


def drift_shape(alpha: float) -> float:
    if math.isnan(alpha) or alpha < MIN_ALPHA:
        raise ValueError(f"{alpha:g} cannot be used. It must be {MIN_ALPHA} or more, or inf for no drift")
    return alpha


def distribution(text: str) -> str:
    return distribution_name(*read_distribution(text))


TeamCount = Annotated[Whole, Field(ge=2, le=MAX_TEAMS)]


class GridTable(ModelLists):
    """Every combination of these and of the models' parameters. None is a default that depends on other keys."""

    model: OneOrMore[ModelName] | None = None
    teams: OneOrMore[TeamCount] | None = None
    alpha: OneOrMore[Annotated[Number, AfterValidator(drift_shape)]] = Field([World.alpha])
    sigma: OneOrMore[Spread] | None = None
    format: OneOrMore[str] = Field(list(PAPER_FORMATS))
    win_points: OneOrMore[Annotated[PointValue, Field(ge=1)]] = Field([3.0])
    drift_rounds: OneOrMore[Annotated[Whole, Field(ge=1, le=MAX_ROUNDS)]] | None = None
    pool: OneOrMore[TeamCount] | None = None
    shared: OneOrMore[TeamCount] | None = None
    clubs: str | None = None
    skew: OneOrMore[Annotated[Number, Field(ge=-MOST_SKEW, le=MOST_SKEW)]] | None = None
    strengths: OneOrMore[Annotated[str, own_or("strengths", distribution)]] | None = None
    idle_attack: OneOrMore[LogRate] | None = None
    idle_defence: OneOrMore[LogRate] | None = None
    seeding: OneOrMore[Annotated[Number, Field(ge=0, le=1)]] | None = None
    parameters: dict[str, OneOrMore[Annotated[Number, Field(allow_inf_nan=False)]]] | None = None

    def values_of(self, parameter: str) -> list[float]:
        """Those given for a parameter of a model, ours or the user's."""
        return (
            getattr(self, parameter) if parameter in MODEL_PARAMETERS else (self.parameters or {}).get(parameter)
        ) or []

    @classmethod
    def mend_for(cls, key: str) -> str:
        if key in SweepFile.model_fields and key != "formats":
            return "It belongs at the top of the file, above [grid]"
        return super().mend_for(key)


class Sampling(PrizeTable):
    seasons: Annotated[Whole, Field(ge=2, le=MAX_SEASONS)] = DEFAULT_SEASONS
    seed: Annotated[Whole, Field(ge=0, le=MAX_SEED)] = 0


class SweepFile(Sampling):
    metrics: Annotated[list[MetricName], BeforeValidator(metric_names)] = Field([])
    precision: Annotated[dict[MetricName, Annotated[Number, Field(gt=0, le=100)]], BeforeValidator(precision_table)] = (
        Field({})
    )
    precision_of: Word[Literal["means", "differences"]] = "means"
    search: SearchTable | None = None
    keep_seasons: bool = False
    baseline: str | None = None
    round_robins: bool = False
    rival: OneOrMore[str] | None = None
    grid: OneOrMore[GridTable] = Field([])
    formats: dict[Annotated[str, AfterValidator(check_name)], FormatTable] = Field({})
    clubs: dict[str, ClubsTable] = Field({})
    code: dict[str, CodeTable] = Field({})

    def model_named(self, name: str) -> MatchModel:
        return self.code[name].model(name) if name in self.code else MODELS[name]

    @property
    def known_metrics(self) -> dict[str, Metric]:
        return METRICS | {name: table.metric(name) for name, table in self.code.items() if table.kind == "metric"}

    @model_validator(mode="after")
    def fill_in(self) -> Self:
        if not self.grid:
            if not self.search:
                raise ValueError("grid: is missing, so there is nothing to run. Add a [grid] table")
            object.__setattr__(self, "grid", [GridTable()])
        if self.precision and "seasons" not in self.model_fields_set:
            object.__setattr__(self, "seasons", DEFAULT_CAP)
        return self

    @classmethod
    def mend_for(cls, key: str) -> str:
        return "It belongs under [grid]" if key in GridTable.model_fields else super().mend_for(key)


def bundled_names() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob("*.toml"))


def find_sweep(name: str | Path) -> Path:
    path = Path(name).expanduser()
    if path.is_file():
        return path
    if str(name).lower() in bundled_names():
        return BUNDLED / f"{str(name).lower()}.toml"
    raise InputError(f"{name}: no such sweep file, nor bundled sweep. {suggestion(str(name), bundled_names())}")
