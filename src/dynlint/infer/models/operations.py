"""Whether Dynamo traces one of Python's protocols on an object that has no source to read."""

from __future__ import annotations

import ast

from dynlint.infer.domain.reasons import PythonProtocol, Why
from dynlint.infer.domain.summary import WITH_DYNAMO
from dynlint.infer.domain.values import Namespace, Partial, Unknown, Value, name_of
from dynlint.infer.eval.state.frame import Frame
from dynlint.torchdb.calls import listing_of


def supports(frame: Frame, protocol: PythonProtocol, value: Value, node: ast.AST) -> bool:
    """Without Dynamo, Python itself runs the operation."""
    if frame.tracer not in WITH_DYNAMO:
        return type(value) is not Unknown or value.why == Why.OPAQUE
    name = name_of(value)
    if protocol in ("operator", "compare"):  # the rules hear of these as an `Operation`
        return name in ("fractions.Fraction()", "decimal.Decimal()")
    if protocol == "enter":
        return name == "torch.device()" or bool(listing_of(f"{name}.__enter__"))
    if protocol == "get-item":  # a generic type, or a table that a model answers for
        return (
            name.startswith(("typing.", "builtins.", "sys."))
            or name.endswith(".__dict__")
            or isinstance(value, (Namespace, Partial))
        )
    return protocol == "set-attribute" and name.startswith("torch.backends.")
