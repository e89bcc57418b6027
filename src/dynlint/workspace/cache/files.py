"""Tells whether a file has changed, and reads it only if its stamp leaves doubt.

A file's *state* is a digest of its bytes, and its *stamp* is its size, times and inode. A stamp is
*settled* once it is older than a tick of the clock: from then on, any write must change it. A state
that was stored with a settled stamp can therefore be trusted for as long as the stamp is the same.
"""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from dynlint.source import disk
from dynlint.source.file import MAX_NOTEBOOK_BYTES
from dynlint.workspace.cache.probes import Packed, Probes
from dynlint.workspace.cache.store import Store

# A file can change twice within one tick of its clock, and FAT's tick is this long.
TICK_NANOSECONDS = 2_000_000_000
# Beyond this, one query for all rows is quicker than one for each.
_FEW_PATHS = 600


class Stamp(NamedTuple):
    """What `stat` says of a regular file. While it stays the same, so does the content."""

    text: str = ""
    """Empty if there is no such file, or if the file is overlaid."""
    size: int = 0
    changed: int = 0
    """The later of the two times: tools can set the modification time back, but not the other."""


def stamp_of(path: str) -> Stamp:
    if path in disk.overlay():
        return Stamp(size=disk.size(path))
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return Stamp()
    if not stat.S_ISREG(status.st_mode):
        return Stamp()
    modified, changed = status.st_mtime_ns, status.st_ctime_ns
    text = f"{status.st_size}-{modified}-{changed}-{status.st_ino}"
    return Stamp(text, status.st_size, max(modified, changed))


def is_saved(path: str, data: bytes) -> bool:
    return _digest_file(path) == disk.digest_of(data)


def digest(*parts: object) -> str:
    return disk.digest_of(ascii(parts).encode())


class FileStates:
    """The state of each path when this run first looked at it."""

    def __init__(self, store: Store, root: str, unsaved: frozenset[str] = frozenset()) -> None:
        self.unsaved = unsaved
        """The files whose texts are only in an editor. Nothing from them is written to disk."""
        self._store = store
        self._space = f"digests {digest(root)}"
        self._started = time.time_ns()
        self._stamps: dict[str, Stamp] = {}
        self._states: dict[str, str] = {}
        self._rows_asked = 0
        self._stored: dict[str, bytes] | None = None
        self._answer = cache(disk.answer_now)
        self._confirmed = Probes()

    def stamp(self, path: str) -> Stamp:
        found = self._stamps.get(path)
        if found is None:
            found = self._stamps[path] = stamp_of(path)
        return found

    def is_settled(self, stamp: Stamp) -> bool:
        """Whether any change from the start of this run onwards must alter the stamp."""
        return bool(stamp.text) and stamp.changed < self._started - TICK_NANOSECONDS

    def state(self, path: str) -> str:
        """A digest of a file's content, or else why it could not be read."""
        found = self._states.get(path)
        if found is None:
            found = self._states[path] = self._find_state(path)
        return found

    def agree_with(self, probes: Packed) -> bool:
        """Whether each probe gets the same answer today."""
        for question, path, answer in self._confirmed.lacking(probes):
            if self._answer(question, path) != answer:
                return False
            self._confirmed.add(question, path, answer)
        return True

    def any_unsaved(self, paths: Iterable[str]) -> bool:
        return bool(self.unsaved) and not self.unsaved.isdisjoint(paths)

    def settled_stamp(self, path: str) -> str:
        """The file's stamp, or nothing if the file could still change without altering it."""
        stamp = self.stamp(path)
        return stamp.text if self.is_settled(stamp) else ""

    def adopt(self, path: str, state: str, stamp: str) -> bool:
        """Takes a stored state for the file's, if the settled stamp stored with it is the same."""
        is_good = bool(stamp) and stamp == self.settled_stamp(path)
        if is_good:
            self._states.setdefault(path, state)
        return is_good

    def joint_state(self, name: str, paths: list[str]) -> str:
        """A digest of the content of files that seldom change, remembered under `name`."""
        stamps = [self.stamp(path) for path in paths]
        proof = digest(paths, [stamp.text for stamp in stamps])
        stored_proof, _, state = (self._store.get(self._space, name) or b"").decode().partition(" ")
        if stored_proof != proof:
            state = digest([_digest_file(path) for path in paths])
            if all(map(self.is_settled, stamps)):
                self._store.put(self._space, name, f"{proof} {state}".encode())
        return state

    def forget(self, path: str) -> None:
        self._store.put(self._space, path, None)

    def is_still(self, path: str) -> bool:
        """Whether a file is as `state` said, once it has been read again."""
        return _digest_file(path) == self.state(path)

    def _find_state(self, path: str) -> str:
        stamp = self.stamp(path)
        if not stamp.text:
            return _digest_file(path)
        stored_stamp, _, stored = (self._row(path) or b"").decode().partition(" ")
        if stored_stamp == stamp.text:
            return stored
        state = _digest_file(path)
        if state.isalnum() and self.is_settled(stamp):
            self._store.put(self._space, path, f"{stamp.text} {state}".encode())
        return state

    def _row(self, path: str) -> bytes | None:
        self._rows_asked += 1
        if self._stored is None and self._rows_asked > _FEW_PATHS:
            self._stored = self._store.get_all(self._space)
        return (
            self._store.get(self._space, path) if self._stored is None else self._stored.get(path)
        )


def _digest_file(path: str) -> str:
    return disk.answer_now("bytes", path, MAX_NOTEBOOK_BYTES)
