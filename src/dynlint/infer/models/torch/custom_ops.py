"""Operators made with `torch.library`, and whether each has a fake implementation."""

from __future__ import annotations

import ast
from typing import cast

from dynlint.semantic.mentions import calls_naming, nodes_on, rows_naming
from dynlint.semantic.module import Module
from dynlint.semantic.spelling import true_name
from dynlint.semantic.syntax import literal_of

_REGISTERS_A_FAKE = ("register_fake", "impl_abstract", "register_meta", "_register_fake")


def operators_in(module: Module) -> dict[ast.AST, str]:
    """Its operators that return something, each with its name, such as "mylib::clip"."""
    key = ("custom operators", module.source.tree)
    if key not in module.facts:
        module.facts[key] = {
            top: call.args[0].value
            for top, call in calls_naming(module, ("custom_op",))
            if isinstance(top, ast.FunctionDef)
            and call in top.decorator_list
            and top.returns
            and not isinstance(top.returns, ast.Constant)
            and call.args
            and all(keyword.arg != "tags" for keyword in call.keywords)  # a tag may imply the fake
            and isinstance(call.args[0], ast.Constant)
        }
    return cast("dict[ast.AST, str]", module.facts[key])


def is_defined_without_fake(module: Module, operator: str) -> bool:
    """Whether the module makes this operator, and gives it only kernels that need real data."""
    for definition, own in operators_in(module).items():
        if own == operator:
            return lacks_fake(definition, module, module)
    about = [
        call
        for _, call in calls_naming(module, ("define", "impl"))
        if len(call.args) > 1 and literal_of(call.args[0]) == operator
    ]
    kernels = [call.args[1] for call in about if true_name(module, call.func) == "impl"]
    schemas = [call.args[1] for call in about if true_name(module, call.func) == "define"]
    return (
        any(str(literal_of(each)).endswith("-> Tensor") for each in schemas)
        and bool(kernels)
        and all(str(literal_of(each)).lower() in ("cpu", "cuda") for each in kernels)
        and not _may_register(module, "", operator)
    )


def lacks_fake(definition: ast.AST, home: Module, caller: Module) -> bool:
    """Whether neither the module that defines it nor the one that calls it can be giving it one."""
    operator = operators_in(home).get(definition)
    if operator is None or not isinstance(definition, ast.FunctionDef):
        return False
    return not any(
        _may_register(module, definition.name, operator) or _hands_on(module, definition.name)
        for module in (home, caller)
    )


def _may_register(module: Module, function: str, operator: str) -> bool:
    others = {each.name for each in operators_in(module) if isinstance(each, ast.FunctionDef)} - {
        function
    }
    nodes = [node for _, node in nodes_on(module, rows_naming(module, _REGISTERS_A_FAKE))]
    for_others: list[ast.AST] = []
    for node in nodes:
        match node:
            case ast.Attribute(ast.Name(id=owner)) if owner in others:
                for_others.append(node)
            case ast.Call(func, [ast.Constant(str(name)), *_]) if name != operator and "::" in name:
                for_others.append(func)
    return any(
        isinstance(node, ast.Name | ast.Attribute)
        and true_name(module, node) in _REGISTERS_A_FAKE
        and node not in for_others
        for node in nodes
    )


def _hands_on(module: Module, function: str) -> bool:
    """A helper that is given the operator may register anything for it."""
    return any(
        isinstance(given, ast.Name) and given.id == function
        for top, node in nodes_on(module, rows_naming(module, (function,)))
        if isinstance(node, ast.Call) and not isinstance(top, ast.ClassDef)
        for given in node.args
    )
