"""What a search found, in sentences and rows, for the screen and for its page."""

import polars as pl

from leaguesweep.analysis.outcome import Outcome
from leaguesweep.analysis.report.blocks import Row
from leaguesweep.analysis.report.findings import rows_of
from leaguesweep.analysis.wording import SWISS_TIES, incentive_notes, prize_words, with_error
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


def with_length(row: Row) -> str:
    return f"{row['format']} ({counted(row['rounds'], 'round')}, {counted(row['matches'], 'match')})"


def named(rows: pl.DataFrame) -> pl.DataFrame:
    """With the points for a win in each name, where they differ."""
    points = pl.col("win_points").cast(pl.String).str.strip_suffix(".0")
    differ = rows["win_points"].n_unique() > 1
    return rows.with_columns(
        rules="format", format=pl.format("{}, {} points", "format", points) if differ else "format"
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
    """Only the steps that change something, so none if the baseline wins."""
    points_differ = outcome.search["win_points"].n_unique() > 1
    return [
        {
            "from": STEP_WORDS[row["step"]],
            "leads to": f"{row['after']}, {row['win_points']:g} points" if points_differ else row["after"],
            "rounds": f"{row['rounds']:+}" if row["rounds"] else "same",
            "matches": f"{row['matches']:+}" if row["matches"] else "same",
            "gain": with_error(row["gain"], row["se"], signed=True) if row["se"] else "none",
        }
        for row in outcome.gains
        if row["se"] or row["before"] != row["after"]
    ]
