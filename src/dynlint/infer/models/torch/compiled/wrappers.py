"""Decorators and guards that change whether, or by whom, code is traced."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from typing import cast

from dynlint.infer.domain.events import Call, Construct
from dynlint.infer.domain.roots import uncompiled
from dynlint.infer.domain.summary import WITH_DYNAMO, WITHOUT_DYNAMO
from dynlint.infer.domain.values import (
    FALSE,
    TRUE,
    Arguments,
    External,
    Function,
    Instance,
    Partial,
    Tensor,
    Trait,
    Value,
    Wrapped,
    unwrapped,
)
from dynlint.infer.eval.functions.definitions import Obscured
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel, note
from dynlint.infer.models.torch import custom_ops
from dynlint.infer.models.torch.compiled import compiling, operators, settings
from dynlint.semantic.mentions import calls_naming
from dynlint.semantic.module import Module
from dynlint.semantic.syntax import last_word
from dynlint.torchdb.tables import kinds

MODEL = LibraryModel()


@dataclass
class _Substitutes:
    by_name: dict[str, Value] = field(default_factory=dict)


@MODEL.on_any(lambda name: name in kinds("guards"))
def guard(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    if frame.tracer == "eager":
        return FALSE
    frame.state.calls.guards_asked += 1
    tracers = kinds("guards").get(callee.name) or kinds("guards")["torch.compiler.is_compiling"]
    return TRUE if frame.tracer in tracers.split() else FALSE


@MODEL.on("torch.compiler.substitute_in_graph", "torch._dynamo.substitute_in_graph")
def _substitute(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Partial(External("torch.compiler.substitute_in_graph()"), Arguments([arguments.first]))


@MODEL.on("torch.compiler.substitute_in_graph()")
def _substituted(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    if type(original := arguments.first) is External:
        frame.state.of(_Substitutes).by_name[original.name] = arguments.at(1)
    return arguments.at(1)


def own_substitutes(module: Module) -> dict[str, ast.FunctionDef]:
    """What stands in for each of the module's own functions, by that function's name."""
    key = ("own substitutes", module.source.tree)
    if key not in module.facts:
        module.facts[key] = {
            call.args[0].id: top
            for top, call in calls_naming(module, ("substitute_in_graph",))
            if isinstance(top, ast.FunctionDef) and call.args and isinstance(call.args[0], ast.Name)
        }
    return cast("dict[str, ast.FunctionDef]", module.facts[key])


class Substituted(Wrapped):
    __slots__ = ("substitute",)

    def __init__(self, inner: Value, substitute: Function) -> None:
        super().__init__("substituted", inner)
        self.substitute = substitute


@MODEL.on("torch._dynamo.config.patch()")
def _patched(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    return Wrapped("config-patch", arguments.first) if arguments.positional else None


def note_operator(frame: Frame, name: str, node: ast.AST) -> None:
    """A call through `torch.ops` of an operator that the same module defines."""
    space, _, operator = name.removeprefix("torch.ops.").removesuffix(".default").partition(".")
    if space != "aten" and custom_ops.is_defined_without_fake(frame.module, f"{space}::{operator}"):
        frame.emit(Construct(node, "operator-without-fake"))


def substitute_for(frame: Frame, name: str) -> Value | None:
    """What Dynamo traces in place of a function that it can't."""
    for declared in _substitutions(frame.module):
        frame.scope_of(frame.module).look_up(declared, frame.module.source.tree)
    return frame.state.of(_Substitutes).by_name.get(name)


def _substitutions(module: Module) -> list[str]:
    key = ("substitutions", module.source.tree)
    if key not in module.facts:
        found = calls_naming(module, ("substitute_in_graph",))
        module.facts[key] = [each.name for each, _ in found if isinstance(each, ast.FunctionDef)]
    return cast("list[str]", module.facts[key])


@MODEL.on_any(lambda name: name in kinds("decorators"))
def _decorate(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    name, role = callee.name, kinds("decorators")[callee.name]
    if role == "disable" and arguments.get(1, "recursive") is FALSE:
        role = "skip"
    functions = [
        value
        for value in (*arguments.positional, *map(arguments.keywords.get, ("fn", "fget")))
        if value and not isinstance(value, compiling.PLAIN_DATA)
    ]
    if not functions:  # called with options; the function comes next
        return Partial(callee, Arguments([], arguments.keywords))
    if name == "torch.jit.script" and isinstance(functions[0], Instance):
        role = "script"  # a scripted function is traced from its source, but a module is not
    return functions[0] if role == "transparent" else Wrapped(role, functions[0])


def marked_in_graph(module: Module) -> list[str]:
    """`allow_in_graph(f)` marks the function itself, so its result need not be kept."""
    key = ("allowed in graph", module.source.tree)
    if key not in module.facts:
        module.facts[key] = [
            each.id
            for _, call in calls_naming(module, ("allow_in_graph",))
            for argument in call.args[:1]
            for each in (
                argument.elts if isinstance(argument, (ast.List, ast.Tuple)) else [argument]
            )
            if isinstance(each, ast.Name)
        ]
    return cast("list[str]", module.facts[key])


def call_wrapped(frame: Frame, callee: Wrapped, arguments: Arguments, node: ast.AST) -> Value:
    role, tracer = callee.role, frame.tracer
    if role in ("disable", "skip"):
        frame.emit(Call(node, "torch.compiler.disable()", arguments, callee))
        if tracer not in (*WITHOUT_DYNAMO, "eager"):
            tracer = "eager" if role == "disable" else "skipped"
    elif role == "opaque":
        inner = innermost(callee) if frame.is_traced else None
        if inner and custom_ops.lacks_fake(inner.node, inner.module, frame.module):
            frame.emit(Construct(node, "operator-without-fake"))
        tracer = "eager"
    elif isinstance(callee, Substituted) and tracer in WITH_DYNAMO:
        return frame.call(callee.substitute, arguments, node)
    elif role == "config-patch" and frame.function:
        note(frame, "torch._dynamo.config.patch", Arguments(), node)
    elif role == "in-graph" and tracer in ("dynamo", "strict-export"):
        tracer = "in-graph"
    elif role == "script":
        note(frame, "torch.jit.script()", arguments, node)
        return Tensor(frame.origin(node), traits=Trait.GUESSED)
    elif isinstance(callee, Obscured):
        frame.leave_gap(node, "call", callee.cause)
    elif isinstance(callee, settings.Patched):
        made = callee.patch.origin and callee.patch.origin[1]
        if frame.function and isinstance(made, ast.Call) and last_word(made.func) == "patch":
            note(frame, "torch._dynamo.config.patch", Arguments(), node)
        patch = Instance(None, settings.PATCH, None, False)
        patch.attributes = callee.patch.attributes
        settings.enter(frame, patch)
    outer = frame.tracer, frame.is_traced, frame.depth
    frame.tracer, frame.is_traced = tracer, tracer != "eager"
    try:
        result = frame.call(callee.inner, arguments, node)
    finally:
        frame.tracer, frame.is_traced, frame.depth = outer
        if isinstance(callee, settings.Patched):
            settings.leave(frame, patch)
    if role == "opaque" and frame.state.compilation.reads and frame.is_traced:
        result = operators.note_call(frame, innermost(callee), arguments, result, node)
    if role == "returns-tensor":
        return Tensor(frame.origin(node, "the settings say so"))
    return compiling.untainted(result) if tracer != frame.tracer else result


def innermost(value: Value) -> Function | None:
    """The function that a definition's decorators stand around."""
    met = set()
    while value not in met:
        met.add(value)
        if type(value) is Function:
            if "__wrapped__" not in value.attributes:
                return value
            value = value.attributes["__wrapped__"]
        else:
            value = value.function if type(value) is Partial else uncompiled(unwrapped(value))
    return None
