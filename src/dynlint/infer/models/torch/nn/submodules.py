"""What a module holds.

A general run keeps a bag of `children`. An exact run keeps them by name and in order, in
`contents`, as torch does in `_modules`.
"""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator

from dynlint.infer.domain.lattice import join_all
from dynlint.infer.domain.values import (
    NONE,
    STR,
    UNTRACKED,
    Arguments,
    Class,
    Const,
    Dict,
    Instance,
    Scalar,
    Seq,
    Slice,
    Tensor,
    Trait,
    Value,
    constant,
    held_by,
    options_of,
    tensor_in,
)
from dynlint.infer.eval.expressions import subscripts
from dynlint.infer.eval.objects import containers, iteration, lookup
from dynlint.infer.eval.state.frame import Frame
from dynlint.torchdb.tables import names

PARAMETER = Trait.STATE | Trait.PARAMETER
_MAX_CHILDREN = 24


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
    if not frame.exact:
        container.repeats = arguments.more is not None
        for value in filter(None, (*given, arguments.more)):
            adopt(container, value)
    elif container.external == "torch.nn.Sequential" and type(arguments.first) is not Dict:
        extend(frame, container, Seq("list", given, arguments.more, live=True), node)
    elif given and given[0] is not NONE:
        extend(frame, container, given[0], node)


def extend(frame: Frame, container: Instance, added: Value, node: ast.AST) -> None:
    if not frame.exact:
        adopt(container, added)
        return
    table = table_of(container)
    if type(added) is Instance and is_container(added) and not is_list(added):
        added = table_of(added)
    if type(added) is Dict or not is_list(container):
        iteration.change(frame, None, table, containers.updated(table, added))
        return
    source = iteration.elements(frame, added, node)
    for child in source.items:
        frame.world.heap.set(table, str(len(table.entries)), child)
    if source.rest:
        iteration.change(frame, None, table, containers.with_entry(table, STR, source.rest))


def replace_all(frame: Frame, container: Instance, children: Seq, node: ast.AST) -> None:
    iteration.change(frame, None, table_of(container), Dict({}, live=True))
    extend(frame, container, children, node)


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
        frame.finish(container)
    distinct: dict[object, Value] = {}
    for child in container.children:
        is_plain_layer = type(child) is Instance and not (child.cls or child.children)
        distinct.setdefault(getattr(child, "external", "") if is_plain_layer else child, child)
    return join_all(distinct.values())


def as_sequence(frame: Frame, container: Instance) -> Seq:
    if frame.exact and is_container(container):
        if container.pending:
            frame.finish(container)
        return containers.view(table_of(container), "values" if is_list(container) else "keys")
    return Seq("list", (), _any_child(frame, container) if is_list(container) else UNTRACKED)


def child_at(frame: Frame, container: Instance, index: Value, node: ast.AST) -> Value:
    if not frame.exact:
        if type(index) is Slice:
            return container
        anything = _any_child(frame, container)
        return container.named_children.get(constant(index), anything)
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
                inner = getattr(child, "target", child)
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
    kind = name.removeprefix("named_")
    with_names = kind != name or name == "items"
    member: Value
    if kind in ("parameters", "buffers"):
        member = Tensor(
            frame.origin(node), traits=PARAMETER if kind == "parameters" else Trait.STATE
        )
        if frame.exact and kind == "parameters" and _has_parameters(frame, module):
            each = Seq("tuple", [STR, member]) if with_names else member
            return frame.sequence("iterator", [each], each)
    elif kind not in ("children", "modules", "values", "items", "keys"):
        return None
    elif frame.exact and kind == "modules":
        pairs = descendants(frame, module)
        named = [Seq("tuple", [STR if "*" in key else Const(key), each]) for key, each in pairs]
        return frame.sequence("iterator", named if with_names else [each for _, each in pairs])
    elif frame.exact:
        part = "items" if with_names else "keys" if kind == "keys" else "values"
        found = containers.view(table_of(module), part)
        return Seq("iterator" if kind == "children" else "list", found.items, found.rest, live=True)
    elif kind == "keys":
        return None
    else:
        held = [o for value in module.attributes.values() for o in options_of(value)]
        modules = [each for each in held if type(each) is Instance and each.is_module]
        member = join_all([*modules, *module.children])
    return Seq("iterator", (), Seq("tuple", [STR, member]) if with_names else member)


def takes(module: Instance, name: str, value: Value) -> bool:
    """Whether setting this attribute makes or replaces a submodule."""
    options = [getattr(option, "target", option) for option in options_of(value)]
    is_module = any(type(option) is Instance and option.is_module for option in options)
    return is_module or (name in table_of(module).entries and not tensor_in(value))


def put(frame: Frame, module: Instance, name: Value, child: Value) -> None:
    table = table_of(module)
    iteration.change(frame, None, table, containers.with_entry(table, name, child))
    if constant(name) in module.attributes:
        frame.world.heap.set(module, constant(name), None)
