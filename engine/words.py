"""Counts and lists in plain English."""

from collections.abc import Iterable

NAMED_MATCHES = 12  # in one note


def counted(count: float, noun: str) -> str:
    plural = "" if count == 1 else "es" if noun.endswith("ch") else "s"
    return f"{count:,{'g' if isinstance(count, float) else ''}} {noun}{plural}"


def listing(items: Iterable[str], most: int = 6) -> str:
    names = list(items)
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
