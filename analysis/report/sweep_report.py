"""Put a sweep's report together."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from leaguesweep.analysis.report import answer, contrasts, guide, options, provenance, rankings, trends
from leaguesweep.analysis.report.blocks import Picker, Report, Section, Text
from leaguesweep.analysis.report.choices import STRENGTH_HINT, is_calibrated, setting_pickers
from leaguesweep.analysis.report.clubs import club_sections
from leaguesweep.analysis.report.findings import AVERAGE, MAX_FORMATS, VIEW, Findings, groups, rows_of
from leaguesweep.analysis.report.plain import name_of
from leaguesweep.analysis.wording import ACROSS_SIZES, caveats_of, gaps_in, incentive_notes, setting_words
from leaguesweep.engine.words import counted

BEFORE_POINTS = (
    rankings.figures_table,
    rankings.against_matches,
    rankings.zscores,
    rankings.stability,
    rankings.against_suspense,
    contrasts.structure,
    contrasts.halving,
)
AFTER_POINTS = (
    contrasts.seeding,
    contrasts.assumptions,
    contrasts.sizes,
    trends.against_settings,
    trends.persistence,
    trends.laws,
    provenance.published,
)


def warnings_for(findings: Findings) -> list[str]:
    shown, every, assumed = len(findings.settings), len(findings.every_setting), findings.manifest.sweep.caveats
    warnings = [*(text for text in caveats_of(findings.manifest) if text not in assumed), *gaps_in(findings.about)]
    if shown < every:
        warnings.append(f"This page has room for {shown:,} of the {every:,} settings. results.duckdb has them all.")
    return warnings


def view_labels(findings: Findings, choices: pl.DataFrame, with_size: bool) -> Iterator[Text]:
    """What a section's figures are for, so that they never stand unlabelled: on paper, or without scripts."""
    ends = findings.every_setting.group_by("family").agg(
        pl.struct(low=pl.min(key), high=pl.max(key)).alias(key) for key in ("sigma", "alpha")
    )
    ranges = {
        row.pop("family"): ", ".join(
            f"{key} {' to '.join(dict.fromkeys(f'{end:.10g}' for end in own.values()))}" for key, own in row.items()
        )
        for row in ends.iter_rows(named=True)
    }
    varying = [key for key in findings.setting_keys if choices[key].n_unique() > 1 and key not in ("alpha", "sigma")]
    varying = [] if is_calibrated(choices, varying) else varying
    keys = [key for key in dict.fromkeys(["teams", "win_points", "clubs", *varying]) if with_size or key != "teams"]
    for view in rows_of(choices):
        averaged = f"the average of {view['settings']} kinds of league, with {ranges[view['family']]}"
        words = f"{setting_words(view, keys)}; {averaged if view['strength'] == AVERAGE else view['strength']}"
        yield Text(words, {key: view[key] for key in VIEW}, "kicker")


def answers(findings: Findings, choices: pl.DataFrame, points: pl.DataFrame) -> tuple[list[Section], str]:
    """The first screen and the other answers, with the metric that leads."""
    file, sizes = findings.manifest.sweep.file, findings.settings["teams"].n_unique()
    best, against = answer.best_format(findings, points), options.status_quo(findings)
    sections, metric = [best, against], findings.metrics[0].name
    if against.blocks and (file.baseline or sizes > 1):
        sections, metric = [against, best], ACROSS_SIZES[0] if sizes > 1 else metric
    elif file.round_robins and sizes > 1 and len(findings.contrasts.filter(kind="round_robin")):
        sections = [options.leagues(findings), best]
    elif len(points) and findings.settings["formats"].max() == 1:
        sections = [contrasts.best_points(findings, points), best]
    assumed = [
        *findings.manifest.sweep.caveats,
        *incentive_notes(findings.settings, findings.about["compares_scoring"]),
    ]
    notes = [Text(note, style="note") for note in assumed]
    return [
        replace(
            own,
            blocks=[
                *view_labels(findings, choices, own is best or sizes == 1),
                *own.blocks,
                *(notes if own is sections[0] else ()),
            ],
        )
        for own in sections
        if own.blocks
    ], metric


def explanations(findings: Findings) -> tuple[Section, Section]:
    settings, keys = findings.settings, findings.setting_keys
    in_full = [
        Text(
            f"{setting_words(rows.row(0, named=True), [k for k in keys if k not in ('alpha', 'sigma')])}.",
            family,
            "term",
            "The model",
        )
        for family, rows in groups(settings, "family")
    ]
    named = findings.standings.select("teams", "format").unique(maintain_order=True)
    named = named.filter(pl.int_range(pl.len()).over("teams") < MAX_FORMATS)
    is_one_list = named["format"].is_unique().all()
    cards = ((findings.cards[name, teams], {} if is_one_list else {"teams": teams}) for teams, name in named.rows())
    used = (key for key in keys if not settings[key].is_null().all())
    return guide.guide(findings.metrics, used, in_full), guide.rules(cards)


def sweep_report(findings: Findings) -> Report:
    (pickers, choices), points = setting_pickers(findings), findings.contrasts_in_views("win_points")
    (opening, *others), metric = answers(findings, choices, points)
    (clubs, club_pickers), (how_to_read, rules) = club_sections(findings), explanations(findings)
    sections = [opening, *clubs, *others, answer.calendars(findings), how_to_read, rules]
    sections += [*(build(findings) for build in BEFORE_POINTS), contrasts.points_for_a_win(findings, points)]
    sections += [*(build(findings) for build in AFTER_POINTS), provenance.rerun(findings)]
    judge = Picker("metric", "Judge by", {own.name: name_of(own) for own in findings.metrics}, metric)
    if opening.title in options.ACROSS_TITLES:
        pickers = [
            replace(own, label="League size, for the details") if own.name == "teams" else own for own in pickers
        ]
    seasons = counted(findings.about["seasons_done"], "simulated season")
    return Report(
        title="Which league format ranks teams most truly?",
        subtitle=f"Sweep “{findings.about['sweep']}”: {seasons}, in which each team's true strength is known. "
        "± is one Monte Carlo standard error.",
        sections=sections,
        choices=choices,
        pickers=[judge, *pickers, *club_pickers],
        keys=[key for key in findings.setting_keys if choices[key].n_unique() > 1],
        hint=STRENGTH_HINT,
        warnings=warnings_for(findings),
    )
