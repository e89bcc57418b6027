"""Calls that ask for something to be compiled."""

from __future__ import annotations

import ast

from dynlint.core.options import Request
from dynlint.infer.domain.lattice import as_scalar, truth
from dynlint.infer.domain.roots import CompileOptions, Compiler, CompileSite, Root
from dynlint.infer.domain.values import (
    FALSE,
    NONE,
    TRUE,
    UNMODELLED,
    Arguments,
    Const,
    Dict,
    External,
    Instance,
    Scalar,
    Seq,
    Tensor,
    Unknown,
    Value,
)
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.torch.compiled import misuse, program, summary
from dynlint.infer.models.torch.gradients import tracking
from dynlint.semantic.requests import requests_in
from dynlint.torchdb.tables import kinds, names, table
from dynlint.torchdb.verdicts import parse_releases

MODEL = LibraryModel()
PLAIN_DATA = (Const, Scalar, Seq, Dict)
_TARGET_KEYWORDS = ("model", "mod", "f", "fn")


@MODEL.on_any(lambda name: name in kinds("entry-points"))
def ask(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    request = _request(frame, kinds("entry-points")[callee.name], arguments)
    if request is None or arguments.keywords.get("disable") is TRUE:
        return arguments.first if arguments.positional else External("functools.update_wrapper")
    site = _site_of(frame, node)
    frame.state.budget.models += 1
    given = [*arguments.positional[:1], *(arguments.keywords.get(k) for k in _TARGET_KEYWORDS)]
    target = next((v for v in given if v and not isinstance(v, PLAIN_DATA)), None)
    compiler = Compiler(request, target, site, _options(arguments))
    if target is None:
        return compiler
    if request.mode == "export" and (examples := _example_inputs(arguments)):
        call_compiler(frame, compiler, examples, node, arguments)
        return UNMODELLED
    return offer(frame, compiler)


def _options(arguments: Arguments) -> CompileOptions:
    given = {name: value for name, value in arguments.keywords.items() if value is not NONE}
    return CompileOptions(
        given.get("backend"),
        given.get("dynamic") is FALSE,
        given.get("recompile_limit"),
        given.get("isolate_recompiles") is TRUE,
        arguments,
    )


def _site_of(frame: Frame, node: ast.AST) -> CompileSite:
    """A library that compiles on the user's word, as from a `compile` method, does it there."""
    state, user_call = frame.state, frame.state.calls.user_call
    is_asked = user_call and any(
        user_call.node is n for _, n in requests_in(user_call.module).compiles
    )
    if (
        user_call
        and is_asked
        and not state.imports.depth
        and state.resolver.is_library(frame.module.path)
    ):
        return user_call
    return CompileSite(frame.module, node)


def compile_unknown(frame: Frame, owner: Unknown, arguments: Arguments, node: ast.AST) -> Value:
    """Other things have a `compile` method too, but not with torch's options."""
    if arguments.keywords and names("compile-options").issuperset(arguments.keywords):
        ask(frame, External("torch.compile"), arguments.after(owner), node)
        return NONE
    return owner.as_role()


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
        if not option("dynamo") and frame.state.options.releases[-1] not in by_default:
            return None
    shapes = [arguments.keywords.get(name, NONE) for name in ("dynamic_shapes", "dynamic_axes")]
    dynamic = any(value is not NONE for value in shapes)
    strict = True if kind == "strict-export" else option("strict")
    return Request("export", dynamic, strict, onnx=kind.startswith("onnx"))


def _example_inputs(arguments: Arguments) -> Arguments | None:
    """Export traces one call, so what it leaves out takes its default."""
    examples, keywords = arguments.get(1, "args"), arguments.keywords.get("kwargs", NONE)
    keywords = Dict({}) if keywords is NONE else keywords
    if type(examples) is Tensor:
        examples = Seq("tuple", [examples])
    if type(examples) is not Seq or type(keywords) is not Dict or len(arguments.positional) > 3:
        return None
    return Arguments([*examples.items], dict(keywords.entries), examples.rest, bool(keywords.rest))


def offer(frame: Frame, compiler: Compiler) -> Compiler:
    (program if frame.is_concrete else summary).offer(frame, compiler)
    return compiler


def call_compiler(
    frame: Frame,
    compiler: Compiler,
    arguments: Arguments,
    node: ast.AST,
    site: Arguments | None = None,
) -> Value:
    """`site` holds the arguments of an export, which may say how its example's sizes vary."""
    if compiler.target is None:
        return offer(
            frame, Compiler(compiler.request, arguments.first, compiler.site, compiler.options)
        )
    compiler.was_called = True
    root = Root(compiler.target, compiler.request, arguments, site=compiler.site, compiler=compiler)
    half = program if frame.is_concrete else summary
    result = None if frame.is_traced else half.call(frame, root, node, site)
    return result or _call_plainly(frame, compiler.target, arguments, node)


def call_method(
    frame: Frame, wrapper: Compiler, name: str, given: Arguments, node: ast.AST
) -> Value:
    """Of those that a wrapper doesn't just hand on to its module."""
    if name in ("__call__", "forward") or wrapper.target is None:
        return call_compiler(frame, wrapper, given, node)
    if name.endswith("state_dict") and tracking.is_on(frame):
        return misuse.note_state_dict(frame, wrapper, name, given, node) or UNMODELLED
    result = frame.call(frame.attribute(wrapper.target, name, node), given, node)
    return wrapper if result is wrapper.target else result


def _call_plainly(frame: Frame, callee: Value, arguments: Arguments, node: ast.AST) -> Value:
    """Without what `Module.compile` made of it, which would lead back here."""
    if type(callee) is not Instance:
        return frame.call(callee, arguments, node)
    compiled, callee.compiled = callee.compiled, None
    try:
        return frame.call(callee, arguments, node)
    finally:
        callee.compiled = compiled


def untainted(value: Value) -> Value:
    """A number from the other side of a graph's edge is an ordinary one."""
    return Scalar(value.type) if type(value) is Scalar and as_scalar(value) else value
