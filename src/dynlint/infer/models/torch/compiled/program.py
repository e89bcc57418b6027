"""Compiled code in a concrete run, which traces each call as the program comes to it."""

from __future__ import annotations

import ast

from dynlint.infer.domain.roots import Compiler, Root
from dynlint.infer.domain.values import UNMODELLED, Arguments, Value
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.compiled import (
    backends,
    concrete,
    misuse,
    settings,
    tracing,
    variables,
)
from dynlint.infer.models.torch.compiled.cache import calls, symbols
from dynlint.infer.models.torch.shapes import seeding

_MAX_EXPORTS_OF_A_SITE = 24


def offer(frame: Frame, compiler: Compiler) -> None:
    """If the program isn't seen to call it, it is traced at the end with unknown arguments."""
    state = frame.state
    variables.note_use(frame, settings.environment(frame))
    if frame.is_traced:  # each trace of this code would offer another
        state.memo.variants[Compiler, compiler.site] += 1
        if state.memo.variants[Compiler, compiler.site] > 1:
            return
    if not state.imports.depth or compiler.site.module.path == state.home:
        state.compilation.compilers.append(compiler)
        misuse.watch(frame, compiler)
        if compiler.target and compiler.options.given and compiler.request.mode != "export":
            root = Root(compiler.target, compiler.request, site=compiler.site, compiler=compiler)
            backends.check_arguments(frame, root, compiler.options.given)


def call(frame: Frame, root: Root, node: ast.AST, site: Arguments | None) -> Value | None:
    """`site` holds the arguments of an export. None says that the call runs uncompiled."""
    if frame.state.by_default or (root.compiler and is_switched_off(frame, root.compiler)):
        return None
    if site and root.arguments:
        root = root._replace(arguments=seeding.as_declared(frame, root, root.arguments, site))
    return run(frame, root, node)


def run(frame: Frame, root: Root, node: ast.AST) -> Value:
    state = frame.state
    if tracing.as_asked(frame, root.request).mode != "export":
        return calls.call(frame, root, node)
    state.memo.variants[root.site] += 1
    state.budget.models += state.memo.variants[root.site] <= _MAX_EXPORTS_OF_A_SITE
    traces = list(concrete.trace(frame, root))
    state.compilation.traces += traces
    return symbols.worked_out(traces[-1].entry.result, {}) if traces else UNMODELLED


def finish(frame: Frame, compiler: Compiler, methods: list[Value]) -> None:
    """Traces with unknown arguments what the program compiled and wasn't seen to call."""
    assert compiler.target
    if is_switched_off(frame, compiler):
        return
    if not compiler.was_called and not methods and misuse.report_unused(frame, compiler):
        return
    for target in () if compiler.was_called else (compiler.target, *methods):
        root = Root(target, compiler.request, site=compiler.site, compiler=compiler)
        run(frame, root, compiler.site.node)


def is_switched_off(frame: Frame, compiler: Compiler) -> bool:
    is_off = compiler.request.mode != "export" and settings.is_switched_off(frame)
    if is_off:
        frame.state.compilation.switched_off.add(compiler.site)
    return is_off
