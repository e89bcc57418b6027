"""Builtins that reach into objects, and what every object inherits."""

from __future__ import annotations

import ast

from dynlint.infer.domain.lattice import join, known_bool, one_of_many, switch_of
from dynlint.infer.domain.reasons import Reason, Why
from dynlint.infer.domain.values import (
    BOOL,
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
    Function,
    Instance,
    Method,
    Namespace,
    OneOf,
    Partial,
    Scalar,
    Seq,
    Super,
    Tensor,
    Trait,
    Unknown,
    Value,
    constant,
    lost_with,
    name_of,
    tensor_in,
)
from dynlint.infer.eval.objects import (
    attributes,
    containers,
    iteration,
    lookup,
    members,
    protocols,
    records,
)
from dynlint.infer.eval.state import pinning, support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models import externals, operations
from dynlint.infer.models.handlers import Handler, LibraryModel
from dynlint.infer.models.python import methods
from dynlint.torchdb.known import is_known_name
from dynlint.torchdb.tables import names

MODEL = LibraryModel()
_FIRST_ADDRESS = 1 << 46
_DECORATED = "contextlib.ContextDecorator()()"
_OF_OBJECT = frozenset(dir(object)) - {"__doc__"}
_OF_MAPPINGS = ("get", "keys", "values", "items", "__contains__", "update", "pop", "setdefault")


@MODEL.on("id")
def _id(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    address, owner = _address(frame, arguments), arguments.first
    is_new = (
        owner.is_temporary
        if type(owner) is Instance
        else isinstance(owner, (Seq, Dict)) and not owner.stored
    )
    if is_new and frame.is_traced:
        frame.state.of(operations.Addresses).of_new_objects.add(address)
    return address


def _address(frame: Frame, arguments: Arguments) -> Value:
    if isinstance(arguments.first, (Instance, Function, Class)) and frame.strategy.same_object(
        arguments.first, arguments.first
    ):
        known = frame.state.heap.addresses
        return Const(known.setdefault(arguments.first, _FIRST_ADDRESS + len(known)))
    tensor = tensor_in(arguments.first)
    kept = tensor.traits & (Trait.INPUT | Trait.STATE) if tensor else 0
    return Scalar("int", Trait.ADDRESS | kept, tensor.origin) if tensor else Scalar("int")


@MODEL.on("hasattr")
def _hasattr(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    owner, name = arguments.first, constant(arguments.get(1))
    if type(owner) is External:
        # Projects test for a guard before they call it, and every release since 2.3 has them.
        is_known = is_known_name(f"{owner.name}.{name}")
        return TRUE if is_known or name in ("compiler", "is_compiling", "_dynamo") else BOOL
    if type(name) is not str or isinstance(owner, (Unknown, Scalar)):
        return BOOL
    found, is_certain = _probe(frame, owner, name, node)
    return known_bool(found is not None if is_certain else None)


def _probe(frame: Frame, owner: Value, name: str, node: ast.AST) -> tuple[Value | None, bool]:
    found, is_certain = frame.strategy.attempt(
        frame, "AttributeError", lambda: frame.attribute(owner, name, node)
    )
    if type(found) is Unknown and found.why == Why.NAME and type(owner) is Namespace:
        return None, True
    is_guess = type(found) is Unknown and found.why in (Why.IMPORT, Why.ATTRIBUTE, Why.RAISES)
    is_guess |= type(owner) is Tensor and bool(owner.traits & (Trait.GUESSED | Trait.NUMPY))
    return found, is_certain and not is_guess


@MODEL.on("getattr", "inspect.getattr_static")
def _getattr(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    owner, name, default = arguments.first, constant(arguments.get(1)), arguments.get(2)
    if type(owner) is External and (switch := switch_of(arguments.get(1) or NONE)):
        name = switch.default  # as in `getattr(nn, rnn_type)`
    if type(name) is not str and name_of(owner) == "torch.nn":
        return External("torch.nn.__any__")
    if type(name) is not str and type(owner) is Instance:
        frame.is_partial = True
        pinning.pick(frame, node, arguments.at(1))
        return one_of_many(_any_attribute(frame, owner, node))
    if type(name) is not str or type(owner) is Unknown:
        return lost_with(owner, arguments.at(1))
    is_set = type(owner) is Instance and name in owner.attributes and name not in owner.maybe
    if default is None or is_set or type(owner) is External:
        return frame.attribute(owner, name, node)
    found, is_certain = _probe(frame, owner, name, node)
    if type(found) is Unknown and found.why != Why.PLAIN and not is_certain:
        found = None if type(owner) is OneOf else Unknown(Why.PLAIN, found.origin, name)
    elif type(found) is Method and type(owner) is Tensor and not is_certain:
        return UNMODELLED
    return default if found is None else found if is_certain else join(found, default)


def _any_attribute(frame: Frame, owner: Instance, node: ast.AST) -> Value:
    if owner.pending:
        frame.finish(owner)
    computed = owner.attributes.get(lookup.COMPUTED) or (owner.contents and owner.contents.rest)
    return computed or frame.unknown(Why.ATTRIBUTE, node)


@MODEL.on("setattr")
def _setattr(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    name = constant(arguments.get(1))
    name = name if type(name) is str else lookup.COMPUTED
    owner, value = arguments.first, arguments.at(2)
    attributes.put(frame, owner, name, value, node)
    return NONE


@MODEL.on("delattr")
def _delattr(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    name = constant(arguments.get(1))
    attributes.delete(frame, arguments.first, name if type(name) is str else lookup.COMPUTED, node)
    return NONE


@MODEL.on("vars")
def _vars(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return frame.attribute(arguments.first, "__dict__", node)


@MODEL.on("locals")
def _locals(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return frame.mapping({n: value for n, value in frame.variables.items() if n.isidentifier()})


@MODEL.on("globals")
def _globals(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """Code that `exec` runs shares the globals of the program."""
    imports, module = frame.state.imports, frame.module
    if imports.script and imports.resolved[module] is imports.resolved[imports.script]:
        module = imports.script
    return frame.attribute(Namespace(module.path), "__dict__", node)


@MODEL.on("super")
def _super(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    if len(arguments.positional) == 2 and type(arguments.first) is Class:
        return Super(arguments.first, arguments.positional[1])
    function = frame.function
    if function and function.owner and function.node.args.args:
        return Super(
            function.owner, frame.variables.get(function.node.args.args[0].arg, UNMODELLED)
        )
    return UNMODELLED


def _namespace(maker: str) -> Handler:
    def make(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
        made = Instance(None, maker, frame.origin(node), False)
        made.is_temporary, made.is_exact_class = frame.is_traced, not arguments.open
        for name, value in arguments.keywords.items():
            frame.strategy.set_attribute(frame, made, name, value, node)
        return made

    return make


for _maker in ("types.SimpleNamespace", "argparse.Namespace"):
    MODEL.on(_maker)(_namespace(_maker))


@MODEL.on("object")
def _object(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Instance(None, "", frame.origin(node), False)


def inherited(frame: Frame, instance: Instance, name: str, node: ast.AST) -> Value | None:
    """An attribute that comes from `object`, from a container, or from a base without source."""
    cls = instance.cls
    bases = cls.externals if cls else []
    if (
        type(instance.contents) in (Seq, Dict)
        and not instance.is_module
        and hasattr(list if type(instance.contents) is Seq else dict, name)
    ):
        return Method(instance, name)
    if name in _OF_OBJECT or (
        name in _OF_MAPPINGS and not names("mapping-mixins").isdisjoint(bases)
    ):
        return External(instance.external) if name == "__class__" else Method(instance, name)
    if cls and records.is_record(instance) and name in ("_replace", "_asdict", "_fields"):
        return (
            frame.sequence("tuple", map(Const, records.fields(cls)))
            if name == "_fields"
            else Method(instance, name)
        )
    return from_unseen_base(frame, cls, name, node) if cls else None


def from_unseen_base(frame: Frame, cls: Class, name: str, node: ast.AST) -> Unknown | None:
    known = (
        names("plain-bases") | names("dict-bases") | names("list-bases") | names("mapping-mixins")
    )
    unseen = [
        base
        for base in cls.externals
        if base not in known and not base.startswith(("torch.", "enum."))
    ]
    if unseen:
        why: Reason = Why.IMPORT if externals.is_missing(frame, unseen[0]) else Why.RESULT
        return frame.unknown(why, node, f"{unseen[0]}.{name}")
    return frame.unknown(Why.ATTRIBUTE, node, name) if cls.opaque_base else None


def call_inherited(
    frame: Frame, instance: Instance, name: str, arguments: Arguments, node: ast.AST
) -> Value | None:
    first, held = arguments.first, None if instance.is_module else instance.contents
    key = constant(first)
    if name in ("__getattribute__", "__getattr__") and type(key) is str:
        return lookup.plain(frame, instance, key, node)
    if name == "__setattr__":
        lookup.put_plainly(frame, instance, first, arguments.at(1), node)
    elif name == "__delattr__":
        key = key if type(key) is str else lookup.COMPUTED
        frame.state.heap.set(instance, key, None)
        if instance.is_module and type(instance.contents) is Dict:
            frame.state.heap.set(instance.contents, key, None)
    elif type(held) is Dict:
        is_missing = name == "__getitem__" and containers.has_key(held, first) is not True
        if is_missing and (
            own := protocols.call_special(frame, instance, "__missing__", node, first)
        ):
            return containers.entry(held, first, own)
        return methods.call_dict_method(frame, held, name, arguments, node)
    elif type(held) is Seq:
        name = "extend" if name == "__init__" and arguments.positional else name
        return methods.call_sequence_method(frame, held, name, arguments, node)
    elif name == "__len__" and (fields := records.as_tuple(instance)):
        return Const(len(fields.items))
    elif name in ("__bool__", "__enter__"):
        return TRUE if name == "__bool__" else instance
    elif name in _OF_MAPPINGS and members.special_method(frame, instance, "__getitem__"):
        return _as_mapping(frame, instance, name, arguments, node)
    elif name in ("_replace", "_asdict") and instance.cls and records.is_record(instance):
        values = {
            each: instance.attributes.get(each, UNTRACKED) for each in records.fields(instance.cls)
        }
        given = Arguments([], values | arguments.keywords, None, arguments.open)
        return frame.call(
            instance.cls if name == "_replace" else External("builtins.dict"), given, node
        )
    elif (
        name == "__call__"
        and instance.cls
        and "contextlib.ContextDecorator" in instance.cls.externals
    ):
        support.check_form(frame, "python", "context-decorator", node, "call")
        return Partial(External(_DECORATED), Arguments([instance, first]))
    elif name in ("__repr__", "__str__"):
        return STR
    elif name not in ("__init__", "__exit__", "__post_init__", "__init_subclass__"):
        return None
    return NONE


def _as_mapping(
    frame: Frame, instance: Instance, name: str, arguments: Arguments, node: ast.AST
) -> Value:
    """What `collections.abc.Mapping` builds on `__getitem__` and `__iter__`."""

    def read(key: Value) -> Value:
        return frame.call(frame.attribute(instance, "__getitem__", node), Arguments([key]), node)

    if name in ("get", "__contains__"):
        found, is_certain = frame.strategy.attempt(frame, "KeyError", lambda: read(arguments.first))
        if name == "__contains__":
            return known_bool(found is not None if is_certain else None)
        default = arguments.get(1, "default") or NONE
        return default if found is None else found if is_certain else join(found, default)
    if name not in ("keys", "values", "items"):
        return UNMODELLED

    def pick(key: Value) -> Value:
        return (
            key
            if name == "keys"
            else read(key)
            if name == "values"
            else Seq("tuple", [key, read(key)])
        )

    keys = iteration.elements(frame, instance, node)
    return frame.sequence("list", map(pick, keys.items), keys.rest and pick(keys.rest))


@MODEL.on("eval")
def _eval(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    """Evaluates a dotted name, which is how settings often pick a class."""
    parts = str(constant(arguments.first, "")).split(".")
    if not all(map(str.isidentifier, parts)):
        return None
    found = frame.variables.get(parts[0]) or frame.look_up(parts[0], node)
    for part in parts[1:]:
        found = frame.attribute(found, part, node)
    return found


@MODEL.on(_DECORATED)
def _call_decorated(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    manager, function, *rest = arguments.positional
    support.check_form(frame, "python", "context-decorator", node, "call")
    protocols.call_special(frame, manager, "__enter__", node)
    result = frame.call(
        function, Arguments(rest, arguments.keywords, arguments.more, arguments.open), node
    )
    protocols.call_special(frame, manager, "__exit__", node, NONE, NONE, NONE)
    return result


@MODEL.on("builtins.object.__setattr__", traces=True)
def _set_plainly(frame: Frame, arguments: Arguments, node: ast.AST) -> None:
    """It is how a frozen dataclass sets a field. On any other object it is a gap."""
    if not (type(arguments.first) is Instance and records.is_record(arguments.first)):
        frame.leave_gap(node, "call", frame.unknown(Why.FORM, node))


@MODEL.on("weakref.ref")
def _weak_reference(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    is_object = type(arguments.first) is Instance and len(arguments.positional) == 1
    return Partial(External("weakref.ref()()"), arguments) if is_object else None


@MODEL.on("weakref.ref()()")
def _referent(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return arguments.first
