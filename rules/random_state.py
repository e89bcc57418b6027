"""Seeding, generator state, or Python randomness that Dynamo can't follow.

torch's random operations trace. Seeding, saving generator state, most of `random` and
`numpy.random`, and any branch on a Python random number don't.

Draw with torch and keep the result a tensor, as in `torch.where(torch.rand(()) < p, a, b)`. Seed
outside the compiled code.
"""

from dynlint.api import Branch, Call, External, Problem, Rule, Trait, Verdict, scalar_with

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
