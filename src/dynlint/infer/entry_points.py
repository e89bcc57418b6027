"""Calls that ask for something to be compiled."""

from __future__ import annotations

import ast

from dynlint.core.options import Request
from dynlint.infer import calls
from dynlint.infer.domain.lattice import join, truth
from dynlint.infer.domain.values import (
    NONE,
    TRUE,
    UNKNOWN,
    Arguments,
    Dict,
    Seq,
    Tensor,
    Value,
)
from dynlint.infer.frame import Frame
from dynlint.infer.world import Compiler, Root
from dynlint.torchdb.tables import kinds, table
from dynlint.torchdb.verdicts import parse_releases

_TARGET_KEYWORDS = ("model", "mod", "f", "fn")


def call(frame: Frame, name: str, arguments: Arguments, node: ast.AST) -> Value:
    if name in kinds("higher-order"):
        return _call_operator(frame, kinds("higher-order")[name], arguments, node)
    request = _request(frame, kinds("entry-points")[name], arguments)
    if request is None or arguments.keywords.get("disable") is TRUE:
        return arguments.first if arguments.positional else UNKNOWN
    given = [*arguments.positional[:1], *(arguments.keywords.get(k) for k in _TARGET_KEYWORDS)]
    target = next((v for v in given if v and not isinstance(v, calls.PLAIN_DATA)), None)
    if target is None:
        return Compiler(request, None)
    if request.mode == "export" and (examples := _example_inputs(arguments)):
        frame.world.add_root(Root(target, request, examples))
        return UNKNOWN
    return call_compiler(frame, Compiler(request, None), Arguments([target]), node)


def _request(frame: Frame, kind: str, arguments: Arguments) -> Request | None:
    def option(name: str) -> bool | None:
        value = arguments.keywords.get(name)
        return truth(value) if value else None

    if kind in ("compile", "fullgraph"):
        whole = kind == "fullgraph" or option("fullgraph") or option("nopython")
        return Request("fullgraph" if whole else "compile", bool(option("dynamic")))
    if kind == "onnx-optional":
        by_default = parse_releases(table("semantics")["releases"]["onnx-dynamo-default"])
        if "dynamo" in arguments.keywords and not option("dynamo"):
            return None
        if not option("dynamo") and frame.world.options.releases[-1] not in by_default:
            return None
    shapes = [arguments.keywords.get(name, NONE) for name in ("dynamic_shapes", "dynamic_axes")]
    dynamic = any(value is not NONE for value in shapes)
    strict = True if kind == "strict-export" else option("strict")
    return Request("export", dynamic, strict, onnx=kind.startswith("onnx"))


def _example_inputs(arguments: Arguments) -> Arguments | None:
    """Export traces one call, so what it leaves out takes its default."""
    examples, keywords = arguments.get(1, "args"), arguments.keywords.get("kwargs", Dict({}))
    if type(examples) is Tensor:
        examples = Seq("tuple", [examples])
    if type(examples) is not Seq or type(keywords) is not Dict or len(arguments.positional) > 3:
        return None
    return Arguments([*examples.items], dict(keywords.entries), examples.rest, bool(keywords.rest))


def call_compiler(frame: Frame, compiler: Compiler, arguments: Arguments, node: ast.AST) -> Value:
    if compiler.target is None:
        frame.world.add_root(Root(arguments.first, compiler.request))
        return Compiler(compiler.request, arguments.first)
    if frame.recording:
        return calls.call(frame, compiler.target, arguments, node)
    frame.world.add_root(Root(compiler.target, compiler.request, arguments))
    return UNKNOWN


def _call_operator(frame: Frame, kind: str, arguments: Arguments, node: ast.AST) -> Value:
    tensor = Tensor(frame.origin(node))
    if kind == "flex":
        callbacks = [arguments.get(3, "score_mod")]
        passed = Arguments([tensor] * 5)
    else:
        first = 1 if kind == "cond" else 0
        keywords = ("true_fn", "false_fn") if kind == "cond" else ("cond_fn", "body_fn")
        callbacks = [arguments.get(first + i, name) for i, name in enumerate(keywords)]
        operands = arguments.get(first + 2, "operands") or Seq("tuple", ())
        is_known = type(operands) is Seq
        passed = Arguments([*getattr(operands, "items", ())], more=None if is_known else tensor)
    result: Value = tensor if kind == "flex" else UNKNOWN
    for callback in filter(None, callbacks):
        if frame.recording:
            returned = calls.call(frame, callback, passed, node)
            result = join(result, returned) if kind == "flex" else returned
        else:
            frame.world.add_root(Root(callback, Request("fullgraph"), passed))
    return result
