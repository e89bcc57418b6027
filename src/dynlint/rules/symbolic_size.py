"""A size is passed to something that needs a constant.

With dynamic shapes a size is a symbol, and so is a comparison of sizes. `divmod`, `math.gcd`,
`math.isqrt` and flags such as `is_causal` take only real ints and bools.

Use `//` and `%`, and turn a comparison into a bool with an `if`.
"""

from dynlint.api import (
    Call,
    Pin,
    Problem,
    Rule,
    Trait,
    held_by,
    is_listed,
    pin_problem,
    scalar_with,
)

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        count, extra = divmod(x.shape[1], 3)
        return x[:, extra:] / count
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        count, extra = x.shape[1] // 3, x.shape[1] % 3
        return x[:, extra:] / count
"""

rule = Rule("DYN503", "symbolic-size", __doc__, BAD, GOOD)
rule.offers("sizes.symbolic")
rule.in_logs(
    cause="this needs a size as a plain int, but the size is symbolic",
    rewrite="use // and % for divmod, bool() on a size comparison, or compute it once in __init__",
    line=r"\b(?:divmod|gcd|lcm|isqrt)\(|is_causal",
)


@rule.on(Pin)
def pinned(pin: Pin) -> Problem | None:
    return pin_problem(pin, rule)


@rule.on_call(where=lambda name: is_listed(name, "need-constants"))
def computed(call: Call) -> Problem | None:
    for place, value in enumerate(call.arguments.positional):
        held = held_by(value) if call.name == "builtins.sorted" and call.has_exactly(1) else [value]
        if size := next(filter(None, (scalar_with(each, Trait.SIZE) for each in held)), None):
            node = call.argument_node(place)
            advice = f"work on `{call.code(node)}` with arithmetic, or take it from the settings"
            message = f"`{call.callee}` needs the actual size"
            return Problem(message, "needs-constant-size", advice, None, (node, size))
    return None


@rule.on_call("torch.nn.functional.scaled_dot_product_attention")
def flagged(call: Call) -> Problem | None:
    size = scalar_with(call.arguments.get(5, "is_causal"), Trait.SIZE)
    if size is None:
        return None
    node = call.argument_node("is_causal")
    advice = f"pass `True if {call.code(node)} else False`"
    message = "`is_causal` is given a comparison of sizes"
    return Problem(message, "size-comparison-as-flag", advice, None, (node, size))
