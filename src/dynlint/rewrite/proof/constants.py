"""Finds expressions that give the same result on every call: on literals and settings alone."""

from __future__ import annotations

import ast

from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.kit.changes import changes_of
from dynlint.rewrite.kit.code import Code
from dynlint.rewrite.kit.facts import (
    NONE,
    Const,
    Dict,
    External,
    Instance,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    options_of,
)
from dynlint.rewrite.kit.syntax import attribute_of
from dynlint.rewrite.proof import library
from dynlint.rewrite.proof.calls import operation
from dynlint.rewrite.proof.numbers import reads_after
from dynlint.source.syntax.nodes import children, walk
from dynlint.torchdb import operators as ops

_STRUCTURE = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.BoolOp, ast.IfExp, ast.Subscript)
_DISPLAYS = (ast.Tuple, ast.List, ast.Dict, ast.Slice)
_MOST_STEPS = 6


class Inputs:
    """What a constant expression reads."""

    def __init__(self, context: Context) -> None:
        self.context = context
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
        self.reads_environment = False
        """Whether the value may differ between machines, and so raise on some."""

    def take(self, node: ast.AST, steps: int = _MOST_STEPS) -> bool:
        """Whether the expression is constant."""
        context = self.context
        for value in options_of(context.value(node)):
            if isinstance(value, Tensor) and not value.traits & Trait.NUMPY:
                return False
            if isinstance(value, Instance) and value.is_module:
                return False
        match node:
            case ast.Constant():
                return True
            case ast.Name():
                return self._take_name(node, steps)
            case ast.Attribute(value=owner, attr=name) if context.is_self(owner):
                self.settings[name] = None
                return NONE not in options_of(context.value(node)) and self._stays(f".{name}")
            case ast.Attribute(value=owner, attr=name):
                return not context.module.stores_of(name).exist and self.take(owner, steps)
            case ast.Call(func=function, args=given, keywords=keywords):
                parts = [function, *given, *(keyword.value for keyword in keywords)]
                is_plain = all(keyword.arg not in (None, "out") for keyword in keywords)
                return is_plain and self._repeats(node) and all(self.take(p, steps) for p in parts)
        inner = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
        return isinstance(node, _STRUCTURE + _DISPLAYS) and all(self.take(p, steps) for p in inner)

    def _repeats(self, node: ast.Call) -> bool:
        if name := self.context.callee(node):
            self.reads_environment |= library.is_among(name, library.READ_ENVIRONMENT)
            return library.is_among(name, library.REPEATABLE)
        if not isinstance(node.func, ast.Attribute):
            return False
        method, owner = node.func.attr, node.func.value
        if method in library.TEXT_METHODS and isinstance(self.context.value(owner), Unknown):
            is_literal = all(isinstance(each, ast.Constant) for each in node.args)
            self.texts += [] if self._is_data(owner) else [owner]
            return is_literal
        return method in library.REPEATABLE_METHODS and self._is_data(owner)

    def _is_data(self, node: ast.AST) -> bool:
        """Whether a value is plain data or an array, whose methods only compute."""
        context = self.context
        if isinstance(node, ast.Name) and (given := context.scope.definition(node)):
            return self._is_data(given)
        if isinstance(node, ast.Call):
            return self._repeats(node) and attribute_of(node.func) != "get"
        if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Call):
            return self._is_data(node.value)
        kinds = options_of(context.value(node))
        is_plain = all(isinstance(each, Const | Scalar | Seq | Dict | Tensor) for each in kinds)
        return is_plain or is_exact_number(context, node)

    def _take_name(self, read: ast.Name, steps: int) -> bool:
        context, name = self.context, read.id
        if name in context.scope.bindings:
            given = context.scope.definition(read)
            if not (given and steps and self.take(given, steps - 1)):
                return False
            self.swaps[read] = context.code(given, self.swaps)
            return is_immutable(context, given) or is_only_read(context, given)
        self.names.add(name)
        if meaning := context.meaning(read):
            package = meaning.partition(".")[0]
            return any(each.partition(".")[0] == package for each in library.REPEATABLE)
        bindings = context.module.bindings.of(name)
        self.variables[name] = None
        for statement, _ in bindings:
            calls = [each for each in walk(statement) if isinstance(each, ast.Call | ast.Subscript)]
            meanings = {context.callee(each) for each in calls}
            self.reads_environment |= not all(
                library.is_among(each, library.REPEATABLE) for each in meanings
            )
        return (
            len(bindings) == 1
            and isinstance(bindings[0].statement, ast.Assign | ast.AnnAssign)
            and not (bindings[0].conditional or context.is_captured(name))
            and self._stays(name)
        )

    def _stays(self, name: str) -> bool:
        """Whether nothing in the file rebinds a global or ".attribute", or changes it in place."""
        module, word = self.context.module, name.removeprefix(".")
        is_rebound = (
            name in module.rebound_globals if word == name else module.stores_of(word).exist
        )
        return not is_rebound and not changes_of(module, word).in_place


def is_exact_number(context: Context, node: ast.AST) -> bool:
    value = context.value(node)
    return isinstance(value, External) and value.name in (
        "fractions.Fraction()",
        "decimal.Decimal()",
    )


def is_array(context: Context, node: ast.AST) -> bool:
    """Whether an expression is certainly a numpy array or scalar, which has a `copy` method."""
    match node:
        case ast.Name() if given := context.scope.definition(node):
            return is_array(context, given)
        case ast.BinOp(left=left, right=right):
            return is_array(context, left) or is_array(context, right)
        case ast.Subscript(value=whole) | ast.UnaryOp(op=ast.USub(), operand=whole):
            return is_array(context, whole)
        case ast.Call(keywords=keywords) if name := context.callee(node):
            is_tuple = any(each.arg in library.ASK_FOR_TUPLES for each in keywords)
            return name in library.GIVE_ARRAYS and not is_tuple
        case ast.Call(func=ast.Attribute(value=owner, attr=method)):
            return method in library.ARRAY_METHODS and is_array(context, owner)
    return False


def is_immutable(context: Context, node: ast.AST) -> bool:
    value = context.value(node)
    if isinstance(value, Tensor):
        return False
    if context.number_type(node) or is_exact_number(context, node):
        return True
    match node:
        case ast.Constant() | ast.Compare(ops=[ast.Is() | ast.IsNot() | ast.In() | ast.NotIn()]):
            return True
        case ast.BinOp(left=left, right=right):
            return is_immutable(context, left) and is_immutable(context, right)
        case ast.Subscript(value=whole):
            return is_immutable(context, whole)
        case ast.Call(func=function):
            if name := context.callee(node):
                return library.is_among(name, library.GIVE_IMMUTABLES)
            return attribute_of(function) in library.METHODS_GIVING_IMMUTABLES
    return False


def is_only_read(context: Context, node: ast.AST, steps: int = _MOST_STEPS) -> bool:
    """Whether the function neither changes a value nor lets it out, so that calls may share it."""
    if not steps:
        return False
    if (reads := reads_after(context, node)) is not None:
        return all(
            isinstance(read.ctx, ast.Load) and is_only_read(context, read, steps - 1)
            for read in reads
        )
    match parent := context.parent(node):
        case ast.BinOp() | ast.UnaryOp() | ast.Compare() | ast.Slice() | ast.FormattedValue():
            return True
        case ast.If(test=test) | ast.IfExp(test=test):
            return test is node
        case ast.Subscript(value=whole, ctx=ast.Load()):
            return whole is not node or is_only_read(context, parent, steps - 1)
        case ast.Attribute(attr="get"):
            return is_only_read(context, context.parent(parent), steps - 1)
        case ast.keyword() | ast.Tuple():
            parent = context.parent(parent)
    if library.is_among(context.callee(parent), library.GIVE_IMMUTABLES):
        return True
    name, given, _ = operation(context, parent)
    is_size = name in ("view", "reshape", "pad") and given[0] is not node
    return is_size or name in ops.NEW


def can_be_pickled(context: Context, node: ast.AST) -> bool:
    """Whether a constant may be kept on a model that is pickled or deep-copied."""
    if isinstance(node, ast.Name):
        given = context.scope.definition(node)
        return given is None or can_be_pickled(context, given)
    if isinstance(node, ast.Call):
        return not library.is_among(context.callee(node), library.GIVE_HANDLES) and (
            context.callee(node) not in library.KEEP_THEIR_ITEMS
            or all(can_be_pickled(context, each) for each in node.args)
        )
    return isinstance(node, ast.Compare) or all(can_be_pickled(context, n) for n in children(node))
