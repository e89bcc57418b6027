"""pydantic's models, which convert their fields by annotation and then run their validators."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from dynlint.infer.domain.lattice import kept
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    NONE,
    STR,
    TRUE,
    Arguments,
    Class,
    Dict,
    External,
    Function,
    Instance,
    Partial,
    Value,
    attributes_of,
    constant,
)
from dynlint.infer.eval.functions import calls
from dynlint.infer.eval.objects import iteration, members, records
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.config import describing, omegaconf
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.system import plain_data
from dynlint.launch.outcomes import NotUnderstood, Refused
from dynlint.launch.parsers import pydantic
from dynlint.semantic.spelling import true_name

MODEL = LibraryModel(unread=["pydantic", "pydantic_core"], concrete_only=True)
_BASE = "pydantic.BaseModel"
_VALIDATORS = ("field_validator", "model_validator", "validator", "root_validator")


@MODEL.on("pydantic.Field", "pydantic.PrivateAttr")
def _field(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    default = {"default": given.first} if given.positional else {}
    return describing.marker(frame, node, {**default, **given.keywords})


@MODEL.on("pydantic.ConfigDict")
def _config(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return frame.mapping(dict(given.keywords))


@MODEL.on(*[f"pydantic.{name}" for name in _VALIDATORS])
def _validator(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    return External("functools.update_wrapper")


def _validators(
    frame: Frame, cls: Class, node: ast.AST
) -> Iterator[tuple[str, str, list[object], Value]]:
    """Each with its decorator's name, its mode and the fields that it is for."""
    for ancestor in reversed(cls.mro):
        for method in ancestor.node.body:
            for mark in method.decorator_list if isinstance(method, ast.FunctionDef) else ():
                assert isinstance(method, ast.FunctionDef)
                if (
                    isinstance(mark, ast.Call)
                    and (kind := true_name(ancestor.module, mark.func)) in _VALIDATORS
                ):
                    given = calls.evaluate_arguments(frame.scope_of(ancestor.module), mark)
                    mode = constant(
                        given.keywords.get("mode"),
                        "before" if given.keywords.get("pre") is TRUE else "after",
                    )
                    yield (
                        kind,
                        mode,
                        [*map(constant, given.positional)],
                        Function(method, ancestor.module, None, ancestor),
                    )


@MODEL.on(f"{_BASE}().__init__")
def _initialise(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    model = given.first
    if type(model) is not Instance or not model.cls:
        return NONE
    cls, unknown = model.cls, frame.unknown(Why.PLAIN, node)
    validators = [*_validators(frame, cls, node)]
    passed: Value = frame.mapping(
        dict(given.keywords), STR if given.open else None, unknown if given.open else None
    )
    for kind, mode, _, function in validators:
        if kind in ("model_validator", "root_validator") and (mode, kind) != (
            "after",
            "model_validator",
        ):
            passed = (
                frame.call(function, Arguments([cls, passed]), node)
                if mode == "before"
                else unknown
            )
    is_whole = type(passed) is Dict and passed.rest is None
    values = dict(passed.entries) if type(passed) is Dict else {}

    def validate(wanted: str) -> None:
        for _, mode, fields, function in validators:
            for name in [each for each in values if each in fields or "*" in fields]:
                if mode == wanted:
                    values[name] = frame.call(
                        function, Arguments([cls, values[name]], more=unknown), node
                    )
                elif mode not in ("before", "after"):
                    values[name] = unknown

    validate("before")
    values = _converted(frame, cls, values, node)
    validate("after")
    for name, field in describing.fields_of(cls).items():
        default = records.default_of(frame, field)
        if type(default) is Instance and default.external == describing.MARKER:
            default = describing.default_in(frame, default, node)
        values.setdefault(name, default if default and is_whole else unknown)
    model.attributes.update({name: kept(value) for name, value in values.items()})
    for kind, mode, _, function in validators:
        if (kind, mode) == ("model_validator", "after"):
            frame.call(function, Arguments([model]), node)
    if after := members.special_method(frame, model, "model_post_init"):
        frame.call(after, Arguments([NONE]), node)
    return NONE


def _converted(
    frame: Frame, cls: Class, values: dict[str, Value], node: ast.AST
) -> dict[str, Value]:
    """A value that isn't known, or that pydantic would refuse, is left as it is."""
    record = describing.Describer(frame, node).record(cls)
    aliases = {each.settings.get("alias", name): name for name, each in record.fields.items()}
    keeps_extra = record.settings.get("extra") == "allow"
    converted = {}
    for key, value in values.items():
        name = aliases.get(key, key)
        if name not in record.fields:
            converted.update({name: value} if keeps_extra else {})
            continue
        plain = omegaconf.as_plain(frame, value)
        try:
            converted[name] = plain_data.to_value(
                frame, pydantic.validate(plain, record.fields[name].type), node
            )
        except (Refused, NotUnderstood):
            converted[name] = value
        if isinstance(plain, Value):
            converted[name] = value
    return converted


@MODEL.on_inherited
def _inherited(frame: Frame, owner: Instance | Class, name: str, node: ast.AST) -> Value | None:
    cls = owner.cls if isinstance(owner, Instance) else owner
    if not cls or not describing.is_model(cls):
        return None
    if name in ("model_validate", "parse_obj"):
        return Partial(External(f"{_BASE}.model_validate"), Arguments([cls]))
    if name in ("__pydantic_extra__", "model_extra") and isinstance(owner, Instance):
        declared = describing.fields_of(cls)
        return frame.mapping(
            {key: held for key, held in owner.attributes.items() if key not in declared}
        )
    return None


@MODEL.on(f"{_BASE}.model_validate")
def _validate(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    source = iteration.as_mapping(frame, given.at(1), node)
    if type(source) is not Dict:
        return frame.call(given.first, Arguments(open=True), node)
    return frame.call(
        given.first, Arguments([], dict(source.entries), open=not source.is_complete), node
    )


@MODEL.on(f"{_BASE}().model_dump", f"{_BASE}().dict")
def _dump(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    def dumped(value: Value) -> Value:
        is_model = type(value) is Instance and _BASE in value.modelled
        return (
            frame.mapping({k: dumped(v) for k, v in attributes_of(value).items()})
            if is_model
            else value
        )

    return frame.unknown(Why.PLAIN, node) if given.keywords else dumped(given.first)


@MODEL.on(f"{_BASE}().model_copy")
def _copy(frame: Frame, given: Arguments, node: ast.AST) -> Value:
    made = frame.call(External("copy.copy"), Arguments([given.first]), node)
    if type(update := given.keywords.get("update")) is Dict:
        attributes_of(made).update(update.entries)
    return made
