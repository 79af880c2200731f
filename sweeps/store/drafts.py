"""Build a file under another name, so that it appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

DRAFT = ".leaguesweep-draft-"
IN_USE = ".in-use"


def clear_drafts(parent: Path, prefix: str = DRAFT) -> None:
    """Remove those that killed processes left. A live one holds its draft's lock."""
    for folder in parent.glob(f"{prefix}*"):
        with suppress(OSError), FileLock(folder / IN_USE).acquire(blocking=False):
            shutil.rmtree(folder)


@contextmanager
def draft_folder(parent: Path, prefix: str = DRAFT) -> Iterator[Path]:
    parent.mkdir(parents=True, exist_ok=True)
    clear_drafts(parent, prefix)
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
    try:
        with FileLock(folder / IN_USE):
            yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def put_in_place(draft: Path, path: Path) -> None:
    """Once it is on the disk, so that a power cut cannot leave an empty file under the final name."""
    with draft.open("r+b") as file:  # Windows syncs only what is open for writing
        os.fsync(file.fileno())
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(path)


def write_whole(path: Path, content: bytes) -> None:
    with draft_folder(path.parent) as folder:
        (folder / path.name).write_bytes(content)
        put_in_place(folder / path.name, path)
