"""A results folder: on a local disk, on a shared mount or in S3."""

import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count
from pathlib import Path, PurePosixPath
from urllib.parse import parse_qsl, urlsplit

from pyarrow import fs

from leaguesweep.engine.errors import InputError
from leaguesweep.sweeps.store.drafts import clear_drafts, draft_folder, put_in_place

STAGING = "staging"
STAGED_DRAFT = "draft-"
SET_ASIDE = "set-aside"
UPLOAD_SECONDS = 3600  # an uploaded draft is renamed at once, so one this old has been left
S3_REQUESTS = 24
S3_OPTIONS = ("endpoint_override", "scheme", "region")


@lru_cache(maxsize=8)
def s3_client(*credentials: str | None, **options: str | None) -> fs.FileSystem:
    """Kept, with its connections, for as long as the credentials that it will find are the same.

    With a delayed open, a small file takes one request and not three. Background writes would share eight threads.
    """
    return fs.S3FileSystem(
        connect_timeout=5, request_timeout=30, allow_delayed_open=True, background_writes=False, **options
    )


@dataclass(frozen=True)
class Location:
    """`uri` is an absolute path or an s3:// address. It never holds credentials, so it is safe to show and to send."""

    uri: str

    @classmethod
    def of(cls, given: str | Path) -> "Location":
        text = str(given)
        if "://" not in text:
            return cls(str(Path(text).expanduser().resolve()))
        if not text.lower().startswith("s3://"):
            raise InputError(f"results go to a folder or to s3://bucket/prefix, not to {text.split('://')[0]}://")
        address, _, query = text[5:].partition("?")
        options = parse_qsl(query, keep_blank_values=True)
        credentials = "@" in query or ("@" in address and ":" in address.rpartition("@")[0])
        if credentials or "@" in address.split("/")[0] or any(key not in S3_OPTIONS for key, _ in options):
            raise InputError(
                f"an s3:// address takes no credentials, and no options but {', '.join(S3_OPTIONS)}. "
                "Put keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or in ~/.aws/credentials"
            )
        if not address.strip("/"):
            raise InputError("an s3:// address needs a bucket, as in s3://bucket/prefix")
        return cls(f"s3://{address.strip('/')}{'?' if query else ''}{query}")

    def __str__(self) -> str:
        return self.uri

    @property
    def is_local(self) -> bool:
        return not self.uri.startswith("s3://")

    @property
    def root(self) -> str:
        return self.uri if self.is_local else self.uri[5:].partition("?")[0]

    @property
    def files(self) -> fs.FileSystem:
        if self.is_local:
            return fs.LocalFileSystem()
        region = os.environ.get("AWS_REGION") or os.environ.get("AWS_DEFAULT_REGION")
        # Arrow does not read the endpoint by itself, and would turn to Amazon's.
        endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
        options = {"region": region, "endpoint_override": endpoint, **dict(parse_qsl(urlsplit(self.uri).query))}
        return s3_client(os.environ.get("AWS_ACCESS_KEY_ID"), os.environ.get("AWS_PROFILE"), **options)

    @property
    def at_once(self) -> int:
        """How many files to have under way. A request to S3 spends nearly all its time waiting."""
        return 1 if self.is_local else S3_REQUESTS

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def child(self, name: str) -> "Location":
        start, mark, query = (self.uri, "", "") if self.is_local else self.uri.partition("?")
        return Location(f"{start}/{name}{mark}{query}")

    def address(self, name: str) -> str:
        """How users find a file of the folder."""
        return self.path(name) if self.is_local else f"s3://{self.path(name)}"

    def exists(self, name: str) -> bool:
        return bool(self.files.get_file_info(self.path(name)).type == fs.FileType.File)

    def names(self, folder: str = "", recursive: bool = False) -> list[str]:
        """What a folder holds or, with `recursive`, the files below it."""
        selector = fs.FileSelector(self.path(folder).rstrip("/"), allow_not_found=True, recursive=recursive)
        found = self.files.get_file_info(selector)
        return sorted(info.path[len(self.root) + 1 :] for info in found if info.is_file or not recursive)

    def read(self, name: str) -> bytes:
        with self.files.open_input_file(self.path(name)) as file:
            return bytes(file.read())

    def put(self, name: str, content: bytes) -> None:
        """Write a file that no reader looks for yet. Its folder must exist."""
        with self.files.open_output_stream(self.path(name), compression=None) as file:
            file.write(content)

    def make_folder(self, name: str) -> None:
        if self.is_local:
            Path(self.path(name)).mkdir(parents=True, exist_ok=True)

    def move(self, source: str, target: str) -> None:
        if self.is_local:
            put_in_place(Path(self.path(source)), Path(self.path(target)))
        else:
            self.files.move(self.path(source), self.path(target))

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self.files.delete_file(self.path(name))

    def delete_folder(self, name: str) -> None:
        """In S3, a thousand files to a request."""
        with suppress(FileNotFoundError):
            self.files.delete_dir(self.path(name))

    def free_name(self, name: str) -> str:
        """The name itself, or else the first of name-2, name-3 and so on that no file has."""
        path = PurePosixPath(name)
        numbered = (str(path.with_stem(f"{path.stem}-{number}")) for number in count(2))
        return next(choice for choice in chain([name], numbered) if not self.exists(choice))

    def set_aside(self, name: str) -> str:
        """Move a file to where no reader looks, and give its new name. Nothing is ever deleted from there."""
        target = self.free_name(f"{SET_ASIDE}/{name}")
        self.move(name, target)
        return target

    def write(self, name: str, content: bytes) -> None:
        """The file appears whole or not at all."""
        with self.draft_folder() as folder:
            (folder / "file").write_bytes(content)
            self.adopt(folder / "file", name)

    def draft_folder(self) -> AbstractContextManager[Path]:
        """A local folder to build files in, for `adopt`."""
        if self.is_local:
            return draft_folder(Path(self.path(STAGING)), STAGED_DRAFT)
        return draft_folder(Path(tempfile.gettempdir()))

    def adopt(self, draft: Path, name: str) -> None:
        """Let a local file take the place of `name`, in one step."""
        if self.is_local and draft.is_relative_to(self.root):
            put_in_place(draft, Path(self.path(name)))
        elif self.is_local:
            with self.draft_folder() as folder:
                self.adopt(Path(shutil.move(draft, folder)), name)
        else:
            # An interrupted upload would still be committed, so it gets its name only afterwards.
            staged = f"{STAGING}/{STAGED_DRAFT}{uuid.uuid4().hex}"
            fs.copy_files(str(draft), self.path(staged), destination_filesystem=self.files)
            self.move(staged, name)

    def clear_drafts(self) -> None:
        """Those that killed processes left. S3 has no locks to tell them by, so there it goes by age."""
        if self.is_local:
            clear_drafts(Path(self.path(STAGING)), STAGED_DRAFT)
            return
        for info in self.files.get_file_info(fs.FileSelector(self.path(STAGING), allow_not_found=True)):
            if info.base_name.startswith(STAGED_DRAFT) and time.time() - info.mtime.timestamp() > UPLOAD_SECONDS:
                self.delete(f"{STAGING}/{info.base_name}")

    @contextmanager
    def fetched(self, name: str) -> Iterator[Path]:
        """A local path to read a file at."""
        if self.is_local:
            yield Path(self.path(name))
            return
        with self.draft_folder() as folder:
            copy = folder / Path(name).name
            fs.copy_files(self.path(name), str(copy), source_filesystem=self.files)
            yield copy
