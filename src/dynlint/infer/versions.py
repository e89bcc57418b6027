"""Tests of the torch version, decided for the newest release that the target admits."""

from __future__ import annotations

import re

from dynlint.core.targets import Release
from dynlint.infer.values import Const, External, Value

VERSION = "torch.__version__"
_RELEASE = re.compile(r"(\d+)\.(\d+)")


def is_version(value: Value) -> bool:
    return type(value) is External and value.name in (VERSION, f"{VERSION}.base_version")


def parsed(text: Value) -> Value | None:
    """What `packaging.version.parse` makes of the torch version or of a literal."""
    if is_version(text):
        return External(VERSION)
    return text if type(text) is Const and type(text.value) is str else None


def as_releases(left: Value, right: Value, newest: Release) -> tuple[Release, Release] | None:
    """Both sides of a comparison as releases, if they differ before the patch number."""
    if is_version(left) == is_version(right):
        return None
    literal = right if is_version(left) else left
    found = _RELEASE.match(str(literal.value)) if type(literal) is Const else None
    if found is None or (other := (int(found[1]), int(found[2]))) == newest:
        return None
    return (newest, other) if is_version(left) else (other, newest)
