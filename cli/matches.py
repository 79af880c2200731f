"""Commands that read real results."""

from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from leaguesweep.cli import options
from leaguesweep.cli.match_options import (
    Columns,
    DateOrder,
    Deduct,
    Encoding,
    File,
    Files,
    FittedModel,
    Force,
    Format,
    Season,
    Tier,
    Tournament,
    WinPoints,
    check_is_page,
    deductions_in,
)
from leaguesweep.cli.printing import Row, out, print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from leaguesweep.study import Calibration

app = Typer()

Lambda = Annotated[float | None, Option("--lambda", help="The penalty on the ratings. Default: tuned.")]
Rho = Annotated[float | None, Option(help="The prior correlation of attack and defence. Default: 0.45.")]
Paper = Annotated[bool, Option("--paper", help="Follow the paper's code: no free intercept, its rounds, its tuning.")]


@app.command()
def fit(
    files: Files,
    model: FittedModel = "correlated-poisson",
    lambda_: Lambda = None,
    rho: Rho = None,
    paper: Paper = False,
    season: Season = None,
    tier: Tier = None,
    tournament: Tournament = None,
    columns: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    path: Annotated[str | None, Option("--out", help="Also write a clubs file, for `compare --clubs`.")] = None,
    force: Force = False,
    as_json: options.Json = False,
) -> None:
    """Fit team ratings to one season, or follow them over several seasons and tiers."""
    from leaguesweep import study

    selection = study.Selection(season, tier, date_order, columns, encoding, tournament)
    ratings = study.fit(files, model=model, lambda_=lambda_, rho=rho, paper=paper, selection=selection)
    if path:
        ratings.save(path, force)
        say(f"Wrote {path}")
    if as_json:
        print_json({**ratings.summary, "teams": ratings.teams.to_dicts()})
        return
    print_table([{key: value for key, value in ratings.summary.items() if value not in (None, "")}], digits=3)
    print_table(ratings.teams.to_dicts(), digits=3)


@app.command()
def backtest(
    files: Files,
    tune_on: Annotated[str | None, Option(help="A file with the season to tune lambda on.")] = None,
    tune_season: Annotated[str | None, Option(help="That season. Default: the one before the tested one.")] = None,
    lambda_: Lambda = None,
    rho: Rho = None,
    paper: Paper = False,
    season: Season = None,
    tier: Tier = None,
    tournament: Tournament = None,
    columns: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    path: Annotated[str, Option("--out", help="Where the plots of many seasons go.")] = "results/backtest.html",
    force: Force = False,
    as_json: options.Json = False,
) -> None:
    """Score each model's walk-forward forecasts, and the bookmakers'."""
    from leaguesweep import study
    from leaguesweep.analysis.report.backtest_report import SCORE_NAMES, score_rows
    from leaguesweep.analysis.wording import with_error
    from leaguesweep.study.user_files import check_page_free

    check_is_page(path)
    if len(files) > 1:  # else there may be no plots, and the work is short
        check_page_free(path, force)
    selection = study.Selection(season, tier, date_order, columns, encoding, tournament)
    with progress_bar("Fitting") as progress:
        tested = study.backtest(
            files,
            tune_on=tune_on,
            tune_season=tune_season,
            lambda_=lambda_,
            rho=rho,
            paper=paper,
            selection=selection,
            progress=progress,
        )
    shares = tested.by_rho.to_dicts()
    if as_json:
        correlated, *others = tested.models.to_dicts()
        more = {"by_rho": shares, "attack_defence_correlation": tested.correlation} if shares else {}
        print_json([{**correlated, **more}, *others])
    else:
        print_table(
            score_rows(tested.models, {name: name for name in SCORE_NAMES}),
            notes=["± is one standard error."],
        )
    if shares and not as_json:
        rows = [{"rho": row["rho"], "share": with_error(row["share"], row["share_se"])} for row in shares]
        print_table(
            rows,
            f"Of {shares[0]['seasons']} seasons, the share in which the correlated model beats the plain one",
        )
        if tested.correlation is not None:
            out.print(f"Unpenalised attack and defence correlate at {tested.correlation:.3f}.")
    if shares:
        tested.save_report(path, force)
        say(f"Plots: {path}")


def resemblance_rows(league: "Calibration") -> list[Row]:
    from leaguesweep.analysis.wording import with_error

    return [
        {
            "figure": row["figure"],
            "real": f"{row['real']:.2f}",
            "simulated": with_error(row["simulated"], row["simulated_se"], least=2),
            "interval": f"{row['low']:.2f} to {row['high']:.2f}",
            "agrees": "yes" if row["inside"] else "NO",
        }
        for row in league.resemblance.iter_rows(named=True)
    ]


@app.command()
def calibrate(
    files: Files,
    pool: Annotated[int | None, Option(help="Describe a pool of this many clubs, to compare league sizes.")] = None,
    path: Annotated[str, Option("--out", help="The sweep file to write.")] = "league.toml",
    force: Force = False,
    title_odds: Annotated[str | None, Option(help="Pre-season odds, in the columns team, odds and season.")] = None,
    format: Annotated[str | None, Option(help="The league's present format, as the sweep's baseline.")] = None,
    idle: Annotated[bool, Option("--idle", help="Let teams with nothing at stake slacken, as estimated.")] = False,
    seed: options.Seed = None,
    season: Season = None,
    tier: Tier = None,
    tournament: Tournament = None,
    columns: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Estimate a league's parameters from its seasons, and write its own sweep."""
    from leaguesweep import study
    from leaguesweep.engine.words import counted
    from leaguesweep.study.user_files import check_free

    check_free(path, force)
    selection = study.Selection(season, tier, date_order, columns, encoding, tournament)
    with progress_bar() as progress:
        league = study.calibrate(
            files,
            pool=pool,
            title_odds=title_odds,
            format=format,
            idle=idle,
            seed=seed or 0,
            selection=selection,
            progress=progress,
        )
    league.save(path, force)
    rows, taus = league.parameters.to_dicts(), league.title_odds.to_dicts()
    if as_json:
        print_json(
            rows
            + [
                {"parameter": row.pop("figure"), "estimate": row["simulated"], **row}
                for row in league.resemblance.to_dicts()
            ]
            + [{"parameter": "title_odds_tau", "estimate": tau["kendall_tau"], "season": tau["season"]} for tau in taus]
        )
    else:
        print_table(rows, f"Estimates and 95% intervals, from {counted(league.seasons, 'season')}", digits=3)
        if len(league.resemblance):
            note = (
                "± is one Monte Carlo error. The mean of as many simulated seasons is in the interval 95 times in 100."
            )
            print_table(resemblance_rows(league), f"Real beside simulated, {league.checked_on}", [note])
        if taus:
            print_table(
                taus,
                "Title odds against the final table",
                ["This holds match luck as well as drift."],
                digits=3,
            )
    say("\n".join([*league.caveats, f"Wrote {path}. Next: leaguesweep run {path}"]))


@app.command()
def table(
    file: File,
    format: Format,
    deduct: Deduct = None,
    win_points: WinPoints = 3,
    season: Season = None,
    tier: Tier = None,
    tournament: Tournament = None,
    columns: Columns = None,
    date_order: DateOrder = None,
    encoding: Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Give a real season's standings, and the rule that settled each tie."""
    from leaguesweep import study

    deductions = deductions_in(deduct)
    selection = study.Selection(season, tier, date_order, columns, encoding, tournament)
    rows = study.table(file, format, deduct=deductions, win_points=win_points, selection=selection).to_dicts()
    if as_json:
        print_json(rows)
    else:
        print_table(rows)
