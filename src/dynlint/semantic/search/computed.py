"""Signs that code is reached by a computed name, which no import statement shows.

A program may get a model from `importlib.import_module`, from a registry, or from a config file's
`_target_`. Only analysis can tell whether it does. These scans of a file's bytes are quick, and
only choose which files are analysed as possible callers.
"""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from dynlint.project.root import lies_in
from dynlint.semantic.search.callers import Scan
from dynlint.semantic.search.importers import split_module
from dynlint.semantic.search.mentions import defined_names
from dynlint.semantic.syntax import scope_statements
from dynlint.source.refusal import Unreadable
from dynlint.source.syntax.pieces import Text

CONFIG_SUFFIXES = (".yaml", ".yml", ".json", ".toml")

_ANY_NAME = "*"
_OWN_PACKAGE = "."
_IMPORT_FUNCTIONS = (b"import_module", b"__import__")
# Each starts with a literal, which lets the regex engine skip most of a file.
_COMPILES = (
    re.compile(rb"compile(?<!re\.compile)(?:_repeated_blocks|_backend|_mode)?\b"),
    re.compile(rb"export(?:_for_training)?(?:[(),\n]|\.\w| as | import )"),
    re.compile(rb"dynamo(?<!torchdynamo)"),
)
_QUOTED = re.compile(rb"""["'}]([\w.:]+)(?=["'{%])""")
_DOTTED = re.compile(rb"\b[A-Za-z_]\w*(?:[.:][A-Za-z_]\w*)+")
_RELATIVE_IMPORT = re.compile(rb"""__package__|import_module\(\s*(?:f?["']\.|.*__name__)|pkgutil""")
_IMPORTED_WORD = re.compile(rb"""(?:import_module|__import__)\(\s*["']\.*(\w+)["']""")
_LOADERS = b"__import__ importlib pkgutil pydoc runpy sys.modules exec( hydra jsonargparse".split()
_REGISTRATION = re.compile(rb"(?im)^@?[\w.]*regist")


def may_choose_code(code: bytes) -> bool:
    """Whether a file may import a module by a computed name, or compile something."""
    return bool(import_calls(code)) or any(each.search(code) for each in _COMPILES)


def import_calls(code: bytes) -> frozenset[str]:
    """The functions that import by a computed name, of those that a file mentions."""
    return frozenset(word.decode() for word in _IMPORT_FUNCTIONS if word in code)


def loaders(code: bytes) -> frozenset[str]:
    """The ways to get code by a computed name, of those that a file mentions."""
    return frozenset(word.decode() for word in _LOADERS if word in code)


def words_in_strings(code: bytes) -> frozenset[str]:
    """The words of the strings that look like a name, dotted or not."""
    return frozenset(re.findall(r"\w+", b" ".join(set(_QUOTED.findall(code))).decode()))


def names_in_strings(code: bytes) -> frozenset[str]:
    """How a Python file's strings may name modules.

    Each two neighbours of a dotted name are given as `a.b`. A file that calls an import function
    also gives its plain words, `a.*` for a string that ends in `a.`, and `.` for its own package.
    A word that is that function's very argument is given as `a.` too.
    """
    imports = bool(import_calls(code))
    found = {_OWN_PACKAGE} if imports and _RELATIVE_IMPORT.search(code) else set()
    for text in set(_QUOTED.findall(code)):
        parts = text.decode().replace(":", ".").lstrip(".").split(".")
        found.update(_pairs([part or _ANY_NAME * imports for part in parts]))
        found.update(parts if imports and len(parts) == 1 else ())
    found.update(f"{word.decode()}." for word in _IMPORTED_WORD.findall(code if imports else b""))
    return frozenset(found - {""})


def names_in_config(data: bytes) -> frozenset[str]:
    """The last two words of each dotted name in a config file, as `a.b`."""
    names = (text.decode().replace(":", ".") for text in set(_DOTTED.findall(data)))
    return frozenset(".".join(name.split(".")[-2:]) for name in names)


def is_named_by(path: str, holder: str, scan: Callable[[Scan, str], frozenset[str]]) -> bool:
    """Whether a string in the file `holder` may stand for the module at `path`."""
    strings = scan(names_in_strings, holder)
    folder, stem = split_module(path)
    package = os.path.basename(folder)
    if not strings.isdisjoint((f"{stem}.", f"{package}.{stem}", f"{package}.{_ANY_NAME}")):
        return True
    if _OWN_PACKAGE in strings and os.path.dirname(holder) == folder:
        return True
    # The name of a program that compiles, such as "train", is a common word.
    if stem in strings and not scan(compile_calls, path):
        return True
    return not strings.isdisjoint(targets_in(path, scan(defined_names, path), stem))


def may_name_any(holder: str, strings: frozenset[str], modules: set[tuple[str, str]]) -> bool:
    """Whether a file's `names_in_strings` may stand for one of the modules, by `split_module`."""
    if not strings:
        return False
    words = {word for each in strings for word in each.split(".")}
    own = os.path.dirname(holder)
    return any(
        stem in words
        or not strings.isdisjoint((package := os.path.basename(folder), f"{package}.{_ANY_NAME}"))
        or (_OWN_PACKAGE in strings and lies_in(folder, own))
        for folder, stem in modules
    )


def targets_in(path: str, defined: Iterable[str], *owners: str) -> set[str]:
    """How a dotted name of one of a file's definitions may end. `main` only names a program."""
    owners = owners or tuple(os.path.splitext(path)[0].split(os.sep))
    return {f"{owner}.{name}" for owner in owners for name in defined if name != "main"}


def traits(code: bytes) -> frozenset[str]:
    """What a file's top level does.

    It `registers` if it fills a registry, is `guarded` if it mentions `__main__`, and otherwise
    `runs` if it has a loop, a `with` or a call as a statement.
    """
    found = {"registers"} if _REGISTRATION.search(code) else set()
    if b"__main__" in code:
        return frozenset({*found, "guarded"})
    return frozenset(found | {"runs"} if _runs_statements(code) else found)


def compile_calls(code: bytes) -> frozenset[str]:
    """Empty unless the file asks for something to be compiled."""
    from dynlint.semantic.module import Module
    from dynlint.semantic.requests import requests_in
    from dynlint.source.file import read_source

    try:
        compiles = requests_in(Module(read_source("_.py", code, lazily=True))).compiles
    except Unreadable:
        return frozenset()
    return frozenset(["compiles"] if compiles else ())


def _runs_statements(code: bytes) -> bool:
    from dynlint.source.syntax.parse import parse

    text = Text.of(code.decode(errors="replace"))
    pieces = [piece for piece in text.cut() if not piece.name] if text.can_be_cut() else None
    loose = text.source if pieces is None else "".join(text.source[p.start : p.end] for p in pieces)
    try:
        body = parse(loose).body
    except Unreadable:
        return False
    return any(
        isinstance(each, (ast.For, ast.While, ast.With))
        or (isinstance(each, ast.Expr) and isinstance(each.value, ast.Call))
        for each, _ in scope_statements(body)
    )


def _pairs(parts: list[str]) -> Iterator[str]:
    return (f"{first}.{second}" for first, second in pairwise(parts) if first and second)
