"""The command that compares a few formats."""

from typing import Annotated

from typer import Argument, Option, Typer

from leaguesweep.cli import options
from leaguesweep.cli.printing import progress_bar
from leaguesweep.engine.errors import InputError

app = Typer()
Numbers = list[float] | None
Wholes = list[int] | None


def places_in(given: list[str] | None) -> list[int] | None:
    try:
        return [int(place) for text in given for place in text.split(",")] if given else None
    except ValueError:
        raise InputError("prize_places: needs whole numbers, as in 1,4,17") from None


def parameters_in(given: list[str] | None) -> dict[str, list[float]] | None:
    found: dict[str, list[float]] = {}
    try:
        for name, values in (text.split("=") for text in given or ()):
            found.setdefault(name.strip(), []).extend(map(float, values.split(",")))
    except ValueError:
        raise InputError("parameter: write it like k=10 or k=10,20") from None
    return found or None


@app.command()
def compare(
    formats: Annotated[list[str], Argument(help="In the notation, presets or format files. The status quo first.")],
    league: Annotated[
        str | None, Option(help="A sweep file with the league's settings, as `calibrate` writes.")
    ] = None,
    model: options.Model = None,
    teams: options.Teams = None,
    alpha: options.Alpha = None,
    sigma: options.Sigma = None,
    win_points: Annotated[Numbers, Option(help="Points for a win. Default: 3.")] = None,
    rho: Annotated[Numbers, Option(help="The correlation of attack and defence. Default: the model's.")] = None,
    intercept: Annotated[Numbers, Option(help="The level of goals, or of draws. Default: the model's.")] = None,
    home_advantage: Annotated[Numbers, Option(help="Default: the model's.")] = None,
    dependence: Annotated[Numbers, Option(help="Among the lowest scores, in dixon-coles. Default: -0.07.")] = None,
    points_response: Annotated[Numbers, Option(help="How far its teams respond to points; 1 as real ones did.")] = None,
    parameters: Annotated[
        list[str] | None, Option("--parameter", help="One of your own model's, as in k=10 or k=10,20.")
    ] = None,
    skew: Annotated[Numbers, Option(help="Stretch the strong end of the ratings; 0.3 for giants.")] = None,
    strengths: Annotated[
        list[str] | None, Option(help="A SciPy distribution, as in 'pareto(5)', or mine.py:giants.")
    ] = None,
    idle_attack: Annotated[Numbers, Option(help="Added to the attack of a team with nothing at stake.")] = None,
    idle_defence: Annotated[Numbers, Option(help="Added to its defence.")] = None,
    seeding: Annotated[
        Numbers, Option(help="How true the list behind pots and seeds is, 0 to 1. Default: 0.8.")
    ] = None,
    drift_rounds: Annotated[Wholes, Option(help="The rounds in which a team drifts a season's worth.")] = None,
    pool: Annotated[Wholes, Option(help="Draw this many clubs, and let the league take the strongest.")] = None,
    shared: Annotated[Wholes, Option(help="How many of the pool's strongest are scored apart.")] = None,
    clubs: Annotated[
        str | None, Option(help="A clubs file, to play a new season from fitted or typed ratings.")
    ] = None,
    rival: Annotated[
        list[str] | None, Option(help="A named club, with which each club's meetings are counted.")
    ] = None,
    top_places: options.TopPlaces = None,
    bottom_places: options.BottomPlaces = None,
    prize_places: Annotated[
        list[str] | None, Option(help="Every place that is worth more than the next, as in 1,4,17.")
    ] = None,
    seasons: options.Seasons = None,
    seed: options.Seed = None,
    metrics: options.Metrics = None,
    workers: options.Threads = None,
    engine: options.Engine = "numba",
    as_json: options.Json = False,
) -> None:
    """Set formats against the first, on the same teams and luck, in seconds. Repeat an option for several values."""
    from leaguesweep import study
    from leaguesweep.cli.comparisons import print_comparison

    with progress_bar() as progress:
        comparison = study.compare(
            formats,
            league=league,
            model=model,
            teams=teams,
            alpha=alpha,
            sigma=sigma,
            win_points=win_points,
            rho=rho,
            intercept=intercept,
            home_advantage=home_advantage,
            dependence=dependence,
            points_response=points_response,
            skew=skew,
            strengths=strengths,
            idle_attack=idle_attack,
            idle_defence=idle_defence,
            parameters=parameters_in(parameters),
            seeding=seeding,
            drift_rounds=drift_rounds,
            pool=pool,
            shared=shared,
            clubs=clubs,
            rival=rival,
            top_places=top_places,
            bottom_places=bottom_places,
            prize_places=places_in(prize_places),
            seasons=seasons,
            seed=seed,
            metrics=metrics,
            workers=workers,
            engine=engine,
            progress=progress,
        )
    print_comparison(comparison, as_json)
