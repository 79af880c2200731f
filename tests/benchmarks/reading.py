"""How long an archive of 200,000 matches takes to read, against Python's own split of it into cells."""

import csv
import datetime
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.timing import interleaved, seconds
from leaguesweep import study
from support.studies import simulated_seasons


def archive(seasons=527):
    """Seasons of 380 matches, with odds, in football-data.co.uk's layout."""
    frames, random = [], np.random.default_rng(0)
    for number, season in enumerate(simulated_seasons(20, 0, seasons)):
        first = datetime.date(1480 + number, 8, 10)
        names = np.array([f"Club {(team + 3 * number) % 92}" for team in range(20)])
        columns = {
            "Season": f"{first.year}/{first.year + 1}",
            "Date": [f"{first + datetime.timedelta(int(day)):%d/%m/%Y}" for day in season.days - season.days[0]],
            **dict(zip(("Home", "Away"), names[[season.home, season.away]], strict=True)),
            **dict(zip(("HG", "AG"), season.goals, strict=True)),
            **{f"{book}{side}": random.uniform(2, 3.4, 380).round(2) for book in ("Avg", "Max") for side in "HDA"},
        }
        frames.append(pl.DataFrame(columns))
    return pl.concat(frames)


def split(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


if __name__ == "__main__":
    table = archive()
    with tempfile.TemporaryDirectory() as scratch:
        text, bare, parquet, listed = (Path(scratch, name) for name in ("a.csv", "b.csv", "a.parquet", "a.json"))
        table.write_csv(text)
        table.drop("Season").write_csv(bare)
        table.write_parquet(parquet)
        table.write_json(listed)
        sources = {"CSV": text, "CSV without seasons": bare, "Parquet": parquet, "polars": table, "JSON": listed}
        for name, source in sources.items():
            assert sum(len(season.home) for season in study.Selection().read(source)) == len(table)
            ratio, _, own = interleaved(
                lambda: seconds(lambda: split(text)),
                lambda source=source: seconds(lambda: study.Selection().read(source)),
                pairs=3,
            )
            print(f"{len(table):,} rows from {name}: {own:.2f} s, {1 / ratio:.1f} times as long as csv.reader alone")
