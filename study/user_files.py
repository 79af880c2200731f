"""Write files in users' folders: whole or not at all, and never over one that is theirs."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import file_digest
from pathlib import Path

from leaguesweep.engine.errors import InputError
from leaguesweep.study.arguments import Source
from leaguesweep.sweeps.store.drafts import put_in_place, write_whole
from leaguesweep.sweeps.store.seals import BLANK_SEAL, is_intact, sealed

WRITTEN = ".leaguesweep-exports.json"  # the digests of the files that we put in a folder


def not_ours(path: Path) -> InputError:
    return InputError(f"{path}: exists, and is not as we wrote it. Give another --out, or --force to replace it")


@contextmanager
def writable(path: Source) -> Iterator[Path]:
    """Through a link, so that the link stays."""
    try:
        yield Path(path).expanduser().resolve()
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


def check_free(path: Source, force: bool) -> None:
    if Path(path).expanduser().exists() and not force:
        raise InputError(f"{path}: exists already. Give another --out, or --force to replace it")


def write_new(path: Source, text: str, force: bool) -> None:
    check_free(path, force)
    with writable(path) as target:
        write_whole(target, text.encode())


def check_page_free(path: Source, force: bool) -> None:
    with writable(path) as target:
        if target.exists() and not force and not is_intact(target.read_bytes()):
            raise not_ours(Path(path))


def write_page(path: Source, html: str, force: bool) -> None:
    """It replaces a page of ours that nobody has edited, which its seal shows."""
    check_page_free(path, force)
    with writable(path) as target:
        write_whole(target, sealed(f"{html}\n<!-- {BLANK_SEAL} -->\n".encode()))


def digest_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def written_in(folder: Path) -> dict[str, list[str]]:
    try:
        return {name: list(digests) for name, digests in json.loads((folder / WRITTEN).read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def deliver(drafts: Sequence[Path], folder: Path, force: bool) -> list[Path]:
    """Move files into a folder. If any would replace one that is not as we wrote it, none is moved."""
    written = written_in(folder)
    for draft in drafts:
        path, new = folder / draft.name, digest_of_file(draft)
        old = digest_of_file(path) if path.exists() else new
        if not force and old not in (new, *written.get(draft.name, ())):
            raise not_ours(path)
        written[draft.name] = [old, new]  # either may be there, if we are killed on the way
    write_whole(folder / WRITTEN, json.dumps(written, indent=1).encode())
    for draft in drafts:
        put_in_place(draft, folder / draft.name)
    write_whole(folder / WRITTEN, json.dumps({**written, **{d.name: written[d.name][1:] for d in drafts}}).encode())
    return [folder / draft.name for draft in drafts]
