"""The plots of a backtest over many seasons."""

import polars as pl
import scipy  # which loads each part on first use

from leaguesweep.analysis.ratings.calibration import Z
from leaguesweep.analysis.report import charts, guide
from leaguesweep.analysis.report.blocks import Block, Figure, Noted, Report, Row, Section, Table, Text
from leaguesweep.analysis.wording import with_error
from leaguesweep.engine.words import counted, listing

SCORE_NAMES = {
    "logloss": "Log-loss",
    "accuracy": "Accuracy",
    "rps": "Ranked probability score",
    "brier": "Brier score",
}
BOOKMAKERS = "bookmakers"
FORECASTERS = {
    "correlated-poisson": "Rates attack and defence by goals, and expects them to go together",
    "poisson": "Rates attack and defence by goals, each on its own",
    "dixon-coles": "As correlated-poisson, with more 0-0 and 1-1 draws",
    "ordinal": "Gives each team one rating, by results alone",
    BOOKMAKERS: "Their odds, which also know the team news",
}
TERMS = {
    "Log-loss": "The mean surprise: minus the log of the chance given to what happened. Guessing scores 1.099.",
    "Accuracy": "The share of matches in which the likeliest result came about.",
    "Ranked probability score": "The squared error of the chances, where a draw counts as a near miss.",
    "Brier score": "The squared error of the three chances.",
    "Lambda": "How strongly the ratings are drawn towards the average.",
}


def score_rows(models: pl.DataFrame, names: Row) -> list[Row]:
    return [
        {
            "model": row["model"],
            "lambda": "" if row["lambda"] is None else round(row["lambda"], 1),
            "matches": row["matches"],
        }
        | {label: with_error(row[name], row[f"{name}_se"], least=3) for name, label in names.items()}
        for row in models.iter_rows(named=True)
    ]


def answer(models: pl.DataFrame) -> Section:
    rows = models.sort("logloss_gap").to_dicts()
    best, *others = (row for row in rows if row["model"] != BOOKMAKERS)
    hits = with_error(100 * best["accuracy"], 100 * best["accuracy_se"], most=1)
    verdicts = []
    for row in (row for row in rows if row is not best):
        is_clear = abs(row["logloss_gap"]) > Z * row["logloss_gap_se"]
        verdicts.append(
            (row["model"], ("worse" if row["logloss_gap"] > 0 else "better") if is_clear else "about as well")
        )
    said = [
        f"{listing(name for name, own in verdicts if own == verdict)} did {verdict}"
        for verdict in dict.fromkeys(own for _, own in verdicts)
    ]
    doubt = ", though not clearly" if any(own == "about as well" for _, own in verdicts) else ""
    sharpest = max((best, *others), key=lambda row: row["accuracy"])
    other = f" By results named right, {sharpest['model']} comes first." if sharpest is not best else ""
    table = [
        {
            "Forecaster": Noted(row["model"], FORECASTERS[row["model"]]),
            "Results named right, %": with_error(100 * row["accuracy"], 100 * row["accuracy_se"], most=1),
            "Extra surprise": with_error(row["logloss_gap"], row["logloss_gap_se"], True) if row is not best else "",
        }
        for row in rows
    ]
    gap, se = pl.col("logloss_gap"), pl.col("logloss_gap_se")
    data = pl.DataFrame(rows).select(format="model", mean=gap, se=se, low=gap - Z * se, high=gap + Z * se)
    spec = charts.gaps_by_row("Extra surprise (log-loss)", None, ["datum.format", charts.estimate("Extra surprise")])
    caption = f"Against {best['model']}, on the same matches. To the left is better. Bars are 95% intervals."
    blocks: list[Block] = [
        Text(
            f"It names the result of {hits} matches in 100.",
            {},
            "headline",
            f"The {best['model']} model forecasts best{doubt}.",
        ),
        Text(f"A good forecast makes the real results unsurprising. Beside that model, {'; '.join(said)}.{other}"),
        Figure("models", caption, spec, "models", (), "format"),
        Table("", table),
    ]
    return Section("The best forecasts", "", blocks, {"models": data}, side_by_side=True)


def correlation_helps(by_rho: pl.DataFrame) -> Section:
    rho, share = charts.axis("rho", "rho"), charts.axis("share", "Share of seasons, %")
    seasons = by_rho["seasons"][0]
    won = by_rho["share"].to_numpy() * seasons
    exact = scipy.special.betaincinv(
        [won + 1e-12, won + 1], [seasons - won + 1, seasons - won + 1e-12], [[0.025], [0.975]]
    )
    data = by_rho.with_columns(pl.col("share", "share_se") * 100, low=100 * exact[0], high=100 * exact[1])
    tip = charts.facts(rho="rho {}"), charts.estimate("Seasons won, %", "share", "share_se")
    spec = charts.chart([charts.line(rho, share), charts.bars(rho, share), charts.points(rho, share)], tip)
    caption = "How often the correlated model has the lower log-loss. Bars are exact 95% intervals."
    intro = "Rho is how closely the model takes a team's attack and defence to go together."
    return Section("Does correlation help?", intro, [Figure("rho", caption, spec, "rho", (), "rho")], {"rho": data})


def attack_and_defence(ratings: pl.DataFrame) -> Section:
    if ratings.is_empty():
        return Section("", "", [])
    value = ratings.select(pl.corr("attack", "defence")).item()
    cloud = charts.points(charts.axis("attack", "Attack"), charts.axis("defence", "Defence"), size=18, opacity=0.4)
    tip = charts.facts(team="{}", season="{}"), charts.facts(attack="attack {}", defence="defence {}")
    blocks: list[Block] = [
        Text(f"Unpenalised attack and defence correlate at {value:.3f}, over {len(ratings):,} team seasons."),
        Figure("ratings", "Centred in each season.", charts.chart([cloud], tip, height=420), "ratings", (), "attack"),
    ]
    return Section("Attack against defence", "", blocks, {"ratings": ratings.with_columns(pl.col(pl.Float64).round(3))})


def backtest_report(models: pl.DataFrame, by_rho: pl.DataFrame, ratings: pl.DataFrame) -> Report:
    scores = Table("All seasons", score_rows(models, SCORE_NAMES))
    return Report(
        title="How well do the models forecast?",
        subtitle=f"Over {counted(by_rho['seasons'][0], 'real season')}, each round was forecast from those before "
        "it. ± is one standard error.",
        sections=[
            answer(models),
            Section(guide.GUIDE, "", guide.terms(TERMS)),
            Section("Scores", "Lower is better, but for accuracy.", [scores]),
            correlation_helps(by_rho),
            attack_and_defence(ratings),
        ],
    )
