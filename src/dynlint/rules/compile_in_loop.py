"""Code is compiled afresh on each round of a loop.

Calling `torch.compile` again is usually harmless, because graphs are kept with the function's code
and found again. They are not found if the backend is a new object each time, if the module's class
is defined inside the loop, or if `isolate_recompiles=True` gives each wrapper its own cache. Each
round then pays for a whole compilation.

Compile once, before the loop, and call the result inside it.
"""

from dynlint.api import Problem, Recompile, Rule

BAD = """
import torch


def step(x):
    return x.relu() + 1


for _ in range(12):
    fast = torch.compile(step, fullgraph=True, backend=lambda graph, inputs: graph)
    fast(torch.randn(4))
"""
GOOD = """
import torch


def step(x):
    return x.relu() + 1


fast = torch.compile(step, fullgraph=True, backend=lambda graph, inputs: graph)
for _ in range(12):
    fast(torch.randn(4))
"""

rule = Rule("DYN702", "compile-in-loop", __doc__, BAD, GOOD)
rule.in_logs(
    cause="the code is compiled afresh, with a new backend object or a new class",
    rewrite="compile once, before the loop",
)


@rule.on(Recompile)
def check(event: Recompile) -> Problem | None:
    if event.cause != "fresh":
        return None
    message = f"this is run again, and {event.subject}"
    advice = "compile once, before the loop, and call the result inside it"
    return Problem(message, "changing-value", advice, follows="compiles the code again each time")
