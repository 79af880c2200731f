"""Sort a league's fixtures into seasons, by their labels or by the breaks in their calendar."""

import datetime
from dataclasses import replace
from itertools import pairwise

import numpy as np

from leaguesweep.analysis.matches.labels import Dated, calendar_label, season_key
from leaguesweep.analysis.matches.rows import NO_DAY, Rows, grouped, rows_by_code
from leaguesweep.analysis.matches.statuses import Status
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import MAX_TEAMS

BREAK_DAYS, LONGEST_BREAK_DAYS = 28, 150
# Days after a season's start. 2019/20 resumed after up to 343, and ran into a second August.
NEXT_MAY_START, NEXT_HAS_STARTED, LONGEST_SEASON_DAYS = 300, 350, 400
PANDEMIC_RESTARTS = range(datetime.date(2020, 5, 1).toordinal(), datetime.date(2020, 7, 1).toordinal())
FIRST_ROUND = 24  # matches, at the most
FREAK = 1e-6


def without_placeholders(rows: Rows) -> Rows:
    """Fixtures stored as 0-0 follow the last goal, and are in the future or too many for chance."""
    goalless = rows.played & ~rows.goals.any(axis=1) & (rows.decider == 0) & (rows.fault == "")
    when = rows.times
    ahead = rows.played & (rows.day >= datetime.date.today().toordinal())
    is_stored_ahead = 2 * goalless[ahead].sum() > ahead.sum()  # or else the seasons are made up
    last_goal = when[rows.played & ~goalless & ~(ahead & is_stored_ahead)].max(initial=-1)
    before = rows.played & (when <= last_goal)
    trailing = goalless & (when > last_goal) & (rows.status != Status.FINISHED)
    share = (goalless[before].sum() + 1) / (before.sum() + 2)
    if not (trailing.any() and share ** trailing.sum() < FREAK and before.sum() >= len(rows.teams)):
        trailing &= ahead
    if not trailing.any():
        return rows
    remark = np.where(trailing, "0-0 only holds the place of a score", rows.remark)
    return replace(rows, played=rows.played & ~trailing, remark=remark)


def is_complete(played: Rows) -> bool:
    """Whether the regular teams have played whole round robins."""
    if len(played.teams) > MAX_TEAMS:
        return False
    regular = np.flatnonzero(2 * played.games > played.usual_games)
    meetings = played.meetings[np.ix_(regular, regular)][np.triu_indices(len(regular), 1)]
    return bool(len(meetings) and meetings.min() == meetings.max())


def starts_anew(before: Rows, after: Rows) -> bool:
    """Whether a break ends a season: other teams come back from it, or it is time for the next."""
    old, new = {*before.teams}, {*after.teams}
    since, pause, most_return = after.day[0] - before.day[0], after.day[0] - before.day[-1], 2 * len(new) > len(old)
    if pause > LONGEST_BREAK_DAYS or (most_return and len(before) >= 2 * len(old) and new - old and old - new):
        return True
    if pause < BREAK_DAYS:
        return False
    if after.day[-1] - before.day[0] > LONGEST_SEASON_DAYS:
        return True
    if since >= NEXT_HAS_STARTED:
        return bool(most_return or pause > 2 * BREAK_DAYS)
    return bool(since >= NEXT_MAY_START and most_return and int(after.day[0]) not in PANDEMIC_RESTARTS)


def breaks_in(played: Rows) -> list[int]:
    """The rows that follow a long gap, or the longest before a team turns up: in 2020 a week parted two seasons."""
    gaps, teams = np.diff(played.day, prepend=played.day[0]), played.sides.T.ravel()
    by_team = np.argsort(teams, kind="stable")
    is_new = (np.diff(teams[by_team], prepend=-1) > 0) | (np.diff(played.day[by_team // 2], prepend=0) > 200)
    arrivals = np.unique(by_team[is_new] // 2)
    before = {
        row - int(gaps[row - FIRST_ROUND : row + 1][::-1].argmax()) for row in arrivals[arrivals > FIRST_ROUND].tolist()
    }
    return sorted({*np.flatnonzero(gaps >= BREAK_DAYS).tolist(), *(row for row in before if gaps[row] >= 7)})


def by_calendar(rows: Rows) -> list[Rows]:
    played = rows[rows.played].by_date
    breaks = breaks_in(played) if played else []
    cuts = [0]
    for cut, stop in pairwise([*breaks, len(played)]):
        if starts_anew(played[cuts[-1] : cut], played[cut:stop]):
            cuts.append(cut)
    if len(cuts) == 1:
        return [rows]
    # A fixture that has no date yet belongs to the last season.
    season = np.searchsorted(played.day[cuts[1:]], np.where(rows.day == NO_DAY, played.day[-1], rows.day), "right")
    parts = [rows[part] for part in rows_by_code(season)]
    sizes = np.diff([*cuts, len(played)])
    has_begun = (
        sizes[-2] > 2 and played.day[-1] - played.day[cuts[-1] - 1] < 365 and is_complete(played[cuts[-2] : cuts[-1]])
    )
    for number in np.flatnonzero(sizes[: len(sizes) - has_begun] <= 2) if len(played) > 20 else ():
        stray = played[cuts[number] : cuts[number] + 1]
        fault = f"{stray.date(0)} is far from the other dates. Mend it, or add a season column"
        if (sizes > 2).sum() == 1:
            raise InputError(f"{stray.place(0)}: {fault}")
        parts[number].fault[parts[number].played] = fault
    return parts


def dated(label: str, rows: Rows) -> Dated:
    days = rows.day[rows.played] if rows.played.any() else rows.day
    first, last = int(days.min()), int(days.max())
    return Dated(label or calendar_label(first, last), first, last)


def by_season(rows: Rows) -> list[tuple[Dated, Rows]]:
    """Oldest first. Two that would have one label are numbered."""
    rows = without_placeholders(rows)
    labelled = {label: rows[some] for label, some in grouped(rows.season, season_key).items()}
    if len(labelled) > 1 and (unlabelled := labelled.pop("", None)) and unlabelled.played.any():
        raise InputError(f"{unlabelled.place(np.argmax(unlabelled.played))}: has no season, though other rows do")
    parts = [*labelled.items()]
    if len(parts) == 1 and len(split := by_calendar(parts[0][1])) > 1:
        parts = [("", part) for part in split]
    seasons, seen = [], list[str]()
    for season, part in sorted(((dated(*entry), entry[1]) for entry in parts), key=lambda entry: entry[0].first):
        seen.append(season.label)
        number = seen.count(season.label)
        seasons.append(
            (season._replace(label=f"{season.label} ({number})") if number > 1 else season, without_placeholders(part))
        )
    return seasons
