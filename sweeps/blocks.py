"""One `[grid]` block: its worlds, its contests, and what it may not hold."""

from collections.abc import Iterator
from itertools import product

from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import Contest, Format, sized
from leaguesweep.engine.formats.points import POINT, Points
from leaguesweep.engine.models.match_models import MODEL_PARAMETERS, MODELS, MatchModel
from leaguesweep.engine.models.strengths import Drawn, Pool, Strengths
from leaguesweep.engine.models.world import World
from leaguesweep.engine.words import listing
from leaguesweep.sweeps.spec.club_tables import ClubsTable
from leaguesweep.sweeps.spec.sweep_file import GridTable


def optional(values: list[int] | None) -> list[int | None]:
    return [*values] if values else [None]


def with_clubs(block: GridTable, name: str, clubs: ClubsTable) -> GridTable:
    """The clubs settle the league's size and spread, and give the model's defaults."""
    for key in "sigma", "pool":
        if getattr(block, key):
            raise InputError(f"{key}: named clubs have ratings of their own. Leave {key} out")
    if block.teams not in (None, [len(clubs.teams)]):
        raise InputError(f"teams: '{name}' has {len(clubs.teams)} clubs. Leave teams out")
    models = block.model or [clubs.model or World.model.name]
    keys = {"model", *(key for model in models for key in MODELS[model].parameters())}
    own = {key: [value] for key in keys if getattr(block, key) is None and (value := getattr(clubs, key)) is not None}
    return block.model_copy(update={**own, "clubs": name, "teams": [len(clubs.teams)]})


def kinds_of(block: GridTable) -> list[type[MatchModel]]:
    return [MODELS[name] for name in block.model or [World.model.name]]


def models_of(block: GridTable, kind: type[MatchModel]) -> list[MatchModel]:
    given = {key: values for key in kind.parameters() if (values := getattr(block, key))}
    for key, values in given.items():
        low, high = kind.parameters()[key]
        if outside := [value for value in values if not low <= value <= high]:
            raise InputError(
                f"{key}: {outside[0]:g} cannot be used. In the {kind.name} model it is from {low:g} to {high:g}"
            )
    return [kind(**dict(zip(given, values, strict=True))) for values in product(*given.values())]


def strengths_of(block: GridTable, teams: int, smallest: int) -> Iterator[Strengths]:
    for pool, shared, sigma in product(optional(block.pool), optional(block.shared), block.sigma or [Drawn.sigma]):
        if pool and pool < teams:
            raise InputError(f"pool: {pool} clubs cannot fill a league of {teams}. Use {teams} or more")
        if shared and (not pool or shared > smallest):
            raise InputError(f"shared: needs a pool, and at most the {smallest} teams of the smallest league")
        yield Pool(sigma, size=pool, shared=shared or smallest) if pool else Drawn(sigma)


def worlds_of(block: GridTable, teams: int, smallest: int, clubs: ClubsTable | None) -> Iterator[World]:
    for kind in kinds_of(block):
        strengths = list(strengths_of(block, teams, smallest))
        if clubs and block.clubs:
            try:
                strengths = [clubs.build(block.clubs, kind.rating_kinds)]
            except InputError as error:
                raise InputError(f"clubs: {error}") from None
        keys = block.alpha, strengths, models_of(block, kind), optional(block.drift_rounds)
        for alpha, own, model, drift_rounds in product(*keys):
            yield World(model, own, teams, alpha, drift_rounds)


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
    kinds = kinds_of(block)
    for key in MODEL_PARAMETERS:
        if any(getattr(block, key) or []) and not any(key in kind.parameters() for kind in kinds):
            having = listing(name for name, kind in MODELS.items() if key in kind.parameters())
            raise InputError(f"{key}: only the {having} model has it. Use that model, or leave {key} out")
    goalless = [kind.name for kind in kinds if not kind.has_goals]
    for format in formats:
        if goalless and format.goal_rules:
            raise InputError(
                f"format: '{format.name}' uses {', '.join(format.goal_rules)}, but the {goalless[0]} model has no "
                "goals. Use a Poisson model, or a format table with rules that need only results, such as "
                "level = 'penalties'"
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
