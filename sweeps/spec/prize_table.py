"""The places that are played for, as a format or a whole sweep states them."""

from typing import Annotated, Any

from pydantic import Field

from leaguesweep.engine.formats.format import MAX_TEAMS
from leaguesweep.engine.formats.prizes import Prizes
from leaguesweep.sweeps.spec.schema import OneOrMore, Table, Whole

Place = Annotated[Whole, Field(ge=1, lt=MAX_TEAMS)]


class PrizeTable(Table):
    top_places: Place | None = None
    bottom_places: Annotated[Whole, Field(ge=0, lt=MAX_TEAMS)] | None = None
    prize_places: OneOrMore[Place] | None = None

    @property
    def stated_prizes(self) -> dict[str, Any]:
        return {key: value for key in PrizeTable.model_fields if (value := getattr(self, key)) is not None}

    @property
    def prizes(self) -> Prizes:
        bottom = Prizes.bottom if self.bottom_places is None else self.bottom_places
        return Prizes(self.top_places or Prizes.top, bottom, tuple(sorted({*(self.prize_places or ())})))

    def in_place_of(self, prizes: Prizes) -> Prizes:
        return self.over(PrizeTable.model_construct(**prize_keys(prizes))).prizes

    def over(self, other: "PrizeTable | None") -> "PrizeTable":
        """These keys, and the other's where these are silent. Its lines go with its places, and yield with them."""
        fallback = other.stated_prizes if other else {}
        if self.stated_prizes:
            fallback.pop("prize_places", None)
        return PrizeTable(**{**fallback, **self.stated_prizes})


def prize_keys(prizes: Prizes) -> dict[str, Any]:
    keys: dict[str, Any] = {"top_places": prizes.top, "bottom_places": prizes.bottom}
    return {**keys, "prize_places": list(prizes.places)} if prizes.places else keys
