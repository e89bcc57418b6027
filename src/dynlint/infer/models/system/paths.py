"""`pathlib`, `os.path` and `glob`. A known path is a constant, and is written with slashes."""

from __future__ import annotations

import ast
import itertools
import os
import posixpath
from collections.abc import Callable
from pathlib import PurePath, PurePosixPath

from dynlint.infer.domain.lattice import known_bool
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    BOOL,
    STR,
    Arguments,
    Const,
    External,
    Partial,
    Value,
    constant,
    lost_with,
)
from dynlint.infer.eval.expressions import folding
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.system import plain_data
from dynlint.project.root import lies_in
from dynlint.source import disk

MODEL = LibraryModel()
_CLASSES = ("pathlib.Path", "pathlib.PurePath", "pathlib.PosixPath", "pathlib.PurePosixPath")
_PARTS = ("name", "parent", "parts", "stem", "suffix", "suffixes")
_PURE = ("basename", "dirname", "isabs", "join", "normpath", "split", "splitext")
_TESTS: dict[str, Callable[[str], bool]] = {
    "exists": disk.exists,
    **dict.fromkeys(("isfile", "is_file"), disk.is_file),
    **dict.fromkeys(("isdir", "is_dir"), disk.is_folder),
}
_MAX_LISTED = 500


def text_of(value: Value | None) -> str | None:
    """Of a string or a path that is known."""
    native = constant(value)
    return str(native) if isinstance(native, (str, PurePath)) and "\0" not in str(native) else None


def absolute(frame: Frame, path: str) -> str:
    return plain_data.context_of(frame).absolute(path)


@MODEL.on(*_CLASSES)
def _path(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    known = None if arguments.more else folding.fold(frame, PurePosixPath, arguments.positional)
    return known or lost_with(*arguments.positional, frame.unknown(Why.PLAIN, node))


@MODEL.on_any(lambda name: name.startswith("os.path."))
def _os_path(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value | None:
    name, path = callee.name.removeprefix("os.path."), text_of(arguments.first)
    if path is None or arguments.more:
        return None
    if name in _PURE:
        return folding.fold(frame, getattr(posixpath, name), arguments.positional)
    if name in ("abspath", "realpath"):
        return Const(absolute(frame, path))
    if name in ("expanduser", "expandvars") and "~" not in path and "$" not in path:
        return Const(path)
    return _test(frame, name, path) if name in _TESTS else None


def _test(frame: Frame, name: str, path: str) -> Value:
    """What isn't here may be made by an earlier run, or be on the machine that trains."""
    whole = absolute(frame, path)
    is_own = lies_in(whole, frame.state.resolver.project.root)
    return known_bool(_TESTS[name](whole)) if is_own and disk.exists(whole) else BOOL


@MODEL.on("os.fspath")
def _fspath(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    path = text_of(arguments.first)
    return STR if path is None else Const(path)


@MODEL.on("os.getcwd")
def _getcwd(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Const(absolute(frame, "."))


@MODEL.on("pathlib.Path.cwd")
def _cwd(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Const(PurePosixPath(absolute(frame, ".")))


def _listed(frame: Frame, folder: str, pattern: str) -> list[str] | None:
    """Paths from `folder`. None outside the project, or where a run may yet make some."""
    whole = absolute(frame, folder)
    if not lies_in(
        os.path.normpath(os.path.join(whole, pattern)), frame.state.resolver.project.root
    ):
        return None
    found = [os.path.relpath(each, whole) for each in disk.glob(whole, pattern)]
    return found if 0 < len(found) <= _MAX_LISTED else None


@MODEL.on("glob.glob", "glob.iglob")
def _glob(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    pattern = text_of(arguments.get(0, "pathname"))
    if pattern is None or "root_dir" in arguments.keywords:
        return None
    parts = PurePosixPath(pattern).parts
    fixed = [*itertools.takewhile(lambda part: not set("*?[") & set(part), parts[:-1])]
    folder = posixpath.join("", *fixed)
    found = _listed(frame, folder, "/".join(parts[len(fixed) :]))
    paths = [Const(posixpath.join(folder, each)) for each in found or ()]
    return frame.sequence("list", paths, None if found else STR)


@MODEL.on("os.listdir")
def _listdir(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    folder = text_of(arguments.first)
    found = None if folder is None else _listed(frame, folder, "*")
    return frame.sequence("list", map(Const, found or ()), None if found else STR)


def attribute(frame: Frame, owner: Const, name: str) -> Value | None:
    path = owner.value
    if not isinstance(path, PurePath):
        return None
    if name in _PARTS:
        return folding.as_value(frame, getattr(path, name))
    if name == "parents":
        return frame.sequence("tuple", map(Const, path.parents))
    is_pure = hasattr(PurePath, name)
    return None if is_pure else Partial(External(f"pathlib.Path().{name}"), Arguments([owner]))


@MODEL.on_any(lambda name: name.startswith("pathlib.Path()."))
def _method(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value | None:
    name, path = callee.name.rpartition(".")[2], constant(arguments.first)
    if not isinstance(path, PurePath):
        return None
    if name in ("resolve", "absolute"):
        return Const(PurePosixPath(absolute(frame, str(path))))
    if name == "expanduser" and not str(path).startswith("~"):
        return arguments.first
    if name in ("glob", "rglob", "iterdir"):
        pattern = "*" if name == "iterdir" else text_of(arguments.get(1, "pattern"))
        found = pattern and _listed(
            frame, str(path), f"**/{pattern}" if name == "rglob" else pattern
        )
        rest = None if found else frame.unknown(Why.PLAIN, node)
        return frame.sequence("iterator", [Const(path / each) for each in found or ()], rest)
    return _test(frame, name, str(path)) if name in _TESTS else frame.unknown(Why.PLAIN, node)
