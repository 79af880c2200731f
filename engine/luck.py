"""The random numbers of a block of seasons, which all formats and settings then share."""

import copy
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from propcache.api import cached_property

from leaguesweep.engine.arrays import Flags, Floats, Ints, Refine, Sides, all_level, in_order
from leaguesweep.engine.kernels import Kernels
from leaguesweep.engine.kernels.stream import REDRAW, Purpose

INDEPENDENT = np.array([0, 1], np.float32)


class Dates(NamedTuple):
    """The luck of a calendar.

    walks [date, kind, team, season]   the sum of the steps before that date
    uniforms [date, team, season]      the team's fortune in that date's match
    areas {rounds: [team, season]}     attack + defence walks, added up over that many dates
    """

    walks: Floats
    uniforms: Floats
    areas: dict[int, Floats]


class Luck:
    """All in standard units, for calendars of the given lengths. `mix` makes defence from attack and fresh noise.

    ratings [kind, team, season]       attack and defence at the start
    volatility [team, season]          a normal, which sets how far the team drifts
    reputation [team, season]          a normal, by which the seeding list errs
    clubs [team, season]               whose stream each team has, unless that is its own number's
    """

    def __init__(
        self,
        kernels: Kernels,
        clubs: int,
        mix: tuple[float, float],
        seed: int,
        seasons: range,
        calendars: Collection[int],
        drifts: bool,
    ) -> None:
        self.kernels, self.seed, self.first, self.calendars = kernels, seed, seasons.start, calendars
        self.shape, self.mix = (clubs, len(seasons)), np.array(mix, np.float32)
        self.kinds, self.drifts = 2 if any(mix) else 1, drifts
        self.clubs: Sides | None = None
        self.pool_strengths: Floats | None = None  # before some were left out

        self.streams = kernels.open_streams(seed, self.first, int(Purpose.SEASON), *self.shape)
        self.volatility, self.reputation, table_lots = kernels.draw(self.streams, INDEPENDENT)
        opening = kernels.draw(self.streams, self.mix)
        self.ratings, self.first_uniforms = opening[:2], opening[2]
        self.drawn: dict[int, Floats] = {Purpose.TABLE_LOTS: table_lots}
        self.whole_lots: dict[int, Ints] = {}

    @cached_property
    def dates(self) -> Dates:
        """Drawn only when the teams have their seats, which is faster than moving it there."""
        ends = sorted({2, *self.calendars})  # persistence takes the first step
        walks, uniforms, areas = self.kernels.walk(
            self.streams, self.mix, self.first_uniforms, np.array(ends, np.int32), self.drifts
        )
        return Dates(walks, uniforms, dict(zip(ends, areas, strict=True)))

    def normals(self, purpose: int) -> Floats:
        """[2, club, season], for all the clubs that drew luck."""
        streams = self.kernels.open_streams(self.seed, self.first, int(purpose), *self.shape)
        return self.kernels.draw(streams, INDEPENDENT)[:2]

    def uniform(self, purpose: int) -> Floats:
        if purpose not in self.drawn:
            clubs = in_order(*self.shape) if self.clubs is None else self.clubs
            self.drawn[purpose] = self.kernels.draw_uniforms(self.seed, self.first, int(purpose), clubs)
        return self.drawn[purpose]

    def lots(self, purpose: int) -> Ints:
        """The same as whole numbers, which rank faster: from 1 to 2, a float's bits count up."""
        if purpose not in self.whole_lots:
            self.whole_lots[purpose] = (self.uniform(purpose) + np.float32(1 - 2**-24)).view(np.int32)
        return self.whole_lots[purpose]

    def uniforms_of(self, purpose: int, teams: Sides, wanted: Flags | None = None) -> Floats:
        """What `uniform` has for these teams [row, season], or for those that are `wanted`. The others get 0.5."""
        clubs = teams if self.clubs is None else self.kernels.pick(self.clubs, teams)
        if wanted is None:
            return self.kernels.draw_uniforms(self.seed, self.first, int(purpose), clubs)
        return self.kernels.draw_some_uniforms(self.seed, self.first, int(purpose), clubs, wanted.view(np.uint8))

    def by_lot(self, level: Ints, purpose: int, refine: Refine | None = None) -> Ints:
        """Places, with level teams in a random order. Two that draw the same lot draw again."""
        while not self.kernels.is_settled(level := (refine or self.kernels.refine)(level, self.lots(purpose))):
            purpose += REDRAW
        return level

    def rank(self, strength: Floats, purpose: int = Purpose.TRUTH_LOTS) -> Ints:
        """Places by strength, with equal teams in an order of their own that the table knows nothing of."""
        places = self.kernels.rank(strength)
        return places if self.kernels.is_settled(places) else self.by_lot(places, purpose)

    def lots_of(self, teams: Sides) -> "Luck":
        """For drawing lots among the teams at `teams[seat, season]` alone, which are numbered by their seats."""
        own = copy.copy(self)
        own.clubs = teams if self.clubs is None else self.kernels.pick(self.clubs, teams)
        own.drawn, own.whole_lots = {}, {}
        return own

    def seated(self, teams: Sides, calendars: Collection[int]) -> "Luck":
        """Of the teams at `teams[seat, season]` alone, each with its own luck, but not what settles their ratings."""
        own, pick = self.lots_of(teams), self.kernels.pick
        vars(own).pop("dates", None)
        own.streams, own.first_uniforms = pick(self.streams, teams), pick(self.first_uniforms, teams)
        own.drawn[Purpose.TABLE_LOTS], own.calendars = pick(self.drawn[Purpose.TABLE_LOTS], teams), calendars
        return own

    def admitted(self, teams: Sides) -> "Luck":
        """Of these teams alone, with what settles their ratings too, and seated by lot."""
        seats = self.lots_of(teams).by_lot(all_level(*teams.shape), Purpose.SEATS)
        teams = self.kernels.pick(teams, self.kernels.order_of(seats))
        own = self.seated(teams, self.calendars)
        own.ratings, own.volatility, own.reputation = (
            self.kernels.pick(values, teams) for values in (self.ratings, self.volatility, self.reputation)
        )
        return own
