"""What a results folder knows of a user's code: enough to analyse the results without it."""

from typing import Any, Literal

from pydantic import Field

from leaguesweep.engine.metrics import Metric
from leaguesweep.engine.own.code import UserCode
from leaguesweep.engine.own.metrics import OwnCount
from leaguesweep.engine.own.models import OwnModel
from leaguesweep.sweeps.spec.schema import Table

CodeKind = Literal["model", "strengths", "metric"]


class CodeTable(Table):
    """`reference` is how a sweep file names it. `loaded` is the code itself, which is never stored."""

    kind: CodeKind
    digest: str
    reference: str | None = None
    parameters: dict[str, float] = Field({})
    has_goals: bool = False
    meaning: str = ""
    better: Literal["higher", "lower"] | None = None
    binary: bool = False
    loaded: Any = Field(None, exclude=True)

    def code(self, name: str) -> UserCode:
        loaded: UserCode = self.loaded or UserCode(name, self.digest)
        return loaded

    def model(self, name: str) -> OwnModel:
        return OwnModel(self.code(name), tuple(sorted(self.parameters.items())), self.has_goals)

    def metric(self, name: str) -> Metric:
        label, sign = name.replace("_", " ").capitalize(), -1 if self.better == "lower" else 1
        kind: Literal["own", "description"] = "own" if self.better else "description"
        return Metric(name, label, self.meaning, kind, sign, self.binary, False, OwnCount(self.code(name)), True)
