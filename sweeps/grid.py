"""Expand a sweep file into its cells."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats import Format
from leaguesweep.engine.metrics import METRICS, PAPER_METRICS
from leaguesweep.engine.seasons import Contest
from leaguesweep.engine.worlds import World
from leaguesweep.sweeps.baselines import neighbouring_round_robins, search_baseline
from leaguesweep.sweeps.blocks import check_block, contests_of, sizes_of, with_clubs, worlds_of
from leaguesweep.sweeps.club_tables import ClubsTable, find_clubs
from leaguesweep.sweeps.format_tables import FormatTable
from leaguesweep.sweeps.named_formats import find_format
from leaguesweep.sweeps.reading import checked, read_toml, snake
from leaguesweep.sweeps.sweep_file import SweepFile, find_sweep

MAX_CELLS = 1_000_000
MAX_KEPT_BYTES = 50_000_000_000
WORLD_KEYS = tuple(field.name for field in fields(World))


def identity(*values: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(values).encode(), digest_size=8).digest()) >> 1


def world_id(world: World) -> int:
    """Unset keys are left out, so that a new key leaves the ids in stored results alone."""
    return identity(*((key, value) for key in WORLD_KEYS if (value := getattr(world, key)) is not None))


def contest_id(contest: Contest) -> int:
    return identity(contest.format.name, contest.points.win)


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


@dataclass(frozen=True)
class Recording:
    """What is kept of each season."""

    metrics: tuple[str, ...] = PAPER_METRICS
    keep_seasons: bool = False

    @property
    def uses_prizes(self) -> bool:
        return any(METRICS[name].uses_prizes for name in self.metrics)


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
    def recording(self) -> Recording:
        pooled = ["shared_kendall_tau"] * any(league.world.pool for league in self.leagues)
        search = self.file.search
        needed = [*self.file.precision, *([search.objective, search.suspense, *search.floor] if search else [])]
        metrics = tuple(name for name in METRICS if name in (*PAPER_METRICS, *pooled, *needed, *self.file.metrics))
        return Recording(metrics, self.file.keep_seasons)


def with_baseline(file: SweepFile, source: str, folder: Path) -> SweepFile:
    """A search's grid holds its settings and its baseline."""
    assert file.search
    if file.precision or file.keep_seasons or file.round_robins:
        raise InputError(
            f"{source}: search: it decides its own seasons and formats. "
            "Leave out precision, keep_seasons and round_robins"
        )
    first = file.grid[0]
    baseline = file.search.baseline or file.baseline or (first.format[0] if len(first.format) == 1 else None)
    if not baseline:
        # Clubs files and formats can fix the size too, so the block is expanded to find it.
        block = first if "format" in first.model_fields_set else first.model_copy(update={"format": ["1RR"]})
        league = expand(file.model_copy(update={"search": None, "grid": [block]}), "", source, folder).leagues[0]
        baseline = search_baseline(league.world.teams, file.search)
        sized_blocks = [
            b if b.teams or b.clubs else b.model_copy(update={"teams": [league.world.teams]}) for b in file.grid
        ]
        file = file.model_copy(update={"grid": sized_blocks})
    assert file.search
    grid = [block.model_copy(update={"format": [baseline]}) for block in file.grid]
    search = file.search.model_copy(update={"baseline": None})
    return file.model_copy(update={"grid": grid, "baseline": baseline, "search": search})


def expand(file: SweepFile, name: str, source: str, folder: Path = Path()) -> Sweep:
    """`source` names the file in errors. Format files are found from `folder`."""
    file = with_baseline(file, source, folder) if file.search else file
    tables: dict[str, FormatTable] = {}
    club_tables: dict[str, ClubsTable] = {}
    leagues: dict[World, tuple[Contest, ...]] = {}
    blocks, notes, cells = [], list[str](), 0

    def resolve(text: str, key: str) -> Format:
        try:
            format, table = find_format(text, file.formats, folder, file)
        except InputError as error:
            raise InputError(f"{key}: {error}") from None
        if table and tables.setdefault(format.name, table) != table:
            raise InputError(f"{key}: two different formats are named '{format.name}'. Rename one")
        return format

    def yardsticks(formats: list[Format], teams: int) -> list[Format]:
        measured = (f for f in formats if f.teams in (None, teams) and (f.name in tables or not f.is_round_robin))
        added = [rr for format in measured for rr in neighbouring_round_robins(format, teams, file.prizes)]
        if taken := [format.name for format in added if format.name in {*tables, *file.formats}]:
            raise InputError(f"format: round_robins adds a format named '{taken[0]}'. Rename yours")
        return added

    for number, block in enumerate(file.grid, 1):
        try:
            named = None
            if block.clubs:
                try:
                    club_name, named = find_clubs(block.clubs, file.clubs, folder)
                except InputError as error:
                    raise InputError(f"clubs: {error}") from None
                if club_tables.setdefault(club_name, named) != named:
                    raise InputError(f"clubs: two different sets of clubs are named '{club_name}'. Rename one")
                block = with_clubs(block, club_name, named)
            formats = [resolve(text, "format") for text in dict.fromkeys(block.format)]
            sizes = sizes_of(block, formats)
            notes += check_block(block, formats, sizes)
            block = block.model_copy(update={"format": [format.name for format in formats], "teams": sizes})
            cells += math.prod(len(set(values)) for _, values in block if isinstance(values, list)) * (
                3 if file.round_robins else 1
            )
            if cells > MAX_CELLS:
                raise InputError(f"size: {cells:,} cells, and the limit is {MAX_CELLS:,}. Use fewer values")
            for teams in sizes:
                contests = contests_of(block, formats, teams)
                if file.round_robins:
                    contests = union(contests, contests_of(block, yardsticks(formats, teams), teams))
                for world in worlds_of(block, teams, sizes[0], named) if contests else ():
                    leagues[world] = union(leagues.get(world, contests), contests)
        except InputError as error:
            raise InputError(f"{source}: grid{f'[{number}]' if len(file.grid) > 1 else ''}.{error}") from None
        blocks.append(block)

    try:
        baseline = resolve(file.baseline, "baseline").name if file.baseline else None
        if baseline and not any(baseline in block.format for block in blocks):
            raise InputError(f"baseline: '{baseline}' is not in the grid. Add it to the formats")
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    kinds = (
        {(world.teams, contest.points) for world, contests in leagues.items() for contest in contests}
        if file.search
        else ()
    )
    if len(kinds) > 1:
        raise InputError(f"{source}: search: it takes one value of teams and one of win_points. Run one for each")
    targeted = "bottom_overlap" in (*file.precision, file.search and file.search.objective)
    if targeted and any(not contest.format.prizes.bottom for contests in leagues.values() for contest in contests):
        raise InputError(f"{source}: bottom_overlap cannot be a target where a format relegates nobody")
    resolved = file.model_copy(update={"grid": blocks, "formats": tables, "clubs": club_tables, "baseline": baseline})
    return Sweep(name, resolved, tuple(League(*item) for item in leagues.items()), tuple(dict.fromkeys(notes)))


def union(some: tuple[Contest, ...], more: tuple[Contest, ...]) -> tuple[Contest, ...]:
    if some is more:
        return some
    return tuple({(contest.format.name, contest.points.win): contest for contest in (*some, *more)}.values())


def overlaid(given: Any, changes: Mapping[str, object]) -> Any:
    """A table, or each of several, with the changes that are not None. Anything else is left to be refused."""
    if isinstance(given, list):
        return [overlaid(table, changes) for table in given]
    if not isinstance(given, Mapping):
        return given
    new = {key: value for key, value in changes.items() if value is not None}
    return {**{key: value for key, value in given.items() if snake(key) not in new}, **new}


def load_sweep(
    sweep: str | Path | Mapping[str, Any], within: Mapping[str, Mapping[str, object]] | None = None, **keys: object
) -> Sweep:
    """From a bundled name, a file, or what a file would hold.

    `keys` replace its top-level keys, and `within` those of its tables, as in `{"grid": {"teams": 16}}`.
    """
    if isinstance(sweep, Mapping):
        given, name, source, folder = sweep, "sweep", "sweep", Path()
    else:
        path = find_sweep(sweep)
        given, name, source, folder = read_toml(path), path.stem, str(sweep), path.parent
    tables = {snake(key): value for key, value in given.items()}
    inner = {table: overlaid(tables.get(table, {}), changes) for table, changes in (within or {}).items()}
    if "search" in inner and "search" not in tables:
        name, source = ("search", "search") if isinstance(sweep, Mapping) else (f"{name}-search", source)
    loaded = expand(checked(SweepFile, overlaid(given, {**keys, **inner}), source), name, source, folder)
    if loaded.file.keep_seasons:  # here and not in `expand`, since stored results open at any size
        size = sum(league.kept_bytes(loaded.file.seasons) for league in loaded.leagues)
        if size > MAX_KEPT_BYTES:
            raise InputError(
                f"{source}: keep_seasons: the ranks would take {size / 1e9:,.0f} GB, and the limit is "
                f"{MAX_KEPT_BYTES / 1e9:.0f} GB. Lower seasons, or keep them for fewer cells"
            )
    return loaded
