"""Commands that play seasons, or say what that would take."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument, Context, Option, Typer

from leaguesweep.cli import options
from leaguesweep.cli.clusters import fetch_command, mounted
from leaguesweep.cli.printing import duration, out, print_json, print_table, progress_bar, say

app = Typer()


@contextmanager
def resumable() -> Iterator[Callable[[float, float], None]]:
    try:
        with progress_bar() as progress:
            yield progress
    except KeyboardInterrupt:
        say("Stopping. Finished work is kept, and the same command resumes.")
        raise


@app.command()
def run(
    context: Context,
    sweep: options.Sweep,
    out: options.Out = None,
    seasons: options.Seasons = None,
    seed: options.Seed = None,
    metrics: options.Metrics = None,
    precision: options.Precision = None,
    precision_of: options.PrecisionOf = None,
    workers: options.Workers = None,
    engine: options.Engine = "numba",
    address: options.Address = None,
    wait: options.Wait = 60,
    as_json: options.Json = False,
) -> None:
    """Run, resume or extend a sweep, then analyse it."""
    from leaguesweep import study
    from leaguesweep.cli.rankings import print_results

    submitted = context.obj == "submitted"
    with resumable() as progress:
        results = study.run(
            mounted(sweep) if submitted else sweep,
            out,
            seasons=seasons,
            seed=seed,
            metrics=metrics,
            precision=precision,
            precision_of=precision_of,
            workers=workers,
            engine=engine,
            address=address,
            wait=wait,
            progress=progress,
        )
    print_results(results, as_json)
    if submitted:
        say(f"Fetch them with: {fetch_command(results.location.uri)}")


@app.command()
def plan(
    sweep: options.Sweep,
    pilot: Annotated[bool, Option("--pilot", help="Play a few seasons, to see what a precision takes.")] = False,
    seasons: options.Seasons = None,
    metrics: options.Metrics = None,
    precision: options.Precision = None,
    precision_of: options.PrecisionOf = None,
    workers: options.Workers = None,
    engine: options.Engine = "numba",
    as_json: options.Json = False,
) -> None:
    """Check a sweep, and give its size and estimated time."""
    from leaguesweep import study

    keys = {"seasons": seasons, "metrics": metrics, "precision": precision, "precision_of": precision_of}
    planned = study.plan(sweep, pilot=pilot, workers=workers, engine=engine, **keys)
    if as_json:
        print_json([asdict(planned)])
        return
    row = {key: f"{getattr(planned, key):,}" for key in ("settings", "cells", "seasons", "matches")}
    row[f"time on {planned.workers} cores"] = f"about {duration(planned.seconds)}"
    if planned.kept_bytes:
        row["kept seasons"] = f"up to {planned.kept_bytes / 1e6:,.1f} MB"
    print_table([row], planned.sweep)
    for note in planned.notes:
        out.print(note, soft_wrap=True)


@app.command()
def compare(
    formats: Annotated[list[str], Argument(help="Formats in the notation, presets or format files.")],
    teams: options.Teams = None,
    alpha: options.Alpha = None,
    sigma: options.Sigma = None,
    model: options.Model = None,
    win_points: Annotated[list[float] | None, Option(help="Points for a win. Default: 3.")] = None,
    pool: Annotated[int | None, Option(help="Draw this many clubs, and let the league take the strongest.")] = None,
    clubs: Annotated[str | None, Option(help="A clubs file, to start from fitted or typed ratings.")] = None,
    top_places: Annotated[int | None, Option(help="Places that lead to Europe. Default: a format's own, or 3.")] = None,
    bottom_places: Annotated[int | None, Option(help="Places that go down. Default: a format's own, or 2.")] = None,
    seasons: options.Seasons = None,
    seed: options.Seed = None,
    metrics: options.Metrics = None,
    engine: options.Engine = "numba",
    as_json: options.Json = False,
) -> None:
    """Compare formats on the same teams and luck, in seconds. Repeat an option to try several values."""
    from leaguesweep import study
    from leaguesweep.cli.comparisons import print_comparison

    grid: dict[str, Any] = {
        "teams": teams,
        "alpha": alpha,
        "sigma": sigma,
        "model": model,
        "win_points": win_points,
        "pool": pool,
        "clubs": clubs,
        "top_places": top_places,
        "bottom_places": bottom_places,
    }
    with progress_bar() as progress:
        comparison = study.compare(
            formats, seasons=seasons, seed=seed, metrics=metrics, engine=engine, progress=progress, **grid
        )
    print_comparison(comparison, as_json)
