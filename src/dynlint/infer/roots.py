"""Finds what a file compiles, or offers for compiling, and interprets it."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from dynlint.core.findings import Entry
from dynlint.core.options import ASSUMED, Request
from dynlint.core.targets import RELEASES, Release
from dynlint.infer import attributes, calls, classes, expressions, names, statements
from dynlint.infer.domain.values import (
    TRUE,
    UNKNOWN_INPUT,
    Arguments,
    Class,
    Function,
    Instance,
    Partial,
    Value,
    constant,
    held_by,
    options_of,
)
from dynlint.infer.frame import Frame, Tracer
from dynlint.infer.set_up import run_set_up_code
from dynlint.infer.world import Compiler, Root, World
from dynlint.semantic.module import Module
from dynlint.semantic.syntax import DEFINITIONS, scope_statements
from dynlint.torchdb.tables import names as listed
from dynlint.torchdb.verdicts import FIRST_NON_STRICT

_TESTS_AND_DATA = re.compile(
    r"(^|/)((tests?|data|datasets?)/|test_[^/]*$|[^/]*_tests?\.py$|conftest\.py$)"
)
_INNER_CLASS = re.compile(r"\n[ \t]+class \w+\(")
_MAX_ROOTS = 100_000


class Traced(NamedTuple):
    """A root as it was interpreted for some releases."""

    name: str
    entry: Frame
    request: Request
    releases: frozenset[Release]
    speculative: bool
    model: Class | None


def trace_roots(world: World, module: Module) -> Iterator[Traced]:
    by_default = _offers_models(world, module)
    for cls in list(_classes(world, module)):
        if classes.is_module(world, cls):
            _add_model(world, cls, by_default)
    run_set_up_code(world, module, by_default)
    _add_entry_points(world, module)
    done = 0
    while done < min(len(world.roots), _MAX_ROOTS):  # tracing a root may find others
        pending = list(world.roots.values())[done:]
        done += len(pending)
        for root in pending:
            if by_default or not root.speculative:
                yield from _trace(world, module, root)


def trace_entry(world: World, module: Module, entry: Entry) -> Iterator[Traced]:
    """One of a module's functions, called with whatever its parameters allow."""
    if function := names.global_value(world, module, entry.function):
        yield from _trace(world, module, Root(function, entry.request))


def _offers_models(world: World, module: Module) -> bool:
    """Whether the file's modules are taken to be compiled by whoever uses them."""
    path = os.path.relpath(module.path, world.resolver.project.root).replace(os.sep, "/")
    return world.options.roots == "modules" and not _TESTS_AND_DATA.search(path)


def _classes(world: World, module: Module) -> Iterator[Class]:
    """Every class of the file, those inside classes and functions too."""
    text = module.source.text
    has_inner = ("    class " in text or "\tclass " in text) and _INNER_CLASS.search(text)
    for statement, _ in scope_statements(module.source.tree.body):
        if isinstance(statement, ast.ClassDef) and statement.bases:
            value = names.bound_by(world, module, statement, statement.name)
            if isinstance(value, Class):
                yield value
        if has_inner and isinstance(statement, DEFINITIONS):
            yield from _inner_classes(world, module, statement.body)


def _inner_classes(world: World, module: Module, body: list[ast.stmt]) -> Iterator[Class]:
    scope = Frame(world, module, "eager")
    for statement, _ in scope_statements(body):
        if isinstance(statement, (ast.Import, ast.ImportFrom)):
            statements.execute(scope, [statement])
        elif isinstance(statement, DEFINITIONS):
            if isinstance(statement, ast.ClassDef) and statement.bases:
                cls = classes.define_class(scope, statement)
                cls.closure = scope
                scope.set(statement.name, cls)
                yield cls
            yield from _inner_classes(world, module, statement.body)


def _add_model(world: World, cls: Class, by_default: bool) -> None:
    instance = classes.default_instance(world, cls)
    marked = any(classes.member(world, cls.mro, m) is TRUE for m in listed("fullgraph-markers"))
    decorated = not listed("fullgraph-decorators").isdisjoint(classes.decorator_names(cls))
    if decorated:
        world.add_root(Root(instance, Request("fullgraph", dynamic=True)))
    elif by_default or marked:
        world.add_root(Root(instance, ASSUMED))
    if "compile" in classes.decorator_names(cls):
        scope = Frame(world, cls.module, "eager")
        for decorator in cls.node.decorator_list:
            calls.call(
                scope, expressions.evaluate(scope, decorator), Arguments([instance]), decorator
            )
    for marker in listed("repeated-block-markers"):
        for name in held_by(classes.member(world, cls.mro, marker) or TRUE):
            block = type(constant(name)) is str and names.global_value(
                world, cls.module, constant(name)
            )
            if isinstance(block, Class):
                world.add_root(Root(classes.default_instance(world, block), ASSUMED))
    if by_default and not listed("step-bases").isdisjoint(cls.externals):
        for step in sorted(listed("steps")):
            if method := classes.member(world, cls.mro, step):
                world.add_root(Root(Partial(method, Arguments([instance])), ASSUMED))


def _add_entry_points(world: World, module: Module) -> None:
    prefix = world.qualified_name(module, "") if world.options.entry_points else ""
    scope = Frame(world, module, "eager")
    for entry_point in world.options.entry_points:
        first, *rest = entry_point.removeprefix(prefix).split(".")
        if not entry_point.startswith(prefix) or first not in module.bindings:
            continue
        value = names.look_up(scope, first)
        for name in rest:
            value = attributes.attribute(scope, _as_object(world, value), name, module.source.tree)
        world.add_root(Root(_as_object(world, value), ASSUMED))


def _as_object(world: World, value: Value) -> Value:
    return classes.default_instance(world, value) if isinstance(value, Class) else value


def _trace(world: World, module: Module, root: Root) -> Iterator[Traced]:
    options = world.options
    request = root.request._replace(dynamic=root.request.dynamic or options.dynamic)
    if options.mode:
        request = request._replace(mode=options.mode, assumed=False)
    for target in options_of(root.target):
        target = target.target or target if isinstance(target, Compiler) else target
        arguments = root.arguments or _unseen_call(world, target)
        for tracer, releases in _tracers(request):
            entry = Frame(world, module, tracer)
            calls.call(entry, _as_object(world, target), arguments, module.source.tree)
            entry.events.clear()  # what happens on entry has no line of its own
            model = target.cls if isinstance(target, Instance) and not target.origin else None
            if entry.edges:
                name = _name_of(target) or entry.edges[0].callee.name
                yield Traced(name, entry, request, releases, root.speculative, model)


def _unseen_call(world: World, target: Value) -> Arguments:
    """Arguments for a root that nobody was seen to call. A method gets its receiver."""
    if isinstance(target, Function) and target.owner:
        parameters = target.node.args.args
        if parameters and parameters[0].arg == "self":
            receiver = classes.default_instance(world, target.owner)
            return Arguments([receiver], {}, UNKNOWN_INPUT, True)
    return Arguments([], {}, UNKNOWN_INPUT, True)


def _name_of(target: Value) -> str:
    if isinstance(target, Instance) and target.cls:
        return f"{target.cls.name}.forward" if target.is_module else target.cls.name
    return ""


def _tracers(request: Request) -> list[tuple[Tracer, frozenset[Release]]]:
    everything = frozenset(RELEASES)
    if request.mode != "export":
        return [("dynamo", everything)]
    lenient: Tracer = "onnx" if request.onnx else "export"
    if request.strict is not None:
        return [("strict-export" if request.strict else lenient, everything)]
    later = frozenset(release for release in RELEASES if release >= FIRST_NON_STRICT)
    return [("strict-export", everything - later), (lenient, later)]
