"""Expand a sweep file into its cells. An error begins with the path of the key at fault."""

import math
from dataclasses import dataclass, field
from pathlib import Path

from leaguesweep.engine.errors import InputError, number_among, under
from leaguesweep.engine.formats.format import Contest, Format
from leaguesweep.engine.models.world import World
from leaguesweep.sweeps.baselines import neighbouring_round_robins, search_baseline
from leaguesweep.sweeps.blocks import check_block, contests_of, sizes_of, with_clubs, worlds_of
from leaguesweep.sweeps.cells import League, Sweep
from leaguesweep.sweeps.spec.club_tables import ClubsTable, find_clubs
from leaguesweep.sweeps.spec.format_tables import FormatTable
from leaguesweep.sweeps.spec.named_formats import find_format
from leaguesweep.sweeps.spec.search_table import SearchTable
from leaguesweep.sweeps.spec.sweep_file import GridTable, SweepFile

MAX_CELLS = 1_000_000


def union(some: tuple[Contest, ...], more: tuple[Contest, ...]) -> tuple[Contest, ...]:
    if some is more:
        return some
    return tuple({(contest.format.name, contest.points.win): contest for contest in (*some, *more)}.values())


@dataclass
class Expansion:
    """The cells so far, and the tables of the formats and clubs that they use. Files are found from `folder`."""

    file: SweepFile
    folder: Path
    formats: dict[str, FormatTable] = field(default_factory=dict)
    clubs: dict[str, ClubsTable] = field(default_factory=dict)
    leagues: dict[World, tuple[Contest, ...]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    cells: int = 0

    def format_named(self, text: str) -> Format:
        format, table = find_format(text, self.file.formats, self.folder, self.file)
        if table and self.formats.setdefault(format.name, table) != table:
            raise InputError(f"two different formats are named '{format.name}'. Rename one")
        return format

    def clubs_named(self, text: str) -> tuple[str, ClubsTable]:
        name, table = find_clubs(text, self.file.clubs, self.folder)
        if self.clubs.setdefault(name, table) != table:
            raise InputError(f"two different sets of clubs are named '{name}'. Rename one")
        return name, table

    def added_round_robins(self, formats: list[Format], teams: int) -> list[Format]:
        running = (format for format in formats if format.teams in (None, teams))
        added = [other for format in running for other in neighbouring_round_robins(format, teams, self.file.prizes)]
        if taken := [format.name for format in added if format.name in {*self.formats, *self.file.formats}]:
            raise InputError(f"format: round_robins adds a format named '{taken[0]}'. Rename yours")
        return added

    def rivals(self) -> list[str] | None:
        """As the clubs spell them."""
        if (rivals := self.file.rival) and not self.clubs:
            raise InputError("rival: only named clubs have one. Give `clubs`")
        for name, clubs in self.clubs.items():
            with under(f"rival: '{name}' "):
                rivals = rivals and sorted({[*clubs.teams][number_among([*clubs.teams], rival)] for rival in rivals})
        return rivals

    def count(self, block: GridTable) -> None:
        """Before the cells are made, so that a vast grid is refused at once."""
        combinations = math.prod(
            len(set(values)) for _, values in (*block, *(block.parameters or {}).items()) if isinstance(values, list)
        )
        self.cells += 3 * combinations if self.file.round_robins else combinations
        if self.cells > MAX_CELLS:
            raise InputError(f"size: {self.cells:,} cells, and the limit is {MAX_CELLS:,}. Use fewer values")

    def add(self, block: GridTable) -> GridTable:
        """Gives the block with its names and sizes spelled out."""
        with under("format: "):
            formats, clubs = [self.format_named(text) for text in dict.fromkeys(block.format)], None
        if block.clubs:
            with under("clubs: "):
                name, clubs = self.clubs_named(block.clubs)
            block = with_clubs(block, self.file, name, clubs, formats)
        sizes = sizes_of(block, formats)
        self.notes += check_block(block, self.file, formats, sizes)
        stated = sorted({*(block.teams or sizes)})  # where the formats without a size of their own play
        block = block.model_copy(update={"format": [format.name for format in formats], "teams": stated})
        self.count(block)
        for teams in sizes:
            playing = [format for format in formats if format.teams or teams in stated]
            if not (contests := contests_of(block, playing, teams)):
                continue
            if self.file.round_robins:
                contests = union(contests, contests_of(block, self.added_round_robins(playing, teams), teams))
            for world in worlds_of(block, self.file, teams, sizes[0], clubs):
                self.leagues[world] = union(self.leagues.get(world, contests), contests)
        return block


def with_baseline(file: SweepFile, limits: SearchTable, folder: Path) -> SweepFile:
    """A search's grid holds its settings and its baseline."""
    if file.precision or file.keep_seasons or file.round_robins:
        raise InputError(
            "search: it decides its own seasons and formats. Leave out precision, keep_seasons and round_robins"
        )
    first, blocks = file.grid[0], file.grid
    baseline = limits.baseline or file.baseline or (first.format[0] if len(first.format) == 1 else None)
    if not baseline:
        # Clubs files and formats can fix the size too, so the block is expanded to find it.
        block = first if "format" in first.model_fields_set else first.model_copy(update={"format": ["1RR"]})
        teams = expand(file.model_copy(update={"search": None, "grid": [block]}), "", folder).leagues[0].world.teams
        baseline = search_baseline(teams, limits)
        blocks = [own if own.teams or own.clubs else own.model_copy(update={"teams": [teams]}) for own in blocks]
    grid = [block.model_copy(update={"format": [baseline]}) for block in blocks]
    search = limits.model_copy(update={"baseline": None})
    return file.model_copy(update={"grid": grid, "baseline": baseline, "search": search})


def check_sweep(sweep: Sweep) -> None:
    """What only the whole sweep shows."""
    file = sweep.file
    if file.search and len({(league.world.teams, c.points) for league in sweep.leagues for c in league.contests}) > 1:
        raise InputError("search: it takes one value of teams and one of win_points. Run one for each")
    targets = *file.precision, file.search and file.search.objective
    if "goals_per_match" in targets and not all(league.world.model.has_goals for league in sweep.leagues):
        raise InputError("goals_per_match cannot be a target where a model has no goals")
    if "champion_points" in targets and not all(format.has_points for format in sweep.formats.values()):
        raise InputError("champion_points cannot be a target where a format has no points")
    if "bottom_overlap" in targets and any(not format.prizes.bottom for format in sweep.formats.values()):
        raise InputError("bottom_overlap cannot be a target where a format relegates nobody")


def expand(file: SweepFile, name: str, folder: Path = Path()) -> Sweep:
    if file.search:
        file = with_baseline(file, file.search, folder)
    found, blocks = Expansion(file, folder), []
    places, named = [f"grid[{k}]." if len(file.grid) > 1 else "grid." for k, _ in enumerate(file.grid, 1)], set[str]()
    for place, block in zip(places, file.grid, strict=True) if file.baseline else ():
        with under(f"{place}format: "):
            named |= {found.format_named(text).name for text in block.format}
    with under("baseline: "):
        baseline = found.format_named(file.baseline).name if file.baseline else None
    added = [file.baseline] if file.baseline and baseline not in named else []
    for place, block in zip(places, file.grid, strict=True):
        with under(place):
            blocks.append(found.add(block.model_copy(update={"format": [*added, *block.format]})))
    spelled_out = {
        "grid": blocks,
        "formats": found.formats,
        "clubs": found.clubs,
        "baseline": baseline,
        "rival": found.rivals(),
    }
    leagues = tuple(League(world, contests) for world, contests in found.leagues.items())
    sweep = Sweep(name, file.model_copy(update=spelled_out), leagues, tuple(dict.fromkeys(found.notes)))
    check_sweep(sweep)
    return sweep
