"""Gives the result of each of torch's operations its shape, and its place in the autograd graph.

A shape comes from the rule that shapes.toml names for the call. Where no rule applies, or too
little is known of the arguments, the result is left as it is.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.sizes import Dims, Shape
from dynlint.infer.domain.values import (
    NONE,
    Arguments,
    Const,
    Instance,
    Seq,
    Tensor,
    Trait,
    Value,
    constant,
    held_by,
    tensor_in,
)
from dynlint.infer.eval.state import pinning, ranges
from dynlint.infer.eval.state.frame import Frame, Operator
from dynlint.infer.models.torch.gradients import tracking
from dynlint.infer.models.torch.shapes import (
    algebra,
    einops,
    factories,
    layers,
    layouts,
    uses,
    windows,
)
from dynlint.infer.models.torch.shapes.operands import RULES, Lost, Operands, Result, Rule
from dynlint.infer.models.torch.shapes.subscripts import assigned, subscript
from dynlint.torchdb.sizes import shape_rule

__all__ = ["factories", "layouts", "windows"]  # Importing them fills RULES.

_OTHER_NAMES = {
    **dict.fromkeys(("shape", "dims", "sizes"), "size"),
    **dict.fromkeys(("split_size_or_sections", "split_sizes"), "split_size"),
    **dict.fromkeys(("query", "tensor", "tgt", "x1"), "input"),
    **dict.fromkeys(("mat2", "x2"), "other"),
    "axis": "dim",
    "keepdims": "keepdim",
    "pad": "padding",
    "k": "length",
    "src_mask": "mask",
}
_SIZES_ASIDE = ("like", *layers.PER_CHANNEL)
"""Operands that give only a dtype and a device, or that go with the channels."""
_RESHAPE_IN_PLACE = ("squeeze_", "unsqueeze_", "t_", "transpose_", "resize_", "resize_as_", "set_")
_Outcome = tuple[Result | None, Operands]


def of_call(frame: Frame, name: str, given: Arguments, result: Value, node: ast.AST) -> Value:
    """A method is named like "Tensor.view", and its receiver is the first argument."""
    subject = given.first
    if type(subject) is Tensor and subject.traits & Trait.NUMPY:
        return result
    made = _of_listed(frame, name, {}, given, result, node)
    uses.by_torch(frame, name, given, node)
    if type(subject) is Tensor and name.removeprefix("Tensor.") in _RESHAPE_IN_PLACE:
        shape = None if frame.conditions else measures.shape_of(made)
        subject.shape, subject.rank = shape, shape and shape.rank
    return tracking.of_call(frame, name, given, made, node)


def of_layer(
    frame: Frame, layer: Instance, given: Arguments, result: Value, node: ast.AST
) -> Value:
    if frame.state.compilation.varying and frame.state.compilation.varying.floats:
        uses.by_torch(frame, layer.external, Arguments([], layer.attributes), node)
    made = _of_listed(frame, layer.external, layer.attributes, given, result, node)
    return tracking.of_layer(frame, layer, given, made, node)


def _is_wanted(frame: Frame) -> bool:
    """Where sizes vary, and before that, where the inputs and the weights are made."""
    state = frame.state
    if frame.is_traced:
        return state.compilation.varying is not None and state.compilation.varying.follows_shapes
    return not frame.is_for_any_user or (state.by_default and bool(state.options.varying_axes))


def _of_listed(
    frame: Frame,
    name: str,
    settings: dict[str, Value],
    given: Arguments,
    result: Value,
    node: ast.AST,
) -> Value:
    if not _is_wanted(frame):
        return result
    listed = shape_rule(name)
    if listed is None and name not in einops.RULES:
        return result
    rule, parameters = (RULES[listed.kind], listed.parameters) if listed else einops.RULES[name]
    spellings = _OTHER_NAMES if listed else {}
    passed = {spellings.get(name, name): value for name, value in given.keywords.items()}
    is_open = given.open or given.more is not None
    for place, parameter in enumerate(parameters):
        if parameter.startswith("*") and parameter[1:] not in passed:
            passed[parameter[1:]] = Seq("tuple", given.positional[place:], given.more, live=True)
        elif place < len(given.positional):
            passed[parameter] = given.positional[place]
    bound, operands = settings | passed, [v for k, v in passed.items() if k not in _SIZES_ASIDE]
    if not parameters[-1].startswith("*"):
        operands += given.positional[len(parameters) :]
    made = _apply(frame, rule, name, bound, is_open, result, node, operands)
    for parameter, kind in listed.forced if listed and frame.state.compilation.varying else ():
        pinning.pin(frame, node, kind, bound.get(parameter))
    return made


def of_attribute(frame: Frame, owner: Value, name: str, result: Value) -> Value:
    """Such as a tensor's `T`, or a layer's `weight`."""
    result = tracking.of_attribute(frame, owner, name, result)
    if type(result) is not Tensor or not _is_wanted(frame):
        return result
    if type(owner) is Instance:
        dims = weight_shape(owner) if name == "weight" else None
        return result.with_shape(Shape(dims)) if dims else result
    shape = measures.shape_of(owner)
    if shape and name in ("T", "H"):
        shape = shape.mapped(lambda dims: dims[::-1])
    elif shape and name in ("mT", "mH"):
        shape = shape.mapped(lambda dims: dims[:-2] + dims[:-3:-1])
    return result.with_shape(shape) if shape else result


def weight_shape(layer: Instance) -> Dims | None:
    settings, kind = Operands(layer.external, layer.attributes, 0, False), layer.external[9:]
    named = {"Linear": "out_features in_features", "Embedding": "num_embeddings embedding_dim"}
    if kind in named:
        return tuple(algebra.setting(settings, name) for name in named[kind].split())
    if kind in ("Conv1d", "Conv2d", "Conv3d"):
        kernel = layer.attributes.get("kernel_size")
        window = kernel.items if type(kernel) is Seq and not kernel.rest else ()
        extents = [measures.dim_of(each) for each in window if constant(each)]
        extents = (
            extents
            if len(extents) == settings.spatial
            else [sizes.fixed() for _ in kind[: settings.spatial]]
        )
        return (algebra.setting(settings, "out_channels"), sizes.fixed(), *extents)
    return None


def of_operator(
    frame: Frame, op: Operator, left: Value, right: Value | None, result: Value, node: ast.AST
) -> Value:
    result = tracking.of_operator(frame, op, left, right, result, node)
    if not _is_wanted(frame):
        return result
    uses.by_operator(frame, op, left, right, node)
    operands = {"input": left, **({"other": right} if right else {})}
    rule = algebra.matmul if isinstance(op, ast.MatMult) else algebra.broadcast
    return _apply(frame, rule, "operator", operands, False, result, node)


def of_index(frame: Frame, base: Tensor, index: Value, result: Value, node: ast.AST) -> Value:
    result = tracking.of_index(frame, base, index, result, node)
    if base.shape is None or not _is_wanted(frame):
        return result
    return _apply(frame, subscript, "item", {"input": base, "index": index}, False, result, node)


def of_assignment(frame: Frame, base: Tensor, index: Value, value: Value, node: ast.AST) -> None:
    """Of `base[index] = value`."""
    tracking.set_item(frame, base, value, node)
    if base.shape and frame.is_traced and _is_wanted(frame):
        operands = {"input": base, "index": index, "value": value}
        _apply(frame, assigned, "item", operands, False, NONE, node)


def _apply(
    frame: Frame,
    rule: Rule,
    name: str,
    bound: dict[str, Value],
    is_open: bool,
    result: Value,
    node: ast.AST,
    operands: Sequence[Value] = (),
) -> Value:
    """Tries each rank that the inputs may have, and drops those that torch would refuse."""
    uncertain = list(_uncertain(bound)) if frame.state.compilation.varying else []
    shared = (
        set.intersection(*({r for r, _ in each.ways} for each in uncertain)) if uncertain else {0}
    )
    outcomes: list[tuple[int, _Outcome]] = []
    for rank in sorted(shared) or [0]:
        call = Operands(name, bound, rank, is_open)
        try:
            outcomes.append((rank, (rule(call), call)))
        except Lost:
            outcomes.append((rank, (None, call)))
        except (IndexError, ValueError):
            continue
    if len(outcomes) > 1:
        outcomes = [each for each in outcomes if not _misfits(each[1][1])] or outcomes
    if not outcomes:
        return result
    is_taken = all(each.rest is None for each in uncertain)
    _note_forced(frame, [call for _, call in sizes.likely(outcomes, is_taken)], node)
    _note_guards(frame, outcomes[0][1], operands, node)
    if len(outcomes) < len(shared):
        _narrow(frame, bound.get("input"), [rank for rank, _ in outcomes])
    if outcomes[0][1][0] is None:
        return result
    ways = [(rank, found) for rank, (found, _) in outcomes if found is not None]
    return _shaped(frame, result, ways, is_taken)


def _uncertain(bound: dict[str, Value]) -> Iterator[Shape]:
    for value in bound.values():
        if type(value) is Const or (
            type(value) is Tensor and not (value.shape and value.shape.ways)
        ):
            continue
        for each in (value, *held_by(value)):
            for inner in (each, *(each.items if type(each) is Seq and each is not value else ())):
                shape = inner.shape if isinstance(inner, (Tensor, Seq)) else None
                if shape and shape.ways:
                    yield shape


def _misfits(call: Operands) -> bool:
    return any(kind == "layer" and sizes.varies(dim) for kind, dim in call.forced)


def _note_forced(frame: Frame, calls: list[Operands], node: ast.AST) -> None:
    for kind, dim in calls[0].forced:
        is_certain = any(other == kind for other, _ in calls[-1].forced)
        size = measures.number_for(dim if is_certain else sizes.unknown(), frame.origin(node))
        (pinning.fix_by if kind in ("layer", "broadcast", "viewed") else pinning.pin)(
            frame, node, kind, size
        )


def _note_guards(frame: Frame, outcome: _Outcome, operands: Sequence[Value], node: ast.AST) -> None:
    """A rule vouches for a call only if it got to its end, and looked at each tensor."""
    varying, (result, call) = frame.state.compilation.varying, outcome
    if varying is None or not varying.ranges:
        return
    for guard in call.guards:
        ranges.note(frame, node, guard)
    for dims in result if isinstance(result, list) else [result]:
        ranges.note_sizes(frame, node, dims or ())
    tensors = [each for value in operands for each in held_by(value) if tensor_in(each)]
    if result is None or any(t not in call.read and getattr(t, "rank", 1) != 0 for t in tensors):
        call.doubted += uses.varying_axes(Arguments([*call.given.values(), *operands]))
    ranges.note_unfollowed(frame, node, call.doubted)


def _narrow(frame: Frame, subject: Value | None, ranks: list[int]) -> None:
    """A call that certainly runs shows which ranks its tensor can't have."""
    varying = frame.state.compilation.varying
    if type(subject) is not Tensor or not subject.shape or not varying:
        return
    ways = tuple(way for way in subject.shape.ways if way[0] in ranks)
    if ways and frame.state.branching == varying.branching:
        subject.shape = sizes.of_ways(ways, subject.shape.rest is None)
        subject.rank = subject.shape.rank


def _shape(ways: list[tuple[int, Dims | None]], is_taken: bool) -> Shape | None:
    known = tuple((rank, dims) for rank, dims in ways if dims is not None)
    if len(known) < len(ways):
        return None
    return sizes.of_ways(known, is_taken) if known[0][0] else Shape(known[0][1])


def _shaped(frame: Frame, result: Value, ways: list[tuple[int, Result]], is_taken: bool) -> Value:
    if len(ways) == 1 and not ways[0][0] and not isinstance(dims := ways[0][1], list):
        return _with_shape(result, Shape(dims))
    lists = [(rank, found) for rank, found in ways if isinstance(found, list)]
    if not lists:
        return _with_shape(
            result, _shape([(r, f) for r, f in ways if not isinstance(f, list)], is_taken)
        )
    if len(lists) < len(ways) or len({len(found) for _, found in lists}) > 1:
        return result
    places = range(len(lists[0][1]))
    shapes = [_shape([(rank, found[n]) for rank, found in lists], is_taken) for n in places]
    if type(result) is Tensor:  # with indices
        items: list[Value] = [result, Tensor(result.origin, "int")]
    elif type(result) is Seq:
        items = list(result.items) or [result.rest or result] * len(shapes)
    else:
        return result
    return frame.sequence("tuple", map(_with_shape, items, shapes))


def _with_shape(value: Value, shape: Shape | None) -> Value:
    if shape is None:
        return value
    if type(value) is Seq:
        rest = value.rest and _with_shape(value.rest, shape)
        return value.like([_with_shape(item, shape) for item in value.items], rest)
    is_measured = type(value) is Tensor and not value.traits & (Trait.UNBACKED | Trait.NUMPY)
    return value.with_shape(shape) if type(value) is Tensor and is_measured else value
