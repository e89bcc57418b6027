"""A torch call that Dynamo doesn't trace.

Some of torch acts on storage or on global settings, and has no place in a graph: `data_ptr`,
`resize_`, backend switches and the like. Compiled code also can't reshape an input in place or
resize an empty `out=` tensor, and an `autograd.Function` must return each tensor that it marks
dirty.

Make the call outside the compiled code, or use the traceable form, such as `sdpa_kernel` in place
of `sdp_kernel`, or a new tensor in place of `resize_`.
"""

import ast

from dynlint.api import (
    Apply,
    Call,
    Problem,
    Rule,
    Seq,
    Tensor,
    Trait,
    Verdict,
    held_by,
    is_graph_input,
    is_listed,
    tensor_in,
)

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        out = x.new_empty(0)
        out.resize_(x.shape)
        return x + out.fill_(1)
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x + torch.ones_like(x)
"""

rule = Rule("DYN408", "unsupported-torch-call", __doc__, BAD, GOOD)
rule.offers("legacy.resize", "legacy.attention", "legacy.spelling")
rule.in_logs(
    cause="Dynamo does not trace this torch call",
    rewrite="use a traceable equivalent, or make the call outside the compiled code",
    line=r"\.(?:data_ptr|resize_|resize_as_|set_|share_memory_)\(|\bsdpa?_kernel\(",
)


@rule.on_listed
def listed(call: Call, verdict: Verdict) -> Problem:
    # A guard skips the call, which only a hint or a diagnostic can bear.
    otherwise = "into a function under `torch.compiler.disable`"
    if call.name.startswith(("torch._dynamo.mark_", "torch.cuda.", "torch.profiler.")):
        otherwise = "put it under `if not torch.compiler.is_compiling():`"
    advice = f"move `{call.callee}` out of the compiled code, or {otherwise}"
    return Problem(f"Dynamo can't trace `{call.callee}`", verdict, advice)


@rule.on_call("torch.jit.script()")
def scripted(call: Call) -> Problem:
    advice = f"leave `{call.callee}` unscripted"
    return Problem("Dynamo can't trace a scripted module", "scripted-module", advice)


@rule.on(Apply)
def repeated_input(applied: Apply) -> Problem | None:
    given = applied.node.args if isinstance(applied.node, ast.Call) else []
    tensors = [applied.code(each) for each in given if tensor_in(applied.value_of(each))]
    for name in tensors:
        if tensors.count(name) > 1 and name.isidentifier():
            advice = f"pass `{name}.view_as({name})` for the second"
            return Problem(f"`{name}` is passed to a Function twice", "repeated-input", advice)
    return None


@rule.on(Apply)
def dirty_input(applied: Apply) -> Problem | None:
    for forward, _ in applied.cls.bindings.of("forward"):
        nodes = list(ast.walk(forward))
        results = [each.value for each in nodes if isinstance(each, ast.Return) and each.value]
        returned = [part for each in results for part in getattr(each, "elts", [each])]
        # A name may be an alias of the input. A call, even one that works in place, is not.
        if not returned or not all(isinstance(each, ast.Call) for each in returned):
            continue
        for node in nodes:
            match node:
                case ast.Call(ast.Attribute(attr="mark_dirty"), [ast.Name(id=name), *_]):
                    message = f"`{applied.cls.name}` marks `{name}` dirty and doesn't return it"
                    advice = f"change `{name}` in a statement of its own, then `return {name}`"
                    return Problem(message, "dirty-input-not-returned", advice)
    return None


@rule.on_call(where=lambda name: is_listed(name, "reshape-in-place"))
def reshaped_input(call: Call) -> Problem | None:
    tensor = tensor_in(call.subject)
    if tensor and tensor.traits & (Trait.PARAMETER | Trait.BUFFER):
        if not isinstance(call.subject_node, ast.Attribute) or call.in_constructor:
            return None
        advice = f"do `{call.code()}` in `__init__`, or use the form without the underscore"
        return Problem("this reshapes a module's tensor in place", "input-changed-in-place", advice)
    if not is_graph_input(call, call.subject_node):
        return None
    name, method = call.code(call.subject_node), call.name.removeprefix("Tensor.").rstrip("_")
    advice = f"write `{name} = {name}.{method}(...)`"
    return Problem("this reshapes an input in place", "input-reshaped-in-place", advice)


@rule.on_call("Tensor.detach_")
def detached_input(call: Call) -> Problem | None:
    if not is_graph_input(call, call.subject_node):
        return None
    name = call.code(call.subject_node)
    advice = f"write `{name} = {name}.detach()`"
    return Problem("this detaches an input in place", "input-changed-in-place", advice)


@rule.on_call("out argument")
def resized_out(call: Call) -> Problem | None:
    match call.argument_node("out"):
        case ast.Subscript(slice=ast.Tuple([ast.Slice(None, None, None), ast.Slice() as part])):
            if part.lower or part.upper or part.step:
                advice = f"assign what `{call.callee}` returns to the slice, in place of `out=`"
                return Problem("this `out=` tensor isn't contiguous", "resized-out", advice)
    out = tensor_in(call.arguments.keywords["out"])
    if not (out and out.origin and _makes_empty(out.origin[1])):
        return None
    advice = f"drop `out=`, and take what `{call.callee}` returns"
    return Problem("this resizes an empty `out=` tensor", "resized-out", advice)


def _makes_empty(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(attr=name), [ast.Constant(0) | ast.Tuple([ast.Constant(0)])]):
            return name in ("empty", "new_empty", "zeros", "new_zeros")
        case ast.Call(ast.Attribute(attr=name), [] | [ast.List([])]):
            return name in ("new", "new_tensor", "tensor", "Tensor", "FloatTensor", "LongTensor")
    return False


_WITH_FACTOR = {"Tensor.add_": 2, "Tensor.addcmul_": 3, "Tensor.addcdiv_": 3}


@rule.on_call(*_WITH_FACTOR)
def factor_first(call: Call) -> Problem | None:
    if len(call.arguments.positional) != _WITH_FACTOR[call.name]:
        return None
    keyword = "alpha" if call.name == "Tensor.add_" else "value"
    advice = f"pass the factor last, as `{keyword}={call.code(call.argument_node(0))}`"
    needs = "factor-before-operand" if keyword == "alpha" else "factor-before-operands"
    return Problem(f"`{call.callee}` is given its factor first, a deprecated form", needs, advice)


@rule.on_call("torch._shape_as_tensor", "torch.onnx.operators.shape_as_tensor")
def shape_as_tensor(call: Call) -> Problem | None:
    """Dynamo gives a `torch.Size` for it, which serves until a tensor is needed."""
    function = call.frame.function
    nodes = ast.walk(function.node) if function else ()
    used = [part for node in nodes for part in _as_tensors(node)]
    if call.node not in [part.value if isinstance(part, ast.Subscript) else part for part in used]:
        return None
    advice = f"use `torch.tensor({call.code(call.subject_node)}.shape)`"
    return Problem(f"Dynamo gives a `torch.Size` for `{call.callee}`", "shape-as-tensor", advice)


def _as_tensors(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Attribute(owner):
            return [owner]
        case ast.Call(ast.Attribute(attr="stack" | "cat"), [ast.ListComp(each), *_]):
            return [each]
        case ast.Call(ast.Attribute(attr="stack" | "cat"), [ast.List(held) | ast.Tuple(held), *_]):
            return held
    return []


@rule.on_call("torch.FloatTensor", "torch.Tensor", "Tensor.new")
def typed_constructor(call: Call) -> Problem | None:
    given = call.arguments.first
    tensor = next(filter(None, map(tensor_in, held_by(given))), None)
    if tensor is None or not call.has_exactly(1) or getattr(given, "kind", "list") != "list":
        return None
    if isinstance(given, Seq):
        is_refused = call.name != "torch.FloatTensor" or bool(tensor.traits & Trait.NUMPY)
        needs = "constructor-of-tensors"
    else:
        is_refused = call.name == "torch.FloatTensor" and _is_array_of_64_bits(tensor)
        needs = "constructor-of-array"
    if not is_refused:
        return None
    advice = f"use `torch.stack` or `torch.as_tensor`, then `.float()`, in place of `{call.callee}`"
    message = f"`{call.callee}` can't copy from this while it is traced"
    return Problem(message, needs, advice, None, (call.argument_node(0), tensor))


def _is_array_of_64_bits(array: Tensor) -> bool:
    match array.traits & Trait.NUMPY and array.origin and array.origin[1]:
        case ast.Call(ast.Attribute(attr="zeros" | "ones" | "eye"), [_], []):
            return True
        case ast.Call(ast.Attribute(attr="arange" | "linspace"), _, []):
            return True
    return False
