"""Find the user's code in a sweep as it was given, load it, and put names in its place."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from leaguesweep.engine.errors import InputError, under
from leaguesweep.engine.metrics import METRICS
from leaguesweep.engine.models.distributions import distribution_name
from leaguesweep.engine.models.match_models import MODEL_PARAMETERS, MODELS
from leaguesweep.engine.own.code import UserCode
from leaguesweep.engine.own.models import defaults_of
from leaguesweep.sweeps.code.digests import digest_and_modules
from leaguesweep.sweeps.code.files import REFERENCE, defined_in, module_of
from leaguesweep.sweeps.overrides import Keys
from leaguesweep.sweeps.spec.code_tables import CodeKind, CodeTable
from leaguesweep.sweeps.spec.schema import snake
from leaguesweep.sweeps.spec.sweep_file import GridTable

# A parameter or a metric becomes a column beside these.
COLUMNS = (
    "family setting cell cell_id rounds matches seasons complete top_places bottom_places prize_places among settings "
    "persistence first_season batch_seasons club_places final_ranks true_ranks peers versus metric mean se entry "
    "winner finalist roles definition front rank index scoring sizing formats finished"
)
ENDINGS = ("_se", "_sums", "_unit", "_fractions", "_difference")
NEEDS = {
    "model": "a function of the home and the away side, or a class with such a method `play`",
    "strengths": "a function of standard normals, or a SciPy distribution",
    "metric": "a function of the seasons",
}


def check_column_name(name: str, what: str, also_taken: Mapping[str, object]) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,59}", name):
        raise InputError(f"the {what} '{name}' becomes a column. Name it in lower-case ASCII letters, digits and _")
    if name in (*COLUMNS.split(), *GridTable.model_fields, *also_taken) or name.endswith(ENDINGS):
        raise InputError(f"the {what} '{name}' has the name of one of our columns. Rename it")


def name_of(target: Any) -> str:
    inner = getattr(target, "func", target)
    return str(getattr(inner, "__name__", type(inner).__name__)).strip("<>")


def model_facts(target: Any) -> dict[str, Any]:
    parameters = {name.lower(): float(value) for name, value in defaults_of(target).items()}
    for name in parameters.keys() - {*MODEL_PARAMETERS}:
        check_column_name(name, "parameter", METRICS)
    return {"parameters": parameters, "has_goals": bool(getattr(target, "has_goals", "rho" in parameters))}


def metric_facts(name: str, target: Any) -> dict[str, Any]:
    check_column_name(name, "metric", {**METRICS, "lambda": None})
    if (better := getattr(target, "better", None)) not in (None, "higher", "lower"):
        raise InputError(f"{name}.better is {better!r}. Use 'higher' or 'lower'")
    words = inspect.getdoc(getattr(target, "func", target)) or "Your own metric."
    return {"meaning": " ".join(words.partition("\n\n")[0].split()), "better": better}


@dataclass
class Declarations:
    """Files are found from `folder`."""

    folder: Path
    tables: dict[str, CodeTable]
    modules: dict[Path, ModuleType] = field(default_factory=dict)

    def named(self, given: Any, kind: CodeKind) -> tuple[Any, dict[str, float]]:
        """A name for code, and anything else as it is. Also gives the parameters of a model."""
        reference, source, target = None, b"", given
        if isinstance(given, str) and given not in self.tables and (found := REFERENCE.fullmatch(given)):
            path = (self.folder / Path(found["file"]).expanduser()).resolve()
            self.modules[path] = self.modules.get(path) or module_of(path)
            target, source = defined_in(self.modules[path], found["name"]), path.read_bytes()
            reference = f"{path.name}:{found['name']}"
        elif isinstance(given, str | Mapping | int | float | None):
            return given, {}
        if kind == "strengths" and hasattr(target, "ppf"):
            shape = getattr(target, "dist", target)
            return distribution_name(shape.name, getattr(target, "args", []), getattr(target, "kwds", {})), {}
        name = reference or name_of(target)
        is_function = callable(target) and not inspect.isclass(target)
        if not (is_function or (kind == "model" and hasattr(target, "play"))):
            raise InputError(f"'{name}' cannot be used. It must be {NEEDS[kind]}")
        if kind == "metric":
            name = name.rpartition(":")[2]
        elif name in MODELS:
            raise InputError(f"'{name}' is the name of one of our models. Rename it")
        facts = model_facts(target) if kind == "model" else metric_facts(name, target) if kind == "metric" else {}
        digest, modules = digest_and_modules(without_parameters(target) if kind == "model" else target, source)
        loaded = UserCode(name, digest, target, modules)
        table = CodeTable(kind=kind, digest=digest, reference=reference, loaded=loaded, **facts)
        known = self.tables.setdefault(name, table)
        if (known.kind, known.digest) != (kind, digest):
            raise InputError(f"two different pieces of code are named '{name}'. Rename one")
        return name, table.parameters if table.parameters != known.parameters else {}

    def names(self, given: Any, kind: CodeKind) -> list[Any]:
        return [self.named(entry, kind)[0] for entry in entries(given)]

    def blocks(self, block: Any) -> list[Any]:
        """A model's own parameters move to `parameters`. Objects of one class that differ in them get a block each."""
        if not isinstance(block, Mapping):
            return [block]
        block = with_changed(block, "strengths", lambda given: self.names(given, "strengths"))
        with under("model: "):
            models = [
                self.named(entry, "model") for key in block if snake(key) == "model" for entry in entries(block[key])
            ]
        own = [self.tables[name] for name, _ in models if isinstance(name, str) and name in self.tables]
        if not own:
            return [block]
        block = {snake(key): value for key, value in block.items()}
        if not isinstance(stated := block.pop("parameters", None) or {}, Mapping):
            raise InputError("parameters: needs a table, as in {k = [10, 20]}")
        stated = {snake(key): value for key, value in stated.items()}
        keys = {*stated, *(key for table in own for key in table.parameters)} - GridTable.model_fields.keys()

        def with_model(model: Any, values: Keys) -> Keys:
            whole = {**values, **block, **stated, "model": model}
            parameters = {key: whole.pop(key) for key in sorted(keys & whole.keys())}
            return {**whole, "parameters": parameters or None}

        usual = with_model([name for name, values in models if not values], {})
        return [*([usual] if usual["model"] else []), *(with_model(name, values) for name, values in models if values)]


def without_parameters(model: Any) -> Any:
    """An object's parameters are grid keys, and so no part of its code."""
    if inspect.isclass(model) or not hasattr(model, "play"):
        return model
    parameters = defaults_of(model)
    state = {name: value for name, value in getattr(model, "__dict__", {}).items() if name not in parameters}
    return [type(model), state] if state else type(model)


def entries(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def with_changed(table: Any, wanted: str, change: Callable[[Any], Any]) -> Any:
    """A table with one key changed, whatever its spelling. Anything else is left to be refused."""
    if not isinstance(table, Mapping):
        return table
    with under(f"{wanted}." if wanted in ("grid", "search") else f"{wanted}: "):
        return {
            key: change(value) if snake(key) == wanted and value is not None else value for key, value in table.items()
        }


def with_code_named(sweep: Keys, folder: Path) -> Keys:
    """`code` gets a table for each piece. Only those that are loaded already may be given there."""
    given = sweep.get("code")
    loaded = (
        {name: table for name, table in given.items() if isinstance(table, CodeTable)}
        if isinstance(given, Mapping)
        else {}
    )
    found = Declarations(folder, loaded)

    def metrics(given: Any) -> list[Any]:
        return found.names(given.split(",") if isinstance(given, str) else given, "metric")

    def grid(given: Any) -> Any:
        blocks = [some for block in entries(given) for some in found.blocks(block)]
        return blocks if isinstance(given, list | tuple) or len(blocks) > 1 else blocks[0]

    sweep = with_changed(with_changed(sweep, "metrics", metrics), "grid", grid)
    sweep = with_changed(
        sweep, "search", lambda table: with_changed(table, "objective", lambda given: found.named(given, "metric")[0])
    )
    return {**sweep, "code": found.tables}
