"""Writes dynlint's own files so that no reader, and no Ctrl-C, finds them half done."""

from __future__ import annotations

import contextlib
import os
import stat

from dynlint.core.errors import UsageError


def write_whole(path: str, data: bytes) -> None:
    """Creates missing folders, and keeps an existing file's mode and links to it."""
    try:
        if path.startswith("/dev/") or (os.path.exists(path) and not os.path.isfile(path)):
            with open(path, "ab") as stream:
                stream.write(data)
        else:
            _replace(os.path.realpath(path), data)
    except OSError as error:
        raise UsageError(f"{path}: cannot write it: {error.strerror or error}") from None


def _replace(path: str, data: bytes) -> None:
    folder = os.path.dirname(path)
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".dynlint-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            file.write(data)
        with contextlib.suppress(FileNotFoundError):
            os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
        os.replace(draft, path)
    finally:
        with contextlib.suppress(OSError):
            os.unlink(draft)
