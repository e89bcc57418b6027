"""Accelerate, whose `prepare` compiles the modules that it is given."""

from __future__ import annotations

import ast

from dynlint.core.options import Mode, Request
from dynlint.infer.domain.lattice import truth
from dynlint.infer.domain.roots import Compiler, CompileSite
from dynlint.infer.domain.values import (
    FALSE,
    NONE,
    Arguments,
    External,
    Instance,
    Partial,
    Seq,
    Value,
    attributes_of,
    constant,
    is_a_module,
)
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.torch import tensors
from dynlint.infer.models.torch.compiled import compiling, settings

MODEL = LibraryModel(unread=["accelerate"])
_PREPARE, _UNWRAP = "accelerate.Accelerator().prepare", "accelerate.Accelerator().unwrap_model"


@MODEL.on("accelerate.utils.TorchDynamoPlugin", "accelerate.utils.dataclasses.TorchDynamoPlugin")
def _plugin(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    made = Instance(None, "", frame.origin(node), False)
    made.attributes.update(arguments.keywords, backend=arguments.get(0, "backend") or NONE)
    made.is_exact_class = False
    return made


@MODEL.on("accelerate.Accelerator", "accelerate.accelerator.Accelerator")
def _accelerator(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    options: dict[str, Value] = attributes_of(arguments.keywords.get("dynamo_plugin"))
    backend = arguments.keywords.get("dynamo_backend") or options.get("backend", NONE)
    compiler: Value = NONE
    if backend is not NONE and str(constant(backend)).lower() != "no":
        mode: Mode = "fullgraph" if truth(options.get("fullgraph", FALSE)) else "compile"
        request = Request(mode, bool(truth(options.get("dynamic", FALSE))))
        compiler = Compiler(request, None, CompileSite(frame.module, node))
    settings.leave_cpu(frame)
    made = Instance(None, "", frame.origin(node), False)
    made.is_exact_class = False
    prepare = Partial(External(_PREPARE), Arguments([compiler]))
    made.attributes.update(
        prepare=prepare,
        prepare_model=prepare,
        unwrap_model=External(_UNWRAP),
        device=tensors.DEVICE,
    )
    return made


@MODEL.on(_PREPARE)
def _prepare(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    compiler, *given = arguments.positional
    prepared = [
        compiling.offer(frame, Compiler(compiler.request, each, compiler.site))
        if type(compiler) is Compiler and is_a_module(each)
        else each
        for each in given
    ]
    return prepared[0] if len(prepared) == 1 else Seq("tuple", prepared, arguments.more)


@MODEL.on(_UNWRAP)
def _unwrap(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return arguments.first
