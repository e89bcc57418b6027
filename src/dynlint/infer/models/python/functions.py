"""`functools`, `inspect`, and the attributes of functions and classes."""

from __future__ import annotations

import ast

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    NONE,
    STR,
    UNMODELLED,
    Arguments,
    Class,
    Const,
    Dict,
    External,
    Function,
    Instance,
    Method,
    Partial,
    Seq,
    Unknown,
    Value,
    Wrapped,
    attributes_of,
)
from dynlint.infer.eval.flow import contexts
from dynlint.infer.eval.objects import classes, parameters, records
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import LibraryModel
from dynlint.infer.models.python import objects, types
from dynlint.infer.models.torch.compiled import wrappers
from dynlint.source.syntax.nodes import walk

MODEL = LibraryModel()
EMPTY = External("inspect.Parameter.empty")
_BODY = "the function"
_NAMES = ("__name__", "__qualname__")
_BIND = "types.FunctionType.__get__()"
_DISPATCHER = "functools.singledispatch()"


@MODEL.on("functools.partial")
def _partial(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Partial(arguments.first, arguments.without_first())


@MODEL.on("types.MethodType", _BIND)
def _method_type(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Partial(arguments.first, Arguments(arguments.positional[1:2]))


@MODEL.on("functools.wraps")
def _wraps(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Partial(
        External("functools.update_wrapper"), Arguments([], {"wrapped": arguments.first})
    )


@MODEL.on("functools.update_wrapper")
def _update_wrapper(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    wrapper, wrapped = arguments.first, arguments.get(1, "wrapped")
    if type(wrapper) is Function and wrapped and wrapped is not wrapper:
        wrapper.attributes = {
            **attributes_of(wrapped),
            "__wrapped__": wrapped,
        }
    return wrapper


@MODEL.on("typing.cast", "torch.jit.annotate")
def _second(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return arguments.at(1)


@MODEL.on("functools.singledispatch")
def _single_dispatch(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Wrapped("dispatch", arguments.first)


@MODEL.on(f"{_DISPATCHER}.register")
def _register(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    is_class = not isinstance(arguments.first, (Function, Wrapped))
    return External("functools.update_wrapper") if is_class else arguments.first


def dispatch(frame: Frame, generic: Value, arguments: Arguments, node: ast.AST) -> list[Value]:
    """The implementations, registered in the generic function's own file, that may be picked."""
    function = wrappers.innermost(generic)
    if function is None or not isinstance(function.node, ast.FunctionDef):
        return [generic]
    scope, found = frame.scope_of(function.module), []
    for statement in reversed(function.module.source.tree.body):
        for decorator in statement.decorator_list if isinstance(statement, ast.FunctionDef) else ():
            assert isinstance(statement, ast.FunctionDef)
            named = decorator.func if isinstance(decorator, ast.Call) else decorator
            if ast.unparse(named) != f"{function.node.name}.register":
                continue
            annotated = [each.annotation for each in statement.args.args[:1]]
            named_classes = decorator.args if isinstance(decorator, ast.Call) else []
            wanted = next(filter(None, [*named_classes, *annotated]), None)
            answer = wanted and types.is_instance(frame, arguments.first, scope.evaluate(wanted))
            if answer is not False:
                found.append(Function(statement, function.module, None, None))
            if answer:
                return [found[-1]]
    return [*found, generic]


def attribute(frame: Frame, owner: Value, name: str, node: ast.AST) -> Value | None:
    """An attribute of a function, be it bound, partial or decorated."""
    if type(owner) is Wrapped and owner.role == "dispatch" and name == "register":
        return External(f"{_DISPATCHER}.register")
    if type(owner) is Function and name in owner.attributes:
        return owner.attributes[name]
    if type(owner) is Partial:
        given = owner.arguments
        parts = {"func": owner.function, "__func__": owner.function, "__self__": given.first}
        parts["keywords"] = frame.mapping(dict(given.keywords))
        parts["args"] = frame.sequence("tuple", given.positional)
        return parts.get(name) or frame.library.attribute(frame, owner.function, name, node)
    if isinstance(owner, Wrapped):
        is_inner = name in ("fget", "__func__", "__wrapped__")
        return owner.inner if is_inner else frame.library.attribute(frame, owner.inner, name, node)
    if name in ("__call__", "__get__"):
        return owner if name == "__call__" else Partial(External(_BIND), Arguments([owner]))
    if name == "__annotations__" and type(owner) is Function:
        return _annotations(frame, owner)
    if name == "__code__" and type(owner) is Function:
        return _code(frame, owner)
    function = wrappers.innermost(owner)
    if function and name in (*_NAMES, "__module__"):
        own = function.name.rpartition(".")[2] if name == "__name__" else function.name
        return Const(
            frame.state.resolver.module_name(function.module.path) if name == "__module__" else own
        )
    return (
        frame.unknown(Why.PLAIN, node, name)
        if name.startswith("__") and name != "__wrapped__"
        else None
    )


def _code(frame: Frame, function: Function) -> Instance:
    spec = function.node.args
    by_place = [*spec.posonlyargs, *spec.args]
    parameters = [*by_place, *spec.kwonlyargs, *filter(None, [spec.vararg, spec.kwarg])]
    stored = [n.id for n in walk(function.node) if type(n) is ast.Name and type(n.ctx) is ast.Store]
    variables = dict.fromkeys([*(each.arg for each in parameters), *stored])
    code = _record(
        co_varnames=frame.sequence("tuple", map(Const, variables)),
        co_argcount=Const(len(by_place)),
        co_kwonlyargcount=Const(len(spec.kwonlyargs)),
        co_name=Const(function.name.rpartition(".")[2]),
    )
    code.is_exact_class = False
    code.attributes["replace"] = Partial(External("functools.update_wrapper"), Arguments([code]))
    code.attributes[_BODY] = function
    return code


@MODEL.on("types.FunctionType")
def _from_code(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    """A copy of a function, which is taken to keep its globals and defaults."""
    body = attributes_of(arguments.first).get(_BODY)
    if type(body) is not Function:
        return UNMODELLED
    made = Function(body.node, body.module, body.closure, body.owner)
    made.defaults = body.defaults
    return made


def store(frame: Frame, owner: Value, name: str, value: Value, node: ast.AST) -> None:
    function = owner.inner if isinstance(owner, Wrapped) else owner
    if type(function) is Function:
        function.attributes[name] = value
        is_own = not frame.state.resolver.is_library(frame.module.path)
        if is_own and name in ("__code__", "__defaults__", "__kwdefaults__"):
            cause = frame.unknown(Why.PATCHED, node, f"{function.name}.{name}")
            frame.state.compilation.set_up_gaps.append(cause)


def class_attribute(frame: Frame, cls: Class, name: str, node: ast.AST) -> Value | None:
    """An attribute of a class that neither its body nor an ancestor's binds."""
    if name in _NAMES:
        return Const(cls.name)
    if name == "__module__":
        return Const(frame.state.resolver.module_name(cls.module.path))
    if name in ("__mro__", "__bases__"):
        ancestors = [*cls.mro, *map(External, cls.externals)] if name == "__mro__" else cls.bases
        return frame.sequence("tuple", ancestors)
    if name == "__dict__":
        return Partial(External("builtins.type.__dict__"), Arguments([cls]))
    if name == "__annotations__":
        own = {n: field for n, field in records.fields(cls).items() if field.owner is cls}
        return frame.mapping({n: _annotation(frame, field) for n, field in own.items()})
    if name == "__doc__":
        return STR
    if name in ("__members__", "_member_map_", "_member_names_") and classes.is_enum(cls):
        named = {each.member[1]: each for each in classes.enum_members(frame, cls) if each.member}
        is_list = name == "_member_names_"
        return frame.sequence("list", map(Const, named)) if is_list else frame.mapping({**named})
    is_inherited = any(base.startswith("torch.") for base in cls.externals) and (
        name == "apply"
        or frame.library.attribute(frame, frame.library.instantiate(frame, cls, None), name, node)
    )
    if is_inherited or hasattr(object, name) or name == "mro":
        return Method(cls, name)
    return objects.from_unseen_base(frame, cls, name, node)


def _annotation(frame: Frame, field: records.Field) -> Value:
    node = field.statement.annotation
    is_name = isinstance(node, (ast.Name, ast.Attribute))
    return frame.scope_of(field.owner.module).evaluate(node) if is_name else UNMODELLED


def _record(**fields: Value) -> Instance:
    made = Instance(None, "", None, False)
    made.attributes.update(fields)
    return made


@MODEL.on("inspect.signature")
def _signature(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    callee, skipped = arguments.first, 0
    if isinstance(callee, (Class, Instance)):
        is_class = isinstance(callee, Class)
        callee, skipped = (
            frame.attribute(callee, "__init__" if is_class else "__call__", node),
            int(is_class),
        )
    while type(callee) is Partial:
        skipped += len(callee.arguments.positional)
        callee = callee.function
    function = wrappers.innermost(callee)
    if function is None:
        return None
    listed, by_place = parameters.signature_of(function)
    spec = function.node.args
    rows = [
        (name, "POSITIONAL_OR_KEYWORD" if place < by_place else "KEYWORD_ONLY", default)
        for place, (name, _, default) in enumerate(listed)
    ]
    rows[by_place:by_place] = [(spec.vararg.arg, "VAR_POSITIONAL", None)] if spec.vararg else []
    rows += [(spec.kwarg.arg, "VAR_KEYWORD", None)] if spec.kwarg else []
    kinds = {kind: External(f"inspect.Parameter.{kind}") for kind in _PARAMETER_KINDS}
    table: dict[str, Value] = {
        name: _record(
            name=Const(name),
            kind=kinds[kind],
            default=parameters.default_of(frame, function, default) if default else EMPTY,
            annotation=frame.unknown(Why.PLAIN, node),
            empty=EMPTY,
            **kinds,
        )
        for name, kind, default in rows[skipped:]
    }
    signature = _record(parameters=Dict(table, live=True), empty=EMPTY)
    signature.is_exact_class = False
    return signature


_PARAMETER_KINDS = (
    "POSITIONAL_ONLY",
    "POSITIONAL_OR_KEYWORD",
    "VAR_POSITIONAL",
    "KEYWORD_ONLY",
    "VAR_KEYWORD",
)


def _annotations(frame: Frame, function: Function) -> Dict:
    """Those that are plain names. The others are types that are seldom looked into."""
    scope = frame.scope_of(function.module)
    annotated = [
        (name, each.annotation) for name, each, _ in parameters.signature_of(function).parameters
    ]
    return frame.mapping(
        {
            name: scope.evaluate(node)
            if isinstance(node, (ast.Name, ast.Attribute))
            else Unknown(Why.PLAIN)
            for name, node in annotated
            if node
        }
    )


@MODEL.on("typing.get_type_hints")
def _type_hints(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    if type(cls := arguments.first) is Class:
        return frame.mapping(
            {name: _annotation(frame, each) for name, each in records.fields(cls).items()}
        )
    function = wrappers.innermost(arguments.first)
    return _annotations(frame, function) if function else None


@MODEL.on("inspect.getfullargspec")
def _argument_spec(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    function = wrappers.innermost(arguments.first)
    if function is None:
        return None
    listed, by_place = parameters.signature_of(function)
    by_name = [Const(name) for name, _, _ in listed]
    spec = _record(
        args=frame.sequence("list", by_name[:by_place]),
        kwonlyargs=frame.sequence("list", by_name[by_place:]),
        annotations=_annotations(frame, function),
    )
    spec.is_exact_class = False
    return spec


@MODEL.on("inspect.getmro")
def _ancestors(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return frame.attribute(arguments.first, "__mro__", node)


@MODEL.on("inspect.unwrap")
def _unwrap(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return wrappers.innermost(arguments.first) or arguments.first


@MODEL.on("contextlib.nullcontext")
def _idle_context(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Seq("iterator", [arguments.get(0) or NONE])


@MODEL.on(contexts.SUPPRESS)
def _suppress(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return Partial(External(contexts.SUPPRESS), arguments)
