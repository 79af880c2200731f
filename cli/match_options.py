"""Options of the commands that read real results."""

from typing import Annotated, Literal

from typer import Argument, Option

from leaguesweep.engine.errors import InputError

File = Annotated[str, Argument(help="A results file (CSV, xlsx, JSON or Parquet), or its URL.")]
Files = Annotated[list[str], Argument(help="Results files, or their URLs. Each may hold many seasons.")]
Season = Annotated[
    str | None, Option(help="The season to take from a file of many, as in 2016/17, or a range: 2016-2019.")
]
Tier = Annotated[str | None, Option(help="The league to take from a file of many. fit and forecast take several: 1,2.")]
DateOrder = Annotated[Literal["dmy", "mdy", "ymd"] | None, Option(help="Their order, where the dates do not show it.")]
Tournament = Annotated[str | None, Option(help="1 or 2, or Apertura or Clausura, where a season has two.")]
Columns = Annotated[str | None, Option(help="Which column holds what, as in home=Heim,away=Gast,score=Ergebnis.")]
Encoding = Annotated[str | None, Option(help="A text file's encoding, such as cp1254. Default: detected.")]
Force = Annotated[bool, Option("--force", help="Replace the file at --out.")]
Format = Annotated[str, Option(help="A preset, a format file, or a format in the notation.")]
Deduct = Annotated[list[str] | None, Option(help="Points taken off, as in 'Team=4'. Can be repeated.")]
WinPoints = Annotated[float, Option(help="Points for a win.")]
FittedModel = Annotated[str, Option(help="correlated-poisson, poisson, dixon-coles or ordinal.")]


def deductions_in(given: list[str] | None) -> dict[str, str]:
    entries = (entry.rpartition("=") for entry in given or [])
    deductions = {team.strip().casefold(): points.strip() for team, _, points in entries}
    if "" in deductions or len(deductions) < len(given or []):
        raise InputError("deduct: write it as 'Team=4', once for each team")
    return deductions


def check_is_page(path: str) -> None:
    if not path.lower().endswith((".html", ".htm")):
        raise InputError(f"{path}: it will be a web page. Give --out a name that ends in .html")
