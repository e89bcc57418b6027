"""Work that can be skipped, put off or shared without changing what is found."""

from __future__ import annotations

import ast
import re
from functools import cache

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
from dynlint.infer.frame import Frame
from dynlint.torchdb.tables import names, table

_CHANGES_AN_OBJECT = re.compile(
    r"\bself\.\w+ *(:[^=\n]+)?= *[^=]|\.append\("
    r"|register_|add_module|setattr|compile|export|__init__"
)
_ACTS_AT_ONCE = re.compile(
    r"\.register_(buffer|parameter|module|\w*hook)\(|\.add_module\(|\.__init__\("
    r"|(?<!re\.)\bcompile\(|export\("
)
_BUILDS = re.compile(rf"{_ACTS_AT_ONCE.pattern}|\bnn\.[A-Z]\w*\(|\n +def ")
_LONG_FUNCTION = 25
MAX_EAGER_DEPTH = 4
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


def _function_of(callee: Value) -> Function | None:
    function = callee.function if type(callee) is Partial else callee
    return function if type(function) is Function else None


def _mentions(function: Function, pattern: re.Pattern[str]) -> bool:
    key, module = (pattern.pattern, function.node), function.module
    if key not in module.facts:
        module.facts[key] = pattern.search(module.text_of(function.node)) is not None
    return module.facts[key] is True


def is_too_far(frame: Frame, function: Function, is_constructor: bool) -> bool:
    """Code that isn't compiled is followed only to learn values: not deep, nor through loaders."""
    if frame.depth >= MAX_EAGER_DEPTH:
        return function.module is not frame.module or not is_constructor
    is_foreign = function.module.path != frame.world.home
    body = function.node.body
    if is_constructor or not is_foreign or not isinstance(body, list):
        return False
    first = body[1] if len(body) > 1 and isinstance(body[0], ast.Expr) else body[0]
    is_long = (function.node.end_lineno or 0) - first.lineno > _LONG_FUNCTION
    return is_long and not _mentions(function, _BUILDS)


def is_pointless(frame: Frame, callee: Value, use: str) -> bool:
    """Whether an uncompiled call, used as a "statement" or a "test", can teach nothing."""
    function = _function_of(callee)
    if function is None:
        return False
    if use == "statement":
        is_near = function.module.path == frame.world.home
        return not _mentions(function, _CHANGES_AN_OBJECT if is_near else _ACTS_AT_ONCE)
    body = function.node.body
    return use == "test" and isinstance(body, list) and len(body) > _PREDICATE_STATEMENTS


@cache
def plain_layers() -> frozenset[str]:
    """Layers whose constructor arguments say nothing about what they return."""
    layers = table("returns")["torch.nn"].values()
    listed = frozenset(f"torch.nn.{name}" for kind in layers for name in kind.split())
    return listed - names("reads-settings")


def only_complains(branch: ast.If) -> bool:
    """Whether an `if` does no more than raise or log, which is all one in uncompiled code."""
    return not branch.orelse and all(map(_is_complaint, branch.body))


def _is_complaint(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("logger" | "logging" | "warnings")))):
            return True
        case ast.If():
            return only_complains(statement)
    return type(statement) is ast.Raise


def can_wait(callee: Value) -> bool:
    function = _function_of(callee)
    return function is not None and not _mentions(function, _ACTS_AT_ONCE)


def are_plain_settings(arguments: Arguments) -> bool:
    """Whether a module built with these behaves as one built with whatever a user may pass."""
    return all(map(_is_setting, (*arguments.positional, *arguments.keywords.values())))


def _is_setting(value: Value) -> bool:
    for option in options_of(value):
        if type(option) is Const:
            is_plain = option is NONE or type(option.value) in (int, float)
        elif type(option) is Instance:
            is_plain = not option.exact and not option.is_module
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
