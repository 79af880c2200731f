"""Our fits beside penaltyblog's. Give it the folder of the big five leagues' seasons."""

import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from penaltyblog.models import DixonColesGoalModel, PoissonGoalsModel

from benchmarks.timing import interleaved, seconds
from leaguesweep import study
from leaguesweep.analysis.ratings.fitting import Method, fit_season
from leaguesweep.analysis.ratings.forecasts import WalkForward, scores, tune
from leaguesweep.study.backtest import predecessor
from support.matches import MATCHES

OURS = Method("correlated-poisson", 0.45)


def their_fit(model, season, count=None):
    names = np.array(season.teams)
    fitted = model(*season.goals[:, :count].copy(), names[season.home[:count]], names[season.away[:count]])
    fitted.fit()
    return fitted


def losses(season, before):
    """The log-loss of each tested match, by model. NaN where a model gave no forecast."""
    warnings.simplefilter("ignore")
    walk = WalkForward.of(season, OURS)
    chances = [walk.forecast(tune(before, OURS)), *np.full((2, len(walk.tested), 3), np.nan)]
    for theirs, model in zip(chances[1:], (PoissonGoalsModel, DixonColesGoalModel), strict=True):
        for refit, used in enumerate(walk.fits.used):
            try:
                fitted = their_fit(model, season, int(used.sum()))
                for k in np.flatnonzero(walk.refit == refit):
                    teams = (season.teams[side[walk.tested[k]]] for side in (season.home, season.away))
                    theirs[k] = fitted.predict(*teams).home_draw_away
            except ValueError:
                continue
    return np.array([scores(some, walk.outcomes)["logloss"] for some in chances])


if __name__ == "__main__":
    seasons = study.Selection().read(sorted(Path(sys.argv[1] if sys.argv[1:] else MATCHES / "open/big5").glob("*.csv")))
    season = max(seasons, key=lambda season: (len(season.teams) == 20, season.days[0]))
    for name, ours in ("at a given lambda", lambda: 14.5), ("tuning lambda too", lambda: tune(season, OURS)):
        ratio, _, own = interleaved(
            lambda: seconds(lambda: their_fit(PoissonGoalsModel, season)),
            lambda ours=ours: seconds(lambda: fit_season(season, OURS, ours())),
            pairs=21,
        )
        print(f"One season's fit, {name}: {own * 1000:.2f} ms, {ratio:.1f} times as fast as penaltyblog's")
    pairs = [(season, before) for season in seasons if (before := predecessor(season, seasons))]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        table = np.hstack(list(pool.map(losses, *zip(*pairs, strict=True))))
    ours, *theirs = table[:, np.isfinite(table).all(axis=0)]
    print(f"{len(pairs)} seasons; all could forecast {len(ours):,} of {table.shape[1]:,} matches. Log-loss:")
    print(f"  ours: {ours.mean():.4f}")
    for name, other in zip(("Poisson", "Dixon-Coles"), theirs, strict=True):
        gap = f"{np.mean(other - ours):+.4f} ± {np.std(other - ours) / len(ours) ** 0.5:.4f}"
        print(f"  penaltyblog's {name}: {other.mean():.4f} ({gap})")
