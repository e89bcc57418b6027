"""The one way in which analysis looks at the file system.

A cached result is right only while everything that its analysis saw on disk is unchanged, and that
includes the files that it looked for and did not find. So each function here notes its question and
the answer as a `Look` in the open `recording`, and the cache asks the same questions again before
it reuses a result. `tests/source/test_disk.py` forbids any other access to the disk in the layers
that analyse code.

To keep an answer that came from the disk for a later analysis, use `remembered`. A plain
`functools.cache` would give the answer to the second analysis without recording its looks.

The functions also see the files that are `overlaid` on the disk: an editor's unsaved texts, or the
files of an earlier commit.
"""

from __future__ import annotations

import contextlib
import errno
import fnmatch
import hashlib
import os
import shutil
import stat
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextvars import ContextVar
from typing import Literal, NamedTuple, TypeVar

from dynlint.source.refusal import Unreadable

T = TypeVar("T")

Kind = Literal["absent", "broken link", "special", "folder", "file", "empty"]
"""An `empty` is a regular file with no bytes, and a `special` is a pipe, a socket or a device."""
Contents = Literal["bytes", "module"]
"""A `module` is read by the `ModuleStore`, which also records the definitions that were used."""
Question = Literal["kind", "size", "names", "real path", "sticky", "variable", Contents]

MAX_GLOB_FOLDERS = 2000
"""The most folders that one `glob` lists."""


class Look(NamedTuple):
    question: Question
    path: str
    """For `names`, the folder joined to the pattern; for a `variable`, its name."""
    answer: str


class OverlaidEntry(NamedTuple):
    """An overlaid file or folder, with the methods of `os.DirEntry` that a walk uses."""

    name: str
    path: str
    is_folder: bool

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return self.is_folder

    def is_file(self) -> bool:
        return not self.is_folder


class _Overlay(NamedTuple):
    files: Mapping[str, bytes | None]
    children: Mapping[str, Mapping[str, OverlaidEntry | None]]
    """What is added to, or taken from, each folder."""
    folders: frozenset[str]
    """The folders above the overlaid files, which exist even if the disk lacks them."""


_looks: ContextVar[set[Look] | None] = ContextVar("looks", default=None)
_NO_OVERLAY = _Overlay({}, {}, frozenset())
_overlay: ContextVar[_Overlay] = ContextVar("overlay", default=_NO_OVERLAY)


# Looking


def kind(path: str) -> Kind:
    """What is at `path`, once symbolic links are followed."""
    found = _kind(path)
    _record("kind", path, found)
    return found


def exists(path: str) -> bool:
    return kind(path) not in ("absent", "broken link")


def is_file(path: str) -> bool:
    return kind(path) in ("file", "empty")


def is_folder(path: str) -> bool:
    return kind(path) == "folder"


def size(path: str) -> int:
    """The number of bytes in a file; 0 if there is none."""
    found = _size(path)
    _record("size", path, str(found))
    return found


def real_path(path: str) -> str:
    """`path` with every symbolic link resolved."""
    found = _real_path(path)
    _record("real path", path, found)
    return found


def is_sticky(folder: str) -> bool:
    """Whether a folder has the sticky bit, as those do that all users share."""
    found = _is_sticky(folder)
    _record("sticky", folder, str(found))
    return found


def names(folder: str, pattern: str = "*") -> list[str]:
    """The sorted names in a folder that match a shell pattern; none if it cannot be listed.

    A narrow pattern keeps a cached result valid while other files come and go.
    """
    found = _names(folder, pattern)
    _record("names", os.path.join(folder, pattern), _digest_names(found))
    return found


def entries(folder: str) -> dict[str, os.DirEntry[str] | OverlaidEntry]:
    """All that a folder holds, for a walk. Raises OSError."""
    try:
        found = _entries(folder)
    except OSError:
        names(folder)
        raise
    if _looks.get() is not None:
        for name in names(folder):
            kind(os.path.join(folder, name))
    return found


def glob(folder: str, pattern: str) -> list[str]:
    """The sorted paths that `glob.glob(pattern, root_dir=folder, recursive=True)` would match.

    They start with `folder`. Raises Unreadable if over `MAX_GLOB_FOLDERS` would have to be listed.
    """
    listed = 0

    def children(parent: str, part: str) -> list[str]:
        nonlocal listed
        if (listed := listed + 1) > MAX_GLOB_FOLDERS:
            raise Unreadable(f"{pattern} spans over {MAX_GLOB_FOLDERS} folders", path=folder)
        shown = (name for name in names(parent, part) if name[0] != "." or part[0] == ".")
        return [os.path.join(parent, name) for name in shown]

    drive, rest = os.path.splitdrive(pattern.replace("/", os.sep))
    parts = [part for part in rest.split(os.sep) if part]
    found = [drive + os.sep if rest.startswith(os.sep) else folder] if pattern else []
    for number, part in enumerate(parts, 1):
        if part == "**":
            found = list(filter(is_folder, found))
            for parent in found:  # The list grows as it is read.
                found += children(parent, "*") if is_folder(parent) else ()
            found = found if number == len(parts) else list(filter(is_folder, found))
        elif any(sign in part for sign in "*?["):
            found = [path for parent in found for path in children(parent, part)]
        else:
            paths = (os.path.join(parent, part) for parent in found)
            found = [path for path in paths if kind(path) != "absent"]
    return sorted(set(filter(is_folder, found) if rest.endswith(os.sep) else found))


def read(path: str, limit: int, question: Contents = "bytes") -> bytes:
    """The bytes of a regular file that has at most `limit` of them. Raises Unreadable."""
    try:
        data = _read(path, limit)
    except _TooLarge:
        raise Unreadable(too_large("the file", size(path), limit), path=path) from None
    except _NotAFile:
        kind(path)
        raise Unreadable("this is not a regular file", path=path) from None
    except OSError as error:
        found = kind(path)
        if found in ("file", "empty"):
            _record(question, path, _refusal(error))
        what = "the symbolic link cannot be followed" * (found == "broken link") or "cannot read it"
        raise Unreadable(f"{what}: {error.strerror or error}", path=path) from None
    except ValueError as error:
        raise Unreadable(f"the path is not valid: {error}", path=path) from None
    if _looks.get() is not None:
        _record(question, path, digest_of(data))
    return data


def program(name: str) -> str | None:
    """The file on the PATH that a command's name stands for."""
    found = shutil.which(name)
    return found if found and exists(found) else None


def variable(name: str) -> str:
    """An environment variable that says where files lie, such as `HF_HOME`; empty if unset."""
    found = os.environ.get(name, "")
    _record("variable", name, digest_of(os.fsencode(found)))
    return found


def too_large(what: str, size: int, limit: int) -> str:
    unit, name = (2**20, "MB") if limit >= 2**20 else (2**10, "kB")
    return f"{what} is too large: {size / unit:.1f} {name}, and the limit is {limit // unit} {name}"


# Recording


@contextlib.contextmanager
def recording() -> Iterator[set[Look]]:
    """Gathers the looks that are taken inside it. A recording around it gets them too."""
    looks: set[Look] = set()
    token = _looks.set(looks)
    try:
        yield looks
    finally:
        _looks.reset(token)
        replay(looks)


def replay(looks: Iterable[Look]) -> None:
    """Records looks that were taken earlier, for an answer that is used again."""
    if (active := _looks.get()) is not None:
        active.update(looks)


def remembered(function: Callable[..., T]) -> Callable[..., T]:
    """Like `functools.cache`, but every call records the looks that the first one took."""
    known: dict[Hashable, tuple[T, set[Look]]] = {}

    def recall(*arguments: Hashable) -> T:
        entry = known.get(arguments)
        if entry is None:
            with recording() as looks:
                entry = known[arguments] = function(*arguments), looks
        elif (active := _looks.get()) is not None:
            active |= entry[1]
        return entry[0]

    return recall


def answer_now(question: Question, path: str, limit: int = 0) -> str:
    """What a look would record now. A file of over `limit` bytes is not read."""
    match question:
        case "kind":
            return _kind(path)
        case "size":
            return str(_size(path))
        case "names":
            return _digest_names(_names(*os.path.split(path)))
        case "real path":
            return _real_path(path)
        case "sticky":
            return str(_is_sticky(path))
        case "variable":
            return digest_of(os.fsencode(os.environ.get(path, "")))
    try:
        return digest_of(_read(path, limit))
    except OSError as error:
        return _refusal(error)
    except (_TooLarge, _NotAFile, ValueError):
        return "not read"


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


# Overlaying


def overlaid(files: Mapping[str, bytes | None]) -> contextlib.AbstractContextManager[None]:
    """Inside it these contents stand in for the files, and a path that maps to None is absent."""
    return _seeing(_overlay_of({**overlay(), **files}) if files else _overlay.get())


def without_overlay() -> contextlib.AbstractContextManager[None]:
    return _seeing(_NO_OVERLAY)


@contextlib.contextmanager
def _seeing(files: _Overlay) -> Iterator[None]:
    token = _overlay.set(files)
    try:
        yield
    finally:
        _overlay.reset(token)


def overlay() -> Mapping[str, bytes | None]:
    """What is `overlaid` now, which another process needs in order to see the same files."""
    return _overlay.get().files


def _overlay_of(files: Mapping[str, bytes | None]) -> _Overlay:
    children: dict[str, dict[str, OverlaidEntry | None]] = {}
    folders: set[str] = set()
    for path, data in files.items():
        folder, name = os.path.split(path)
        entry = None if data is None else OverlaidEntry(name, path, False)
        children.setdefault(folder, {}).setdefault(name, entry)
        while entry and folder not in folders:
            folders.add(below := folder)
            folder, name = os.path.split(below)
            if name and (below in files or not os.path.isdir(below)):
                children.setdefault(folder, {})[name] = OverlaidEntry(name, below, True)
    return _Overlay(files, children, frozenset(folders))


# The disk itself


class _TooLarge(Exception):
    pass


class _NotAFile(Exception):
    pass


def _record(question: Question, path: str, answer: str) -> None:
    if (active := _looks.get()) is not None:
        active.add(Look(question, path, answer))


def _overlaid_kind(path: str) -> Kind | None:
    files, _, folders = _overlay.get()
    if not files:
        return None
    if (path := os.path.abspath(path)) in folders:
        return "folder"
    if path not in files:
        return None
    return "absent" if files[path] is None else "file" if files[path] else "empty"


def _overlaid_bytes(path: str) -> bytes | None:
    """None if the disk has the say. Raises as reading a file does."""
    match _overlaid_kind(path):
        case "absent":
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
        case "folder":
            raise _NotAFile
        case None:
            return None
    return overlay()[os.path.abspath(path)]


def _kind(path: str) -> Kind:
    if found := _overlaid_kind(path):
        return found
    is_link = False
    try:
        status = os.lstat(path)
        if is_link := stat.S_ISLNK(status.st_mode):
            status = os.stat(path)
    except (OSError, ValueError):
        return "broken link" if is_link else "absent"
    if stat.S_ISREG(status.st_mode):
        return "file" if status.st_size else "empty"
    return "folder" if stat.S_ISDIR(status.st_mode) else "special"


def _size(path: str) -> int:
    try:
        data = _overlaid_bytes(path)
        return os.stat(path).st_size if data is None else len(data)
    except (OSError, ValueError, _NotAFile):
        return 0


def _real_path(path: str) -> str:
    return path if "\0" in path else os.path.realpath(path)


def _is_sticky(folder: str) -> bool:
    try:
        return bool(os.stat(folder).st_mode & stat.S_ISVTX)
    except (OSError, ValueError):
        return False


def _entries(folder: str) -> dict[str, os.DirEntry[str] | OverlaidEntry]:
    overlaid_kind = _overlaid_kind(folder)
    found: dict[str, os.DirEntry[str] | OverlaidEntry] = {}
    if overlaid_kind is None or (overlaid_kind == "folder" and os.path.isdir(folder)):
        with os.scandir(folder) as scan:
            found = {entry.name: entry for entry in scan}
    children = _overlay.get().children
    for name, entry in children.get(os.path.abspath(folder), {}).items() if children else ():
        if entry:
            found[name] = entry
        else:
            found.pop(name, None)
    return found


def _names(folder: str, pattern: str) -> list[str]:
    try:
        held = _entries(folder)
    except (OSError, ValueError):
        return []
    held.pop("__pycache__", None)  # Python writes it as it runs.
    return sorted(held if pattern == "*" else fnmatch.filter(held, pattern))


def _digest_names(found: list[str]) -> str:
    return digest_of(os.fsencode("\0".join(found))) if found else ""


def _read(path: str, limit: int) -> bytes:
    data = _overlaid_bytes(path)
    if data is None:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise _NotAFile
        if status.st_size > limit:
            raise _TooLarge
        with open(path, "rb", buffering=0) as file:
            data = file.read()
    if len(data) > limit:
        raise _TooLarge
    return data


def _refusal(error: OSError) -> str:
    return f"unreadable {error.errno}"
