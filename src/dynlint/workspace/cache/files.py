"""Tells whether a path has changed, and reads it only if its stamp leaves doubt."""

from __future__ import annotations

import hashlib
import os
import stat
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dynlint.source.file import size_limit
from dynlint.workspace.cache.store import Store

# A file can change twice within one tick of its clock, and FAT's tick is this long.
TICK_NANOSECONDS = 2_000_000_000
# Beyond this, one query for all rows is quicker than one for each.
_FEW_PATHS = 600


class Stamp(NamedTuple):
    kind: str
    size: int = 0
    changed: int = 0
    """The later of the two times: tools can set the modification time back, but not the other."""
    text: str = ""


def stamp_of(path: str) -> Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError) as error:
        return Stamp(f"absent {getattr(error, 'errno', 0)}")
    modified, changed = status.st_mtime_ns, status.st_ctime_ns
    mode = status.st_mode
    kind = "file" if stat.S_ISREG(mode) else "folder" if stat.S_ISDIR(mode) else "special"
    text = f"{status.st_size}-{modified}-{changed}-{status.st_ino}"
    return Stamp(kind, status.st_size, max(modified, changed), text)


def digest(*parts: object) -> str:
    return _digest_bytes(ascii(parts).encode())


class FileStates:
    """The state of each path when this run first looked at it."""

    def __init__(self, store: Store, root: str, overrides: Mapping[str, bytes] = {}) -> None:
        self._overrides = overrides
        self._unsaved: dict[str, str] = {}
        self._store = store
        self._space = f"digests {digest(root)}"
        self._started = time.time_ns()
        self._stamps: dict[str, Stamp] = {}
        self._states: dict[str, str] = {}
        self._seen_early: set[str] | None = None
        self._steady: dict[str, bool] = {}
        self._steady_kinds: dict[str, bool] = {}
        self._rows_asked = 0
        self._stored: dict[str, bytes] | None = None

    def stamp(self, path: str) -> Stamp:
        found = self._stamps.get(path)
        if found is None:
            found = self._stamps[path] = stamp_of(path)
        return found

    def is_settled(self, stamp: Stamp) -> bool:
        """Whether any change from the start of this run onwards must alter the stamp."""
        return stamp.changed < self._started - TICK_NANOSECONDS

    def state(self, path: str) -> str:
        """A digest of a file's content, or else what kind of thing is there."""
        found = self._states.get(path)
        if found is None:
            found = self._states[path] = self._find_state(path)
        return found

    def seen_state(self, path: str) -> str:
        """As `state`, but of the text that stands in for the file, if one does."""
        if path not in self._overrides:
            return self.state(path)
        if path not in self._unsaved:
            self._unsaved[path] = _digest_bytes(self._overrides[path])
        return self._unsaved[path]

    def any_unsaved(self, paths: Iterable[str]) -> bool:
        texts = self._overrides.keys() & paths if self._overrides else ()
        return any(self.seen_state(path) != self.state(path) for path in texts)

    def voucher(self, path: str) -> str:
        """While it stays the same and is not empty, so does the `seen_state`."""
        stamp = self.stamp(path)
        return stamp.text if self.is_settled(stamp) and path not in self._overrides else ""

    def recall(self, path: str, state: str, voucher: str) -> bool:
        """Takes `state` for the file's, if `voucher` came with it and is still good."""
        is_good = bool(voucher) and voucher == self.voucher(path)
        if is_good:
            self._states.setdefault(path, state)
        return is_good

    def kind(self, path: str) -> str:
        """All that an import can tell of a path without reading it."""
        return _kind_of(self.stamp(path))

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

    def after_analysis(self) -> None:
        """What held still through an earlier one may not have through this."""
        self._steady, self._steady_kinds = {}, {}

    def before_analysis(self, known: Iterable[str]) -> None:
        """Pins the content of files that changed too lately for their stamps to vouch for it."""
        if self._seen_early is not None:
            return
        folders = set()
        for path in known:
            folders.add(path.rpartition(os.sep)[0] or os.sep)
            if not self.is_settled(self.stamp(path)):
                self.state(path)
        for folder in folders:
            while folder not in self._stamps:
                self.stamp(folder)
                folder = os.path.dirname(folder)
        self._seen_early = set(self._stamps)

    def held_still(self, path: str) -> bool:
        """Whether `state(path)` is surely what the analysis saw. Ask only once it is over."""
        found = path in self._overrides or self._steady.get(path)
        if found is None:
            found = self._steady[path] = self._check_steady(path)
        return found

    def kind_held_still(self, path: str) -> bool:
        if path not in self._steady_kinds:
            now = stamp_of(path)
            is_known = path in (self._seen_early or ()) or self.is_settled(now)
            self._steady_kinds[path] = is_known and _kind_of(now) == self.kind(path)
        return self._steady_kinds[path]

    def is_still(self, path: str) -> bool:
        """Whether a file is as `seen_state` said, once it has been read again."""
        return path in self._overrides or _digest_file(path) == self.state(path)

    def _check_steady(self, path: str) -> bool:
        pinned = path in self._states
        state, first, now = self.state(path), self.stamp(path), stamp_of(path)
        seen_early = path in (self._seen_early or ())
        if first.kind != "file":
            return first.kind == now.kind and (seen_early or self.is_settled(now))
        if first != now:
            return False
        return self.is_settled(now) or (seen_early and pinned and _digest_file(path) == state)

    def _find_state(self, path: str) -> str:
        stamp = self.stamp(path)
        if stamp.kind != "file":
            return stamp.kind
        if stamp.size > size_limit(path):
            return f"huge {stamp.size}"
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


def _kind_of(stamp: Stamp) -> str:
    return "empty" if stamp.kind == "file" and not stamp.size else stamp.kind


def _digest_file(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return _digest_bytes(file.read())
    except OSError as error:
        return f"unreadable {error.errno}"


def _digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
