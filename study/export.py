"""Get tables and figures out of a results folder."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import cast, get_args

from leaguesweep.analysis.additions import recorded
from leaguesweep.analysis.connections import quoted, storage_errors
from leaguesweep.analysis.exports import TableFormat, write_table
from leaguesweep.analysis.latex import MAX_LATEX_ROWS
from leaguesweep.analysis.report.figures import FigureFormat
from leaguesweep.engine.errors import InputError, suggestion
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import Names, Source, listed
from leaguesweep.study.folders import FolderLike
from leaguesweep.study.open_results import open_results
from leaguesweep.study.user_files import deliver
from leaguesweep.sweeps.store.drafts import draft_folder
from leaguesweep.sweeps.store.locations import Location

FORMATS = (*get_args(TableFormat), *get_args(FigureFormat))
log = logging.getLogger(__name__)
ON_REQUEST = ("batches", "grid", "metrics", "seasons", "software", "student")  # vast, or only the SQL's own tools


@checks_arguments
def export(
    folder: FolderLike = None,
    out: Source | None = None,
    *,
    formats: Names = "csv",
    tables: Names = (),
    at: Mapping[str, object] | None = None,
    force: bool = False,
) -> list[Path]:
    """Write a folder's tables, and its report's figures, to files.

    Args:
        folder: A results folder, an s3:// address or `Results`. By default the only folder in results/.
        out: Where to write. By default the folder's export/.
        formats: "csv", "parquet" or "latex" for tables, and "svg" or "pdf" for figures.
        tables: Only these. By default all the result tables.
        at: The setting that figures show, as in `{"teams": 16}`. By default the report's first.
        force: Also replace files that an export did not write, or that have been edited since.

    Returns:
        The files written.

    Raises:
        InputError: A name is unknown, or a file is in the way. Nothing is then written.
    """
    formats, tables = [str(format).lower() for format in listed(formats)], listed(tables)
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

    written, charts = [], results.charts(at) if figures else {}
    with results.connection() as database, storage_errors(target), draft_folder(Path(target.root)) as drafts:
        built, _ = recorded(database) or (set(), "")
        ours = sorted({entry.name for entry in built} & {*known} - {*ON_REQUEST})
        for format in dict.fromkeys(formats):
            if format in get_args(FigureFormat):
                for name, chart in charts.items():
                    written.append(drafts / f"{name}.{format}")
                    written[-1].write_bytes(chart.pdf() if format == "pdf" else chart.svg().encode())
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
