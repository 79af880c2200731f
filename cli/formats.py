"""The command that lists and explains formats."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option, Typer

from leaguesweep.cli import options
from leaguesweep.cli.printing import out, print_json, print_table

app = Typer()


@app.command()
def formats(
    name: Annotated[str | None, Argument(help="A preset, a format file, or a format in the notation.")] = None,
    teams: Annotated[int | None, Option(help="For a format without a size of its own. Default: 12.")] = None,
    as_json: options.Json = False,
) -> None:
    """List the presets and the paper's formats, or explain one format in words."""
    from leaguesweep import study

    if name is None:
        rows = study.formats().to_dicts()
        if as_json:
            print_json(rows)
        else:
            print_table(rows, notes=["`leaguesweep formats NAME` explains one, with the rules that it assumes."])
        return
    format = study.explain(name, teams)
    if as_json:
        print_json([{key: value for key, value in asdict(format).items() if not key.startswith("_")}])
        return
    matches, home = (
        " to ".join(map(str, dict.fromkeys(ends)))
        for ends in ((format.fewest_matches, format.matches), format.home_matches)
    )
    out.print(", ".join(filter(None, [format.format, format.title, format.season])), style="bold")
    size = f"{format.teams} teams, {format.rounds} rounds, {matches} matches, {home} home matches a club.\n"
    for line in size, *format.rules, *(f"Assumed: {rule}" for rule in format.assumed):
        out.print(line, soft_wrap=True)
