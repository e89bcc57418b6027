"""Logging or warning from compiled code.

Dynamo doesn't trace `logging` or `warnings.warn`. The call splits the graph even if its level is
off, and even behind a cache that makes it log once.

Put it under `if not torch.compiler.is_compiling():`, or move it to `__init__` if it is about the
settings.
"""

from dynlint.api import Call, Problem, Rule, Verdict, is_logging

BAD = """
import logging

import torch


class Model(torch.nn.Module):
    def forward(self, x):
        logging.getLogger(__name__).debug("scaling")
        return x * 2
"""
GOOD = """
import logging

import torch


class Model(torch.nn.Module):
    def forward(self, x):
        if not torch.compiler.is_compiling():
            logging.getLogger(__name__).debug("scaling")
        return x * 2
"""

rule = Rule("DYN202", "logging-call", __doc__, BAD, GOOD)
rule.offers("reports.guard")
rule.in_logs(
    cause="logging and warnings cannot go in a graph",
    rewrite="log from __init__ or the caller, or put it under `if not "
    "torch.compiler.is_compiling():`",
    line=r"(?i)\b_*log(?:ger|ging)?\.(?:debug|info|warn|error|exception|critical|log)\w*\(|"
    r"\bwarnings\.\w+\(",
)


def _problem(call: Call, needs: str | Verdict) -> Problem:
    advice = f"put `{call.callee}(...)` under `if not torch.compiler.is_compiling():`"
    return Problem(f"`{call.callee}` is a side effect", needs, advice)


@rule.on_call(where=is_logging)
def logged(call: Call) -> Problem:
    return _problem(call, "logging")


@rule.on_call(
    "logging.getLogger", "logging.getLogger().isEnabledFor", "logging.getLogger().setLevel"
)
def consulted(call: Call) -> Problem:
    return _problem(call, "logger-settings")


@rule.on_call("warnings.warn")
def warned(call: Call) -> Problem:
    return _problem(call, "warning")


rule.on_listed(_problem)
