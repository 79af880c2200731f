"""Which numbers of a user's model can be swept, and how they are set."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np


def numbers_among(values: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in values.items()
        if isinstance(value, int | float | np.number) and not isinstance(value, bool) and not name.startswith("_")
    }


def attributes_of(model: Any) -> dict[str, Any]:
    return numbers_among({name: inspect.getattr_static(model, name, None) for name in dir(model)})


def is_made(model: Any) -> bool:
    """Whether it is an object, and not a class or a function."""
    return not (inspect.isclass(model) or inspect.isroutine(model) or isinstance(model, partial))


def defaults_of(model: Any) -> dict[str, Any]:
    """The numbers among its arguments' defaults, and a class's attributes.

    An object has none but `rho`, which is ours to apply: it may have worked other things out from them.
    """
    if is_made(model):
        return numbers_among({"rho": getattr(model, "rho", None)})
    arguments = {name: own.default for name, own in inspect.signature(model).parameters.items()}
    return (attributes_of(model) if inspect.isclass(model) else {}) | numbers_among(arguments)


def taken_apart(model: Any) -> tuple[Any, dict[str, Any]]:
    """The class or function behind an object or a partial, with its numbers, where those are all that it adds."""
    if isinstance(model, partial) and not model.args:
        maker, values = model.func, model.keywords
    elif is_made(model) and hasattr(model, "_asdict"):
        maker, values = type(model), model._asdict()
    elif is_made(model) and not hasattr(model, "__post_init__") and dataclasses.is_dataclass(model):
        maker, values = type(model), {own.name: getattr(model, own.name) for own in dataclasses.fields(model)}
        values |= getattr(model, "__dict__", {})
    elif is_made(model) and type(model).__init__ is object.__init__ and hasattr(model, "play"):
        maker, values = type(model), getattr(model, "__dict__", {})
    else:
        return model, {}
    changed = {name: value for name, value in values.items() if value is not getattr(maker, name, dataclasses.MISSING)}
    return (
        (maker, changed)
        if numbers_among(changed).keys() == changed.keys() <= defaults_of(maker).keys()
        else (model, {})
    )


def with_parameters(model: Any, values: Mapping[str, float]) -> Any:
    """An object with `play`, or else a function of the two sides alone. `values` are by names in lower case."""
    if is_made(model):
        return model
    defaults = defaults_of(model)
    wanted = {name: as_written(default)(values[name.lower()]) for name, default in defaults.items()}
    if not inspect.isclass(model):
        return partial(model, **wanted)
    arguments = {name: wanted.pop(name) for name in inspect.signature(model).parameters.keys() & wanted.keys()}
    return type(model.__name__, (model,), wanted)(**arguments)


def as_written(default: Any) -> Callable[[float], float]:
    """A whole number stays one, so that it can count or index."""
    return lambda value: int(value) if isinstance(default, int) and not value % 1 else value
