"""Work that a summary run skips, puts off or shares. Only syntax trees decide which."""

from __future__ import annotations

import ast
from typing import NamedTuple, cast

from dynlint.infer.domain.lattice import as_scalar
from dynlint.infer.domain.values import (
    NONE,
    TRUE,
    Arguments,
    Const,
    Dict,
    Function,
    Instance,
    Partial,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    options_of,
    tensor_in,
)
from dynlint.infer.eval.state.frame import MAX_EAGER_DEPTH, Frame, Wanted
from dynlint.semantic.spelling import imports_in, spelled
from dynlint.semantic.syntax import DEFINITIONS, is_docstring
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb.tables import names

_LONG_FUNCTION = 14
_PREDICATE_STATEMENTS = 3
_UNREMARKABLE = Trait.GUESSED | Trait.INPUT | Trait.STATE | Trait.PARAMETER | Trait.BUFFER


class Deferred(Value):
    """A call in a constructor, made only if compiled code reads the attribute that it sets."""

    __slots__ = ("arguments", "callee", "frame", "node")

    def __init__(self, frame: Frame, callee: Value, arguments: Arguments, node: ast.AST) -> None:
        self.frame = frame
        self.callee = callee
        self.arguments = arguments
        self.node = node


class _Effects(NamedTuple):
    statements: int
    acts_at_once: bool
    """It registers or compiles something, so it matters even if its result doesn't."""
    changes_an_object: bool
    builds: bool
    """It makes a layer or a function."""


def _effects(function: Function) -> _Effects:
    key, module = ("effects", function.node), function.module
    if key not in module.facts:
        nodes = walk(function.node)[1:]
        local = imports_in(nodes)
        called = {spelled(module, node.func, local) for node in nodes if type(node) is ast.Call}
        words = {name.rpartition(".")[2] for name in called - {"re.compile"}}
        acts = not words.isdisjoint(names("acts-at-once"))
        stores = any(type(n) is ast.Attribute and type(n.ctx) is ast.Store for n in nodes)
        layers = [name for name in called if name.startswith(tuple(names("layer-namespaces")))]
        module.facts[key] = _Effects(
            sum(isinstance(node, ast.stmt) and not is_docstring(node) for node in nodes),
            acts,
            acts or stores or not words.isdisjoint(("append", "setattr")),
            acts
            or any(name.rpartition(".")[2][:1].isupper() for name in layers)
            or any(isinstance(node, DEFINITIONS) for node in nodes),
        )
    return cast("_Effects", module.facts[key])


def _function_of(callee: Value) -> Function | None:
    function = callee.function if type(callee) is Partial else callee
    return function if type(function) is Function else None


def is_too_far(frame: Frame, function: Function, is_constructor: bool) -> bool:
    """Code that isn't compiled is followed only to learn values: not deep, nor through loaders."""
    if frame.depth >= MAX_EAGER_DEPTH:
        return function.module is not frame.module or not is_constructor
    if function.owner or function.closure or function.module.path == frame.state.home:
        return False
    effects = _effects(function)
    return effects.statements > _LONG_FUNCTION and not effects.builds


def is_pointless(frame: Frame, callee: Value, use: Wanted) -> bool:
    """Whether an uncompiled call, used as a "statement" or a "test", can teach nothing."""
    function = _function_of(callee)
    if function is None:
        return False
    if use == "statement":
        effects, is_near = _effects(function), function.module.path == frame.state.home
        return not (effects.changes_an_object if is_near else effects.acts_at_once)
    body = function.node.body
    if use != "test" or not isinstance(body, list):
        return False
    return len(body) - is_docstring(body[0]) > _PREDICATE_STATEMENTS


def only_complains(branch: ast.If) -> bool:
    """Whether an `if` does no more than raise or log, which is all one in uncompiled code."""
    return not branch.orelse and all(map(_is_complaint, branch.body))


def _is_complaint(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(), method))):
            return method.removesuffix("_once") in names("log-methods")
        case ast.If():
            return only_complains(statement)
    return type(statement) is ast.Raise


def can_wait(callee: Value) -> bool:
    function = _function_of(callee)
    return function is not None and not _effects(function).acts_at_once


def are_plain_settings(arguments: Arguments) -> bool:
    """Whether a module built with these behaves as one built with whatever a user may pass."""
    return all(map(_is_setting, (*arguments.positional, *arguments.keywords.values())))


def _is_setting(value: Value) -> bool:
    for option in options_of(value):
        if type(option) is Const:
            is_plain = option is NONE or type(option.value) in (int, float)
        elif type(option) is Instance:
            is_plain = not option.is_exact_class and not option.is_module
        elif type(option) is Seq:
            is_plain = all(map(_is_setting, option.items)) and _is_setting(option.rest or NONE)
        else:
            is_plain = type(option) in (Unknown, Scalar)
        if not is_plain:
            return False
    return True


def covers(general: Value, given: Value) -> bool:
    """Whether a run with `general` finds all that a run with `given` would."""
    if general is given:
        return True
    known = options_of(general)
    for option in options_of(given):
        if type(option) is Tensor:
            tensor = tensor_in(general)
            is_covered = (
                tensor is not None
                and option.dtype in ("", "float", tensor.dtype)
                and option.rank != 0
                and not option.traits & ~_UNREMARKABLE
            )
        elif type(option) is Scalar:
            is_covered = not option.traits
        elif type(option) is Dict:
            is_covered = type(general) is Dict
        elif type(option) is Seq:
            whole = next((each for each in known if type(each) is Seq), None)
            parts = [*option.items, *filter(None, [option.rest])]
            is_covered = whole is not None and all(
                covers((whole.items or (whole.rest or NONE,))[0], part) for part in parts
            )
        elif type(option) is Instance:
            is_covered = not option.is_module and any(type(each) is Instance for each in known)
        else:
            is_covered = type(option) is Unknown or (
                option is not TRUE and (option is NONE or as_scalar(option) is not None)
            )
        if not is_covered:
            return False
    return True
