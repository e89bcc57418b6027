"""Seeding, generator state, or Python randomness that Dynamo can't follow.

torch's random operations trace. Seeding, saving generator state, most of `random` and
`numpy.random`, and any branch on a Python random number don't. Nor does a size, an index or a count
that comes from `random.randint`.

Draw with torch and keep the result a tensor, as in `torch.where(torch.rand(()) < p, a, b)`. Seed
outside the compiled code.
"""

import ast

from dynlint.api import (
    Branch,
    Call,
    External,
    Index,
    Problem,
    Rule,
    Trait,
    Value,
    Verdict,
    number_parameters,
    numbers_given,
    on_real_data,
    parse_verdict,
    scalar_with,
    tensor_in,
)

BAD = """
import random

import torch


class Model(torch.nn.Module):
    def forward(self, x):
        if random.uniform(0, 1) < 0.5:
            return x
        return x * 2
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.where(torch.rand(()) < 0.5, x, x * 2)
"""

rule = Rule("DYN205", "random-state", __doc__, BAD, GOOD)
rule.offers("values.draw", "branches.skipping")
rule.in_logs(
    cause="Python's random numbers, seeding and generator state cannot be traced",
    rewrite="seed outside the compiled code, and draw with torch.rand or torch.randint",
    line=r"(?<![.\w])random\.\w+\(|manual_seed\w*\(|[gs]et_rng_state\w*\(|\bfork_rng\(",
)


_IN_EXPORT = parse_verdict({"compile": "all", "export": "all"})


@rule.on_listed
def listed(call: Call, verdict: Verdict) -> Problem:
    advice = f"draw with torch's own random operations, or do `{call.code()}` before the call"
    return Problem(f"`{call.callee}` uses random state outside the graph", verdict, advice)


@rule.on_call("numpy.random.uniform", "numpy.random.normal", "numpy.random.randint")
def drawn(call: Call) -> Problem | None:
    if call.arguments.get(2, "size") or call.arguments.more or call.arguments.open:
        return None
    advice = f"give `{call.callee}` a `size=`, or draw with torch"
    return Problem(f"`{call.callee}` returns a Python number", "numpy-scalar-draw", advice)


@rule.on_call(*[f"numpy.random.{each}" for each in ("rand", "randn", "random", "random_sample")])
def drawn_alone(call: Call) -> Problem | None:
    if not call.has_exactly(0):
        return None
    advice = f"give `{call.callee}` a size, or draw with torch"
    return Problem(f"`{call.callee}` returns a Python number", "numpy-scalar-draw", advice)


@rule.on_call("random.randint", "random.randrange", "random.uniform")
def exported(call: Call) -> Problem | None:
    """Dynamo makes the number an input of the graph, which an export may not gain."""
    if call.frame.tracer != "strict-export":
        return None
    advice = f"draw with torch in place of `{call.code()}`, or pass the number in"
    return Problem(f"strict export can't take a number from `{call.callee}`", _IN_EXPORT, advice)


@rule.on(Branch)
def branched(branch: Branch) -> Problem | None:
    if not scalar_with(branch.value, Trait.RANDOM):
        return None
    advice = f"make `{branch.code(branch.operand)}` from `torch.rand(())` and use `torch.where`"
    because = (branch.operand, branch.value)
    return Problem("this condition is random", "random-branch", advice, None, because)


@rule.on_call("generator argument")
def seeded(call: Call) -> Problem | None:
    generator = call.arguments.keywords["generator"]
    if not isinstance(generator, External) or generator.name != "torch.Generator()":
        return None
    node = call.argument_node("generator")
    advice = f"drop `generator={call.code(node)}`, or draw before the call and pass the tensor in"
    return Problem("this draws from a generator", "generator", advice, None, (node, generator))


@rule.on(Index)
def indexed(use: Index) -> Problem | None:
    if not scalar_with(use.value, Trait.DRAWN):
        return None
    is_whole = use.is_bound and tensor_in(use.base) and not isinstance(use.part, ast.BinOp)
    needs = "random-slice-bound" if is_whole else "random-count"
    return _as_number(use, use.part, use.value, needs)


@rule.on_call(where=lambda name: name == "builtins.range" or name in number_parameters())
def counted(call: Call) -> Problem | None:
    for place, value, verdict in numbers_given(call, _is_random):
        return _as_number(call, call.argument_node(place), value, on_real_data(verdict))
    for place, value in enumerate(call.arguments.positional):
        if call.name == "builtins.range" and scalar_with(value, Trait.DRAWN):
            return _as_number(call, call.argument_node(place), value, "random-count")
    return None


@rule.on_call("builtins.int")
def truncated(call: Call) -> Problem | None:
    if not _is_uniform(call.subject):
        return None
    return _as_number(call, call.subject_node, call.subject, "random-to-int")


def _is_random(value: Value) -> bool:
    return bool(scalar_with(value, Trait.DRAWN)) or _is_uniform(value)


def _is_uniform(value: Value) -> bool:
    """Dynamo holds the result of `random.uniform` as a tensor too, until it is made an int."""
    number = scalar_with(value, Trait.RANDOM)
    match number and number.type != "int" and number.origin and number.origin[1]:
        case ast.Call(ast.Attribute(attr="uniform") | ast.Name(id="uniform")):
            return True
    return False


def _as_number(event: Call | Index, node: ast.AST, value: Value, needs: str | Verdict) -> Problem:
    advice = f"draw `{event.code(node)}` before the call, or draw with torch and mask"
    return Problem("a random number sets a size or a place", needs, advice, None, (node, value))
