"""What `nn.Module`, its containers and torch's own layers do."""

from __future__ import annotations

import ast

from dynlint.core.options import ASSUMED
from dynlint.infer import attributes, calls, classes, containers, entry_points, library, tensors
from dynlint.infer.domain.events import Apply
from dynlint.infer.domain.lattice import join, join_all
from dynlint.infer.domain.values import (
    NONE,
    STR,
    UNKNOWN,
    Arguments,
    Class,
    Const,
    Dict,
    External,
    Instance,
    Method,
    Origin,
    Scalar,
    Seq,
    Slice,
    Switch,
    Tensor,
    Trait,
    Unknown,
    Value,
    constant,
    held_by,
    options_of,
    tensor_in,
)
from dynlint.infer.frame import Frame
from dynlint.infer.world import Root
from dynlint.torchdb.tables import kinds, names, return_kinds

TRAINING = Scalar("bool", switch=Switch("self.training", False))
_PARAMETER = Trait.STATE | Trait.PARAMETER
_MAX_CHILDREN = 24
_MAX_NESTING = 4


def unseen_module(origin: Origin) -> Instance:
    instance = Instance(None, "torch.nn.Module", origin, True)
    instance.exact = False
    return instance


def make_layer(frame: Frame, name: str, arguments: Arguments, node: ast.AST) -> Instance:
    layer = Instance(None, name, frame.origin(node), True)
    if name in names("reads-settings"):
        layer.attributes.update(arguments.keywords)
    _initialise_container(layer, arguments)
    return layer


def _initialise_container(instance: Instance, arguments: Arguments) -> None:
    if instance.external in names("module-lists") | names("module-dicts"):
        instance.repeats = arguments.more is not None
        for value in (*arguments.positional, *arguments.keywords.values(), arguments.more):
            if value:
                adopt(instance, value)


def adopt(container: Instance, value: Value) -> None:
    for child in held_by(value):
        if type(child) is Dict:
            container.named_children.update(child.entries)
            for held in (*child.entries.values(), child.rest):
                if held:
                    adopt(container, held)
        elif type(child) is Seq:  # a (name, module) pair
            adopt(container, containers.item_at(child, -1))
        elif (
            not isinstance(child, (Const, Scalar, Class))
            and len(container.children) < _MAX_CHILDREN
        ):
            container.children.append(child)


def _any_child(frame: Frame, container: Instance) -> Value:
    if container.pending:
        classes.finish(frame.world, container)
    distinct: dict[object, Value] = {}
    for child in container.children:
        is_plain_layer = type(child) is Instance and not (child.cls or child.children)
        distinct.setdefault(getattr(child, "external", "") if is_plain_layer else child, child)
    return join_all(distinct.values())


def as_sequence(frame: Frame, container: Instance) -> Seq:
    is_list = container.external in names("module-lists")
    return Seq("list", (), _any_child(frame, container) if is_list else UNKNOWN)


def child_at(frame: Frame, container: Instance, index: Value) -> Value:
    if type(index) is Slice:
        return container
    anything = _any_child(frame, container)
    return container.named_children.get(constant(index), anything)


def attribute(frame: Frame, instance: Instance, name: str, node: ast.AST) -> Value:
    """An attribute that the project's own code doesn't give the instance."""
    if not instance.is_module:
        return UNKNOWN
    if name == "training":
        return TRAINING
    if instance.external in names("recurrent-layers") and not name.startswith("__"):
        library.note(frame, f"{instance.external}().attribute", Arguments(), node, instance)
    if name in names("layer-tensors") and instance.external in return_kinds():
        weight = Tensor(frame.origin(node, "it is a layer's parameter"), "", None, _PARAMETER)
        return weight if name == "weight" else join(weight, NONE)
    if name in names("module-methods") or name in kinds("hooks") or name in names("returns-self"):
        return Method(instance, name)
    return UNKNOWN


def call_instance(frame: Frame, instance: Instance, arguments: Arguments, node: ast.AST) -> Value:
    if own := attributes.special_method(frame, instance, "__call__"):
        return calls.call(frame, own, arguments, node)
    return _call_module(frame, instance, arguments, node) if instance.is_module else UNKNOWN


def _call_module(frame: Frame, module: Instance, arguments: Arguments, node: ast.AST) -> Value:
    if not frame.recording and frame.tracer == "eager":
        return UNKNOWN
    forward = attributes.attribute(frame, module, "forward", node)
    hooks = [hook for made, hook in module.hooks.items() if made not in frame.world.removed_hooks]
    if not hooks:
        return calls.call(frame, forward, arguments, node)
    passed = Seq("tuple", arguments.positional, arguments.more)
    for when, hook in hooks:
        if when == "before":
            calls.call(frame, hook, Arguments([module, passed]), node)
        elif when == "backward":
            library.note(frame, "Module.backward_hook()", arguments, node, module)
    result = calls.call(frame, forward, arguments, node)
    for when, hook in hooks:
        if when == "after":
            calls.call(frame, hook, Arguments([module, passed, result]), node)
    return result


def _builtin_forward(frame: Frame, layer: Instance, arguments: Arguments, node: ast.AST) -> Value:
    name = layer.external
    if name == "torch.nn.Sequential":
        return _run_in_order(frame, layer, arguments.first, node)
    if name == "torch.nn.Identity":
        return arguments.first
    library.note(frame, f"{name}()", arguments, node, layer)
    if name in names("recurrent-layers"):
        output = Tensor(frame.origin(node), "float")
        return Seq("tuple", [output, Seq("tuple", [output, output]) if "LSTM" in name else output])
    kind = return_kinds().get(name)
    if kind is None:
        return UNKNOWN
    if isinstance(node, ast.Call) and node.args and type(arguments.first) is Unknown:
        given = node.args[0]
        if isinstance(given, ast.Name) and given.id in frame.variables:
            frame.set(given.id, Tensor(frame.origin(node, "a layer is called on it")))
    return tensors.result_of(frame, kind, name, tensor_in(arguments.first), arguments, node)


def _run_in_order(frame: Frame, sequential: Instance, value: Value, node: ast.AST) -> Value:
    if frame.world.stack.count(node) > _MAX_NESTING:
        return UNKNOWN
    frame.world.stack.append(node)
    loops = len(frame.loops)
    if sequential.repeats:
        frame.loops.append((frame.mark(), []))
    for child in list(sequential.children):
        result = calls.call(frame, child, Arguments([value]), node)
        is_opaque = type(result) is Unknown and tensor_in(value)
        guess = Tensor(frame.origin(node), traits=Trait.GUESSED)
        value = guess if is_opaque else result
    del frame.loops[loops:]
    frame.world.stack.pop()
    return value if sequential.children else UNKNOWN


def call_method(
    frame: Frame, module: Instance, name: str, arguments: Arguments, node: ast.AST
) -> Value:
    """A method that an instance inherits from outside the project."""
    if name == "forward":
        return _builtin_forward(frame, module, arguments, node)
    if name == "__call__":
        return _call_module(frame, module, arguments, node)
    if module.is_module:
        library.note(frame, f"Module.{name}", arguments, node, module)
    if name in kinds("hooks"):
        return _register_hook(frame, module, kinds("hooks")[name], arguments, node)
    if name in ("register_buffer", "register_parameter", "add_module", "register_module"):
        _register(frame, module, name, arguments, node)
    elif name == "__init__":
        _initialise_container(module, arguments)
    elif name in ("append", "extend", "insert", "update") and arguments.positional:
        adopt(module, arguments.positional[-1])
    elif name == "compile":
        entry_points.call(frame, "torch.compile", arguments.after(module), node)
    elif f"Module.{name}" in kinds("callers"):
        return calls.call(frame, arguments.first, arguments.without_first(), node)
    elif name == "apply" and frame.recording:
        inside = containers.element_of(frame, _members(frame, module, "children", node), node)
        calls.call(frame, arguments.first, Arguments([join(module, inside)]), node)
        return module
    elif name in names("returns-self"):
        return module
    return _members(frame, module, name, node)


def _members(frame: Frame, module: Instance, name: str, node: ast.AST) -> Value:
    """The result of a method that lists parameters or submodules."""
    listed = name.removeprefix("named_")
    member: Value
    if listed in ("parameters", "buffers"):
        traits = _PARAMETER if listed == "parameters" else Trait.STATE
        member = Tensor(frame.origin(node), traits=traits)
    elif listed in ("children", "modules", "values", "items"):
        held = [o for value in module.attributes.values() for o in options_of(value)]
        modules = [each for each in held if type(each) is Instance and each.is_module]
        member = join_all([*modules, *module.children])
    else:
        return UNKNOWN
    with_names = listed != name or name == "items"
    return Seq("iterator", (), Seq("tuple", [STR, member]) if with_names else member)


def _register(
    frame: Frame, module: Instance, method: str, arguments: Arguments, node: ast.AST
) -> None:
    name = constant(arguments.get(0, "name"))
    value = arguments.get(1, "tensor") or next(reversed(arguments.keywords.values()), UNKNOWN)
    if method.endswith("module"):
        adopt(module, value)
    elif value is not NONE:
        traits = Trait.BUFFER if method == "register_buffer" else Trait.PARAMETER
        tensor = tensor_in(value) or Tensor(None)
        origin = frame.origin(node)
        made = Tensor(origin, tensor.dtype, tensor.rank, tensor.traits & Trait.SPARSE | traits)
        value = join(made, NONE) if NONE in options_of(value) else made
    attributes.store(frame, module, name if type(name) is str else attributes.COMPUTED, value)


def _register_hook(
    frame: Frame, module: Instance, when: str, arguments: Arguments, node: ast.AST
) -> Value:
    hook = arguments.get(0, "hook") or UNKNOWN
    module.hooks[node] = (when, hook)
    if not module.exact and not module.cls and when != "backward":
        passed = Arguments([module], more=UNKNOWN)
        frame.world.add_root(Root(hook, ASSUMED, passed, speculative=True))
    return External(library.HANDLE, frame.origin(node))


def call_inherited(
    frame: Frame, cls: Class, name: str, arguments: Arguments, node: ast.AST
) -> Value:
    """A method of the class itself, such as `apply`, whose body isn't in the project."""
    if name == "apply" and classes.is_autograd_function(cls):
        return _apply(frame, cls, arguments, node)
    if type(arguments.first) is Instance and name in ("__init__", "forward"):
        return call_method(frame, arguments.first, name, arguments.without_first(), node)
    return classes.default_instance(frame.world, cls) if name == "from_pretrained" else UNKNOWN


def _apply(frame: Frame, cls: Class, arguments: Arguments, node: ast.AST) -> Value:
    frame.emit(Apply(node, cls, arguments))
    key = (cls, "context", arguments.key())
    context = frame.world.instances.setdefault(key, Instance(None, "", None, False))
    context.is_temporary = True
    saved = Tensor(frame.origin(node, "it was saved for the backward pass"))
    context.attributes["saved_tensors"] = Seq("tuple", (), saved)
    separate = classes.member(frame.world, cls.mro, "setup_context")
    forward = attributes.attribute(frame, cls, "forward", node)
    result = calls.call(frame, forward, arguments if separate else arguments.after(context), node)
    if frame.tracer in ("dynamo", "strict-export"):
        gradient = Tensor(frame.origin(node, "it is a gradient"), "float")
        backward = attributes.attribute(frame, cls, "backward", node)
        calls.call(frame, backward, Arguments([context, gradient], more=gradient), node)
    return Tensor(frame.origin(node), traits=Trait.GUESSED) if type(result) is Unknown else result
