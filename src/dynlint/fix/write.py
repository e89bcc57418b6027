"""Writes a fixed file all at once, or not at all."""

from __future__ import annotations

import os
from collections.abc import Mapping

from dynlint.fix.change import Change
from dynlint.fix.protected import is_read_only
from dynlint.source.atomic import drafted


def write_change(path: str, change: Change) -> str | None:
    """Gives the reason if the file was left alone. Through a link, it writes the target."""
    target = os.path.realpath(path)
    try:
        if is_read_only(target):
            return f"{path}: not written: the file is read-only"
        with drafted(target, change.after) as draft:
            # Compared last, to leave the least time for another writer to slip in.
            with open(target, "rb") as stored:
                current = stored.read()
            if current == change.before:
                os.replace(draft, target)
            elif current != change.after:
                return f"{path}: not written: the file changed on disk while it was being fixed"
    except OSError as error:
        return f"{path}: not written: {error.strerror or error}"
    return None


def write_together(changes: Mapping[str, Change]) -> list[str]:
    """Writes every file, or puts back those that it wrote. Gives the reasons if it failed."""
    written: list[str] = []
    for path, change in changes.items():
        if problem := write_change(path, change):
            undone = (write_change(each, Change(*changes[each][::-1])) for each in written)
            return [problem, *filter(None, undone)]
        written.append(path)
    return []
