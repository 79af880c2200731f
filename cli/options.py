"""Options that several commands share."""

from typing import Annotated, Literal

from typer import Argument, Option

Sweep = Annotated[
    str, Argument(help="A sweep file, or quick, paper, ordinal, rounds, points, full, europe, incentives or cups.")
]
Folder = Annotated[str | None, Argument(help="A results folder or s3:// address. Default: the only one in results/.")]
Out = Annotated[str | None, Option(help="A folder or s3:// address. Default: results/NAME.")]
Seasons = Annotated[int | None, Option(help="Seasons for each cell.")]
Seed = Annotated[int | None, Option(help="The seed of the random stream.")]
Metrics = Annotated[
    str | None, Option(help="Metrics beyond the paper's three, with commas between: names, `all` or mine.py:upsets.")
]
Precision = Annotated[
    str | None,
    Option(help="Play until 95% half-widths are this small, as in kendall_tau=0.0002. --seasons is the cap."),
]
PrecisionOf = Annotated[
    Literal["means", "differences"] | None, Option(help="What the precision is of. Default: means.")
]
Workers = Annotated[int | None, Option(help="Cores to use. Default: all that this process may.")]
Engine = Annotated[Literal["numba", "numpy"], Option(help="The compiled kernels, or their plain NumPy twins.")]
Address = Annotated[
    str | None,
    Option(
        help="From one of its nodes, join the Ray cluster at HOST:PORT or `auto`. Default: RAY_ADDRESS, or `local`."
    ),
]
Wait = Annotated[float, Option(help="Seconds to wait for a cluster that has no CPUs.", min=0)]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Teams = Annotated[list[int] | None, Option(help="Teams in the league. Default: a format's own size, or 12.")]
Alpha = Annotated[list[float] | None, Option(help="Steadiness of form; inf for no drift. Default: 20.")]
Sigma = Annotated[list[float] | None, Option(help="Spread of the ratings. Default: 0.3.")]
Model = Annotated[
    list[str] | None,
    Option(help="The match model, such as dixon-coles, ordinal or mine.py:Elo. Default: correlated-poisson."),
]
TopPlaces = Annotated[int | None, Option(help="Places that lead to Europe. Default: a format's own, or 3.")]
BottomPlaces = Annotated[int | None, Option(help="Places that go down. Default: a format's own, or 2.")]
Threads = Annotated[int | None, Option(help="Threads to use, up to three.")]
