"""The modes, transforms and flags that stand around a compiled call.

They are entered by uncompiled code, and change how Dynamo treats whatever is called meanwhile. One
of torch's that no recorded run has tried leaves a gap.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from dynlint.infer.domain.lattice import truth
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import Compiler
from dynlint.infer.domain.values import (
    CLOCK,
    FALSE,
    NONE,
    Arguments,
    Const,
    Dict,
    External,
    Function,
    Instance,
    Partial,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    Wrapped,
    name_of,
)
from dynlint.infer.eval.objects import iteration, members
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import Handler, LibraryModel
from dynlint.infer.models.torch.compiled import settings
from dynlint.infer.models.torch.restrictions import unusual
from dynlint.torchdb.recorded.cells import Cell, outcome_of
from dynlint.torchdb.tables import names

MODEL = LibraryModel()
_KNOWN_FLAGS = ("dynamo-switches", "dynamo-sets", "idle-flags", "followed-flags")
_TRANSFORMS = ("grad", "grad_and_value", "vmap", "jacrev", "jacfwd", "hessian")
_DISPATCH_MODE = "torch.utils._python_dispatch.TorchDispatchMode"
_FUNCTION_MODE = "torch.overrides.TorchFunctionMode"
_MAX_NESTING = 3


@dataclass
class _Around:
    entered: list[tuple[str, Value]] = field(default_factory=list)
    """Each by its name in the table of forms."""
    function_modes: list[Value] = field(default_factory=list)
    """The `__torch_function__` of each such mode."""


def _set_entered(frame: Frame, entered: list[tuple[str, Value]]) -> None:
    """Torch's settings get the names too, so that no trace is reused under other modes."""
    frame.state.of(_Around).entered = entered
    settings.put(frame, "modes", Const(tuple(name for name, _ in entered)) if entered else None)


@contextmanager
def _under(frame: Frame, name: str, node: ast.AST) -> Iterator[None]:
    before = frame.state.of(_Around).entered
    _set_entered(frame, [*before, (name, frame.unknown(Why.PATCHED, node, name))])
    try:
        yield
    finally:
        _set_entered(frame, before)


def begin_trace(frame: Frame, node: ast.AST) -> None:
    running = frame.state.calls
    running.trace_began, running.changed_older_dict = next(CLOCK), False
    latest = running.latest
    place = latest.node if latest and latest.module is frame.module else node
    for name, manager in frame.state.of(_Around).entered:
        if outcome_of(Cell("forms", "around", name)):
            support.check_form(frame, "around", name, place, "call")
        else:
            frame.leave_gap(node, "set-up", Unknown(Why.PATCHED, manager.origin, name))
    for flag in settings.changed_flags(frame):
        if not any(flag in names(group) for group in _KNOWN_FLAGS):
            frame.leave_gap(node, "call", frame.unknown(Why.FLAG, node, flag))


def check_numpy(frame: Frame, node: ast.AST) -> None:
    """Of any use of numpy by compiled code."""
    if settings.flag(frame, "trace_numpy") is FALSE:
        support.check_form(frame, "trace_numpy = False", "numpy", node, "call")


def enter(frame: Frame, manager: Value) -> None:
    """Of a `with` in uncompiled code. Other libraries' managers are taken to leave torch alone."""
    name = manager.subject if type(manager) is Unknown else name_of(manager).removesuffix("()")
    if name.startswith("torch.") and not name.startswith("torch.cuda."):
        _set_entered(frame, [*frame.state.of(_Around).entered, (name, manager)])


def leave(frame: Frame, manager: Value) -> None:
    entered = frame.state.of(_Around).entered
    if entered:
        _set_entered(frame, [each for each in entered if each[1] is not manager])


def call_mode(frame: Frame, mode: Instance, name: str, node: ast.AST) -> None:
    """Of `__enter__` or `__exit__` on any object, which may be one of torch's modes."""
    bases, around = mode.cls.externals if mode.cls else [], frame.state.of(_Around)
    if _DISPATCH_MODE not in bases and _FUNCTION_MODE not in bases:
        return
    form = "dispatch-mode" if _DISPATCH_MODE in bases else "function-mode"
    if name == "__exit__":
        leave(frame, mode)
        del around.function_modes[len(around.function_modes) - (form == "function-mode") :]
        return
    if frame.is_traced:
        support.check_form(frame, "within", form, node, "enter")
    else:
        _set_entered(frame, [*around.entered, (form, mode)])
    if form == "function-mode":
        around.function_modes.append(
            members.special_method(frame, mode, "__torch_function__") or NONE
        )


@MODEL.on("contextlib.ExitStack().enter_context")
def _enter_context(frame: Frame, given: Arguments, node: ast.AST) -> None:
    """When the stack leaves a mode isn't followed, so any later trace may be under it."""
    manager = given.first
    bases = manager.cls.externals if type(manager) is Instance and manager.cls else []
    name = manager.subject if type(manager) is Unknown else name_of(manager).removesuffix("()")
    outcome = outcome_of(Cell("forms", "around", name))
    if _DISPATCH_MODE in bases or _FUNCTION_MODE in bases or (outcome and outcome.fails):
        _taint(frame, "enter_context", node)


@MODEL.on("torch._dynamo.disallow_in_graph", "torch._dynamo.forbid_in_graph")
def _disallow(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    _taint(frame, "disallow_in_graph", node)
    return given.first


def _taint(frame: Frame, subject: str, node: ast.AST) -> None:
    frame.state.compilation.set_up_gaps.append(frame.unknown(Why.PATCHED, node, subject))


def note_operator(frame: Frame, node: ast.AST) -> None:
    """Each active `TorchFunctionMode` is asked to run it."""
    for method in frame.state.of(_Around).function_modes:
        if method is not NONE:
            unusual.run_override(frame, method, node)


class Transformed(Wrapped):
    """A function under `torch.func.grad` or the like."""

    __slots__ = ("has_aux", "name", "picks_arguments")

    def __init__(self, name: str, given: Arguments) -> None:
        super().__init__("transformed", given.at(0, "func"))
        self.name = name
        self.has_aux = truth(given.keywords.get("has_aux", NONE)) is not False
        self.picks_arguments = given.get(1, "argnums") is not None


def _transform(name: str) -> Handler:
    return lambda frame, given, node: Transformed(name, given)


for _name in _TRANSFORMS:
    MODEL.on(f"torch.func.{_name}", f"functorch.{_name}", traces=True)(_transform(_name))
MODEL.on("torch.vmap", traces=True)(_transform("vmap"))


def call_transformed(frame: Frame, callee: Transformed, given: Arguments, node: ast.AST) -> Value:
    def unsized(value: Value) -> Value:
        return _like(frame, value, node) if callee.name == "vmap" else value

    passed = Arguments([*map(unsized, given.positional)], given.keywords, given.more, given.open)
    result = _run(frame, callee.name, callee.inner, passed, node)
    if callee.name == "vmap":
        return unsized(result)
    if callee.has_aux or callee.picks_arguments:
        return Seq("tuple", (), Unknown(Why.INPUT)) if callee.has_aux else Unknown(Why.INPUT)
    derivative = _like(frame, given.first, node)
    return Seq("tuple", [derivative, result]) if callee.name == "grad_and_value" else derivative


def _run(frame: Frame, name: str, function: Value, given: Arguments, node: ast.AST) -> Value:
    support.check_form(frame, "torch.func", name, node, "call")
    with _under(frame, f"torch.func.{name}", node):
        return frame.call(function, given, node)


def _like(frame: Frame, value: Value, node: ast.AST, depth: int = 0) -> Value:
    """The same nest of tensors, with other sizes."""
    if type(value) is Tensor:
        return Tensor(frame.origin(node), value.dtype, None, value.traits & Trait.GUESSED)
    if type(value) is Seq and depth < _MAX_NESTING:
        return value.like([_like(frame, each, node, depth + 1) for each in value.items], value.rest)
    if type(value) is Dict and depth < _MAX_NESTING:
        entries = {key: _like(frame, each, node, depth + 1) for key, each in value.entries.items()}
        return frame.mapping(
            entries, value.keys, value.rest and _like(frame, value.rest, node, depth + 1)
        )
    return value


@MODEL.on("torch.func.jvp", traces=True)
def _jvp(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    primals = iteration.elements(frame, given.at(1, "primals"), node)
    result = _run(
        frame, "jvp", given.at(0, "func"), Arguments([*primals.items], {}, primals.rest), node
    )
    return Seq("tuple", [result, _like(frame, result, node)])


@MODEL.on("torch.func.vjp", traces=True)
def _vjp(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    primals = given.positional[1:]
    result = _run(frame, "vjp", given.first, Arguments(primals, {}, given.more), node)
    gradients = _like(frame, Seq("tuple", primals), node)
    return Seq("tuple", [result, Partial(External("torch.func.vjp()"), Arguments([gradients]))])


@MODEL.on("torch.func.vjp()")
def _pull_back(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return given.first


@MODEL.on("torch.func.functional_call")
def _functional_call(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    inputs, keywords = given.get(2, "args") or Seq("tuple", ()), given.get(3, "kwargs") or NONE
    spread = inputs if type(inputs) is Seq and inputs.kind == "tuple" else Seq("tuple", [inputs])
    named = dict(keywords.entries) if type(keywords) is Dict else {}
    passed = Arguments([*spread.items], named, spread.rest, type(keywords) is Unknown)
    return frame.call(given.at(0, "module"), passed, node)


def _tracer(name: str) -> Handler:
    def trace(frame: Frame, given: Arguments, node: ast.AST) -> None:
        """Only a call of compiled code matters here, so modules are left alone."""
        if not frame.is_traced and isinstance(given.first, (Function, Compiler)):
            with _under(frame, name, node):
                frame.call(given.first, Arguments(more=Tensor(frame.origin(node))), node)

    return trace


for _name in ("torch.fx.symbolic_trace", "torch.jit.trace"):
    MODEL.on(_name)(_tracer(_name))
