"""`raise`, `assert`, `try` and `with`."""

from __future__ import annotations

import ast
from functools import partial

from dynlint.infer.domain.events import Construct
from dynlint.infer.domain.lattice import join_all
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    NONE,
    UNMODELLED,
    Arguments,
    External,
    Instance,
    Method,
    Seq,
    Value,
    held_by,
    options_of,
)
from dynlint.infer.eval.flow import branches
from dynlint.infer.eval.objects import containers, members
from dynlint.infer.eval.scopes import guards, names
from dynlint.infer.eval.state import narrowing, raising
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.eval.state.world import Catcher

_CAUGHT = "the exception being handled"
_IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError")
_RAISED_BY_CALLS = ("builtins.IndexError", "builtins.RuntimeError", "builtins.TypeError")
"""A tracer can't catch these from an operator, or from a call with the wrong arguments."""


def execute_raise(frame: Frame, node: ast.Raise) -> bool:
    """The message isn't evaluated: a path that raises is lost whether or not it compiles."""
    if not frame.exact:
        return False
    raised = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
    exception = frame.evaluate(raised) if raised else frame.variables.get(_CAUGHT, UNMODELLED)
    return _survives(frame, exception, node)


def _survives(frame: Frame, exception: Value, node: ast.stmt) -> bool:
    """A program is taken to get as far as compiling, so a check that seems to fail was misread."""
    if raising.throw(frame, exception) or frame.world.branching > frame.branching:
        return False
    if frame.recording:
        frame.doubt(node, "call", frame.unknown(Why.RAISES, node))
        return isinstance(node, ast.Assert)
    body = frame.function.node.body if frame.function else []
    return isinstance(node, ast.Assert) or not (isinstance(body, list) and node in body)


def execute_assert(frame: Frame, node: ast.Assert) -> bool:
    literal = node.msg is None or isinstance(node.msg, ast.Constant)
    held = frame.conditions
    answer = frame.decide(node.test, "assert" if literal else "assert-branch")
    if answer is False:
        return frame.exact and _survives(frame, External("builtins.AssertionError"), node)
    if answer is None or not frame.exact:
        narrowing.assume(frame, node.test, True)
    frame.conditions = held
    return True


def _note_optional_imports(frame: Frame, node: ast.Try) -> None:
    """An import that is expected to fail somewhere, of a package that isn't seen to be here."""
    caught = [name for each in node.handlers if each.type for name in ast.walk(each.type)]
    only_imports = all(isinstance(each, ast.Import | ast.ImportFrom) for each in node.body)
    is_expected = any(getattr(each, "id", "") in _IMPORT_ERRORS for each in caught)
    if not (is_expected or (only_imports and node.handlers)):
        return
    for statement in node.body:
        match statement:
            case (
                ast.Import(names=[ast.alias(name=name), *_])
                | ast.ImportFrom(module=str(name), level=0)
            ):
                package = name.partition(".")[0]
                is_outside = type(names.module_named(frame, frame.module, package, 0)) is External
                if is_outside and not guards.is_available(frame, package):
                    frame.emit(Construct(statement, "failed-import"))
                    return


def execute_try(frame: Frame, node: ast.Try) -> bool:
    if frame.recording:
        _note_optional_imports(frame, node)
    try:
        goes_on = _try_exactly(frame, node) if frame.exact else _try_generally(frame, node)
    except raising.Raised:
        frame.execute(node.finalbody)
        raise
    return frame.execute(node.finalbody) and goes_on


def _try_generally(frame: Frame, node: ast.Try) -> bool:
    """Handlers are taken to be off the traced path, unless the body can only raise."""
    mark, returns = frame.mark(), frame.returns
    goes_on = frame.execute(node.body) and frame.execute(node.orelse)
    if node.handlers and (not frame.recording or not (goes_on or frame.returns > returns)):
        return _or_handled(frame, node, mark, goes_on)
    return goes_on


def _or_handled(frame: Frame, node: ast.Try, mark: int, goes_on: bool) -> bool:
    completed = frame.undo(mark)

    def as_completed() -> bool:
        frame.merge([completed])
        return goes_on

    handlers = [partial(_handle, frame, handler, UNMODELLED) for handler in node.handlers]
    return branches.alternatives(frame, [as_completed, *handlers])


def _try_exactly(frame: Frame, node: ast.Try) -> bool:
    world = frame.world
    classes = [frame.evaluate(h.type) if h.type else raising.ANYTHING for h in node.handlers]
    catcher = Catcher(classes, world.branching)
    mark, loops, held = frame.mark(), len(frame.loops), frame.conditions
    world.catchers.append(catcher)
    try:
        goes_on = frame.execute(node.body)
    except raising.Raised as raised:
        if raised.catcher is not catcher:
            raise
        exception: Value | None = raised.exception
    else:
        exception = None
    finally:
        world.catchers.pop()
    if exception is not None:
        del frame.loops[loops:]
        frame.conditions = held
        place = [raising.catches(each, exception) for each in classes].index(True)
        return _handle(frame, node.handlers[place], exception)
    for handler, caught in zip(node.handlers, classes, strict=True):
        is_expected = any(getattr(each, "name", "") in _RAISED_BY_CALLS for each in held_by(caught))
        if is_expected and handler.type and type(handler.body[-1]) is not ast.Raise:
            frame.doubt(handler.type, "catch", frame.unknown(Why.FORM, handler.type))
    goes_on = goes_on and frame.execute(node.orelse)
    return _or_handled(frame, node, mark, goes_on) if catcher.may_catch else goes_on


def _handle(frame: Frame, handler: ast.ExceptHandler, exception: Value) -> bool:
    frame.set(_CAUGHT, exception)
    if handler.name and frame.exact:
        frame.set(handler.name, exception)
    return frame.execute(handler.body)


def execute_with(frame: Frame, node: ast.With) -> bool:
    managers = []
    for item in node.items:
        manager = frame.evaluate(item.context_expr)
        managers.append((manager, item.context_expr))
        entered = _run_protocol(frame, manager, "__enter__", [], item.context_expr)
        if item.optional_vars:
            frame.assign(item.optional_vars, entered)
    try:
        return frame.execute(node.body)
    finally:
        for manager, where in reversed(managers):
            _run_protocol(frame, manager, "__exit__", [NONE, NONE, NONE], where)


def _run_protocol(
    frame: Frame, manager: Value, name: str, values: list[Value], node: ast.expr
) -> Value:
    results = []
    for option in options_of(manager):
        if type(option) is Seq:  # from `contextmanager`
            results.append(containers.any_item(option))
        elif type(option) is External:
            frame.call(External(f"{option.name}.{name}"), Arguments(values), node)
            results.append(option)
        elif type(option) is Instance:
            method = members.special_method(frame, option, name) or Method(option, name)
            results.append(frame.call(method, Arguments(values), node))
        else:
            results.append(option)
    return join_all(results)
