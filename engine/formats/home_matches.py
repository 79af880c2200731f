"""How many matches a club plays at home."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from leaguesweep.engine.formats.format import Group, Stage
from leaguesweep.engine.formats.pairings import Rest, RoundRobin


def overlaps(one: slice, other: slice) -> bool:
    return bool(one.start < other.stop and other.start < one.stop)


def stays_together(places: slice, stage: Stage) -> bool:
    """Whether the same teams hold these places after the stage as before it."""
    return all(
        not group.pairing.plays or not overlaps(own, places) or places.start <= own.start < own.stop <= places.stop
        for own, group in stage.placed_groups
    )


def with_odd_legs_paired(stages: tuple[Stage, ...]) -> list[list[tuple[slice, Group]]]:
    """Where the same teams play odd round robins twice, the second evens out the first. So a leg moves over to that."""
    groups = [[] if stage.neutral else [*stage.placed_groups] for stage in stages]
    for first, second in combinations(range(len(stages)), 2):
        for at, (places, group) in enumerate(groups[second]):
            uneven = [
                (number, index)
                for number in range(second)
                for index, (own, other) in enumerate(groups[number])
                if overlaps(own, places) and other.pairing.leaves_pairs_uneven
            ]
            if group.pairing.meetings % 2 == 0 or len(uneven) != 1 or uneven[0][0] != first:
                continue
            own, earlier = groups[first][uneven[0][1]]
            if (
                own == places
                and earlier.pairing.meetings
                and all(stays_together(own, s) for s in stages[:second][first:])
            ):
                legs = group.pairing.meetings - 1
                groups[first][uneven[0][1]] = own, replace(earlier, pairing=RoundRobin(earlier.pairing.meetings + 1))
                groups[second][at] = own, replace(group, pairing=RoundRobin(legs) if legs else Rest())
    return groups


def home_match_range(stages: tuple[Stage, ...]) -> tuple[int, int]:
    """Bounds on a club's home matches in sized stages."""
    teams = stages[0].groups[0].size
    fewest, most, uneven = np.zeros(teams, int), np.zeros(teams, int), np.zeros(teams, bool)
    for stage, groups in zip(stages, with_odd_legs_paired(stages), strict=True):
        counted = {places.start: group.pairing for places, group in groups}
        for places, group in stage.placed_groups:
            if group.pairing.plays:
                pairing, is_uneven = counted.get(places.start, Rest()), bool(uneven[places].any())
                low, high = pairing.home_matches(group.size, is_uneven)
                fewest[places], most[places] = fewest[places].min() + low, most[places].max() + high
                uneven[places] = is_uneven or pairing.leaves_pairs_uneven
    return int(fewest.min()), int(most.max())
