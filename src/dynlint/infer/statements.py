"""Executes statements. Each handler says whether control can reach the next one."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from dynlint.infer import (
    assignments,
    attributes,
    calls,
    classes,
    conditions,
    containers,
    decorators,
    expressions,
    names,
    narrowing,
    shortcuts,
)
from dynlint.infer.domain.events import Branch, Construct
from dynlint.infer.domain.lattice import join, join_all
from dynlint.infer.domain.values import (
    FALSE,
    NONE,
    TRUE,
    UNKNOWN,
    Arguments,
    Const,
    External,
    Instance,
    Seq,
    Tensor,
    Unknown,
    Value,
    constant,
    options_of,
    tensor_in,
)
from dynlint.infer.frame import Changes, Frame
from dynlint.semantic.syntax import bound_name

# Each level of loop may run its body twice.
_MAX_REPEATED_DEPTH = 3
_MAX_UNROLLED = 6


def execute(frame: Frame, body: list[ast.stmt]) -> bool:
    handlers = _handlers()
    for statement in body:
        handler = handlers.get(type(statement))
        if handler and not handler(frame, statement):
            return False
    return True


def _expression(frame: Frame, node: ast.Expr) -> bool:
    if type(node.value) is not ast.Constant:
        expressions.evaluate_for(frame, node.value, "statement")
    return True


def _return(frame: Frame, node: ast.Return) -> bool:
    asked = frame.world.guards_asked
    value = expressions.evaluate(frame, node.value) if node.value else NONE
    if frame.world.guards_asked > asked and value in (TRUE, FALSE):
        frame.guard_answer = value
    frame.result = join(frame.result, value) if frame.result else value
    frame.returns += 1
    return False


def _raise(frame: Frame, node: ast.Raise) -> bool:
    """The message isn't evaluated: a path that raises is lost whether or not it compiles."""
    return False


def _assert(frame: Frame, node: ast.Assert) -> bool:
    literal = node.msg is None or isinstance(node.msg, ast.Constant)
    gates = frame.gates
    if conditions.decide(frame, node.test, "assert" if literal else "assert-branch") is False:
        return False
    narrowing.assume(frame, node.test, True)
    frame.gates = gates
    return True


def _if(frame: Frame, node: ast.If) -> bool:
    if frame.tracer == "eager" and shortcuts.only_complains(node):
        return True
    answer = conditions.decide(frame, node.test, "if")
    if answer is not None:
        body = node.body if answer else node.orelse
        return not body or execute(frame, body)
    mark, gates = frame.mark(), frame.gates
    paths: list[Changes] = []
    surviving_gates = gates
    frame.world.branching += 1
    for holds, body in ((True, node.body), (False, node.orelse)):
        narrowing.assume(frame, node.test, holds)
        goes_on = not body or (not _only_fails(body) and execute(frame, body))
        changes = frame.undo(mark)
        if goes_on:
            paths.append(changes)
            surviving_gates = frame.gates
        frame.gates = gates
    frame.world.branching -= 1
    if len(paths) == 1 and not isinstance(node.body[-1], ast.Raise):
        frame.gates = surviving_gates
    frame.merge(paths)
    return bool(paths)


def _only_fails(body: list[ast.stmt]) -> bool:
    """What leads up to a `raise` is off the traced path, like the `raise` itself."""
    if type(body[-1]) is not ast.Raise:
        return False
    return all(type(statement) in (ast.Expr, ast.Assign) for statement in body[:-1])


def _alternatives(frame: Frame, bodies: list[Callable[[], bool]]) -> bool:
    mark, gates = frame.mark(), frame.gates
    paths = []
    frame.world.branching += 1
    for body in bodies:
        goes_on = body()
        changes = frame.undo(mark)
        frame.gates = gates
        if goes_on:
            paths.append(changes)
    frame.world.branching -= 1
    frame.merge(paths)
    return bool(paths)


def _loop(frame: Frame, enter: Callable[[], bool], body: list[ast.stmt]) -> None:
    """Run a body until the kinds of its variables settle, which takes two passes at most."""
    gates = frame.gates
    frame.world.branching += 1
    for _ in range(2 if len(frame.loops) < _MAX_REPEATED_DEPTH else 1):
        mark = frame.mark()
        paths: list[Changes] = [{}]
        frame.loops.append((mark, paths))
        goes_on = enter() and execute(frame, body)
        frame.loops.pop()
        changes = frame.undo(mark)
        frame.gates = gates
        if goes_on:
            paths.append(changes)
        before = {name: frame.variables.get(name) for path in paths for name in path}
        frame.merge(paths)
        if all(_settled(old, frame.variables.get(name)) for name, old in before.items()):
            break
    frame.world.branching -= 1


def _settled(old: Value | None, new: Value | None) -> bool:
    if old is None or new is None or type(old) is Tensor or old is new:
        return True
    if type(old) is Const:
        return type(new) is Const
    if type(old) is Seq:  # a list that collects results is seldom read in the same loop
        return True
    return type(old) is Unknown or bool(tensor_in(old)) == bool(tensor_in(new))


def _for(frame: Frame, node: ast.For) -> bool:
    iterable = expressions.evaluate(frame, node.iter)
    element = containers.element_of(frame, iterable, node.iter)
    containers.note_iteration(frame, node.iter)

    def enter(value: Value) -> bool:
        assignments.assign(frame, node.target, value)
        return True

    is_empty = type(iterable) is Seq and iterable.kind == "tuple" and iterable.weight == 1
    unrolled = () if frame.loops or frame.recording else _names_in(iterable)
    if not is_empty:
        for value in unrolled or [element]:
            _loop(frame, partial(enter, value), node.body)
    return _after_loop(frame, node.orelse)


def _names_in(iterable: Value) -> tuple[Value, ...]:
    """A short list of names is gone through one by one, as they often name attributes."""
    if type(iterable) is not Seq or iterable.rest or len(iterable.items) > _MAX_UNROLLED:
        return ()
    return iterable.items if all(type(constant(i)) is str for i in iterable.items) else ()


def _while(frame: Frame, node: ast.While) -> bool:
    def enter() -> bool:
        if conditions.decide(frame, node.test, "while") is False:
            return False
        narrowing.assume(frame, node.test, True)
        return True

    _loop(frame, enter, node.body)
    return _after_loop(frame, node.orelse)


def _after_loop(frame: Frame, orelse: list[ast.stmt]) -> bool:
    return not orelse or _alternatives(frame, [lambda: execute(frame, orelse), lambda: True])


def _leave_body(frame: Frame, node: ast.Break | ast.Continue) -> bool:
    if frame.loops:
        mark, paths = frame.loops[-1]
        paths.append(frame.changes_since(mark))
    return False


def _try(frame: Frame, node: ast.Try) -> bool:
    """Handlers are taken to be off the traced path, unless the body can only raise."""
    mark = frame.mark()
    returns = frame.returns
    goes_on = execute(frame, node.body) and execute(frame, node.orelse)
    if node.handlers and (not frame.recording or not (goes_on or frame.returns > returns)):
        completed = frame.undo(mark)

        def as_completed() -> bool:
            frame.merge([completed])
            return goes_on

        handlers = [lambda body=h.body: execute(frame, body) for h in node.handlers]
        goes_on = _alternatives(frame, [as_completed, *handlers])
    return execute(frame, node.finalbody) and goes_on


def _with(frame: Frame, node: ast.With) -> bool:
    managers = []
    for item in node.items:
        manager = expressions.evaluate(frame, item.context_expr)
        managers.append((manager, item.context_expr))
        entered = _run_protocol(frame, manager, "__enter__", [], item.context_expr)
        if item.optional_vars:
            assignments.assign(frame, item.optional_vars, entered)
    goes_on = execute(frame, node.body)
    for manager, where in managers:
        _run_protocol(frame, manager, "__exit__", [NONE, NONE, NONE], where)
    return goes_on


def _run_protocol(
    frame: Frame, manager: Value, name: str, values: list[Value], node: ast.expr
) -> Value:
    results = []
    for option in options_of(manager):
        if type(option) is Seq:  # from `contextmanager`
            results.append(option.rest or UNKNOWN)
        elif type(option) is External:
            calls.call(frame, External(f"{option.name}.{name}"), Arguments(values), node)
            results.append(option)
        elif type(option) is Instance and (
            method := attributes.special_method(frame, option, name)
        ):
            results.append(calls.call(frame, method, Arguments(values), node))
    return join_all(results)


def _match(frame: Frame, node: ast.Match) -> bool:
    subject = expressions.evaluate(frame, node.subject)
    patterns = [inner for case in node.cases for inner in ast.walk(case.pattern)]
    tensor = tensor_in(subject)
    if tensor and any(isinstance(pattern, ast.MatchValue) for pattern in patterns):
        frame.emit(Branch(node.subject, "match", node.subject, tensor))
    for pattern in patterns:
        if name := getattr(pattern, "name", None) or getattr(pattern, "rest", None):
            frame.set(name, UNKNOWN)

    def run(case: ast.match_case) -> bool:
        _capture(frame, case.pattern, subject)
        match case.pattern:
            case ast.MatchValue(value=ast.Constant(value=wanted)) if type(subject) is Const:
                if subject.value != wanted:
                    return False
            case ast.MatchClass() | ast.MatchSequence() | ast.MatchMapping():
                narrowing.refine(frame, node.subject, UNKNOWN)
        if case.guard and conditions.decide_and_assume(frame, case.guard) is False:
            return False
        return execute(frame, case.body)

    cases = [lambda case=case: run(case) for case in node.cases]
    return _alternatives(frame, [*cases, lambda: True])


def _capture(frame: Frame, pattern: ast.pattern, value: Value) -> None:
    if isinstance(pattern, ast.MatchAs) and pattern.name and not pattern.pattern:
        frame.set(pattern.name, value)
    elif isinstance(pattern, ast.MatchSequence) and type(value) is Seq:
        for inner, item in zip(pattern.patterns, value.items, strict=False):
            if isinstance(inner, ast.MatchStar):
                break
            _capture(frame, inner, item)


def _function(frame: Frame, node: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    frame.set(node.name, decorators.define_function(frame, node))
    return True


def _class(frame: Frame, node: ast.ClassDef) -> bool:
    frame.emit(Construct(node, "class"))
    frame.set(node.name, classes.define_class(frame, node))
    return True


def _import(frame: Frame, node: ast.Import | ast.ImportFrom) -> bool:
    for alias in node.names:
        frame.set(bound_name(alias), names.imported(frame.world, frame.module, node, alias))
    return True


def _declare(frame: Frame, node: ast.Global | ast.Nonlocal) -> bool:
    frame.outer.update(dict.fromkeys(node.names, type(node).__name__.lower()))
    return True


@cache
def _handlers() -> dict[type, Callable[[Frame, Any], bool]]:
    """Built on first use, as the interpreter's modules import each other."""
    return {
        ast.Expr: _expression,
        ast.Assign: assignments.execute_assignment,
        ast.AnnAssign: assignments.execute_annotated,
        ast.AugAssign: assignments.execute_augmented,
        ast.Return: _return,
        ast.Raise: _raise,
        ast.Assert: _assert,
        ast.If: _if,
        ast.For: _for,
        ast.While: _while,
        ast.Break: _leave_body,
        ast.Continue: _leave_body,
        ast.Try: _try,
        getattr(ast, "TryStar", ast.Try): _try,
        ast.With: _with,
        ast.Match: _match,
        ast.FunctionDef: _function,
        ast.AsyncFunctionDef: _function,
        ast.ClassDef: _class,
        ast.Import: _import,
        ast.ImportFrom: _import,
        ast.Global: _declare,
        ast.Nonlocal: _declare,
    }
