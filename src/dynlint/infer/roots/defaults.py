"""Follows a module class exactly, built and called with its defaults."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dynlint.core.options import Request
from dynlint.infer.domain.events import Event
from dynlint.infer.domain.lattice import without_none
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import Root, Traced
from dynlint.infer.domain.summary import Summary
from dynlint.infer.domain.values import Arguments, Class, Instance, Unknown, Value
from dynlint.infer.eval.objects import classes, declarations, members, parameters
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.compiled import concrete, wrappers
from dynlint.semantic.module import Module
from dynlint.torchdb.tables import return_kinds

_WRAPPERS = ("DistributedDataParallel", "FullyShardedDataParallel", "fully_shard")


def requests_by_class(summary: Frame) -> dict[ast.AST, Request]:
    """Of the classes that are roots by themselves, and can be called."""
    return {
        root.target.cls.node: root.request
        for root in summary.state.compilation.roots.values()
        if type(root.target) is Instance
        and root.target.cls
        and not (root.site or root.target.origin)
        and _can_be_called(summary, root.target.cls, root.target.external)
    }


def _can_be_called(frame: Frame, cls: Class, base: str) -> bool:
    has_own = any(members.member(frame, cls.mro, name) for name in ("forward", "__call__"))
    return has_own or base in return_kinds() or base == "torch.nn.Sequential"


def trace(frame: Frame, cls: Class, request: Request, steps: int) -> Iterator[Traced]:
    frame.state.budget.restart(steps)
    frame.state.compilation.set_up_gaps.clear()
    instance = classes.default_instance(frame, cls)
    if type(instance) is Instance:
        if instance.pending:
            frame.finish(instance)
        yield from concrete.trace(frame, Root(instance, request, _usual_call(frame, cls)))


def _usual_call(frame: Frame, cls: Class) -> Arguments:
    """An input for each parameter that needs one; if none does, for the first."""
    found = members.member(frame, cls.mro, "forward")
    function = wrappers.innermost(found) if found else None
    if not function:
        return Arguments([Unknown(Why.INPUT, None, "input")])
    listed, by_place = parameters.signature_of(function)
    scope, vararg = frame.scope_of(function.module), function.node.args.vararg
    needed = [place for place, (_, _, default) in enumerate(listed) if place and not default]
    arguments = Arguments()
    for place in needed or [1] * (by_place > 1 and not vararg):
        name, parameter, _ = listed[place]
        value: Value = Unknown(Why.INPUT, scope.origin(parameter), name)
        if not needed:
            value = without_none(declarations.unseen_argument(scope, parameter, None, Why.INPUT))
        if place < by_place:
            arguments.positional.append(value)
        else:
            arguments.keywords[name] = value
    if vararg:
        arguments.more = Unknown(Why.INPUT, scope.origin(vararg), vararg.arg)
    return arguments


def partly_followed(traces: list[Traced], home: Module) -> set[ast.AST]:
    """The classes whose summary run lost the thread where following their defaults may find it."""
    known: dict[Summary[Event], bool] = {}
    # Only a concrete run follows the wrappers of distributed training.
    has_wrapper = any(word in home.source.text for word in _WRAPPERS)
    return {
        each.model.node
        for each in traces
        if each.model and (has_wrapper or _is_partial(each.entry, home, known))
    }


def _is_partial(called: Summary[Event], home: Module, known: dict[Summary[Event], bool]) -> bool:
    if called not in known:
        known[called] = False
        known[called] = (called.is_partial and called.module is home) or any(
            _is_partial(each.callee, home, known) for each in called.edges
        )
    return known[called]
