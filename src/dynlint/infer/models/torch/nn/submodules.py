"""What a module holds, by name and in order, as torch keeps it in `_modules`."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator
from functools import partial

from dynlint.infer.domain.lattice import join_all
from dynlint.infer.domain.roots import uncompiled
from dynlint.infer.domain.values import (
    NONE,
    STR,
    Arguments,
    Class,
    Const,
    Dict,
    Instance,
    Seq,
    Slice,
    Tensor,
    Trait,
    Value,
    constant,
    is_a_module,
    options_of,
    tensor_in,
)
from dynlint.infer.eval.expressions import subscripts
from dynlint.infer.eval.objects import containers, generators, iteration, lookup
from dynlint.infer.eval.state import support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import note
from dynlint.infer.models.torch.gradients import tracking
from dynlint.infer.models.torch.nn import parameters
from dynlint.torchdb.tables import names

PARAMETER = Trait.STATE | Trait.PARAMETER


def is_list(module: Instance) -> bool:
    return module.external in names("module-lists")


def is_container(module: Instance) -> bool:
    return is_list(module) or module.external in names("module-dicts")


def table_of(module: Instance) -> Dict:
    if type(module.contents) is not Dict:
        module.contents = Dict({}, live=True)
        module.contents.born = module.born
    return module.contents


def fill(frame: Frame, container: Instance, arguments: Arguments, node: ast.AST) -> None:
    """As the constructor of `Sequential`, `ModuleList` or `ModuleDict` does."""
    given = [*arguments.positional, *arguments.keywords.values()]
    if container.external == "torch.nn.Sequential" and type(arguments.first) is not Dict:
        extend(frame, container, Seq("list", given, arguments.more, live=True), node)
    elif given and given[0] is not NONE:
        extend(frame, container, given[0], node)


def extend(frame: Frame, container: Instance, added: Value, node: ast.AST) -> None:
    table = table_of(container)
    if type(added) is Instance and is_container(added) and not is_list(added):
        added = table_of(added)
    if type(added) is Dict or not is_list(container):
        frame.state.heap.become(table, containers.updated(table, added))
        return
    source = iteration.elements(frame, added, node)
    for child in source.items:
        frame.state.heap.set(table, str(len(table.entries)), child)
    if source.rest:
        frame.state.heap.become(table, containers.with_entry(table, STR, source.rest))


def replace_all(frame: Frame, container: Instance, children: Seq, node: ast.AST) -> None:
    frame.state.heap.become(table_of(container), Dict({}, live=True))
    extend(frame, container, children, node)


def as_sequence(frame: Frame, container: Instance) -> Seq:
    """What iterating over a container gives."""
    if container.pending:
        frame.finish(container)
    found = containers.view(table_of(container), "values" if is_list(container) else "keys")
    return frame.sequence("list", found.items, found.rest)


def child_at(frame: Frame, container: Instance, index: Value, node: ast.AST) -> Value:
    if not is_list(container):
        return subscripts.read(frame, node, table_of(container), index)
    found = subscripts.read(frame, node, as_sequence(frame, container), index)
    if type(index) is not Slice:
        return found
    part = Instance(None, container.external, frame.origin(node), True)
    extend(frame, part, found, node)
    return part


def _walk(
    frame: Frame, module: Instance, prefix: str, met: set[Value]
) -> Iterator[tuple[str, Value]]:
    if module.pending:
        frame.finish(module)
    table = table_of(module)
    for name, held in (
        *table.entries.items(),
        *([(lookup.COMPUTED, table.rest)] if table.rest else []),
    ):
        for child in options_of(held):
            if child is not NONE and type(child) is not Tensor and child not in met:
                met.add(child)
                yield f"{prefix}{name}", child
                inner = uncompiled(child)
                if type(inner) is Instance:
                    yield from _walk(frame, inner, f"{prefix}{name}.", met)


def descendants(frame: Frame, module: Instance) -> list[tuple[str, Value]]:
    """As `named_modules`."""
    return [("", module), *_walk(frame, module, "", {module})]


def _has_parameters(frame: Frame, module: Instance) -> bool:
    for _, each in itertools.chain([("", module)], _walk(frame, module, "", {module})):
        if type(each) is Instance and (
            each.external in names("layers-with-parameters")
            or any(
                type(v) is Tensor and v.traits & Trait.PARAMETER for v in each.attributes.values()
            )
        ):
            return True
    return False


def listed(frame: Frame, module: Instance, name: str, node: ast.AST) -> Value | None:
    """The result of a method that lists parameters or submodules."""
    found = _listed(frame, module, name, node)
    if found and found.kind == "iterator":
        found.maker = support.kind_made_in(frame, "generator")
        if generators.holds_back(frame):
            frame.state.heap.unrun[found] = [
                *[_pass] * len(found.items),
                partial(_meet_all, module),
            ]
    return found


def _pass(frame: Frame, node: ast.AST) -> None:
    """Taking the first few meets no further module."""


def _meet_all(module: Instance, frame: Frame, node: ast.AST) -> None:
    """Dynamo refuses a recurrent layer even if it only passes through one."""
    for _, each in descendants(frame, module):
        if type(each) is Instance and each.external in names("recurrent-layers"):
            note(frame, f"{each.external}().attribute", Arguments(), node, each)


def _listed(frame: Frame, module: Instance, name: str, node: ast.AST) -> Seq | None:
    kind = name.removeprefix("named_")
    with_names = kind != name or name == "items"
    if kind == "parameters" and tracking.is_on(frame):
        found_so_far = itertools.chain([("", module)], _walk(frame, module, "", {module}))
        if known := parameters.listed(frame, found_so_far, node):
            named = [Seq("tuple", [Const(key), each]) for key, each in known.items()]
            return frame.sequence("iterator", named if with_names else known.values())
    if kind in ("parameters", "buffers"):
        traits = PARAMETER if kind == "parameters" else Trait.STATE
        member = Tensor(frame.origin(node), traits=traits)
        if kind == "parameters":
            tracking.listed_from(frame, module, member)
        each = Seq("tuple", [STR, member]) if with_names else member
        has_one = kind == "parameters" and _has_parameters(frame, module)
        return frame.sequence("iterator", [each] if has_one else [], each)
    if kind == "modules":
        pairs = descendants(frame, module)
        named = [Seq("tuple", [STR if "*" in key else Const(key), each]) for key, each in pairs]
        return frame.sequence("iterator", named if with_names else [each for _, each in pairs])
    if kind not in ("children", "values", "items", "keys"):
        return None
    part = "items" if with_names else "keys" if kind == "keys" else "values"
    found = containers.view(_with_attributes(module), part)
    if kind == "children":
        return frame.sequence("iterator", found.items, found.rest)
    made = frame.sequence("list", found.items, found.rest)
    return made if frame.is_traced else made.made_by(f"dict.{kind}")


def _with_attributes(module: Instance) -> Dict:
    """A shared instance keeps the submodules that are assigned to it among its attributes."""
    table = table_of(module)
    assigned = module.attributes.items() if module.is_shared else ()
    own = {name: held for name, held in assigned if any(map(is_a_module, options_of(held)))}
    return containers.updated(table, Dict(own, live=True)) if own else table


def takes(module: Instance, name: str, value: Value) -> bool:
    """Whether setting this attribute makes or replaces a submodule."""
    options = [uncompiled(option) for option in options_of(value)]
    is_module = any(type(option) is Instance and option.is_module for option in options)
    return is_module or (name in table_of(module).entries and not tensor_in(value))


def put(frame: Frame, module: Instance, name: Value, child: Value) -> None:
    table = table_of(module)
    child = join_all([each for each in options_of(child) if type(each) is not Class])  # refused
    frame.state.heap.become(table, containers.with_entry(table, name, child))
    if constant(name) in module.attributes:
        frame.state.heap.set(module, constant(name), None)
