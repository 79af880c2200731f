"""The sections that let a reader check the figures: the published ones, and how to run it again."""

import shlex

import polars as pl
import tomli_w

from leaguesweep.analysis.queries import CELL_SCRIPTS, SUMMARY_SCRIPTS, script
from leaguesweep.analysis.report.blocks import Block, Code, Section, Table, Text
from leaguesweep.analysis.report.findings import Findings, groups, rows_of
from leaguesweep.analysis.wording import with_error
from leaguesweep.engine.metrics import METRICS, PERSISTENCE
from leaguesweep.engine.words import counted
from leaguesweep.sweeps.store.manifest import Manifest

TABLE_NAMES = {"zscores": "z-scores", "cells": "Means", "persistence": "Persistence"}


def side_by_side(rows: pl.DataFrame) -> list[dict[str, str]]:
    table = []
    for key, some in groups(rows, "format", "alpha", "sigma"):
        line = {name: value if name == "format" else f"{value:g}" for name, value in key.items() if value is not None}
        for row in sorted(rows_of(some), key=lambda row: [*METRICS, "persistence"].index(row["metric"])):
            line[METRICS.get(row["metric"], PERSISTENCE).label] = (
                f"{with_error(row['ours'], row['se'])} | {row['published']:.3f}"
            )
        table.append({name: str(value) for name, value in line.items()})
    return table


def published(findings: Findings) -> Section:
    blocks: list[Block] = []
    figures = findings.database.table("published").pl().sort(pl.col("table") != "zscores", maintain_order=True)
    for key, rows in groups(figures, "model", "table"):
        worst = rows.row(rows["difference"].abs().arg_max() or 0, named=True)
        caption = (
            f"{TABLE_NAMES[str(key['table'])]}, {key['model']} model: {counted(len(rows), 'figure')}, of which the "
            f"furthest is off by {with_error(abs(worst['difference']), worst['se'])} ({worst['metric']})"
        )
        table = side_by_side(rows)
        blocks.append(Table(caption, table, {"model": key["model"], "teams": 12}, folded=len(table) > 10))
    intro = (
        "Ours | theirs, for 12 teams and 3 points a win. Theirs have Monte Carlo error too. Source: J. Lasek and "
        "M. Gagolewski, Statistical Modelling 18 (2018), 411-435, its appendix, and their talk of 10 January 2018."
    )
    return Section("Beside the published figures", intro, blocks)


def software_notes(manifest: Manifest, software: pl.DataFrame) -> list[Text]:
    """From the table `software`."""
    notes = [f"Seed {manifest.sweep.file.seed}, random stream {manifest.stream_version}."]
    for row in rows_of(software):
        versions = ", ".join(f"{name} {version}" for name, version in row.items() if name != "parts")
        notes.append(f"{counted(len(row['parts']), 'part')} played with {versions}.")
    return [Text(note, style="note") for note in notes]


def recipe(manifest: Manifest, software: pl.DataFrame) -> list[Block]:
    file = f"{manifest.sweep.name}.toml"
    engine = [] if manifest.engine == "numba" else ["--engine", manifest.engine]
    command = shlex.join(["leaguesweep", "run", f"./{file}", *engine])
    keys, code = manifest.sweep.file.model_dump(exclude_none=True, exclude={"code"}), manifest.sweep.file.code
    own = {name: table.reference or name for name, table in code.items() if table.kind == "metric"}
    sweep = tomli_w.dumps(keys | {"metrics": [*(name for name in keys["metrics"] if name not in own), *own.values()]})
    return [
        Code("The command", command, folded=False),
        *software_notes(manifest, software),
        *(
            Text(
                f"It needs your own {table.kind} {table.reference or name}, whose digest is {table.digest}.",
                style="note",
            )
            for name, table in code.items()
        ),
        Code(f"The sweep: {file}", sweep),
    ]


def rerun(findings: Findings) -> Section:
    names = [*CELL_SCRIPTS, *SUMMARY_SCRIPTS]
    if findings.manifest.sweep.file.clubs:
        names.append("club_chances")
    scripts = (Code(f"The SQL: {name}.sql", script(name, findings.manifest.sweep, chunks=1).strip()) for name in names)
    return Section("How to run it again", "", [*recipe(findings.manifest, findings.query("FROM software")), *scripts])
