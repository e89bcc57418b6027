"""Calls of things outside the project."""

from __future__ import annotations

import ast
from functools import cache

from dynlint.infer import (
    arrays,
    calls,
    containers,
    decorators,
    entry_points,
    iteration,
    layers,
    python_builtins,
    tensors,
    versions,
)
from dynlint.infer.domain.events import Call, Format
from dynlint.infer.domain.lattice import known_bool, pooled_traits
from dynlint.infer.domain.values import (
    BOOL,
    FALSE,
    STR,
    TRUE,
    UNKNOWN,
    Arguments,
    Const,
    External,
    Instance,
    Scalar,
    Seq,
    Switch,
    Tensor,
    Trait,
    Value,
    constant,
    held_by,
    tensor_in,
)
from dynlint.infer.frame import Frame
from dynlint.infer.handlers import Handler
from dynlint.torchdb.calls import makers
from dynlint.torchdb.tables import kinds, names, return_kinds

HANDLE = "torch.utils.hooks.RemovableHandle()"
LOGGER = "logging.getLogger()"
_FOLDED = {"lower": 1, "upper": 1, "strip": 1, "startswith": 2, "endswith": 2}
"""String methods that are worked out for constants, and how many strings each takes."""
_TEXT_TESTS = ("startswith", "endswith", "isdigit")


@cache
def _handler_for(name: str) -> Handler | None:
    """For builtins and tensor functions, which most calls are."""
    if handler := python_builtins.HANDLERS.get(name) or iteration.HANDLERS.get(name):
        return handler
    if name in names("false-by-default"):
        switch = Switch(name.rpartition(".")[2], False)
        return lambda frame, arguments, node: Scalar("bool", switch=switch)
    if return_kinds().get(name, "other") != "other" and not _is_layer(name):
        return lambda frame, arguments, node: tensors.call_function(frame, name, arguments, node)
    return None


def note(
    frame: Frame, name: str, arguments: Arguments, node: ast.AST, receiver: Value | None = None
) -> None:
    if frame.recording and frame.world.is_watched(name):
        frame.emit(Call(node, name, arguments, receiver), name)


def call(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    name = callee.name
    receiver = External(name.rpartition(".")[0], callee.origin) if "()." in name else None
    note(frame, name, arguments, node, receiver)
    if frame.recording and name.startswith("torch."):
        for value in arguments.positional:
            if type(value) is Tensor and value.traits & Trait.SPARSE:
                note(frame, "sparse operand", Arguments([value]), node)
        if "generator" in arguments.keywords:
            note(frame, "generator argument", arguments, node)
    if handler := _handler_for(name):
        return handler(frame, arguments, node)
    if name in kinds("guards") or name in frame.world.options.hints.compile_guards:
        return _guard(frame, name)
    if name in kinds("decorators"):
        return decorators.call_known_decorator(name, arguments)
    if name in kinds("entry-points") or name in kinds("higher-order"):
        return entry_points.call(frame, name, arguments, node)
    if name in kinds("callers"):
        keywords = {k: v for k, v in arguments.keywords.items() if k != "use_reentrant"}
        passed = Arguments(arguments.positional[1:], keywords, arguments.more, arguments.open)
        return calls.call_without_effects(frame, arguments.first, passed, node, "checkpoint-effect")
    return _result(frame, callee, arguments, node)


def _guard(frame: Frame, name: str) -> Value:
    if frame.tracer == "eager":
        return FALSE
    frame.world.guards_asked += 1
    tracers = kinds("guards").get(name) or kinds("guards")["torch.compiler.is_compiling"]
    return TRUE if frame.tracer in tracers.split() else FALSE


def _is_layer(name: str) -> bool:
    namespace, _, short = name.rpartition(".")
    return namespace in ("torch.nn", "einops.layers.torch") and short[:1].isupper()


def _result(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    name, origin = callee.name, frame.origin(node)
    namespace, _, short = name.rpartition(".")
    if name in ("torch.nn.Parameter", "torch.nn.Buffer"):
        data = tensor_in(arguments.get(0, "data")) or Tensor(None)
        trait = Trait.PARAMETER if short == "Parameter" else Trait.BUFFER
        return Tensor(origin, data.dtype, data.rank, trait | data.traits & Trait.SPARSE)
    if _is_layer(name):
        return layers.make_layer(frame, name, arguments, node)
    if type(arguments.first) is Instance and short in ("__init__", "forward"):
        return layers.call_method(frame, arguments.first, short, arguments.without_first(), node)
    if name == f"{HANDLE}.remove" and callee.origin and frame.tracer == "eager":
        frame.world.removed_hooks.add(callee.origin[1])
    if name in names("version-parsers") and (version := versions.parsed(arguments.first)):
        return version
    if name in names("pass-through"):
        return containers.copy_of(arguments.first) if namespace == "copy" else arguments.first
    if name.startswith("numpy.") and "()" not in name and name not in makers():
        return arrays.call_function(frame, name, arguments, node)
    if namespace == "math":
        return _math(frame, short, arguments, node)
    if namespace in ("random", "random.Random()") and short in names("random-numbers"):
        return Scalar("", Trait.RANDOM if frame.recording else 0, origin)
    if name == "random.choice":
        return containers.element_of(frame, arguments.first, node)
    if short in names("logger-makers"):
        return External(LOGGER, origin)
    if name in frame.world.options.hints.returns_tensor:
        return Tensor(frame.origin(node, "the settings say so"))
    if name.startswith("torch.distributions.") and short in names("distribution-tensors"):
        return Tensor(origin)
    is_followed = (
        name in names("tracked") or name in makers() or f"{name}()" in names("native-code")
    )
    if is_followed or (name.startswith("torch.distributions.") and short[:1].isupper()):
        return External(f"{name}()", origin)
    return UNKNOWN


def _math(frame: Frame, name: str, arguments: Arguments, node: ast.AST) -> Value:
    operands = [inner for value in arguments.positional for inner in held_by(value)]
    traits, origin = pooled_traits(operands)
    if name == "prod":
        return tensor_in(containers.element_of(frame, arguments.first, node)) or Scalar(
            "int" if traits & Trait.SIZE else "", traits, origin
        )
    kind = "int" if name in names("math-int") else "bool" if name in names("math-bool") else "float"
    return Scalar(kind, traits, origin)


def call_text_method(
    frame: Frame, text: Value, name: str, arguments: Arguments, node: ast.AST
) -> Value:
    if name == "format" and ":" in str(constant(text, "")):
        for tensor in filter(None, map(tensor_in, arguments.positional)):
            frame.emit(Format(node, tensor, "format"))
    given = [constant(value) for value in (text, *arguments.positional)]
    if name in _FOLDED and all(type(each) is str for each in given) and len(given) == _FOLDED[name]:
        answer = getattr(str, name)(*given)
        return known_bool(answer) if type(answer) is bool else Const(answer)
    if name in ("split", "rsplit", "partition", "rpartition", "splitlines"):
        return Seq("list", (), STR)
    if name in _TEXT_TESTS:
        return BOOL
    return STR if name in ("format", "join", "lower", "upper", "strip", "replace") else UNKNOWN
