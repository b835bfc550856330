"""Files as the page knows them: by a name and the digest of their bytes, which therefore never change."""

import hashlib
import re
from collections.abc import Mapping
from typing import Literal, NamedTuple, NotRequired, TypedDict

Role = Literal["model", "table", "mapping", "scenario", "observations", "log"]
_DIGEST = re.compile(rb'"digest": ?"([0-9a-f]{64})"')


class File(NamedTuple):
    name: str
    data: bytes


class Ref(TypedDict):
    name: str
    digest: str
    origin: NotRequired[str]
    """Stands for the place where the file is watched."""


Files = Mapping[Role, Ref]


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digests_in(text: bytes) -> set[str]:
    """The files that some JSON refers to, at any depth."""
    return {digest.decode() for digest in _DIGEST.findall(text)}
