"""Read folders of store version 1, whose parts do not say what rules they were played under."""

from collections.abc import Iterator

import pyarrow as pa

from leaguesweep.engine.formats.format import Format
from leaguesweep.engine.kernels import Engine
from leaguesweep.engine.prospects import title_dates
from leaguesweep.sweeps.cells import Sweep, id_of
from leaguesweep.sweeps.spec.format_tables import FormatTable

LATER_KEYS = ("dependence", "points_response", "skew", "strengths", "idle_attack", "idle_defence", "seeding")


def like_its_parts(rows: pa.Table) -> pa.Table:
    """Without the columns that its parts lack, unless a key is set, so that an extended folder reads as one table."""
    return rows.drop_columns(["club_totals", *(key for key in LATER_KEYS if rows[key].null_count == len(rows))])


def stamp(sweep: Sweep, engine: Engine, stream_version: int) -> bytes:
    """All that such a part says of its sweep."""
    file, metrics = sweep.file, ", ".join(sweep.recording.metrics)
    keys = file.seed, engine, stream_version, metrics, file.top_places, file.bottom_places, file.keep_seasons
    return str(id_of(repr(keys))).encode()


def spared_resting_teams(format: Format, table: FormatTable | None) -> bool:
    """Whether teams that sat out a cut in points kept theirs, and then played on with them."""
    for number, stage in enumerate(format.stages):
        implied = table is None or table.stages[number].places
        spared = any(not group.pairing.ranks_by_points and group.carry != 1 for group in stage.groups)
        if implied and spared and any(later.is_for_points for later in format.stages[number + 1 :]):
            return True
    return False


def corrections(sweep: Sweep) -> Iterator[str]:
    """What version 1 played or counted otherwise than we do now, for the same sweep."""
    metrics = sweep.recording.metrics
    if sweep.file.search and "title_rounds_left" in metrics:
        yield "the title suspense of the candidates"
    for (name, _), format in sweep.formats.items():
        if not format.stages[0].is_for_points:
            yield f"the venues of '{name}'"
        if spared_resting_teams(format, sweep.file.formats.get(name)):
            yield f"the points that resting teams carry in '{name}'"
        dates = title_dates(format.stages)
        if ("title_rounds_left" in metrics and len(dates) < format.rounds) or (
            "title_open_last_round" in metrics and format.rounds - 1 not in dates
        ):
            yield f"the title suspense of '{name}'"
