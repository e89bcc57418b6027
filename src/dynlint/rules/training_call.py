"""An optimizer, a scheduler, a scaler or a distributed wrapper inside compiled code.

Dynamo breaks the graph at `optimizer.step()`, and skips `zero_grad` and the methods of schedulers
and of `GradScaler`. Without `fullgraph=True` that is how a compiled optimizer step normally runs,
so there it is a warning. The `forward` of `DistributedDataParallel` or `FullyShardedDataParallel`
doesn't trace, nor do the hooks that `fully_shard` puts on a submodule, nor a collective with
`async_op=True`.

Compile the forward pass and the loss, and step outside. Compile the model first and wrap the
result. With `fully_shard`, compile each block by itself: a block's own hooks run outside its graph.
"""

from dynlint.api import Call, Problem, Rule, constant

BAD = """
import torch

net = torch.nn.Linear(4, 1)
optimizer = torch.optim.SGD(net.parameters(), lr=0.1)


@torch.compile(fullgraph=True)
def loss_of(x):
    optimizer.zero_grad()
    return net(x).square().mean()


loss_of(torch.randn(2, 4)).backward()
optimizer.step()
"""
GOOD = """
import torch

net = torch.nn.Linear(4, 1)
optimizer = torch.optim.SGD(net.parameters(), lr=0.1)


@torch.compile(fullgraph=True)
def loss_of(x):
    return net(x).square().mean()


optimizer.zero_grad()
loss_of(torch.randn(2, 4)).backward()
optimizer.step()
"""

rule = Rule("DYN410", "training-call", __doc__, BAD, GOOD)
rule.in_logs(
    cause="Dynamo doesn't trace optimizers, schedulers, scalers or distributed wrappers",
    rewrite="step outside the compiled code, and compile the model before wrapping or sharding it",
    line=r"\.(?:zero_grad|step|unscale_|get_last_lr)\(|scaler\.|async_op",
)

_WRAPPERS = {
    "DDP": (
        "DistributedDataParallel's `forward` is compiled",
        "compile the model, and wrap the result",
    ),
    "FSDP": ("FSDP's `forward` is compiled", "compile the model, and wrap the result"),
    "fully_shard": (
        "this runs the hooks that `fully_shard` put on a module",
        "compile each sharded block by itself, in place of the whole model",
    ),
    "flattened parameters": (
        "FSDP has flattened this module's parameters",
        "pass `use_orig_params=True` to FSDP",
    ),
}


def _is_a_method(name: str) -> bool:
    is_ours = name.startswith("torch.optim.") or "GradScaler()." in name
    return is_ours and "()." in name and not name.endswith(".forward")


@rule.on_call(where=_is_a_method)
def stepped(call: Call) -> Problem:
    message = f"Dynamo doesn't trace `{call.callee}`"
    if call.name.endswith(".wrapped_step"):
        message = "a scheduler has wrapped this `step` in a function that Dynamo skips"
    return Problem(message, "training-step", f"call `{call.callee}` outside the compiled code")


@rule.on_call("wrapper *")
def wrapped(call: Call) -> Problem:
    kind = call.name.removeprefix("wrapper ")
    is_outermost = call.frame.function is None and kind in ("DDP", "FSDP")
    message, advice = _WRAPPERS[kind]
    return Problem(message, "outer-wrapper" if is_outermost else "training-step", advice)


@rule.on_call("torch.distributed.*")
def waited_for(call: Call) -> Problem | None:
    if constant(call.arguments.keywords.get("async_op")) is not True:
        return None
    advice = f"drop `async_op` from `{call.callee}`; the compiler overlaps it by itself"
    return Problem(f"`{call.callee}` is asynchronous", "async-collective", advice)


@rule.on_call("torch.nn.utils.clip_grad_norm_")
def clipped(call: Call) -> Problem | None:
    if constant(call.arguments.get(3, "error_if_nonfinite")) is not True:
        return None
    advice = "test the norm that it returns outside the compiled code"
    return Problem("`error_if_nonfinite` branches on the norm", "tensor-branch", advice)
