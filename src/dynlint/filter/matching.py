"""Recognises a finding again after the code around it has changed.

A finding's `Identity` has no line number. Each finding is first paired with an identity that is
just the same. Those that are left are paired in ever looser ways, but only with identities whose
findings are gone from where they were, so that a copy of an old break is always new.
"""

from __future__ import annotations

import ast
import keyword
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from dynlint.core.findings import MAX_EXPRESSION, Finding
from dynlint.semantic.syntax import DEFINITIONS, first_line
from dynlint.source import disk
from dynlint.source.file import SourceFile, Unreadable, read_source

# What formatters, and `ast.unparse` from one Python to the next, are free to change.
_LAYOUT = re.compile(r"""[\s'"()\\]""")
# A plain string, or else a name that is not an attribute.
_STRING_OR_NAME = re.compile(r"""(?<!\w)(?:'[^'{]*'|"[^"{]*")|(?<![\w.])([^\W\d]\w*)""")


class Identity(NamedTuple):
    path: str
    code: str
    scope: str
    """The qualified name of the enclosing function."""
    expression: str

    @classmethod
    def of(cls, finding: Finding) -> Identity:
        return cls(finding.location.path, finding.code, finding.scope, finding.expression)

    @property
    def is_orphan(self) -> bool:
        """Whether its file is gone."""
        return disk.kind(self.path) == "absent"


class Pairing(NamedTuple):
    pairs: list[tuple[Finding, Identity]]
    new: list[Finding]
    """The findings that match no identity."""
    spare: list[Identity]
    """The identities that match no finding."""


def without_layout(code: str) -> str:
    return _LAYOUT.sub("", code)


def pair_in_place(findings: Sequence[Finding], identities: Sequence[Identity]) -> Pairing:
    """Pairs those that have the same file, function and expression."""
    return _pair(Pairing([], list(findings), list(identities)), _exact)


def pair_moved(findings: Sequence[Finding], identities: Sequence[Identity]) -> Pairing:
    """Pairs findings with identities that have moved or been renamed."""
    pairing = Pairing([], list(findings), list(identities))
    for key in (_in_same_file, _in_same_function):
        pairing = _pair(pairing, key)
    is_renamed = _Renamings().explain
    for key in (_shape_in_same_file, _shape_in_same_method):
        pairing = _pair(pairing, key, is_renamed)
    return pairing


def _pair(
    pairing: Pairing,
    key: Callable[[Identity], Hashable],
    fits: Callable[[Identity, Finding], bool] = lambda identity, finding: True,
) -> Pairing:
    if not pairing.new or not pairing.spare:
        return pairing
    waiting: dict[Hashable, list[Identity]] = {}
    for identity in pairing.spare:
        waiting.setdefault(key(identity), []).append(identity)
    pairs, new = list(pairing.pairs), []
    for finding in pairing.new:
        candidates = waiting.get(key(Identity.of(finding)), [])
        if match := next((each for each in candidates if fits(each, finding)), None):
            candidates.remove(match)
            pairs.append((finding, match))
        else:
            new.append(finding)
    return Pairing(pairs, new, [each for candidates in waiting.values() for each in candidates])


def _exact(identity: Identity) -> Hashable:
    return identity._replace(expression=without_layout(identity.expression))


def _in_same_file(identity: Identity) -> Hashable:
    return _exact(identity._replace(scope=""))


def _in_same_function(identity: Identity) -> Hashable:
    # With no function and no expression, as for an unreadable file, only the path identifies it.
    return _exact(identity._replace(path="") if identity.scope else identity)


def _shape_in_same_file(identity: Identity) -> Hashable:
    return identity.path, identity.code, _split(identity.expression)[0][:1]


def _shape_in_same_method(identity: Identity) -> Hashable:
    method = identity.scope.rpartition(".")[2]
    return method or identity.path, identity.code, _split(identity.expression)[0][:1]


def _split(expression: str) -> tuple[tuple[str, ...], list[str]]:
    """The text after each variable of an expression, without layout, and the variables."""
    found = [
        m for m in _STRING_OR_NAME.finditer(expression) if m[1] and not keyword.iskeyword(m[1])
    ]
    starts, ends = [*(m.start() for m in found), len(expression)], [0, *(m.end() for m in found)]
    texts = [without_layout(expression[a:b]) for a, b in zip(ends, starts, strict=True)]
    return (" ".join(texts[:2]), *texts[2:]), [m[1] for m in found]


class _Renamings:
    """Tells a renaming from a new break that looks like a cured one, by reading today's files."""

    def __init__(self) -> None:
        self._source = cache(_source_or_none)

    def explain(self, old: Identity, finding: Finding) -> bool:
        """Whether renaming a function, its class or its variables turned `old` into `finding`."""
        is_moved = (old.path, old.scope) != (finding.location.path, finding.scope)
        if is_moved and (not old.scope or self._is_still_defined(old)):
            return False
        renamed = _renamed_variables(old.expression, finding.expression)
        if not renamed:
            return renamed is not None
        source = self._source(finding.location.path)
        if source is None:
            return False
        named, bound = _variables_around(source, finding)
        return named.isdisjoint(renamed) and bound.issuperset(renamed.values())

    def _is_still_defined(self, old: Identity) -> bool:
        source = self._source(old.path)
        if source is None:
            return not old.is_orphan
        scopes: list[ast.AST] = [source.tree]
        for name in filter(str.isidentifier, old.scope.split(".")):
            scopes = [each for scope in scopes for each in _definitions(scope) if each.name == name]
        return bool(scopes)


def _renamed_variables(old: str, new: str) -> dict[str, str] | None:
    """The new name of each variable that has one; None if the expressions differ in other ways."""
    (old_texts, old_names), (new_texts, new_names) = _split(old), _split(new)
    if MAX_EXPRESSION in (len(old), len(new)):  # A longer name makes it be cut sooner.
        whole = min(len(old_texts), len(new_texts)) - 1
        old_texts, new_texts = old_texts[:whole], new_texts[:whole]
        old_names, new_names = old_names[:whole], new_names[:whole]
    if old_texts != new_texts or len(old_names) != len(new_names):
        return None
    changes = {pair for pair in zip(old_names, new_names, strict=True) if pair[0] != pair[1]}
    renamed = dict(changes)
    return renamed if len(set(renamed.values())) == len(changes) else None


def _variables_around(source: SourceFile, finding: Finding) -> tuple[set[str], set[str]]:
    """The variables that the function around a finding names, and those that it binds."""
    row = source.lineno(finding.location.cell, finding.location.start.row)
    scope: ast.AST = source.tree
    while isinstance(scope, (ast.Module, ast.ClassDef)):
        inner = (d for d in _definitions(scope) if first_line(d) <= row <= (d.end_lineno or row))
        if (holder := next(inner, None)) is None:
            break
        scope = holder
    nodes = list(ast.walk(scope))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {node.arg for node in nodes if isinstance(node, ast.arg)}
    bound.update(name.id for name in names if isinstance(name.ctx, ast.Store))
    return bound.union(name.id for name in names), bound


def _definitions(scope: ast.AST) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef]:
    """The functions and classes that are defined directly in a scope."""
    pending = list(ast.iter_child_nodes(scope))
    while pending:
        node = pending.pop()
        if isinstance(node, DEFINITIONS):
            yield node
        elif not isinstance(node, ast.expr):
            pending += ast.iter_child_nodes(node)


def _source_or_none(path: str) -> SourceFile | None:
    try:
        return read_source(path)
    except Unreadable:
        return None
