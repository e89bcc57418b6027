"""Describes the program's annotations, dataclasses and signatures to dynlint.launch."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

from dynlint.infer.domain.quoting import quote
from dynlint.infer.domain.values import (
    NONE,
    Arguments,
    Class,
    Dict,
    Function,
    Instance,
    Partial,
    Seq,
    Unknown,
    Value,
    attributes_of,
    constant,
    name_of,
)
from dynlint.infer.eval.objects import classes, members, parameters, records
from dynlint.infer.eval.objects.declarations import Alias
from dynlint.infer.eval.state.frame import END_OF_SCOPE, Frame
from dynlint.infer.models.handlers import modelled_object
from dynlint.infer.models.system import plain_data
from dynlint.infer.models.torch.compiled import wrappers
from dynlint.launch import outcomes
from dynlint.launch.annotations import (
    NO_DEFAULT,
    ClassType,
    Commands,
    DictType,
    EnumType,
    Field,
    ListType,
    LiteralType,
    Record,
    TupleType,
    Type,
    UnionType,
    members_of,
)
from dynlint.launch.annotations import Scalar as ScalarType
from dynlint.launch.outcomes import NotUnderstood
from dynlint.torchdb.tables import kinds

MARKER = "an option's settings"
"""The `external` of what `typer.Option`, `pydantic.Field` and their kin give."""
_SCALARS: dict[str, ScalarType] = {
    "builtins.bool": "bool",
    "builtins.int": "int",
    "builtins.float": "float",
    "builtins.str": "str",
    **dict.fromkeys(("pathlib.Path", "pathlib.PurePath", "os.PathLike"), "path"),
    **dict.fromkeys(("typing.Any", "builtins.object"), "any"),
}
_SETS = ("builtins.set", "typing.Set", "builtins.frozenset", "typing.FrozenSet")
_MAX_NESTING = 12

Subclasses = Callable[[Frame, Class], ClassType | None]
"""How a library picks the subclass of a class, if it does."""


def marker(frame: Frame, node: ast.AST, settings: dict[str, Value]) -> Instance:
    return modelled_object(frame, MARKER, node, **settings)


class Describer:
    def __init__(self, frame: Frame, node: ast.AST, subclasses: Subclasses | None = None) -> None:
        self._frame, self._node, self._subclasses = frame, node, subclasses

    def record(self, target: Value, skipped: int = 0) -> Record:
        """Of a class, a function or an instance. The first `skipped` parameters are left out."""
        cls = target.cls if type(target) is Instance else target
        if type(cls) is Class and (
            cls.is_record or is_model(cls) or any(each.is_record for each in cls.mro)
        ):
            settings = self._model_settings(cls)
            return Record(target, cls.name, lambda: self._fields(cls, target), settings)
        function = target
        if type(cls) is Class:
            function, skipped = members.member(self._frame, cls.mro, "__init__") or NONE, 1
        while type(function) is Partial:
            skipped += len(function.arguments.positional)
            function = function.function
        inner = wrappers.innermost(function)
        if inner is None and type(cls) is not Class:
            raise NotUnderstood(f"`{quote(self._node)}` is given something that isn't known")
        name = cls.name if type(cls) is Class else inner.name.rpartition(".")[2] if inner else ""
        return Record(target, name, lambda: self._parameters(inner)[skipped:] if inner else [])

    def commands(self, target: Value) -> Record | Commands:
        """A function, or a dict or a list of them."""
        if type(target) is Dict and target.is_complete:
            return Commands({key: self.commands(held) for key, held in target.entries.items()})
        if type(target) is Seq and target.is_complete:
            return Commands({each.name: each for each in map(self.record, target.items)})
        return self.record(target)

    def _model_settings(self, cls: Class) -> dict[str, Any]:
        found = plain_data.to_plain(members.member(self._frame, cls.mro, "model_config") or NONE)
        return found if isinstance(found, dict) else {}

    def _fields(self, cls: Class, target: Value) -> list[Field]:
        found = []
        for name, field in fields_of(cls).items():
            if field.is_given:
                scope = members.body_frame(self._frame, field.owner, END_OF_SCOPE)
                default = attributes_of(target).get(name) if type(target) is Instance else None
                default = default or records.default_of(self._frame, field)
                metadata = field.option("metadata")
                extra = plain_data.to_plain(scope.evaluate(metadata)) if metadata else {}
                made = self._field(scope, name, field.statement.annotation, default, "either")
                found.append(
                    replace(
                        made,
                        settings={**(extra if isinstance(extra, dict) else {}), **made.settings},
                    )
                )
        return found

    def _parameters(self, function: Function) -> list[Field]:
        listed, by_place = parameters.signature_of(function)
        scope, spec = self._frame.scope_of(function.module), function.node.args
        found = [
            self._field(
                scope,
                name,
                parameter.annotation,
                parameters.default_of(self._frame, function, default) if default else None,
                "positional"
                if place < len(spec.posonlyargs)
                else "either"
                if place < by_place
                else "keyword",
            )
            for place, (name, parameter, default) in enumerate(listed)
        ]
        if spec.vararg:
            found.insert(
                by_place, self._field(scope, spec.vararg.arg, spec.vararg.annotation, None, "*")
            )
        if spec.kwarg:
            found.append(self._field(scope, spec.kwarg.arg, spec.kwarg.annotation, None, "**"))
        return found

    def _field(
        self,
        scope: Frame,
        name: str,
        annotation: ast.expr | None,
        default: Value | None,
        kind: Literal["either", "positional", "keyword", "*", "**"],
    ) -> Field:
        marks: list[Value] = []
        described = self.annotation(scope, annotation, marks) if annotation else "any"
        if type(default) is Instance and default.external == MARKER:
            marks.append(default)
            default = default_in(self._frame, default, self._node)
        markers = [name_of(each).rpartition(".")[2] for each in marks if name_of(each)]
        settings: dict[str, Any] = {"markers": markers} if markers else {}
        for each in marks:
            settings |= {
                key: plain_data.to_plain(held) for key, held in attributes_of(each).items()
            }
        return Field(name, described, self._default(default), kind, settings)

    def _default(self, value: Value | None) -> object:
        if type(value) is Instance and value.cls and (value.cls.is_record or is_model(value.cls)):
            return self.record(value)
        return NO_DEFAULT if value is None else plain_data.to_plain(value)

    def annotation(self, scope: Frame, node: ast.expr, marks: list[Value], depth: int = 0) -> Type:
        """Adds what `Annotated` says to `marks`."""

        def inner(part: ast.expr) -> Type:
            return self.annotation(scope, part, marks, depth + 1)

        match node:
            case _ if depth > _MAX_NESTING:
                return outcomes.Unknown("an annotation refers to itself")
            case ast.Constant(None):
                return "none"
            case ast.Constant(str(text)):
                try:
                    return inner(ast.parse(text.strip(), mode="eval").body)
                except (SyntaxError, ValueError):
                    return outcomes.Unknown(f"the annotation {text!r} isn't Python")
            case ast.BinOp(left, ast.BitOr(), right):
                return _union([inner(left), inner(right)])
            case ast.Subscript(head, index):
                parts = index.elts if isinstance(index, ast.Tuple) else [index]
            case _:
                head, parts = node, []
        named = scope.evaluate(head)
        if (
            isinstance(head, ast.Name)
            and not parts
            and type(named) in (Seq, Unknown, Alias)
            and (alias := _alias(scope, head.id, named))
        ):
            return self.annotation(scope.scope_of(alias.module), alias.node, marks, depth + 1)
        name = name_of(named)
        if name.startswith("tyro.conf.") and parts:
            marks.append(named)
            return inner(parts[0])
        if name == "typing.Annotated" and parts:
            marks += map(scope.evaluate, parts[1:])
        if name == "typing.Literal":
            return LiteralType(tuple(plain_data.to_plain(scope.evaluate(each)) for each in parts))
        is_open = bool(parts) and isinstance(parts[-1], ast.Constant) and parts[-1].value is ...
        match kinds("annotations").get(name), parts:
            case "first", [first, *_]:
                return inner(first)
            case "optional", [first]:
                return _union([inner(first), "none"])
            case "union", _:
                return _union([*map(inner, parts)])
            case "dict", _:
                return DictType(*map(inner, parts[:2]))
            case "tuple", _ if parts and not is_open:
                return TupleType(tuple(map(inner, parts)))
            case "tuple" | "list" as kind, _:
                return ListType(
                    inner(parts[0]) if parts else "any", "tuple" if kind == "tuple" else "list"
                )
        if name in _SETS:
            return ListType(inner(parts[0]) if parts else "any", "set")
        return self.of_class(named) or outcomes.Unknown(
            f"the annotation `{quote(node)}` isn't known"
        )

    def of_class(self, named: Value) -> Type | None:
        if type(named) is not Class:
            return _SCALARS.get(name_of(named))
        if classes.is_enum(named):
            listed = [
                each.member[1] for each in classes.enum_members(self._frame, named) if each.member
            ]
            values = {
                n: plain_data.to_plain(members.own_member(self._frame, named, n) or NONE)
                for n in listed
            }
            return EnumType(
                named, values, not {"enum.IntEnum", "builtins.int"}.isdisjoint(named.externals)
            )
        return (self._subclasses and self._subclasses(self._frame, named)) or self.record(named)


def is_model(cls: Class) -> bool:
    return any(name.startswith("pydantic") for name in cls.externals)


def fields_of(cls: Class) -> dict[str, records.Field]:
    """A pydantic model's annotations are fields, as a dataclass's are."""
    for ancestor in cls.mro:
        ancestor.is_record |= is_model(ancestor)
    return {name: each for name, each in records.fields(cls).items() if name != "model_config"}


def default_in(frame: Frame, mark: Instance, node: ast.AST) -> Value | None:
    if factory := mark.attributes.get("default_factory"):
        return frame.call(factory, Arguments(), node)
    default = mark.attributes.get("default")
    return None if constant(default) is ... else default


def _alias(scope: Frame, name: str, value: Value) -> Alias | None:
    if type(value) is Alias:
        return value
    statements = [each.statement for each in scope.module.bindings.of(name)]
    match statements[-1:]:
        case [ast.Assign(value=node) | ast.AnnAssign(value=ast.expr() as node)]:
            return Alias(scope.module, node)
    return None


def _union(parts: list[Type]) -> Type:
    return UnionType(tuple(each for part in parts for each in members_of(part)))
