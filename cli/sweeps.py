"""Commands that run a sweep, or say what that would take."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Annotated

from typer import Context, Option, Typer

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
    wait: options.Wait = 600,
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

    planned = study.plan(
        sweep,
        pilot=pilot,
        seasons=seasons,
        metrics=metrics,
        precision=precision,
        precision_of=precision_of,
        workers=workers,
        engine=engine,
    )
    if as_json:
        print_json([asdict(planned)])
        return
    row = {key: f"{getattr(planned, key):,}" for key in ("settings", "cells", "seasons", "matches")}
    row[f"time on {planned.workers} cores"] = f"about {duration(planned.seconds)}"
    if planned.kept_bytes:
        row["kept ranks"] = f"{planned.kept_bytes / 1e6:,.1f} MB"
    print_table([row], planned.sweep)
    for note in planned.notes:
        out.print(note, soft_wrap=True)
