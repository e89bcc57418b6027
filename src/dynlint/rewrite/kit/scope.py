"""What the syntax of one function shows: where each node sits, and what binds each name.

This is a reaching-definitions analysis that needs no control-flow graph. The *version* of a name at
some place is the nearest statement before it that may bind the name. If that is a plain assignment,
its value is the name's *definition* there, and proofs follow it back to what the name was made of.
"""

from __future__ import annotations

import ast
import copy
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from dynlint.rewrite.kit.syntax import handlers_of, items_of, name_of
from dynlint.semantic.module import Module
from dynlint.semantic.syntax import DEFINITIONS, FunctionNode, bound_name, scope_statements
from dynlint.source.syntax.nodes import children

_OWN_SCOPES = (ast.Lambda, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_PLACED = (ast.expr, ast.stmt, ast.arg, ast.keyword, ast.alias, ast.pattern, ast.ExceptHandler)
_MAY_NOT_RUN = (
    *_OWN_SCOPES,
    ast.While,
    ast.match_case,
    ast.ListComp,
    ast.SetComp,
    ast.DictComp,
    ast.GeneratorExp,
)
_BLOCKS = ("body", "orelse", "finalbody")


class Scope:
    """Bindings in nested functions and comprehensions count as its own, to be on the safe side."""

    def __init__(self, function: FunctionNode) -> None:
        self.function = function
        self.parents: dict[ast.AST, ast.AST] = {}
        self.reads: dict[str, list[ast.Name]] = {}
        self.bindings: dict[str, list[ast.AST]] = {}
        self.shared: set[str] = set()
        """Names declared global or nonlocal."""
        self._binders: dict[str, set[ast.AST]] = {}
        self._places: dict[ast.AST, tuple[list[ast.stmt], int]] = {}
        self._binder_places: dict[str, dict[int, list[int]]] = {}
        self._uses: dict[str, tuple[list[ast.Name], list[ast.Name]]] = {}
        self._stand_ins: dict[ast.expr | None, ast.expr] = {}
        self._deleted: set[str] = set()
        self._attribute_stores: dict[str, list[ast.Attribute]] = {}
        self._parameters = {
            each.arg: each for each in children(function.args) if isinstance(each, ast.arg)
        }
        self._versions: dict[tuple[str, ast.AST], ast.AST] = {}
        pending: list[ast.AST] = [function]
        while pending:
            node = pending.pop()
            if type(node) is ast.Name:
                if type(node.ctx) is ast.Load:
                    self.reads.setdefault(node.id, []).append(node)
                else:
                    self.bindings.setdefault(node.id, []).append(node)
                    if type(node.ctx) is ast.Del:
                        self._deleted.add(node.id)
                continue
            if type(node) is ast.Attribute and type(node.ctx) is ast.Store:
                self._attribute_stores.setdefault(node.attr, []).append(node)
            elif not isinstance(node, ast.expr):
                if node is not function:
                    self._note_binding(node)
                for block in _blocks_of(node):
                    self._places.update({each: (block, at) for at, each in enumerate(block)})
            for child in children(node):
                self.parents[child] = node
                pending.append(child)
        self._has_inner = not set(map(type, self.parents)).isdisjoint(_OWN_SCOPES)

    def _note_binding(self, node: ast.AST) -> None:
        if isinstance(node, (ast.Global, ast.Nonlocal)):
            self.shared.update(node.names)
        elif name := _name_bound_by(node):
            self.bindings.setdefault(name, []).append(node)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def is_inside(self, node: ast.AST, outer: ast.AST) -> bool:
        return node is outer or outer in self.ancestors(node)

    def statement_of(self, node: ast.AST) -> ast.stmt | None:
        for each in (node, *self.ancestors(node)):
            if isinstance(each, ast.stmt) and each is not self.function:
                return each
        return None

    def block_of(self, statement: ast.AST) -> list[ast.stmt]:
        return self._places[statement][0]

    def index_of(self, statement: ast.AST) -> int:
        return self._places[statement][1]

    def loops_around(self, node: ast.AST) -> list[ast.For | ast.While]:
        return [each for each in self.ancestors(node) if isinstance(each, ast.For | ast.While)]

    def is_deferred(self, node: ast.AST) -> bool:
        """Whether a node lies in a nested function or class, which may run at any time."""
        return self._has_inner and any(isinstance(n, _OWN_SCOPES) for n in self._between(node))

    def version(self, name: str, place: ast.AST) -> ast.AST:
        """The last thing before `place` that may bind `name`; the function itself if none does.

        Two reads with one version see one object.
        """
        if (name, place) not in self._versions:
            self._versions[name, place] = self._version(name, place)
        return self._versions[name, place]

    def _version(self, name: str, place: ast.AST) -> ast.AST:
        binders = self._binders_of(name)
        node = place
        while binders and node is not self.function:
            parent = self.parents[node]
            if isinstance(node, ast.stmt):
                for earlier in self._binders_beside(name, node, backwards=True):
                    return earlier
            if parent is not self.function and self._rebinds(parent, binders):
                return parent
            node = parent
        return self.function

    def definition(self, read: ast.Name) -> ast.expr | None:
        """The expression that a name certainly holds where it is read."""
        given = self._definition(read)
        return self._stand_ins.get(given, given)

    def with_stand_in(self, given: ast.expr, instead: ast.expr) -> Scope:
        """The function as it will be once a local is assigned `instead`, a part of `given`."""
        changed = copy.copy(self)
        changed._stand_ins = {given: instead}
        return changed

    def _definition(self, read: ast.Name) -> ast.expr | None:
        if read not in self.parents or read.id in self.shared or self.is_deferred(read):
            return None
        match self.version(read.id, read):
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if name == read.id:
                return value
            case ast.AnnAssign(target=ast.Name(id=name), value=given) if name == read.id:
                return given
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                names = [name_of(each) for each in targets]
                is_paired = len(names) == len(values) and all(names) and names.count(read.id) == 1
                if is_paired and not any(isinstance(each, ast.Starred) for each in values):
                    return values[names.index(read.id)]
        return None

    def always_runs(self, node: ast.AST) -> bool:
        """Whether every call of the function that does not raise evaluates a node."""
        exits = (each for each in self.parents if isinstance(each, ast.Return))
        if any(end_of(each) <= start_of(node) for each in exits):
            return False
        for outer in self._between(node):
            match outer:
                case ast.If(test=first) | ast.IfExp(test=first) | ast.BoolOp(values=[first, *_]):
                    is_sure = first is node
                case ast.For(iter=first) | ast.Assert(test=first):
                    is_sure = first is node
                case _:
                    is_sure = not isinstance(outer, _MAY_NOT_RUN) and not handlers_of(outer)
            if not is_sure:
                return False
            node = outer
        return True

    def is_bound(self, name: str, place: ast.AST) -> bool:
        """Whether a local certainly has a value at `place`."""
        if name in self._deleted:
            return False
        if self.parameter(name):
            return True
        return self._is_rebound(name, place)

    def _is_rebound(self, name: str, place: ast.AST) -> bool:
        return any(
            always_binds(self._binders_beside(name, node, backwards=True), name)
            for node in (place, *self.ancestors(place))
            if node in self._places
        )

    def reads_of(self, name: str, binder: ast.stmt) -> list[ast.Name]:
        """Every read or augmented assignment that may see what `binder` binds to `name`."""
        uses, deferred = self._uses_of(name)
        found = dict.fromkeys(deferred)
        for first, last in self._reach(name, binder):
            low = bisect_left(uses, start_of(first), key=start_of)
            for use in uses[low : bisect_left(uses, end_of(last), key=start_of)]:
                version = self.version(name, use)
                is_other = version is self.function or (
                    isinstance(version, ast.Assign)
                    and version is not binder
                    and always_binds([version], name)
                )
                if not is_other:
                    found[use] = None
        return list(found)

    def reads_of_parameter(self, name: str) -> list[ast.Name]:
        """Every use that may see what the caller passed."""
        return [
            use
            for use in self._uses_of(name)[0]
            if self.is_deferred(use) or not self._is_rebound(name, use)
        ]

    def attribute_stores(self, name: str) -> list[ast.Attribute]:
        return self._attribute_stores.get(name, [])

    def reads_since(self, name: str, first: ast.AST, last: ast.AST) -> list[ast.Name]:
        """The uses of a name from the start of one node to the end of another."""
        uses = self._uses_of(name)[0]
        low = bisect_left(uses, start_of(first), key=start_of)
        return uses[low : bisect_left(uses, end_of(last), key=start_of)]

    def parameter(self, name: str) -> ast.arg | None:
        return self._parameters.get(name)

    def _uses_of(self, name: str) -> tuple[list[ast.Name], list[ast.Name]]:
        """The uses of a name in source order, and those of them that are in nested functions."""
        if name not in self._uses:
            updates = [
                node
                for node in self.bindings.get(name, [])
                if isinstance(node, ast.Name) and isinstance(self.parents[node], ast.AugAssign)
            ]
            uses = sorted([*self.reads.get(name, []), *updates], key=start_of)
            self._uses[name] = uses, [use for use in uses if self.is_deferred(use)]
        return self._uses[name]

    def _reach(self, name: str, binder: ast.stmt) -> Iterator[tuple[ast.AST, ast.AST]]:
        """The runs of statements in which what `binder` binds may still be there."""
        around = [each for each in self.ancestors(binder) if each is not self.function]
        if any(_has_cleanup(each) or _has_jumps(each) for each in around):
            yield self.function, self.function
            return
        if isinstance(binder, ast.For):
            yield binder, binder
        for node in (binder, *around):
            if not isinstance(node, ast.stmt):
                continue
            if node is not binder and isinstance(node, ast.For | ast.While):
                yield node, node
            block, at = self._places[node]
            following = self._binders_beside(name, node, backwards=False)
            ends = next((each for each in following if always_binds([each], name)), None)
            if at + 1 < len(block):
                yield block[at + 1], ends or block[-1]
            if ends or isinstance(block[-1], ast.Return | ast.Raise):
                return

    def _binders_beside(self, name: str, statement: ast.AST, backwards: bool) -> Iterator[ast.stmt]:
        """The statements of its block that may bind the name, nearest first."""
        if name not in self._binder_places:
            places: dict[int, list[int]] = {}
            for each in filter(self._places.__contains__, self._binders_of(name)):
                places.setdefault(id(self.block_of(each)), []).append(self.index_of(each))
            self._binder_places[name] = {key: sorted(found) for key, found in places.items()}
        block, at = self._places[statement]
        found = self._binder_places[name].get(id(block), [])
        if backwards:
            return (block[found[each]] for each in reversed(range(bisect_left(found, at))))
        return (block[found[each]] for each in range(bisect_right(found, at), len(found)))

    def _between(self, node: ast.AST) -> Iterator[ast.AST]:
        return (each for each in self.ancestors(node) if each is not self.function)

    def _binders_of(self, name: str) -> set[ast.AST]:
        if name not in self._binders:
            nodes = self.bindings.get(name, [])
            self._binders[name] = {a for node in nodes for a in (node, *self.ancestors(node))}
        return self._binders[name]

    def _rebinds(self, outer: ast.AST, binders: set[ast.AST]) -> bool:
        """Whether an enclosing node may bind the name on the way in to its parts."""
        if isinstance(outer, ast.If):
            return outer.test in binders
        if isinstance(outer, ast.With):
            return any(item in binders for item in outer.items)
        if isinstance(outer, ast.Assign | ast.AnnAssign | ast.AugAssign):
            return False
        return outer in binders


def scope_of(module: Module, function: FunctionNode) -> Scope:
    found = module.facts.get(("scope", function))
    if not isinstance(found, Scope):
        found = module.facts["scope", function] = Scope(function)
    return found


def start_of(node: ast.AST) -> tuple[int, int]:
    return (node.lineno, node.col_offset) if isinstance(node, _PLACED) else (0, 0)


def end_of(node: ast.AST) -> tuple[int, int]:
    return (node.end_lineno or 0, node.end_col_offset or 0) if isinstance(node, _PLACED) else (0, 0)


def _blocks_of(node: ast.AST) -> list[list[ast.stmt]]:
    return [block for field, block in ast.iter_fields(node) if field in _BLOCKS]


def _has_cleanup(node: ast.AST) -> bool:
    """Whether a node is a `try` or a `try*` statement."""
    return "finalbody" in node._fields


def _has_jumps(loop: ast.AST) -> bool:
    return isinstance(loop, ast.For | ast.While) and any(
        isinstance(each, ast.Break | ast.Continue) for each, _ in scope_statements(loop.body)
    )


def _name_bound_by(node: ast.AST) -> str | None:
    if isinstance(node, ast.arg):
        return node.arg
    if isinstance(node, ast.alias):
        return bound_name(node)
    if isinstance(node, (*DEFINITIONS, ast.ExceptHandler, ast.MatchAs, ast.MatchStar)):
        return node.name
    if isinstance(node, ast.MatchMapping):
        return node.rest
    return None


def always_binds(block: Iterable[ast.stmt], name: str) -> bool:
    for statement in block:
        match statement:
            case ast.Assign(targets=targets):
                names = [each for target in targets for each in items_of(target)]
                if any(isinstance(each, ast.Name) and each.id == name for each in names):
                    return True
            case ast.AnnAssign(target=ast.Name(id=bound), value=ast.expr()) if bound == name:
                return True
            case ast.If(body=body, orelse=orelse):
                if always_binds(body, name) and always_binds(orelse, name):
                    return True
    return False
