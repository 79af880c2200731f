"""The report of a search."""

import polars as pl

from leaguesweep.analysis.estimates import degrees_of_freedom, student_t
from leaguesweep.analysis.outcome import FINALISTS, Outcome
from leaguesweep.analysis.report import charts
from leaguesweep.analysis.report.answer import with_length
from leaguesweep.analysis.report.blocks import Block, Figure, Report, Row, Section, Table, Text
from leaguesweep.analysis.report.findings import rows_of
from leaguesweep.analysis.report.provenance import recipe
from leaguesweep.analysis.report.rankings import BARS, labelled, suspense_figure, trade_off
from leaguesweep.analysis.wording import SWISS_TIES, caveats_of, incentive_notes, prize_words, setting_words, with_error
from leaguesweep.engine.words import counted
from leaguesweep.sweeps.cell_rows import cell_columns
from leaguesweep.sweeps.store.manifest import Manifest

STEP_WORDS = {
    "structure": "Structure, within the baseline's rounds",
    "length": "Length",
    "scoring": "Scoring",
    "total": "In all",
}
LEADERS = 10


def named(rows: pl.DataFrame) -> pl.DataFrame:
    """With the points for a win in each name, where they differ."""
    points = pl.col("win_points").cast(pl.String).str.strip_suffix(".0")
    return (
        rows.with_columns(format=pl.format("{}, {} points", "format", points))
        if rows["win_points"].n_unique() > 1
        else rows
    )


def having(outcome: Outcome, *roles: str) -> pl.DataFrame:
    return named(outcome.search).filter(pl.col("roles").str.contains_any(list(roles)))


def verdict(outcome: Outcome, manifest: Manifest) -> list[str]:
    about, objective = outcome.about, manifest.sweep.recording.metrics[outcome.about["objective"]]
    if not about["complete"]:
        return [f"Partial results: {about['left']:,} of {about['candidates']:,} formats were still in the race."]
    winner, baseline, total = (
        *(having(outcome, role).row(0, named=True) for role in ("winner", "baseline")),
        outcome.gains[-1],
    )
    score = with_error(winner[objective.name], winner[f"{objective.name}_se"])
    field = counted(about["candidates"], "format")
    found = f"Of {field}, the choice is {with_length(winner)}, at {score} on {objective.label}."
    if "baseline" in winner["roles"]:
        against = "That is the baseline itself."
    else:
        interval = f"{total['low']:+.4f} to {total['high']:+.4f}"
        gain = with_error(total["gain"], total["se"], signed=True)
        against = f"Against the baseline, {with_length(baseline)}, it gains {gain} (95% interval {interval})."
        if baseline["rounds"] > about["max_rounds"]:
            against += " The baseline is longer than the limit."
    near = f"within {about['tolerance']:g} of the best"
    if about["certified"]:
        sure = f"With 95% confidence it is {near}. Among such formats, fewer matches win."
    else:
        sure = f"The race reached {about['longest_race']:,} seasons without showing it {near}."
    return [f"{found} {against}", sure]


def search_prizes(manifest: Manifest) -> list[str]:
    """The places that all formats played for, if a metric rests on them."""
    sweep = manifest.sweep
    places = (prize_words(format.prizes, teams) for (_, teams), format in sweep.formats.items())
    return [f"Played for: {words}." for words in places if sweep.recording.uses_prizes]


def settings_of(manifest: Manifest) -> pl.DataFrame:
    return pl.DataFrame(cell_columns(manifest.sweep.leagues)).drop("cell_id", "win_points", "format")


def search_assumptions(outcome: Outcome, manifest: Manifest) -> list[str]:
    notes = incentive_notes(settings_of(manifest), outcome.search["win_points"].n_unique() > 1)
    return [*notes, SWISS_TIES] if outcome.search["format"].str.contains(r"^\d+SW$").any() else notes


def entry_rows(outcome: Outcome, rows: pl.DataFrame, *more: str) -> list[Row]:
    names = dict.fromkeys([outcome.about["objective"], outcome.about["suspense"]])
    return [
        {"format": row["format"], **{key: row[key] for key in more}, "rounds": row["rounds"], "matches": row["matches"]}
        | {name.replace("_", " "): with_error(row[name], row[f"{name}_se"]) for name in names}
        | {"gain": with_error(row["gain"], row["gain_se"], signed=True, most=4) if row["gain_se"] else ""}
        for row in rows_of(rows)
    ]


def leaders(outcome: Outcome, *more: str) -> list[Row]:
    if outcome.about["complete"]:
        return entry_rows(outcome, having(outcome, "winner", "runner-up", "baseline"), *more)
    return entry_rows(outcome, named(outcome.search).head(LEADERS))


def gain_rows(outcome: Outcome) -> list[Row]:
    points_differ = outcome.search["win_points"].n_unique() > 1
    return [
        {
            "from": STEP_WORDS[row["step"]],
            "leads to": f"{row['after']}, {row['win_points']:g} points" if points_differ else row["after"],
            "rounds": f"{row['rounds']:+}",
            "matches": f"{row['matches']:+}",
        }
        | {"gain": with_error(row["gain"], row["se"], signed=True) if row["se"] else "none"}
        for row in outcome.gains
    ]


def as_means(rows: pl.DataFrame, metric: str, t: float) -> pl.DataFrame:
    mean, se = pl.col(metric), pl.col(f"{metric}_se")
    return rows.select("format", "rounds", "matches", mean=mean, se=se, low=mean - t * se, high=mean + t * se, chart=0)


def search_report(outcome: Outcome, manifest: Manifest, software: pl.DataFrame) -> Report:
    about, file = outcome.about, manifest.sweep.file
    assert file.search
    objective, suspense = (manifest.sweep.recording.metrics[about[role]] for role in ("objective", "suspense"))
    headline, *rest = verdict(outcome, manifest)
    answer: list[Block] = [Text(headline, style="headline"), *map(Text, rest)]
    answer.append(Table("The leaders, and their paired gain over the baseline", leaders(outcome)))
    answer += [Text(note, style="note") for note in search_assumptions(outcome, manifest)]
    answer += [Text(note, style="note") for note in search_prizes(manifest)]
    sections, data = [Section("The answer", "", answer)], {}

    if about["complete"]:
        t, lengths = (
            float(student_t(degrees_of_freedom(file.seasons))),
            having(outcome, "length", "baseline", "winner").sort("rounds"),
        )
        best = pl.Series(lengths["roles"].str.contains("length"))
        data["lengths"] = labelled(as_means(lengths, objective.name, t).with_columns(front=best), "rounds", "chart")
        x = charts.axis("rounds", "Rounds")
        x["scale"]["padding"] = 70
        names, fields = ("Best of its length", "Baseline or winner"), ("format", "rounds", "matches", "mean", "se")
        spec = charts.front(x, charts.axis("mean", objective.label), names, fields, (-1, objective.sign))
        front = having(outcome, "front", "baseline", "winner")
        accurate, tense = (as_means(front, metric.name, t) for metric in (objective, suspense))
        data[suspense.name] = trade_off(accurate, tense, (objective.sign, suspense.sign), "chart")
        sections += [
            Section(
                "Where the gain comes from",
                "From the baseline to the winner, one change at a time.",
                [
                    Table(f"Paired gains on {objective.label}: positive is better", gain_rows(outcome), labels=2),
                ],
            ),
            Section(
                "The best format for each length",
                "Found by a shorter race, so without the winner's guarantee.",
                [
                    Figure(
                        "lengths", f"In the race, each beat all the shorter ones. {BARS}", spec, "lengths", (), "format"
                    ),
                    Table("By rounds", entry_rows(outcome, lengths)),
                ],
            ),
            Section(
                "Accuracy against suspense",
                "",
                [
                    suspense_figure(suspense, (), objective),
                    Table("The front", entry_rows(outcome, front)),
                ],
            ),
            Section(
                "Using the finalists",
                f"run and compare take each file. {FINALISTS}/report.html has all their figures.",
                [
                    Table(
                        "Definitions",
                        rows_of(named(outcome.search).filter("finalist").select("format", "definition", "roles")),
                        labels=3,
                        folded=True,
                    ),
                ],
            ),
        ]

    worlds = settings_of(manifest).to_dicts()
    fixed = [key for key in worlds[0] if len({world[key] for world in worlds}) == 1]
    return Report(
        title=f"The best format within {counted(file.search.max_rounds, 'round')}",
        subtitle=(
            f"{setting_words(worlds[0], fixed)}; {counted(len(worlds), 'setting')}. The race took "
            f"{counted(about['race_seasons'], 'season')}; the finalists' figures come from {file.seasons:,} fresh ones "
            "in each setting. ± is one Monte Carlo standard error."
        ),
        sections=[*sections, Section("How to run it again", "", recipe(manifest, software))],
        data=data,
        warnings=caveats_of(manifest),
    )
