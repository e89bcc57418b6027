"""Triton's helpers, and ATen's operators as `torch.ops.aten` names them."""

from __future__ import annotations

import ast

from dynlint.infer.domain.lattice import pooled_traits
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import Arguments, External, Method, Scalar, Tensor, Unknown, Value
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.frameworks import listed
from dynlint.infer.models.handlers import LibraryModel
from dynlint.torchdb.tables import return_kinds

MODEL = LibraryModel()
MODEL.traced.add("torch.ops.aten.*")
_ATEN = "torch.ops.aten."


@MODEL.on("triton.cdiv", "triton.next_power_of_2", traces=True)
def _size(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    for each in arguments.positional:
        frame.leave_gap(node, "number", each)
    return Scalar("int", *pooled_traits(arguments.positional))


@MODEL.on_any(lambda name: name.startswith(_ATEN))
def _operator(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    """Dynamo puts any operator in the graph, unless its data decides what it gives."""
    operator = callee.name.removeprefix(_ATEN).partition(".")[0]
    if f"torch.{operator}" in return_kinds():
        return frame.call(External(f"torch.{operator}"), arguments, node)
    if f"Tensor.{operator}" in return_kinds() and type(arguments.first) is Tensor:
        return frame.call(Method(arguments.first, operator), arguments.without_first(), node)
    if operator in listed.names("aten-reads-data"):
        frame.leave_gap(node, "call", frame.unknown(Why.CAPTURED, node, callee.name))
    return Unknown(Why.INPUT, frame.origin(node), callee.name, "input")  # one tensor, or several
