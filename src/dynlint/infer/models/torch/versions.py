"""Tests of the torch version, decided for the newest release that the target admits."""

from __future__ import annotations

import ast
import re
from typing import NamedTuple

from dynlint.core.targets import Release, release_name
from dynlint.infer.domain.values import Arguments, Const, External, Seq, Value
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel
from dynlint.torchdb.tables import names

MODEL = LibraryModel()
VERSION = "torch.__version__"
_VERSION = re.compile(r"(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4}))?")
_LATE_PATCH = 99

Version = tuple[int, int, int]


class _Version(NamedTuple):
    major: int
    minor: int
    micro: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.micro}"


def _parts(found: re.Match[str]) -> Version:
    return int(found[1]), int(found[2]), int(found[3] or 0)


def as_text(frame: Frame) -> Const:
    return Const(f"{release_name(frame.state.options.releases[-1])}.0")


def attribute(version: Const, name: str) -> Value | None:
    """An attribute of a parsed version."""
    if type(version.value) is not _Version:
        return None
    if name == "release":
        return Seq("tuple", map(Const, version.value))
    return Const(getattr(version.value, name) if name in _Version._fields else str(version.value))


def is_version(value: Value) -> bool:
    return type(value) is External and value.name in (VERSION, f"{VERSION}.base_version")


@MODEL.on(*names("version-parsers"))
def parsed(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    """What `packaging.version.parse` makes of the torch version or of a literal."""
    text = arguments.first
    if is_version(text):
        return External(VERSION)
    if type(text) is not Const or type(text.value) is not str:
        return None
    found = _VERSION.match(text.value)
    return Const(_Version(*_parts(found))) if found else text


def outcomes(left: Value, right: Value, newest: Release) -> list[tuple[Version, Version]]:
    """Both sides of a comparison, for the release's first patch and for a late one."""
    literal = right if is_version(left) else left
    found = _VERSION.match(str(literal.value)) if type(literal) is Const else None
    if found is None or is_version(left) == is_version(right):
        return []
    other = _parts(found)
    pairs = [((*newest, patch), other) for patch in (0, _LATE_PATCH)]
    return pairs if is_version(left) else [(theirs, ours) for ours, theirs in pairs]
