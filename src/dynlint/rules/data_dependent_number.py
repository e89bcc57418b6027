"""Non-strict export needs a number that only the data can give.

`x.item()` and the length of `x[mask]` are exported as symbols with no example value. torch's own
operations take them. `int`, `float`, `bool`, `len`, most of `math`, and `min` and `max` of floats
need the actual number, and export ends with "Could not guard on data-dependent expression" or
"Could not extract specialized integer". A loss on two tensors that were masked separately fails
too, since it compares their lengths.

Drop the conversion, use `.shape[0]` in place of `len`, and index both tensors with one mask
variable.
"""

import ast

from dynlint.api import (
    Call,
    Problem,
    Rule,
    Scalar,
    Tensor,
    Trait,
    Value,
    held_by,
    parse_verdict,
)

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        kept = x[x > 0]
        return kept.sum() / len(kept)
"""

GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        mask = x > 0
        return (x * mask).sum() / mask.sum()
"""

rule = Rule("DYN604", "data-dependent-number", __doc__, BAD, GOOD)
rule.in_logs(
    cause="Python needs a number that only the data can give",
    rewrite="keep it a tensor, or pass it to torch's operations without int(), float() or len()",
    line=r"\b(?:int|float|bool|len|min|max)\(",
)

_UNKNOWABLE = parse_verdict({"compile": "none", "export": ">=2.8"})
_TAKE_SYMBOLS = ("math.ceil", "math.floor", "math.trunc", "math.prod", "math.pow")
_OF_NUMPY = ("numpy.sqrt", "numpy.log", "numpy.exp")
_MAY_MOVE_THE_AXIS = ("view", "reshape")
_COMPARE_SHAPES = {
    "mse_loss": "MSELoss",
    "l1_loss": "L1Loss",
    "smooth_l1_loss": "SmoothL1Loss",
    "huber_loss": "HuberLoss",
    "binary_cross_entropy": "BCELoss",
    "binary_cross_entropy_with_logits": "BCEWithLogitsLoss",
}


def _is_non_strict(call: Call) -> bool:
    return call.frame.tracer in ("export", "onnx")


def _is_symbol(value: Value) -> bool:
    """What came from `int(x)` or `len(x)` is not one: export has ended there."""
    if type(value) is not Scalar or not value.traits & Trait.READ or not value.origin:
        return False
    reader = getattr(getattr(value.origin[1], "func", None), "attr", "")
    return reader in ("item", "tolist") or bool(value.traits & Trait.UNBACKED)


def _is_unbacked(value: Value) -> bool:
    traits = value.traits if type(value) is Tensor else 0
    return traits & (Trait.UNBACKED | Trait.NUMPY) == Trait.UNBACKED


def _problem(call: Call, value: Value, advice: str) -> Problem:
    message = f"`{call.callee}` needs a number that the data decides"
    return Problem(message, _UNKNOWABLE, advice, None, (call.subject_node, value))


@rule.on_call("builtins.int", "builtins.float", "builtins.bool", "math.*", *_OF_NUMPY)
def converted(call: Call) -> Problem | None:
    if not _is_non_strict(call) or call.name in _TAKE_SYMBOLS or not _is_symbol(call.subject):
        return None
    if any(getattr(each, "id", "") == "len" for each in ast.walk(call.subject_node)):
        return None
    advice = f"drop the `{call.callee}` from `{call.code()}`, or compute it on a tensor"
    return _problem(call, call.subject, advice)


@rule.on_call("builtins.min", "builtins.max")
def compared(call: Call) -> Problem | None:
    """Export has its own `min` and `max` for ints."""
    given = [inner for each in call.arguments.positional for inner in held_by(each)]
    floats = [each for each in given if _is_symbol(each) and getattr(each, "type", "") == "float"]
    if not _is_non_strict(call) or not floats or len(given) < 2:
        return None
    return _problem(call, floats[0], f"use `torch.sym_{call.name[-3:]}`, or `clamp` the tensor")


@rule.on_call("builtins.len", "Tensor.tolist")
def counted(call: Call) -> Problem | None:
    if not _is_non_strict(call) or not _is_unbacked(call.subject):
        return None
    made = getattr(call.subject.origin and call.subject.origin[1], "func", None)
    if getattr(made, "attr", "") in _MAY_MOVE_THE_AXIS:
        return None
    subject = call.code(call.subject_node)
    advice = f"keep `{subject}` a tensor" if call.receiver else f"read `{subject}.shape[0]`"
    return _problem(call, call.subject, advice)


@rule.on_call(
    *[f"torch.nn.functional.{name}" for name in _COMPARE_SHAPES],
    *[f"torch.nn.{name}()" for name in _COMPARE_SHAPES.values()],
)
def selected_apart(call: Call) -> Problem | None:
    given = call.arguments.positional[:2]
    made = [each.origin[1] for each in given if _is_unbacked(each) and each.origin]
    if not _is_non_strict(call) or len(set(made)) < 2 or not all(map(_counts_anew, made)):
        return None
    message = f"`{call.callee}` compares two lengths that the data decides"
    return Problem(message, _UNKNOWABLE, "index both tensors with one mask variable: `x[mask]`")


def _counts_anew(selection: ast.AST) -> bool:
    """Export remembers the count of one mask, but only where it is an index."""
    match selection:
        case ast.Call(func=ast.Attribute(attr="masked_select")):
            return True
        case ast.Subscript(slice=index):
            return isinstance(index, ast.Compare | ast.BinOp | ast.UnaryOp)
    return False
