"""What the two kinds of run share in tracing a root. summary.py and concrete.py have the rest."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from dynlint.core.options import Request
from dynlint.core.targets import RELEASES, Release
from dynlint.infer.domain.roots import Root, Traced, uncompiled
from dynlint.infer.domain.summary import Tracer
from dynlint.infer.domain.values import (
    ANY_INPUT,
    Arguments,
    Class,
    Function,
    Instance,
    Value,
    options_of,
)
from dynlint.infer.eval.objects import classes
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.compiled import settings
from dynlint.semantic.module import Module
from dynlint.torchdb.verdicts import FIRST_NON_STRICT


def as_asked(frame: Frame, request: Request) -> Request:
    """The user's settings win over the call site."""
    options = frame.state.options
    request = request._replace(dynamic=request.dynamic or options.dynamic)
    if options.mode:
        onnx = request.onnx or options.onnx
        request = request._replace(mode=options.mode, onnx=onnx, assumed=False)
    is_strict = request.mode == "compile" and settings.errors_on_break(frame)
    return request._replace(mode="fullgraph") if is_strict else request


def tracers(request: Request) -> list[tuple[Tracer, frozenset[Release]]]:
    """Each way in which the releases would trace it."""
    everything = frozenset(RELEASES)
    if request.mode != "export":
        return [("dynamo", everything)]
    lenient: Tracer = "onnx" if request.onnx else "export"
    if request.strict is not None:
        return [("strict-export" if request.strict else lenient, everything)]
    later = frozenset(release for release in RELEASES if release >= FIRST_NON_STRICT)
    return [("strict-export", everything - later), (lenient, later)]


class Subject(NamedTuple):
    """One of the things that a root may be."""

    root: Root
    callee: Value
    arguments: Arguments
    name: str
    model: Class | None
    """Set if it is the class itself that is judged, and no particular instance."""
    module: Module
    node: ast.AST

    def traced(self, entry: Frame, request: Request, releases: frozenset[Release]) -> Traced:
        name = self.name or (entry.edges[0].callee.name if entry.edges else "")
        summary, root, flags = entry.summarise(), self.root, settings.flags(entry)
        return Traced(
            name, summary, request, releases, root.speculative, self.model, root.site, flags=flags
        )


def subjects(frame: Frame, root: Root) -> Iterator[Subject]:
    module, node = root.site or (frame.module, frame.module.source.tree)
    for target in map(uncompiled, options_of(root.target)):
        arguments = root.arguments or unseen_call(frame, target)
        callee = classes.default_instance(frame, target) if type(target) is Class else target
        model = target.cls if isinstance(target, Instance) and not target.origin else None
        yield Subject(root, callee, arguments, _name_of(target), model, module, node)


def unseen_call(frame: Frame, target: Value) -> Arguments:
    """Arguments for a root that nobody was seen to call. A method gets its receiver."""
    if isinstance(target, Function) and target.owner:
        parameters = target.node.args.args
        if parameters and parameters[0].arg == "self":
            return Arguments([classes.default_instance(frame, target.owner)], {}, ANY_INPUT, True)
    return Arguments([], {}, ANY_INPUT, True)


def _name_of(target: Value) -> str:
    if isinstance(target, Instance) and target.cls:
        return f"{target.cls.name}.forward" if target.is_module else target.cls.name
    return ""
