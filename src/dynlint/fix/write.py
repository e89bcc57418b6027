"""Writes a fixed file all at once, or not at all."""

from __future__ import annotations

import contextlib
import os
import shutil
import tempfile

from dynlint.fix.change import Change
from dynlint.fix.protected import is_read_only


def write_change(path: str, change: Change) -> str | None:
    """Gives the reason if the file was left alone. Through a link, it writes the target."""
    target = os.path.realpath(path)
    try:
        if is_read_only(target):
            return f"{path}: not written: the file is read-only"
        handle, draft = tempfile.mkstemp(".tmp", ".dynlint-", os.path.dirname(target))
        try:
            with open(handle, "wb") as file:
                file.write(change.after)
                file.flush()
                os.fsync(handle)
            _copy_attributes(target, draft)
            # Compared last, to leave the least time for another writer to slip in.
            with open(target, "rb") as stored:
                current = stored.read()
            if current == change.before:
                os.replace(draft, target)
            elif current != change.after:
                return f"{path}: not written: the file changed on disk while it was being fixed"
        finally:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(draft)
    except OSError as error:
        return f"{path}: not written: {error.strerror or error}"
    return None


def _copy_attributes(source: str, draft: str) -> None:
    if hasattr(os, "chown"):
        status = os.stat(source)
        # Apart, since anyone may be allowed the group but only the superuser the owner.
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with contextlib.suppress(OSError):
                os.chown(draft, owner, group)
    shutil.copystat(source, draft)
    os.utime(draft)  # Caches, Python's own among them, must see that the file is newer.
