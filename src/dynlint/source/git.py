"""Finds git checkouts, and asks git about them."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator

from dynlint.source import disk

# The file system monitor is a command that a repository's settings can name, and linting runs none.
_COMMAND = ("git", "-c", "core.fsmonitor=false")
# A hook gets these for its own repository, and they would misdirect git in any other.
_OF_ONE_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


class GitError(Exception):
    """Git is not installed, or it failed. The message is the first line that it printed."""


def run(folder: str, top: str, *arguments: str, given: bytes = b"") -> bytes:
    """The output of git in `folder`, which lies in the checkout `top`. Raises GitError."""
    environment = {key: value for key, value in os.environ.items() if key not in _OF_ONE_REPOSITORY}
    environment |= {"GIT_CEILING_DIRECTORIES": os.path.dirname(top), "GIT_OPTIONAL_LOCKS": "0"}
    try:
        done = subprocess.run(
            [*_COMMAND, *arguments], cwd=folder, env=environment, input=given, capture_output=True
        )
    except (OSError, ValueError) as error:
        raise GitError(f"git could not be started: {error}") from None
    if done.returncode:
        raise GitError(done.stderr.decode(errors="replace").strip().partition("\n")[0])
    return done.stdout


def ancestors(folder: str) -> Iterator[str]:
    """`folder`, then each folder above it."""
    while True:
        yield folder
        parent = os.path.dirname(folder)
        if parent == folder:
            return
        folder = parent


def is_checkout(folder: str) -> bool:
    return disk.exists(os.path.join(folder, ".git"))


def checkout_of(folder: str) -> str | None:
    """The top of the git work tree that holds `folder`."""
    return next(filter(is_checkout, ancestors(folder)), None)
