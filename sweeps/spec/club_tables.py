"""Named clubs as users write them, or as `fit` does."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from leaguesweep.engine.errors import InputError, suggestion
from leaguesweep.engine.formats.format import MAX_TEAMS
from leaguesweep.engine.models.match_models import MODELS
from leaguesweep.engine.models.strengths import SINGULAR_MARGIN, NamedClubs
from leaguesweep.sweeps.spec.schema import LogRate, ModelName, ModelValues, Number, Spread, Table, checked, read_toml


class ClubTable(Table):
    """In the Poisson models, a lone `rating` is half attack and half defence."""

    attack: LogRate | None = None
    defence: LogRate | None = None
    rating: LogRate | None = None
    spread: Spread | None = None

    @model_validator(mode="after")
    def check_ratings(self) -> Self:
        given = {key for key in ("attack", "defence", "rating") if getattr(self, key) is not None}
        if given not in ({"attack", "defence"}, {"rating"}):
            raise ValueError("give 'rating', or both 'attack' and 'defence'")
        return self

    def ratings(self, kinds: tuple[str, ...]) -> list[float | None]:
        """None for a kind that it lacks."""
        if self.rating is not None:
            return [self.rating / len(kinds)] * len(kinds)
        return [getattr(self, kind, None) for kind in kinds]


class ClubsTable(ModelValues):
    """`covariance` runs over all attacks and then all defences, or over the ordinal model's ratings."""

    model: ModelName | None = None
    spread: Spread = 0
    covariance: list[list[Annotated[Number, Field(ge=-100, le=100)]]] | None = None
    teams: Annotated[
        dict[
            str,
            Annotated[
                ClubTable,
                BeforeValidator(lambda given: given if isinstance(given, Mapping | ClubTable) else {"rating": given}),
            ],
        ],
        Field(min_length=2, max_length=MAX_TEAMS),
    ]

    def build(self, name: str, kinds: tuple[str, ...]) -> NamedClubs:
        """For a model with these kinds of rating."""
        clubs = list(self.teams.values())
        given = [club.ratings(kinds) for club in clubs]
        if (self.model and MODELS[self.model].rating_kinds != kinds) or any(None in own for own in given):
            raise InputError(f"'{name}' has ratings for another model. Use that model, or fit them again")
        ratings = np.array(given, float).T
        spreads = np.tile([self.spread if club.spread is None else club.spread for club in clubs], len(kinds))
        covariance = np.diag(spreads.astype(float) ** 2)
        if self.covariance:
            if [len(row) for row in self.covariance] != [len(spreads)] * len(spreads):
                raise InputError(
                    f"the covariance of '{name}' must have {len(spreads)} rows and columns. Fit them again"
                )
            covariance += self.covariance
            if (
                not np.allclose(covariance, covariance.T, atol=1e-8)
                or np.linalg.eigvalsh(covariance).min() < -SINGULAR_MARGIN / 2
            ):
                raise InputError(f"the covariance of '{name}' is not a covariance matrix. Fit them again")
        return NamedClubs.of(name, tuple(self.teams), ratings, covariance)


def find_clubs(text: str, tables: Mapping[str, ClubsTable], folder: Path) -> tuple[str, ClubsTable]:
    """A table in the sweep, or a file."""
    if text in tables:
        return text, tables[text]
    if not text.lower().endswith(".toml"):
        mend = (
            suggestion(text, tables)
            if tables
            else "Give a .toml file, as `leaguesweep fit FILE --out clubs.toml` writes"
        )
        raise InputError(f"there are no clubs named '{text}'. {mend}")
    path = folder / Path(text).expanduser()
    given: dict[str, Any] = read_toml(path)
    return path.stem, checked(ClubsTable, given, str(path))
