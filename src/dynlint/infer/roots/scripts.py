"""Follows a file as a program, to each thing that it compiles."""

from __future__ import annotations

import ast
from collections import deque

from dynlint.infer.domain.values import Arguments, Class, Function
from dynlint.infer.eval.objects import classes
from dynlint.infer.eval.scopes import effects, names
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.compiled import program
from dynlint.infer.roots import requests, set_up
from dynlint.semantic.syntax import DEFINITIONS, scope_statements
from dynlint.source.syntax.nodes import walk

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_STEPS_FOR_DEFINITIONS = 30_000


def is_program(summary: Frame) -> bool:
    """Whether running the file may compile something."""
    module, search = summary.module, requests.Search(summary)
    return any(
        requests.holds(statement, requests.requests_in(module).compiles)
        or (
            any(type(node) is ast.Call for node in walk(statement))
            and search.may_compile(module, statement)
        )
        for statement in set_up.loose_code(module)
    )


def run_program(script: Frame, function: str | None = None) -> None:
    """With a `function`, the file is imported and that is called, as a console script does."""
    state, module = script.state, script.module
    if function is None:
        state.imports.imported[module], state.imports.script = deque(), module
        state.imports.resolved[module] = script.variables
    effects.import_own_modules(script, module)
    if function is not None:
        effects.run_loose_code(script, module)
        first, *rest = function.split(".")
        entry = script.scope_of(module).look_up(first, module.source.tree)
        for name in rest:
            entry = script.attribute(entry, name, module.source.tree)
        place = next((each.statement for each in module.bindings.of(first)), module.source.tree)
        script.call(entry, Arguments(), place)
    for statement in () if function else set_up.loose_code(module):
        script.execute([statement])
        state.rejoin(0)
        script.conditions = ()
    _trace_uncalled(script)


def run_definitions(script: Frame, summary: Frame, is_run: bool) -> None:
    """Runs what may compile something, and wasn't reached, with unknown arguments."""
    state = script.state
    state.budget.restart(min(state.budget.left, _STEPS_FOR_DEFINITIONS))
    for definition in _callers_first(summary, is_run):
        if definition not in state.calls.entered:
            state.budget.steps = 0
            _run_definition(script, definition)
            _trace_uncalled(script)


def _callers_first(summary: Frame, is_run: bool) -> list[Definition]:
    module, search = summary.module, requests.Search(summary)
    depth = 4 if is_run else 0
    places = set_up.places_in(module)
    found = [
        statement
        for statement, _ in scope_statements(module.source.tree.body)
        if isinstance(statement, DEFINITIONS)
        and (search.may_compile(module, statement, depth) or requests.holds(statement, places))
    ]
    named = {
        getattr(n, "id", "")
        for each in found
        for n in requests.named_by(module, each)
        if getattr(n, "id", "") != each.name
    }
    return sorted(found, key=lambda definition: definition.name in named)


def _run_definition(script: Frame, definition: Definition) -> None:
    module = script.module
    compiles = requests.requests_in(module).compiles
    value = names.bound_by(script, module, definition, definition.name)
    if not isinstance(definition, ast.ClassDef):
        if not any(requests.holds(each, compiles) for each in definition.decorator_list):
            script.call(Function(definition, module, None, None), Arguments(open=True), definition)
    elif isinstance(value, Class):
        for method in definition.body:
            is_wanted = isinstance(method, ast.FunctionDef) and requests.holds(method, compiles)
            if (
                isinstance(method, ast.FunctionDef)
                and is_wanted
                and method not in script.state.calls.entered
            ):
                bound = script.attribute(
                    classes.default_instance(script, value), method.name, method
                )
                is_compiled = any(requests.holds(each, compiles) for each in method.decorator_list)
                if method.name != "__init__" and not is_compiled:
                    script.call(bound, Arguments(open=True), method)


def _trace_uncalled(script: Frame) -> None:
    state = script.state
    while state.compilation.compilers:
        compiler = state.compilation.compilers.pop(0)
        assert compiler.target
        program.finish(script, compiler, script.library.compiled_methods(script, compiler.target))
