"""The section on named clubs."""

from leaguesweep.analysis.report.blocks import Block, Section, Table
from leaguesweep.analysis.report.findings import MAX_LINES, Findings, groups, rows_of
from leaguesweep.analysis.wording import chance_rows, chance_words

MAX_TABLES = 600


def club_chances(findings: Findings) -> Section:
    blocks: list[Block] = []
    if findings.manifest.sweep.file.clubs:
        for setting, rows in groups(findings.table("club_chances"), "setting"):
            for number, (key, some) in enumerate(list(groups(rows, "format"))[:MAX_LINES]):
                if len(blocks) < MAX_TABLES:
                    chances = rows_of(some)
                    caption = f"{key['format']}: {chance_words(chances[0])}"
                    blocks.append(Table(caption, chance_rows(chances), setting, folded=number > 2))
    return Section("Each club's chances", "", blocks)
