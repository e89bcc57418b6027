"""Operators whose bodies become graphs of their own: `checkpoint`, `cond` and their kin."""

from __future__ import annotations

import ast

from dynlint.core.options import Request
from dynlint.infer.domain.lattice import join
from dynlint.infer.domain.roots import Root
from dynlint.infer.domain.values import (
    NONE,
    UNMODELLED,
    Arguments,
    External,
    Seq,
    Tensor,
    Value,
    items_of,
)
from dynlint.infer.eval.functions import calls
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel
from dynlint.torchdb.tables import kinds

MODEL = LibraryModel()


@MODEL.on_any(lambda name: name in kinds("callers"))
def _checkpoint(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    own = ("use_reentrant", "preserve_rng_state", "context_fn", "determinism_check", "debug")
    keywords = {k: v for k, v in arguments.keywords.items() if k not in own}
    passed = Arguments(arguments.positional[1:], keywords, arguments.more, arguments.open)
    return calls.call_without_effects(frame, arguments.first, passed, node, "checkpoint-effect")


@MODEL.on_any(lambda name: name in kinds("higher-order"))
def _call_operator(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    kind, tensor = kinds("higher-order")[callee.name], Tensor(frame.origin(node))
    if kind == "flex":
        callbacks = [arguments.get(3, "score_mod")]
        passed = Arguments([tensor] * 5)
    else:
        first = 1 if kind == "cond" else 0
        keywords = ("true_fn", "false_fn") if kind == "cond" else ("cond_fn", "body_fn")
        callbacks = [arguments.get(first + i, name) for i, name in enumerate(keywords)]
        operands = arguments.get(first + 2, "operands") or Seq("tuple", ())
        is_known = type(operands) is Seq
        passed = Arguments([*items_of(operands)], more=None if is_known else tensor)
    result: Value = tensor if kind == "flex" else UNMODELLED
    for callback in callbacks:
        if callback is None or callback is NONE:
            continue
        if frame.is_traced:
            returned = frame.call(callback, passed, node)
            result = join(result, returned) if kind == "flex" else returned
        else:
            frame.state.compilation.add_root(Root(callback, Request("fullgraph"), passed))
    return result
