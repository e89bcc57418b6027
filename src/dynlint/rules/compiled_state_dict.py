"""A `state_dict` passes between a compiled module and a plain one.

The wrapper that `torch.compile` returns holds the model as `_orig_mod`, so every key of its
`state_dict` starts with `_orig_mod.`. A plain model can't load such a checkpoint, and the wrapper
can't load a plain one: `load_state_dict` raises, or with `strict=False` loads nothing. Saving isn't
reported if the project mentions the prefix anywhere, since it probably strips it. This rule also
reports indexing the wrapper of a `Sequential`, which raises.

Save and load through the original model, which shares its weights with the wrapper. Or use
`model.compile()`, which leaves the keys alone.
"""

from dynlint.api import Problem, Rule, SetUpFault

BAD = """
import torch

teacher, student = torch.nn.Linear(4, 4), torch.nn.Linear(4, 4)
fast = torch.compile(student)
fast(torch.randn(2, 4))
teacher.load_state_dict(fast.state_dict())
"""
GOOD = """
import torch

teacher, student = torch.nn.Linear(4, 4), torch.nn.Linear(4, 4)
fast = torch.compile(student)
fast(torch.randn(2, 4))
teacher.load_state_dict(student.state_dict())
"""

rule = Rule("DYN703", "compiled-state-dict", __doc__, BAD, GOOD)
rule.in_logs(
    cause="the keys of a compiled module's state_dict start with _orig_mod.",
    rewrite="save and load through the original model, or compile in place with model.compile()",
)

_MESSAGES = {
    "compiled-keys-saved": "the keys that are saved start with `_orig_mod.`",
    "compiled-keys-loaded": "a plain module is given keys that start with `_orig_mod.`",
    "plain-keys-loaded": "a compiled module is given keys that lack `_orig_mod.`",
}


@rule.on(SetUpFault)
def check(fault: SetUpFault) -> Problem | None:
    if fault.kind == "indexed":
        advice = f"index the original model, or its `_orig_mod`, in `{fault.code()}`"
        return Problem("a compiled wrapper is indexed", "bad-argument", advice, follows="raises")
    if fault.kind not in _MESSAGES:
        return None
    advice = "use the original model's `state_dict` and `load_state_dict`, or `model.compile()`"
    if fault.is_fatal:
        return Problem(_MESSAGES[fault.kind], "bad-argument", advice, follows="raises")
    is_saved = fault.kind == "compiled-keys-saved"
    follows = "keeps a plain model from loading them" if is_saved else "loads nothing"
    return Problem(_MESSAGES[fault.kind], "set-up-mistake", advice, follows=follows)
