"""torch's own layers."""

from __future__ import annotations

import ast
from functools import cache

from dynlint.infer.domain.conditions import TRAINING, Condition
from dynlint.infer.domain.lattice import join, truth
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.summary import WITH_DYNAMO
from dynlint.infer.domain.values import (
    NONE,
    Arguments,
    Const,
    External,
    Instance,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    constant,
    reason_of,
    tensor_in,
)
from dynlint.infer.eval.objects import containers
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import Frame, Loop
from dynlint.infer.models.handlers import LibraryModel, call_replacement, check_traceable, note
from dynlint.infer.models.torch import captured, functions, results
from dynlint.infer.models.torch.nn import attention, submodules
from dynlint.infer.models.torch.restrictions import arguments as operator_arguments
from dynlint.infer.models.torch.restrictions import surroundings, unusual
from dynlint.infer.models.torch.shapes import following
from dynlint.torchdb.tables import names, return_kinds, table

MODEL = LibraryModel()
_MAX_NESTING = 4
_OLD_REDUCTIONS = frozenset({"size_average", "reduce"})
"""Some losses warn of them when they are made."""
_ONE_FOR_EACH_AXIS = ("kernel_size", "stride", "padding", "dilation", "output_padding")
_CALLED_WITHIN = ("encoder_layer", "decoder_layer", "custom_encoder", "custom_decoder")


@MODEL.on_any(functions.is_layer)
def make_layer(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Instance:
    layer = Instance(None, callee.name, frame.origin(node), True)
    layer.is_temporary = frame.is_traced
    frame.state.budget.models += 1
    if not _OLD_REDUCTIONS.isdisjoint(arguments.keywords):
        frame.leave_gap(node, "call", frame.unknown(Why.UNLISTED, node, callee.name))
    initialise(frame, layer, arguments, node)
    return layer


@cache
def _parameters(layer: str) -> dict[str, Value | None]:
    listed = table("layers").get(layer.removeprefix("torch.nn."), "").split()
    pairs = [each.partition("=") for each in listed]
    return {
        n: containers.from_key(ast.literal_eval(text)) if text else None for n, _, text in pairs
    }


_PRIVATE_BASES = ("._BatchNorm", "._InstanceNorm", "._NormBase", "._ConvNd", "._ConvTransposeNd")
"""Those that users extend, and that make the weights."""


def initialise(frame: Frame, layer: Instance, arguments: Arguments, node: ast.AST) -> None:
    name = layer.external
    if submodules.is_container(layer):
        submodules.fill(frame, layer, arguments, node)
    elif (
        not frame.is_concrete
    ):  # it would spend a tenth of its time on settings that it never reads
        if name in names("reads-settings") and not layer.cls:
            layer.attributes.update(arguments.keywords)
    elif name.startswith("einops."):
        layer.attributes.update(arguments.keywords, pattern=arguments.at(0, "pattern"))
    else:
        parts = names("layer-parts").intersection(arguments.keywords)
        layer.attributes.update({part: arguments.keywords[part] for part in sorted(parts)})
        if name.endswith(("._Loss", "._WeightedLoss")):
            layer.attributes.update({"reduction": Const("mean"), **arguments.keywords})
        for place, (parameter, default) in enumerate(_parameters(name).items()):
            value = arguments.get(place, parameter)
            if value is None and not arguments.open and not arguments.more:
                value = default
            _keep(frame, layer, parameter, value or frame.unknown(Why.PLAIN, node, parameter))


def _keep(frame: Frame, layer: Instance, parameter: str, value: Value) -> None:
    name = layer.external
    if parameter == "bias" and name not in names("recurrent-layers"):
        bias = Tensor(layer.origin, "float", 1, submodules.PARAMETER)
        value = {True: bias, False: NONE, None: join(bias, NONE)}[truth(value)]
    elif (
        "Conv" in name
        and parameter in _ONE_FOR_EACH_AXIS
        and type(value) is Const
        and type(value.value) is int
    ):
        value = Seq("tuple", [value] * int(name[-2]))
    layer.attributes[parameter] = value


def attribute(frame: Frame, layer: Instance, name: str, node: ast.AST) -> Value | None:
    if layer.external in names("recurrent-layers") and not name.startswith("__"):
        note(frame, f"{layer.external}().attribute", Arguments(), node, layer)
    is_base = layer.external.endswith(_PRIVATE_BASES)
    if name in names("layer-tensors") and (is_base or layer.external in return_kinds()):
        if (
            layer.external not in names("layers-with-parameters")
            and not is_base
            and "Norm" not in layer.external
            and "Lazy" not in layer.external
        ):
            return None
        why = "it is a layer's parameter"
        weight = Tensor(frame.origin(node, why), "", None, submodules.PARAMETER)
        made = following.of_attribute(frame, layer, name, weight)
        return made if name == "weight" else join(made, NONE)
    return attention.attribute(frame, layer, name, node)


def forward(frame: Frame, layer: Instance, arguments: Arguments, node: ast.AST) -> Value:
    name = layer.external
    if patched := call_replacement(frame, f"{name}.forward", arguments.after(layer), node):
        return patched
    if name == "torch.nn.Sequential":
        return _run_in_order(frame, layer, arguments.at(0, "input"), node)
    if name == "torch.nn.Identity":
        return arguments.at(0, "input")
    is_untargeted = len(arguments.positional) == 1 and not (arguments.keywords or arguments.more)
    if name.endswith("Loss") and is_untargeted and not arguments.open:
        return frame.unknown(Why.RAISES, node, name)  # so it is another of the layers it may be
    held = frame.conditions
    varying = frame.state.compilation.varying
    if varying and not varying.is_counted and layer.attributes.get("momentum") is NONE:
        frame.conditions += (Condition(node, True, TRAINING, is_off=True),)  # it counts its steps
    note(frame, f"{name}()", arguments, node, layer)
    frame.conditions = held
    kind = return_kinds().get(name)
    if kind is None:
        cause = _missing_forward(frame, layer, node)
        frame.leave_gap(node, "call", cause)
        return cause
    check_traceable(frame, f"{name}()", node)
    if frame.is_traced:
        captured.check(frame, name, arguments, node)
        _check_forms(frame, layer, arguments, node)
    if name in names("recurrent-layers"):
        if type(arguments.first) is Seq and frame.tracer not in WITH_DYNAMO:  # a packed sequence
            frame.leave_gap(node, "call", frame.unknown(Why.FORM, node))
        output = Tensor(frame.origin(node), "float")
        both = Seq("tuple", [output, Seq("tuple", [output, output]) if "LSTM" in name else output])
        return following.of_layer(frame, layer, arguments, both, node)
    if isinstance(node, ast.Call) and node.args and type(arguments.first) is Unknown:
        given = node.args[0]
        if isinstance(given, ast.Name) and given.id in frame.variables:
            frame.set(given.id, Tensor(frame.origin(node, "a layer is called on it")))
    for inner in map(layer.attributes.get, _CALLED_WITHIN):
        if type(inner) is Instance and inner.cls:
            frame.call(inner, Arguments(arguments.positional), node)
    made = results.result_of(frame, kind, name, tensor_in(arguments.first), arguments, node)
    return following.of_layer(frame, layer, arguments, made, node)


def _check_forms(frame: Frame, layer: Instance, given: Arguments, node: ast.AST) -> None:
    if frame.tracer not in WITH_DYNAMO:
        return
    if not layer.cls:
        operator_arguments.check_layer(frame, layer, node)
    attention.check_masks(frame, layer, given, node)
    surroundings.note_operator(frame, node)
    for value in given.positional:
        if type(value) is Tensor:
            unusual.check_use(frame, value, node)
        elif reason_of(value) == Why.OPAQUE:
            frame.leave_gap(node, "pass", value)
    if "InstanceNorm" in layer.external and _is_of_another_width(layer, given.first):
        support.check_form(frame, "torch.nn layer", "other-width", node, "call")


def _is_of_another_width(norm: Instance, given: Value) -> bool:
    """An `InstanceNorm` without parameters takes any number of channels, but warns."""
    width, shape = (
        constant(norm.attributes.get("num_features")),
        given.shape if type(given) is Tensor else None,
    )
    channels = (
        shape.at(-1 - int(norm.external[-2])) if shape and norm.external[-2].isdigit() else None
    )
    return width == 0 or (type(width) is int and type(channels) is int and width != channels)


def _missing_forward(frame: Frame, layer: Instance, node: ast.AST) -> Unknown:
    bases = layer.cls.externals if layer.cls else []
    if unseen := [
        name for name in bases if name not in names("plain-bases") and "torch.nn" not in name
    ]:
        return frame.unknown(Why.IMPORT, node, unseen[0])
    return frame.unknown(Why.ATTRIBUTE if layer.is_exact_class else Why.PLAIN, node, "forward")


def _run_in_order(frame: Frame, sequential: Instance, value: Value, node: ast.AST) -> Value:
    stack = frame.state.calls.stack
    if stack.count(sequential) > _MAX_NESTING:
        cause = frame.unknown(Why.LIMIT, node)
        frame.leave_gap(node, "call", cause)
        return cause
    children, loops = submodules.as_sequence(frame, sequential), len(frame.loops)
    held = containers.values_in(submodules.table_of(sequential))
    stack.append(sequential)
    try:
        for place, child in enumerate(held):
            if children.rest and place == len(children.items):  # these were made in a loop
                frame.loops.append(Loop(frame.mark(), [], []))
            result = frame.call(child, Arguments([value]), node)
            is_opaque = type(result) is Unknown and tensor_in(value)
            value = Tensor(frame.origin(node), traits=Trait.GUESSED) if is_opaque else result
    finally:
        del frame.loops[loops:]
        stack.pop()
    return value if held or children.is_complete else frame.unknown(Why.ELEMENT, node)


@MODEL.on("torch.nn.__any__")
def _picked_by_name(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """From `getattr(nn, kind)`. Only the recurrent layers take `bidirectional`."""
    if "bidirectional" in arguments.keywords:
        return frame.call(External("torch.nn.RNN"), arguments, node)
    return frame.unknown(Why.PLAIN, node)
