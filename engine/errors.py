"""The errors that users see as one line, without a traceback."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the cause and the mend."""


class RunError(RuntimeError):
    """The input was sound, but the work could not be finished."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The nearest choice, or else all of them."""
    known = list(choices)
    folded = {choice.lower(): choice for choice in known}
    near = difflib.get_close_matches(word.lower(), folded, n=1)
    return f"Did you mean '{folded[near[0]]}'?" if near else f"Choose from: {', '.join(known)}."


@contextmanager
def under(path: str) -> Iterator[None]:
    """Begin any InputError with the path of the key or the file at fault."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}{error}") from error.__cause__


def number_among(teams: Sequence[str], name: str) -> int:
    """Whatever its letter case and spacing."""
    folded = [" ".join(team.casefold().split()) for team in teams]
    if (key := " ".join(name.casefold().split())) not in folded:
        raise InputError(f"has no team '{name}'. {suggestion(name, teams)}")
    return folded.index(key)
