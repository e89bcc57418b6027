"""Classes, their ancestry, and the making of instances."""

from __future__ import annotations

import ast
import sys

from dynlint.infer import attributes, calls, declarations, expressions, names, shortcuts
from dynlint.infer.domain.lattice import kept, switchable
from dynlint.infer.domain.values import (
    NONE,
    UNKNOWN,
    Arguments,
    Class,
    External,
    Instance,
    Method,
    Origin,
    Seq,
    Tensor,
    Unknown,
    Value,
    options_of,
)
from dynlint.infer.frame import END_OF_SCOPE, Frame
from dynlint.infer.world import World
from dynlint.semantic.syntax import last_word
from dynlint.torchdb.tables import names as listed

_MAX_VARIANTS = 6
_MAX_ANCESTORS = 40
_RECORD_DECORATORS = ("dataclass", "define", "frozen")


def define_class(frame: Frame, node: ast.ClassDef) -> Class:
    closure = frame if frame.function else None
    cls = Class(node, frame.module, closure, frame.module.class_bindings(node))
    frame.world.cyclic.append(cls)
    parents: list[Class] = []
    for base in node.bases:
        named = base.value if isinstance(base, ast.Subscript) else base
        options = options_of(expressions.evaluate(frame, named))
        parent = next((o for o in options if isinstance(o, (Class, External))), None)
        if isinstance(parent, Class) and len(parent.mro) < _MAX_ANCESTORS:
            parents.append(parent)
            cls.externals += [name for name in parent.externals if name not in cls.externals]
            cls.opaque_base |= parent.opaque_base
        elif isinstance(parent, External):
            cls.externals.append(parent.name)
        else:
            cls.opaque_base = True
    cls.mro += _linearise(parents)
    return cls


def _linearise(parents: list[Class]) -> list[Class]:
    """Depth first, keeping the last mention of each class: C3 for every ordinary hierarchy."""
    if len(parents) == 1:
        return parents[0].mro
    mentioned = [ancestor for parent in parents for ancestor in parent.mro]
    return list(reversed(dict.fromkeys(reversed(mentioned))))


def _body_frame(world: World, cls: Class, line: int) -> Frame:
    frame = Frame(world, cls.module, "eager")
    frame.owner, frame.parent, frame.before = cls, cls.closure, line
    return frame


def own_member(world: World, cls: Class, name: str, before: int = END_OF_SCOPE) -> Value | None:
    bindings = cls.bindings.of(name)
    if (
        len(bindings) == 1
        and before == END_OF_SCOPE
        and (bindings[0].statement, name) in cls.members
    ):
        return cls.members[bindings[0].statement, name]

    def evaluate(statement: ast.stmt) -> Value | None:
        if is_accessor(statement, "setter", "deleter"):
            return None
        key = (statement, name)
        if key not in cls.members:
            cls.members[key] = UNKNOWN  # what a cycle finds
            frame = _body_frame(world, cls, statement.lineno)
            cls.members[key] = names.evaluate_binding(frame, statement, name)
        return cls.members[key]

    return names.combine(bindings, before, evaluate)


def is_accessor(statement: ast.stmt, *kinds: str) -> bool:
    decorators = getattr(statement, "decorator_list", ())
    return bool(decorators) and any(getattr(each, "attr", "") in kinds for each in decorators)


def member(world: World, mro: list[Class], name: str) -> Value | None:
    for ancestor in mro:
        if ancestor.bindings.of(name):
            return own_member(world, ancestor, name)
    return None


def decorator_names(cls: Class) -> list[str]:
    """The last word of each of the class's decorators."""
    called = [d.func if isinstance(d, ast.Call) else d for d in cls.node.decorator_list]
    return [last_word(each) for each in called]


def is_enum(cls: Class) -> bool:
    return any(name.startswith("enum.") for name in cls.externals)


def is_autograd_function(cls: Class) -> bool:
    return not listed("autograd-functions").isdisjoint(cls.externals)


def _torch_base(cls: Class) -> str:
    for name in cls.externals:
        if name.startswith("torch.nn."):
            return name
    return ""


def is_module(world: World, cls: Class) -> bool:
    """A base that can't be seen counts, if the class has a `forward` and its file uses torch."""
    if _torch_base(cls):
        return True
    known = listed("step-bases") | set(world.options.hints.module_bases)
    if not known.isdisjoint(cls.externals):
        return True
    if world.options.hints.module_bases and any(
        world.qualified_name(ancestor.module, ancestor.name) in known for ancestor in cls.mro
    ):
        return True
    packages = {name.partition(".")[0] for name in cls.externals}
    unseen = cls.opaque_base or bool(packages - sys.stdlib_module_names - {"torch"})
    has_forward = any("forward" in ancestor.bindings for ancestor in cls.mro)
    uses_torch = "torch" in cls.module.source.text
    return unseen and has_forward and uses_torch and not is_autograd_function(cls)


def _blank_instance(world: World, cls: Class, origin: Origin | None) -> Instance:
    instance = Instance(cls, _torch_base(cls), origin, is_module(world, cls))
    world.cyclic.append(instance)
    return instance


def default_instance(world: World, cls: Class, exact: bool = True) -> Instance:
    """An instance made with whatever arguments a user may choose."""
    key = (cls, exact)
    if key not in world.instances:
        instance = world.instances[key] = _blank_instance(world, cls, None)
        instance.pending, instance.exact = True, exact
    return world.instances[key]


def declared_instance(world: World, cls: Class, origin: Origin) -> Value:
    if "torch.Tensor" in cls.externals:
        return Tensor(origin)
    return UNKNOWN if is_enum(cls) else default_instance(world, cls, exact=False)


def finish(world: World, instance: Instance) -> None:
    assert instance.cls
    instance.pending = False
    frame = Frame(world, instance.cls.module, "eager")
    _initialise(frame, instance, Arguments(open=True), instance.cls.node)


def construct(frame: Frame, cls: Class, arguments: Arguments, node: ast.AST) -> Value:
    world = frame.world
    if is_enum(cls) or "torch.Tensor" in cls.externals:
        return UNKNOWN
    if (
        frame.tracer == "eager"
        and frame.name.endswith("__init__")
        and _is_like_default(frame, cls, arguments)
    ):
        return default_instance(world, cls)
    key = (cls, frame.tracer, arguments.key())
    if frame.recording or key not in world.instances:
        world.variants[cls] += 1
        if not frame.recording and world.variants[cls] > _MAX_VARIANTS:
            return default_instance(world, cls)
        if key in world.instances:  # the same summary must be linked to this caller too
            instance = world.instances[key]
        else:
            instance = world.instances[key] = _blank_instance(world, cls, frame.origin(node))
            instance.is_temporary = frame.recording
        _initialise(frame, instance, arguments, node)
    return world.instances[key]


def _is_like_default(frame: Frame, cls: Class, arguments: Arguments) -> bool:
    """A submodule with ordinary settings is the one that is a root in its own right."""
    world = frame.world
    is_root = world.options.roots == "modules" and is_module(world, cls)
    return is_root and shortcuts.are_plain_settings(arguments)


def _initialise(frame: Frame, instance: Instance, arguments: Arguments, node: ast.AST) -> None:
    assert instance.cls
    if instance.building is not None:
        return
    instance.building = frame.world.branching
    # Of a settings object that is only declared, just the fields are wanted.
    is_declared = not instance.exact and not instance.is_module
    depth, frame.depth = frame.depth, shortcuts.MAX_EAGER_DEPTH if is_declared else 0
    if is_record(instance) and "__init__" not in instance.cls.bindings:
        _fill_fields(frame, instance, arguments)
        # An output class that is also a dict only copies its fields into the dict there.
        after = attributes.special_method(frame, instance, "__post_init__")
        if after and "collections.OrderedDict" not in instance.cls.externals:
            calls.call(frame, after, Arguments(), node)
    else:
        initialiser = attributes.special_method(frame, instance, "__init__")
        calls.call(frame, initialiser or Method(instance, "__init__"), arguments, node)
    frame.depth = depth
    instance.building = None


def is_record(instance: Instance) -> bool:
    cls = instance.cls
    return cls is not None and (
        "typing.NamedTuple" in cls.externals
        or any(name in _RECORD_DECORATORS for name in decorator_names(cls))
    )


def _fields(cls: Class) -> dict[str, tuple[Class, ast.AnnAssign]]:
    return {
        statement.target.id: (ancestor, statement)
        for ancestor in reversed(cls.mro)
        for statement in ancestor.node.body
        if isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name)
    }


def _fill_fields(frame: Frame, instance: Instance, arguments: Arguments) -> None:
    assert instance.cls
    for place, (name, (owner, statement)) in enumerate(_fields(instance.cls).items()):
        value = arguments.get(place, name)
        if value is None or type(value) is Unknown:
            scope = _body_frame(frame.world, owner, statement.lineno)
            default = _field_default(scope, statement.value)
            if value is None and default and not arguments.open and not arguments.more:
                value = default
            else:
                parameter = ast.arg(name, statement.annotation)
                value = declarations.unseen_argument(scope, parameter, None if value else default)
        instance.attributes[name] = value if instance.is_temporary else kept(value)
        if not instance.exact:
            instance.attributes[name] = switchable(instance.attributes[name], name)


def _field_default(frame: Frame, node: ast.expr | None) -> Value | None:
    if isinstance(node, ast.Call):  # field(default=...)
        node = next((each.value for each in node.keywords if each.arg == "default"), node)
    return expressions.evaluate(frame, node) if node else None


def as_tuple(instance: Instance) -> Seq | None:
    """The fields of a NamedTuple, or of an output dataclass that is indexed like one."""
    if not instance.cls or not is_record(instance) or instance.pending:
        return None
    fields = [instance.attributes.get(name, UNKNOWN) for name in _fields(instance.cls)]
    if "typing.NamedTuple" in instance.cls.externals:
        return Seq("tuple", fields)
    if "collections.OrderedDict" not in instance.cls.externals:
        return None
    present = [field for field in fields if field is not NONE]
    return Seq("tuple", present[:1], UNKNOWN)
