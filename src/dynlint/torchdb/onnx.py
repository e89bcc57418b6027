"""The calls that `torch.onnx.export(dynamo=True)` has no translation for."""

from __future__ import annotations

from dynlint.core.targets import Release
from dynlint.torchdb.generated import releases_listing


def lacks_translation(name: str) -> frozenset[Release]:
    """The releases where the call's plainest form fails. Names are spelt as in traceable.py."""
    return releases_listing("onnx", name)
