"""A library call that Dynamo skips or can't trace.

Dynamo reads Python bytecode. It can't follow C extensions, locks or imports, and it skips parts of
the standard library; which parts differs by release.

Most such calls depend only on settings, so make them once in `__init__` or at import, and keep the
result. Or mark a helper with `torch.compiler.assume_constant_result`. Wrap an extension that works
on tensors in a `torch.library.custom_op`.
"""

from dynlint.api import Call, Problem, Rule, Trait, Verdict, is_fixed, is_listed, tensor_in

BAD = """
import json

import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.spec = '{"scale": 2}'

    def forward(self, x):
        return x * json.loads(self.spec)["scale"]
"""
GOOD = """
import json

import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = json.loads('{"scale": 2}')["scale"]

    def forward(self, x):
        return x * self.scale
"""

rule = Rule("DYN304", "untraceable-call", __doc__, BAD, GOOD)
rule.offers("state.hoist", "reports.silence", "values.custom_op")
rule.in_logs(
    cause="Dynamo cannot trace this call into the standard library or a C extension",
    rewrite="make the call in __init__ or the caller and pass the result in, or wrap it in a "
    "custom op",
    line=r"(?<![.\w])(?:re|json|pickle|os|hashlib|heapq|bisect|importlib|inspect|threading|"
    r"subprocess|uuid|gc)(?:\.\w+)+\(",
)

# These trace in their simplest form, and not as models use them.
_BY_USE = {
    "builtins.eval": "eval",
    "contextlib.ExitStack().enter_context": "exit-stack",
    "contextvars.ContextVar().get": "context-variable",
}


def _untraceable(call: Call, verdict: str | Verdict) -> Problem:
    if is_fixed(call):
        advice = f"do `{call.code()}` once in `__init__`, or before the call if its result varies"
    else:
        advice = f"do `{call.code()}` outside the compiled code, or in a `torch.library.custom_op`"
    return Problem(f"Dynamo can't trace `{call.callee}`", verdict, advice)


rule.on_listed(_untraceable)


@rule.on_call(where=lambda name: is_listed(name.rpartition(".")[0], "native-code"))
def native(call: Call) -> Problem:
    advice = f"wrap `{call.callee}` in a `torch.library.custom_op`, with a fake implementation"
    return Problem(f"`{call.callee}` is native code", "native-call", advice)


@rule.on_call("builtins.pow")
def power(call: Call) -> Problem | None:
    tensors = filter(None, map(tensor_in, call.arguments.positional))
    if all(each.traits & Trait.NUMPY for each in tensors):
        return None
    return Problem("Dynamo can't trace `pow` on a tensor", "builtin-power", "write it with `**`")


@rule.on_call(*_BY_USE)
def by_use(call: Call) -> Problem:
    return _untraceable(call, _BY_USE[call.name])


@rule.on_call("lightning.LightningModule().log", "lightning.LightningModule().log_dict")
def lightning_log(call: Call) -> Problem:
    advice = (
        "compile the network inside the module, as in `self.net = torch.compile(self.net)`, and "
        "leave the step uncompiled; with Lightning 2.6 and torch 2.13 this call raises"
    )
    return Problem(f"Dynamo can't trace Lightning's `{call.callee}`", "native-call", advice)
