"""A value that differs from call to call makes the code compile again each time.

Dynamo keeps a graph for each form of the values that the code reads. Sizes, and most ints and
floats, become symbols once they have changed, and then one graph serves them all. These don't:
strings, bools, functions, the length of a list, the keys of a dict, an int on a module or in a
global, the shape of a parameter, any size under `dynamic=False`, and a symbol whose value the code
needs, as `range(n)` or `alpha=lr` does. After 8 graphs the code runs uncompiled, and under
`fullgraph=True` the call raises.

dynlint counts the graphs that a program's own calls need. Where the value comes from data, the
finding is a warning, and the verdict says "ready unless" it varies.

Pass the value as a tensor, pad inputs to a few fixed sizes, or keep what varies outside the
compiled code. If there are only a few more forms than the limit, raise `recompile_limit`.
"""

from dynlint.api import Problem, Recompile, Rule, pin_kind

BAD = """
import torch


@torch.compile(fullgraph=True)
def update(weight, gradient, rate):
    return weight.add(gradient, alpha=-rate)


weight = torch.zeros(4)
for step in range(12):
    weight = update(weight, torch.randn(4), 0.9**step)
"""
GOOD = """
import torch


@torch.compile(fullgraph=True)
def update(weight, gradient, rate):
    return weight - rate * gradient


weight = torch.zeros(4)
for step in range(12):
    weight = update(weight, torch.randn(4), torch.tensor(0.9**step))
"""

rule = Rule("DYN506", "varying-input", __doc__, BAD, GOOD)
rule.in_logs(
    cause="a value that the graph is specialised on differs between calls",
    rewrite="pass it as a tensor, pad to a few fixed sizes, or keep it outside the compiled code",
)


@rule.on(Recompile)
def check(event: Recompile) -> Problem | None:
    if event.cause != "input":
        return None
    subject = event.subject
    takes = "takes" if event.is_certain else "may take"
    message = f"{subject} {takes} more values than Dynamo's limit of {event.limit} graphs"
    advice = f"pass {subject} as a tensor, or raise `torch._dynamo.config.recompile_limit`"
    if subject.startswith(("axis", "the ")):
        advice = f"pad so that {subject} has a few fixed values, or raise `recompile_limit`"
    if event.pin:
        listed = pin_kind(event.pin)
        message, advice = f"{listed.does}, and {message}", listed.advice.format(code=event.code())
    return Problem(message, "changing-value", advice)
