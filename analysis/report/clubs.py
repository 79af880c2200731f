"""The sections on named clubs."""

import polars as pl

from leaguesweep.analysis.report.blocks import Block, HeatMap, Picker, Section, Table
from leaguesweep.analysis.report.findings import MAX_LINES, Findings, groups, row_groups
from leaguesweep.analysis.wording import NEW_SEASON, chance_rows, chance_words, club_figures, ends_words

MAX_CELLS, MAX_PLACES = 300, 150_000
ONE_CLUB = "One club under each format"


def club_sections(findings: Findings) -> tuple[list[Section], list[Picker]]:
    """Clubs' chances are not averaged, so with the average picked they are those of the usual setting."""
    if not findings.manifest.sweep.file.clubs:
        return [], []
    order = findings.settings.select("setting", "strength").with_row_index("order")
    chances = findings.table("club_chances").join(order, on="setting", maintain_order="left")
    cells = chances.select("order", "cell", "teams").unique("cell").sort("order", "cell")
    cells = cells.filter(pl.int_range(pl.len()).over("order") < MAX_LINES)
    shown = cells.filter((pl.col("teams") ** 2).cum_sum() <= MAX_PLACES).head(MAX_CELLS)["cell"].implode()
    chances, in_groups = chances.filter(pl.col("cell").is_in(shown)), findings.table("club_groups")
    places = findings.table("club_places").filter(pl.col("cell").is_in(shown))
    places = places.group_by("cell", "club", maintain_order=True).agg("chance", pl.max("chance_se"))
    rivals, every_club, one_club = findings.manifest.sweep.recording.rivals, list[Block](), list[Block]()
    for setting, rows in groups(chances, "setting"):
        for number, (key, some) in enumerate(groups(rows, "format", "cell")):
            caption = f"{key['format']}, at {some['strength'][0]}: {chance_words(some)}"
            table, own = chance_rows(some, in_groups.filter(cell=key["cell"]), rivals), places.filter(cell=key["cell"])
            every_club.append(Table(caption, table, setting, folded=number > 2))
            if number <= 2:
                every_club.append(
                    HeatMap(dict(own.select("club", "chance").rows()), max(own["chance_se"]), (), setting)
                )

    for when, cells_of_club in row_groups(
        chances.join(places, on=["cell", "club"]).sort("cell"), "sizing", "alpha", "sigma", "club"
    ):
        table = [
            {"Format": findings.cards[row["format"], row["teams"]]}
            | {"Played for": ends_words(row["top_places"], row["bottom_places"]), "Teams": row["teams"]}
            | club_figures(row, rivals)
            for row in cells_of_club
        ]
        heat = {f"{row['format']} ({row['teams']})": row["chance"] for row in cells_of_club}
        one_club += [
            Table(f"{when['club']}, at {cells_of_club[0]['strength']}", table, when, labels=2),
            HeatMap(heat, max(row["chance_se"] for row in cells_of_club), (), when),
        ]
    names = chances["club"].unique(maintain_order=True).to_list()
    pickers = [Picker("club", "Club", {name: name for name in sorted(names)}, names[0], ONE_CLUB)] if names else []
    note = f" This page has room for {MAX_CELLS} cells." if len(cells) > MAX_CELLS else ""
    return [Section(ONE_CLUB, NEW_SEASON + note, one_club), Section("Each club's chances", "", every_club)], pickers
