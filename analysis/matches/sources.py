"""Get the bytes of a file or a URL."""

import re
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Protocol, runtime_checkable
from urllib.parse import quote, urlsplit

from leaguesweep.engine.errors import InputError

# The largest real archive, all of English league football since 1888, has about 200,000 rows.
MAX_BYTES = 100_000_000
DOWNLOAD_SECONDS = 60
URL_SIGNS = "%/:?&=+,;@!$'()*"


@runtime_checkable
class Frame(Protocol):
    """A polars, pandas or Arrow table, told by a method that they all have."""

    def filter(self, *arguments: Any, **keywords: Any) -> Any: ...


ResultsSource = str | Path | Frame


def is_url(source: ResultsSource) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def shown_name(source: ResultsSource) -> str:
    """Without the password or token that a URL may hold."""
    if not isinstance(source, str | Path):
        return "the table"
    return re.sub(r"//[^/]*@", "//", str(source)).partition("?")[0] if is_url(source) else str(source)


def download(url: str) -> bytes:
    """On a thread, since a socket's own time limit starts again with every byte."""
    from urllib.request import urlopen  # slow to import

    parts, content = urlsplit(url), Future[bytes]()
    if parts.username:
        raise InputError("a URL with a user name is not supported. Download the file first")
    quoted = parts._replace(path=quote(parts.path, URL_SIGNS), query=quote(parts.query, URL_SIGNS))

    def receive() -> None:
        try:
            with urlopen(quoted.geturl(), timeout=DOWNLOAD_SECONDS) as response:
                received = response.read(MAX_BYTES + 1)
                if response.length and len(received) <= MAX_BYTES:
                    raise InputError("the download broke off. Try again")
            content.set_result(received)
        except Exception as error:
            content.set_exception(error)

    threading.Thread(target=receive, daemon=True).start()
    try:
        return content.result(DOWNLOAD_SECONDS)
    except TimeoutError:
        raise InputError(f"the download took over {DOWNLOAD_SECONDS} seconds. Download the file first") from None


def fetch(source: str | Path) -> bytes:
    try:
        if is_url(source):
            content = download(str(source))
        else:
            with Path(source).expanduser().open("rb") as file:
                content = file.read(MAX_BYTES + 1)
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"is over the limit of {MAX_BYTES // 10**6} MB. Split it by league or by season")
    return content
