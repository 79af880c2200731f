"""Where the teams' ratings at the start of a season come from."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from leaguesweep.engine.arrays import Floats, Ints, all_level, in_order, product
from leaguesweep.engine.kernels.stream import Purpose
from leaguesweep.engine.luck import Luck
from leaguesweep.engine.models.distributions import Shape

SINGULAR_MARGIN = 1e-7  # centred ratings have a singular covariance


def in_units_of(values: Floats, spread: Floats) -> Floats:
    return (values / np.where(spread > 0, spread, 1)).astype(np.float32, copy=False)


class Strengths(ABC):
    """A frozen dataclass."""

    usual_seeding: ClassVar[float] = 0.8  # a club's fitted strength correlates at 0.7 with the last, match luck and all

    @property
    @abstractmethod
    def keys(self) -> dict[str, Any]:
        """What it adds to a cell's id and columns."""

    @abstractmethod
    def ratings(self, luck: Luck) -> Floats:
        """[kind, team, season]"""

    @abstractmethod
    def merit(self, luck: Luck) -> Floats:
        """What a perfect seeding list goes by [team, season], with a spread of 1 among the clubs drawn."""

    @property
    def id_spellings(self) -> dict[str, str]:
        """For keys whose value alone does not settle the numbers: what stands for them in a cell's id."""
        return {}

    @property
    def pool_size(self) -> int | None:
        """How many clubs draw luck, if that is more than the league's teams."""
        return None

    @property
    def shared_clubs(self) -> int | None:
        """How many of the first to be admitted play at every league size, if not all."""
        return None

    def admission_places(self, luck: Luck) -> Ints:
        """The order in which the teams [team, season] come into leagues of growing size."""
        return luck.rank(luck.ratings[0] + luck.ratings[1])

    @property
    def admission(self) -> object:
        """All that `admit` depends on."""
        return None

    def admit(self, luck: Luck, teams: int) -> Luck:
        """Choose the league's teams from the clubs that drew luck."""
        return luck

    def identities(self, luck: Luck) -> Ints | None:
        """Which named club is each team [team, season], if they have names."""
        return None


@dataclass(frozen=True)
class Drawn(Strengths):
    """New teams every season, with normal ratings unless they are given another `shape`."""

    sigma: float = 0.3
    shape: Shape | None = None

    @property
    def keys(self) -> dict[str, Any]:
        return {"sigma": self.sigma, **(self.shape.keys if self.shape else {})}

    def shaped(self, luck: Luck) -> Floats:
        if not self.shape:
            return luck.ratings
        return np.array([self.shape.of(z, luck) if kind < luck.kinds else z for kind, z in enumerate(luck.ratings)])

    def ratings(self, luck: Luck) -> Floats:
        return self.shaped(luck) * np.float32(self.sigma)

    def merit(self, luck: Luck) -> Floats:
        strength = self.shaped(luck).sum(axis=0)
        return in_units_of(strength, strength.std(axis=0))


@dataclass(frozen=True, kw_only=True)
class Pool(Drawn):
    """The league is the strongest of `size` drawn clubs, so leagues of different sizes share the top `shared`."""

    size: int
    shared: int | None = None

    @property
    def keys(self) -> dict[str, Any]:
        return {**super().keys, "pool": self.size, "shared": self.shared}

    @property
    def pool_size(self) -> int:
        return self.size

    @property
    def shared_clubs(self) -> int | None:
        return self.shared

    @property
    def admission(self) -> object:
        return self.size, self.shape

    def ratings(self, luck: Luck) -> Floats:
        return luck.ratings * np.float32(self.sigma)

    def merit(self, luck: Luck) -> Floats:
        """Leagues of all sizes go by one list of the whole pool."""
        assert luck.pool_strengths is not None
        return in_units_of(luck.ratings.sum(axis=0), luck.pool_strengths.std(axis=0))

    def admit(self, luck: Luck, teams: int) -> Luck:
        """The strongest, seated by lot. The whole pool's ratings take their shape first."""
        luck.ratings = self.shaped(luck)
        luck.pool_strengths = luck.ratings[0] + luck.ratings[1]
        return luck.admitted(luck.kernels.order_of(luck.rank(luck.pool_strengths))[:teams])


@dataclass(frozen=True)
class NamedClubs(Strengths):
    """A season's ratings [kind, club] are `means` plus `factor` times standard normals. `sigma` only describes them."""

    name: str
    digest: str
    sigma: float
    means: NDArray[np.float64] = field(compare=False, repr=False)
    factor: NDArray[np.float64] = field(compare=False, repr=False)
    clubs: tuple[str, ...] = field(compare=False)
    seeds: tuple[int | None, ...] = ()
    usual_seeding = 1.0

    @classmethod
    def of(
        cls, name: str, clubs: tuple[str, ...], ratings: NDArray[np.float64], covariance: NDArray[np.float64]
    ) -> "NamedClubs":
        """From ratings [kind, club] of one kind or two, and their covariance in that order."""
        sigma = round(float(ratings.var(axis=1).mean()) ** 0.5, 3)
        means = np.pad(ratings, [(0, 2 - len(ratings)), (0, 0)])
        covariance = np.pad(covariance, (0, means.size - len(covariance)))
        digest = hashlib.sha256(repr(clubs).encode() + means.tobytes() + covariance.tobytes()).hexdigest()
        # Unlike eigenvectors, a Cholesky factor is unique, and so the same on every machine.
        varies = np.diag(covariance) > 0
        factor = np.linalg.cholesky(covariance + np.diag(np.where(varies, SINGULAR_MARGIN, 1))) * varies[:, None]
        return cls(name, digest, sigma, means, factor, clubs)

    @classmethod
    def in_order(cls, name: str, clubs: tuple[str, ...], beats: NDArray[np.float64]) -> "NamedClubs":
        """For the matrix model, whose clubs are listed strongest first. Their ratings only give that order."""
        digest = hashlib.sha256(repr(clubs).encode() + beats.tobytes()).hexdigest()
        means = np.array([-np.arange(len(clubs)), np.zeros(len(clubs))], np.float64)
        return cls(name, digest, 0.0, means, np.zeros((means.size, means.size)), clubs)

    @property
    def has_equals(self) -> bool:
        """Whether some clubs start every season with the very same strength."""
        exact = self.means.sum(axis=0)[~self.factor.any(axis=1).reshape(2, -1).any(axis=0)].astype(np.float32)
        return len(np.unique(exact)) < len(exact)

    @property
    def keys(self) -> dict[str, Any]:
        return {"sigma": self.sigma, "clubs": self.name}

    @property
    def id_spellings(self) -> dict[str, str]:
        seeds = f", seeds={self.seeds!r}" if any(self.seeds) else ""
        return {"clubs": f"Clubs(name={self.name!r}, digest={self.digest!r}{seeds})"}

    def identities(self, luck: Luck) -> Ints:
        """They are shuffled over the schedule each season."""
        return luck.by_lot(all_level(*luck.shape), Purpose.SEATS)

    def ratings(self, luck: Luck) -> Floats:
        if not self.factor.any():
            return self.means.astype(np.float32).take(self.identities(luck), axis=1)
        normals = luck.normals(Purpose.RATINGS)
        noise = product(self.factor, normals.reshape(self.means.size, -1)).reshape(normals.shape)
        drawn = (self.means[..., None] + noise).astype(np.float32)
        return luck.kernels.pick(drawn, self.identities(luck).astype(np.uint8))

    @property
    def pecking_order(self) -> NDArray[np.intp]:
        """By their own seeds, and after those by their mean ratings."""
        return np.lexsort((-self.means.sum(axis=0), [seed or np.inf for seed in self.seeds]))

    def as_pool(self, shared: int) -> "NamedPool":
        order = self.pecking_order
        clubs, seeds = (tuple(own[club] for club in order) for own in (self.clubs, self.seeds))
        factor = self.factor[np.concatenate([order, order + len(order)])]
        return NamedPool(self.name, self.digest, self.sigma, self.means[:, order], factor, clubs, seeds, shared=shared)

    def merit(self, luck: Luck) -> Floats:
        merit = -np.argsort(self.pecking_order).astype(float) if any(self.seeds) else self.means.sum(axis=0)
        standard: Floats = (merit / (merit.std() or 1)).astype(np.float32)
        return standard.take(self.identities(luck))


@dataclass(frozen=True)
class ClubsInPlace(NamedClubs):
    """For real fixtures, in which team k is club k."""

    def identities(self, luck: Luck) -> Ints:
        return in_order(*luck.shape).astype(np.int32)


@dataclass(frozen=True, kw_only=True)
class NamedPool(NamedClubs):
    """A league of n teams has the first n clubs, each with the same ratings and luck at every size."""

    shared: int

    @property
    def keys(self) -> dict[str, Any]:
        return {**super().keys, "pool": self.pool_size, "shared": self.shared}

    @property
    def pool_size(self) -> int:
        return len(self.clubs)

    @property
    def shared_clubs(self) -> int:
        return self.shared

    @property
    def admission(self) -> object:
        return "in order", self.pool_size

    def admit(self, luck: Luck, teams: int) -> Luck:
        return luck.admitted(in_order(*luck.shape)[:teams])

    def identities(self, luck: Luck) -> Ints:
        assert luck.clubs is not None
        return luck.clubs.astype(np.int32)

    def admission_places(self, luck: Luck) -> Ints:
        return self.identities(luck)
