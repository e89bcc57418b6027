"""Accelerate, whose `prepare` compiles the modules that it is given."""

from __future__ import annotations

import ast

from dynlint.core.options import Mode, Request
from dynlint.infer.domain.lattice import known_bool, truth
from dynlint.infer.domain.roots import Compiler, CompileSite
from dynlint.infer.domain.values import (
    NONE,
    TRUE,
    Arguments,
    Const,
    Instance,
    Seq,
    Value,
    attributes_of,
    constant,
    name_of,
)
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel, modelled_object
from dynlint.infer.models.torch import tensors
from dynlint.infer.models.torch.compiled import settings
from dynlint.infer.models.torch.nn import submodules

MODEL = LibraryModel(unread=["accelerate"])
_ACCELERATOR, _PLUGIN = "accelerate.Accelerator", "accelerate.utils.TorchDynamoPlugin"
_COMPILER, _BY_REGION = "its compiler", "whether it compiles by region"
_VARIABLES = {
    "backend": "BACKEND",
    "fullgraph": "USE_FULLGRAPH",
    "dynamic": "USE_DYNAMIC",
    "use_regional_compilation": "USE_REGIONAL_COMPILATION",
}
_TRUE_WORDS = ("1", "y", "yes", "t", "true", "on")


@MODEL.on(_PLUGIN, "accelerate.utils.dataclasses.TorchDynamoPlugin")
def _plugin(frame: Frame, arguments: Arguments, node: ast.AST) -> Instance:
    """What it isn't given comes from the environment."""
    made, variables = modelled_object(frame, _PLUGIN, node), settings.environment(frame).entries
    for name, variable in _VARIABLES.items():
        text = variables.get(f"ACCELERATE_DYNAMO_{variable}", NONE)
        is_word = name != "backend" and type(text) is Const
        made.attributes[name] = (
            known_bool(str(constant(text)).lower() in _TRUE_WORDS) if is_word else text
        )
    given = {"backend": arguments.get(0) or NONE, **arguments.keywords}
    made.attributes.update({name: held for name, held in given.items() if held is not NONE})
    made.is_exact_class = False
    return made


@MODEL.on(_ACCELERATOR, "accelerate.accelerator.Accelerator")
def _accelerator(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    named = Arguments([arguments.keywords.get("dynamo_backend", NONE)])
    options = (
        attributes_of(arguments.keywords.get("dynamo_plugin"))
        or _plugin(frame, named, node).attributes
    )
    backend = options["backend"]
    is_off = (
        backend is NONE
        or str(constant(backend, name_of(backend))).rpartition(".")[2].lower() == "no"
    )
    made = modelled_object(frame, _ACCELERATOR, node, device=tensors.DEVICE)
    made.is_exact_class = False
    settings.leave_cpu(frame)
    if not is_off and options.get("disable") is not TRUE:
        mode: Mode = "fullgraph" if truth(options["fullgraph"]) else "compile"
        request = Request(mode, bool(truth(options["dynamic"])))
        made.attributes[_COMPILER] = Compiler(request, None, CompileSite(frame.module, node))
        made.attributes[_BY_REGION] = options["use_regional_compilation"]
    return made


@MODEL.on(
    *[f"{_ACCELERATOR}().prepare{each}" for each in ("", "_model", "_data_loader", "_optimizer")]
)
def _prepare(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    own, given = attributes_of(arguments.first), arguments.positional[1:]

    def prepared(value: Value) -> Value:
        if _COMPILER not in own or type(value) is not Instance or not value.is_module:
            return value
        if own[_BY_REGION] is TRUE:
            return (
                value
                if value.is_shared
                else _by_region(frame, own[_COMPILER], value, node, {value})
            )
        return frame.call(own[_COMPILER], Arguments([value]), node)

    return (
        prepared(given[0])
        if len(given) == 1
        else Seq("tuple", map(prepared, given), arguments.more)
    )


def _by_region(
    frame: Frame, compiler: Value, module: Instance, node: ast.AST, met: set[Value]
) -> Value:
    """Repeated blocks are compiled one by one, and so is each other part that has none."""

    def repeats(each: Value) -> bool:
        blocks = submodules.table_of(each).entries.values() if type(each) is Instance else ()
        kinds = {(block.cls, block.external) for block in blocks if type(block) is Instance}
        return type(each) is Instance and each.external == "torch.nn.ModuleList" and len(kinds) == 1

    if not any(repeats(each) for _, each in submodules.descendants(frame, module)):
        return frame.call(compiler, Arguments([module]), node)
    is_list = repeats(module)
    for name, child in list(submodules.table_of(module).entries.items()):
        if type(child) is Instance and child not in met:
            met.add(child)
            made = (
                frame.call(compiler, Arguments([child]), node)
                if is_list
                else _by_region(frame, compiler, child, node, met)
            )
            submodules.put(frame, module, Const(name), made)
    return module


@MODEL.on(f"{_ACCELERATOR}().unwrap_model")
def _unwrap(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return arguments.at(1, "model")
