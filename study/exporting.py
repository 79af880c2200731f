"""Get tables and figures out of a results folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast, get_args

import polars as pl

from leaguesweep.analysis.database import our_entries, quoted
from leaguesweep.analysis.exports import MAX_LATEX_ROWS, TableFormat, write_table
from leaguesweep.analysis.report.blocks import Report, Row
from leaguesweep.analysis.report.page import FigureFormat, figure_files
from leaguesweep.engine.errors import InputError, suggestion
from leaguesweep.study.filling import log, storage_errors
from leaguesweep.study.results import Folder, open_results, report_of
from leaguesweep.study.user_files import deliver
from leaguesweep.sweeps.store.drafts import draft_folder
from leaguesweep.sweeps.store.folder import Store
from leaguesweep.sweeps.store.locations import Location

FORMATS = (*get_args(TableFormat), *get_args(FigureFormat))
ON_REQUEST = ("batches", "grid", "metrics", "seasons", "software", "student")  # vast, or only the SQL's own tools


def chosen(report: Report, at: Mapping[str, object]) -> Row:
    choices = report.choices
    for key, value in at.items():
        if key not in report.pickers:
            raise InputError(
                f"at: '{key}' does not vary in this sweep. These do: {', '.join(report.pickers) or 'none'}"
            )
        known = choices[key].unique().sort()
        choices = choices.filter(pl.col(key) == pl.lit(str(value)).cast(known.dtype, strict=False))
        if choices.is_empty():
            raise InputError(f"at: no setting has {key} = {value}. Choose from: {', '.join(map(str, known))}")
    return choices.row(0, named=True) if len(choices) else {}


def export(
    folder: Folder = None,
    out: str | Path | None = None,
    *,
    formats: Sequence[str] = ("csv",),
    tables: Sequence[str] = (),
    at: Mapping[str, object] | None = None,
    force: bool = False,
) -> list[Path]:
    """Write tables (csv, parquet, latex) and the report's figures (svg, pdf) to `out`, by default FOLDER/export.

    Figures show the setting that `at` picks, as in `{"teams": 16}`, or else the report's first. Without `force`,
    only files that an export wrote, and that have not been edited since, are replaced.
    """
    formats = [format.lower() for format in ([formats] if isinstance(formats, str) else formats)]
    tables = [tables] if isinstance(tables, str) else tables
    results = open_results(folder)
    known = results.tables
    for kind, names, choices in ("format", formats, FORMATS), ("table", tables, known):
        for name in names:
            if name not in choices:
                raise InputError(f"there is no {kind} '{name}'. {suggestion(name, choices)}")
    figures = {*formats} & {*get_args(FigureFormat)}
    if at and not figures:
        raise InputError("at: it picks the setting that figures show. To pick a table's rows, use `sql`")
    if tables and figures == {*formats}:
        raise InputError("table: svg and pdf are for figures. Use csv, parquet or latex for a table")
    target = Location.of(out or (results.location.path("export") if results.location.is_local else "export"))
    if not target.is_local:
        raise InputError(f"{target}: exports go to a local folder")

    written = []
    with results.connection() as database, storage_errors(target), draft_folder(Path(target.root)) as drafts:
        ours = sorted({entry.name for entry in our_entries(database) or ()} & {*known} - {*ON_REQUEST})
        for format in dict.fromkeys(formats):
            if format in get_args(FigureFormat):
                report = report_of(database, Store.open(results.location))
                for name, content in figure_files(report, chosen(report, at or {}), cast(FigureFormat, format)):
                    written.append(drafts / name)
                    written[-1].write_bytes(content)
                continue
            for name in dict.fromkeys(tables or ours):
                rows = len(database.sql(f"FROM {quoted(name)}"))
                if format == "latex" and rows > MAX_LATEX_ROWS and not tables:
                    log.info("Left out %s: its %s rows are too many for LaTeX.", name, f"{rows:,}")
                elif rows or tables:
                    written.append(write_table(database, name, cast(TableFormat, format), drafts))
        if len(set(written)) < len(written):
            raise InputError("two of these tables would get the same file name. Export them to different folders")
        return deliver(written, Path(target.root), force)
