"""Tell from a status or a note whether a match was played."""

import re
from enum import IntEnum

from leaguesweep.analysis.matches.names import key_of, plain_letters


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
    "przelozony nierozegrany porjugar noiniciado aplazada naoiniciado noncommence dadisputare tobeplayed",
    Status.UNFINISHED: "live inplay inprogress paused halftime ht 1h 2h suspended susp interrupted int suspendido "
    "suspenso sospesa 1sthalf 2ndhalf firsthalf secondhalf",
    Status.CALLED_OFF: "cancelled canceled canc abandoned aban abd aa void voided annulled expunged abgesagt "
    "abgebrochen annulliert cancelado anulado annule arrete annullata odwolany przerwany",
}
STATUSES = {word: status for status, words in STATUS_WORDS.items() for word in words.split()}


def status_of(text: str) -> Status:
    return STATUSES.get(re.sub("^(match|status)", "", key_of(text)), Status.UNKNOWN) if text else Status.UNSTATED


def status_in_note(text: str) -> Status:
    """From its first word, as in "Match abandoned after 60 minutes". One that was "postponed from" a date is played."""
    words = re.findall("[a-z]+", plain_letters(text).removeprefix("match "))
    status = status_of(words[0]) if words and len(words[0]) > 6 and "from" not in words else Status.UNSTATED
    return status if status >= Status.WAITING else Status.UNSTATED


def status_given_scores(text: str, scored: int, with_goals: int) -> Status:
    """How many of its rows have a score, and how many a goal, settle what an unknown word or a code such as P means."""
    status = status_of(text)
    if status in (Status.UNKNOWN, Status.WAITING) and 2 * with_goals > scored:
        return Status.FINISHED if with_goals > 5 else status
    return Status.WAITING if status == Status.UNKNOWN and not with_goals else status
