"""Tests of the torch version, decided for the newest release that the target admits."""

from __future__ import annotations

import re

from dynlint.core.targets import Release
from dynlint.infer.domain.values import Const, External, Value

VERSION = "torch.__version__"
_VERSION = re.compile(r"(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4}))?")
_LATE_PATCH = 99

Version = tuple[int, int, int]


def is_version(value: Value) -> bool:
    return type(value) is External and value.name in (VERSION, f"{VERSION}.base_version")


def parsed(text: Value) -> Value | None:
    """What `packaging.version.parse` makes of the torch version or of a literal."""
    if is_version(text):
        return External(VERSION)
    return text if type(text) is Const and type(text.value) is str else None


def outcomes(left: Value, right: Value, newest: Release) -> list[tuple[Version, Version]]:
    """Both sides of a comparison, for the release's first patch and for a late one."""
    literal = right if is_version(left) else left
    found = _VERSION.match(str(literal.value)) if type(literal) is Const else None
    if found is None or is_version(left) == is_version(right):
        return []
    other = (int(found[1]), int(found[2]), int(found[3] or 0))
    pairs = [((*newest, patch), other) for patch in (0, _LATE_PATCH)]
    return pairs if is_version(left) else [(theirs, ours) for ours, theirs in pairs]
