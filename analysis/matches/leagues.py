"""Take one league's fixtures from a file that may hold other leagues, cup matches and byes."""

import re

import numpy as np

from leaguesweep.analysis.matches.names import key_of, plain_letters
from leaguesweep.analysis.matches.rows import Flags, Rows, Texts, grouped
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.words import counted, listing

CUP = re.compile(
    r"(?:cup|pokal)\b|\b(?:copa|coupe|coppa|taca|puchar|trophy|shield|friendl|freundschaft|amistoso|amical|amichevol|towarzysk)"
)
BYES = "bye byeweek spielfrei freilos descansa descanso libre folga isento exempt repos riposo riposa pauza wolnylos"


def is_cup(label: str) -> bool:
    return bool(CUP.search(plain_letters(label)))


def among(labels: Texts, chosen: set[str]) -> Flags:
    return np.fromiter(map(chosen.__contains__, labels), bool, len(labels)) if chosen else np.zeros(len(labels), bool)


def tier_labels(rows: Rows) -> Texts:
    """With the country, unless that says where a match was played: most teams then have several."""
    if len({*map(str.casefold, {*rows.country})}) < 2:
        return rows.tier
    visits = {*zip(rows.home, rows.country, strict=True), *zip(rows.away, rows.country, strict=True)}
    countries = np.unique_counts([team for team, _ in visits]).counts
    return (
        rows.tier
        if np.median(countries) > 1
        else np.char.strip((rows.country + " " + rows.tier).astype(str)).astype(object)
    )


def one_league(rows: Rows, wanted: str | None) -> Rows:
    """Its fixtures, with the cup matches that its clubs may have played in the file."""
    tiers = grouped(tier_labels(rows))
    chosen = [label for label in tiers if wanted is None or label.casefold() == wanted.strip().casefold()]
    if wanted is None and sum(not is_cup(label) for label in tiers) == 1:
        return rows
    if len(chosen) != 1:
        problem = "holds several leagues" if chosen else f"has no league '{wanted}'"
        raise InputError(f"{problem}. Give --tier one of: {listing((label or '(unnamed)' for label in tiers), 60)}")
    return rows[tiers[chosen[0]]] if len(tiers) > 1 else rows


def league_fixtures(rows: Rows, wanted: str | None) -> tuple[Rows, list[str]]:
    """With notes on what is left out."""
    rows, notes = one_league(rows, wanted), []
    for labels in "tier", "round":
        texts = getattr(rows, labels)
        cup = among(texts, {*filter(is_cup, {*texts})})
        if cup.any() and not cup.all() and (labels == "tier" or 2 * cup.sum() < len(rows)):
            notes.append(f"left out {counted(int(cup.sum()), 'cup match')}: {rows[cup].titles}")
            rows = rows[~cup]
    names = {team for team in rows.teams if key_of(team) in BYES.split() or team == "-"}
    if (byes := among(rows.home, names) | among(rows.away, names)).any():
        notes.append(f"left out {counted(int(byes.sum()), 'bye')}: {rows[byes].titles}")
        rows = rows[~byes]
    return rows, notes
