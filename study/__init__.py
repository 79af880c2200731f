"""Which league format ranks teams most truly? Every command is a call here, and tables are polars frames.

    from leaguesweep import study

    study.compare(["2RR", "3RR+(1RR/1RR)", "scotland"])   # paired differences, in seconds
    study.run("quick").chart()                            # a stored sweep, and its first figure

Simulate    compare, run, plan, search
Results     open_results, analyze, status, sql, export
Formats     formats, explain
Real data   table, forecast, fit, backtest, calibrate
Clusters    cluster_init, fetch

Bad input raises InputError, and work that cannot be finished RunError.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from leaguesweep.engine.errors import InputError, RunError

# A name loads on first use, so that a quick command does not wait for the libraries of the others.
_HOMES = {
    "analysis.report.figures": ["Chart"],
    "engine.own.metrics": ["PlayedSeasons"],
    "engine.own.models": ["Side"],
    "study.analyze": ["analyze"],
    "study.backtest": ["Backtest", "backtest"],
    "study.calibrate": ["calibrate"],
    "study.calibration": ["Calibration"],
    "study.cluster_init": ["cluster_init"],
    "study.compare": ["Comparison", "compare"],
    "study.explain": ["Explanation", "explain"],
    "study.export": ["export"],
    "study.fetch": ["fetch"],
    "study.fit": ["Ratings", "fit"],
    "study.forecast": ["Forecast", "forecast"],
    "study.formats": ["formats"],
    "study.open_results": ["open_results"],
    "study.plan": ["Plan", "plan"],
    "study.results": ["Results"],
    "study.run": ["run"],
    "study.search.search": ["search"],
    "study.selection": ["Selection"],
    "study.sql": ["sql"],
    "study.status": ["Status", "status"],
    "study.table": ["table"],
}
__all__ = [
    "Backtest",
    "Calibration",
    "Chart",
    "Comparison",
    "Explanation",
    "Forecast",
    "InputError",
    "Plan",
    "PlayedSeasons",
    "Ratings",
    "Results",
    "RunError",
    "Selection",
    "Side",
    "Status",
    "analyze",
    "backtest",
    "calibrate",
    "cluster_init",
    "compare",
    "explain",
    "export",
    "fetch",
    "fit",
    "forecast",
    "formats",
    "open_results",
    "plan",
    "run",
    "search",
    "sql",
    "status",
    "table",
]

if TYPE_CHECKING:
    from leaguesweep.analysis.report.figures import Chart
    from leaguesweep.engine.own.metrics import PlayedSeasons
    from leaguesweep.engine.own.models import Side
    from leaguesweep.study.analyze import analyze
    from leaguesweep.study.backtest import Backtest, backtest
    from leaguesweep.study.calibrate import calibrate
    from leaguesweep.study.calibration import Calibration
    from leaguesweep.study.cluster_init import cluster_init
    from leaguesweep.study.compare import Comparison, compare
    from leaguesweep.study.explain import Explanation, explain
    from leaguesweep.study.export import export
    from leaguesweep.study.fetch import fetch
    from leaguesweep.study.fit import Ratings, fit
    from leaguesweep.study.forecast import Forecast, forecast
    from leaguesweep.study.formats import formats
    from leaguesweep.study.open_results import open_results
    from leaguesweep.study.plan import Plan, plan
    from leaguesweep.study.results import Results
    from leaguesweep.study.run import run
    from leaguesweep.study.search.search import search
    from leaguesweep.study.selection import Selection
    from leaguesweep.study.sql import sql
    from leaguesweep.study.status import Status, status
    from leaguesweep.study.table import table

    __version__: str
else:

    class _LazyModule(ModuleType):
        def __getattr__(self, name: str) -> object:
            if name == "__version__":
                return import_module("importlib.metadata").version("leaguesweep")
            for home, names in _HOMES.items():
                if name in names:
                    return getattr(import_module(f"leaguesweep.{home}"), name)
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

        def __setattr__(self, name: str, value: object) -> None:
            # Importing the module `run` would otherwise put it where the verb `run` belongs.
            if not (name in __all__ and isinstance(value, ModuleType)):
                super().__setattr__(name, value)

        def __dir__(self) -> list[str]:
            return [*__all__, "__version__"]

    sys.modules[__name__].__class__ = _LazyModule
