"""What annotations and defaults say about a value that no caller has shown."""

from __future__ import annotations

import ast

from dynlint.infer import classes, expressions
from dynlint.infer.domain.lattice import join, join_all, one_of_many, switchable, without_none
from dynlint.infer.domain.values import (
    NONE,
    STR,
    UNKNOWN,
    Class,
    Const,
    Dict,
    External,
    OneOf,
    Origin,
    Scalar,
    Seq,
    Switch,
    Tensor,
    Trait,
    Value,
    options_of,
)
from dynlint.infer.frame import Frame
from dynlint.infer.world import World
from dynlint.semantic.module import Module
from dynlint.torchdb.tables import kinds

_MAX_QUOTED = 200


class Alias(Value):
    """A name for a type, such as `OptTensor = Optional[Tensor]`."""

    __slots__ = ("module", "node")

    def __init__(self, module: Module, node: ast.expr) -> None:
        self.module = module
        self.node = node


def is_union_alias(node: ast.expr) -> bool:
    return isinstance(node, ast.Subscript) or (
        isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr)
    )


def declared(frame: Frame, annotation: ast.expr) -> Value:
    known = frame.world.declared
    if annotation not in known:
        known[annotation] = UNKNOWN  # an alias may name itself
        origin = frame.origin(annotation, "it is annotated so")
        known[annotation] = _read(scope_of(frame.world, frame.module), annotation, origin)
    return known[annotation]


def scope_of(world: World, module: Module) -> Frame:
    """A frame at the end of a module."""
    if module.path not in world.scopes:
        world.scopes[module.path] = Frame(world, module, "eager")
        world.scopes[module.path].resolved = world.resolved[module]
    return world.scopes[module.path]


def _read(frame: Frame, node: ast.expr, origin: Origin) -> Value:
    if type(node) is ast.Constant:
        if isinstance(node.value, str) and len(node.value) < _MAX_QUOTED:
            try:
                return _read(frame, ast.parse(node.value.strip(), mode="eval").body, origin)
            except (SyntaxError, ValueError):
                return UNKNOWN
        return NONE if node.value is None else UNKNOWN
    if type(node) is ast.BinOp:
        return _union([_read(frame, side, origin) for side in (node.left, node.right)])
    head, parts = node, []
    if type(node) is ast.Subscript:
        head = node.value
        parts = node.slice.elts if type(node.slice) is ast.Tuple else [node.slice]
    if not isinstance(head, (ast.Name, ast.Attribute)):
        return UNKNOWN
    named = options_of(expressions.evaluate(frame, head))[0]
    if type(named) is External:
        return _of_external(frame, named.name, parts, origin)
    if type(named) is Class:
        return classes.declared_instance(frame.world, named, origin)
    if type(named) is Alias:
        return declared(scope_of(frame.world, named.module), named.node)
    return UNKNOWN


def _of_external(frame: Frame, name: str, parts: list[ast.expr], origin: Origin) -> Value:
    kind = kinds("annotations").get(name, "")
    if kind.endswith("tensor"):
        return Tensor(origin, kind.rpartition("-")[0])
    if kind in ("int", "float", "bool", "str"):
        return Scalar(kind)
    if kind == "array":
        return Tensor(origin, traits=Trait.NUMPY | Trait.GUESSED)
    if kind == "shape":
        return Seq("shape", (), Scalar("int", Trait.SIZE, origin))
    if kind == "object":
        return External(f"{name}()", origin)
    if not kind or not parts:
        return UNKNOWN
    if kind == "optional":
        return _union([_read(frame, parts[0], origin), NONE])
    inner = [_read(frame, part, origin) for part in parts]
    if kind == "union":
        return _union(inner)
    if kind == "first":
        return inner[0]
    if kind == "dict":
        return Dict({}, inner[0] if len(inner) == 2 else STR, inner[-1])
    if kind == "tuple" and len(inner) > 1 and getattr(parts[-1], "value", None) is not ...:
        return Seq("tuple", inner, UNKNOWN)
    return Seq("list", (), inner[0])


def _union(members: list[Value]) -> Value:
    """`int | Tensor` is no evidence of either until the code tests for one."""
    if len(members) == 2 and members[1] is NONE and type(members[0]) in (Tensor, Scalar):
        return OneOf(members)
    joined = join_all(members)
    definite = without_none(joined)
    if type(definite) is OneOf and not any(type(o) is External for o in definite.options):
        return join(UNKNOWN, NONE) if NONE in options_of(joined) else UNKNOWN
    return one_of_many(joined)


def unseen_argument(frame: Frame, parameter: ast.arg, default: Value | None) -> Value:
    """What a user may pass for a parameter. Its default makes it a switch."""
    name = parameter.arg
    said = declared(frame, parameter.annotation) if parameter.annotation else UNKNOWN
    if default is None:
        return said
    if type(default) is not Const:
        return switchable(default, name) if said is UNKNOWN else said
    switch = Switch(name, default.value)
    definite = without_none(said)
    if default.value is None:
        return OneOf((NONE, *options_of(UNKNOWN if definite is NONE else definite)), switch)
    if type(definite) is Scalar:
        return Scalar(definite.type, switch=switch)
    return switchable(default, name)
