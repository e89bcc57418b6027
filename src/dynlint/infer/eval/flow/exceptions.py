"""`raise`, `assert` and `try`."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from dynlint.infer.domain.events import Construct
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    NONE,
    UNMODELLED,
    Class,
    External,
    Instance,
    Unknown,
    Value,
    held_by,
    name_of,
)
from dynlint.infer.eval.flow import branches
from dynlint.infer.eval.functions import calls
from dynlint.infer.eval.objects import members, protocols
from dynlint.infer.eval.scopes import guards, names
from dynlint.infer.eval.state import narrowing, raising, support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.eval.state.run import Catcher

_CAUGHT = "the exception being handled"
_FAILED = External("builtins.AssertionError")
_IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError")
_ENDS_THE_TRACE = [
    External(f"builtins.{name}")
    for name in ("IndexError", "NameError", "RuntimeError", "TypeError")
]
"""A tracer can't catch these from an operator, or from a call with the wrong arguments."""


def execute_raise(frame: Frame, node: ast.Raise) -> bool:
    return frame.strategy.execute_raise(frame, node)


def raise_concretely(frame: Frame, node: ast.Raise | ast.Assert) -> bool:
    """Raises into the nearest handler. With none, uncompiled code is taken to have been misread."""
    is_assert = isinstance(node, ast.Assert)
    exception = _FAILED if is_assert else _exception_of(frame, node)
    if raising.throw(frame, exception) or frame.state.branching > frame.branching:
        return False
    if frame.is_traced:
        frame.leave_gap(node, "raise", frame.unknown(Why.RAISES, node))
        return is_assert
    body = frame.function.node.body if frame.function else []
    return is_assert or not (isinstance(body, list) and node in body)


def _exception_of(frame: Frame, node: ast.Raise | ast.Assert) -> Value:
    """The exception that is raised. Its arguments are evaluated only if something may catch it."""
    raised = node.exc if isinstance(node, ast.Raise) else None
    if raised is None:
        return frame.variables.get(_CAUGHT, UNMODELLED)
    if not isinstance(raised, ast.Call):
        return frame.evaluate(raised)
    cls = frame.evaluate(raised.func)
    if not frame.state.calls.catchers:
        return cls
    given = calls.evaluate_arguments(frame, raised)
    if given.keywords:
        form = "own-exception-keywords" if type(cls) is Class else "exception-keywords"
        support.check_form(frame, "python", form, raised, "raise")
    elif type(cls) is Class and members.member(frame, cls.mro, "__init__"):
        support.check_form(frame, "python", "own-exception-init", raised, "raise")
    elif type(cls) is Unknown:
        protocols.fall_through(frame, "raise", cls, raised)
    made = frame.call(cls, given, raised) if type(cls) is Class else cls
    return made if type(made) is Instance else cls


def execute_assert(frame: Frame, node: ast.Assert) -> bool:
    literal = node.msg is None or isinstance(node.msg, ast.Constant)
    held = frame.conditions
    answer = frame.decide(node.test, "assert" if literal else "assert-branch")
    catchers = frame.state.calls.catchers if answer is not True else ()
    if any(raising.catches(classes, _FAILED) for each in catchers for classes in each.classes):
        support.leave_unrecorded(frame, node, "raise")  # Dynamo never hands it to a handler
    if answer is False:
        return frame.strategy.execute_raise(frame, node)
    if answer is None:
        narrowing.assume(frame, node.test, True)
    frame.conditions = held
    return True


def _note_optional_imports(frame: Frame, node: ast.Try) -> None:
    """An import that is expected to fail somewhere, of a package that isn't seen to be here."""
    caught = [name for each in node.handlers if each.type for name in ast.walk(each.type)]
    only_imports = all(isinstance(each, ast.Import | ast.ImportFrom) for each in node.body)
    is_expected = any(type(each) is ast.Name and each.id in _IMPORT_ERRORS for each in caught)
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
    if frame.is_traced:
        _note_optional_imports(frame, node)
        if type(node) is not ast.Try:  # `except*`
            support.check_form(frame, "python", "except-star", node.handlers[0])
    try:
        goes_on = frame.strategy.execute_try(frame, node)
    except raising.Raised:
        frame.execute(node.finalbody)
        raise
    return frame.execute(node.finalbody) and goes_on


def try_without_catching(frame: Frame, node: ast.Try) -> bool:
    """Handlers are taken to be off the traced path, unless the body can only raise."""
    mark, returns = frame.mark(), frame.returns
    goes_on = frame.execute(node.body) and frame.execute(node.orelse)
    if node.handlers and (not frame.is_traced or not (goes_on or frame.returns > returns)):
        return _or_handled(frame, node, mark, goes_on)
    frame.is_partial |= any(type(each.body[-1]) is not ast.Raise for each in node.handlers)
    return goes_on


def _or_handled(frame: Frame, node: ast.Try, mark: int, goes_on: bool) -> bool:
    completed = frame.undo(mark)

    def as_completed() -> bool:
        frame.merge([completed])
        return goes_on

    handlers = [partial(_handle, frame, handler, UNMODELLED) for handler in node.handlers]
    return branches.alternatives(frame, [as_completed, *handlers])


def try_and_catch(frame: Frame, node: ast.Try) -> bool:
    state = frame.state
    classes = [
        _caught_by(frame, handler, handler is node.handlers[-1]) for handler in node.handlers
    ]
    catcher = Catcher(classes, state.branching)
    mark, loops, held = frame.mark(), len(frame.loops), frame.conditions
    state.calls.catchers.append(catcher)
    try:
        goes_on = frame.execute(node.body)
    except raising.Raised as raised:
        if raised.catcher is not catcher:
            raise
        exception: Value | None = raised.exception
    else:
        exception = None
    finally:
        state.calls.catchers.pop()
    if exception is not None:
        del frame.loops[loops:]
        frame.conditions = held
        place = [raising.catches(each, exception) for each in classes].index(True)
        return _handle(frame, node.handlers[place], exception)
    if catcher.saw_library_call:
        _note_library_errors(frame, node, catcher)
    goes_on = goes_on and frame.execute(node.orelse)
    return _or_handled(frame, node, mark, goes_on) if catcher.may_catch else goes_on


def _caught_by(frame: Frame, handler: ast.ExceptHandler, is_last: bool) -> Value:
    """One that tidies up and raises again mustn't let a misread check end the program."""
    match handler.body[-1]:
        case ast.Raise(exc=None) if is_last and not frame.is_traced and _has_one_exit(handler):
            return NONE
    return frame.evaluate(handler.type) if handler.type else raising.ANYTHING


def _has_one_exit(handler: ast.ExceptHandler) -> bool:
    exits = (ast.Return, ast.Break, ast.Continue, ast.Raise)
    return sum(isinstance(each, exits) for each in ast.walk(handler)) == 1


def _note_library_errors(frame: Frame, node: ast.Try, catcher: Catcher) -> None:
    """The body called code that isn't read, which may raise what a handler catches."""
    for handler, caught in zip(node.handlers, catcher.classes, strict=True):
        is_for_imports = {name_of(each).rpartition(".")[2] for each in held_by(caught)} <= {
            *_IMPORT_ERRORS
        }
        if is_for_imports or type(handler.body[-1]) is ast.Raise:
            continue
        if frame.is_traced and any(raising.catches(caught, each) for each in _ENDS_THE_TRACE):
            place = handler.type or handler
            frame.leave_gap(place, "catch", frame.unknown(Why.FORM, place))
        else:
            catcher.may_catch = True


def suppress(frame: Frame, classes: Value, body: Callable[[], bool], node: ast.AST) -> bool:
    """Runs the body of a `with contextlib.suppress(...)`."""
    catcher, catchers = Catcher([classes], frame.state.branching), frame.state.calls.catchers
    loops, held = len(frame.loops), frame.conditions
    catchers.append(catcher)
    try:
        goes_on = body()
    except raising.Raised as raised:
        if raised.catcher is not catcher:
            raise
        del frame.loops[loops:]
        frame.conditions = held
        return True
    finally:
        catchers.pop()
    if catcher.saw_library_call and any(raising.catches(classes, e) for e in _ENDS_THE_TRACE):
        frame.leave_gap(node, "catch", frame.unknown(Why.FORM, node))
    return goes_on or catcher.may_catch


def _handle(frame: Frame, handler: ast.ExceptHandler, exception: Value) -> bool:
    frame.set(_CAUGHT, exception)
    if handler.name:
        is_builtin = type(exception) is External and frame.is_traced
        frame.set(
            handler.name, support.opaque(frame, "exception", handler) if is_builtin else exception
        )
    return frame.execute(handler.body)
