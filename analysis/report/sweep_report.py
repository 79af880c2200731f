"""Put a sweep's report together."""

import polars as pl

from leaguesweep.analysis.report import answer, clubs, contrasts, provenance, rankings, trends
from leaguesweep.analysis.report.blocks import Report, Section
from leaguesweep.analysis.report.findings import Findings
from leaguesweep.analysis.wording import caveats_of, gaps_in, setting_words
from leaguesweep.engine.words import counted

SECTIONS = (
    contrasts.status_quo,
    answer.answer,
    contrasts.seeding,
    clubs.club_chances,
    rankings.against_matches,
    answer.figures_table,
    rankings.zscores,
    rankings.stability,
    answer.one_setting,
    rankings.against_suspense,
    contrasts.structure,
    contrasts.halving,
    contrasts.points_for_a_win,
    contrasts.assumptions,
    contrasts.sizes,
    trends.against_settings,
    trends.persistence,
    trends.laws,
    provenance.published,
    provenance.rerun,
)


def warnings_for(findings: Findings) -> list[str]:
    shown, every = len(findings.settings), len(findings.every_setting)
    warnings = [*caveats_of(findings.manifest), *gaps_in(findings.about)]
    if shown < every:
        warnings.append(f"This page has room for {shown:,} of the {every:,} settings. results.duckdb has them all.")
    return warnings


def sweep_report(findings: Findings) -> Report:
    sections, data = [], dict[str, pl.DataFrame]()
    for build in SECTIONS:
        built = build(findings)
        section, tables = (built, {}) if isinstance(built, Section) else built
        sections.append(section)
        data |= tables
    about, settings = findings.about, findings.settings
    pickers = [key for key in findings.setting_keys if settings[key].n_unique() > 1]
    fixed = [key for key in findings.setting_keys if key not in pickers]
    facts = [
        f"Sweep {about['sweep']}: {counted(about['seasons_done'], 'simulated season')}",
        counted(about["cells_planned"], "cell"),
        setting_words(settings.row(0, named=True), fixed) if len(settings) else "",
    ]
    return Report(
        title="Which league format ranks teams most truly?",
        subtitle=f"{'; '.join(filter(None, facts))}. ± is one Monte Carlo standard error.",
        sections=sections,
        data=data,
        choices=settings,
        pickers=pickers,
        metrics={metric.name: metric.label for metric in findings.metrics},
        warnings=warnings_for(findings),
    )
