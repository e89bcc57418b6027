"""The files of an earlier commit, as an overlay on the working tree.

Only the files that differ are taken from git, and nothing is checked out. So the earlier code is
analysed at today's paths, with today's environment and ignored files, and the cache answers for all
that has not changed.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from dynlint.core.errors import UsageError
from dynlint.source import disk, git
from dynlint.source.discover import SUFFIXES, is_skipped_folder
from dynlint.source.file import size_limit
from dynlint.source.refusal import Unreadable

MAX_DATA_BYTES = 200 * 2**20
"""The most that is loaded of files that are not Python, smallest first."""

_NOT_LOADED = b"\0"
"""Stands in for a file that is too large to load: it is there, but it is not text."""
_NO_FILE, _LINK, _SUBMODULE = "000000", "120000", "160000"
_DEEPEN = (
    "this is a shallow clone, so run `git fetch --unshallow`,"
    " or give actions/checkout `fetch-depth: 0`"
)


class Revision(NamedTuple):
    commit: str
    files: dict[str, bytes | None]
    """What `disk.overlaid` needs in order to show the commit."""
    notices: list[str]


def fork_point(name: str, folder: str) -> Revision:
    """The merge base of HEAD with the revision `name`. Raises UsageError."""
    top = git.checkout_of(folder)
    if top is None:
        raise UsageError(f"--since {name}: {folder} is not in a git checkout")
    try:
        commit = _merge_base(name, top)
        notices: list[str] = []
        return Revision(commit, _files_at(commit, top, notices), notices)
    except git.GitError as error:
        raise UsageError(f"--since {name}: {error}") from None


def _merge_base(name: str, top: str) -> str:
    is_shallow = _ask(top, "rev-parse", "--is-shallow-repository") == "true"
    other = None if name.startswith("-") else _commit_named(name, top)
    if other is None:
        raise git.GitError("git knows no such commit" + f"; {_DEEPEN}" * is_shallow)
    # In the middle of a merge, the working tree holds the changes of both sides.
    heads = filter(None, (_commit_named(head, top) for head in ("HEAD", "MERGE_HEAD")))
    try:
        return _ask(top, "merge-base", other, *heads)
    except git.GitError:
        message = "it has no history in common with HEAD" + f"; {_DEEPEN}" * is_shallow
        raise git.GitError(message) from None


def _commit_named(name: str, top: str) -> str | None:
    try:
        found = _ask(top, "rev-parse", "--verify", "--quiet", f"{name}^{{commit}}")
    except git.GitError:
        return None
    return found if found.isalnum() else None


def _ask(top: str, *arguments: str) -> str:
    return git.run(top, top, *arguments).decode().strip()


def _listed(top: str, command: str, *arguments: str) -> list[str]:
    return os.fsdecode(git.run(top, top, command, "-z", *arguments)).split("\0")[:-1]


def _files_at(commit: str, top: str, notices: list[str]) -> dict[str, bytes | None]:
    def absolute(name: str) -> str:
        return os.path.normpath(os.path.join(top, name))

    added = list(filter(_is_own(top), map(absolute, _untracked(top))))
    blobs: dict[str, str] = {}
    inner: dict[str, bytes | None] = {}
    # Unlike `git diff`, this never writes to the index.
    fields = _listed(top, "diff-index", "--raw", "--no-abbrev", "--ignore-submodules=none", commit)
    for line, path in zip(fields[::2], map(absolute, fields[1::2]), strict=True):
        mode, _, old, _, status = line.removeprefix(":").split()
        if mode == _NO_FILE:
            added.append(path)
        elif mode == _SUBMODULE:
            inner |= _submodule_at(old, path, notices)
        elif mode != _LINK and (status == "D" or disk.exists(path)):  # Else it is sparse.
            blobs[path] = old
    old_files = dict(_contents(blobs, top))
    changed = {path: data for path, data in old_files.items() if not _holds(path, data)}
    added = [path for path in added if path not in old_files]
    if added:
        folders = set(map(absolute, _listed(top, "ls-tree", "-rd", "--name-only", commit)))
        above = {each for path in added for each in _folders_above(path, top)}
        added += above - folders
    return {**dict.fromkeys(added), **changed, **inner}


def _untracked(top: str) -> list[str]:
    """A nested repository is listed with a slash, and is taken to have been there all along."""
    return [
        name for name in _listed(top, "ls-files", "-o", "--exclude-standard") if name[-1] != "/"
    ]


def _is_own(top: str) -> Callable[[str], bool]:
    """A test that an untracked file is not part of an environment, or of a tool's folder."""
    is_skipped = cache(is_skipped_folder)
    return lambda path: not any(map(is_skipped, _folders_above(path, top)))


def _folders_above(path: str, top: str) -> Iterator[str]:
    return takewhile(lambda folder: len(folder) > len(top), git.ancestors(os.path.dirname(path)))


def _submodule_at(commit: str, top: str, notices: list[str]) -> dict[str, bytes | None]:
    if not git.is_checkout(top):
        return {}
    if _commit_named(commit, top) is None:
        notices.append(f"the submodule {top} lacks its earlier commit, so it counts as unchanged")
        return {}
    return _files_at(commit, top, notices)


def _contents(blobs: dict[str, str], top: str) -> Iterator[tuple[str, bytes]]:
    """`blobs` maps each path to the name of its earlier contents."""

    def batch(option: str, paths: list[str]) -> bytes:
        names = "".join(f"{blobs[path]}\n" for path in paths).encode()
        return git.run(top, top, "cat-file", option, given=names) if paths else b""

    listed = batch("--batch-check=%(objectsize)", list(blobs)).decode().splitlines()
    if not all(map(str.isdigit, listed)):
        raise git.GitError("some of its files are missing from this clone")
    sizes = dict(zip(blobs, map(int, listed), strict=True))
    wanted, room = [], MAX_DATA_BYTES
    for path in sorted(sizes, key=sizes.__getitem__):
        is_source = path.lower().endswith(SUFFIXES)
        room -= 0 if is_source else sizes[path]
        if sizes[path] <= size_limit(path) and (is_source or room >= 0):
            wanted.append(path)
        elif sizes[path] != disk.size(path):
            yield path, _NOT_LOADED
    output, offset = batch("--batch", wanted), 0
    for path in wanted:
        start = output.index(b"\n", offset) + 1
        offset = start + sizes[path] + 1
        yield path, output[start : offset - 1]


def _holds(path: str, data: bytes) -> bool:
    """Git lists a file whose times have changed, even if its bytes have not."""
    try:
        return disk.read(path, len(data)) == data
    except Unreadable:
        return False
