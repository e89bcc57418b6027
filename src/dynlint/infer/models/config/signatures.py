"""fire, tyro, draccus, jsonargparse and absl, whose options come from signatures or definitions."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from dynlint.infer.domain.lattice import join
from dynlint.infer.domain.values import (
    FALSE,
    NONE,
    STR,
    TRUE,
    UNMODELLED,
    Arguments,
    Class,
    Const,
    Dict,
    External,
    Function,
    Instance,
    Partial,
    Seq,
    Value,
    attributes_of,
    constant,
    items_of,
    name_of,
)
from dynlint.infer.eval.objects import members
from dynlint.infer.eval.scopes import effects, names
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.config import describing
from dynlint.infer.models.handlers import Handler, LibraryModel, modelled_object
from dynlint.infer.models.system import environment, paths, plain_data
from dynlint.infer.models.torch.compiled import wrappers
from dynlint.launch.annotations import Bound, ClassType, Commands, Field, Record, UnionType
from dynlint.launch.outcomes import NotUnderstood
from dynlint.launch.parsers import absl, draccus, fire, jsonargparse, tyro

MODEL = LibraryModel(
    unread=["absl", "draccus", "fire", "jsonargparse", "pyrallis", "tyro"], concrete_only=True
)
_REGISTRIES = (
    "draccus.ChoiceRegistry",
    "draccus.choice_types.ChoiceRegistry",
    "draccus.PluginRegistry",
)
_REGISTER, _WRAPPED, _FLAGS = "draccus.register_subclass", "draccus.wrap()", "absl.flags.FlagValues"


def _parser(*names: str) -> Callable[[Handler], Handler]:
    def register(parse: Handler) -> Handler:
        def handle(frame: Frame, given: Arguments, node: ast.AST) -> Value:
            return plain_data.parsed(frame, node, lambda: parse(frame, given, node) or NONE)

        return MODEL.on(*names)(handle)

    return register


def _call_in_turn(frame: Frame, steps: list[Bound], node: ast.AST) -> Value:
    """A method is called on the object that the step before it made."""
    result: Value = NONE
    for bound in steps:
        handle = bound.record.handle
        is_method = type(handle) is Function and handle.owner and type(result) is Instance
        result = plain_data.build(frame, bound, node, *[result] * bool(is_method))
    return result


def _component(frame: Frame, describer: describing.Describer, target: Value) -> Record | Commands:
    """A class's public methods are its commands."""
    if type(target) is Dict and target.is_complete:
        return Commands(
            {key: _component(frame, describer, held) for key, held in target.entries.items()}
        )
    if type(target) is not Class or target.is_record:
        return describer.commands(target)
    named = [name for cls in target.mro for name in cls.bindings.every() if name[0] != "_"]
    methods = {name: members.member(frame, target.mro, name) for name in named}
    found = {
        name: describer.record(each, 1) for name, each in methods.items() if type(each) is Function
    }
    return Commands(found, describer.record(target)) if found else describer.record(target)


@_parser("fire.Fire")
def _fire(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    target = given.get(0, "component")
    if target is None:  # the functions of the calling module
        defined = [
            name
            for name, found in frame.module.bindings.every().items()
            if isinstance(found[-1].statement, ast.FunctionDef)
        ]
        target = frame.mapping({name: frame.look_up(name, node) for name in defined})
    component = _component(frame, describing.Describer(frame, node), target)
    words = plain_data.words_of(frame, given.get(1, "command"))
    return _call_in_turn(frame, fire.parse(component, words, plain_data.context_of(frame)), node)


@_parser("tyro.cli", "tyro.extras.subcommand_cli_from_dict")
def _tyro(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    describer, target = describing.Describer(frame, node), given.at(0, "f")
    default = given.keywords.get("default")
    described: Record | UnionType | Commands
    if type(target) is Seq:
        described = UnionType(tuple(map(describer.record, target.items)))
    else:
        described = describer.commands(default if type(default) is Instance else target)
    keeps_rest = given.keywords.get("return_unknown_args") is TRUE
    bound, extra = tyro.parse(
        described,
        plain_data.words_of(frame, given.keywords.get("args")),
        plain_data.context_of(frame),
        markers=[
            name_of(each).rpartition(".")[2] for each in items_of(given.keywords.get("config"))
        ],
        allows_extra=keeps_rest,
    )
    return plain_data.to_value(frame, (bound, extra) if keeps_rest else bound, node)


@MODEL.on("tyro.conf.arg")
def _tyro_marker(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return describing.marker(frame, node, given.keywords)


@dataclass
class _Choices:
    by_base: defaultdict[Class, dict[str, Class]] = field(default_factory=lambda: defaultdict(dict))


def _registry_of(cls: Class) -> Class | None:
    """Its ancestor that derives from draccus's own class."""
    return next(
        (each for each in cls.mro if any(name_of(base) in _REGISTRIES for base in each.bases)), None
    )


def _choices(frame: Frame, cls: Class) -> dict[str, Class]:
    effects.run_registrations(frame, own_only=True)
    return frame.state.of(_Choices).by_base[_registry_of(cls) or cls]


@MODEL.on_inherited
def _of_a_registry(frame: Frame, owner: Instance | Class, name: str, node: ast.AST) -> Value | None:
    cls = owner.cls if isinstance(owner, Instance) else owner
    is_known = name in (
        "register_subclass",
        "get_choice_class",
        "get_choice_name",
        "get_known_choices",
    )
    return (
        Partial(External(f"draccus.{name}"), Arguments([cls]))
        if is_known and cls and _registry_of(cls)
        else None
    )


@MODEL.on(_REGISTER)
def _register(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    base, name, cls = given.first, constant(given.get(1, "name")), given.get(2, "choice_type")
    if cls is None:
        return Partial(External(_REGISTER), Arguments([base, given.at(1, "name")]))
    if type(base) is Class and type(cls) is Class and type(name) is str:
        frame.state.of(_Choices).by_base[_registry_of(base) or base][name] = cls
    return cls


@MODEL.on("draccus.get_known_choices")
def _known_choices(frame: Frame, given: Arguments, node: ast.AST) -> Value | None:
    return frame.mapping({**_choices(frame, given.first)}) if type(given.first) is Class else None


@MODEL.on("draccus.get_choice_class")
def _choice_class(frame: Frame, given: Arguments, node: ast.AST) -> Value | None:
    return (
        _choices(frame, given.first).get(constant(given.at(1)))
        if type(given.first) is Class
        else None
    )


@MODEL.on("draccus.get_choice_name")
def _choice_name(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    known = frame.state.of(_Choices).by_base.values()
    return next(
        (Const(name) for each in known for name, cls in each.items() if cls is given.at(1)), STR
    )


def _draccus_describer(frame: Frame, node: ast.AST) -> describing.Describer:
    def subclasses(frame: Frame, cls: Class) -> ClassType | None:
        def find(name: str) -> Record | None:
            if name not in _choices(frame, cls):
                raise NotUnderstood(f"nothing was seen to register `{name}` as a {cls.name}")
            return describer.record(_choices(frame, cls)[name])

        return ClassType(cls.name, find) if _registry_of(cls) is cls else None

    describer = describing.Describer(frame, node, subclasses)
    return describer


@_parser("draccus.parse", "pyrallis.parse")
def _draccus(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    described = _draccus_describer(frame, node).of_class(given.at(0, "config_class"))
    if not isinstance(described, (Record, ClassType)):
        raise NotUnderstood("the class of the config isn't known")
    words, path = (
        plain_data.words_of(frame, given.get(2, "args")),
        paths.text_of(given.get(1, "config_path")),
    )
    return plain_data.to_value(
        frame, draccus.parse(described, words, plain_data.context_of(frame), path), node
    )


@MODEL.on("draccus.wrap", "pyrallis.wrap")
def _wrap(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return Partial(External(_WRAPPED), Arguments([given.get(0, "config_path") or NONE]))


@MODEL.on(_WRAPPED)
def _wrapping(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return Partial(External(f"{_WRAPPED}()"), given)


@MODEL.on(f"{_WRAPPED}()")
def _call_wrapped(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    path, target, *others = given.positional
    function = wrappers.innermost(target)
    annotation = (
        next((each.annotation for each in function.node.args.args), None) if function else None
    )
    cls = (
        frame.scope_of(function.module).evaluate(annotation)
        if function and annotation
        else UNMODELLED
    )
    if not (others and type(others[0]) is Instance and others[0].cls is cls):
        others.insert(0, _draccus(frame, Arguments([cls, path]), node) or UNMODELLED)
    return frame.call(target, Arguments(others, given.keywords), node)


@_parser("jsonargparse.auto_cli", "jsonargparse.CLI")
def _jsonargparse(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    def subclasses(frame: Frame, cls: Class) -> ClassType | None:
        def find(name: str) -> Record | None:
            found = (
                environment.locate(frame, name, node)
                if "." in name
                else _subclass_named(frame, cls, name)
            )
            if type(found) is not Class:
                raise NotUnderstood(f"the class `{name}` wasn't found")
            return describer.record(found)

        return None if cls.is_record else ClassType(cls.name, find, describer.record(cls))

    describer = describing.Describer(frame, node, subclasses)
    steps = jsonargparse.parse(
        _component(frame, describer, given.at(0, "components")),
        plain_data.words_of(frame, given.get(1, "args")),
        plain_data.context_of(frame),
        as_positional=given.keywords.get("as_positional") is not FALSE,
    )
    return _call_in_turn(frame, steps, node)


def _subclass_named(frame: Frame, base: Class, name: str) -> Value | None:
    """Among the modules that the program has imported."""
    holders = [each for each in frame.state.imports.imported if each.bindings.of(name)]
    found = (names.global_value(frame, each, name) for each in holders)
    return next((each for each in found if type(each) is Class and base in each.mro), None)


@dataclass
class _Flags:
    defined: dict[str, Field] = field(default_factory=dict)
    values: dict[str, Value] = field(default_factory=dict)


@MODEL.on_any(lambda name: name.startswith("absl.flags.DEFINE_"))
def _define_flag(frame: Frame, callee: External, given: Arguments, node: ast.AST) -> Value | None:
    name, kind = constant(given.get(0, "name")), callee.name.rpartition("DEFINE_")[2]
    if type(name) is not str:
        return None
    keywords = {key: plain_data.to_plain(held) for key, held in given.keywords.items()}
    if kind.endswith("enum"):
        keywords["enum_values"] = plain_data.to_plain(given.at(2, "enum_values"))
    default = plain_data.to_plain(given.at(1, "default"))
    frame.state.of(_Flags).defined[name] = absl.flag(kind, name, default, keywords)
    return modelled_object(frame, "absl.flags.FlagHolder", node, name=Const(name))


@MODEL.on_value("absl.flags.FLAGS")
def _flag_values(frame: Frame, node: ast.AST) -> Value:
    return modelled_object(frame, _FLAGS, node)


@MODEL.on(f"{_FLAGS}().__getattr__")
def _flag(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    found = frame.state.of(_Flags).values.get(constant(given.at(1)))
    return found or plain_data.unsettled(
        frame, node, "nothing was seen to define or parse this flag"
    )


@MODEL.on(f"{_FLAGS}().__setattr__")
def _set_flag(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    values, name, value = frame.state.of(_Flags).values, constant(given.at(1), ""), given.at(2)
    values[name] = join(values.get(name, value), value) if frame.state.branching else value
    return NONE


@MODEL.on("absl.flags.FlagHolder().__getattr__")
def _held_flag(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return _flag(frame, Arguments([given.first, attributes_of(given.first)["name"]]), node)


@MODEL.on("absl.app.run")
def _run_app(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    def parse() -> Value:
        flags = frame.state.of(_Flags)
        values, extra = absl.parse(
            [*flags.defined.values()],
            plain_data.words_of(frame, None),
            plain_data.context_of(frame),
        )
        flags.values = {
            name: plain_data.as_option(frame, plain_data.to_value(frame, held, node), f"--{name}")
            for name, held in values.items()
        }
        return frame.sequence("list", [STR, *map(Const, extra)])

    return frame.call(given.at(0, "main"), Arguments([plain_data.parsed(frame, node, parse)]), node)
