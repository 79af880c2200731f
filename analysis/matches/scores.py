"""Read a score as people write it, and the words that say whether a match was played."""

import re
from enum import IntEnum
from typing import NamedTuple

from leaguesweep.analysis.matches.names import key_of, plain_letters

DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"))
GOALS = re.compile(r"(\d{1,9})(?:[.,]0+)?(?:[Ee]\+00)?(?: ?\((\d\d?)\))?")
PAIR = r"\d{1,9} ?[-:x\u00d7] ?\d{1,9}"
# The marks are without their full stops.
EXTRA_TIME = (
    r"after extra time|after overtime|extra time|aet|et|\d?ot|nv|ap|dts|ts|te|pro|prorroga|prol|pr|pd|po dogr\w*"
)
SHOOT_OUT = r"(?:on |after )?(?:penalt\w+|penales|pens?|pso|pk?|shoot-?out)|ie|ne|tab|dcr|rig\w*|gp|k|karne"
GOAL_FOR_SHOOT_OUT = r"so|np|gws"  # ice hockey gives its winner one goal
AWARDED = r"awarded|awd|aw|w/?o|walkover|ft|\*"
TOKEN = re.compile(
    rf"(?P<pair>{PAIR})(?![\d:-])|(?:(?P<extra>{EXTRA_TIME})|(?P<shoot_out>{SHOOT_OUT})|(?P<one_goal>{GOAL_FOR_SHOOT_OUT})"
    rf"|{AWARDED})(?![a-z])|(?P<bracket>[()\[\]])|[ ,;:]"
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


class Status(IntEnum):
    """A `WAITING` fixture's 0-0 only holds the place of a score. No score counts from `UNFINISHED` on."""

    UNSTATED = 0
    UNKNOWN = 1
    FINISHED = 2
    WAITING = 3
    UNFINISHED = 4
    CALLED_OFF = 5


STATUS_WORDS = {
    Status.FINISHED: "finished ft fulltime final ended played complete completed closed result available aet pen ap "
    "awarded awd wo walkover true yes 1 beendet gespielt finalizado terminado jugado encerrado termine joue finita "
    "terminata giocata zakonczony rozegrany",
    Status.WAITING: "scheduled timed notstarted ns upcoming fixture pending planned notplayed unplayed incomplete tbd "
    "tba tbc false no 0 postponed postp ppd pst pp p geplant angesetzt verlegt verschoben programado aplazado "
    "pendiente agendado adiado programme avenir reporte programmata dagiocare rinviata posticipata zaplanowany "
    "przelozony",
    Status.UNFINISHED: "live inplay inprogress paused halftime ht 1h 2h suspended susp interrupted int suspendido "
    "suspenso sospesa",
    Status.CALLED_OFF: "cancelled canceled canc abandoned aban abd aa void voided annulled expunged abgesagt "
    "abgebrochen annulliert cancelado anulado annule arrete annullata odwolany przerwany",
}
STATUSES = {word: status for status, words in STATUS_WORDS.items() for word in words.split()}
NO_SCORE = {"", "v", "vs", "x", "na", "nan", "null", "none"}


class Score(NamedTuple):
    """`decider` is 1 or -1 where the home or the away side won in extra time or a shoot-out, beyond these goals."""

    home: int
    away: int
    decider: int = 0
    is_guess: bool = False  # only the shoot-out was written


def status_of(text: str) -> Status:
    return STATUSES.get(key_of(text).removeprefix("match"), Status.UNKNOWN) if text else Status.UNSTATED


def is_blank(text: str) -> bool:
    """Whether a cell says, in some way, that there is no score."""
    letters = key_of(text)
    return letters in NO_SCORE or (not any(map(str.isdigit, letters)) and status_of(text) >= Status.WAITING)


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
    others = sorted((at for at in pairs if at != score_at and winner(*pairs[at][:2])), key=lambda at: abs(at - mark_at))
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
    for pattern in BRACKETED_SHOOT_OUTS:
        text = pattern.sub(r"\g<x>-\g<y> pen \g<h>-\g<a>", text)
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
    if "extra" in kinds and kinds.index("extra") - 1 in pairs:
        score_at = kinds.index("extra") - 1
    score = pairs[score_at]
    if "shoot_out" in kinds:
        return with_shoot_out(pairs, score_at, kinds.index("shoot_out"))
    if "one_goal" in kinds and score.home != score.away:
        return Score(min(score[:2]), min(score[:2]), winner(score.home, score.away))
    # Numbers in brackets are the half-time score, unless they are too high for that.
    higher = [pair for pair in pairs.values() if pair.home > score.home or pair.away > score.away]
    return score._replace(decider=winner(*higher[-1][:2])) if higher and score.home == score.away else score
