"""Read TOML into checked models, with errors that name the file, the key and the mend."""

import reprlib
import tomllib
from collections.abc import Callable, Collection, Mapping
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    create_model,
    model_validator,
)
from pydantic_core import ErrorDetails

from leaguesweep.engine.errors import InputError, suggestion
from leaguesweep.engine.formats.points import POINT
from leaguesweep.engine.metrics import METRICS
from leaguesweep.engine.models.match_models import MODEL_PARAMETERS, MODELS, MOST_LOG_RATE

MAX_FILE_BYTES = 20_000_000
BRIEF = reprlib.Repr()  # for values in errors
BRIEF.maxlevel, BRIEF.maxstring = 2, 80
T = TypeVar("T")
TableType = TypeVar("TableType", bound="Table")


def snake(text: Any) -> Any:
    """'Goal difference' and 'goal-difference' both mean goal_difference."""
    return "_".join(text.lower().replace("-", " ").split()) if isinstance(text, str) else text


def hyphenated(given: Any) -> Any:
    return snake(given).replace("_", "-") if isinstance(given, str) else given


def not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"needs a number, not {str(value).lower()}")
    return value


def listed(value: Any) -> Any:
    values = list(value) if isinstance(value, list | tuple | range) else [value]
    if not values:
        raise ValueError("is empty, so there is nothing to run. Give a value, or leave the key out")
    return values


def in_hundredths(points: float) -> float:
    if Decimal(str(points)) * POINT % 1:
        raise ValueError(f"{points} is finer than hundredths of a point. Use {points:.2f}")
    return points


def one_of(kind: str, choices: Callable[[], Collection[str]]) -> AfterValidator:
    def known(name: str) -> str:
        if name not in choices():
            raise ValueError(f"unknown {kind} '{name}'. {suggestion(name, choices())}")
        return name

    return AfterValidator(known)


def own_or(kind: str, check: Callable[[str], str]) -> AfterValidator:
    """A name that the sweep's `code` has for this kind stands as it is. Any other is checked."""

    def known(name: str, info: ValidationInfo) -> str:
        table = (info.context or {}).get(name)
        return name if table and dict(table)["kind"] == kind else check(name)

    return AfterValidator(known)


def ours(kind: str, choices: Collection[str], spelled: Callable[[str], str]) -> Callable[[str], str]:
    def known(given: str) -> str:
        if (name := spelled(given)) not in choices:
            own = f" Your own is named like mine.py:{'Elo' if kind == 'model' else 'upsets'}."
            raise ValueError(f"unknown {kind} '{name}'. {suggestion(name, choices)}{own if {*name} & {*'.:'} else ''}")
        return name

    return known


def pairs(given: Any) -> Any:
    """A table as the command line gives it: `a=1,b=2`."""
    if not isinstance(given, str):
        return given
    entries = [entry.partition("=") for entry in given.split(",")]
    if not all(sign for _, sign, _ in entries):
        raise ValueError(f"cannot read '{given}'. Write it as metric=number")
    return {key.strip(): value.strip() for key, _, value in entries}


Whole = Annotated[int, BeforeValidator(not_boolean)]
Number = Annotated[float, BeforeValidator(not_boolean), AfterValidator(lambda number: number + 0.0)]
PointValue = Annotated[Number, Field(ge=0, le=100), AfterValidator(in_hundredths)]
LogRate = Annotated[Number, Field(ge=-MOST_LOG_RATE, le=MOST_LOG_RATE)]
Spread = Annotated[Number, Field(ge=0, le=10)]
ModelName = Annotated[str, own_or("model", ours("model", MODELS, hyphenated))]
OurModel = Annotated[str, AfterValidator(ours("model", MODELS, hyphenated))]
Word = Annotated[T, BeforeValidator(snake)]
MetricName = Annotated[str, own_or("metric", ours("metric", METRICS, snake))]
OneOrMore = Annotated[list[T], BeforeValidator(listed)]


class Table(BaseModel):
    """A TOML table whose keys are read in any letter case."""

    model_config = ConfigDict(extra="forbid", frozen=True, ser_json_inf_nan="strings", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def check_keys(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        table = {snake(key): value for key, value in given.items()}
        if len(table) < len(given):
            raise ValueError("a key is given twice, in different spellings. Keep one")
        for key in table:
            if key not in cls.model_fields:
                raise ValueError(f"unknown key '{key}'. {cls.mend_for(key)}")
        return table

    @classmethod
    def mend_for(cls, key: str) -> str:
        return suggestion(key, cls.model_fields)


def with_model_parameters(shape: Callable[[Any], Any]) -> type[Table]:
    """A table with an optional key for each model parameter, of type `shape(number)`. Each model has its ranges."""
    keys: dict[str, Any] = dict.fromkeys(
        MODEL_PARAMETERS, (shape(Annotated[Number, Field(allow_inf_nan=False)]) | None, None)
    )
    return create_model("ModelParameters", __base__=Table, **keys)


if TYPE_CHECKING:
    ModelValues = Table
    ModelLists = Table
else:
    ModelValues = with_model_parameters(lambda number: number)
    ModelLists = with_model_parameters(lambda number: OneOrMore[number])


def describe(error: ErrorDetails, given: Any) -> str:
    path = ""
    for part in error["loc"]:
        if isinstance(part, str) and not part.startswith("["):
            path += f".{part}"
            given = given.get(part) if isinstance(given, Mapping) else None
        elif isinstance(part, int) and isinstance(given, list) and given and isinstance(given[part], Mapping):
            path, given = f"{path}[{part + 1}]", given[part]
    if error["type"] == "value_error":
        problem = str(error["ctx"]["error"])
    elif error["type"] == "missing":
        problem = "is missing. Add it"
    elif error["type"] in ("model_type", "dict_type"):
        problem = f"needs a table of keys, not {BRIEF.repr(error['input'])}"
    else:
        problem = (
            f"{BRIEF.repr(error['input'])} cannot be used. {error['msg'].replace('Input should be', 'It must be')}"
        )
    return f"{path[1:]}: {problem}" if path else problem


def checked(model: type[TableType], given: Mapping[str, Any], source: str | None = None) -> TableType:
    """An error has a line for each fault, which begins with the `source`, if any, and then the key's path."""
    try:
        return model.model_validate(given, context=given.get("code") if "code" in model.model_fields else None)
    except ValidationError as failure:
        faults = [describe(error, given) for error in failure.errors()[:5]]
        raise InputError("\n".join(f"{source}: {fault}" if source else fault for fault in faults)) from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: over the limit of {MAX_FILE_BYTES // 10**6} MB. Is it the right file?")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: is not UTF-8 text. Save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        mend = 'Text needs straight quotes, and numbers a decimal point, as in format = "2RR" and sigma = 0.3'
        raise InputError(f"{path}: is not valid TOML: {error}. {mend}") from None
