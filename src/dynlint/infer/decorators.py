"""Function definitions, and what decorators make of them."""

from __future__ import annotations

import ast
import re
from typing import cast

from dynlint.infer import calls, expressions, shortcuts
from dynlint.infer.domain.values import (
    FALSE,
    Arguments,
    External,
    Function,
    Instance,
    Partial,
    Value,
    Wrapped,
    options_of,
)
from dynlint.infer.frame import Frame
from dynlint.infer.world import Compiler
from dynlint.semantic.module import Module
from dynlint.torchdb.tables import kinds

_CALLABLES = (Function, Wrapped, Partial, Compiler)


def define_function(frame: Frame, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Value:
    closure = frame if frame.function else frame.parent
    value: Value = Function(node, frame.module, closure, frame.owner)
    for decorator in reversed(node.decorator_list):
        value = _decorate(frame, decorator, value)
    if not frame.function and not frame.owner and node.name in _marked_in_graph(frame.module):
        value = Wrapped("in-graph", value)
    return _hinted(frame, node, value)


def _marked_in_graph(module: Module) -> list[str]:
    """`allow_in_graph(f)` marks the function itself, so its result need not be kept."""
    key = ("allowed in graph", module.source.tree)
    if key not in module.facts:
        module.facts[key] = re.findall(r"allow_in_graph\((\w+)\)", module.source.text)
    return cast("list[str]", module.facts[key])


def _decorate(frame: Frame, node: ast.expr, function: Value) -> Value:
    """A decorator that can't be followed is taken to leave the function as it is."""
    depth, frame.depth = frame.depth, shortcuts.MAX_EAGER_DEPTH - 2
    decorator = expressions.evaluate(frame, node)
    result = calls.call(frame, decorator, Arguments([function]), node)
    frame.depth = depth
    callables = [option for option in options_of(result) if isinstance(option, _CALLABLES)]
    wrappers = [option for option in callables if option is not function]
    return wrappers[0] if wrappers else function


def _hinted(frame: Frame, node: ast.FunctionDef | ast.AsyncFunctionDef, value: Value) -> Value:
    hints = frame.world.options.hints
    if hints.opaque or hints.compile_guards or hints.returns_tensor:
        local = f"{frame.owner.name}.{node.name}" if frame.owner else node.name
        name = frame.world.qualified_name(frame.module, local)
        if name in hints.compile_guards:
            return External("torch.compiler.is_compiling")
        if name in hints.opaque:
            return Wrapped("opaque", value)
        if name in hints.returns_tensor:
            return Wrapped("returns-tensor", value)
    return value


def call_known_decorator(name: str, arguments: Arguments) -> Value:
    role = kinds("decorators")[name]
    if role == "disable" and arguments.get(1, "recursive") is FALSE:
        role = "skip"
    functions = [
        value
        for value in (*arguments.positional, arguments.keywords.get("fn"))
        if value and not isinstance(value, calls.PLAIN_DATA)
    ]
    if not functions:  # called with options; the function comes next
        return Partial(External(name), Arguments([], arguments.keywords))
    if name == "torch.jit.script" and isinstance(functions[0], Instance):
        role = "script"  # a scripted function is traced from its source, but a module is not
    return functions[0] if role == "transparent" else Wrapped(role, functions[0])
