"""Compiled code in a summary run, which collects its roots first and traces them afterwards."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dynlint.infer.domain.roots import Compiler, Root, Traced
from dynlint.infer.domain.values import UNMODELLED, Arguments, Value
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.compiled import tracing
from dynlint.infer.models.torch.shapes import boundary


def offer(frame: Frame, compiler: Compiler) -> None:
    assert compiler.target
    frame.state.compilation.add_root(Root(compiler.target, compiler.request, site=compiler.site))


def call(frame: Frame, root: Root, node: ast.AST, site: Arguments | None) -> Value:
    frame.state.compilation.add_root(root)
    return UNMODELLED


def trace(frame: Frame, root: Root) -> Iterator[Traced]:
    """Each trace is left for the caller to take before the next begins."""
    request = tracing.as_asked(frame, root.request)
    for subject in tracing.subjects(frame, root):
        for tracer, releases in tracing.tracers(request):
            entry = frame.enter(subject.module, tracer)
            entry.result = entry.call(subject.callee, subject.arguments, subject.node)
            if request.mode == "export":
                boundary.note_outputs(entry, entry.result, subject.node)
            entry.events.clear()  # what happens on entry has no line of its own
            if entry.edges:
                yield subject.traced(entry, request, releases)
