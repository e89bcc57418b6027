"""`torch.compile` is given a mode, an option or a backend that doesn't exist.

Inductor's modes are spelt with hyphens, as in `"max-autotune"`, and an option has its full name, as
in `"triton.cudagraphs"`. A call may give a mode or options, but not both. Other packages can add
backends, so a backend is reported only if it is nearly the name of one of torch's.

`torch._inductor.list_mode_options()` and `list_options()` give the names.
"""

from dynlint.api import Problem, Rule, SetUpFault

BAD = """
import torch

double = torch.compile(lambda x: x * 2, backend="aot-eager")
double(torch.randn(4))
"""
GOOD = """
import torch

double = torch.compile(lambda x: x * 2, backend="aot_eager")
double(torch.randn(4))
"""

rule = Rule("DYN706", "compile-argument", __doc__, BAD, GOOD)
rule.in_logs(
    cause="torch.compile is given a mode, an option or a backend that doesn't exist",
    rewrite="take the name from the list in torch's message",
)


@rule.on(SetUpFault)
def check(fault: SetUpFault) -> Problem | None:
    if fault.kind == "mode-and-options":
        advice = "keep `options`, and add to it what `list_mode_options` gives for the mode"
        return Problem(
            "both `mode` and `options` are given", "bad-argument", advice, follows="raises"
        )
    if fault.kind == "flag":
        message = f'the option "{fault.subject}" is given something other than a bool'
        return Problem(message, "unknown-option", "pass True or False", follows="raises")
    if fault.kind not in ("backend", "mode", "option"):
        return None
    advice = f'write "{fault.nearest}"' if fault.nearest else f"use a {fault.kind} that torch has"
    needs = "unknown-option" if fault.kind == "option" else "bad-argument"
    return Problem(f'torch has no {fault.kind} "{fault.subject}"', needs, advice, follows="raises")
