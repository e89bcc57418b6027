"""timm's registry, which is filled by importing a thousand models."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field

from dynlint.infer.domain.lattice import switch_of
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    FALSE,
    NONE,
    Arguments,
    Function,
    Namespace,
    Value,
    constant,
)
from dynlint.infer.eval.scopes import effects, names
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel

MODEL = LibraryModel()
_OF_THE_FACTORY = (
    "model_name",
    "checkpoint_path",
    "cache_dir",
    "scriptable",
    "exportable",
    "no_jit",
)


@dataclass
class _Registry:
    makers: dict[str, Function] = field(default_factory=dict)


@MODEL.on("timm.register_model")
def _register(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    if type(function := arguments.first) is Function:
        frame.state.of(_Registry).makers[function.name] = function
    return arguments.first


@MODEL.on("timm.create_model")
def _create(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    given = arguments.at(0, "model_name")
    switch = switch_of(given)
    name = switch.default if switch else constant(given)
    package = names.module_named(frame, frame.module, "timm.models", 0)
    if type(package) is not Namespace:
        return None
    maker = _maker(frame, package, name.partition(".")[0]) if type(name) is str else None
    if maker is None:
        return frame.unknown(Why.CHOICE, node, "create_model")
    keywords = {
        key: value
        for key, value in arguments.keywords.items()
        if key not in _OF_THE_FACTORY and value is not NONE
    }
    keywords["pretrained"] = FALSE
    return frame.call(maker, Arguments([], keywords, None, arguments.open), node)


def _maker(frame: Frame, package: Namespace, name: str) -> Value | None:
    """The user's own registration wins, as it comes later."""
    effects.run_registrations(frame, own_only=True)
    if own := frame.state.of(_Registry).makers.get(name):
        return own
    state, index = frame.state, frame.state.module(package.path)
    for statement, _ in index.bindings.of("*") if index else ():
        assert index and isinstance(statement, ast.ImportFrom)
        source = names.module_named(frame, index, statement.module or "", statement.level)
        if type(source) is Namespace and state.may_bind(source.path, name):
            module = state.module(source.path)
            if module and type(found := names.global_value(frame, module, name)) is Function:
                return found
    return None
