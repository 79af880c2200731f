"""A real season as it stands on some day, with what is known of its clubs by then."""

import datetime
import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from leaguesweep.analysis.matches.archives import SeasonOnFile
from leaguesweep.analysis.matches.seasons import RealSeason, usable
from leaguesweep.analysis.matches.tables import start_of
from leaguesweep.analysis.matches.timeline import Timeline
from leaguesweep.analysis.ratings.history import MOST_YEARS
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import Contest, Format, sized
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.real.remainder import FixedResult
from leaguesweep.engine.words import listing
from leaguesweep.study.selection import ResultsSources, Selection, listed
from leaguesweep.study.table import team_number, tournament_under

FIRST_MATCHES = 2
SCORE = r"(?P<scored>\d{1,3})\s*[-:\u2013\u2014]\s*(?P<conceded>\d{1,3})"
RESULTS = (
    re.compile(rf"(?P<host>.+?)\s+{SCORE}\s+(?P<guest>.+)"),
    re.compile(rf"(?P<host>.+?)\s+(?:v|vs\.?|[-\u2013])\s+(?P<guest>.+?),?\s+{SCORE}", re.IGNORECASE),
)

log = logging.getLogger(__name__)


def day_of(given: datetime.date | str | None) -> datetime.date | None:
    if isinstance(given, str):
        try:
            return datetime.datetime.strptime(re.sub("[/.]", "-", given.strip()), "%Y-%m-%d").date()
        except ValueError:
            raise InputError(f"as_of: '{given}' cannot be used. Write a date with the year first: 2020-03-13") from None
    return given and datetime.date.fromordinal(given.toordinal())


def is_over(rules: Format, found: SeasonOnFile) -> bool:
    """One that does not fit the format leaves it nothing to play."""
    try:
        season, points = found.read(), rules.points or Points()
        _, replay = start_of(season, points, {})[0].standings(Contest(sized(rules, len(season.teams)), points))
    except InputError:
        return True
    return not replay.notes_on_what_is_left


def check_all_clubs_appear(season: RealSeason, earlier: Sequence[RealSeason], rules: Format) -> None:
    """On a season's first days, a file without fixtures lacks the clubs that have yet to play."""
    teams = {*season.teams}
    if strays := [f"{home} v {away}" for _, home, away in season.unplayed if not {home, away} <= teams]:
        log.warning("%s: left out fixtures of clubs that have no result: %s.", season, listing(strays))
    if (season.games + np.bincount(season.listed.ravel(), minlength=len(teams))).max() > FIRST_MATCHES:
        return
    alike = (other for other in earlier if 2 * len(teams & {*other.teams}) >= len(teams))
    before = max(reversed([*alike]), key=lambda other: other.span, default=None)
    if len(teams) < (due := rules.teams or len(before.teams if before else ())):
        raise InputError(
            f"{season}: only {len(teams)} of {due} clubs appear so far. Add the fixtures, as rows without a score"
        )
    if not due:
        log.warning("%s: is taken to have just the %d clubs that appear so far.", season, len(teams))


@dataclass(frozen=True)
class SeasonSoFar:
    """`season` is the competition that is under way. `rated` are all the matches that its clubs are rated by."""

    season: RealSeason
    rated: list[RealSeason]

    @classmethod
    def read(
        cls, sources: ResultsSources, selection: Selection, rules: Format, day: datetime.date | None
    ) -> "SeasonSoFar":
        def so_far(season: RealSeason) -> RealSeason:
            return season.as_of(day) if day else season

        def read(found: SeasonOnFile) -> RealSeason:
            return so_far(found.read())

        files = [selection.on_file(source, rules.is_cup) for source in listed(sources)]
        if not files:
            raise InputError("no results file was given")
        timeline, wanted = Timeline([season for file in files for season in file]), selection.season
        current, others = timeline.current(
            None if wanted is None else str(wanted), day, rules.teams, partial(is_over, rules)
        )
        whole, oldest = current.read(), timeline.starts[current] - MOST_YEARS
        recent = [partial(read, other) for other in others if timeline.starts[other] > oldest]
        rated = usable([*recent, partial(so_far, whole)])
        for season in rated:
            for note in season.notes:
                log.warning("%s: %s.", season, note)
        season = tournament_under(rules, whole, selection.tournament, day or datetime.date.max)
        check_all_clubs_appear(season, rated[:-1], rules)
        return cls(so_far(season), rated)

    def assumed(self, results: Iterable[str]) -> list[FixedResult]:
        fixed = []
        for text in results:
            if not (found := next(filter(None, (form.fullmatch(text.strip()) for form in RESULTS)), None)):
                raise InputError(f"assume: '{text}' cannot be used. Write it like 'Celtic 0-1 Rangers', the host first")
            host, guest = (team_number(self.season, found[side]) for side in ("host", "guest"))
            fixed.append(FixedResult(host, guest, (int(found["scored"]), int(found["conceded"]))))
        return fixed
