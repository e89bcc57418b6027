"""`dataclasses`, `namedtuple` and `copy`."""

from __future__ import annotations

import ast
from keyword import iskeyword

from dynlint.infer.domain.lattice import join_all, known_bool
from dynlint.infer.domain.values import (
    NONE,
    STR,
    TRUE,
    UNMODELLED,
    Arguments,
    Class,
    Const,
    Dict,
    External,
    Instance,
    OneOf,
    Partial,
    Seq,
    Unknown,
    Value,
    Wrapped,
    constant,
    held_by,
)
from dynlint.infer.eval.objects import classes, containers, members, records
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel

MODEL = LibraryModel()
_INITIALISER = "dataclasses.dataclass().__init__"
_FIELD = "dataclasses.field"
_MISSING = External("dataclasses.MISSING")


@MODEL.on("collections.namedtuple")
def _namedtuple(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    fields = [constant(field) for field in held_by(arguments.at(1, "field_names"))]
    if not all(type(field) is str for field in fields):
        return UNMODELLED
    spelled = Const(" ".join(fields).replace(",", " "))
    return Partial(External("collections.namedtuple()"), Arguments([spelled]))


@MODEL.on("collections.namedtuple()")
def _named_fields(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    spelled = constant(arguments.first, "")
    items = [arguments.at(i, name) for i, name in enumerate(spelled.split(), 1)]
    return frame.sequence(f"named:{spelled}", items)


@MODEL.on("dataclasses.dataclass")
def _dataclass(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    cls = arguments.first
    if type(cls) is not Class:
        return (
            cls if arguments.positional else Partial(External("dataclasses.dataclass"), arguments)
        )
    if arguments.keywords.get("slots") is TRUE:
        cls.attributes["__slots__"] = Seq("tuple", (), STR)
    cls.is_record = True
    if "__init__" not in cls.bindings:
        cls.attributes["__init__"] = Wrapped("method", External(_INITIALISER))
    return cls


@MODEL.on(_FIELD)
def _field(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    """Of one that a function makes. In a class's body, its syntax is read instead."""
    if frame.function is None:
        return None
    made = Instance(None, _FIELD, frame.origin(node), False)
    made.attributes.update(arguments.keywords)
    return made


@MODEL.on("dataclasses.make_dataclass")
def _make_dataclass(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    """Defines the class that a user would have written, closed over the fields' defaults."""
    listed = arguments.at(1, "fields")
    is_plain = frame.function and arguments.keywords.keys().isdisjoint({"bases", "namespace"})
    if not is_plain or type(listed) is not Seq or not listed.is_complete:
        return None
    scope, lines = frame.enter(frame.module, frame.tracer, frame.function), []
    for place, each in enumerate(listed.items):
        name, *rest = each.items if type(each) is Seq and each.items else [each]
        if not str(constant(name, "")).isidentifier() or iskeyword(str(constant(name))):
            return None
        default = rest[1] if len(rest) > 1 else None
        is_field = type(default) is Instance and default.external == _FIELD
        options = default.attributes if type(default) is Instance and is_field else {}
        keyword = "default_factory" if "default_factory" in options else "default"
        default = options.get(keyword) if is_field else default
        scope.variables[f"_{place}"] = default or NONE
        lines.append(f"{constant(name)}: object" + f" = field({keyword}=_{place})" * bool(default))
    definition = ast.parse("class _: pass;" + ";".join(lines)).body[0]
    assert isinstance(definition, ast.ClassDef)
    definition.name = str(constant(arguments.at(0, "cls_name"), ""))
    for part in ast.walk(definition):
        ast.copy_location(part, node)
    return _dataclass(frame, Arguments([classes.define_class(scope, definition)]), node)


@MODEL.on(_INITIALISER)
def _initialise(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    if type(arguments.first) is Instance and arguments.first.cls:
        records.initialise(frame, arguments.first, arguments.without_first(), node)
    return NONE


def _class_of(value: Value) -> Class | None:
    cls = value.cls if type(value) is Instance else value
    return cls if type(cls) is Class and any(each.is_record for each in cls.mro) else None


@MODEL.on("dataclasses.is_dataclass")
def _is_dataclass(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return known_bool(
        None if type(arguments.first) is Unknown else bool(_class_of(arguments.first))
    )


@MODEL.on("dataclasses.fields")
def _fields(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    cls = _class_of(arguments.first)
    if cls is None:
        return None
    described = []
    for name, field in records.fields(cls).items():
        default = records.default_of(frame, field)
        each = Instance(None, "", None, False)
        each.attributes.update(
            name=Const(name), default=default or _MISSING, default_factory=_MISSING
        )
        each.attributes["init"], each.is_exact_class = known_bool(field.is_given), False
        metadata = field.option("metadata")
        scope = members.body_frame(frame, field.owner, field.statement.lineno)
        each.attributes["metadata"] = scope.evaluate(metadata) if metadata else frame.mapping({})
        described.append(each)
    return frame.sequence("tuple", described)


def _values(frame: Frame, record: Value, node: ast.AST) -> dict[str, Value] | None:
    cls = _class_of(record)
    if cls is None:
        return None
    return {name: frame.attribute(record, name, node) for name in records.fields(cls)}


@MODEL.on("dataclasses.asdict")
def _asdict(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    values = _values(frame, arguments.first, node)
    return None if values is None else frame.mapping(values)


@MODEL.on("dataclasses.replace")
def _replace(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    values, cls = _values(frame, arguments.first, node), _class_of(arguments.first)
    if values is None or cls is None:
        return None
    return frame.call(cls, Arguments([], values | arguments.keywords, None, arguments.open), node)


@MODEL.on("copy.copy")
def _copy(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return _copied(frame, arguments.first, None)


@MODEL.on("copy.deepcopy")
def _deepcopy(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return _copied(frame, arguments.first, {})


def _copied(frame: Frame, value: Value, copies: dict[Value, Value] | None) -> Value:
    """`copies` is None for a shallow copy."""

    def inner(held: Value) -> Value:
        return held if copies is None else copies.get(held) or _copied(frame, held, copies)

    if type(value) is OneOf:
        return join_all(
            _copied(frame, each, copies) if copies is None else inner(each)
            for each in value.options
        )
    made = containers.copy_of(value)
    if type(value) is Instance and not value.is_shared:
        if value.pending:
            frame.finish(value)
        made = Instance(value.cls, value.external, value.origin, value.is_module)
        made.is_exact_class, made.maybe, made.hooks = (
            value.is_exact_class,
            value.maybe,
            dict(value.hooks),
        )
        made.modelled = value.modelled
        frame.state.heap.cyclic.append(made)
    if copies is not None:
        copies[value] = made
    if type(made) is Seq:
        made.items = tuple(map(inner, made.items))
    elif type(made) is Dict:
        made.entries = {key: inner(held) for key, held in made.entries.items()}
    elif type(made) is Instance and type(value) is Instance and made is not value:
        made.attributes = {name: inner(held) for name, held in value.attributes.items()}
        contents = value.contents and _copied(frame, value.contents, copies)
        made.contents = contents if isinstance(contents, (Seq, Dict)) else None
    return made


@MODEL.on("dataclasses.astuple")
def _astuple(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    values = _values(frame, arguments.first, node)
    return None if values is None else frame.sequence("tuple", values.values())
