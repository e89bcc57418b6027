"""An operator that the ONNX exporter has no translation for.

`torch.export` accepts the call, and the exporter then stops with "No ONNX function found". This is
reported under `--mode onnx`, and for `torch.onnx.export` calls that go through `torch.export`. Some
calls are translated only for fixed sizes: adaptive pooling keeps its example's window, and is
silently wrong at other sizes.

Write it with other operators, pass a `custom_translation_table`, or do it outside the model.
"""

from dynlint.api import Call, Pin, Problem, Rule, lacks_translation, parse_verdict, pin_problem

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.lgamma(x.abs() + 1)
"""

GOOD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        x = x.abs() + 1  # Stirling's series
        return (x - 0.5) * x.log() - x + 0.9189385 + 1 / (12 * x)
"""

rule = Rule("DYN603", "no-onnx-translation", __doc__, BAD, GOOD)
rule.in_logs(
    cause="the ONNX exporter has no translation for this operator",
    rewrite="write it with other operators, or pass a custom_translation_table",
)

_NEVER = parse_verdict({"compile": "none"})
_IN_EXPORT = parse_verdict({"compile": "none", "export": "all"})


@rule.on(Pin)
def pinned(pin: Pin) -> Problem | None:
    return pin_problem(pin, rule)


@rule.on_call(*[f"{o}.{name}" for o in ("torch", "Tensor") for name in ("amax", "amin", "aminmax")])
def without_dim(call: Call) -> Problem | None:
    if call.frame.tracer != "onnx" or not call.has_exactly(call.name.startswith("torch.")):
        return None
    advice = f"use `max()` or `min()` in place of `{call.code()}`, or give it a `dim`"
    return Problem(f"`{call.callee}` has no ONNX translation without a `dim`", _IN_EXPORT, advice)


@rule.on_call(where=lambda name: bool(lacks_translation(name)))
def check(call: Call) -> Problem | None:
    if call.frame.tracer != "onnx":
        return None
    verdict = _NEVER._replace(export=lacks_translation(call.name))
    advice = f"write `{call.code()}` with other operators, or give it a `custom_translation_table`"
    return Problem(f"`{call.callee}` has no ONNX translation", verdict, advice)
