"""One `[grid]` block: its worlds, its contests, and what it may not hold."""

import math
from collections.abc import Iterator
from itertools import product
from typing import TypeVar

from leaguesweep.engine.errors import InputError, suggestion, under
from leaguesweep.engine.formats.format import Contest, Format, sized
from leaguesweep.engine.formats.points import POINT, Points
from leaguesweep.engine.formats.ties import EXTRA_TIME
from leaguesweep.engine.models.distributions import Distribution, Shape, Skewed
from leaguesweep.engine.models.match_models import MODEL_PARAMETERS, MODELS, MatchModel, Matrix
from leaguesweep.engine.models.strengths import Drawn, Pool, Strengths
from leaguesweep.engine.models.world import World
from leaguesweep.engine.own.models import OwnShape
from leaguesweep.engine.words import listing
from leaguesweep.sweeps.spec.club_tables import ClubsTable
from leaguesweep.sweeps.spec.sweep_file import GridTable, SweepFile

T = TypeVar("T")


def optional(values: list[T] | None) -> list[T | None]:
    return [*values] if values else [None]


def kinds_of(block: GridTable, file: SweepFile) -> list[MatchModel]:
    """The block's models, at their defaults."""
    return [file.model_named(name) for name in dict.fromkeys(block.model or [World.model.name])]


def club_sizes(block: GridTable, name: str, clubs: ClubsTable, formats: list[Format]) -> list[int]:
    usual = [] if all(format.teams for format in formats) else [clubs.league_size or len(clubs.teams)]
    asked = {
        "pool": block.pool or [],
        "teams": block.teams or usual,
        "format": [format.teams for format in formats if format.teams],
    }
    for key, sizes in asked.items():
        if max(sizes, default=0) > len(clubs.teams):
            raise InputError(
                f"{key}: '{name}' has {len(clubs.teams)} clubs, too few for {max(sizes)}. For more, give `fit` the "
                "tier below too"
            )
    return sorted({*(asked["teams"] or asked["format"])})


def with_clubs(block: GridTable, file: SweepFile, name: str, clubs: ClubsTable, formats: list[Format]) -> GridTable:
    """The clubs settle the league's spread, and give its size and the model's defaults."""
    for key in "sigma", "skew", "strengths":
        if getattr(block, key):
            raise InputError(f"{key}: named clubs have ratings of their own. Leave {key} out")
    sizes = club_sizes(block, name, clubs, formats)
    smallest = min(sizes[0], *(format.teams or sizes[0] for format in formats))
    pool = [len(clubs.teams)] if block.pool or smallest < len(clubs.teams) else None
    block = block.model_copy(update={"model": block.model or (clubs.model_name and [clubs.model_name])})
    # A parameter of a user's model may share a name with ours, but not the meaning that it was fitted with.
    keys = {key for kind in kinds_of(block, file) if kind.name in MODELS for key in kind.settable}
    own = {key: [value] for key in keys if getattr(block, key) is None and (value := getattr(clubs, key)) is not None}
    if Matrix.name in (block.model or ()):
        if "alpha" in block.model_fields_set and block.alpha != [math.inf]:
            raise InputError("alpha: the matrix model has no drift. Leave alpha out")
        own["alpha"] = [math.inf]
    return block.model_copy(update={**own, "clubs": name, "teams": sizes, "pool": pool})


def models_of(block: GridTable, kind: MatchModel) -> list[MatchModel]:
    given = {key: values for key in kind.settable if (values := block.values_of(key))}
    for key, values in given.items():
        low, high = kind.settable[key]
        if outside := [value for value in values if not low <= value <= high]:
            raise InputError(
                f"{key}: {outside[0]:g} cannot be used. In the {kind.name} model it is from {low:g} to {high:g}"
            )
    return [kind.set_to(dict(zip(given, values, strict=True))) for values in product(*given.values())]


def shapes_of(block: GridTable, file: SweepFile) -> list[Shape | None]:
    if block.skew and block.strengths:
        raise InputError("skew: it shapes the normal distribution. Give `strengths` in a [[grid]] block of its own")
    named = (
        OwnShape(file.code[name].code(name)) if name in file.code else Distribution(name)
        for name in block.strengths or ()
    )
    return optional([*map(Skewed, block.skew or ()), *named])


def strengths_of(block: GridTable, file: SweepFile, teams: int, smallest: int) -> Iterator[Strengths]:
    keys = optional(block.pool), optional(block.shared), block.sigma or [Drawn.sigma], shapes_of(block, file)
    for pool, shared, sigma, shape in product(*keys):
        if pool and pool < teams:
            raise InputError(f"pool: {pool} clubs cannot fill a league of {teams}. Use {teams} or more")
        if shared and (not pool or shared > smallest):
            raise InputError(f"shared: needs a pool, and at most the {smallest} teams of the smallest league")
        yield Pool(sigma, shape, size=pool, shared=shared or smallest) if pool else Drawn(sigma, shape)


def worlds_of(
    block: GridTable, file: SweepFile, teams: int, smallest: int, clubs: ClubsTable | None
) -> Iterator[World]:
    for kind in kinds_of(block, file):
        strengths = list(strengths_of(block, file, teams, smallest))
        if clubs and block.clubs:
            with under("clubs: "):
                kind, named = clubs.build(block.clubs, kind)
            strengths = [named.as_pool(own.shared_clubs) if own.shared_clubs else named for own in strengths]
        options = optional(block.idle_attack), optional(block.idle_defence), optional(block.seeding)
        keys = block.alpha, strengths, models_of(block, kind), optional(block.drift_rounds), *options
        for alpha, own, model, drift_rounds, attack, defence, seeding in product(*keys):
            yield World(model, own, teams, alpha, drift_rounds, attack, defence, seeding)


def contests_of(block: GridTable, formats: list[Format], teams: int) -> tuple[Contest, ...]:
    contests = {}
    for format in formats:
        if format.teams in (None, teams):
            with under(f"format: '{format.name}': "):
                fitted = sized(format, teams)
            for win in block.win_points:
                points = format.points or Points(round(win * POINT))
                contests[format.name, points.win] = Contest(fitted, points)
    return tuple(contests.values())


def sizes_of(block: GridTable, formats: list[Format]) -> list[int]:
    """With a pool, sizes can be compared, so each format may bring its own."""
    fixed = {format.teams for format in formats if format.teams}
    sizes = {*(block.teams or ()), *(fixed if block.pool or not block.teams else ())}
    return sorted(sizes or [max(format.usual_teams for format in formats) or World.teams])


def check_models(block: GridTable, kinds: list[MatchModel]) -> None:
    settable = {key for kind in kinds for key in kind.settable}
    for key in MODEL_PARAMETERS:
        if any(block.values_of(key)) and key not in settable:
            having = [name for name, kind in MODELS.items() if key in kind.settable]
            those = (
                f"{having[0]} model has it. Use that"
                if len(having) == 1
                else f"{listing(having)} models have it. Use such a"
            )
            raise InputError(f"{key}: only the {those} model, or leave {key} out")
    for key in block.parameters or ():
        if key not in settable or key in MODEL_PARAMETERS:
            own = sorted(settable - {*MODEL_PARAMETERS})
            mend = (
                suggestion(key, own)
                if own
                else "Give the class, and not an object of it, and the parameter a numeric default"
            )
            raise InputError(f"parameters: no model of your own here has '{key}'. {mend}")
    if Matrix() in kinds and not block.clubs:
        raise InputError("model: the matrix model takes its chances from a clubs file. Give `clubs`")
    if Matrix() in kinds and (block.idle_attack or block.idle_defence):
        raise InputError(
            "model: the matrix model has no ratings for idle teams to lose. Leave out idle_attack and idle_defence"
        )


def check_idle_teams(format: Format) -> None:
    """Swiss rounds are played after the rest of their stage, so they would know of results still to come."""
    for number, stage in enumerate(format.stages, 1):
        if stage.follows_points and sum(group.pairing.ranks_by_points for group in stage.groups) > 1:
            raise InputError(
                f"format: '{format.name}' has Swiss rounds beside another group for points in stage {number}, where "
                "we cannot say who is idle. Leave out idle_attack and idle_defence"
            )


def check_block(block: GridTable, file: SweepFile, formats: list[Format], sizes: list[int]) -> Iterator[str]:
    """Refuse what cannot run, and yield a note for each format that runs in part of the block only."""
    check_models(block, kinds := kinds_of(block, file))
    goalless = [kind.name for kind in kinds if not kind.has_goals]
    for format in formats:
        if goalless and (rules := [rule for rule in format.goal_rules if rule != EXTRA_TIME]):
            raise InputError(
                f"format: '{format.name}' uses {', '.join(rules)}, but the {goalless[0]} model has no "
                "goals. Use a Poisson model, or a format table with rules that need only results"
            )
        if any(block.idle_attack or ()) or any(block.idle_defence or ()):
            check_idle_teams(format)
        if format.teams and format.teams not in sizes:
            raise InputError(
                f"format: '{format.name}' is for {format.teams} teams (its groups add up to that), but teams is "
                f"{', '.join(map(str, sizes))}. Add {format.teams} to teams, or use another format"
            )
        if format.teams and len(block.teams or sizes) > 1 and not all(other.teams for other in formats):
            yield f"'{format.name}' runs with {format.teams} teams only."
        if format.points and block.win_points != [format.points.win / POINT]:
            yield f"'{format.name}' states its own points, so it ignores win_points and counts once."
