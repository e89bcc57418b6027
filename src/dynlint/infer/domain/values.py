"""What the interpreter knows about a value. Only instances change after they are made."""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from dynlint.infer.frame import Frame
    from dynlint.semantic.bindings import Bindings
    from dynlint.semantic.module import Module
    from dynlint.semantic.syntax import FunctionNode

Origin = tuple["Module", ast.AST, str]
"""The code that made a value, and why it is believed if that code doesn't show it."""

MAX_ITEMS = 24
MAX_WEIGHT = 200


class Trait:
    """Bit flags on tensors and scalars. Plain ints, since enum flags are slow."""

    NUMPY = 1
    CONSTANT = 2  # one element, computed from Python numbers while tracing
    RAGGED = 4  # its first size depends on data
    STATE = 8  # outlives the call: kept on an object or in a global
    INPUT = 16  # passed to the compile root
    SPARSE = 32
    GUESSED = 64  # known only from how it is used
    PARAMETER = 128
    SIZE = 256  # computed from a tensor's sizes
    READ = 512  # read out of a tensor
    RANDOM = 1024  # drawn from Python's `random`
    BUFFER = 2048
    ADDRESS = 4096  # the `id` of a tensor


class Switch(NamedTuple):
    """Something that the model's user sets, and the value here when they don't."""

    name: str
    default: Any


class EnumMember(NamedTuple):
    enum: str
    name: str


class Value:
    __slots__ = ()
    weight = 1
    """How many values it holds, so that nesting can be bounded."""
    origin: Origin | None = None

    def key(self) -> Hashable:
        """Equal for values that the interpreter treats alike."""
        return self


class Unknown(Value):
    __slots__ = ()


UNKNOWN = Unknown()
UNKNOWN_INPUT = Unknown()
"""An argument of a compile root, or something computed from one."""
UNKNOWN_COMPARISON = Unknown()
"""A Python bool or a mask."""


class Const(Value):
    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def key(self) -> Hashable:
        return (type(self.value).__name__, self.value, Const)


NONE, TRUE, FALSE = Const(None), Const(True), Const(False)


class Scalar(Value):
    """A Python "int", "float", "bool" or "str" whose value isn't known; "" if its type isn't."""

    __slots__ = ("origin", "switch", "traits", "type")

    def __init__(
        self, type: str, traits: int = 0, origin: Origin | None = None, switch: Switch | None = None
    ) -> None:
        self.type = type
        self.traits = traits
        self.origin = origin
        self.switch = switch

    def key(self) -> Hashable:
        return (self.type, self.traits, self.switch)


INT, FLOAT, BOOL, STR = Scalar("int"), Scalar("float"), Scalar("bool"), Scalar("str")


class Tensor(Value):
    """A tensor or a numpy array. `dtype` is "bool", "int", "float", or "" if unknown."""

    __slots__ = ("dtype", "origin", "rank", "traits")

    def __init__(
        self, origin: Origin | None, dtype: str = "", rank: int | None = None, traits: int = 0
    ) -> None:
        self.origin = origin
        self.dtype = dtype
        self.rank = rank
        self.traits = traits

    def key(self) -> Hashable:
        return (self.dtype, self.rank, self.traits, Tensor)

    def with_traits(self, traits: int) -> Tensor:
        return Tensor(self.origin, self.dtype, self.rank, traits)


class Seq(Value):
    """A "tuple", "list", "set", "shape" or "iterator": `items`, then any number of `rest`."""

    __slots__ = ("items", "kind", "rest", "stored", "weight")

    def __init__(
        self, kind: str, items: Iterable[Value], rest: Value | None = None, stored: bool = False
    ) -> None:
        self.kind = kind
        self.items = held = tuple(items)
        self.rest = rest
        self.stored = stored
        weight = 1 + rest.weight if rest else 1
        for item in held:
            weight += item.weight
        self.weight = weight
        if weight > MAX_WEIGHT:
            self.items, self.rest, self.weight = (), UNKNOWN, 2

    def fields(self) -> list[str]:
        """The names of the items, where the kind is like "named:values indices"."""
        return self.kind.partition(":")[2].split()[: len(self.items)]

    def key(self) -> Hashable:
        rest = self.rest and self.rest.key()
        return (self.kind, rest, self.stored, *[item.key() for item in self.items])


class Dict(Value):
    """`entries` under constant keys, and any number of `rest` under `keys`.

    `exact` says that nothing else can have added a key, as in a function's own `**kwargs`.
    """

    __slots__ = ("entries", "exact", "keys", "rest", "stored", "weight")

    def __init__(
        self,
        entries: dict[Any, Value],
        keys: Value | None = None,
        rest: Value | None = None,
        *,
        stored: bool = False,
        exact: bool = False,
    ) -> None:
        self.entries = entries
        self.keys = keys
        self.rest = rest
        self.stored = stored
        self.exact = exact and rest is None
        weight = (keys or UNKNOWN).weight + (rest or UNKNOWN).weight
        for value in entries.values():
            weight += value.weight
        self.weight = weight
        if weight > MAX_WEIGHT:
            self.entries, self.keys, self.rest = {}, UNKNOWN, UNKNOWN
            self.exact, self.weight = False, 2

    def key(self) -> Hashable:
        entries = frozenset([(name, value.key()) for name, value in self.entries.items()])
        return (entries, self.rest and self.rest.key(), self.stored, self.exact)


class Slice(Value):
    __slots__ = ("bounds",)

    def __init__(self, bounds: tuple[Value, ...]) -> None:
        self.bounds = bounds

    def key(self) -> Hashable:
        return (Slice, *[bound.key() for bound in self.bounds])


class OneOf(Value):
    """Different kinds of value on different paths. `switch` says which a user gets by default."""

    __slots__ = ("_key", "options", "switch", "weight")

    def __init__(self, options: Iterable[Value], switch: Switch | None = None) -> None:
        self.options = held = tuple(options)
        self.switch = switch
        self._key: Hashable = None
        weight = 0
        for option in held:
            weight += option.weight
        self.weight = weight

    def key(self) -> Hashable:
        if self._key is None:
            self._key = frozenset([option.key() for option in self.options])
        return self._key


class External(Value):
    """Something outside the project, by name. "pkg.f()" is what calling `pkg.f` returns."""

    __slots__ = ("name", "origin")

    def __init__(self, name: str, origin: Origin | None = None) -> None:
        self.name = name
        self.origin = origin

    def key(self) -> Hashable:
        return self.name


class Namespace(Value):
    """One of the project's modules or packages."""

    __slots__ = ("path",)

    def __init__(self, path: str) -> None:
        self.path = path

    def key(self) -> Hashable:
        return (Namespace, self.path)


class Function(Value):
    __slots__ = ("closure", "module", "name", "node", "owner")

    def __init__(
        self, node: FunctionNode, module: Module, closure: Frame | None, owner: Class | None
    ) -> None:
        self.node = node
        self.module = module
        self.closure = closure
        self.owner = owner
        scope = owner.name if owner else closure.name if closure else ""
        own = getattr(node, "name", "<lambda>")
        self.name: str = f"{scope}.{own}" if scope else own


class Wrapped(Value):
    """A callable under a decorator whose `role` is known, such as "property" or "disable"."""

    __slots__ = ("inner", "role")

    def __init__(self, role: str, inner: Value) -> None:
        self.role = role
        self.inner = inner

    def key(self) -> Hashable:
        return (self.role, self.inner.key())


class Arguments:
    """`more` stands for further positional arguments, and `open` for further keywords."""

    __slots__ = ("keywords", "more", "open", "positional")

    def __init__(
        self,
        positional: list[Value] | None = None,
        keywords: dict[str, Value] | None = None,
        more: Value | None = None,
        open: bool = False,
    ) -> None:
        self.positional = positional or []
        self.keywords = keywords or {}
        self.more = more
        self.open = open

    def get(self, position: int, keyword: str = "") -> Value | None:
        if 0 <= position < len(self.positional):
            return self.positional[position]
        return self.keywords.get(keyword)

    @property
    def first(self) -> Value:
        return self.positional[0] if self.positional else self.more or UNKNOWN

    def after(self, *leading: Value) -> Arguments:
        return Arguments([*leading, *self.positional], self.keywords, self.more, self.open)

    def without_first(self) -> Arguments:
        return Arguments(self.positional[1:], self.keywords, self.more, self.open)

    def key(self) -> Hashable:
        keywords = [(name, value.key()) for name, value in self.keywords.items()]
        return (*[v.key() for v in self.positional], *keywords, self.more is None, self.open)


class Partial(Value):
    """A callable with some arguments given: a bound method, or `functools.partial`."""

    __slots__ = ("arguments", "function", "weight")

    def __init__(self, function: Value, arguments: Arguments) -> None:
        self.function = function
        self.arguments = arguments
        weight = function.weight
        for value in arguments.positional:
            weight += value.weight
        if arguments.keywords:
            weight += sum([value.weight for value in arguments.keywords.values()])
        self.weight = weight
        if weight > MAX_WEIGHT:
            self.function, self.arguments, self.weight = UNKNOWN, Arguments(), 1

    def key(self) -> Hashable:
        return (self.function.key(), self.arguments.key())


class Method(Value):
    """A method whose body isn't in the project, bound to its receiver."""

    __slots__ = ("name", "receiver")

    def __init__(self, receiver: Value, name: str) -> None:
        self.receiver = receiver
        self.name = name

    def key(self) -> Hashable:
        return (Method, self.receiver.key(), self.name)


class Class(Value):
    __slots__ = (
        "bindings",
        "closure",
        "externals",
        "members",
        "module",
        "mro",
        "name",
        "node",
        "opaque_base",
    )

    def __init__(
        self,
        node: ast.ClassDef,
        module: Module,
        closure: Frame | None,
        bindings: Bindings,
    ) -> None:
        self.node = node
        self.module = module
        self.closure = closure
        self.bindings = bindings
        self.name = node.name
        self.members: dict[tuple[ast.stmt, str], Value] = {}
        self.mro: list[Class] = [self]
        self.externals: list[str] = []
        """Its ancestors outside the project."""
        self.opaque_base = False
        """Some ancestor could not be resolved at all."""

    def release(self) -> None:
        del self.members, self.mro


class Instance(Value):
    """An object of a project class, or of the torch class named by `external`."""

    __slots__ = (
        "attributes",
        "building",
        "children",
        "cls",
        "exact",
        "external",
        "hooks",
        "is_module",
        "is_temporary",
        "named_children",
        "origin",
        "pending",
        "repeats",
        "restarted",
    )

    def __init__(
        self, cls: Class | None, external: str, origin: Origin | None, is_module: bool
    ) -> None:
        self.cls = cls
        self.external = external
        self.origin = origin
        self.is_module = is_module
        self.attributes: dict[str, Value] = {}
        self.children: list[Value] = []
        """What a module container holds."""
        self.named_children: dict[object, Value] = {}
        self.repeats = False
        """Its children were made in a loop."""
        self.hooks: dict[ast.AST, tuple[str, Value]] = {}
        """When each runs and what it is, by the call that registers it."""
        self.restarted: set[str] = set()
        """Attributes that compiled code sets without regard to their old values."""
        self.exact = True
        """False if it may be of a subclass."""
        self.is_temporary = False
        """Made by compiled code, anew on each call."""
        self.pending = False
        """Its `__init__` has yet to be interpreted."""
        self.building: int | None = None
        """While `__init__` runs: how many undecided branches were open when it began."""

    def release(self) -> None:
        del self.attributes, self.children, self.named_children, self.hooks


class Super(Value):
    __slots__ = ("after", "receiver")

    def __init__(self, after: Class, receiver: Value) -> None:
        self.after = after
        self.receiver = receiver


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if type(value) is OneOf else (value,)


def tensor_in(value: Value | None) -> Tensor | None:
    """The tensor that `value` is on some path, if any."""
    if type(value) is Tensor:
        return value
    if type(value) is OneOf:
        for option in value.options:
            if type(option) is Tensor:
                return option
    return None


def scalar_with(value: Value | None, trait: int) -> Scalar | None:
    if type(value) is Scalar:
        return value if value.traits & trait else None
    if type(value) is OneOf:
        for option in value.options:
            if type(option) is Scalar and option.traits & trait:
                return option
    return None


def held_by(value: Value) -> list[Value]:
    """The value itself, or what it holds if it is a sequence."""
    if type(value) is not Seq and type(value) is not OneOf:
        return [value]
    found: list[Value] = []
    for option in options_of(value):
        if type(option) is Seq:
            found += option.items
            if option.rest:
                found.append(option.rest)
        else:
            found.append(option)
    return found


def constant(value: Value | None, default: Any = None) -> Any:
    return value.value if type(value) is Const else default
