"""`with` statements."""

from __future__ import annotations

import ast

from dynlint.infer.domain.lattice import join_all
from dynlint.infer.domain.values import (
    NONE,
    Arguments,
    External,
    Instance,
    Method,
    Seq,
    Value,
    options_of,
)
from dynlint.infer.eval.objects import containers, members, protocols
from dynlint.infer.eval.state.frame import Frame


def execute_with(frame: Frame, node: ast.With) -> bool:
    managers = []
    for item in node.items:
        manager = frame.evaluate(item.context_expr)
        managers.append((manager, item.context_expr))
        entered = [_enter(frame, each, item.context_expr) for each in options_of(manager)]
        if item.optional_vars:
            frame.assign(item.optional_vars, join_all(entered))
    try:
        return frame.execute(node.body)
    finally:
        for manager, where in reversed(managers):
            for option in options_of(manager):
                _leave(frame, option, where)


def _enter(frame: Frame, manager: Value, node: ast.expr) -> Value:
    if type(manager) is Seq:  # from `contextmanager`
        return containers.any_item(manager)
    if type(manager) is Instance:
        own = protocols.call_special(frame, manager, "__enter__", node)
        return own or frame.call(Method(manager, "__enter__"), Arguments(), node)
    if type(manager) is External:
        frame.call(External(f"{manager.name}.__enter__"), Arguments(), node)
    if manager is not NONE:
        protocols.fall_through(frame, "enter", manager, node)
    return manager


def _leave(frame: Frame, manager: Value, node: ast.expr) -> None:
    if type(manager) is Instance:
        method = members.special_method(frame, manager, "__exit__") or Method(manager, "__exit__")
        frame.call(method, Arguments([NONE, NONE, NONE]), node)
