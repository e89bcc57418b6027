"""The spelling that the tables of calls use for a name that its library exports twice."""

from __future__ import annotations

from dynlint.torchdb.tables import canonical

_RE_EXPORTED = {
    "torch.functional.F.": "torch.nn.functional.",
    "torch.functional.": "torch.",
    "torch.Tensor.": "Tensor.",
    "torch.nn.Module.": "Module.",
    "torch.distributions.kl.": "torch.distributions.",
    "numpy.ndarray.": "ndarray.",
    "einops.einops.": "einops.",
    "einops.packing.": "einops.",
    **{f"builtins.{kind}.": f"{kind}." for kind in ("str", "list", "tuple", "set", "dict")},
}


def public_name(name: str) -> str:
    """`torch.distributions.normal.Normal().sample` is `torch.distributions.Normal().sample`."""
    for inner, public in _RE_EXPORTED.items():
        if name.startswith(inner):
            return public + name.removeprefix(inner)
    made, call, rest = name.partition("()")
    match made.split("."):
        case ["torch", "distributions", module, kind] if module.islower() and kind[:1].isupper():
            made = f"torch.distributions.{kind}"
        case ["torchvision", "ops", module, member] if module.islower():
            made = f"torchvision.ops.{member}"
    return canonical(made) + call + rest
