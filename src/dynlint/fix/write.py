"""Writes a fixed file all at once, or not at all."""

from __future__ import annotations

import os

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
