"""Find the best format for a calendar."""

from collections.abc import Mapping
from typing import Literal

from leaguesweep.engine.kernels import Engine
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import FormatLike, MetricLike, Metrics, Models, Numbers, SweepLike, Wholes, from_here
from leaguesweep.study.folders import FolderLike
from leaguesweep.study.results import Results
from leaguesweep.study.run import run_and_analyze
from leaguesweep.study.sweep_arguments import sweep_from
from leaguesweep.sweeps.executors import Progress
from leaguesweep.sweeps.overrides import Keys, overlaid


@checks_arguments
def search(
    sweep: SweepLike | None = None,
    out: FolderLike = None,
    *,
    max_rounds: int | None = None,
    max_matches: int | None = None,
    min_group: int | None = None,
    max_splits: int | None = None,
    play_offs: bool | None = None,
    equal_home: bool | None = None,
    floor: str | Mapping[str, float] | None = None,
    objective: MetricLike | None = None,
    tolerance: float | None = None,
    baseline: FormatLike | None = None,
    vary: Literal["scoring"] | None = None,
    limits: Keys | None = None,
    teams: int | None = None,
    alpha: Numbers | None = None,
    sigma: Numbers | None = None,
    model: Models | None = None,
    win_points: float | None = None,
    grid: Keys | None = None,
    seasons: int | None = None,
    seed: int | None = None,
    metrics: Metrics | None = None,
    top_places: int | None = None,
    bottom_places: int | None = None,
    prize_places: Wholes | None = None,
    workers: int | None = None,
    engine: Engine = "numba",
    address: str | None = None,
    wait: float = 600,
    progress: Progress | None = None,
) -> Results:
    """Race all the formats that fit a calendar, and name one that is within the tolerance of the best.

    It runs and resumes as `run` does. The keywords replace the sweep's own keys.

    Args:
        sweep: The league's settings: a sweep file, a dict of what one would hold, or a `Calibration`.
        out: A folder, an s3:// address, or earlier `Results` to resume. By default results/search.
        max_rounds: The match dates in the calendar. It is needed, here or in the sweep.
        max_matches: The most matches in a season.
        min_group: The smallest league group. By default a quarter of the teams, and 3 or more.
        max_splits: 0, 1 or 2 (the default).
        play_offs: Whether to try play-offs. By default they are tried.
        equal_home: Every club has as many home matches, however the season goes.
        floor: The least suspense, as in `{"title_open_last_round": 0.4}`.
        objective: The metric to be best on. By default "kendall_tau".
        tolerance: How far from the best the answer may be. By default 0.001.
        baseline: The league's present format, whose points, tie-breaks and prizes the candidates take.
        vary: With "scoring", other points and tie-breaks are tried too.
        limits: The keys above, as a `[search]` table has them.
        teams: By default the baseline's own size, or 12.
        alpha: The steadiness of form. The objective is averaged over several values.
        sigma: The spread of the ratings. Likewise.
        model: "correlated-poisson" (the default), "poisson", "dixon-coles" or "ordinal". Your own is a function, a
            class or an object, or named like "mine.py:Elo".
        win_points: The baseline's points for a win.
        grid: Any grid keys, as a `[grid]` table has them.
        seasons: The fresh ones that each finalist plays.
        seed: Of the random stream.
        metrics: Those beyond the paper's three, or "all". Your own is a function, or named like "mine.py:upsets".
        top_places: How many places lead to Europe.
        bottom_places: How many go down.
        prize_places: Every place that is worth more than the next.
        workers: How many cores to use. By default all.
        engine: The compiled kernels, or their plain NumPy twins.
        address: Join the Ray cluster at HOST:PORT, or "auto", from one of its nodes. By default RAY_ADDRESS, or
            else "local".
        wait: For how many seconds a cluster may be without CPUs.
        progress: Called with the work done and the work in all, anew for each stretch of the race.

    Returns:
        The folder, whose table `search` has every candidate, and `gains` the steps from the baseline to the winner.

    Raises:
        InputError: No format meets the limits, or too many do, or the folder holds something else.
        RunError: The work could not be finished. What was done is kept, and the same call resumes.
    """
    limit_keys = {
        "max_rounds": max_rounds,
        "max_matches": max_matches,
        "min_group": min_group,
        "max_splits": max_splits,
        "play_offs": play_offs,
        "equal_home": equal_home,
        "floor": floor,
        "objective": objective,
        "tolerance": tolerance,
        "baseline": from_here(baseline),
        "vary": vary,
    }
    grid_keys = {"teams": teams, "alpha": alpha, "sigma": sigma, "model": model, "win_points": win_points}
    within = {"grid": overlaid(grid or {}, grid_keys), "search": overlaid(limits or {}, limit_keys)}
    prizes = {"top_places": top_places, "bottom_places": bottom_places, "prize_places": prize_places}
    loaded = sweep_from(sweep, within, (), "sweep", seasons=seasons, seed=seed, metrics=metrics, **prizes)
    return run_and_analyze(loaded, out, workers, engine, address, wait, progress)
