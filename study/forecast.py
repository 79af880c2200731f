"""Play the rest of a real season."""

import datetime
import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePath

import polars as pl

from leaguesweep.analysis.chances import Chances
from leaguesweep.analysis.matches.pyramid import Pyramid, newcomers
from leaguesweep.analysis.matches.seasons import RealSeason
from leaguesweep.analysis.matches.tables import start_of
from leaguesweep.analysis.ratings.fitting import Fit, method_of
from leaguesweep.analysis.ratings.history import fit_history, over_years
from leaguesweep.analysis.report.cards import Card
from leaguesweep.analysis.report.forecast_report import ForecastTables
from leaguesweep.analysis.report.page import render
from leaguesweep.analysis.wording import per_cent
from leaguesweep.engine.arrays import LANES
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import Contest, sized
from leaguesweep.engine.formats.points import POINT
from leaguesweep.engine.kernels import kernels_of
from leaguesweep.engine.kernels.cache import announce_compiling
from leaguesweep.engine.models.match_models import MODELS
from leaguesweep.engine.models.strengths import ClubsInPlace
from leaguesweep.engine.models.world import World
from leaguesweep.engine.real.finishes import Finishes, Playing
from leaguesweep.engine.real.remainder import Remainder
from leaguesweep.engine.real.stopped import OnPointsAMatch
from leaguesweep.engine.seasons import MAX_BLOCK
from leaguesweep.engine.words import counted, listing
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import FormatLike, Names, Source, listed, plain
from leaguesweep.study.display import Displayed
from leaguesweep.study.execution import check_options
from leaguesweep.study.season_so_far import SeasonSoFar, day_of
from leaguesweep.study.selection import ResultsSources, Selection
from leaguesweep.study.sweep_arguments import one_format
from leaguesweep.study.table import deductions_of, fitting, points_under
from leaguesweep.study.user_files import write_page
from leaguesweep.sweeps.executors import Progress, Threads
from leaguesweep.sweeps.overrides import overlaid
from leaguesweep.sweeps.spec.schema import checked
from leaguesweep.sweeps.spec.sweep_file import Sampling

SEASONS_A_TASK = 8 * MAX_BLOCK
TASKS_AT_ONCE = 32  # so that Ctrl-C is soon obeyed

log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class Forecast(Displayed):
    """How a real season may end. Each chance and mean has its Monte Carlo error, in a column that ends in `_se`.

    Attributes:
        clubs: A row for each club: where it stands, its `expected_points` with the range that holds nine seasons in
            ten, its chances of the `title`, the `top` places and `relegation`, and in `places` of each place.
        groups: Each club's chance of each group that a later stage parts the table into.
        accuracy: With `stop_now`, Kendall's tau with the true order after playing on and on stopping.
        seasons: How often the rest was played. 0 for a finished season.
        notes: What it assumes, in sentences.
        summary: The same in words and rounded figures, as the screen and the page show it.
    """

    clubs: pl.DataFrame
    groups: pl.DataFrame
    accuracy: pl.DataFrame
    seasons: int
    notes: Sequence[str]
    summary: ForecastTables

    @property
    def places(self) -> pl.DataFrame:
        """A row for each club and final place, with its `chance`."""
        place = pl.int_ranges(1, len(self.clubs) + 1)
        return self.clubs.select("team", place=place, chance="places", chance_se="places_se").explode(
            "place", "chance", "chance_se"
        )

    @checks_arguments
    def save_report(self, path: Source, force: bool = False) -> None:
        """Write the web page, with its heat map. Without `force`, it replaces only an unedited page of its own."""
        write_page(path, render(self.summary.report), force)

    def _tables(self) -> dict[str, pl.DataFrame]:
        return {title: pl.DataFrame(rows, strict=False) for title, rows in self.summary.tables.items()}

    def _notes(self) -> list[str]:
        return self.summary.sentences


def world_of(fit: Fit, teams: tuple[str, ...]) -> World:
    """The ratings are those of the season as a whole, so they do not drift."""
    fit = fit.centred_on(teams)
    model = MODELS[fit.method.model]
    settings = {key: value for key, value in fit.settings.items() if key in model.settable}
    return World(model.set_to(settings), ClubsInPlace.of("", teams, *fit.of_teams(teams)), len(teams), math.inf)


def finishes_of(playing: Playing, seasons: int, workers: int | None, progress: Progress | None) -> Finishes:
    announce_compiling()
    total, step = playing.play(range(min(seasons, MAX_BLOCK))), TASKS_AT_ONCE * SEASONS_A_TASK
    with ThreadPoolExecutor(Threads(workers).count) as pool:
        for done in range(MAX_BLOCK, seasons, step):
            if progress:
                progress(done, seasons)
            stop = min(done + step, seasons)
            spans = (range(*ends) for ends in pairwise([*range(done, stop, SEASONS_A_TASK), stop]))
            total = sum(pool.map(playing.play, spans), total)
    return total


def state_words(season: RealSeason, rest: Remainder, day: datetime.date | None, seasons: int) -> str:
    if rest.is_over:
        return f"The season is over under {rest.contest.format.name}, so these are certainties."
    if rest.is_played_out:
        return f"All is played, but {rest.contest.format.name} leaves some places to lots, drawn {seasons:,} times."
    last = day or (datetime.date.fromordinal(season.span[1]) if season.is_dated and len(season.home) else None)
    return (
        f"{counted(len(season.home), 'match')} played{f' by {last}' if last else ''}. "
        f"The rest is played {seasons:,} times under {rest.contest.format.name}."
    )


def rating_notes(pyramid: Pyramid, fit: Fit, season: RealSeason, rest: Remainder) -> Iterator[str]:
    earlier, years = len(pyramid.seasons) - 1, pyramid.years
    others = f"and {counted(earlier, 'other')}, of which older ones count less" if earlier else "alone"
    yield (
        f"Ratings are drawn from the {fit.method.model} model's posterior, given this season {others}. "
        "Each club then keeps its strength to the end, whatever is at stake."
    )
    if not earlier and season.games.mean() < len(season.teams):
        yield "Give the seasons before it too: so early on, they tell much of the clubs."
    if len(years) > 1 and (arrived := [team for team in newcomers(*years[-2:]) if team in season.teams]):
        yield f"Taken to be promoted, and so to start below the league's mean: {listing(arrived)}."
    if not MODELS[fit.method.model].has_goals and rest.contest.format.goal_rules:
        yield "The model has no goals, so for the tie-breaks each match to come ends 1-0, 0-0 or 0-1."


def deduction_notes(season: RealSeason, deductions: Mapping[int, int]) -> list[str]:
    taken = [f"{counted(points / POINT, 'point')} from {season.teams[team]}" for team, points in deductions.items()]
    return [f"Deducted: {listing(taken, len(taken))}."] if taken else []


def assumption_notes(chances: Chances, results: Sequence[str]) -> Iterator[str]:
    for text, result, times in zip(results, chances.playing.assumed, chances.counts.assumptions_met, strict=True):
        if not times:
            host, guest = (chances.names[team] for team in (result.host, result.guest))
            raise InputError(
                f"assume: '{text}' cannot be used, since {host} have no further match at home to {guest}. "
                "Name the host first"
            )
        share = per_cent(chances.share("met", times), "met")
        where = "" if times == chances.seasons else f", in the {share}% of seasons that have that match"
        yield f"Assumed: {text.strip()}{where}. It leaves the ratings as they are."


@checks_arguments
def forecast(
    sources: ResultsSources,
    format: FormatLike,
    *,
    as_of: datetime.date | str | None = None,
    deduct: Mapping[str, object] | None = None,
    assume: Names = (),
    stop_now: bool = False,
    model: str = "correlated-poisson",
    win_points: float = 3,
    top_places: int | None = None,
    bottom_places: int | None = None,
    seasons: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    selection: Selection = Selection(),
    progress: Progress | None = None,
) -> Forecast:
    """Start from the matches played, and play the rest: the listed fixtures, and all else that the format owes.

    Args:
        sources: Results files, their URLs, or tables. The latest season is forecast, and the others give the prior.
        format: In the notation, or a preset, a format file, a format table or an `Explanation`.
        as_of: Use only the results up to this day, as in "2020-03-13". It also picks the season.
        deduct: Points taken off, by team. They come off before any halving.
        assume: Results to fix, as in "Celtic 0-1 Rangers".
        stop_now: Also set playing on against stopping now, on points a match.
        model: "correlated-poisson", "poisson", "dixon-coles" or "ordinal".
        win_points: Points for a win, unless the format states its own.
        top_places: How many places lead to Europe. By default the format's own, or 3.
        bottom_places: How many go down. By default the format's own, or 2.
        seasons: How often to play the rest: 100,000 times by default.
        seed: Of the random stream.
        workers: How many threads to use, up to three.
        selection: Which season and leagues of the files to take. Of several leagues, the first is forecast.
        progress: Called with the seasons done and the seasons in all.

    Returns:
        Each club's chances, with their Monte Carlo errors.

    Raises:
        InputError: A file cannot be read, or its matches do not fit the format.
    """
    check_options(workers, "numba")
    keys = {"seasons": seasons, "seed": seed, "top_places": top_places, "bottom_places": bottom_places}
    asked, (rules, table) = checked(Sampling, overlaid({}, plain(keys))), one_format(format)
    rules, day, results = replace(rules, prizes=asked.in_place_of(rules.prizes)), day_of(as_of), listed(assume)
    if stop_now and (not rules.stages[0].is_for_points or rules.stages[0].has_parallel_groups):
        raise InputError(f"stop_now: '{rules.name}' does not begin with one table of all, so it has no such table")
    method = over_years(method_of(model, None, False, None), None)
    so_far = SeasonSoFar.read(sources, selection, rules, day)
    season, points, assumed = so_far.season, points_under(rules, win_points), so_far.assumed(results)
    start, doubts = start_of(season, points, deductions := deductions_of(season, deduct))
    if stop_now and not season.games.all():
        raise InputError(f"stop_now: in {season}, some clubs have yet to play, so they have no points a match")
    with fitting(season, rules):
        contest = Contest(sized(rules, len(season.teams)), points)
        rest = Remainder.of(start, contest, [(result.host, result.guest) for result in assumed])
    if assumed and rest.is_played_out:
        raise InputError(f"assume: {season} has no match left to play")
    for note in *doubts, *rest.notes:
        log.warning("%s: %s.", season, note)

    fit = fit_history(pyramid := Pyramid.of(so_far.rated), method, None)
    stopped = OnPointsAMatch.of(rest.table).places if stop_now else None
    playing = Playing(kernels_of("numba"), world_of(fit, season.teams), rest, assumed, stopped, asked.seed)
    count = LANES if rest.is_over and not stop_now else asked.seasons
    chances = Chances(season.teams, playing, finishes_of(playing, count, workers, progress))
    given = [*assumption_notes(chances, results), *deduction_notes(season, deductions)]
    notes = [*given, *(() if rest.is_played_out else rating_notes(pyramid, fit, season, rest))]
    tables = chances.clubs, chances.groups, chances.accuracy if stop_now else pl.DataFrame()
    name = str(replace(season, source=PurePath(season.source).name))  # a page is passed on, so it has no folders
    state = state_words(season, rest, day, count)
    shown = ForecastTables(
        name, state, Card(contest.format, (table and table.title) or ""), *tables, given, notes[len(given) :]
    )
    return Forecast(*tables, 0 if rest.is_over else count, notes, shown)
