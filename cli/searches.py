"""The command that searches for the best format."""

from typing import Annotated, Literal

from typer import Argument, Option, Typer

from leaguesweep.cli import options
from leaguesweep.cli.sweeps import resumable
from leaguesweep.engine.errors import InputError

app = Typer()


@app.command()
def search(
    sweep: Annotated[
        str | None, Argument(help="A sweep file with the league's settings, as `calibrate` writes.")
    ] = None,
    teams: Annotated[int | None, Option(help="Teams in the league. Default: the baseline's own size, or 12.")] = None,
    max_rounds: Annotated[int | None, Option(help="Match dates in the calendar.")] = None,
    max_matches: Annotated[int | None, Option(help="Matches in a season.")] = None,
    min_group: Annotated[
        int | None, Option(help="Teams in the smallest group. Default: a quarter, and 3 or more.")
    ] = None,
    max_splits: Annotated[int | None, Option(help="0, 1 or 2 (default).")] = None,
    play_offs: Annotated[bool | None, Option(help="Whether to try play-offs. Default: yes.")] = None,
    equal_home: Annotated[bool | None, Option("--equal-home", help="Every club has as many home matches.")] = None,
    floor: Annotated[str | None, Option(help="The least suspense, as in title_open_last_round=0.4.")] = None,
    objective: Annotated[str | None, Option(help="The metric to be best on. Default: kendall_tau.")] = None,
    tolerance: Annotated[float | None, Option(help="How far from the best the answer may be. Default: 0.001.")] = None,
    baseline: Annotated[str | None, Option(help="The league's present format, whose scoring candidates share.")] = None,
    vary: Annotated[Literal["scoring"] | None, Option(help="Also try other points and tie-breaks.")] = None,
    alpha: options.Alpha = None,
    sigma: options.Sigma = None,
    model: options.Model = None,
    win_points: Annotated[float | None, Option(help="The baseline's points for a win. Default: 3.")] = None,
    seasons: Annotated[int | None, Option(help="Fresh seasons for each finalist.")] = None,
    out: options.Out = None,
    seed: options.Seed = None,
    metrics: options.Metrics = None,
    workers: options.Workers = None,
    address: options.Address = None,
    wait: options.Wait = 600,
    as_json: options.Json = False,
) -> None:
    """Race all the formats that fit a calendar, and name the best."""
    from leaguesweep import study
    from leaguesweep.cli.rankings import print_results

    if sweep is None and max_rounds is None:
        raise InputError("give --max-rounds, as in: leaguesweep search --teams 12 --max-rounds 38")
    with resumable() as progress:
        results = study.search(
            sweep,
            out,
            max_rounds=max_rounds,
            max_matches=max_matches,
            min_group=min_group,
            max_splits=max_splits,
            play_offs=play_offs,
            equal_home=equal_home,
            floor=floor,
            objective=objective,
            tolerance=tolerance,
            baseline=baseline,
            vary=vary,
            teams=teams,
            alpha=alpha,
            sigma=sigma,
            model=model,
            win_points=win_points,
            seasons=seasons,
            seed=seed,
            metrics=metrics,
            workers=workers,
            address=address,
            wait=wait,
            progress=progress,
        )
    print_results(results, as_json)
