"""A table of byte strings in an SQLite file.

The cache must never fail a run. So a locked, read-only or full file is simply not written, and a
damaged one is deleted and started again.
"""

from __future__ import annotations

import contextlib
import os
import time
import zlib
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import sqlite3

_DATABASE = "cache-1.sqlite"
_FOLDER_TAGS = {
    ".gitignore": "# Written by dynlint.\n*\n",
    "CACHEDIR.TAG": "Signature: 8a477f597d28d172789f06886806bc55\n",
}
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS entries (
    space TEXT, key BLOB, value BLOB, checksum INTEGER, PRIMARY KEY (space, key)
);
CREATE TABLE IF NOT EXISTS spaces (space TEXT PRIMARY KEY, family TEXT, written REAL);
"""
_LOCK_WAIT_SECONDS = 3.0
_SPACES_PER_FAMILY = 8
_MAX_AGE_SECONDS = 30 * 24 * 3600


class Store:
    """Keys live in spaces named "family/variant"; only a family's latest variants are kept.

    A store with a `branch` writes to spaces of its own, and reads the main ones where those lack
    a key. So the results for another commit use today's, and never displace them.
    """

    def __init__(self, folder: str | None, branch: str = "") -> None:
        self._branch = branch
        self._path = os.path.join(folder or "", _DATABASE)
        self._connection: sqlite3.Connection | None = None
        self._changes: dict[str, dict[str, bytes | None]] = {}
        self._damaged = False
        self.enabled = folder is not None and _has_sqlite()
        if self.enabled and os.path.isfile(self._path):
            with self._tolerating_faults():
                self._connect()

    def get(self, space: str, key: str) -> bytes | None:
        found = (
            self._select("AND key = ?", each, os.fsencode(key)) for each in self._layers(space)
        )
        return next(filter(None, found), {}).get(key)

    def get_all(self, space: str) -> dict[str, bytes]:
        found = [self._select("", each) for each in self._layers(space)]
        return {key: value for entries in reversed(found) for key, value in entries.items()}

    def put(self, space: str, key: str, value: bytes | None) -> None:
        """None deletes the entry. Nothing is written until `commit`."""
        if self.enabled:
            self._changes.setdefault(self._layers(space)[0], {})[key] = value

    def commit(self) -> None:
        """Writes the changes, all or none, and starts afresh if the file is damaged."""
        changes, self._changes = self._changes, {}
        for _attempt in range(2):
            with self._tolerating_faults():
                if self._damaged:
                    self._discard()
                if changes:
                    self._write(changes)
            if not self._damaged:
                return

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _layers(self, space: str) -> tuple[str, ...]:
        """The one to write to comes first."""
        return (f"branch of {space}/{self._branch}", space) if self._branch else (space,)

    def _select(self, condition: str, space: str, *arguments: bytes) -> dict[str, bytes]:
        found = {}
        if self._connection is not None and not self._damaged:
            query = f"SELECT key, value, checksum FROM entries WHERE space = ? {condition}"
            with self._tolerating_faults():
                for key, value, checksum in self._connection.execute(query, (space, *arguments)):
                    # SQLite checks its own structure, but not what the rows hold.
                    if type(key) is type(value) is bytes and checksum == _checksum(key, value):
                        found[os.fsdecode(key)] = value
                    else:
                        self._damaged = True
        return found

    def _write(self, changes: Mapping[str, Mapping[str, bytes | None]]) -> None:
        _prepare_folder(os.path.dirname(self._path))
        connection = self._connection or self._connect()
        connection.executescript(_SCHEMA)
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            for space, entries in changes.items():
                rows = [(os.fsencode(key), value) for key, value in entries.items()]
                connection.executemany(
                    "DELETE FROM entries WHERE space = ? AND key = ?",
                    [(space, key) for key, value in rows if value is None],
                )
                connection.executemany(
                    "INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)",
                    [(space, k, value, _checksum(k, value)) for k, value in rows if value],
                )
                connection.execute(
                    "INSERT OR REPLACE INTO spaces VALUES (?, ?, ?)",
                    (space, space.partition("/")[0], time.time()),
                )
            _prune(connection)

    def _connect(self) -> sqlite3.Connection:
        import sqlite3

        self._connection = sqlite3.connect(
            self._path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None
        )
        self._connection.execute("PRAGMA synchronous = OFF")
        return self._connection

    def _discard(self) -> None:
        self.close()
        self._damaged = False
        for suffix in ("-journal", ""):
            with contextlib.suppress(FileNotFoundError):
                os.remove(self._path + suffix)

    @contextlib.contextmanager
    def _tolerating_faults(self) -> Iterator[None]:
        if not self.enabled:
            yield
            return
        import sqlite3

        try:
            yield
        except OSError:
            pass
        except sqlite3.OperationalError as error:
            # Locked, read-only, full or still empty is no reason to throw the file away.
            passing = ["locked", "unable to open", "full", "I/O", "no such table"]
            if not os.access(self._path, os.W_OK):
                passing.append("readonly")
            self._damaged |= not any(cause in str(error) for cause in passing)
        except (sqlite3.Error, UnicodeError, MemoryError):
            self._damaged = True


def _has_sqlite() -> bool:
    try:
        import sqlite3  # noqa: F401
    except ImportError:
        return False
    return True


def _checksum(key: bytes, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key))


def _prepare_folder(folder: str) -> None:
    os.makedirs(folder or ".", exist_ok=True)
    names = os.listdir(folder or ".")
    # `--cache-dir .` must not hide the user's own files from git and from backups.
    if all(name in _FOLDER_TAGS or name.startswith(_DATABASE) for name in names):
        for name in _FOLDER_TAGS.keys() - names:
            with open(os.path.join(folder, name), "w", encoding="ascii") as file:
                file.write(_FOLDER_TAGS[name])


def _prune(connection: sqlite3.Connection) -> None:
    stale = connection.execute(
        """SELECT space FROM spaces AS this WHERE written < ? OR ? <=
           (SELECT count(*) FROM spaces WHERE family = this.family AND written > this.written)""",
        (time.time() - _MAX_AGE_SECONDS, _SPACES_PER_FAMILY),
    ).fetchall()
    connection.executemany("DELETE FROM entries WHERE space = ?", stale)
    connection.executemany("DELETE FROM spaces WHERE space = ?", stale)
