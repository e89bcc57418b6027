"""The summary run of the code that may compile a model, or hand it something that harms."""

from __future__ import annotations

import ast

from dynlint.infer.domain.values import Arguments, Class, Function, Wrapped
from dynlint.infer.eval.objects import classes
from dynlint.infer.eval.scopes import names
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.roots import requests
from dynlint.semantic import mentions
from dynlint.semantic.module import Module
from dynlint.semantic.syntax import DEFINITIONS, scope_statements
from dynlint.source.syntax.nodes import walk

Places = list[tuple[ast.stmt, ast.AST]]


def places_in(module: Module) -> Places:
    """Those that ask directly, and those that use a decorator or a function that does."""
    direct = [place for kind in requests.requests_in(module) for place in kind]
    if not direct:
        return []
    bound = module.bindings.every()
    makers = {name for name, found in bound.items() if requests.holds(found[-1].statement, direct)}
    definitions = [
        s for s, _ in scope_statements(module.source.tree.body) if isinstance(s, DEFINITIONS)
    ]
    uses = _uses(module, makers)
    applied = {
        top: [d for each in walk(top) for d in getattr(each, "decorator_list", ())]
        for top in {top for top, _ in uses}
    }
    decorators = [use for use in uses if any(requests.holds(d, [use]) for d in applied[use[0]])]
    places = direct + decorators
    compiled = {
        d.name for d in definitions if any(requests.holds(e, places) for e in d.decorator_list)
    }
    return places + _uses(module, compiled)


def _uses(module: Module, wanted: set[str]) -> Places:
    near = mentions.nodes_on(module, mentions.rows_naming(module, wanted))
    return [(top, node) for top, node in near if type(node) is ast.Name and node.id in wanted]


def run_set_up_code(script: Frame, places: Places) -> None:
    module = script.module
    body = module.source.tree.body
    for definition, _ in scope_statements(body):
        if isinstance(definition, DEFINITIONS) and requests.holds(definition, places):
            value = names.bound_by(script, module, definition, definition.name)
            if isinstance(value, Class):
                _run_methods(script, value, places)
            elif isinstance(value, (Function, Wrapped)):
                script.call(value, Arguments(open=True), definition)
    loose = loose_code(module)
    if any(requests.holds(statement, places) for statement in loose):
        script.execute(loose)


def loose_code(module: Module) -> list[ast.stmt]:
    found = module.bindings.loose_statements()
    return [each for each in found if not isinstance(each, (ast.Import, ast.ImportFrom))]


def _run_methods(script: Frame, cls: Class, places: Places) -> None:
    instance = classes.default_instance(script, cls)
    for method in cls.node.body:
        if isinstance(method, ast.FunctionDef) and requests.holds(method, places):
            bound = script.attribute(instance, method.name, method)
            if method.name != "__init__":
                script.call(bound, Arguments(open=True), method)
