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
from leaguesweep.engine.models.distributions import distribution_name, scipys_own
from leaguesweep.engine.models.match_models import MODEL_PARAMETERS, MODELS
from leaguesweep.engine.own.code import UserCode
from leaguesweep.engine.own.models import Inverted
from leaguesweep.engine.own.parameters import defaults_of, is_made, numbers_among, taken_apart
from leaguesweep.engine.words import listing
from leaguesweep.sweeps.code.digests import digest_and_modules
from leaguesweep.sweeps.code.files import REFERENCE, defined_in, module_of
from leaguesweep.sweeps.overrides import Keys
from leaguesweep.sweeps.spec.code_tables import CodeKind, CodeTable
from leaguesweep.sweeps.spec.schema import snake
from leaguesweep.sweeps.spec.sweep_file import GridTable

# A parameter or a metric becomes a column beside these.
COLUMNS = (
    "family setting cell cell_id rounds matches seasons complete top_places bottom_places prize_places among settings "
    "persistence first_season batch_seasons club_places club_totals final_ranks true_ranks peers versus metric "
    "mean se entry winner finalist roles definition front rank index scoring sizing formats finished"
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
    """An object or a partial that cannot be taken apart is told from others of its kind by its numbers."""
    inner = getattr(target, "func", target)
    name = str(getattr(inner, "__name__", type(inner).__name__)).strip("<>")
    numbers = numbers_among(getattr(target, "__dict__", {})) if hasattr(target, "play") and is_made(target) else {}
    return f"{name}({', '.join(f'{key}={value:.6g}' for key, value in numbers.items())})" if numbers else name


def in_lower_case(parameters: Mapping[str, Any]) -> dict[str, float]:
    lowered = {name.lower(): float(value) for name, value in parameters.items()}
    if len(lowered) < len(parameters):
        raise InputError(f"the parameters {listing(parameters)} become columns, so they must differ in more than case")
    return lowered


def model_facts(target: Any) -> dict[str, Any]:
    parameters = in_lower_case(defaults_of(target))
    for name in parameters.keys() - {*MODEL_PARAMETERS}:
        check_column_name(name, "parameter", METRICS)
    return {"parameters": parameters, "has_goals": bool(getattr(target, "has_goals", "rho" in parameters))}


def metric_facts(name: str, target: Any) -> dict[str, Any]:
    if name == "lambda":
        raise InputError("a metric's name becomes a column. Write it with def, and not as a lambda")
    check_column_name(name, "metric", METRICS)
    if (better := getattr(target, "better", None)) not in (None, "higher", "lower"):
        raise InputError(f"{name}.better is {better!r}. Use 'higher' or 'lower'")
    words = inspect.getdoc(getattr(target, "func", target)) or "Your own metric."
    return {"meaning": " ".join(words.partition("\n\n")[0].split()), "better": better}


def is_scipys_own(family: Any) -> bool:
    """As against a user's subclass, which may have the same name."""
    return type(scipys_own().get(family.name)) is type(family)


@dataclass
class Declarations:
    """Files are found from `folder`."""

    folder: Path
    tables: dict[str, CodeTable]
    files: dict[Path, tuple[ModuleType, list[Path]]] = field(default_factory=dict)

    def named(self, given: Any, kind: CodeKind) -> tuple[Any, dict[str, float]]:
        """A name for code, and anything else as it is. Also gives the parameters of a model."""
        reference, sources, target = None, list[Path](), given
        if isinstance(given, str) and given not in self.tables and (found := REFERENCE.fullmatch(given)):
            path = (self.folder / Path(found["file"]).expanduser()).resolve()
            module, sources = self.files[path] = self.files.get(path) or module_of(path)
            target, reference = defined_in(module, found["name"]), f"{path.name}:{found['name']}"
        elif isinstance(given, str | Mapping | int | float | None):
            return given, {}
        target, values = taken_apart(target) if kind == "model" else (target, {})
        name = reference or name_of(target)
        if kind == "strengths" and hasattr(target, "ppf"):
            family = target.dist if hasattr(target, "dist") else target
            if is_scipys_own(family):
                return distribution_name(family.name, getattr(target, "args", []), getattr(target, "kwds", {})), {}
            name = reference or f"own {family.name.lower()}"
            target = Inverted(target, name)
        is_function = callable(target) and not inspect.isclass(target)
        if not (is_function or (kind == "model" and hasattr(target, "play"))):
            raise InputError(f"'{name}' cannot be used. It must be {NEEDS[kind]}")
        if kind == "metric":
            name = name.rpartition(":")[2]
        elif name in MODELS:
            raise InputError(f"'{name}' is the name of one of our models. Rename it")
        facts = model_facts(target) if kind == "model" else metric_facts(name, target) if kind == "metric" else {}
        digest, modules = digest_and_modules(target, sources)
        loaded = UserCode(name, digest, target, modules)
        table = CodeTable(kind=kind, digest=digest, reference=reference, loaded=loaded, **facts)
        known = self.tables.setdefault(name, table)
        if (known.kind, known.digest) != (kind, digest):
            raise InputError(f"two different pieces of code are named '{name}'. Rename one")
        return name, in_lower_case(values)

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


def entries(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) and not hasattr(given, "play") else [given]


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
