"""Take one league's fixtures from a file that may hold other leagues, cup matches and byes."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from leaguesweep.analysis.matches.names import key_of, plain_letters
from leaguesweep.analysis.matches.rows import Rows, Texts, grouped
from leaguesweep.engine.arrays import Flags
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.words import counted, listing

CUP = re.compile(
    r"cup\b|pokal|(?:\b|super)(?:copa|coupe|coppa|taca|puchar|troph|testspiel|shield|friendl|freundschaft|amistoso|amical|amichevol|towarzysk)"
)
BYE = re.compile(
    r"(bye|spielfrei|freilos|descans[ao]|libre|folga|isento|exempte?|repos|ripos[ao]|pauza|wolnylos)(week|\d*)"
)


def is_cup(label: str) -> bool:
    return bool(CUP.search(plain_letters(label)))


def among(labels: Texts, chosen: set[str]) -> Flags:
    return np.fromiter(map(chosen.__contains__, labels), bool, len(labels)) if chosen else np.zeros(len(labels), bool)


def tier_labels(rows: Rows) -> Texts:
    """With the country, unless that says where a match was played: some country's teams are then mostly another's."""
    if len({*map(str.casefold, {*rows.country})}) < 2:
        return rows.tier
    visits = {*zip(rows.home, rows.country, strict=True), *zip(rows.away, rows.country, strict=True)}
    countries, shared = Counter(team for team, _ in visits), defaultdict(list)
    for team, country in visits:
        shared[country].append(countries[team] > 1)
    if any(np.mean(flags) > 0.5 for flags in shared.values()):
        return rows.tier
    return np.array([*map(str.strip, rows.country + " " + rows.tier)], object)


def with_tournaments_as_rounds(rows: Rows) -> Rows:
    """A column of competitions may name a league's Apertura and Clausura."""
    if not all(re.search("apertura|clausura", label, re.IGNORECASE) for label in {*rows.tier}):
        return rows
    return replace(rows, round=rows.tier + " " + rows.round, tier=np.full(len(rows), "", object))


def byes_among(rows: Rows) -> set[str]:
    """By their names, or since they only ever draw 0-0 where that is rare."""
    goalless, teams = rows.played & ~rows.goals.any(axis=1), len(rows.teams)
    played, blank = (np.bincount(rows.sides[:, some].ravel(), minlength=teams) for some in (rows.played, goalless))
    never_scores = (played == blank) & (played > 4)
    others = rows.played & ~never_scores[rows.sides].any(axis=0)
    is_rare = 3 * goalless[others].sum() < others.sum()
    return {
        team
        for team, flag in zip(rows.teams, never_scores & is_rare, strict=True)
        if flag or BYE.fullmatch(key_of(team))
    }


def wanted_tiers(rows: Rows, given: Sequence[str]) -> list[str | None]:
    """Commas part them, unless they are in a league's name."""
    known = {label.casefold() for label in {*tier_labels(rows)}} if given else set()
    names = [name.strip() for text in given for name in ([text] if text.casefold() in known else text.split(","))]
    return [*dict.fromkeys(names)] or [None]


def one_league(rows: Rows, wanted: str | None) -> Rows:
    """Its fixtures, with the cup matches that its clubs may have played in the file."""
    tiers = grouped(tier_labels(rows := rows if wanted else with_tournaments_as_rounds(rows)))
    chosen = [label for label in tiers if wanted is None or label.casefold() == wanted.strip().casefold()]
    if wanted is None and sum(not is_cup(label) for label in tiers) == 1:
        return rows
    if len(chosen) != 1:
        problem = "holds several leagues" if chosen else f"has no league '{wanted}'"
        raise InputError(f"{problem}. Give --tier one of: {listing((label or '(unnamed)' for label in tiers), 60)}")
    return rows[tiers[chosen[0]]] if len(tiers) > 1 else rows


def league_fixtures(rows: Rows, wanted: str | None, keep_cups: bool) -> tuple[Rows, list[str]]:
    """With notes on what is left out."""
    rows, notes = one_league(rows, wanted), []
    for labels in ("tier",) if keep_cups else ("tier", "round"):
        texts = getattr(rows, labels)
        cup = among(texts, {*filter(is_cup, {*texts})})
        if labels == "round" and cup.any():  # the final of a league's play-offs may be called a cup
            cup &= rows.day <= rows.day[~cup].max(initial=0)
        if cup.any() and not cup.all() and (labels == "tier" or 2 * cup.sum() < len(rows)):
            notes.append(f"left out {counted(int(cup.sum()), 'cup match')}: {rows[cup].titles}")
            rows = rows[~cup]
    names = byes_among(rows) | ({"-"} & {*rows.teams})
    if (byes := among(rows.home, names) | among(rows.away, names)).any():
        notes.append(f"left out {counted(int(byes.sum()), 'bye')}: {rows[byes].titles}")
        rows = rows[~byes]
    return rows, notes
