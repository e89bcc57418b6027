"""The module classes of a file, and the roots that they are by themselves."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from dynlint.core.options import ASSUMED, Request
from dynlint.infer.domain.roots import Root
from dynlint.infer.domain.values import TRUE, Arguments, Class, Instance, Value, constant, held_by
from dynlint.infer.eval.objects import classes, members
from dynlint.infer.eval.scopes import names
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.nn import modules
from dynlint.project.roles import holds_tests_or_data
from dynlint.semantic.syntax import DEFINITIONS, scope_statements
from dynlint.torchdb.tables import names as listed

# A class statement starts its line, so this can't miss one that is inside a definition.
_INDENTED_CLASS = re.compile(r"class(?<=[ \t\f]class)\b")  # A literal first is found soonest.


def offers_models(frame: Frame) -> bool:
    """Whether the file's modules are taken to be compiled by whoever uses them."""
    state = frame.state
    is_aside = holds_tests_or_data(frame.module.path, state.resolver.project.root)
    return state.options.roots == "modules" and not is_aside


def model_classes(frame: Frame) -> list[Class]:
    return [cls for cls in list(_classes(frame)) if modules.is_module(frame, cls)]


def _classes(frame: Frame) -> Iterator[Class]:
    """Every class of the file, those inside classes and functions too."""
    source = frame.module.source
    may_nest = _may_nest(source.text)
    for statement, _ in scope_statements(source.tree.body):
        if isinstance(statement, ast.ClassDef) and statement.bases:
            value = names.bound_by(frame, frame.module, statement, statement.name)
            if isinstance(value, Class) and value.node is statement:
                yield value
        if may_nest and isinstance(statement, DEFINITIONS):
            yield from _inner_classes(frame, statement.body)


def _may_nest(text: str) -> bool:
    starts = (found.start() for found in _INDENTED_CLASS.finditer(text))
    return any(not text[text.rfind("\n", 0, start) + 1 : start].strip() for start in starts)


def _inner_classes(frame: Frame, body: list[ast.stmt]) -> Iterator[Class]:
    scope = frame.enter(frame.module)
    inside = [statement for statement, _ in scope_statements(body)]
    if any(isinstance(statement, ast.ClassDef) for statement in inside):
        scope.execute([s for s in inside if isinstance(s, (ast.Import, ast.ImportFrom))])
    for statement in inside:
        if isinstance(statement, ast.ClassDef) and statement.bases:
            cls = classes.define_class(scope, statement)
            cls.closure = scope
            scope.set(statement.name, cls)
            yield cls
        if isinstance(statement, DEFINITIONS):
            yield from _inner_classes(frame, statement.body)


def add_model(frame: Frame, cls: Class, by_default: bool) -> None:
    state, instance = frame.state, classes.default_instance(frame, cls)
    marked = any(members.member(frame, cls.mro, m) is TRUE for m in listed("fullgraph-markers"))
    decorators = classes.decorator_names(cls)
    if not listed("fullgraph-decorators").isdisjoint(decorators):
        state.compilation.add_root(Root(instance, Request("fullgraph", dynamic=True)))
    elif by_default or marked:
        state.compilation.add_root(Root(instance, ASSUMED))
    for decorator in cls.node.decorator_list if "compile" in decorators else ():
        frame.call(frame.evaluate(decorator), Arguments([instance]), decorator)
    for marker in listed("repeated-block-markers"):
        for name in map(constant, held_by(members.member(frame, cls.mro, marker) or TRUE)):
            block = type(name) is str and names.global_value(frame, cls.module, name)
            if isinstance(block, Class):
                state.compilation.add_root(Root(classes.default_instance(frame, block), ASSUMED))
    for step in frame.library.compiled_methods(frame, instance) if by_default else ():
        state.compilation.add_root(Root(step, ASSUMED))


def add_entry_points(frame: Frame) -> None:
    state, module = frame.state, frame.module
    prefix = state.qualified_name(module, "") if state.options.entry_points else ""
    for entry_point in state.options.entry_points:
        first, *rest = entry_point.removeprefix(prefix).split(".")
        if not entry_point.startswith(prefix) or first not in module.bindings:
            continue
        value = frame.look_up(first, module.source.tree)
        for name in rest:
            value = frame.attribute(_as_object(frame, value), name, module.source.tree)
        state.compilation.add_root(Root(_as_object(frame, value), ASSUMED))


def _as_object(frame: Frame, value: Value) -> Value:
    return classes.default_instance(frame, value) if isinstance(value, Class) else value


def add_built_models(frame: Frame) -> None:
    """Models as this file builds them, with the objects and hooks that it gives them."""
    for instance in list(frame.state.memo.instances.values()):
        assert type(instance) is Instance
        if instance.is_module and instance.origin and instance.origin[0] is frame.module:
            frame.state.compilation.add_root(Root(instance, ASSUMED))
