"""The calls and attributes that real torch was seen to trace under `fullgraph=True`."""

from __future__ import annotations

from dynlint.core.targets import Release
from dynlint.torchdb.generated import releases_listing


def is_known_to_trace(name: str, release: Release) -> bool:
    """False means unknown, not broken. A call whose bad forms a rule reports counts as known.

    Names are those of calls.toml: "torch.add", "Tensor.view", "Tensor.attributes.T",
    "Module.parameters", "list.append", "torch.nn.ReLU" for building a layer, "torch.nn.ReLU()" for
    calling one, and "torch.distributions.Normal().rsample" for a member of a call's result.
    """
    return release in releases_listing("traceable", name)
