"""The report of a search."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from leaguesweep.analysis.estimates import degrees_of_freedom, student_t
from leaguesweep.analysis.outcome import FINALISTS, Outcome
from leaguesweep.analysis.report import charts, guide
from leaguesweep.analysis.report.answer import everyday_metrics, figures_sentence
from leaguesweep.analysis.report.blocks import Block, Figure, Report, Row, Section, Table, Text
from leaguesweep.analysis.report.cards import KEY, Card
from leaguesweep.analysis.report.choices import STRENGTH_HINT
from leaguesweep.analysis.report.findings import cards_of, rows_of
from leaguesweep.analysis.report.plain import aim_of, plain_of
from leaguesweep.analysis.report.provenance import recipe
from leaguesweep.analysis.report.rankings import suspense_figure, trade_off
from leaguesweep.analysis.report.worth import worth_in_rounds
from leaguesweep.analysis.search_words import (
    entry_rows,
    gain_rows,
    having,
    leaders,
    named,
    search_assumptions,
    search_prizes,
    settings_of,
    verdict,
)
from leaguesweep.analysis.wording import ERRORS, caveats_of, setting_words
from leaguesweep.engine.metrics import Metric
from leaguesweep.engine.words import counted, listing
from leaguesweep.sweeps.cells import Sweep
from leaguesweep.sweeps.store.manifest import Manifest


@dataclass(frozen=True)
class FinishedSearch:
    """`finalists` is their sweep, which has their rules. Its folder may have been removed."""

    outcome: Outcome
    manifest: Manifest
    finalists: Sweep | None

    @property
    def objective(self) -> Metric:
        return self.manifest.sweep.recording.metrics[self.outcome.about["objective"]]

    @cached_property
    def cards(self) -> dict[str, Card]:
        return {name: card for (name, _), card in cards_of(self.finalists or self.manifest.sweep).items()}

    def one(self, role: str) -> Row:
        return having(self.outcome, role).row(0, named=True)

    def card(self, row: Row) -> Card | str:
        roles = [f"The {role}" for role in ("winner", "baseline") if role in row["roles"]]
        points = [f"{row['win_points']:g} points for a win"] if row["format"] != row["rules"] else []
        card = self.cards.get(row["rules"])
        return replace(card, title=". ".join(filter(None, [*roles, card.title, *points]))) if card else row["format"]

    def rules_of(self, row: Row) -> str:
        return self.cards[row["rules"]].sentence if row["rules"] in self.cards else f"{row['format']}."

    def means(self, rows: pl.DataFrame, metric: Metric) -> pl.DataFrame:
        mean, se = pl.col(metric.name), pl.col(f"{metric.name}_se")
        reach = float(student_t(degrees_of_freedom(self.manifest.sweep.file.seasons))) * se
        short = pl.col("format").str.replace(r" \(tie-breaks of .*\)$", "")  # every candidate has them
        return rows.select(short, "rounds", "matches", mean=mean, se=se, low=mean - reach, high=mean + reach, chart=0)

    def table(self, rows: pl.DataFrame) -> list[Row]:
        shown = {
            own.name: plain_of(own) for own in (self.objective, *everyday_metrics(self.objective)) if own.name in rows
        }
        return [
            {"Format": self.card(row)}
            | {plain.heading: plain.figure(row[name], row[f"{name}_se"]) for name, plain in shown.items()}
            | {"Rounds": row["rounds"], "Matches": row["matches"]}
            for row in rows_of(rows)
        ]

    def lead_words(self, lead: float, se: float, rival: Row) -> str:
        plain = plain_of(self.objective)
        worth = worth_in_rounds(self.objective, lead, se, {**rival, "mean": rival[self.objective.name]})
        in_rounds = f", which is worth {worth} of play" if worth else ""
        return f"{'leads' if lead >= 0 else 'trails'} {rival['format']} by {plain.amount(lead, se)}{in_rounds}"

    def why_chosen(self) -> str:
        """Where the baseline does better."""
        winner, baseline, about = self.one("winner"), self.one("baseline"), self.outcome.about
        if self.outcome.gains[-1]["gain"] >= 0:
            return ""
        if winner["matches"] < baseline["matches"] and baseline["rounds"] <= about["max_rounds"]:
            return (
                f" It is chosen for its {winner['matches']:,} matches against {baseline['matches']:,}: within a "
                f"tolerance of {about['tolerance']:g} in {self.objective.label}, fewer matches win."
            )
        return " The search's limits or its tolerance let it win all the same."

    def against_baseline(self) -> str:
        baseline, total = self.one("baseline"), self.outcome.gains[-1]
        role = "the baseline, the format that the search set out to beat"
        if "winner" not in baseline["roles"]:
            lead = self.lead_words(total["gain"], total["se"], baseline)
            return (
                f"It {lead}.{self.why_chosen()} {baseline['format']} is {role}, in "
                f"{counted(baseline['rounds'], 'round')}: {self.rules_of(baseline)}"
            )
        rivals = rows_of(having(self.outcome, "runner-up").filter(pl.col("gain_se") > 0).sort("gain"))[-1:]
        leads = (f" It {self.lead_words(-rival['gain'], rival['gain_se'], rival)}." for rival in rivals)
        return f"It is also {role}.{''.join(leads)}"

    def other_winners(self) -> str:
        """Those that lead by more than even unpaired errors allow."""
        winner, rows, others = self.one("winner"), named(self.outcome.search).filter("finalist"), dict[str, list[str]]()
        for metric in self.manifest.sweep.recording.metrics.values():
            if metric.name in rows and metric is not self.objective and metric.kind != "description":
                best = rows.sort(pl.col(metric.name) * -metric.sign, nulls_last=True).row(0, named=True)
                errors = [row[f"{metric.name}_se"] or 0 for row in (best, winner)]
                if abs((best[metric.name] or 0) - (winner[metric.name] or 0)) > 2 * sum(errors):
                    others.setdefault(best["format"], []).append(aim_of(metric))
        said = "; ".join(f"{format} is best {listing(aims, 3)}" for format, aims in [*others.items()][:3])
        return f" Among the finalists, other measures name other winners: {said}." if others else ""

    def answer(self) -> Section:
        outcome, objective, winner, plain = self.outcome, self.objective, self.one("winner"), plain_of(self.objective)
        figures = {
            name: {"mean": winner[name], "se": winner[f"{name}_se"]} for name in winner if f"{name}_se" in winner
        }
        field = counted(outcome.about["candidates"], "format")
        found = f"That is {winner['format']}, the choice among {field} {aim_of(objective)}."
        lengths = having(outcome, "length", "baseline", "winner").sort("rounds")
        data = self.means(lengths, objective).with_columns(front=lengths["roles"].str.contains("length"))
        x, y = charts.axis("rounds", "Rounds in a season"), charts.axis("mean", plain.heading)
        names, tip = (
            ("Best of its length", "Another does better"),
            (charts.FORMAT_FACTS, charts.estimate(plain.heading)),
        )
        spec = charts.front(x, y, names, tip, len(data), before=charts.in_units(plain))
        blocks: list[Block] = [
            Text(figures_sentence(objective, figures), style="headline", lead=self.rules_of(winner)),
            Text(f"{found} {self.against_baseline()}{self.other_winners()}"),
            Figure(
                "lengths", f"The best format for each length of season. {charts.BARS}", spec, "lengths", (), "format"
            ),
            Table("", self.table(having(outcome, "winner", "runner-up", "baseline"))),
            Text(KEY, style="note"),
        ]
        return Section("The best format", "", blocks, {"lengths": data}, side_by_side=True)

    def details(self) -> Iterator[Section]:
        outcome, objective, metrics = self.outcome, self.objective, self.manifest.sweep.recording.metrics
        lengths, front = (having(outcome, role, "baseline", "winner") for role in ("length", "front"))
        intro = "Found by a shorter race, so without the winner's guarantee. Each beat all the shorter ones."
        yield Section("The best format for each calendar", intro, [Table("", self.table(lengths.sort("rounds")))])
        settings = settings_of(self.manifest)
        keys = [key for key in settings.columns if not settings[key].is_null().all()]
        models = (Text(f"{setting_words(row, keys)}.", style="term", lead="The model") for row in rows_of(settings, 8))
        yield guide.guide(metrics.values(), keys, models)
        yield guide.rules((card, {}) for card in self.cards.values())
        race = (
            f"The race took {counted(outcome.about['race_seasons'], 'season')}. The finalists' figures come from "
            f"{self.manifest.sweep.file.seasons:,} fresh ones in each setting."
        )
        table = Table("The leaders, and their paired gain over the baseline", leaders(outcome))
        yield Section("The figures", race, [*map(Text, verdict(outcome, self.manifest)), table])
        gains = [Table(f"Paired gains on {objective.label}: positive is better", gain_rows(outcome), labels=2)]
        intro = "From the baseline to the winner, one change at a time."
        yield Section("Where the gain comes from", intro, gains if gains[0].rows else [])
        suspense = metrics[outcome.about["suspense"]]
        data = trade_off(
            self.means(front, objective), self.means(front, suspense), (objective.sign, suspense.sign), "chart"
        )
        blocks: list[Block] = [
            suspense_figure(suspense, (), len(data), objective),
            Table("The front", entry_rows(outcome, front)),
        ]
        yield Section("Accuracy against suspense", "", blocks, {suspense.name: data})
        files = rows_of(named(outcome.search).filter("finalist").select("format", "definition", "roles"))
        intro = f"run and compare take each file. {FINALISTS}/report.html has all their figures."
        yield Section("Using the finalists", intro, [Table("Definitions", files, labels=3, folded=True)])


def search_report(outcome: Outcome, manifest: Manifest, finalists: Sweep | None, software: pl.DataFrame) -> Report:
    assert manifest.sweep.file.search
    if outcome.about["complete"]:
        search = FinishedSearch(outcome, manifest, finalists)
        opening, *details = search.answer(), *search.details()
    else:
        so_far: list[Block] = [Text(verdict(outcome, manifest)[0], style="headline"), Table("", leaders(outcome))]
        opening, details = Section("The race so far", "", so_far), []
    settings = settings_of(manifest)
    keys = [key for key in ("teams", "clubs", "sigma", "alpha") if settings[key].n_unique() == 1]
    fixed = setting_words(settings.row(0, named=True), keys)
    label = Text(fixed + (f"; the average of {len(settings)} settings" if len(settings) > 1 else ""), style="kicker")
    assumed = [*manifest.sweep.caveats, *search_assumptions(outcome, manifest), *search_prizes(manifest)]
    opening = replace(opening, blocks=[label, *opening.blocks, *(Text(note, style="note") for note in assumed)])
    return Report(
        title=f"The best format within {counted(manifest.sweep.file.search.max_rounds, 'round')}",
        subtitle=f"From simulated seasons, in which each team's true strength is known. {ERRORS}",
        sections=[opening, *details, Section("How to run it again", "", recipe(manifest, software))],
        hint=STRENGTH_HINT,
        warnings=[text for text in caveats_of(manifest) if text not in assumed],
    )
