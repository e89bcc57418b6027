"""Calls that ask for something to be compiled."""

from __future__ import annotations

import ast

from dynlint.core.options import Request
from dynlint.infer.domain.lattice import as_scalar, join_all, kept, truth
from dynlint.infer.domain.roots import Compiler, CompileSite, Root
from dynlint.infer.domain.values import (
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
    Trait,
    Unknown,
    Value,
    held_by,
)
from dynlint.infer.eval.objects import containers
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.torch.compiled import call_keys, recompile_limit, settings, tracing
from dynlint.infer.models.torch.shapes import seeding
from dynlint.semantic.requests import requests_in
from dynlint.torchdb.tables import kinds, names, table
from dynlint.torchdb.verdicts import parse_releases

MODEL = LibraryModel()
PLAIN_DATA = (Const, Scalar, Seq, Dict)
_TARGET_KEYWORDS = ("model", "mod", "f", "fn")
_MAX_TRACES_OF_A_SITE = 4


@MODEL.on_any(lambda name: name in kinds("entry-points"))
def ask(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    request = _request(frame, kinds("entry-points")[callee.name], arguments)
    if request is None or arguments.keywords.get("disable") is TRUE:
        return arguments.first if arguments.positional else External("functools.update_wrapper")
    site = _site_of(frame, node)
    frame.state.budget.models += 1
    given = [*arguments.positional[:1], *(arguments.keywords.get(k) for k in _TARGET_KEYWORDS)]
    target = next((v for v in given if v and not isinstance(v, PLAIN_DATA)), None)
    if target is None:
        return Compiler(request, None, site)
    compiler = Compiler(request, target, site)
    if request.mode == "export" and (examples := _example_inputs(arguments)):
        if frame.is_concrete:
            examples = seeding.as_declared(frame, target, examples, arguments)
        call_compiler(frame, compiler, examples, node)
        return UNMODELLED
    return offer(frame, compiler)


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
    """It is traced with unknown arguments, unless a concrete run sees it called."""
    state = frame.state
    assert compiler.target
    if not frame.is_concrete:
        state.compilation.add_root(Root(compiler.target, compiler.request, site=compiler.site))
    elif not state.imports.depth or compiler.site.module.path == state.home:
        state.compilation.compilers.append(compiler)
    return compiler


def call_compiler(frame: Frame, compiler: Compiler, arguments: Arguments, node: ast.AST) -> Value:
    if compiler.target is None:
        return offer(frame, Compiler(compiler.request, arguments.first, compiler.site))
    root = Root(compiler.target, compiler.request, arguments, site=compiler.site)
    if not frame.is_concrete and not frame.is_traced:
        frame.state.compilation.add_root(root)
        return UNMODELLED
    compiler.was_called = True
    if frame.is_traced or frame.state.by_default or is_switched_off(frame, compiler):
        return _call_plainly(frame, compiler.target, arguments, node)
    return run(frame, root)


def _call_plainly(frame: Frame, callee: Value, arguments: Arguments, node: ast.AST) -> Value:
    """Without what `Module.compile` made of it, which would lead back here."""
    if type(callee) is not Instance:
        return frame.call(callee, arguments, node)
    compiled, callee.compiled = callee.compiled, None
    try:
        return frame.call(callee, arguments, node)
    finally:
        callee.compiled = compiled


def is_switched_off(frame: Frame, compiler: Compiler) -> bool:
    is_off = compiler.request.mode != "export" and settings.is_switched_off(frame)
    if is_off:
        frame.state.compilation.switched_off.add(compiler.site)
    return is_off


def run(frame: Frame, root: Root) -> Value:
    """Traces it in the state that the program is in. Many like blocks tell no more than a few."""
    state = frame.state
    kind = (root.site, call_keys.of_call(root))
    state.memo.variants[kind] += 1
    per_block = recompile_limit.note_block(frame, root)
    is_wanted = state.memo.variants[kind] <= _MAX_TRACES_OF_A_SITE or per_block
    if not is_wanted:
        state.budget.repeats += 1
        return containers.copy_of(state.compilation.results.get(kind, UNMODELLED))
    state.budget.repeats = 0
    state.budget.models += 1
    _keep_globals(frame)
    state.compilation.per_block = per_block
    traces = list(tracing.trace(frame, root))
    state.compilation.per_block = frozenset()
    state.compilation.traces += traces
    state.compilation.results[kind] = join_all(untainted(each.entry.result) for each in traces)
    return state.compilation.results[kind]


def _keep_globals(frame: Frame) -> None:
    """A script's variables outlive a compiled call. Other tensors and lists may be its inputs."""
    variables = (
        frame.state.imports.resolved[frame.state.imports.script]
        if frame.state.imports.script
        else {}
    )
    for name, value in variables.items():
        is_empty = type(value) is Seq and not held_by(value)
        if is_empty or (type(value) is Tensor and value.traits & Trait.CONSTANT):
            variables[name] = kept(value)


def untainted(value: Value) -> Value:
    """A number from the other side of a graph's edge is an ordinary one."""
    return Scalar(value.type) if type(value) is Scalar and as_scalar(value) else value
