"""Digests that show a file to be just as we wrote it.

A part's digest is in its name. A file of fixed name holds its own: a seal, taken while the seal was still blank.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

PREFIX = "leaguesweep-seal:"
BLANK_SEAL = PREFIX + "0" * 24
SEAL = re.compile(f"{PREFIX}[0-9a-f]{{24}}".encode())


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def sealed(content: bytes) -> bytes:
    """Fill in the `BLANK_SEAL` that the content holds."""
    return content.replace(BLANK_SEAL.encode(), (PREFIX + digest(content)).encode())


def is_intact(content: bytes) -> bool:
    seal = SEAL.search(content)
    return seal is not None and sealed(content.replace(seal[0], BLANK_SEAL.encode())) == content


def json_bytes(record: object) -> bytes:
    return json.dumps(record, indent=2, ensure_ascii=False).encode() + b"\n"


def sealed_json(record: Mapping[str, Any]) -> bytes:
    return sealed(json_bytes({"seal": BLANK_SEAL, **record}))


def is_intact_json(record: object) -> bool:
    """Of what was read, so that other line endings do no harm."""
    return is_intact(json_bytes(record))
