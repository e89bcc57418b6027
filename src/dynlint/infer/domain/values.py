"""What the interpreter knows about a value.

Instances change after they are made. So do *live* lists and dicts, which only a concrete run has.
"""

from __future__ import annotations

import ast
from collections.abc import Hashable, Iterable
from itertools import count
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from dynlint.infer.domain.reasons import Reason, Why
from dynlint.infer.domain.sizes import Dim, Shape

if TYPE_CHECKING:
    from dynlint.infer.domain.flow import Flow
    from dynlint.semantic.bindings import Bindings
    from dynlint.semantic.module import Module
    from dynlint.semantic.syntax import FunctionNode

Origin = tuple["Module", ast.AST, str]
"""The code that made a value, and why it is believed if that code doesn't show it."""

Role = Literal["", "input", "comparison"]
MAX_ITEMS = 24
MAX_WEIGHT = 200
CLOCK = count(1)
"""Orders the making of objects and the opening of branches."""


class Trait:
    """Bit flags on tensors and scalars. Plain ints, since enum flags are slow."""

    NUMPY = 1
    CONSTANT = 2  # one element, computed from Python numbers while tracing
    UNBACKED = 4  # its first size depends on data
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
    DRAWN = 8192  # from `random.randint` or `randrange`, which Dynamo holds as a 0-d tensor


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
    """A value that isn't known, with the reason. `subject` is the name that the reason is about."""

    __slots__ = ("kind", "origin", "role", "subject", "why")

    def __init__(
        self,
        why: Reason,
        origin: Origin | None = None,
        subject: str = "",
        role: Role = "",
        kind: str = "",
    ) -> None:
        self.kind = kind
        """Its row in the table of operations, if it is itself an object that the table lists."""
        self.why = why
        self.origin = origin
        """None only until the expression that gave it has been evaluated."""
        self.subject = subject
        self.role = role
        """"input" for what a compile root is given, "comparison" for a bool or a mask, or ""."""

    def key(self) -> Hashable:
        return (self.role, self.kind)

    def as_role(self, role: Role = "") -> Unknown:
        """A value that is computed from this one, and is unknown for the same reason."""
        is_alike = role == self.role and not self.kind
        return self if is_alike else Unknown(self.why, self.origin, self.subject, role)


UNMODELLED = Unknown(Why.RESULT)
UNTRACKED = Unknown(Why.ELEMENT)
TOO_LARGE = Unknown(Why.LIMIT)
CIRCULAR = Unknown(Why.CYCLE)
ANY_INPUT = Unknown(Why.INPUT, role="input")


class Const(Value):
    __slots__ = ("member", "value")

    def __init__(self, value: Any, member: tuple[Class, str] | None = None) -> None:
        self.value = value
        self.member = member
        """The enum and the name, of a member of one."""

    def key(self) -> Hashable:
        return (type(self.value).__name__, self.value, Const)


NONE, TRUE, FALSE = Const(None), Const(True), Const(False)


class Scalar(Value):
    """A Python "int", "float", "bool" or "str" whose value isn't known; "" if its type isn't."""

    __slots__ = ("origin", "size", "switch", "traits", "type")

    def __init__(
        self,
        type: str,
        traits: int = 0,
        origin: Origin | None = None,
        switch: Switch | None = None,
        size: Dim | None = None,
    ) -> None:
        self.size = size
        """In a concrete run, what it is in terms of the inputs' axes."""
        self.type = type
        self.traits = traits
        self.origin = origin
        self.switch = switch

    def key(self) -> Hashable:
        return (self.type, self.traits, self.switch, self.size)


INT, FLOAT, BOOL, STR = Scalar("int"), Scalar("float"), Scalar("bool"), Scalar("str")


class Tensor(Value):
    """A tensor or a numpy array. `dtype` is "bool", "int", "float", or "" if unknown."""

    __slots__ = ("dtype", "flow", "kind", "origin", "rank", "shape", "traits")

    def __init__(
        self,
        origin: Origin | None,
        dtype: str = "",
        rank: int | None = None,
        traits: int = 0,
        shape: Shape | None = None,
        flow: Flow | None = None,
        kind: str | Class = "",
    ) -> None:
        self.flow = flow
        self.kind = kind
        """Its subclass, or its row in the table of operations, if it is no ordinary tensor."""
        self.shape = shape
        """Its sizes, which only a concrete run follows."""
        self.origin = origin
        self.dtype = dtype
        self.rank = rank
        self.traits = traits

    def key(self) -> Hashable:
        return (self.dtype, self.rank, self.traits, self.kind, Tensor)

    def with_traits(self, traits: int) -> Tensor:
        return Tensor(self.origin, self.dtype, self.rank, traits, self.shape, self.flow, self.kind)

    def with_shape(self, shape: Shape | None) -> Tensor:
        rank = shape.rank if shape and shape.rest is None else self.rank
        return Tensor(self.origin, self.dtype, rank, self.traits, shape, self.flow, self.kind)


class Seq(Value):
    """A "tuple", "list", "set", "shape" or "iterator": `items`, then any number of `rest`.

    A live one is an object that is changed in place, so its contents can be relied on.
    """

    __slots__ = ("born", "items", "kind", "live", "maker", "rest", "shape", "stored", "weight")

    def __init__(
        self,
        kind: str,
        items: Iterable[Value],
        rest: Value | None = None,
        stored: bool = False,
        live: bool = False,
    ) -> None:
        self.kind = kind
        self.items = held = tuple(items)
        self.rest = rest
        self.stored = stored
        self.live = live
        self.maker = ""
        """Its row in the table of operations, where `kind` says too little: "dict.values"."""
        self.shape: Shape | None = None
        """The shape that the sequence spells out, if it is all of a tensor's `.shape`."""
        if live:
            self.weight, self.born = 1, next(CLOCK)
            return
        weight = 1 + rest.weight if rest else 1
        for item in held:
            weight += item.weight
        self.weight, self.born = weight, 0
        if weight > MAX_WEIGHT:
            self.items, self.rest, self.weight = (), TOO_LARGE, 2

    @property
    def is_complete(self) -> bool:
        """Whether the sequence certainly holds `items` and nothing else."""
        return self.rest is None and (self.live or self.kind in ("tuple", "shape"))

    def like(self, items: Iterable[Value], rest: Value | None = None) -> Seq:
        """A new sequence of the same kind, which isn't stored anywhere."""
        return Seq(self.kind, items, rest, False, self.live).made_by(self.maker)

    def made_by(self, maker: str) -> Seq:
        self.maker = maker
        return self

    def fields(self) -> list[str]:
        """The names of the items, where the kind is like "named:values indices"."""
        return self.kind.partition(":")[2].split()[: len(self.items)]

    def key(self) -> Hashable:
        if self.live:
            return self
        rest = self.rest and self.rest.key()
        return (self.kind, self.maker, rest, self.stored, *[item.key() for item in self.items])


class Dict(Value):
    """`entries` under known keys, and any number of `rest` under `keys`.

    `is_closed` says that nothing else can have added a key, as in a function's own `**kwargs`.
    """

    __slots__ = (
        "born",
        "entries",
        "factory",
        "is_closed",
        "keys",
        "live",
        "maker",
        "maybe",
        "owner",
        "rest",
        "stored",
        "weight",
    )

    def __init__(
        self,
        entries: dict[Any, Value],
        keys: Value | None = None,
        rest: Value | None = None,
        *,
        stored: bool = False,
        is_closed: bool = False,
        live: bool = False,
    ) -> None:
        self.entries = entries
        self.keys = keys
        self.rest = rest
        self.stored = stored
        self.is_closed = (is_closed or live) and rest is None
        self.live = live
        self.maybe: frozenset[Any] = frozenset()
        """Keys that only some paths added."""
        self.owner: Instance | None = None
        """The object whose `__dict__` it is."""
        self.maker = ""
        """Its row in the table of operations, if it only acts like a dict, as `os.environ` does."""
        self.factory: Value | None = None
        """What a `defaultdict` calls for a missing key."""
        if live:
            self.weight, self.born = 1, next(CLOCK)
            return
        weight = (keys.weight if keys else 1) + (rest.weight if rest else 1)
        for value in entries.values():
            weight += value.weight
        self.weight, self.born = weight, 0
        if weight > MAX_WEIGHT:
            self.entries, self.keys, self.rest = {}, TOO_LARGE, TOO_LARGE
            self.is_closed, self.weight = False, 2

    @property
    def is_complete(self) -> bool:
        return self.is_closed and not self.maybe

    def made_by(self, maker: str) -> Dict:
        self.maker = maker
        return self

    def key(self) -> Hashable:
        if self.live:
            return self
        entries = frozenset([(name, value.key()) for name, value in self.entries.items()])
        return (entries, self.rest and self.rest.key(), self.stored, self.is_closed)


class Slice(Value):
    __slots__ = ("bounds", "weight")

    def __init__(self, bounds: tuple[Value, ...]) -> None:
        self.weight = 1 + sum([bound.weight for bound in bounds])
        self.bounds = bounds
        if self.weight > MAX_WEIGHT:
            self.bounds, self.weight = (TOO_LARGE,) * 3, 4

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


class Scope(Protocol):
    """The variables of a call, as a function that was defined in it sees them."""

    name: str
    module: Module
    function: Function | None
    parent: Scope | None
    variables: dict[str, Value]
    leftovers: dict[str, Value]


class Function(Value):
    __slots__ = ("attributes", "closure", "defaults", "module", "name", "node", "owner")

    def __init__(
        self, node: FunctionNode, module: Module, closure: Scope | None, owner: Class | None
    ) -> None:
        self.node = node
        self.module = module
        self.closure = closure
        self.owner = owner
        scope = owner.name if owner else closure.name if closure else ""
        own = "<lambda>" if isinstance(node, ast.Lambda) else node.name
        self.name: str = f"{scope}.{own}" if scope else own
        self.attributes: dict[str, Value] = {}
        self.defaults: dict[ast.expr, Value] | None = None
        """As they were when it was defined, if they may differ from one time to the next."""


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
        return self.positional[0] if self.positional else self.more or UNTRACKED

    def at(self, position: int, keyword: str = "") -> Value:
        """An argument that the call must have given."""
        return self.get(position, keyword) or self.more or UNTRACKED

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
            self.function, self.arguments, self.weight = TOO_LARGE, Arguments(), 1

    def key(self) -> Hashable:
        return (self.function.key(), self.arguments.key())


class Method(Value):
    """A method whose body isn't in the project, bound to its receiver."""

    __slots__ = ("name", "receiver", "weight")

    def __init__(self, receiver: Value, name: str) -> None:
        self.receiver = receiver if receiver.weight <= MAX_WEIGHT else TOO_LARGE
        self.name = name
        self.weight = 1 + self.receiver.weight

    def key(self) -> Hashable:
        return (Method, self.receiver.key(), self.name)


class Class(Value):
    __slots__ = (
        "attributes",
        "bases",
        "bindings",
        "born",
        "closure",
        "externals",
        "is_record",
        "maybe",
        "members",
        "metaclass",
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
        closure: Scope | None,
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
        self.bases: list[Value] = []
        self.metaclass: Class | None = None
        self.is_record = False
        """A dataclass or the like, whose fields are its annotations."""
        self.attributes: dict[str, Value] = {}
        """Set after its body ran."""
        self.maybe: frozenset[str] = frozenset()
        self.born = next(CLOCK)

    def release(self) -> None:
        del self.members, self.mro, self.attributes


class Instance(Value):
    """An object of a project class, or of the torch class named by `external`."""

    __slots__ = (
        "attributes",
        "born",
        "building",
        "cls",
        "compiled",
        "contents",
        "external",
        "hooks",
        "is_exact_class",
        "is_module",
        "is_shared",
        "is_temporary",
        "maybe",
        "modelled",
        "origin",
        "pending",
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
        self.hooks: dict[ast.AST, tuple[str, Value]] = {}
        """When each runs and what it is, by the call that registers it."""
        self.restarted: set[str] = set()
        """Attributes that compiled code sets without regard to their old values."""
        self.is_exact_class = True
        """False if it may be of a subclass."""
        self.modelled: tuple[str, ...] = ()
        """Its classes whose methods a library model supplies, as "pkg.Class().method"."""
        self.is_shared = False
        """It stands for any number of objects, so its identity tells nothing."""
        self.is_temporary = False
        """Made by compiled code, anew on each call."""
        self.pending = False
        """Its `__init__` has yet to be interpreted."""
        self.building: int | None = None
        """While `__init__` runs: how many undecided branches were open when it began."""
        self.contents: Seq | Dict | None = None
        """A module's submodules, or what a subclass of a container holds."""
        self.compiled: Value | None = None
        """What `Module.compile` made of it."""
        self.maybe: frozenset[str] = frozenset()
        """Attributes that only some paths set."""
        self.born = next(CLOCK)

    def release(self) -> None:
        del self.attributes, self.hooks, self.contents


class Super(Value):
    __slots__ = ("after", "receiver")

    def __init__(self, after: Class, receiver: Value) -> None:
        self.after = after
        self.receiver = receiver


class Suspended(Value):
    """A call of a `contextmanager` function, which runs only when a `with` enters it."""

    __slots__ = ("arguments", "function")

    def __init__(self, function: Value, arguments: Arguments) -> None:
        self.function = function
        self.arguments = arguments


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


def unknown_in(value: Value | None, role: str | None = None) -> Unknown | None:
    """The unknown that `value` is on some path, if any."""
    for option in options_of(value) if value else ():
        if type(option) is Unknown and role in (None, option.role):
            return option
    return None


def has_role(value: Value | None, role: str) -> bool:
    return type(value) is Unknown and value.role == role


def lost_with(*sources: Value) -> Unknown:
    """What is computed from `sources`: unknown for the gravest of their reasons."""
    found = [each for source in sources for each in options_of(source) if type(each) is Unknown]
    if not found:
        return UNMODELLED
    return next((each for each in found if each.why != Why.PLAIN), found[0]).as_role()


def name_of(value: Value | None) -> str:
    """The dotted name of something outside the project, or "" for any other value."""
    return value.name if type(value) is External else ""


def items_of(value: Value | None) -> tuple[Value, ...]:
    return value.items if type(value) is Seq else ()


def attributes_of(value: Value | None) -> dict[str, Value]:
    return value.attributes if isinstance(value, (Instance, Function, Class)) else {}


def traits_of(value: Value | None) -> int:
    return value.traits if isinstance(value, (Tensor, Scalar)) else 0


def size_of(value: Value | None) -> Dim | None:
    return value.size if type(value) is Scalar else None


def type_of_scalar(value: Value | None) -> str:
    return value.type if type(value) is Scalar else ""


def reason_of(value: Value | None) -> Reason | None:
    return value.why if type(value) is Unknown else None


def is_a_module(value: Value | None) -> bool:
    return type(value) is Instance and value.is_module


def unwrapped(value: Value) -> Value:
    """What one decorator, such as `staticmethod`, stands around."""
    return value.inner if isinstance(value, Wrapped) else value
