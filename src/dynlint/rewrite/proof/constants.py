"""Finds expressions that give the same result on every call: on literals and settings alone."""

from __future__ import annotations

import ast

from dynlint.infer.domain.values import (
    NONE,
    Const,
    Dict,
    Instance,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    options_of,
)
from dynlint.rewrite.kit.changes import changes_of
from dynlint.rewrite.kit.code import Code
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.proof import library
from dynlint.rewrite.proof import operations as ops
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.numbers import reads_after

_STRUCTURE = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.BoolOp, ast.IfExp, ast.Subscript)
_DISPLAYS = (ast.Tuple, ast.List, ast.Dict, ast.Slice)
_MOST_STEPS = 6


class Inputs:
    """What a constant expression reads."""

    def __init__(self, site: Site) -> None:
        self.site = site
        self.settings: dict[str, None] = {}
        """Attributes of `self`."""
        self.variables: dict[str, None] = {}
        """Globals that hold data."""
        self.names: set[str] = set()
        """Every global and builtin."""
        self.texts: list[ast.AST] = []
        """Values of unknown type that it takes for strings."""
        self.swaps: dict[ast.AST, Code] = {}
        """Locals, written out."""

    def take(self, node: ast.AST, steps: int = _MOST_STEPS) -> bool:
        """Whether the expression is constant."""
        site = self.site
        for value in options_of(site.value(node)):
            if isinstance(value, Tensor) and not value.traits & Trait.NUMPY:
                return False
            if isinstance(value, Instance) and value.is_module:
                return False
        match node:
            case ast.Constant():
                return True
            case ast.Name():
                return self._take_name(node, steps)
            case ast.Attribute(value=owner, attr=name) if site.is_self(owner):
                self.settings[name] = None
                return NONE not in options_of(site.value(node)) and self._stays(f".{name}")
            case ast.Attribute(value=owner, attr=name):
                return not site.module.stores_of(name).exist and self.take(owner, steps)
            case ast.Call(func=function, args=given, keywords=keywords):
                parts = [function, *given, *(keyword.value for keyword in keywords)]
                is_plain = all(keyword.arg not in (None, "out") for keyword in keywords)
                return is_plain and self._repeats(node) and all(self.take(p, steps) for p in parts)
        inner = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
        return isinstance(node, _STRUCTURE + _DISPLAYS) and all(self.take(p, steps) for p in inner)

    def _repeats(self, node: ast.Call) -> bool:
        if name := self.site.callee(node):
            return library.is_among(name, library.REPEATABLE)
        if not isinstance(node.func, ast.Attribute):
            return False
        method, owner = node.func.attr, node.func.value
        if method in library.TEXT_METHODS and isinstance(self.site.value(owner), Unknown):
            is_literal = all(isinstance(each, ast.Constant) for each in node.args)
            self.texts += [] if self._is_data(owner) else [owner]
            return is_literal
        return method in library.REPEATABLE_METHODS and self._is_data(owner)

    def _is_data(self, node: ast.AST) -> bool:
        """Whether it is a string, a number, a container or an array, whose methods only compute."""
        site = self.site
        if isinstance(node, ast.Name) and (given := site.scope.definition(node)):
            return self._is_data(given)
        if isinstance(node, ast.Call):
            return self._repeats(node) and getattr(node.func, "attr", "") != "get"
        if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Call):
            return self._is_data(node.value)
        kinds = options_of(site.value(node))
        is_plain = all(isinstance(each, Const | Scalar | Seq | Dict | Tensor) for each in kinds)
        return is_plain or is_exact_number(site, node)

    def _take_name(self, read: ast.Name, steps: int) -> bool:
        site, name = self.site, read.id
        if name in site.scope.bindings:
            given = site.scope.definition(read)
            if not (given and steps and self.take(given, steps - 1)):
                return False
            self.swaps[read] = site.code(given, self.swaps)
            return is_immutable(site, given) or is_only_read(site, given)
        self.names.add(name)
        if meaning := site.meaning(read):
            package = meaning.partition(".")[0]
            return any(each.partition(".")[0] == package for each in library.REPEATABLE)
        bindings = site.module.bindings.of(name)
        self.variables[name] = None
        return (
            len(bindings) == 1
            and isinstance(bindings[0].statement, ast.Assign | ast.AnnAssign)
            and not (bindings[0].conditional or site.is_captured(name))
            and self._stays(name)
        )

    def _stays(self, name: str) -> bool:
        """Whether nothing in the file rebinds a global or ".attribute", or changes it in place."""
        module, word = self.site.module, name.removeprefix(".")
        is_rebound = (
            name in module.rebound_globals if word == name else module.stores_of(word).exist
        )
        return not is_rebound and not changes_of(module, word).in_place


def is_exact_number(site: Site, node: ast.AST) -> bool:
    return getattr(site.value(node), "name", "") in ("fractions.Fraction()", "decimal.Decimal()")


def is_array(site: Site, node: ast.AST) -> bool:
    """Whether it is certainly a numpy array or scalar, which has a `copy` method."""
    match node:
        case ast.Name() if given := site.scope.definition(node):
            return is_array(site, given)
        case ast.BinOp(left=left, right=right):
            return is_array(site, left) or is_array(site, right)
        case ast.Subscript(value=whole) | ast.UnaryOp(op=ast.USub(), operand=whole):
            return is_array(site, whole)
        case ast.Call(keywords=keywords) if name := site.callee(node):
            is_tuple = any(each.arg in library.ASK_FOR_TUPLES for each in keywords)
            return name in library.GIVE_ARRAYS and not is_tuple
        case ast.Call(func=ast.Attribute(value=owner, attr=method)):
            return method in library.ARRAY_METHODS and is_array(site, owner)
    return False


def is_immutable(site: Site, node: ast.AST) -> bool:
    value = site.value(node)
    if isinstance(value, Tensor):
        return False
    if site.number_type(node) or is_exact_number(site, node):
        return True
    match node:
        case ast.Constant() | ast.Compare(ops=[ast.Is() | ast.IsNot() | ast.In() | ast.NotIn()]):
            return True
        case ast.BinOp(left=left, right=right):
            return is_immutable(site, left) and is_immutable(site, right)
        case ast.Subscript(value=whole):
            return is_immutable(site, whole)
        case ast.Call(func=function):
            if name := site.callee(node):
                return library.is_among(name, library.GIVE_IMMUTABLES)
            return getattr(function, "attr", "") in library.METHODS_GIVING_IMMUTABLES
    return False


def is_only_read(site: Site, node: ast.AST, steps: int = _MOST_STEPS) -> bool:
    """Whether the function neither changes a value nor lets it out, so that calls may share it."""
    if not steps:
        return False
    if (reads := reads_after(site, node)) is not None:
        return all(
            isinstance(read.ctx, ast.Load) and is_only_read(site, read, steps - 1) for read in reads
        )
    match parent := site.parent(node):
        case ast.BinOp() | ast.UnaryOp() | ast.Compare() | ast.Slice() | ast.FormattedValue():
            return True
        case ast.If(test=test) | ast.IfExp(test=test):
            return test is node
        case ast.Subscript(value=whole, ctx=ast.Load()):
            return whole is not node or is_only_read(site, parent, steps - 1)
        case ast.Attribute(attr="get"):
            return is_only_read(site, site.parent(parent), steps - 1)
        case ast.keyword() | ast.Tuple():
            parent = site.parent(parent)
    if library.is_among(site.callee(parent), library.GIVE_IMMUTABLES):
        return True
    name, given, _ = operation(site, parent)
    is_size = name in ("view", "reshape", "pad") and given[0] is not node
    return is_size or name in ops.NEW
