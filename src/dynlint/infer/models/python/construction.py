"""Objects whose classes extend a class of the standard library's."""

from __future__ import annotations

import ast

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import Arguments, Class, External, Value
from dynlint.infer.eval.objects import classes
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import Frame
from dynlint.semantic.spelling import true_name
from dynlint.torchdb.recorded.cells import Cell
from dynlint.torchdb.tables import names


def construct(frame: Frame, cls: Class, given: Arguments, node: ast.AST) -> Value | None:
    """A `TypedDict` makes a plain dict. For other bases, Dynamo must know how to make one."""
    if "typing.TypedDict" in cls.externals:
        form = "optional-typed-dict" if any(map(_has_optional_keys, cls.mro)) else "typed-dict"
        support.check_form(frame, "python", form, node, "call")
        return frame.call(External("builtins.dict"), given, node)
    if frame.is_traced and (base := classes.builtin_base(cls)):
        support.check(frame, Cell("operations", f"new subclass of {base}", "touch"), node)
    return None


def _has_optional_keys(cls: Class) -> bool:
    annotations = [each.annotation for each in cls.node.body if isinstance(each, ast.AnnAssign)]
    heads = [each.value for each in annotations if isinstance(each, ast.Subscript)]
    return any(each.arg == "total" for each in cls.node.keywords) or any(
        true_name(cls.module, head) == "NotRequired" for head in heads
    )


def check_new(frame: Frame, cls: Class, node: ast.AST) -> None:
    """Of a call of the `__new__` that the class inherits."""
    base = classes.builtin_base(cls)
    if base in ("builtins.str", "builtins.int", "builtins.tuple"):
        form = "new-of-tuple" if base == "builtins.tuple" else "new-of-builtin"
        support.check_form(frame, "python", form, node, "call")
    elif base and base not in names("dict-bases") | names("list-bases"):
        frame.leave_gap(node, "call", frame.unknown(Why.FORM, node))
