"""The random numbers of a block of seasons, which all formats and settings then share."""

import copy
from collections.abc import Collection

import numpy as np

from leaguesweep.engine.arrays import Floats, Ints, Sides, Words, all_level, in_order, is_settled
from leaguesweep.engine.kernels import Kernels
from leaguesweep.engine.kernels.stream import REDRAW, Purpose

INDEPENDENT = np.array([0, 1], np.float32)


class Luck:
    """All in standard units, for calendars of the given lengths. `mix` makes defence from attack and fresh noise.

    ratings [kind, team, season]       attack and defence at the start
    volatility [team, season]          a normal, which sets how far the team drifts
    walks [date, kind, team, season]   the sum of the steps before that date
    uniforms [date, team, season]      the team's fortune in that date's match
    areas {rounds: [team, season]}     attack + defence walks, added up over that many dates
    """

    def __init__(
        self,
        kernels: Kernels,
        clubs: int,
        mix: tuple[float, float],
        seed: int,
        seasons: range,
        calendars: Collection[int],
    ) -> None:
        self.kernels, self.seed, self.first = kernels, seed, seasons.start
        self.shape = (clubs, len(seasons))
        self.kinds = 2 if any(mix) else 1
        self.seated: Sides | None = None
        self.spread: Floats | None = None  # of a pool's strengths, before some were left out
        self.drawn: dict[int, Floats] = {}

        dates, weights = max(2, *calendars), np.array(mix, np.float32)
        self.walks = np.empty((dates, 2, *self.shape), np.float32)
        self.uniforms = np.empty((dates, *self.shape), np.float32)
        streams = kernels.open_streams(seed, self.first, int(Purpose.SEASON), *self.shape)
        self.walks[0] = 0
        normals, self.table_lots = self.draw_from(streams, INDEPENDENT)
        self.drawn[Purpose.TABLE_LOTS] = self.table_lots
        self.volatility: Floats = normals[0]
        self.ratings, self.uniforms[0] = self.draw_from(streams, weights)
        self.areas: dict[int, Floats] = {}
        area, done = np.zeros(self.shape, np.float32), 1
        for rounds in sorted({*calendars, dates}):
            kernels.walk(streams, weights, self.walks[done - 1 : rounds], self.uniforms[done:rounds], area)
            self.areas[rounds], done = area.copy(), rounds

    def draw_from(self, streams: Words, mix: Floats) -> tuple[Floats, Floats]:
        """Two normals and a uniform for each team and season."""
        walk, uniforms = np.empty((2, 2, *self.shape), np.float32), np.empty((1, *self.shape), np.float32)
        walk[0] = 0
        self.kernels.walk(streams, mix, walk, uniforms, np.zeros(self.shape, np.float32))
        return walk[1], uniforms[0]

    def draw(self, purpose: int) -> tuple[Floats, Floats]:
        streams = self.kernels.open_streams(self.seed, self.first, int(purpose), *self.shape)
        normals, uniforms = self.draw_from(streams, INDEPENDENT)
        return self.seat(normals), self.seat(uniforms)

    def uniform(self, purpose: int) -> Floats:
        if purpose not in self.drawn:
            self.drawn[purpose] = self.first_uniforms(purpose, self.clubs)
        return self.drawn[purpose]

    @property
    def clubs(self) -> Sides:
        """Each team's number among the clubs that drew luck."""
        return in_order(*self.shape) if self.seated is None else self.seated

    def first_uniforms(self, purpose: int, clubs: Sides) -> Floats:
        return self.kernels.draw_uniforms(self.seed, self.first, int(purpose), clubs.astype(np.uint32))

    def uniforms_of(self, purpose: int, teams: Sides) -> Floats:
        """What `uniform` has for these teams [row, season], without drawing for the others."""
        return self.first_uniforms(purpose, teams if self.seated is None else self.kernels.pick(self.seated, teams))

    def by_lot(self, level: Ints, purpose: int) -> Ints:
        """Places, with level teams in a random order. Two that draw the same lot draw again."""
        while not is_settled(level := self.kernels.refine(level, self.uniform(purpose))):
            purpose += REDRAW
        return level

    def rank(self, strength: Floats) -> Ints:
        """Places by strength, with equal teams in an order of their own that the table knows nothing of."""
        places = self.kernels.refine(all_level(*strength.shape), strength)
        return places if is_settled(places) else self.by_lot(places, Purpose.TRUTH_LOTS)

    def keep_only(self, teams: Sides) -> None:
        """Keep the teams at `teams[seat, season]`, each with its own luck, and number them by their seats."""
        pick = self.kernels.pick
        self.seated, self.drawn = teams if self.seated is None else pick(self.seated, teams), {}
        self.ratings, self.volatility = pick(self.ratings, teams), pick(self.volatility, teams)
        self.walks, self.uniforms = pick(self.walks, teams), pick(self.uniforms, teams)
        self.areas = {rounds: pick(area, teams) for rounds, area in self.areas.items()}
        self.drawn[Purpose.TABLE_LOTS] = self.seat(self.table_lots)

    def reseated(self, teams: Sides, rounds: int) -> "Luck":
        """A copy that keeps only these teams, for one calendar."""
        own = copy.copy(self)
        own.walks, own.uniforms, own.areas = self.walks[:rounds], self.uniforms[:rounds], {rounds: self.areas[rounds]}
        own.keep_only(teams)
        return own

    def seat(self, values: Floats) -> Floats:
        """From [..., club, season] to [..., team, season]."""
        return values if self.seated is None else self.kernels.pick(values, self.seated)
