"""Writes a file so that no reader, and no Ctrl-C, finds it half done."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterator

from dynlint.core.errors import UsageError


@contextlib.contextmanager
def drafted(path: str, data: bytes) -> Iterator[str]:
    """A file beside `path`, with its owner and mode, for `os.replace`. Raises OSError."""
    draft = os.path.join(os.path.dirname(path), f".dynlint-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if os.path.exists(path):
                _copy_attributes(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.utime(draft)  # Caches, Python's own among them, must see that the file is newer.
        yield draft
    finally:
        with contextlib.suppress(OSError):
            os.unlink(draft)


def write_whole(path: str, data: bytes) -> None:
    """Creates missing folders, and keeps links to an existing file. Raises UsageError."""
    try:
        if path.startswith("/dev/") or (os.path.exists(path) and not os.path.isfile(path)):
            with open(path, "ab") as stream:
                stream.write(data)
        else:
            target = os.path.realpath(path)
            os.makedirs(os.path.dirname(target), exist_ok=True)
            with drafted(target, data) as draft:
                os.replace(draft, target)
    except OSError as error:
        raise UsageError(f"{path}: cannot write it: {error.strerror or error}") from None


def _copy_attributes(source: str, draft: str) -> None:
    if hasattr(os, "chown"):
        status = os.stat(source)
        # Apart, since anyone may be allowed the group but only the superuser the owner.
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with contextlib.suppress(OSError):
                os.chown(draft, owner, group)
    shutil.copystat(source, draft)
