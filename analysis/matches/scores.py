"""Read a score as people write it."""

import re
from typing import NamedTuple

from leaguesweep.analysis.matches.names import key_of, plain_letters
from leaguesweep.analysis.matches.statuses import Status, status_of

DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"))
GOALS = re.compile(r"(\d{1,9})(?:[.,]0+)?(?:[Ee]\+00)?(?: ?\((\d\d?)\))?")
PAIR = r"\d{1,9} ?[-:x\u00d7] ?\d{1,9}"
# The marks are without their full stops.
EXTRA_TIME = (
    r"after extra time|after overtime|extra time|aet|et|\d?ot|nv|ap|dts|ts|te|pro|prorroga|prol|pr|pd|po dogr\w*"
)
SHOOT_OUT = r"(?:on |after )?(?:penalt\w+|penales|pens?|pso|pk?|shoot-?out)|ie|ne|tab|dcr|rig\w*|gp|k|karne"
GOAL_FOR_SHOOT_OUT = r"so|np|gws"  # ice hockey gives its winner one goal
ASIDES = r"awarded|awd|aw|w/?o|walkover|ft|ht|hz|agg|nos|en|los|aux|ai|\*"
TOKEN = re.compile(
    rf"(?P<pair>{PAIR})(?![\d:-])|(?:(?P<extra>{EXTRA_TIME})|(?P<shoot_out>{SHOOT_OUT})|(?P<one_goal>{GOAL_FOR_SHOOT_OUT})"
    rf"|{ASIDES})(?![a-z])|(?P<bracket>[()\[\]])|[ ,;:]"
)
# FBref's (4) 1-1 (3), and 1 (4) - 1 (3) or 1 (4) - (3) 1.
BRACKETED_SHOOT_OUTS = [
    re.compile(pattern.replace("H", r"\((?P<h>\d+)\)").replace("A", r"\((?P<a>\d+)\)").replace(" ", " ?"))
    for pattern in (
        r"H (?P<x>\d+) [-:] (?P<y>\d+) A",
        r"(?P<x>\d+) H [-:x] (?P<y>\d+) A",
        r"(?P<x>\d+) H [-:x] A (?P<y>\d+)",
    )
]

HALF_EACH = re.compile(r"(1[/\u2044]2|0[.,]5) ?[-:] ?\1")  # a draw at chess
KICK_OFF = re.compile(r"([01]\d|2[0-3]):[0-5][05]")
NO_SCORE = {"", "v", "vs", "x", "na", "nan", "null", "none"}


class Score(NamedTuple):
    """`decider` is 1 or -1 where the home or the away side won in extra time or a shoot-out, beyond these goals."""

    home: int
    away: int
    decider: int = 0
    is_guess: bool = False  # only the shoot-out was written
    takes_in_extra_time: bool = False


def is_blank(text: str) -> bool:
    """Whether a cell says, in some way, that there is no score."""
    words = re.sub(r"\d", "", text)
    return key_of(text) in NO_SCORE or (status_of(words) >= Status.WAITING and (words == text or not read_score(text)))


def winner(home: int, away: int) -> int:
    return (home > away) - (home < away)


def after_extra_time(score: Score, extra: Score) -> int:
    """Who won the extra time. Its score may or may not take in the goals before it."""
    if extra.home >= score.home and extra.away >= score.away:
        return winner(extra.home - score.home, extra.away - score.away)
    return winner(extra.home, extra.away)


def read_goals(text: str) -> tuple[int, int] | None:
    """One side's goals, and those of its shoot-out if they follow in brackets."""
    found = GOALS.fullmatch(text.lstrip("'"))
    return (int(found[1]), int(found[2] or 0)) if found else None


def with_shoot_out(pairs: dict[int, Score], score_at: int, mark_at: int) -> Score:
    """The pairs of numbers and the mark stand at these places among the tokens."""
    score = pairs[score_at]
    others = sorted(
        (at for at in pairs if at != score_at and winner(*pairs[at][:2])),
        key=lambda at: (abs(at - mark_at), at < mark_at),
    )
    if others and (abs(others[0] - mark_at) <= 2 and (score.home == score.away or abs(others[0] - mark_at) == 1)):
        return score._replace(decider=winner(*pairs[others[0]][:2]))
    if score.home == score.away:
        return score
    # As in 5:4 i.E., where the match's own score follows or is lost.
    level = next((pair for pair in pairs.values() if pair.home == pair.away), Score(0, 0, is_guess=True))
    return level._replace(decider=winner(score.home, score.away))


def read_score(text: str) -> Score | None:
    """Such as 2-1, 2:1 (1:0), 2-1 aet, 3-2 OT, 1-1 (4-3 pens) or (4) 1-1 (3). None if it is no score."""
    text = re.sub(r"\.(?!\d)|(?<=[a-z])\.", "", plain_letters(text).translate(DASHES).lstrip("'"))
    if HALF_EACH.fullmatch(text):
        return Score(0, 0)
    for pattern in BRACKETED_SHOOT_OUTS:
        text = pattern.sub(r"\g<x>-\g<y> pen \g<h>-\g<a>", text)
    text = re.sub(r"(\d+) tab a (\d+)", r"tab \1-\2", text)
    if TOKEN.sub("", text):
        return None
    tokens = [token for token in TOKEN.finditer(text) if token.lastgroup]
    kinds = [token.lastgroup for token in tokens]
    pairs = {
        at: Score(int(numbers[0]), int(numbers[1]))
        for at, token in enumerate(tokens)
        if (numbers := re.findall(r"\d+", token["pair"] or ""))
    }
    if not pairs:
        return None
    score_at = min(pairs)
    # In 1-1 (2-1 aet) and 4-3 pen 1-1 aet the final score is not the first. In 2:1 (1:1) n.V. it is.
    if "extra" in kinds and (marked := pairs.get(kinds.index("extra") - 1)):
        first = pairs[score_at]
        if "shoot_out" in kinds[: kinds.index("extra")] or (marked.home >= first.home and marked.away >= first.away):
            score_at = kinds.index("extra") - 1
        else:  # the goals of extra time alone
            pairs[score_at] = first._replace(decider=after_extra_time(first, marked))
    score = pairs[score_at]._replace(takes_in_extra_time="extra" in kinds)
    if "shoot_out" in kinds:
        return with_shoot_out(pairs, score_at, kinds.index("shoot_out"))
    if "one_goal" in kinds and score.home == score.away:
        return with_shoot_out(pairs, score_at, kinds.index("one_goal"))
    if "one_goal" in kinds:
        return Score(min(score[:2]), min(score[:2]), winner(score.home, score.away))
    # Numbers in brackets are the half-time score, unless they are too high for that.
    higher = [pair for pair in pairs.values() if pair.home > score.home or pair.away > score.away]
    return score._replace(decider=winner(*higher[-1][:2])) if higher else score


def score_in(cells: list[str]) -> Score | None:
    """From one cell, or from one a side."""
    if len(cells) == 1:
        return read_score(cells[0])
    home, away = map(read_goals, cells)
    return Score(home[0], away[0], winner(home[1], away[1])) if home and away else None


def full_score(written: dict[str, list[str]]) -> Score | str | None:
    """From the cells of each part of a score. None if there is none, and text for a fault."""
    found = {part: score_in(cells) for part, cells in written.items() if not all(map(is_blank, cells))}
    if "goals" in found and not found["goals"]:
        cells = written["goals"]
        mend = "Goals are whole numbers" if len(cells) == 2 else "Write it like 2-1, as text and not as a date"
        return f"cannot read the score {' and '.join(map(repr, cells))}. {mend}, or leave it empty"
    score, later = found.get("goals"), found.get("extra_time")
    if regular := found.get("regular"):  # the main score then takes in extra time and the shoot-out
        score, later = regular, score
    if not score:
        return later
    if shoot_out := found.get("penalties"):
        score = score._replace(decider=shoot_out.decider or winner(shoot_out.home, shoot_out.away) or score.decider)
    return (
        score._replace(decider=later.decider or after_extra_time(score, later))
        if later and not score.decider
        else score
    )


def kick_offs(texts: list[str]) -> set[str]:
    """The times that stand in a column of scores, unless it is a sport whose scores look like them."""
    times = {*filter(KICK_OFF.fullmatch, texts)}
    scores = [text for text in texts if text not in times and re.fullmatch(r"\d\d+:\d\d+", text)]
    return set() if scores else times
