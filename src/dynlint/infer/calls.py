"""Calls. A project function is interpreted once for each distinct set of arguments."""

from __future__ import annotations

import ast

from dynlint.infer import (
    classes,
    containers,
    declarations,
    entry_points,
    expressions,
    layers,
    library,
    parameters,
    shortcuts,
    statements,
    tensors,
)
from dynlint.infer.domain.events import Call, Construct, Dispatch, Store
from dynlint.infer.domain.lattice import join, join_all, one_of_many
from dynlint.infer.domain.values import (
    NONE,
    UNKNOWN,
    UNKNOWN_INPUT,
    Arguments,
    Class,
    Const,
    Dict,
    External,
    Function,
    Instance,
    Method,
    OneOf,
    Partial,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    Wrapped,
)
from dynlint.infer.frame import UNTRACED, Edge, Frame, Tracer
from dynlint.infer.world import Compiler, World

MAX_DEPTH = 80
MAX_VARIANTS = 24
PLAIN_DATA = (Const, Scalar, Seq, Dict)

_WIDE_DISPATCH = 4
_WITHOUT_DYNAMO = ("export", "onnx", "in-graph")


def evaluate_call(frame: Frame, node: ast.Call, use: str = "") -> Value:
    callee = expressions.evaluate(frame, node.func)
    if not frame.recording and type(callee) is External and callee.name in shortcuts.plain_layers():
        return layers.make_layer(frame, callee.name, Arguments(), node)
    positional, more = expressions.evaluate_items(frame, node.args) if node.args else ([], None)
    arguments = Arguments(positional, {}, more and one_of_many(more))
    for keyword in node.keywords:
        value = expressions.evaluate(frame, keyword.value)
        if keyword.arg:
            arguments.keywords[keyword.arg] = value
        elif type(value) is Dict:
            arguments.keywords.update({k: v for k, v in value.entries.items() if type(k) is str})
            arguments.open |= value.rest is not None or value.stored
        else:
            arguments.open = True
    if use and frame.tracer == "eager":
        if shortcuts.is_pointless(frame, callee, use):
            return UNKNOWN
        if use == "attribute" and shortcuts.can_wait(callee):
            return shortcuts.Deferred(frame, callee, arguments, node)
    return call(frame, callee, arguments, node)


def call(frame: Frame, callee: Value, arguments: Arguments, node: ast.AST) -> Value:
    if type(callee) is Method:
        return _call_method(frame, callee, arguments, node)
    if type(callee) is External:
        return library.call(frame, callee, arguments, node)
    if type(callee) is Function:
        return call_function(frame, callee, arguments, node)
    if type(callee) is Partial:
        given = callee.arguments
        merged = arguments.after(*given.positional)
        if given.keywords or given.open:
            merged.keywords = {**given.keywords, **arguments.keywords}
            merged.open |= given.open
        return call(frame, callee.function, merged, node)
    if type(callee) is Instance:
        return layers.call_instance(frame, callee, arguments, node)
    if type(callee) is Class:
        return classes.construct(frame, callee, arguments, node)
    if type(callee) is OneOf:
        return _call_any(frame, [o for o in callee.options if o is not NONE], arguments, node)
    if type(callee) is Wrapped:
        return _call_wrapped(frame, callee, arguments, node)
    if type(callee) is Compiler:
        return entry_points.call_compiler(frame, callee, arguments, node)
    return UNKNOWN


def call_without_effects(
    frame: Frame, callee: Value, arguments: Arguments, node: ast.AST, construct: str
) -> Value:
    """Call code that becomes a graph of its own, and mark where it changes outside state."""
    before = len(frame.edges)
    result = call(frame, callee, arguments, node)
    for edge in frame.edges[before:]:
        for event in list(edge.callee.events.values()):
            is_store = isinstance(event, Store) and not getattr(event.owner, "is_temporary", False)
            if is_store or (isinstance(event, Call) and event.name == "list.append"):
                edge.callee.emit(Construct(event.node, construct), construct)
    return result


def _call_any(frame: Frame, options: list[Value], arguments: Arguments, node: ast.AST) -> Value:
    """In a wide table of functions, each entry suits other arguments, so it is traced alone."""
    entries = [o for o in options if type(o) is Function and not (o.closure or o.owner)]
    results: list[Value] = []
    if frame.recording and len(entries) >= _WIDE_DISPATCH:
        frame.emit(Dispatch(node, entries))
        options = [option for option in options if option not in entries]
        results = [_declared_result(frame.world, f, UNKNOWN) for f in entries]
    frame.world.branching += 1
    results += [call(frame, option, arguments, node) for option in options]
    frame.world.branching -= 1
    return join_all(results)


def _call_method(frame: Frame, method: Method, arguments: Arguments, node: ast.AST) -> Value:
    receiver, name = method.receiver, method.name
    if type(receiver) is Tensor:
        return tensors.call_method(frame, receiver, name, arguments, node)
    if type(receiver) is Seq:
        return containers.call_sequence_method(frame, receiver, name, arguments, node)
    if type(receiver) is Dict:
        return containers.call_dict_method(frame, receiver, name, arguments, node)
    if type(receiver) is Instance:
        return layers.call_method(frame, receiver, name, arguments, node)
    if type(receiver) is Class:
        return layers.call_inherited(frame, receiver, name, arguments, node)
    return library.call_text_method(frame, receiver, name, arguments, node)


def _call_wrapped(frame: Frame, callee: Wrapped, arguments: Arguments, node: ast.AST) -> Value:
    role, tracer = callee.role, frame.tracer
    if role in ("disable", "skip"):
        frame.emit(Call(node, "torch.compiler.disable()", arguments, callee))
        if tracer not in (*_WITHOUT_DYNAMO, "eager"):
            tracer = "eager" if role == "disable" else "skipped"
    elif role == "opaque":
        tracer = "eager"
    elif role == "in-graph" and tracer in ("dynamo", "strict-export"):
        tracer = "in-graph"
    elif role == "script":
        library.note(frame, "torch.jit.script()", arguments, node)
        return Tensor(frame.origin(node), traits=Trait.GUESSED)
    elif role == "context":
        frame.emit(Construct(node, "generator-context"))
    outer = frame.tracer, frame.recording, frame.depth
    frame.tracer, frame.recording = tracer, tracer != "eager"
    result = call(frame, callee.inner, arguments, node)
    frame.tracer, frame.recording, frame.depth = outer
    if role == "returns-tensor":
        return Tensor(frame.origin(node, "the settings say so"))
    return _untainted(result) if tracer != frame.tracer else result


def _untainted(value: Value) -> Value:
    """A number from untraced code is an ordinary constant to the tracer."""
    return Scalar(value.type) if type(value) is Scalar else value


def call_function(frame: Frame, function: Function, arguments: Arguments, node: ast.AST) -> Value:
    world = frame.world
    tracer: Tracer = frame.tracer
    if tracer == "skipped" and not frame.recording:  # the callees of a skipped frame are compiled
        tracer = "dynamo"
    is_constructor = function.name.endswith("__init__")
    if tracer == "eager" and shortcuts.is_too_far(frame, function, is_constructor):
        return _declared_result(world, function, UNKNOWN)
    too_deep = len(world.stack) > MAX_DEPTH
    if too_deep or world.stack.count(function.node) > (2 if function.closure else 1):
        return _declared_result(world, function, UNKNOWN)
    depth = 0 if tracer != "eager" else frame.depth + (not is_constructor)
    traced = tracer not in UNTRACED
    bound = parameters.bind(world, function, arguments, traced)
    if tracer != "eager" and function.name.endswith(".forward"):
        bound = _as_for_any_user(world, function, arguments.first, bound, traced)
    key = (function, tracer, depth, *[value.key() for value in bound.values()])
    summary = world.summaries.get(key)
    if summary is None:
        family = (function.node, tracer, arguments.first if function.owner else None)
        world.variants[family] += 1
        if world.variants[family] > MAX_VARIANTS:
            receiver = arguments.positional[:1] if function.owner else []
            bound = parameters.bind(world, function, Arguments(receiver, open=True), traced)
            key = (family,)
            summary = world.summaries.get(key)
    if summary is None:
        summary = world.summaries[key] = Frame(world, function.module, tracer, function)
        summary.depth, summary.variables = depth, bound
        _run(summary, function)
    world.guards_asked += summary.guard_answer is not None
    if tracer != "eager":
        frame.edges.append(Edge(summary, node, bool(frame.loops), frame.gates))
    return summary.result or UNKNOWN


def _as_for_any_user(
    world: World, function: Function, receiver: Value, bound: dict[str, Value], traced: bool
) -> dict[str, Value]:
    """A module that is a root anyway shares that run with callers that pass nothing special."""
    is_root = type(receiver) is Instance and world.instances.get((receiver.cls, True)) is receiver
    if not is_root or world.options.roots != "modules":
        return bound
    key = (function, receiver)
    if key not in world.unseen_calls:
        unseen = Arguments([receiver], {}, UNKNOWN_INPUT, True)
        world.unseen_calls[key] = parameters.bind(world, function, unseen, traced)
    general = world.unseen_calls[key]
    is_covered = all(map(shortcuts.covers, general.values(), bound.values()))
    return dict(general) if is_covered else bound


def _run(frame: Frame, function: Function) -> None:
    node = function.node
    frame.world.stack.append(node)
    if isinstance(node, ast.Lambda):
        frame.result = expressions.evaluate(frame, node.body)
    elif statements.execute(frame, node.body):
        frame.result = join(frame.result, NONE) if frame.result else NONE
    frame.world.stack.pop()
    if frame.yielded:
        frame.result = Seq("iterator", (), frame.yielded)
    elif isinstance(node, ast.AsyncFunctionDef):
        frame.result = UNKNOWN
    elif frame.guard_answer and not node.args.args:
        frame.result = frame.guard_answer  # its other paths are for a missing or an old torch
    frame.result = _declared_result(frame.world, function, frame.result or UNKNOWN)
    frame.trail = []
    if not frame.events:
        frame.seen = {}


def _declared_result(world: World, function: Function, result: Value) -> Value:
    returns = getattr(function.node, "returns", None)
    is_stub = result is NONE and function.owner is not None  # left for subclasses to write
    if returns and (type(result) is Unknown or is_stub):
        return declarations.declared(declarations.scope_of(world, function.module), returns)
    return result
