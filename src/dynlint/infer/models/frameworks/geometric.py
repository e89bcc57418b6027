"""PyTorch Geometric."""

from __future__ import annotations

import ast

from dynlint.infer.domain.values import NONE, Arguments, Value
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel

MODEL = LibraryModel()


@MODEL.on("torch_geometric.MessagePassing._set_jittable_templates")
def _keep_propagate(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """It generates a `propagate` for TorchScript, with the same steps as the one in its source."""
    return NONE
