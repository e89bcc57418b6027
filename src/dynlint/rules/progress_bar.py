"""A progress bar in compiled code.

A bar takes locks, reads clocks and prints. Dynamo gives up on the loop that it wraps.

Keep the loop and its bar outside, and compile one step.
"""

from dynlint.api import Call, Problem, Rule, Verdict

BAD = """
import torch
from tqdm import tqdm


class Model(torch.nn.Module):
    def forward(self, x):
        for _ in tqdm(range(2)):
            x = x.tanh()
        return x
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        for _ in range(2):
            x = x.tanh()
        return x
"""

rule = Rule("DYN206", "progress-bar", __doc__, BAD, GOOD)
rule.offers("reports.guard", "reports.progress")
rule.in_logs(
    cause="a progress bar cannot be traced",
    rewrite="keep the loop and its bar outside, and compile the loop's body",
    line=r"\b(?:tqdm|trange)\(",
)


@rule.on_listed
def listed(call: Call, verdict: Verdict) -> Problem:
    return Problem(
        f"`{call.callee}` draws a progress bar",
        verdict,
        f"drop `{call.callee}`, or compile just the body of the loop",
    )
