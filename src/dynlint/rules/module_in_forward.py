"""A parameter, buffer or layer is made or replaced in compiled code.

Dynamo takes a module's state as given. Layers without parameters, such as `nn.CrossEntropyLoss()`,
are fine to make. A layer with parameters that is made on each call is also never trained.

Make it in `__init__`, and update buffers in place.
"""

from dynlint.api import (
    Call,
    Problem,
    Rule,
    Store,
    Trait,
    Verdict,
    constant,
    is_fixed,
    is_listed,
    tensor_in,
)

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.nn.Linear(4, 2)(x)
"""
GOOD = """
import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.head = torch.nn.Linear(4, 2)

    def forward(self, x):
        return self.head(x)
"""

rule = Rule("DYN404", "module-in-forward", __doc__, BAD, GOOD)
rule.offers("legacy.spelling", "state.layer")
rule.in_logs(
    cause="a module, parameter or buffer is created in compiled code",
    rewrite="create it in __init__, or use the function in torch.nn.functional",
    line=r"\bnn\.[A-Z]\w*\(|\.(?:register_(?:buffer|parameter)|add_module)\(",
)


def _made(call: Call, what: str, needs: str | Verdict) -> Problem:
    advice = f"move `{call.code()}` to `__init__`"
    if not is_fixed(call):
        advice = (
            f"`{call.code()}` depends on the input: use a plain tensor, or `torch.nn.functional`"
        )
    return Problem(f"{what} is made here", needs, advice)


@rule.on_call("torch.nn.Parameter")
def parameter(call: Call) -> Problem | None:
    data, learns = tensor_in(call.subject), call.arguments.get(1, "requires_grad")
    if data and data.traits & Trait.STATE and constant(learns) is False:
        return None  # Dynamo takes it for the stored tensor
    return _made(call, "a parameter", "new-parameter")


def _is_norm(name: str) -> bool:
    return name.startswith(("torch.nn.InstanceNorm", "torch.nn.SyncBatchNorm")) and "(" not in name


@rule.on_call(where=lambda name: name.startswith("torch.nn.") and name.endswith("Loss"))
def loss(call: Call) -> Problem | None:
    for keyword in ("size_average", "reduce") if "CrossEntropy" not in call.name else ():
        if isinstance(constant(call.arguments.keywords.get(keyword)), bool):
            advice = f"give `{call.callee}` a `reduction=`, in place of `{keyword}=`"
            return Problem(f"a loss is made here with the old `{keyword}`", "old-reduction", advice)
    return None


@rule.on_call(where=lambda name: is_listed(name, "layers-with-parameters") or _is_norm(name))
def layer(call: Call) -> Problem | None:
    given = call.arguments.keywords
    asked = [constant(given.get(each)) for each in ("affine", "elementwise_affine")]
    if False in asked or (".InstanceNorm" in call.name and True not in asked):
        return None
    return _made(call, "a layer with parameters", "new-layer")


@rule.on_call("Module.register_buffer")
def buffer(call: Call) -> Problem | None:
    return None if call.in_constructor else _made(call, "a buffer", "new-buffer")


@rule.on(Store)
def replaced(store: Store) -> Problem | None:
    if store.is_buffer and tensor_in(store.value) and not store.in_constructor:
        advice = f"update it in place, as in `{store.code()}.add_(...)` or `.copy_(...)`"
        return Problem("a buffer is assigned to", "buffer-assignment", advice)
    return None


@rule.on_listed
def listed(call: Call, verdict: Verdict) -> Problem:
    advice = f"move `{call.code()}` to {'`__init__`' if is_fixed(call) else 'the caller'}"
    return Problem(f"`{call.callee}` changes a module's state", verdict, advice)
