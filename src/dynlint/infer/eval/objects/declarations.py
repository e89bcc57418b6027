"""What annotations and defaults say about a value that no caller has shown."""

from __future__ import annotations

import ast

from dynlint.infer.domain.lattice import join, join_all, one_of_many, switchable, without_none
from dynlint.infer.domain.reasons import Reason, Why
from dynlint.infer.domain.values import (
    NONE,
    STR,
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
    Unknown,
    Value,
    options_of,
    tensor_in,
)
from dynlint.infer.eval.objects import classes
from dynlint.infer.eval.state.frame import Frame
from dynlint.semantic.module import Module
from dynlint.semantic.syntax import literal_of
from dynlint.torchdb.tables import kinds

SAYS_NOTHING = Unknown(Why.ELEMENT)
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
    known = frame.state.memo.declared
    if annotation not in known or isinstance(known[annotation], (Seq, Dict)):
        known[annotation] = SAYS_NOTHING  # an alias may name itself
        origin = frame.origin(annotation, "it is annotated so")
        known[annotation] = _read(frame.scope_of(frame.module), annotation, origin)
    return known[annotation]


def declared_for(frame: Frame, parameter: ast.arg, annotation: ast.expr) -> Value:
    """What a parameter's annotation says. A `torch.Size` is often annotated as a tensor."""
    said = declared(frame, annotation)
    is_doubtful = parameter.arg.rpartition("_")[2] == "shape" and tensor_in(said)
    return SAYS_NOTHING if is_doubtful else said


def _read(frame: Frame, node: ast.expr, origin: Origin) -> Value:
    if type(node) is ast.Constant:
        if isinstance(node.value, str) and len(node.value) < _MAX_QUOTED:
            try:
                return _read(frame, ast.parse(node.value.strip(), mode="eval").body, origin)
            except (SyntaxError, ValueError):
                return SAYS_NOTHING
        return NONE if node.value is None else SAYS_NOTHING
    if type(node) is ast.BinOp:
        return _union([_read(frame, side, origin) for side in (node.left, node.right)])
    head, parts = node, []
    if type(node) is ast.Subscript:
        head = node.value
        parts = node.slice.elts if type(node.slice) is ast.Tuple else [node.slice]
    if not isinstance(head, (ast.Name, ast.Attribute)):
        return SAYS_NOTHING
    named = options_of(frame.evaluate(head))[0]
    if type(named) is External:
        return _of_external(frame, named.name, parts, origin)
    if type(named) is Class and not classes.is_enum(named):
        instance = classes.default_instance(frame, named, is_exact_class=False)
        return Tensor(origin) if type(instance) is Tensor else instance
    if type(named) is Alias:
        return declared(frame.scope_of(named.module), named.node)
    return SAYS_NOTHING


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
        return SAYS_NOTHING
    if kind == "optional":
        return _union([_read(frame, parts[0], origin), NONE])
    inner = [_read(frame, part, origin) for part in parts]
    if kind == "union":
        return _union(inner)
    if kind == "first":
        return inner[0]
    if kind == "dict":
        return Dict({}, inner[0] if len(inner) == 2 else STR, inner[-1])
    if kind == "tuple" and len(inner) > 1 and literal_of(parts[-1]) is not ...:
        return Seq("tuple", inner, SAYS_NOTHING)
    return Seq("list", (), inner[0])


def _union(members: list[Value]) -> Value:
    """`int | Tensor` is no evidence of either until the code tests for one."""
    if len(members) == 2 and members[1] is NONE and type(members[0]) in (Tensor, Scalar):
        return OneOf(members)
    joined = join_all(members)
    definite = without_none(joined)
    if type(definite) is OneOf and not any(type(o) is External for o in definite.options):
        return join(SAYS_NOTHING, NONE) if NONE in options_of(joined) else SAYS_NOTHING
    return one_of_many(joined)


def filled(said: Value, unknown: Unknown) -> Value:
    """What an annotation says, with `unknown` wherever it says nothing."""
    if type(said) is Unknown:
        return unknown
    if type(said) is OneOf:
        return OneOf([filled(option, unknown) for option in said.options], said.switch)
    if type(said) is Seq and not said.live:
        inner = unknown.as_role()
        items = [filled(item, inner) for item in said.items]
        return Seq(said.kind, items, said.rest and filled(said.rest, inner), said.stored)
    if type(said) is Dict and said.rest and not said.live:
        return Dict(said.entries, said.keys, filled(said.rest, unknown.as_role()))
    return said


def unseen_argument(frame: Frame, parameter: ast.arg, default: Value | None, why: Reason) -> Value:
    """What a user may pass for a parameter. Its default makes it a switch."""
    name = parameter.arg
    said: Value = Unknown(why, frame.origin(parameter), name)
    assert type(said) is Unknown
    if parameter.annotation:
        said = filled(declared_for(frame, parameter, parameter.annotation), said)
    if default is None:
        return said
    if type(default) is not Const:
        return switchable(default, name) if type(said) is Unknown else said
    switch = Switch(name, default.value)
    definite = without_none(said)
    if default.value is None:
        given = Unknown(why, frame.origin(parameter), name) if definite is NONE else definite
        return OneOf((NONE, *options_of(given)), switch)
    if type(definite) is Scalar:
        return Scalar(definite.type, switch=switch)
    return switchable(default, name)
