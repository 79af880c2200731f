"""The plots of a backtest over many seasons."""

import polars as pl
from scipy import special

from leaguesweep.analysis.report import charts
from leaguesweep.analysis.report.blocks import Block, Figure, Report, Row, Section, Table, Text
from leaguesweep.analysis.wording import with_error
from leaguesweep.engine.words import counted

SCORE_NAMES = {
    "logloss": "Log-loss",
    "accuracy": "Accuracy",
    "rps": "Ranked probability score",
    "brier": "Brier score",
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


def backtest_report(models: pl.DataFrame, by_rho: pl.DataFrame, ratings: pl.DataFrame) -> Report:
    rho, share = charts.axis("rho", "rho"), charts.axis("share", "Share of seasons")
    wins = charts.chart(charts.line(rho, share), charts.bars(rho, share), charts.points(rho, share, {}, by_rho.columns))
    attack, defence = charts.axis("attack", "Attack"), charts.axis("defence", "Defence")
    cloud = charts.points(attack, defence, {"opacity": {"value": 0.4}}, ratings.columns, size=18)
    seasons = by_rho["seasons"][0]
    won = by_rho["share"].to_numpy() * seasons
    exact = special.betaincinv([won + 1e-12, won + 1], [seasons - won + 1, seasons - won + 1e-12], [[0.025], [0.975]])
    caption = "How often the correlated model has the lower log-loss. Bars are exact 95% intervals."
    correlation: list[Block] = []
    if len(ratings):
        value = ratings.select(pl.corr("attack", "defence")).item()
        correlation = [
            Text(f"Unpenalised attack and defence correlate at {value:.3f}, over {len(ratings):,} team seasons."),
            Figure("ratings", "Centred in each season.", charts.chart(cloud, height=420), "ratings", (), "attack"),
        ]
    return Report(
        title="How well do the models forecast?",
        subtitle=f"Walk-forward forecasts over {counted(seasons, 'season')}. ± is one standard error.",
        sections=[
            Section(
                "Scores",
                "Lower is better, but for accuracy.",
                [Table("All seasons", score_rows(models, SCORE_NAMES))],
            ),
            Section("Does correlation help?", "", [Figure("rho", caption, wins, "rho", (), "rho")]),
            Section("Attack against defence", "", correlation),
        ],
        data={"rho": by_rho.with_columns(low=exact[0], high=exact[1]), "ratings": ratings},
    )
