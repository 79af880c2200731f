"""What the files of a results folder are called."""

import re

from leaguesweep.sweeps.store.locations import Location

MANIFEST = "manifest.json"
STOPS = "stops.json"
OUTCOME = "search.arrow"
PART_NAME = re.compile(r"data/[^/]+/[^/]+/seasons-(?P<first>\d+)-(?P<stop>\d+)-(?P<digest>[0-9a-f]{24})\.arrow")


def part_names(location: Location) -> list[str]:
    return list(filter(PART_NAME.fullmatch, location.names("data", recursive=True)))
