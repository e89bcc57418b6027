"""Compiled wrappers that are never called, and `state_dict`s whose keys won't match.

`torch.compile(model)` gives a wrapper that holds the model as `_orig_mod`. Only a call of the
wrapper is compiled, and each key of its `state_dict` starts with that name.
"""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from typing import NamedTuple

from dynlint.infer.domain.events import GapEvent
from dynlint.infer.domain.quoting import quote
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import Compiler, Root
from dynlint.infer.domain.values import (
    FALSE,
    STR,
    Arguments,
    Dict,
    Function,
    Instance,
    Method,
    Scalar,
    Tensor,
    Trait,
    Unknown,
    Value,
    constant,
    held_by,
    unwrapped,
)
from dynlint.infer.domain.whole_run import Place, SetUpFault, SetUpKind
from dynlint.infer.eval.objects import members
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.torch.compiled import late_events
from dynlint.infer.models.torch.gradients import tracking
from dynlint.semantic.syntax import last_word
from dynlint.source.syntax.nodes import walk
from dynlint.torchdb.tables import names

MODEL = LibraryModel(concrete_only=True)
PREFIX = "_orig_mod"
_OF_THE_WRAPPER = ("forward", "__call__", "state_dict", "load_state_dict")


class _Keys(NamedTuple):
    wrappers: dict[str, Compiler]
    """Those in the module that it was taken from, by their paths."""
    place: Place


@dataclass
class _Uses:
    methods: dict[Compiler, Place] = field(default_factory=dict)
    """Where one of the model's own methods was reached through its wrapper."""
    keys: dict[Value, _Keys] = field(default_factory=dict)
    """By the value that stands for any key of a `state_dict`, which its copies share."""
    files: dict[object, Value] = field(default_factory=dict)
    """What the program has saved, by path."""


def attribute(frame: Frame, wrapper: Compiler, name: str, node: ast.AST) -> Value:
    target = wrapper.target
    assert target
    if name == PREFIX:
        return target
    if type(target) is Instance and target.is_module:
        if name in _OF_THE_WRAPPER or name in names("returns-self"):
            return Method(wrapper, name)
        if (
            target.cls
            and type(unwrapped(members.member(frame, target.cls.mro, name) or STR)) is Function
        ):
            frame.state.of(_Uses).methods.setdefault(wrapper, frame.place(node))
    return frame.attribute(target, name, node)


def note_item(frame: Frame, wrapper: Compiler, node: ast.AST) -> None:
    """A wrapper has none of its module's special methods, so this raises if it is reached."""
    if wrapper.target and not frame.is_traced and tracking.is_on(frame):
        event = SetUpFault(node, "indexed", quote(node), [])
        _report(frame, {"": wrapper}, event, frame.place(node))


def note_compiled_in_place(frame: Frame, module: Instance, wrapper: Value) -> None:
    """Dynamo starts only in code that isn't torch's, and a layer such as `Linear` has none."""
    if type(wrapper) is not Compiler or not tracking.is_on(frame):
        return
    held = tracking.modules_in(module)
    if all(each.cls is None and each.is_exact_class for each in held):
        site = Place(wrapper.site.module, None, wrapper.site.node)
        event = SetUpFault(site.node, "torch-layer", module.external.rpartition(".")[2], [])
        root = Root(module, wrapper.request, site=wrapper.site, compiler=wrapper)
        late_events.attach(frame, root, event, site)
        gap = GapEvent(site.node, "unused", frame.unknown(Why.FORM, site.node))
        late_events.attach(frame, root, gap, site)


def watch(frame: Frame, wrapper: Compiler) -> None:
    """From here on, notes whether what it compiles is run uncompiled."""
    if watched := _watched(wrapper):
        frame.state.compilation.uncompiled_calls[watched] = None


def _watched(wrapper: Compiler) -> Value | None:
    target = wrapper.target
    return target if isinstance(target, (Instance, Function)) else None


def report_unused(frame: Frame, wrapper: Compiler) -> bool:
    """Call for a wrapper that the program wasn't seen to call. Says whether it surely isn't."""
    state, target = frame.state, _watched(wrapper)
    method = state.of(_Uses).methods.get(wrapper)
    original = state.compilation.uncompiled_calls.get(target) if target else None
    is_followed = state.imports.script is not None and not state.budget.cut_short_at
    if not (target and is_followed and (method or original)) or target in state.heap.exposed:
        return False
    if _may_be_called(wrapper, is_passed_on=method is not None):
        return False
    kind: SetUpKind = "other-method" if method else "original-called"
    used, site = method or original, Place(wrapper.site.module, None, wrapper.site.node)
    assert used
    subject = quote(used.node.func if isinstance(used.node, ast.Call) else used.node)
    event = SetUpFault(site.node, kind, subject, [(f"`{subject}` runs uncompiled", used)])
    root = Root(target, wrapper.request, site=wrapper.site, compiler=wrapper)
    late_events.attach(frame, root, event, site, is_all=True)
    late_events.attach(
        frame, root, GapEvent(site.node, "unused", frame.unknown(Why.FORM, site.node)), site
    )
    return True


def _may_be_called(wrapper: Compiler, is_passed_on: bool) -> bool:
    """On a path that wasn't followed, judging by the name that the wrapper is given.

    A wrapper that is only handed on may be called anywhere, unless `is_passed_on` excuses that.
    """
    nodes, site = walk(wrapper.site.module.source.tree), wrapper.site.node
    holder = next(
        (n for n in nodes if isinstance(n, (ast.Assign, ast.Expr)) and n.value is site), None
    )
    if not isinstance(holder, ast.Assign):
        return holder is None and not is_passed_on
    name, row = last_word(holder.targets[0]), holder.lineno
    is_local = type(holder.targets[0]) is ast.Name
    uses = [
        node
        for node in nodes
        if isinstance(node, (ast.Name, ast.Attribute))
        and type(node.ctx) is ast.Load
        and last_word(node) == name
        and (node.lineno > row or not is_local)
    ]
    callees = {node.func for node in nodes if isinstance(node, ast.Call)}
    return not name or not callees.isdisjoint(uses) or (bool(uses) and not is_passed_on)


def _wrappers_in(owner: Value) -> dict[str, Compiler]:
    found = {"": owner} if type(owner) is Compiler else {}
    module = owner.target if type(owner) is Compiler else owner
    for place, each in enumerate(tracking.modules_in(module) if type(module) is Instance else ()):
        held = each.contents.entries.items() if type(each.contents) is Dict else ()
        found |= {f"{place}.{name}": child for name, child in held if type(child) is Compiler}
    return found


def note_state_dict(
    frame: Frame, owner: Value, name: str, given: Arguments, node: ast.AST
) -> Value | None:
    """Of `state_dict` or `load_state_dict`, on a module or a wrapper."""
    if frame.is_traced or not tracking.is_on(frame):
        return None
    wrappers, uses = _wrappers_in(owner), frame.state.of(_Uses)
    if name == "state_dict":
        any_key = Scalar("str")
        uses.keys[any_key] = _Keys(wrappers, frame.place(node))
        return frame.mapping({}, any_key, Tensor(frame.origin(node), traits=Trait.STATE))
    keys = _keys_of(frame, given.at(0, "state_dict"))
    if keys and bool(keys.wrappers) != bool(wrappers):
        kind: SetUpKind = "plain-keys-loaded" if wrappers else "compiled-keys-loaded"
        taken = (f"`{quote(keys.place.node)}` gives the keys", keys.place)
        event = SetUpFault(node, kind, "", [taken])
        event.is_fatal = given.get(1, "strict") is not FALSE
        _report(frame, wrappers or keys.wrappers, event, frame.place(node))
    return None


def _keys_of(frame: Frame, value: Value) -> _Keys | None:
    """None for a dict that the program has changed, as it does to mend the keys."""
    is_changed = (value, "") in frame.state.compilation.stores
    any_key = value.keys if type(value) is Dict and not is_changed else None
    return frame.state.of(_Uses).keys.get(any_key) if any_key else None


def _report(frame: Frame, wrappers: dict[str, Compiler], event: SetUpFault, where: Place) -> None:
    wrapper = next(iter(wrappers.values()))
    assert wrapper.target
    root = Root(wrapper.target, wrapper.request, site=wrapper.site, compiler=wrapper)
    late_events.attach(frame, root, event, where)


@MODEL.on("torch.save", "safetensors.torch.save_file")
def _save(frame: Frame, given: Arguments, node: ast.AST) -> None:
    saved, path = given.at(0, "obj"), _file(given.get(1, "f"))
    if path is not None and not frame.state.branching:
        frame.state.of(_Uses).files[path] = saved
    held = [saved, *(saved.entries.values() if type(saved) is Dict else held_by(saved))]
    for keys in filter(None, (_keys_of(frame, each) for each in held)):
        if keys.wrappers and not _knows_the_prefix(frame):
            event = SetUpFault(keys.place.node, "compiled-keys-saved", "", [])
            event.is_fatal = False
            _report(frame, keys.wrappers, event, keys.place)


@MODEL.on("torch.load")
def _load(frame: Frame, given: Arguments, node: ast.AST) -> Value | None:
    saved = frame.state.of(_Uses).files.get(_file(given.get(0, "f")))
    return saved if type(saved) is Dict else None


def _file(value: Value | None) -> object:
    """A path, or a file object. A string that isn't known may be any path."""
    return value if type(value) in (Unknown, Instance) else constant(value)


def _knows_the_prefix(frame: Frame) -> bool:
    """A program that names it, as to strip it when loading, has thought of it."""
    state = frame.state
    own = [m for m in filter(None, state.modules.values()) if not state.resolver.is_library(m.path)]
    return any(PREFIX in module.source.text for module in own)
