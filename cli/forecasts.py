"""The command that plays the rest of a real season."""

from typing import Annotated

from typer import Option, Typer

from leaguesweep.cli import match_options, options
from leaguesweep.cli.printing import out, print_json, print_table, progress_bar, say

app = Typer()


@app.command()
def forecast(
    files: match_options.Files,
    format: match_options.Format,
    as_of: Annotated[str | None, Option(help="Use only the results up to this day, as in 2020-03-13.")] = None,
    deduct: match_options.Deduct = None,
    assume: Annotated[
        list[str] | None, Option(help="A result to fix, as in 'Celtic 0-1 Rangers'. Can be repeated.")
    ] = None,
    stop_now: Annotated[
        bool, Option("--stop-now", help="Also set playing on against stopping now, on points a match.")
    ] = False,
    model: match_options.FittedModel = "correlated-poisson",
    win_points: match_options.WinPoints = 3,
    top_places: options.TopPlaces = None,
    bottom_places: options.BottomPlaces = None,
    seasons: Annotated[int | None, Option(help="How often to play the rest. Default: 100,000.")] = None,
    seed: options.Seed = None,
    season: match_options.Season = None,
    tier: match_options.Tier = None,
    tournament: match_options.Tournament = None,
    columns: match_options.Columns = None,
    date_order: match_options.DateOrder = None,
    encoding: match_options.Encoding = None,
    path: Annotated[str, Option("--out", help="Where the page goes.")] = "results/forecast.html",
    force: match_options.Force = False,
    workers: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Play the rest of the latest season, and give each club's chances. Earlier seasons sharpen the ratings."""
    from leaguesweep import study
    from leaguesweep.study.user_files import check_page_free

    match_options.check_is_page(path)
    check_page_free(path, force)
    with progress_bar() as progress:
        found = study.forecast(
            files,
            format,
            as_of=as_of,
            deduct=match_options.deductions_in(deduct),
            assume=assume or (),
            stop_now=stop_now,
            model=model,
            win_points=win_points,
            top_places=top_places,
            bottom_places=bottom_places,
            seasons=seasons,
            seed=seed,
            workers=workers,
            selection=study.Selection(season, tier, date_order, columns, encoding, tournament),
            progress=progress,
        )
    if as_json:
        print_json(found.clubs.to_dicts())
    else:
        for title, rows in found.summary.tables.items():
            print_table(rows, title)
    for sentence in found.summary.sentences:
        if as_json:
            say(sentence)
        else:
            out.print(sentence, soft_wrap=True)
    found.save_report(path, force)
    say(f"Page: {path}")
