"""A sweep's cells, and their ids."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from leaguesweep.engine.formats.format import Contest, Format
from leaguesweep.engine.metrics import PAPER_METRICS, Metric
from leaguesweep.engine.models.strengths import Drawn, NamedClubs
from leaguesweep.engine.models.world import WORLD_KEYS, World
from leaguesweep.engine.words import listing
from leaguesweep.sweeps.spec.sweep_file import SweepFile


def id_of(text: str) -> int:
    """Stored results rest on these ids, so the texts are made of plain values alone, and never change."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 1


def world_id(world: World) -> int:
    """Unset keys are left out, so that a new key leaves the ids in stored results alone."""
    spellings = {key: repr(value) for key, value in world.keys.items() if value is not None}
    spellings |= world.strengths.id_spellings
    return id_of("(" + ", ".join(f"('{key}', {text})" for key, text in spellings.items()) + ")")


def contest_id(contest: Contest) -> int:
    return id_of(f"({contest.format.name!r}, {contest.points.win})")


@dataclass(frozen=True)
class League:
    """The cells that share a world. A cell's id is the world's XOR the contest's."""

    world: World
    contests: tuple[Contest, ...]

    @property
    def cell_ids(self) -> list[int]:
        world = world_id(self.world)
        return [world ^ contest_id(contest) for contest in self.contests]

    def kept_bytes(self, seasons: int) -> int:
        """Before compression: a final and a true rank for each team."""
        return 2 * self.world.teams * len(self.contests) * seasons


def own_keys(leagues: Iterable[League]) -> list[str]:
    """The parameters that only a user's models have."""
    return sorted({key for league in leagues for key in league.world.model.keys} - {*WORLD_KEYS})


@dataclass(frozen=True)
class Recording:
    """What is kept of each season."""

    metrics: Mapping[str, Metric]
    keep_seasons: bool = False
    rivals: tuple[str, ...] = ()

    @property
    def uses_prizes(self) -> bool:
        return any(metric.uses_prizes for metric in self.metrics.values())


@dataclass(frozen=True)
class Sweep:
    """`file` is self-contained: it holds the tables of the presets and format files that the sweep names."""

    name: str
    file: SweepFile
    leagues: tuple[League, ...]
    notes: tuple[str, ...]

    @property
    def cells(self) -> int:
        return sum(len(league.contests) for league in self.leagues)

    @cached_property
    def cell_ids(self) -> frozenset[int]:
        return frozenset(cell for league in self.leagues for cell in league.cell_ids)

    @cached_property
    def formats(self) -> dict[tuple[str, int], Format]:
        """Each sized format, by its name and the teams."""
        shared = {id(league.contests): league for league in self.leagues}.values()
        return {(c.format.name, league.world.teams): c.format for league in shared for c in league.contests}

    @cached_property
    def own_keys(self) -> list[str]:
        return own_keys(self.leagues) if self.file.code else []

    @property
    def caveats(self) -> list[str]:
        """What its figures assume, beyond the keys that it states."""
        return [*self.admitted_clubs, *self.equal_clubs, *self.assumed_seeding]

    @property
    def assumed_seeding(self) -> list[str]:
        seeded = {name for (name, _), format in self.formats.items() if format.uses_seeding}
        silent = [block for block in self.file.grid if not block.seeding and seeded & {*block.format}]
        by_clubs = "named clubs are seeded by their own seeds, or else by rating"
        drawn = f"the seeding list correlates with the teams' strengths at {Drawn.usual_seeding:g}"
        return [
            f"Assumed: {words}. Set seeding to vary that."
            for words in sorted({by_clubs if block.clubs else drawn for block in silent})
        ]

    @cached_property
    def named_clubs(self) -> dict[NamedClubs, list[int]]:
        """Each set of them, with the sizes that it is played at."""
        sizes: dict[NamedClubs, set[int]] = {}
        for world in (league.world for league in self.leagues if self.file.clubs):
            if isinstance(world.strengths, NamedClubs):
                sizes.setdefault(world.strengths, set()).add(world.teams)
        return {clubs: sorted(own) for clubs, own in sizes.items()}

    @property
    def admitted_clubs(self) -> list[str]:
        """Who plays at each size, where named clubs are a pool."""
        notes = []
        for clubs, sizes in ((clubs, sizes) for clubs, sizes in self.named_clubs.items() if clubs.pool_size):
            added = "".join(f"; {size} adds {listing(clubs.clubs[last:size])}" for last, size in pairwise(sizes))
            notes.append(
                f"A league takes its teams from '{clubs.name}' by {'seed' if any(clubs.seeds) else 'rating'}: "
                f"the first {sizes[0]} end with {clubs.clubs[sizes[0] - 1]}{added}."
            )
        return [*dict.fromkeys(notes)]

    @property
    def equal_clubs(self) -> list[str]:
        """A caveat for each set of named clubs in which strength does not settle the true ranking."""
        return [
            f"Some clubs of '{name}' are exactly equal. Lots order them in the true ranking, unless drift parts them."
            for name in sorted({clubs.name for clubs in self.named_clubs if clubs.has_equals})
        ]

    @cached_property
    def effort_lines(self) -> dict[tuple[str, int], list[int]]:
        """For the formats in which teams slacken, by name and teams: the lines that are played for."""
        shared = {id(league.contests): league for league in self.leagues if league.world.has_effort}.values()
        return {
            (c.format.name, league.world.teams): c.format.prizes.lines(league.world.teams)
            for league in shared
            for c in league.contests
        }

    @cached_property
    def recording(self) -> Recording:
        needed = {*PAPER_METRICS, *self.file.precision, *self.file.metrics}
        if any(league.world.strengths.pool_size for league in self.leagues):
            needed.add("shared_kendall_tau")
        if any(format.fewest_matches < format.matches for format in self.formats.values()):
            needed.add("mean_matches")
        if search := self.file.search:
            needed |= {search.objective, search.suspense, *search.floor}
        metrics = {name: metric for name, metric in self.file.known_metrics.items() if name in needed}
        return Recording(metrics, self.file.keep_seasons, tuple(self.file.rival or ()))
