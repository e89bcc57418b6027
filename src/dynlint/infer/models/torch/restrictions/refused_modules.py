"""Modules that Dynamo refuses as soon as it meets them, even if they are never called."""

from __future__ import annotations

import ast

from dynlint.infer.domain.values import Arguments, Class, Function, Instance, Method, Value
from dynlint.infer.eval.objects import members
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import note
from dynlint.source.syntax.nodes import children, walk
from dynlint.torchdb.tables import names


def check_read(frame: Frame, module: Instance, found: Value, node: ast.AST) -> None:
    if module.external in names("recurrent-layers"):
        if type(found) is not Method:  # whose call is noted
            note(frame, f"{module.external}().attribute", Arguments(), node, module)
    elif module.cls and _skips_base_constructor(frame, module.cls):
        support.leave_unrecorded(frame, node, "get-attribute")


def _skips_base_constructor(frame: Frame, cls: Class) -> bool:
    constructor = members.member(frame, cls.mro, "__init__")
    # A function that no class defines is a decorator's wrapper, which calls the real constructor.
    if type(constructor) is not Function or constructor.owner is None:
        return False
    # Lazily, since the call is nearly always the first statement.
    nodes = (each for part in children(constructor.node) for each in walk(part))
    return not any(type(each) is ast.Attribute and each.attr == "__init__" for each in nodes)
