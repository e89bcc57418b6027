"""What torch says of its own functions, for those that no probe calls."""

from __future__ import annotations

from collections.abc import Iterator

import torch
from torch._dynamo import trace_rules
from torch._dynamo.variables import TorchInGraphFunctionVariable

READS_DATA = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}


def runs_without_data(operator: torch._ops.OpOverload) -> bool:
    """A composite operator doesn't count: it may read a value on the way."""

    def has_kernel(key: str) -> bool:
        return bool(operator.has_kernel_for_dispatch_key(getattr(torch._C.DispatchKey, key)))

    gives_tensors = all("Tensor" in str(each.type) for each in operator._schema.returns)
    return (
        gives_tensors
        and READS_DATA.isdisjoint(operator.tags)
        and has_kernel("Meta")
        and not has_kernel("CompositeImplicitAutograd")
    )


def declared_traceable() -> Iterator[str]:
    """Functions that Dynamo puts in the graph, and whose operators all work on shapes alone."""
    for name in dir(torch._C._VariableFunctions):
        function, packet = getattr(torch, name, None), getattr(torch.ops.aten, name, None)
        if not isinstance(packet, torch._ops.OpOverloadPacket) or function is None:
            continue
        overloads = [getattr(packet, each) for each in packet.overloads()]
        operators = [
            each
            for each in overloads
            if torch._C._dispatch_has_kernel(each.name())
            and not any(argument.is_out for argument in each._schema.arguments)
        ]
        is_in_graph = trace_rules.lookup(function) is TorchInGraphFunctionVariable
        changes_its_input = name.endswith("_")  # Dynamo refuses some of these by name
        is_plain = operators and all(map(runs_without_data, operators))
        if is_in_graph and is_plain and not changes_its_input:
            yield f"torch.{name}"
