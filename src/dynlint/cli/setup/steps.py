"""What the steps of `dynlint init` have in common."""

from __future__ import annotations

import os
from typing import NamedTuple

from dynlint.core.errors import UsageError
from dynlint.project import text
from dynlint.project.root import path_from
from dynlint.report.text import printable
from dynlint.source import disk
from dynlint.source.atomic import write_whole
from dynlint.source.refusal import Unreadable


class SetupStep(NamedTuple):
    """Something that was done, in words."""

    message: str
    path: str = ""
    """The file that a clone of the repository needs because of it."""


def shown(path: str) -> str:
    return printable(path_from(path, os.getcwd()))


def read_exactly(path: str) -> str:
    """A text that `write_exactly` turns back into the same bytes; empty if there is no file."""
    try:
        data = b"" if disk.kind(path) == "absent" else disk.read(path, text.MAX_BYTES)
    except Unreadable as refusal:
        raise UsageError(f"{path}: {refusal.message}") from None
    return data.decode(errors="surrogateescape")


def write_exactly(path: str, content: str) -> None:
    write_whole(path, content.encode(errors="surrogateescape"))
