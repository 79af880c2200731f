"""Copy a results folder to this machine."""

from collections import deque
from itertools import count
from pathlib import Path, PurePosixPath

from pyarrow import fs

from leaguesweep.analysis.connections import storage_errors
from leaguesweep.engine.errors import InputError
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import Source
from leaguesweep.study.folders import RESULTS, FolderLike, locate
from leaguesweep.sweeps.overlap import overlapped
from leaguesweep.sweeps.store.drafts import draft_folder
from leaguesweep.sweeps.store.folder import Store
from leaguesweep.sweeps.store.locations import STAGING
from leaguesweep.sweeps.store.locks import LOCK

NOT_COPIED = {STAGING, LOCK, ".."}  # S3 takes the last as a name like any other


@checks_arguments
def fetch(folder: FolderLike, out: Source | None = None) -> Path:
    """Copy a results folder, such as one in S3, to a new local one. It appears whole or not at all.

    Args:
        folder: An s3:// address, a results folder or `Results`.
        out: A folder that does not exist yet. By default results/NAME, with a number if that is taken.

    Returns:
        The copy.

    Raises:
        InputError: There are no results there, or `out` exists.
        RunError: They cannot be read or written.
    """
    if "://" in str(out):
        raise InputError("out: the copy goes to a folder on this machine, not to an address")
    source = locate(folder)
    name = PurePosixPath(source.root).name
    numbered = (RESULTS / (f"{name}-{number}" if number > 1 else name) for number in count(1))
    target = Path(out).expanduser() if out else next(path for path in numbered if not path.exists())
    if target.exists():
        raise InputError(f"{target}: exists already. Name a new folder")
    with storage_errors(source):
        Store.open(source)
        names = [name for name in source.names(recursive=True) if NOT_COPIED.isdisjoint(name.split("/"))]
        with draft_folder(target.absolute().parent) as drafts:

            def copy(name: str) -> None:
                (path := drafts / "copy" / name.lstrip("/")).parent.mkdir(parents=True, exist_ok=True)
                fs.copy_files(source.path(name), str(path), source_filesystem=source.files)

            deque(overlapped(copy, names, source.at_once), maxlen=0)
            (drafts / "copy").rename(target)
    return target
