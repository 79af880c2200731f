"""Read folders of store version 1, whose parts do not say what rules they were played under."""

from collections.abc import Iterator

from leaguesweep.engine.formats import Format
from leaguesweep.engine.prospects import title_dates
from leaguesweep.engine.steps import Engine
from leaguesweep.sweeps.format_tables import FormatTable
from leaguesweep.sweeps.grid import Sweep, identity


def stamp(sweep: Sweep, engine: Engine, stream_version: int) -> bytes:
    """All that such a part says of its sweep."""
    file, metrics = sweep.file, ", ".join(sweep.recording.metrics)
    keys = file.seed, engine, stream_version, metrics, file.top_places, file.bottom_places, file.keep_seasons
    return str(identity(*keys)).encode()


def spared_resting_teams(format: Format, table: FormatTable | None) -> bool:
    """Whether teams that sat out a cut in points kept theirs, and then played on with them."""
    for number, stage in enumerate(format.stages):
        implied = table is None or table.stages[number].places
        spared = any(not group.legs and group.carry != 1 for group in stage.groups)
        if implied and spared and any(group.legs for later in format.stages[number + 1 :] for group in later.groups):
            return True
    return False


def corrections(sweep: Sweep) -> Iterator[str]:
    """What version 1 played or counted otherwise than we do now, for the same sweep."""
    metrics = sweep.recording.metrics
    if sweep.file.search and "title_rounds_left" in metrics:
        yield "the title suspense of the candidates"
    for (name, _), format in sweep.formats.items():
        if format.stages[0].groups[0].knockout:
            yield f"the venues of '{name}'"
        if spared_resting_teams(format, sweep.file.formats.get(name)):
            yield f"the points that resting teams carry in '{name}'"
        dates = title_dates(format.stages)
        if ("title_rounds_left" in metrics and len(dates) < format.rounds) or (
            "title_open_last_round" in metrics and format.rounds - 1 not in dates
        ):
            yield f"the title suspense of '{name}'"
