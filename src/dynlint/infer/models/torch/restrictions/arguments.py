"""Judges the arguments of torch's operators, which a name alone doesn't vouch for.

An operator goes into the graph as it is, so each argument must be something that a graph can hold:
tensors, numbers, strings, dtypes and devices, and lists and tuples of those. Any of its keywords
will do, but for the few that Dynamo looks at itself.
"""

from __future__ import annotations

import ast

from dynlint.infer.domain.cells import number_cell, takes_tensors_as_numbers
from dynlint.infer.domain.lattice import truth
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.summary import WITH_DYNAMO
from dynlint.infer.domain.values import (
    NONE,
    Arguments,
    Const,
    External,
    Function,
    Instance,
    Partial,
    Scalar,
    Seq,
    Slice,
    Tensor,
    Trait,
    Unknown,
    Value,
    held_by,
    name_of,
    options_of,
)
from dynlint.infer.eval.objects import containers, members
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.restrictions import unusual, views
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb.calls import number_parameters
from dynlint.torchdb.recorded.cells import Cell, outcome_of
from dynlint.torchdb.tables import names, return_kinds

_SUBJECT = "torch operator"
_NO_OPERATORS = ("Tensor.as_subclass", "Tensor.register_hook", "Tensor.type", "torch.is_tensor")
_NOTICED = frozenset(
    ("async_op", "from", "generator", "layout", "names", "out", "pin_memory", "validate_args")
)
"""The keywords that Dynamo looks at itself."""
_MAX_NESTING = 8
_SURE = (Why.PLAIN, Why.INPUT)


def check_call(frame: Frame, name: str, given: Arguments, node: ast.AST) -> None:
    """`given` leaves out a method's receiver."""
    if frame.tracer not in WITH_DYNAMO:
        return
    if name in ("torch._check", "torch._check_value", "torch._check_index", "torch._check_type"):
        _check_message(frame, given.get(1, "message") or NONE, node)
    elif name == "Tensor.set_" and (len(given.positional) > 1 or given.keywords):
        support.check_form(frame, _SUBJECT, "storage", node, "call")
    elif name in return_kinds() and name not in _NO_OPERATORS:
        places: list[tuple[int | str, Value]] = [
            *enumerate(given.positional),
            *given.keywords.items(),
        ]
        if takes_tensors_as_numbers(name, given):
            places = [(place, value) for place, value in places if type(value) is not Tensor]
        for place, value in places:
            if type(value) is not Const and place != "generator":
                _check_argument(frame, name, place, value, node, 0)


def _check_argument(
    frame: Frame, name: str, place: int | str, value: Value, node: ast.AST, depth: int
) -> None:
    for option in options_of(value):
        if type(option) is Tensor:
            _check_number(frame, name, place, option, node)
        elif type(option) is Seq and option.kind not in ("set", "iterator"):
            if depth == _MAX_NESTING or (option.maker and not option.maker.endswith("range")):
                frame.leave_gap(node, "pass", frame.unknown(Why.FORM, node))
            for each in dict.fromkeys(containers.values_in(option)) if depth < _MAX_NESTING else ():
                _check_argument(frame, name, place, each, node, depth + 1)
        elif type(option) is Unknown:
            if option.why not in _SURE:
                frame.leave_gap(_node_at(node, place), "pass", option)
        elif (
            type(option) is Instance
            and option.cls
            and not (option.is_module or option.cls.externals)
        ):
            if hook := members.member(frame, option.cls.mro, "__torch_function__"):
                unusual.run_override(frame, members.bind(frame, hook, option, node), node)
            support.check_form(frame, _SUBJECT, "" if hook else "object", node, "call")
        elif not _fits_a_graph(option) and not name.startswith("einops."):
            frame.leave_gap(_node_at(node, place), "pass", frame.unknown(Why.FORM, node))


def _fits_a_graph(value: Value) -> bool:
    if type(value) is External:
        return "()" not in value.name or value.name.startswith(("torch.device()", "torch.dtype()"))
    is_named_tuple = (
        type(value) is Instance and value.cls and "typing.NamedTuple" in value.cls.externals
    )
    return bool(is_named_tuple) or isinstance(value, (Const, Scalar, Slice))


def _node_at(node: ast.AST, place: int | str) -> ast.AST:
    if not isinstance(node, ast.Call):
        return node
    given: dict[int | str | None, ast.AST] = {each.arg: each.value for each in node.keywords}
    return (
        given.get(place)
        or dict(enumerate(node.args)).get(place if isinstance(place, int) else -1)
        or node
    )


def _check_number(frame: Frame, name: str, place: int | str, tensor: Tensor, node: ast.AST) -> None:
    """Dynamo holds a numpy scalar as a tensor, so the operator may be refused its value."""
    short = name.rpartition(".")[2]
    is_operand = place in (0, "input") and not name.startswith("Tensor.")
    is_number = tensor.traits & Trait.NUMPY or (tensor.rank == 0 and tensor.dtype == "int")
    if not is_number and tensor.rank != 0:
        return
    cell = number_cell(name, place, tensor)
    if cell and outcome_of(cell):
        support.check(frame, cell, node)
        # It may be computed from a scalar that was made outside, which must then do as well.
        outside = outcome_of(Cell("numbers", name, f"{place}:numpy"))
        is_new = cell.operation.endswith(":new-numpy")
        if is_new and not (outside and frame.state.options.releases[-1] in outside.traces):
            frame.leave_gap(node, "number", frame.unknown(Why.CAPTURED, node))
    elif is_number and not is_operand and not tensor.traits & Trait.GUESSED:
        takes_tensors = return_kinds()[name] in ("promote", "bool") or short.rstrip("_") in names(
            "takes-any-number"
        )
        is_ruled = any(
            place in (*each.positions, *each.keywords) for each in number_parameters().get(name, ())
        )
        if not takes_tensors and (tensor.traits & Trait.NUMPY or not is_ruled):
            frame.leave_gap(_node_at(node, place), "number", frame.unknown(Why.CAPTURED, node))


def check_layer(frame: Frame, layer: Instance, node: ast.AST) -> None:
    """Of the numbers that one of torch's own layers was built with."""
    for setting, value in layer.attributes.items():
        for number in held_by(value):
            if type(number) is not Tensor:
                continue
            if number.traits & Trait.NUMPY:
                support.check(frame, Cell("numbers", layer.external, f"{setting}:numpy"), node)
                if _is_narrow_float(number):
                    support.leave_unrecorded(frame, node)
            elif setting in names("layer-numbers"):
                frame.leave_gap(node, "call", frame.unknown(Why.FORM, node))


def _is_narrow_float(number: Tensor) -> bool:
    """The cells were recorded with `np.float64`, which unlike the others is a Python float too."""
    match number.origin and number.origin[1]:
        case ast.Attribute() | ast.Call(ast.Attribute(attr="float32" | "float16")):
            return number.dtype == "float"
    return False


def check_keywords(frame: Frame, name: str, keywords: dict[str, Value], node: ast.AST) -> None:
    if _NOTICED.isdisjoint(keywords) or frame.tracer not in WITH_DYNAMO:
        return
    if truth(keywords.get("async_op", NONE)) is not False:
        support.leave_unrecorded(frame, node)
    if name.startswith("torch.distributions.") and truth(keywords.get("validate_args", NONE)):
        support.check_form(frame, "torch.nn layer", "validates", node, "call")
    generator = keywords.get("generator", NONE)
    if generator is not NONE:  # a rule hears of one that is known to be a generator
        frame.leave_gap(_node_at(node, "generator"), "pass", frame.unknown(Why.FORM, node))
    if "sparse" in name_of(keywords.get("layout")):
        support.check_form(frame, _SUBJECT, "sparse-layout", node, "call")
    if "from" in keywords:
        support.check_form(frame, _SUBJECT, "from", node, "call")
    if (
        truth(keywords.get("pin_memory", NONE)) is not False
        or keywords.get("names", NONE) is not NONE
    ):
        frame.leave_gap(node, "call", frame.unknown(Why.FORM, node))
    for out in held_by(keywords.get("out", NONE)):
        if out is not NONE:
            _check_out(frame, out, out is keywords["out"], node)


def _check_out(frame: Frame, out: Value, is_alone: bool, node: ast.AST) -> None:
    """It must be contiguous, which the expression that made it may show."""
    match out.origin and out.origin[1]:
        case (
            ast.Call(ast.Attribute(attr="t" | "transpose" | "permute"))
            | ast.Attribute(attr="T" | "mT")
        ) if is_alone:
            support.check_form(frame, _SUBJECT, "strided-out", node, "call")
        case ast.Subscript(slice=ast.Tuple([ast.Slice(None, None, None), ast.Constant(int())])):
            support.check_form(frame, _SUBJECT, "strided-out", node, "call")
        case ast.Subscript(slice=ast.Constant(int()) | ast.Name() | ast.Slice(step=None)):
            pass
        case made if made is None or views.is_view(out):
            frame.leave_gap(_node_at(node, "out"), "pass", frame.unknown(Why.FORM, node))


def _check_message(frame: Frame, message: Value, node: ast.AST) -> None:
    """Dynamo keeps the message of `torch._check` as a function, closed over constants only."""
    if message is NONE or type(message) is Const:
        return
    scope = message.closure if type(message) is Function else None
    if type(message) is not Function or not (isinstance(scope, Frame) and scope.is_traced):
        is_known = isinstance(message, (Function, Partial))
        support.check_form(frame, "torch._check", "other-message" if is_known else "", node, "call")
        return
    named = [n.id for n in walk(message.node) if type(n) is ast.Name and n.id in scope.variables]
    held = [scope.variables[each] for each in named]
    if any(type(each) is Tensor for each in held):
        support.check_form(frame, "torch._check", "message-of-tensor", node, "call")
    else:
        are_constants = all(type(each) is Const for each in held)
        support.check_form(
            frame, "torch._check", "local-message" if are_constants else "", node, "call"
        )


def check_size_of_out(frame: Frame, out: Value, result: Value, node: ast.AST) -> None:
    """Eager mode resizes an `out=` tensor, with a warning, and Dynamo doesn't."""
    if frame.tracer not in WITH_DYNAMO or type(out) is not Tensor:
        return
    match out.origin and out.origin[1]:
        case ast.Call(ast.Attribute(attr=name)) if name.endswith("_like") or name == "clone":
            return
    is_alike = type(result) is Tensor and out.shape is not None and out.shape == result.shape
    if not is_alike:
        frame.leave_gap(_node_at(node, "out"), "pass", frame.unknown(Why.SIZE, node))
