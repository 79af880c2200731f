"""Tables go to standard output; progress and messages to standard error. Text is never read as markup."""

import json
import logging
import math
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

Row = Mapping[str, Any]
out = Console(markup=False, highlight=False, emoji=False)
errors = Console(markup=False, highlight=False, emoji=False, stderr=True)
SECONDS_BETWEEN_LINES = 5
FIGURE = re.compile(r"±|^[-+]?[\d.]+( to [-+]?[\d.]+)?$")


def say(message: str, style: str | None = None) -> None:
    errors.print(message, style=style, soft_wrap=True)


class Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), "yellow" if record.levelno >= logging.WARNING else None)


def duration(seconds: float) -> str:
    for unit, size in ("days", 86400), ("h", 3600), ("min", 60):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"


@contextmanager
def progress_bar(doing: str = "Playing") -> Iterator[Callable[[float, float], None]]:
    """A bar on a terminal; in a log, a line every few seconds."""
    from rich.progress import (
        BarColumn,
        Progress,
        TaskProgressColumn,
        TextColumn,
        TimeElapsedColumn,
        TimeRemainingColumn,
    )

    left = TimeRemainingColumn(), TextColumn("left")
    columns = TextColumn(doing), BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), *left
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task, told = bar.add_task("", total=None), time.monotonic()
        first: tuple[float, float] | None = None  # the pace counts from the first result, after any compiling

        def report(done: float, total: float) -> None:
            nonlocal first, told
            now = time.monotonic()
            if not done:
                first = None
                bar.reset(task)
            bar.update(task, completed=done, total=total)
            if done and not first:
                first, told = (now, done), now
            if first and not errors.is_terminal and first[1] < done < total and now > told + SECONDS_BETWEEN_LINES:
                seconds = (now - first[0]) * (total - done) / (done - first[1])
                say(f"{doing}: {done / total:.0%} done, about {duration(seconds)} left.")
                told = now

        yield report


def plain(value: Any) -> Any:
    """JSON has no infinity, so `alpha` is spelled as in a sweep file."""
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if isinstance(value, Mapping):
        return {key: plain(entry) for key, entry in value.items()}
    return [plain(entry) for entry in value] if isinstance(value, list | tuple) else value


def print_json(content: Sequence[Row] | Row) -> None:
    escape = not out.encoding.startswith("utf")
    print(json.dumps(plain(content), indent=1, ensure_ascii=escape, default=jsonable))


def jsonable(value: Any) -> Any:
    return (int(value) if value == int(value) else float(value)) if hasattr(value, "as_integer_ratio") else str(value)


def cell_text(value: Any, digits: int | None = None) -> str:
    if isinstance(value, float) and digits:
        return f"{value:z.{digits}f}"
    if isinstance(value, list | tuple):
        return ", ".join(map(cell_text, value))
    return "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)


def print_table(rows: Sequence[Row], title: str = "", notes: Sequence[str] = (), digits: int | None = None) -> None:
    """At its natural width: a figure is never cut short to fit the window."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for name in rows[0] if rows else ():
        values = [row[name] for row in rows if row[name] not in (None, "")]
        numeric = all(isinstance(value, int | float) or FIGURE.search(str(value)) for value in values)
        table.add_column(Text(name), justify="right" if numeric else "left", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(cell_text(value, digits)) for value in row.values()))
    if title:
        out.print(title, style="bold", soft_wrap=True)
    Console(width=100_000).print(table if rows else "(no rows)")
    for note in notes:
        out.print(note, style="dim", soft_wrap=True)
    out.print()
