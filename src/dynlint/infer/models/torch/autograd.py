"""Custom `autograd.Function`s."""

from __future__ import annotations

import ast
import itertools

from dynlint.infer.domain.conditions import TRAINING, Condition
from dynlint.infer.domain.events import Apply, Construct
from dynlint.infer.domain.summary import WITH_DYNAMO
from dynlint.infer.domain.values import (
    BOOL,
    Arguments,
    Class,
    External,
    Instance,
    Partial,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    Wrapped,
    unwrapped,
)
from dynlint.infer.eval.objects import members
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.compiled import settings
from dynlint.infer.models.torch.gradients import tracking
from dynlint.infer.models.torch.restrictions import views
from dynlint.torchdb.tables import names

CONTEXT = "torch.autograd.function.FunctionCtx"


def is_function(cls: Class) -> bool:
    return not names("autograd-functions").isdisjoint(cls.externals)


def apply(frame: Frame, cls: Class, arguments: Arguments, node: ast.AST) -> Value:
    frame.emit(Apply(node, cls, arguments))
    tensors = [each for each in arguments.positional if type(each) is Tensor]
    if any(views.may_be_same(frame, *pair) for pair in itertools.combinations(tensors, 2)):
        support.leave_unrecorded(frame, node)  # a rule hears of one name twice
    if _is_class_method(members.member(frame, cls.mro, "forward")):
        support.leave_unrecorded(frame, node)
    context = Instance(None, CONTEXT, None, False)
    context.is_temporary = True
    saved = Tensor(frame.origin(node, "it was saved for the backward pass"))
    context.attributes["saved_tensors"] = Seq("tuple", (), saved)
    context.attributes["needs_input_grad"] = Seq("tuple", (), BOOL)
    separate = members.member(frame, cls.mro, "setup_context")
    forward = frame.attribute(cls, "forward", node)
    result = frame.call(forward, arguments if separate else arguments.after(context), node)
    if separate:
        inputs = frame.sequence("tuple", arguments.positional, arguments.more)
        frame.call(
            frame.attribute(cls, "setup_context", node), Arguments([context, inputs, result]), node
        )
    if tracking.is_on(frame):
        result = tracking.of_custom_operator(frame, arguments, result, node, has_derivative=True)
    if frame.tracer in WITH_DYNAMO:
        _trace_backward(frame, cls, context, node)
    return Tensor(frame.origin(node), traits=Trait.GUESSED) if type(result) is Unknown else result


def _is_class_method(defined: Value | None) -> bool:
    return type(defined) is Wrapped and defined.role == "class"


def _trace_backward(frame: Frame, cls: Class, context: Instance, node: ast.AST) -> None:
    """Follows `backward`, which Dynamo traces only where gradients flow."""
    if frame.name.endswith(".backward") or settings.lacks_gradients(frame):
        return
    held = frame.conditions
    if frame.state.by_default:
        frame.conditions += (Condition(node, True, TRAINING, True),)
    gradient = Tensor(frame.origin(node, "it is a gradient"), "float")
    defined = members.member(frame, cls.mro, "backward")
    if not defined or _is_class_method(defined) or type(unwrapped(defined)) is Partial:
        support.leave_unrecorded(frame, node)
    if defined:
        backward = frame.attribute(cls, "backward", node)
        given = Arguments([context, gradient], more=gradient)
        frame.strategy.call_subgraph(frame, backward, given, node, "backward-effect")
    frame.conditions = held


def context_attribute(frame: Frame, context: Instance, name: str, node: ast.AST) -> Value:
    """An attribute of a Function's `ctx` that its `forward` didn't set."""
    if name == "saved_variables":
        frame.emit(Construct(node, "saved-variables"))
        return context.attributes["saved_tensors"]
    return External(f"{CONTEXT}().{name}")
