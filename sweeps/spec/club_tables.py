"""Named clubs as users write them, or as `fit` does."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from leaguesweep.engine.errors import InputError, suggestion
from leaguesweep.engine.formats.format import MAX_TEAMS
from leaguesweep.engine.models.match_models import MODELS, ROUNDING, MatchModel, Matrix
from leaguesweep.engine.models.strengths import SINGULAR_MARGIN, NamedClubs
from leaguesweep.sweeps.spec.schema import (
    LogRate,
    ModelValues,
    Number,
    OurModel,
    Spread,
    Table,
    Whole,
    checked,
    read_toml,
)


class ClubTable(Table):
    """In the Poisson models, a lone `rating` is half attack and half defence."""

    attack: LogRate | None = None
    defence: LogRate | None = None
    rating: LogRate | None = None
    spread: Spread | None = None
    seed: Annotated[Whole, Field(ge=1, le=10**6)] | None = None
    beats: list[Annotated[Number, Field(ge=0, le=1)]] | None = None

    @model_validator(mode="after")
    def check_ratings(self) -> Self:
        given = {key for key in ("attack", "defence", "rating", "beats") if getattr(self, key) is not None}
        if given not in ({"attack", "defence"}, {"rating"}, {"beats"}):
            raise ValueError("give 'rating', or both 'attack' and 'defence', or for the matrix model 'beats'")
        return self

    def ratings(self, kinds: tuple[str, ...]) -> list[float | None]:
        """None for a kind that it lacks."""
        if self.rating is not None:
            return [self.rating / len(kinds)] * len(kinds)
        return [getattr(self, kind, None) for kind in kinds]


class ClubsTable(ModelValues):
    """`covariance` runs over all attacks and then all defences, or over the ordinal model's ratings.

    `league_size` is how many of them play in a format that has no size of its own, if not all.
    """

    model: OurModel | None = None
    league_size: Annotated[Whole, Field(ge=2, le=MAX_TEAMS)] | None = None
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

    @property
    def model_name(self) -> str | None:
        return self.model or (Matrix.name if any(club.beats for club in self.teams.values()) else None)

    def matrix(self) -> tuple[tuple[float, ...], ...]:
        names, rows = list(self.teams), [club.beats or [] for club in self.teams.values()]
        for name, club in self.teams.items():
            if len(club.beats or []) != len(names) or club.spread or self.spread:
                raise InputError(
                    f"in the matrix model, {name} needs `beats` and no more: its chance against each of the "
                    f"{len(names)} teams"
                )
        beats = np.array(rows) * (1 - np.eye(len(names)))
        for one, other in np.argwhere(beats + beats.T > 1 + ROUNDING):
            raise InputError(
                f"the chances of {names[one]} and {names[other]} to beat each other add up to "
                f"{beats[one, other] + beats[other, one]:g}, which is over 1"
            )
        return tuple(map(tuple, beats.tolist()))

    def build(self, name: str, model: MatchModel) -> tuple[MatchModel, NamedClubs]:
        """The matrix model takes its chances from here."""
        seeds = tuple(club.seed for club in self.teams.values())
        if twice := [seed for seed in seeds if seed and seeds.count(seed) > 1]:
            raise InputError(f"two clubs of '{name}' have the seed {twice[0]}. Give each its own place in the list")
        if isinstance(model, Matrix):
            named = NamedClubs.in_order(name, tuple(self.teams), np.array(beats := self.matrix()))
            return Matrix(beats), replace(named, seeds=seeds)
        clubs, kinds = list(self.teams.values()), model.rating_kinds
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
        return model, replace(NamedClubs.of(name, tuple(self.teams), ratings, covariance), seeds=seeds)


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
