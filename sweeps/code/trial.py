"""Try a user's code on a few seasons, before a sweep starts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leaguesweep.engine.arrays import LANES, thinned
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.kernels import kernels_of
from leaguesweep.engine.metrics import Seasons
from leaguesweep.engine.seasons import play_seasons
from leaguesweep.sweeps.cells import League, Sweep

MOST_WORLDS, MOST_CONTESTS, MOST_MATCHES = 64, 12, 100_000  # the last is over all cells, in one season
STRENGTHS, GOALS = "strengths", "model"


def outputs(sweep: Sweep, league: League, spans: Sequence[range]) -> dict[str, NDArray[Any]]:
    """The ratings, the goals and each metric of the user's, with seasons on the last axis."""
    own = [metric for name, metric in sweep.recording.metrics.items() if name in sweep.file.code]
    found: dict[str, dict[int, list[NDArray[Any]]]] = {}

    def record(_: int, contest: int, block: range, seasons: Seasons) -> None:
        goals = np.concatenate([some.goals for some in seasons.all_matches], axis=1)
        values = {STRENGTHS: seasons.simulation.teams.start, GOALS: goals, **{m.name: m.count(seasons)[0] for m in own}}
        for name, some in values.items():
            found.setdefault(name, {}).setdefault(contest, []).append(some)

    for span in spans:
        play_seasons(kernels_of("numpy"), [(league.world, league.contests)], sweep.file.seed, span, record)
    return {
        name: np.concatenate([np.concatenate(parts, axis=-1).ravel() for parts in by_contest.values()])
        for name, by_contest in found.items()
    }


def tried(sweep: Sweep) -> Sweep:
    """A metric that returns True or False is marked as a share of seasons, so that its intervals hold near 0 and 1."""
    code, kinds = sweep.file.code, dict[object, League]()
    shares = {name for name, table in code.items() if table.kind == "metric"}
    for league in sweep.leagues:
        keys = league.world.keys
        if shares or {keys["model"], keys["strengths"]} & code.keys():
            kinds.setdefault((league.world.model, keys["strengths"], keys["teams"]), league)
    budget = MOST_MATCHES
    for league in thinned([*kinds.values()], MOST_WORLDS):
        league = League(league.world, tuple(thinned(league.contests, MOST_CONTESTS if budget > 0 else 1)))
        budget -= sum(contest.format.matches for contest in league.contests)
        whole = outputs(sweep, league, [range(3 * LANES)])
        for part, cut in outputs(sweep, league, [range(LANES), range(LANES, 3 * LANES)]).items():
            if not np.allclose(whole[part], cut, rtol=1e-5, atol=1e-6):
                raise InputError(
                    f"{league.world.keys.get(part, part)}: it gave other values when the same seasons were played "
                    "again in two parts. Draw no random numbers of your own, and let each season, a column, stand "
                    "by itself"
                )
        shares = {name for name in shares if whole[name].dtype == bool}
        if budget < -10 * MOST_MATCHES:
            break
    marked = {name: table.model_copy(update={"binary": name in shares}) for name, table in code.items()}
    return replace(sweep, file=sweep.file.model_copy(update={"code": marked}))
