"""One `[grid]` block: its worlds, its contests, and what it may not hold."""

from collections.abc import Iterator
from itertools import product

from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats import POINT, Format, Points, sized
from leaguesweep.engine.seasons import Contest
from leaguesweep.engine.worlds import MODEL_DEFAULTS, World
from leaguesweep.sweeps.club_tables import ClubsTable
from leaguesweep.sweeps.sweep_file import GridTable


def optional(values: list[int] | None) -> list[int | None]:
    return [*values] if values else [None]


def with_clubs(block: GridTable, name: str, clubs: ClubsTable) -> GridTable:
    """The clubs settle the league's size and spread, and give the model's defaults."""
    for key in "sigma", "pool":
        if getattr(block, key):
            raise InputError(f"{key}: named clubs have ratings of their own. Leave {key} out")
    if block.teams not in (None, [len(clubs.teams)]):
        raise InputError(f"teams: '{name}' has {len(clubs.teams)} clubs. Leave teams out")
    keys = (
        "model",
        "intercept",
        "home_advantage",
        *["rho"] * ("correlated-poisson" in (block.model or [clubs.model or World.model])),
    )
    own = {key: [value] for key in keys if getattr(block, key) is None and (value := getattr(clubs, key)) is not None}
    return block.model_copy(update={**own, "clubs": name, "teams": [len(clubs.teams)]})


def worlds_of(block: GridTable, teams: int, smallest: int, named: ClubsTable | None) -> Iterator[World]:
    for model in block.model or [World.model]:
        rho, intercept, home_advantage = MODEL_DEFAULTS[model]
        clubs, sigmas = None, block.sigma or [World.sigma]
        if named and block.clubs:
            try:
                clubs = named.build(block.clubs, model == "ordinal")
            except InputError as error:
                raise InputError(f"clubs: {error}") from None
            sigmas = [round(float(clubs.ratings.var(axis=1).sum() / (1 if model == "ordinal" else 2)) ** 0.5, 3)]
        if model == "ordinal" and min(block.intercept or [0]) < 0:
            raise InputError("intercept: in the ordinal model it sets the share of draws. Use 0 or more")
        for pool, shared in product(optional(block.pool), optional(block.shared)):
            if pool and pool < teams:
                raise InputError(f"pool: {pool} clubs cannot fill a league of {teams}. Use {teams} or more")
            if shared and (not pool or shared > smallest):
                raise InputError(f"shared: needs a pool, and at most the {smallest} teams of the smallest league")
            for values in product(
                block.alpha,
                sigmas,
                block.rho if block.rho and model == "correlated-poisson" else [rho],
                block.intercept or [intercept],
                block.home_advantage or [home_advantage],
                optional(block.drift_rounds),
            ):
                yield World(model, teams, *values, pool, (shared or smallest) if pool else None, clubs)


def contests_of(block: GridTable, formats: list[Format], teams: int) -> tuple[Contest, ...]:
    contests = {}
    for format in formats:
        if format.teams in (None, teams):
            try:
                fitted = sized(format, teams)
            except InputError as error:
                raise InputError(f"format: '{format.name}': {error}") from None
            for win in block.win_points:
                points = format.points or Points(round(win * POINT))
                contests[format.name, points.win] = Contest(fitted, points)
    return tuple(contests.values())


def sizes_of(block: GridTable, formats: list[Format]) -> list[int]:
    return sorted({*(block.teams or filter(None, (format.teams for format in formats)))} or [World.teams])


def check_block(block: GridTable, formats: list[Format], sizes: list[int]) -> Iterator[str]:
    """Refuse what cannot run, and yield a note for each format that runs in part of the block only."""
    if any(block.rho or []) and "correlated-poisson" not in (block.model or [World.model]):
        raise InputError("rho: only the correlated-poisson model has it. Use that model, or leave rho out")
    for format in formats:
        if "ordinal" in (block.model or []) and format.goal_rules:
            raise InputError(
                f"format: '{format.name}' uses {', '.join(format.goal_rules)}, but the ordinal model has no goals. "
                "Use a Poisson model, or a format table with rules that need only results, such as level = 'penalties'"
            )
        if format.teams and format.teams not in sizes:
            raise InputError(
                f"format: '{format.name}' is for {format.teams} teams (its groups add up to that), but teams is "
                f"{', '.join(map(str, sizes))}. Add {format.teams} to teams, or use another format"
            )
        if format.teams and len(sizes) > 1 and not all(other.teams for other in formats):
            yield f"'{format.name}' runs with {format.teams} teams only."
        if format.points and block.win_points != [format.points.win / POINT]:
            yield f"'{format.name}' states its own points, so it ignores win_points and counts once."
