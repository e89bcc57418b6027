"""Reads a call as a torch operation, a layer, or a helper of the project."""

from __future__ import annotations

import ast
from typing import Literal, NamedTuple

from dynlint.rewrite.kit import facts
from dynlint.rewrite.kit.body import Body, body_at, definitions_at, literal_value
from dynlint.rewrite.kit.changes import changes_of, mentions, own_nodes, subclasses_of
from dynlint.rewrite.kit.facts import UNMODELLED, Instance, Tensor, Unknown, Value, options_of
from dynlint.rewrite.kit.syntax import (
    attribute_of,
    decorators_of,
    function_of,
    is_target,
    literal,
    owner_of,
)
from dynlint.semantic.syntax import last_word
from dynlint.torchdb import operators as ops

LayerKind = Literal["dense", "pointwise", ""]

_LONGEST_HELPER = 80


class Operation(NamedTuple):
    name: str = ""
    operands: tuple[ast.expr, ...] = ()
    """Positional arguments, with a method's receiver first."""
    keywords: tuple[ast.keyword, ...] = ()

    @property
    def subject(self) -> ast.expr | None:
        """The operand, if there is no other argument."""
        return self.operands[0] if len(self.operands) == 1 and not self.keywords else None

    def argument(self, position: int, keyword: str) -> ast.expr | None:
        if position < len(self.operands):
            return self.operands[position]
        return next((each.value for each in self.keywords if each.arg == keyword), None)


class Layer(NamedTuple):
    name: str
    """The layer's class in torch.nn."""
    made: ast.Call
    maker: Body


class Helper(NamedTuple):
    body: Body
    arguments: dict[str, ast.expr]
    """The caller's expressions, by parameter."""


def operation(body: Body, node: ast.AST) -> Operation:
    """A call of a torch function or of what may be a tensor's method; else one with no name."""
    if not isinstance(node, ast.Call) or any(isinstance(a, ast.Starred) for a in node.args):
        return Operation()
    if any(keyword.arg in (None, "out", "inplace") for keyword in node.keywords):
        return Operation()
    namespace, _, name = body.callee(node).rpartition(".")
    if namespace in ops.TORCH_NAMESPACES:
        if name in ops.IN_PLACE_FLAG and len(node.args) >= ops.IN_PLACE_FLAG[name]:
            return Operation()
        return Operation(name, tuple(node.args), tuple(node.keywords))
    if not namespace and isinstance(node.func, ast.Attribute):
        owner = node.func.value
        kinds = options_of(body.value(owner))
        if not body.is_self(owner) and any(isinstance(kind, Tensor | Unknown) for kind in kinds):
            return Operation(node.func.attr, (owner, *node.args), tuple(node.keywords))
    return Operation()


def user_of(body: Body, node: ast.AST) -> ast.AST:
    """The expression or statement that takes `node`: for a receiver or a keyword, the call."""
    parent = body.parent(node)
    is_method = isinstance(parent, ast.Attribute) and function_of(body.parent(parent)) is parent
    return body.parent(parent) if is_method or isinstance(parent, ast.keyword) else parent


def layer_of(body: Body, node: ast.AST) -> Layer | None:
    """The torch layer that a call runs, if nothing wraps or replaces it."""
    if not isinstance(node, ast.Call):
        return None
    value = body.value(node.func)
    namespace, _, name = facts.layer_name(value).rpartition(".")
    origin = facts.origin_of(value) if namespace == "torch.nn" else None
    if not origin or not isinstance(made := origin[1], ast.Call):
        return None
    maker = body_at(origin[0], made)
    if maker is None or any(isinstance(each, ast.Starred) for each in made.args):
        return None
    if made is not node.func:
        match maker.parent(made):
            case ast.Assign(targets=[ast.Attribute(attr=held)]):
                if not _stays_as_built(maker, held):
                    return None
            case ast.Assign(targets=[ast.Name()]) if isinstance(node.func, ast.Name):
                if body.scope.definition(node.func) is not made:
                    return None
            case _:
                return None
    return Layer(name, made, maker)


def _stays_as_built(maker: Body, attribute: str) -> bool:
    """Whether the file sets a layer once, and from then on only calls it or reads from it."""
    module = maker.module
    if changes_of(module, attribute).in_place or module.stores_of(attribute).exist:
        return False
    family: list[ast.AST] = [*maker.enclosing[-1:]]
    family += [each for cls in maker.enclosing[-1:] for each in subclasses_of(module, cls.name)]
    stores = 0
    for statement in mentions(module, attribute):
        nodes = own_nodes(statement)
        called_or_read = {
            function_of(each) or owner_of(each) for each in nodes if not is_target(each)
        }
        for node in nodes:
            if literal(node) == attribute:  # As for `setattr`.
                return False
            if attribute_of(node) == attribute and is_target(node):
                stores += any(each in family for each in definitions_at(module, statement.lineno))
            elif (attribute_of(node) == attribute and node not in called_or_read) or attribute_of(
                owner_of(function_of(node))
            ) == attribute:
                return False
    return stores == 1


def calls_module(body: Body, node: ast.AST) -> bool:
    """Whether a call runs a module, which code elsewhere may hook or replace."""
    called = body.value(node.func) if isinstance(node, ast.Call) else None
    return isinstance(called, Instance) and called.is_module


def layer_kind(body: Body, node: ast.AST) -> LayerKind:
    """The kind of layer that a call runs, if that only computes a new tensor."""
    layer = layer_of(body, node)
    return _kind(layer.maker, layer.made) if layer else ""


def _kind(maker: Body, made: ast.AST) -> LayerKind:
    namespace, _, name = maker.callee(made).rpartition(".")
    if namespace != "torch.nn" or not isinstance(made, ast.Call) or works_in_place(made):
        return ""
    if name == "Sequential":
        return "dense" if made.args and all(_kind(maker, each) for each in made.args) else ""
    if name in ops.DENSE_LAYERS:
        return "dense"
    return "pointwise" if name in ops.POINTWISE_LAYERS else ""


def works_in_place(made: ast.Call) -> bool:
    """Whether a layer's constructor, or a function, may be told to overwrite its input."""
    asked = [each.value for each in made.keywords if each.arg in ("inplace", None)]
    is_dense = last_word(made.func) in ops.DENSE_LAYERS
    flags = [each for each in made.args if literal(each) is True and not is_dense]
    return any(literal(each) is not False for each in [*asked, *flags])


def helper_of(body: Body, node: ast.AST) -> Helper | None:
    """The short, undecorated function of the project that a call or a property runs."""
    if not isinstance(node, ast.Call | ast.Attribute):
        return None
    if ("helper", node) not in body.memo:
        body.memo["helper", node] = _helper(body, node)
    found: Helper | None = body.memo["helper", node]
    return found


def possible_helpers(body: Body, call: ast.Call) -> list[Helper]:
    """Each function that a call may run, with the arguments that it certainly gets.

    Unlike `helper_of`, this takes `**options`, `torch.no_grad` and a table of functions. So it
    tells where an argument goes, but not all that the call does. Empty if one isn't known.
    """
    called = [call.func]
    if isinstance(call.func, ast.Subscript) and isinstance(name := call.func.value, ast.Name):
        table = body.scope.definition(name)
        if (
            isinstance(table, ast.Dict)
            and all(table.keys)
            and not changes_of(body.module, name.id).in_place
        ):
            called = table.values
    keywords = [each for each in call.keywords if each.arg]
    found = [_helper(body, ast.Call(each, call.args, keywords), is_partial=True) for each in called]
    return [each for each in found if each] if all(found) else []


def _is_overridden(body: Body, method: ast.Attribute) -> bool:
    """Whether a subclass in the file has its own method for `self.name`."""
    classes = [each for each in body.enclosing if isinstance(each, ast.ClassDef)]
    return body.is_self(method.value) and any(
        body.module.class_bindings(each).of(method.attr)
        for each in subclasses_of(body.module, classes[-1].name)
    )


def _helper(body: Body, node: ast.Call | ast.Attribute, is_partial: bool = False) -> Helper | None:
    callee = _callee(body, node)
    if callee is None:
        return None
    module, function, bound = callee
    marks = [ast.unparse(each) for each in decorators_of(function)]
    marks = [each for each in marks if not (is_partial and each == "torch.no_grad()")]
    if marks not in ([["property"]] if isinstance(node, ast.Attribute) else [[], ["staticmethod"]]):
        return None
    bound = () if marks == ["staticmethod"] else bound
    given, keywords = (node.args, node.keywords) if isinstance(node, ast.Call) else ([], [])
    names = [each.arg for each in [*function.args.posonlyargs, *function.args.args]]
    is_spread = any(isinstance(each, ast.Starred) for each in given) or any(
        each.arg is None for each in keywords
    )
    is_long = (function.end_lineno or 0) - function.lineno > _LONGEST_HELPER
    is_open = is_long or function.args.kwarg
    if is_spread or (is_open and not is_partial) or len(bound) + len(given) > len(names):
        return None
    arguments = dict(zip(names[len(bound) :], given, strict=False))
    arguments |= {each.arg or "": each.value for each in keywords}
    values = {name: body.value(each) for name, each in arguments.items()}
    values |= dict(zip(names, bound, strict=False))

    def value(node: ast.AST) -> Value:
        if isinstance(node, ast.Name) and inner.scope.version(node.id, node) is function:
            return values.get(node.id, UNMODELLED)
        if isinstance(node, ast.Attribute) and isinstance(owner := value(node.value), Instance):
            return owner.attributes.get(node.attr, UNMODELLED)
        return literal_value(node)

    inner = Body(module, function, value)
    return Helper(inner, arguments)


def _callee(body: Body, node: ast.Call | ast.Attribute) -> facts.Callee | None:
    called = node.func if isinstance(node, ast.Call) else node
    if isinstance(called, ast.Attribute) and (
        found := facts.member(body.value(called.value), called.attr)
    ):
        return None if _is_overridden(body, called) else found
    if called is node:
        return None
    if found := facts.callee_of(body.value(called)):
        return found
    if isinstance(called, ast.Name) and body.is_global(called.id):
        match body.module.bindings.of(called.id):
            case [(ast.FunctionDef() as function, False)]:
                return facts.Callee(body.module, function, ())
    return None


def result_of(helper: Helper) -> ast.expr | None:
    """What a helper returns, if it has only one way out."""
    function = helper.body.function
    if isinstance(function, ast.Lambda):
        return function.body
    returns = [each for each in helper.body.scope.parents if isinstance(each, ast.Return)]
    return returns[0].value if returns == [function.body[-1]] else None
