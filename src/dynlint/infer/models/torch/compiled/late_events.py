"""Gives the judge an event that was found outside any trace, as one more trace of its site."""

from __future__ import annotations

from dynlint.infer.domain.conditions import Conditions
from dynlint.infer.domain.events import Event
from dynlint.infer.domain.roots import Root
from dynlint.infer.domain.summary import Edge
from dynlint.infer.domain.whole_run import Place
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.compiled import tracing


def attach(
    frame: Frame,
    root: Root,
    event: Event,
    where: Place,
    conditions: Conditions = (),
    is_all: bool = False,
) -> None:
    """`is_all` says that the site has nothing else to tell."""
    assert root.site
    request = tracing.as_asked(frame, root.request)
    tracer, releases = tracing.tracers(request)[-1]
    scope = frame.enter(where.module, tracer, where.function)
    scope.conditions = conditions
    scope.emit(event)
    entry = frame.enter(root.site.module, tracer)
    entry.edges.append(Edge(scope.summarise(), root.site.node, False, ()))
    # A function's traces are named for their first call, which here is the event's own function.
    earlier = [each.name for each in frame.state.compilation.traces if each.site == root.site]
    for subject in tracing.subjects(frame, root):
        subject = subject._replace(name=subject.name or "".join(earlier[-1:]))
        traced = subject.traced(entry, request, releases)
        frame.state.compilation.traces.append(traced._replace(is_concrete=True, is_late=not is_all))
        return
