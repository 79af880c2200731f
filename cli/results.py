"""Commands that read a results folder."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option, Typer

from leaguesweep.cli import options
from leaguesweep.cli.printing import print_json, print_table, say
from leaguesweep.engine.errors import InputError

app = Typer()
MAX_ROWS = 1000


@app.command()
def status(folder: options.Folder = None, as_json: options.Json = False) -> None:
    """Say what is done and what is left, and check every part."""
    from leaguesweep import study

    state = study.status(folder)
    if as_json:
        print_json([asdict(state)])
        return
    row = {
        "state": "complete" if state.complete else "partial",
        "cells finished": f"{state.cells_done:,} of {state.cells:,}",
        "seasons played": f"{state.seasons_done:,} of {state.seasons:,}",
        "parts": state.parts,
        "damaged": len(state.damaged),
        "foreign": len(state.foreign),
    }
    print_table([row], state.sweep)


@app.command()
def analyze(folder: options.Folder = None, as_json: options.Json = False) -> None:
    """Rebuild results.duckdb and report.html from the parts."""
    from leaguesweep import study
    from leaguesweep.cli.rankings import print_results

    print_results(study.analyze(folder), as_json)


@app.command()
def fetch(
    folder: Annotated[str, Argument(help="An s3:// address, or a results folder.")],
    out: Annotated[str | None, Option(help="A new folder. Default: results/NAME, numbered if that is taken.")] = None,
) -> None:
    """Copy results to this machine."""
    from leaguesweep import study

    print(study.fetch(folder, out))


@app.command()
def sql(
    arguments: Annotated[
        list[str], Argument(metavar="[FOLDER] QUERY", help="A results folder, and a query in quotes.")
    ],
    as_json: options.Json = False,
) -> None:
    """Query the tables of a results folder."""
    from leaguesweep import study

    *folder, query = arguments
    if len(folder) > 1:
        raise InputError('put the query in quotes, as in: leaguesweep sql results/quick "SELECT * FROM cells"')
    rows = study.sql(folder[0] if folder else None, query)
    if as_json:
        print_json(rows.to_dicts())
        return
    more = f"Showing {MAX_ROWS:,} of {len(rows):,} rows. `--json` and `export` give them all."
    print_table(rows.head(MAX_ROWS).to_dicts(), notes=[more] if len(rows) > MAX_ROWS else [])


@app.command()
def export(
    folder: options.Folder = None,
    format: Annotated[
        list[str] | None, Option(help="csv (default), parquet or latex for tables; svg or pdf for figures.")
    ] = None,
    table: Annotated[list[str] | None, Option(help="Only this table. Default: all the results.")] = None,
    at: Annotated[list[str] | None, Option(help="The setting that figures show, as in teams=16.")] = None,
    out: Annotated[str | None, Option(help="Where to write. Default: FOLDER/export.")] = None,
    force: Annotated[bool, Option("--force", help="Also replace files that are not as we wrote them.")] = False,
) -> None:
    """Write tables and figures to files. Options can be repeated."""
    from leaguesweep import study

    setting = {key.strip(): value.strip() for key, _, value in (pair.partition("=") for pair in at or [])}
    written = study.export(folder, out, formats=format or ["csv"], tables=table or [], at=setting, force=force)
    for path in written:
        print(path)
    if not written:
        say("Nothing to write: a figure needs two or more formats, settings or point systems.")
