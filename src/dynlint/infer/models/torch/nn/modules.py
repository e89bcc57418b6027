"""What every `nn.Module` inherits."""

from __future__ import annotations

import ast
import sys
from dataclasses import dataclass, field

from dynlint.core.options import ASSUMED
from dynlint.infer.domain.conditions import HOOKED, TRAINING, Condition
from dynlint.infer.domain.lattice import join, truth
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import Compiler, Root, uncompiled
from dynlint.infer.domain.timeline import Timeline
from dynlint.infer.domain.values import (
    ANY_INPUT,
    FALSE,
    NONE,
    STR,
    TRUE,
    UNMODELLED,
    UNTRACKED,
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
    Switch,
    Tensor,
    Trait,
    Value,
    constant,
    options_of,
    tensor_in,
)
from dynlint.infer.eval.objects import attributes, containers, exposure, iteration, lookup, members
from dynlint.infer.eval.state import pinning, support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.eval.strategies import shortcuts
from dynlint.infer.models.handlers import LibraryModel, note
from dynlint.infer.models.torch import autograd, tensors
from dynlint.infer.models.torch.compiled import compiling, misuse, settings
from dynlint.infer.models.torch.nn import additions, attention, layers, submodules
from dynlint.semantic.spelling import imported_packages
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb.tables import kinds, names, return_kinds

MODEL = LibraryModel()
HANDLE = "torch.utils.hooks.RemovableHandle()"
_GLOBAL_HOOK = "torch.nn.modules.module.register_module_"
_EITHER_MODE = Scalar("bool", switch=Switch(TRAINING, False))
_OF_CONTAINERS = frozenset(
    {"append", "extend", "insert", "update", "values", "items", "keys", "pop"}
)


@dataclass
class Hooks:
    removed: set[ast.AST] = field(default_factory=set)
    """Registrations that uncompiled code undoes."""
    of_all: dict[ast.AST, tuple[str, Value]] = field(default_factory=dict)
    """The global hooks, which run with every module."""
    registered: Dict = field(default_factory=lambda: Dict({}, live=True))
    """Each module and registration of a hook. The heap notes those that only some paths ran."""

    def __post_init__(self) -> None:
        self.registered.born = 0  # it is older than any branch


def torch_base(cls: Class) -> str:
    bases = [name for name in cls.externals if name.startswith(("torch.nn.", "torch.jit.ScriptM"))]
    return max(
        bases, key=lambda name: (name in return_kinds(), name != "torch.nn.Module"), default=""
    )


def is_module(frame: Frame, cls: Class) -> bool:
    """A base that can't be seen counts, if the class has a `forward` and belongs with torch."""
    state = frame.state
    if torch_base(cls):
        return True
    hinted = state.options.hints.module_bases
    if not (names("step-bases") | set(hinted)).isdisjoint(cls.externals):
        return True
    if hinted and any(state.qualified_name(each.module, each.name) in hinted for each in cls.mro):
        return True
    packages = {name.partition(".")[0] for name in cls.externals} - sys.stdlib_module_names
    if not (cls.opaque_base or packages - {"torch"}) or autograd.is_function(cls):
        return False
    if not any("forward" in ancestor.bindings for ancestor in cls.mro):
        return False
    if not packages.isdisjoint(names("rivals-of-torch")):
        return False
    packages.update(name for each in cls.mro for name in imported_packages(each.module))
    return any("torch" in name or name in names("built-on-torch") for name in packages)


def unseen_module(origin: Origin) -> Instance:
    instance = Instance(None, "torch.nn.Module", origin, True)
    instance.is_exact_class = False
    return instance


def attribute(frame: Frame, module: Instance, name: str, node: ast.AST) -> Value | None:
    """An attribute that no code with source gives the module."""
    if name == "training":
        is_known = module.origin and module.is_exact_class and not frame.is_for_any_user
        return TRUE if is_known else _EITHER_MODE
    table = submodules.table_of(module)
    if name in table.entries:
        return table.entries[name]
    if name == "_modules":
        return (
            Dict({}, STR, UNTRACKED) if module.is_shared and not frame.state.by_default else table
        )
    if found := layers.attribute(frame, module, name, node):
        return found
    if name in _OF_CONTAINERS and not submodules.is_container(module):
        return None
    methods = ("module-methods", "returns-self", "idle-module-methods")
    if name in kinds("hooks") or any(name in names(group) for group in methods):
        return Method(module, name)
    if name in names("module-attributes"):
        if name.endswith("_hooks") and _is_stored_into(frame, node):
            exposure.expose(frame, Arguments([module]), node, name)
        held = Tensor(frame.origin(node), traits=Trait.STATE)
        return Dict({}, STR, held if name in ("_parameters", "_buffers") else UNMODELLED)
    if module.external == "torch.nn.MultiheadAttention" and not name.startswith("__"):
        return frame.unknown(Why.PLAIN, node, name)
    return None if submodules.is_list(module) else table.rest


def _is_stored_into(frame: Frame, node: ast.AST) -> bool:
    holder = frame.function.node if frame.function else frame.module.source.tree
    return any(
        type(each) is ast.Subscript and each.value is node and type(each.ctx) is ast.Store
        for each in walk(holder)
    )


def store(frame: Frame, module: Instance, name: str, value: Value) -> bool:
    if submodules.takes(module, name, value):
        submodules.put(frame, module, STR if name == lookup.COMPUTED else Const(name), value)
        return True
    old = tensor_in(module.attributes.get(name))
    if old and old.traits & Trait.BUFFER and type(value) is Tensor:
        frame.state.heap.set(module, name, value.with_traits(old.traits))
        return True
    return False


def call(frame: Frame, module: Instance, arguments: Arguments, node: ast.AST) -> Value:
    compilation = frame.state.compilation
    if not (frame.is_traced and (outer := compilation.timeline)):
        return _call(frame, module, arguments, node)
    compilation.timeline = Timeline(module, node if frame.function else None)
    outer.entries.append(compilation.timeline)
    try:
        return _call(frame, module, arguments, node)
    finally:
        compilation.timeline = outer


def _call(frame: Frame, module: Instance, arguments: Arguments, node: ast.AST) -> Value:
    if frame.tracer == "eager" and not frame.is_concrete:
        return frame.unknown(Why.SKIPPED, node)
    if type(module.compiled) is Compiler and not frame.is_traced:
        return compiling.call_compiler(frame, module.compiled, arguments, node)
    if module.pending:
        frame.finish(module)
    if frame.is_traced:
        if cause := exposure.cause_for(frame, module):
            frame.leave_gap(node, "call", cause)
        if members.special_method(frame, module, "_call_impl"):
            frame.leave_gap(node, "call", frame.unknown(Why.FORM, node))
        if additions.RECOMPUTES in module.attributes:
            support.note_change(frame, node, module.born)
    hooks = frame.state.of(Hooks).of_all | module.hooks
    if hooks:
        _run_hooks(frame, module, hooks, arguments, None, node)
    result = frame.call(frame.attribute(module, "forward", node), arguments, node)
    if hooks:
        _run_hooks(frame, module, hooks, arguments, result, node)
    return result


def _run_hooks(
    frame: Frame,
    module: Instance,
    hooks: dict[ast.AST, tuple[str, Value]],
    arguments: Arguments,
    result: Value | None,
    node: ast.AST,
) -> None:
    """Runs the hooks that come before `forward`, or those after it if there is a `result`."""
    state, conditions = frame.state, frame.conditions
    passed = Seq("tuple", arguments.positional, arguments.more)
    for made, (when, hook) in hooks.items():
        if made in state.of(Hooks).removed or (when == "after") is (result is None):
            continue
        if not state.of(Hooks).registered.maybe.isdisjoint([(module, made), made]):
            frame.conditions += (Condition(made, True, HOOKED),)
        if when == "backward" and frame.function:  # the root's own is outside the graph
            note(frame, "Module.backward_hook()", arguments, node, module)
        elif when in ("before", "after"):
            frame.call(hook, Arguments([module, passed, *filter(None, [result])]), node)
        frame.conditions = conditions


def call_method(
    frame: Frame, module: Instance, name: str, arguments: Arguments, node: ast.AST
) -> Value | None:
    """None if torch's modules have no such method."""
    if name == "__getattr__":
        if type(wanted := constant(arguments.first)) is str:
            return lookup.plain(frame, module, wanted, node)
        return frame.call(External("builtins.getattr"), arguments.after(module), node)
    if name == "forward" and frame.is_traced and not submodules.is_container(module):
        additions.run_within(frame, module, arguments, node)
    if name in ("forward", "_conv_forward"):
        return layers.forward(frame, module, arguments, node)
    if name in attention.STEPS:
        additions.run_parts(frame, module, arguments, node)
        return Tensor(frame.origin(node), "float")
    if name in ("__call__", "_call_impl", "_wrapped_call_impl"):
        return call(frame, module, arguments, node)
    note(frame, f"Module.{name}", arguments, node, module)
    if name in kinds("hooks"):
        return _register_hook(frame, module, kinds("hooks")[name], arguments, node)
    if name in ("register_buffer", "register_parameter", "add_module", "register_module"):
        _register(frame, module, name, arguments, node)
    elif name == "__init__":
        layers.initialise(frame, module, arguments, node)
    elif name == "compile":
        made = compiling.ask(frame, External("torch.compile"), arguments.after(module), node)
        module.compiled = made
        misuse.note_compiled_in_place(frame, module, made)
    elif name == "apply":
        _apply(frame, module, arguments.first, node)
        return module
    elif name in names("returns-self") or name in ("_apply", "to_empty"):
        tensors.note_move(frame, name, arguments)
        if frame.is_concrete:  # one shared instance stands for modules in both modes
            _set_mode(frame, module, name, arguments, node)
        return module
    elif name in names("idle-module-methods") or name in ("zero_grad", "flatten_parameters"):
        return NONE
    elif name in ("state_dict", "load_state_dict"):
        return Dict({}, STR, Tensor(frame.origin(node), traits=Trait.STATE))
    else:
        found = submodules.listed(frame, module, name, node)
        return found or _as_container(frame, module, name, arguments, node)
    return NONE


def _as_container(
    frame: Frame, module: Instance, name: str, arguments: Arguments, node: ast.AST
) -> Value | None:
    first = arguments.first
    if name == "__getitem__":
        pinning.pick(frame, node, first)
        return submodules.child_at(frame, module, first, node)
    if name in ("get_submodule", "get_parameter", "get_buffer") and type(constant(first)) is str:
        found: Value = module
        for part in filter(None, constant(first).split(".")):
            found = frame.attribute(found, part, node)
        return found
    if name == "set_submodule" and type(constant(first)) is str:
        path, _, last = constant(first).rpartition(".")
        owner = frame.call(Method(module, "get_submodule"), Arguments([Const(path)]), node)
        attributes.put(frame, owner, last, arguments.at(1, "module"), node)
        return NONE
    if not submodules.is_container(module):
        return TRUE if name == "__bool__" else None
    if name in ("append", "extend", "update"):
        submodules.extend(frame, module, Seq("list", [first]) if name == "append" else first, node)
        return module
    is_list = submodules.is_list(module)
    held = submodules.as_sequence(frame, module) if is_list else submodules.table_of(module)
    if name == "__setitem__" and is_list and type(constant(first)) is int:
        keys = list(submodules.table_of(module).entries)
        if constant(first) in range(-len(keys), len(keys)):
            submodules.put(frame, module, Const(keys[constant(first)]), arguments.at(1))
            return NONE
    result = frame.call(Method(held, name), arguments, node)
    if type(held) is Seq and name in ("insert", "pop", "__setitem__", "__delitem__"):
        submodules.replace_all(frame, module, held, node)
    return result


def _set_mode(frame: Frame, module: Instance, name: str, given: Arguments, node: ast.AST) -> None:
    """Follows `train` and `eval` down through the submodules."""
    if name == "eval":
        frame.call(frame.attribute(module, "train", node), Arguments([FALSE]), node)
    elif name == "train" and ("train", module) not in frame.state.calls.stack:  # it may hold itself
        mode = given.get(0, "mode") or TRUE
        frame.state.heap.set(module, "training", mode if truth(mode) is not None else _EITHER_MODE)
        table = submodules.table_of(module)
        children = [each for held in containers.values_in(table) for each in options_of(held)]
        with frame.state.calls.inside(("train", module)):
            for child in map(uncompiled, children):
                if type(child) is Instance and not frame.state.budget.is_spent():
                    frame.call(frame.attribute(child, "train", node), Arguments([mode]), node)


def _apply(frame: Frame, module: Instance, function: Value, node: ast.AST) -> None:
    """Follows `Module.apply`, except in a constructor, where it nearly always only sets weights."""
    if frame.is_traced:
        inside = submodules.listed(frame, module, "children", node) or NONE
        frame.call(
            function, Arguments([join(module, iteration.element_of(frame, inside, node))]), node
        )
    elif not frame.name.endswith("__init__") or not shortcuts.can_wait(function):
        for _, each in reversed(submodules.descendants(frame, module)):
            frame.call(function, Arguments([each]), node)


def _register(
    frame: Frame, module: Instance, method: str, arguments: Arguments, node: ast.AST
) -> None:
    name = constant(arguments.get(0, "name"))
    value = arguments.get(1, "tensor") or next(reversed(arguments.keywords.values()), UNMODELLED)
    if method.endswith("module"):
        submodules.put(frame, module, arguments.at(0, "name"), value)
        return
    if value is not NONE:
        traits = Trait.BUFFER if method == "register_buffer" else Trait.PARAMETER
        tensor = tensor_in(value) or Tensor(None)
        origin, traits = frame.origin(node), tensor.traits & Trait.SPARSE | traits
        made = Tensor(origin, tensor.dtype, tensor.rank, traits, tensor.shape, kind=tensor.kind)
        value = join(made, NONE) if NONE in options_of(value) else made
    attributes.put(frame, module, name if type(name) is str else lookup.COMPUTED, value, node)


def _register_hook(
    frame: Frame, module: Instance, when: str, arguments: Arguments, node: ast.AST
) -> Value:
    hook = arguments.at(0, "hook")
    module.hooks[node] = (when, hook)
    frame.state.heap.set(frame.state.of(Hooks).registered, (module, node), hook)
    frame.state.of(Hooks).removed.discard(node)
    if not module.is_exact_class and not module.cls and when != "backward":
        passed = Arguments([module], more=ANY_INPUT.as_role())
        frame.state.compilation.add_root(Root(hook, ASSUMED, passed, speculative=True))
    return External(HANDLE, frame.origin(node))


@MODEL.on_any(lambda name: name == f"{HANDLE}.remove")
def _remove_hook(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    if callee.origin and frame.tracer == "eager":
        frame.state.of(Hooks).removed.add(callee.origin[1])
    return NONE


@MODEL.on_any(lambda name: name.replace(_GLOBAL_HOOK, "register_", 1) in kinds("hooks"))
def _register_global_hook(frame: Frame, callee: External, given: Arguments, node: ast.AST) -> Value:
    hooks, when = (
        frame.state.of(Hooks),
        kinds("hooks")[callee.name.replace(_GLOBAL_HOOK, "register_", 1)],
    )
    hooks.of_all[node] = (when, given.at(0, "hook"))
    frame.state.heap.set(hooks.registered, node, given.at(0, "hook"))
    hooks.removed.discard(node)
    settings.put(
        frame, "global hooks", Const(len(hooks.of_all))
    )  # no older trace stands for a call
    return External(HANDLE, frame.origin(node))
