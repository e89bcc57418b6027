"""Dataclasses and named tuples, whose fields are their annotations."""

from __future__ import annotations

import ast
from typing import NamedTuple

from dynlint.infer.domain.lattice import is_none, kept, switchable
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    NONE,
    STR,
    UNTRACKED,
    Arguments,
    Class,
    Dict,
    Instance,
    Seq,
    Unknown,
    Value,
)
from dynlint.infer.eval.objects import declarations, members
from dynlint.infer.eval.state.frame import Frame
from dynlint.semantic.spelling import true_name
from dynlint.semantic.syntax import literal_of


class Field(NamedTuple):
    owner: Class
    statement: ast.AnnAssign

    def option(self, name: str) -> ast.expr | None:
        """A keyword of its `field(...)`."""
        made = self.statement.value
        keywords = made.keywords if isinstance(made, ast.Call) else []
        return next((each.value for each in keywords if each.arg == name), None)

    @property
    def is_given(self) -> bool:
        return literal_of(self.option("init")) is not False

    @property
    def is_passed_on(self) -> bool:
        annotation = self.statement.annotation
        head = annotation.value if isinstance(annotation, ast.Subscript) else annotation
        return true_name(self.owner.module, head) == "InitVar"


def is_record(instance: Instance) -> bool:
    return instance.cls is not None and instance.cls.is_record


def is_also_a_dict(cls: Class) -> bool:
    """Whether a record is also an `OrderedDict`, as the output classes of model libraries are."""
    return "collections.OrderedDict" in cls.externals


def fields(cls: Class) -> dict[str, Field]:
    found = {}
    for ancestor in reversed(cls.mro):
        for statement in ancestor.bindings.loose_statements():
            match statement:
                case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation):
                    head = annotation.value if isinstance(annotation, ast.Subscript) else annotation
                    is_shared = true_name(ancestor.module, head) in ("ClassVar", "KW_ONLY")
                    if ancestor.is_record and not is_shared:
                        found[name] = Field(ancestor, statement)
    return found


def default_of(frame: Frame, field: Field) -> Value | None:
    scope = members.body_frame(frame, field.owner, field.statement.lineno)
    node = field.option("default") or field.statement.value
    if isinstance(node, ast.Call) and node is field.statement.value:
        if factory := field.option("default_factory") or field.option("factory"):
            return scope.call(scope.evaluate(factory), Arguments(), node)
        if true_name(field.owner.module, node.func) == "field":
            return None
    return scope.evaluate(node) if node else None


def initialise(frame: Frame, instance: Instance, arguments: Arguments, node: ast.AST) -> None:
    assert instance.cls
    place = 0
    for name, field in fields(instance.cls).items():
        is_given = field.is_given
        value = _value_of(frame, name, field, arguments, place) if is_given else None
        place += is_given
        if value := value or default_of(frame, field):
            value = value if instance.is_temporary else kept(value)
            is_open = not instance.is_exact_class
            instance.attributes[name] = switchable(value, name) if is_open else value
    # An output class that is also a dict only copies its fields into the dict there.
    if is_also_a_dict(instance.cls):
        instance.contents = _present(instance)
    elif after := members.special_method(frame, instance, "__post_init__"):
        frame.call(after, _left_over(instance, arguments), node)


def _left_over(instance: Instance, given: Arguments) -> Arguments:
    """Its `InitVar`s, and the further keywords that some libraries let a dataclass take."""
    assert instance.cls
    own = fields(instance.cls)
    passed = [instance.attributes.get(name, UNTRACKED) for name in own if own[name].is_passed_on]
    return Arguments(passed, {k: value for k, value in given.keywords.items() if k not in own})


def _value_of(frame: Frame, name: str, field: Field, arguments: Arguments, place: int) -> Value:
    value = arguments.get(place, name)
    if value is not None and (type(value) is not Unknown or value.kind):
        return value
    default = default_of(frame, field)
    if value is None and default and not arguments.open and not arguments.more:
        return default
    scope = members.body_frame(frame, field.owner, field.statement.lineno)
    if type(value) is Unknown:
        return declarations.filled(declarations.declared(scope, field.statement.annotation), value)
    parameter = ast.copy_location(ast.arg(name, field.statement.annotation), field.statement)
    return declarations.unseen_argument(scope, parameter, default, Why.PLAIN)


def _present(instance: Instance) -> Dict:
    held = {name: value for name, value in instance.attributes.items() if value is not NONE}
    made = Dict(held, live=True)
    made.maybe = frozenset(name for name, value in held.items() if is_none(value) is None)
    return made if held or not instance.attributes else Dict({}, STR, UNTRACKED, live=True)


def ordered_fields(left: Value, right: Value) -> tuple[Seq, Seq] | None:
    """What two records of one class are ordered by."""
    if type(left) is not Instance or type(right) is not Instance or left.cls is not right.cls:
        return None
    if not left.cls or not left.cls.is_record:
        return None
    own = fields(left.cls)
    one, other = (
        Seq("tuple", [each.attributes.get(n, UNTRACKED) for n in own]) for each in (left, right)
    )
    return one, other


def as_tuple(instance: Instance) -> Seq | None:
    """The fields of a NamedTuple, or of an output dataclass that is indexed like one."""
    if not instance.cls or not instance.cls.is_record or instance.pending:
        return None
    held = [instance.attributes.get(name, UNTRACKED) for name in fields(instance.cls)]
    if "typing.NamedTuple" in instance.cls.externals:
        return Seq("tuple", held)
    if not is_also_a_dict(instance.cls):
        return None
    if type(contents := instance.contents) is Dict and contents.is_complete:
        return Seq("tuple", contents.entries.values(), live=True)
    present = [field for field in held if field is not NONE]
    return Seq("tuple", present[:1], UNTRACKED)
