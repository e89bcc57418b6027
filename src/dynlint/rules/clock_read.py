"""Reading a clock in compiled code.

A clock's value can't be part of a graph. The split also makes the timing wrong, as it prevents the
fusion that is being timed.

Time the compiled call from outside, or use `torch.profiler`.
"""

from dynlint.api import Call, Problem, Rule, Verdict

BAD = """
import time

import torch


class Model(torch.nn.Module):
    def forward(self, x):
        self.last_used = time.time()
        return x * 2
"""
GOOD = """
import time

import torch


class Model(torch.nn.Module):
    def forward(self, x):
        if not torch.compiler.is_compiling():
            self.last_used = time.time()
        return x * 2
"""

rule = Rule("DYN204", "clock-read", __doc__, BAD, GOOD)
rule.offers("reports.guard", "reports.clock")
rule.in_logs(
    cause="the clock cannot be read in a graph",
    rewrite="time the call from outside the compiled code",
    line=r"\btime\.(?:time|monotonic|process_time)\w*\(|\bperf_counter\w*\(|"
    r"\bdatetime\.(?:utc)?now\(",
)


@rule.on_listed
def listed(call: Call, verdict: Verdict) -> Problem:
    return Problem(
        f"`{call.callee}` reads a clock",
        verdict,
        (
            f"move `{call.callee}` out of the compiled code, "
            "or put it under `if not torch.compiler.is_compiling():`"
        ),
    )
