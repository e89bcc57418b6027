"""A tensor is used where Python wants a number.

A size, a slice bound, a list index, `range` and many arguments of torch calls take a Python number.
Given a tensor, they call `.item()` on it without saying so.

Keep sizes as Python ints from the start: take them from `.shape` or from the settings, not from a
tensor that holds them. Where the number really is data, work at a fixed size and mask. For a
window `x[start : start + n]`, index with `start + torch.arange(n)`.
"""

import ast

from dynlint.api import (
    Call,
    Dict,
    Index,
    Instance,
    Problem,
    Rule,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unsupported,
    Value,
    Verdict,
    as_recorded,
    capability,
    constant,
    held_by,
    is_listed,
    number_parameters,
    numbers_given,
    options_of,
    refuses_read_number,
    scalar_with,
    since_listed,
    tensor_in,
    window_positions,
)

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        length = (x[0] > 0).sum()
        return x[:, :length].sum(dim=1)
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        length = (x[0] > 0).sum()
        keep = torch.arange(x.shape[1]) < length
        return torch.where(keep, x, 0).sum(dim=1)
"""

rule = Rule("DYN103", "tensor-as-number", __doc__, BAD, GOOD)
rule.offers("sizes.product", "masks.lengths", "values.window", "values.index", "values.fill")
rule.in_logs(
    cause="a tensor is used where Python needs a number: a size, a bound or an index",
    rewrite="keep sizes and counts as Python ints from where they are made, or index with tensor "
    "operations",
    line=r"[\[(]",
)


def _data(value: Value | None) -> Tensor | None:
    """A tensor whose value Dynamo can't work out while tracing, and never a number instead."""
    tensor = tensor_in(value)
    if tensor is None or value is None or tensor.traits & Trait.CONSTANT:
        return None
    if any(
        isinstance(option, Scalar) or constant(option) is not None for option in options_of(value)
    ):
        return None
    return tensor


def _is_graph_input(tensor: Tensor) -> bool:
    """Dynamo does read a 0-d tensor that comes into the graph, as an argument or a buffer."""
    if tensor.traits & Trait.PARAMETER:
        return False
    return tensor.dtype != "float" and bool(tensor.traits & (Trait.STATE | Trait.INPUT))


def _captured(needs: str | Verdict, number: Value) -> str | Verdict:
    found = next(filter(None, (scalar_with(each, Trait.READ) for each in held_by(number))), None)
    match found and found.origin and found.origin[1]:
        case ast.Call(ast.Attribute(attr="tolist")):
            return since_listed(capability(needs) if isinstance(needs, str) else needs)
    return needs


def _is_second_start(use: Index) -> bool:
    """Whether it starts a slice, and data also sets the start along an earlier axis."""
    parts = use.node.slice.elts if isinstance(use.node.slice, ast.Tuple) else []
    starts = [part.lower for part in parts if isinstance(part, ast.Slice) and part.lower]
    if use.access != "read" or use.part not in starts:
        return False
    earlier = [use.value_of(each) for each in starts[: starts.index(use.part)]]
    return any(_data(each) or scalar_with(each, Trait.READ) for each in earlier)


@rule.on(Index)
def corner(use: Index) -> Problem | None:
    if not (_data(use.value) or scalar_with(use.value, Trait.READ)) or not _is_second_start(use):
        return None
    advice = "slice one axis at a time, or gather with `torch.arange(size) + start`"
    message = "data sets the starts of two slices"
    return Problem(message, "captured-corner", advice, None, (use.part, use.value))


def _for_bound(use: Index) -> str:
    if positions := window_positions(use):
        return f"index with the window's positions, `{positions}`, in place of the slice"
    slices = [each for each in ast.walk(use.node.slice) if isinstance(each, ast.Slice)]
    part = next((each for each in slices if use.part in (each.lower, each.upper)), None)
    if part is None or part.step:
        return f"pass `{use.code(use.part)}` in as a Python int"
    tests = []
    for bound, symbol in ((part.lower, ">="), (part.upper, "<")):
        if bound:
            is_from_end = isinstance(bound, ast.UnaryOp) and isinstance(bound.op, ast.USub)
            code = (
                f"size {use.code(bound)}".replace(" -", " - ", 1)
                if is_from_end
                else use.code(bound)
            )
            tests.append(f"torch.arange(size) {symbol} {code}")
    inside = tests[0] if len(tests) == 1 else " & ".join(f"({each})" for each in tests)
    return (
        f"make `{use.code(use.part)}` a Python int\n"
        f"if data decides it, keep the whole axis and mask the positions outside `{inside}`"
    )


@rule.on(Index)
def index(use: Index) -> Problem | None:
    part, tensor = use.code(use.part), _data(use.value)
    is_python = any(
        isinstance(base, Seq | Dict) or (isinstance(base, Instance) and base.is_module)
        for base in options_of(use.base)
    )
    because = (use.part, tensor or use.value)
    if is_python and (tensor or scalar_with(use.value, Trait.READ)):
        needs = "tensor-picks-item" if tensor else "captured-number-decides"
        if tensor and not use.is_bound and _is_graph_input(tensor):
            needs = "input-picks-item"
        advice = f"stack the items into one tensor and index that, or make `{part}` a Python int"
        return Problem(
            "a tensor's value picks from a Python sequence", needs, advice, None, because
        )
    if scalar_with(use.value, Trait.READ) and not use.is_bound:
        advice = f"index with the tensor that `{part}` is read from, through `index_select`"
        message = "a number read from a tensor is an index"
        return Problem(message, _captured("captured-index", use.value), advice, None, because)
    if scalar_with(use.value, Trait.READ):
        advice = _for_bound(use)
        message = "a number read from a tensor is a slice bound"
        return Problem(message, _captured("captured-slice-bound", use.value), advice, None, because)
    if tensor and use.is_bound:
        advice = _for_bound(use)
        return Problem("a tensor is a slice bound", "tensor-slice-bound", advice, None, because)
    if tensor and tensor.rank == 0 and tensor.dtype == "int":
        advice = f"index with `{part}[None]`, or use `index_select`"
        message = "a 0-d tensor as an index is read as a number"
        needs = "input-as-index" if _is_graph_input(tensor) else "scalar-tensor-index"
        return Problem(message, needs, advice, None, because)
    return None


@rule.on_call("builtins.range", "list.__mul__", "random.randint", "random.randrange")
def counted(call: Call) -> Problem | None:
    for place, value in enumerate(call.arguments.positional):
        if found := _data(value) or scalar_with(value, Trait.READ):
            needs = "tensor-picks-item" if isinstance(found, Tensor) else "captured-number-decides"
            node = call.argument_node(place)
            advice = f"go up to a fixed limit, and mask what lies past `{call.code(node)}`"
            return Problem("a tensor's value sets a length", needs, advice, None, (node, found))
    return None


@rule.on_call("math.*")
def calculated(call: Call) -> Problem | None:
    name = call.name.removeprefix("math.")
    number = scalar_with(call.subject, Trait.READ)
    if number is None or is_listed(name, "symbolic-math"):
        return None
    advice = f"keep `{call.code(call.subject_node)}` a tensor, and use torch's own `{name}`"
    message = f"`{call.callee}` needs the value of a number read from a tensor"
    return Problem(message, "captured-number-decides", advice, None, (call.subject_node, number))


@rule.on_call("axis argument")
def axis(call: Call) -> Problem:
    advice = "work out the axes with Python numbers, as in `list(range(2, x.dim()))`"
    [axes] = call.arguments.keywords.values()
    needs = _captured("captured-number-decides", axes)
    return Problem("a number read from a tensor names an axis", needs, advice)


@rule.on_call("builtins.set", "builtins.frozenset", "builtins.sorted")
def compared(call: Call) -> Problem | None:
    if not isinstance(call.subject, Seq) or "key" in call.arguments.keywords:
        return None
    if not any(scalar_with(each, Trait.READ) for each in held_by(call.subject)):
        return None
    message = f"`{call.callee}` compares numbers that were read from a tensor"
    return Problem(message, "captured-number-decides", "compare them while they are a tensor")


def _may_be_data(value: Value) -> bool:
    return bool(tensor_in(value) or scalar_with(value, Trait.READ))


@rule.on_call(where=lambda name: name in number_parameters())
def argument(call: Call) -> Problem | None:
    for place, value, verdict in numbers_given(call, _may_be_data):
        node = call.argument_node(place)
        advice = f"give Python numbers for `{call.code(node)}`, from `.shape` or the config"
        if tensor := _data(value):
            needs = "input-as-number" if _is_graph_input(tensor) else verdict
            if call.name.endswith(".tensor_split") and tensor.rank != 0:
                needs = "cut-points"
            needs = as_recorded(needs, call.name, place, tensor)
            message = f"`{call.callee}` reads a tensor as a number"
            return Problem(message, needs, advice, None, (node, tensor))
        refusal = scalar_with(value, Trait.READ) and refuses_read_number(call.name, place)
        if refusal and place not in ("dim", "dims"):  # `axis` reports those
            message = f"`{call.callee}` needs the value of a number read from a tensor"
            return Problem(message, _captured(refusal, value), advice, None, (node, value))
    return None


@rule.on(Unsupported)
def held(use: Unsupported) -> Problem | None:
    if use.topic != "number":
        return None
    place, _, holder = use.operation.partition(":")
    what = "a tensor" if holder == "input" else "a numpy scalar, which Dynamo holds as a tensor"
    given = f"argument {int(place) + 1}" if place.isdigit() else f"`{place}`"
    advice = f"make {given} a Python number with `int` or `float`, outside the compiled code"
    return Problem(f"{given} of `{use.subject}` is {what}", use.verdict, advice)
