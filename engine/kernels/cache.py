"""Where compiled kernels are kept.

numba notices an edit only in a kernel's own file. So the folder is named after all the source that a kernel
can see, and cannot go stale. It lies outside the installation, which may be read-only.
"""

import hashlib
import logging
import os
from collections.abc import Iterable
from pathlib import Path

import platformdirs

KERNELS = Path(__file__).parent


def digest_of(sources: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(source.read_bytes() for source in sorted(sources))).hexdigest()[:16]


def cache_folder() -> Path:
    digest = digest_of([*KERNELS.glob("*.py"), KERNELS.parent / "arrays.py"])
    return Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("leaguesweep")) / f"kernels-{digest}"


def announce_compiling() -> None:
    if not cache_folder().exists():
        logging.getLogger("leaguesweep").info("Compiling the kernels first. It takes some seconds, once.")
