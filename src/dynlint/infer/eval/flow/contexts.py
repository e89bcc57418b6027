"""`with` statements."""

from __future__ import annotations

import ast
from collections.abc import Callable

from dynlint.infer.domain.lattice import join_all
from dynlint.infer.domain.values import (
    NONE,
    UNMODELLED,
    Arguments,
    External,
    Function,
    Instance,
    Method,
    Partial,
    Seq,
    Suspended,
    Value,
    name_of,
    options_of,
)
from dynlint.infer.eval.flow import exceptions
from dynlint.infer.eval.objects import containers, generators, members, protocols
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import Frame
from dynlint.semantic.syntax import is_generator
from dynlint.source.syntax.nodes import walk

SUPPRESS = "contextlib.suppress"


def execute_with(frame: Frame, node: ast.With, done: int = 0) -> bool:
    """`done` says how many of its managers have been entered."""
    if done == len(node.items):
        return frame.execute(node.body)
    item = node.items[done]
    manager, where = frame.evaluate(item.context_expr), item.context_expr

    def body(entered: Value) -> bool:
        if item.optional_vars:
            frame.assign(item.optional_vars, entered)
        return execute_with(frame, node, done + 1)

    if type(manager) is Suspended:
        return _run_around(frame, manager, body, where)
    if type(manager) is Partial and name_of(manager.function) == SUPPRESS:
        classes = Seq("tuple", manager.arguments.positional)
        return exceptions.suppress(frame, classes, lambda: body(NONE), where)
    entered = join_all([_enter(frame, each, where) for each in options_of(manager)])
    try:
        return body(entered)
    finally:
        for option in options_of(manager):
            _leave(frame, option, where)


def _run_around(
    frame: Frame, manager: Suspended, body: Callable[[Value], bool], node: ast.expr
) -> bool:
    """Calls a `contextmanager` function, and runs the body in place of its `yield`."""
    state, function = frame.state, _generator_in(manager.function)
    waiting = state.calls.at_yield
    outcomes: list[bool] = []
    open_branches: list[bool] = []
    if function is None or function.node in waiting:
        return body(_enter(frame, manager, node))

    def at_yield(value: Value) -> None:
        del waiting[function.node]  # the body may enter the same function again
        depth = state.branching
        outcomes.append(True)  # stays so if the body raises, and the function catches that
        try:
            outcomes[-1] = body(value)
            open_branches.append(state.branching > depth)
        finally:
            waiting[function.node] = at_yield

    waiting[function.node] = at_yield
    try:
        frame.call(manager.function, manager.arguments, node)
    finally:
        del waiting[function.node]
    if not outcomes:
        return body(UNMODELLED)
    if any(open_branches):  # a path of the body has returned, so what follows may not run
        state.fork()
    return any(outcomes)


def _generator_in(callee: Value) -> Function | None:
    function = callee.function if type(callee) is Partial else callee
    is_found = type(function) is Function and is_generator(function.module.facts, function.node)
    return function if is_found and type(function) is Function else None


def _enter(frame: Frame, manager: Value, node: ast.expr) -> Value:
    if type(manager) is Suspended:
        manager = frame.call(manager.function, manager.arguments, node)
    if type(manager) is Seq:  # all of a `contextmanager` function, which has run
        generators.run(frame, manager, node)
        return containers.any_item(manager)
    if type(manager) is Instance:
        own = protocols.call_special(frame, manager, "__enter__", node)
        return own or frame.call(Method(manager, "__enter__"), Arguments(), node)
    if type(manager) is External:
        frame.call(External(f"{manager.name}.__enter__"), Arguments(), node)
    if manager is not NONE and not (
        type(manager) is Partial and name_of(manager.function) == SUPPRESS
    ):
        protocols.fall_through(frame, "enter", manager, node)
    return manager


def _leave(frame: Frame, manager: Value, node: ast.expr) -> None:
    if type(manager) is Instance:
        method = members.special_method(frame, manager, "__exit__") or Method(manager, "__exit__")
        frame.call(method, Arguments([NONE, NONE, NONE]), node)
        if frame.is_traced and _may_swallow(method):
            support.leave_unrecorded(frame, node, "catch")
    elif not frame.is_traced:
        frame.library.apply(frame, "exit", manager, node)


def _may_swallow(method: Value) -> bool:
    """Whether an `__exit__` may hide an error, which a tracer can't do for an operator's."""
    function = method.function if type(method) is Partial else method
    results = [
        each.value
        for each in (walk(function.node) if type(function) is Function else ())
        if type(each) is ast.Return and each.value
    ]
    return not all(map(_is_false_or_passed_on, results))


def _is_false_or_passed_on(result: ast.expr) -> bool:
    match result:
        case ast.Constant(None | False) | ast.Call(ast.Attribute(attr="__exit__")):
            return True
    return False
