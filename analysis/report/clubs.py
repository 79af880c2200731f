"""The section on named clubs."""

from leaguesweep.analysis.report.blocks import Block, HeatMap, Section, Table
from leaguesweep.analysis.report.findings import MAX_LINES, Findings, groups
from leaguesweep.analysis.wording import NEW_SEASON, chance_rows, chance_words

MAX_TABLES, MAX_PLACES = 600, 30_000


def club_chances(findings: Findings) -> Section:
    blocks: list[Block] = []
    if findings.manifest.sweep.file.clubs:
        chances, rivals, room = findings.table("club_chances"), findings.manifest.sweep.recording.rivals, MAX_PLACES
        in_groups, places = (findings.table(f"club_{name}") for name in ("groups", "places"))
        for setting, rows in groups(chances, "setting"):
            for number, (key, some) in enumerate(list(groups(rows, "format", "cell"))[:MAX_LINES]):
                if len(blocks) < MAX_TABLES:
                    table = chance_rows(some, in_groups.filter(cell=key["cell"]), rivals)
                    blocks.append(Table(f"{key['format']}: {chance_words(some)}", table, setting, folded=number > 2))
                if len(blocks) < MAX_TABLES and (room := room - len(some) ** 2) > 0:
                    own = places.filter(cell=key["cell"])
                    by_club = dict(own.group_by("club", maintain_order=True).agg("chance").iter_rows())
                    blocks.append(HeatMap.of_places(by_club, max(own["chance_se"]), (), setting))
    return Section("Each club's chances", NEW_SEASON, blocks)
