"""Builtins and modules that compute with numbers."""

from __future__ import annotations

import ast
import builtins
import math
from collections.abc import Callable
from typing import Any

from dynlint.infer.domain.lattice import (
    as_scalar,
    flag,
    known_bool,
    pooled_traits,
    switch_of,
    truth,
    without_none,
)
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    Arguments,
    Const,
    External,
    Instance,
    Partial,
    Scalar,
    Seq,
    Trait,
    Value,
    constant,
    held_by,
    lost_with,
    tensor_in,
)
from dynlint.infer.eval.expressions import comparisons, conditions, folding, operators, subscripts
from dynlint.infer.eval.objects import iteration
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import Handler, LibraryModel
from dynlint.infer.models.torch import results
from dynlint.semantic.syntax import last_word
from dynlint.torchdb.tables import names

MODEL = LibraryModel()
_RANDOM_INTEGERS = ("randint", "randrange")
_SLOW_ON_BIG_NUMBERS = ("factorial", "comb", "perm")
_MAX_SLOW_ARGUMENT = 100
_OPERATORS: dict[str, ast.operator] = {
    "add": ast.Add(),
    "sub": ast.Sub(),
    "mul": ast.Mult(),
    "truediv": ast.Div(),
    "floordiv": ast.FloorDiv(),
    "mod": ast.Mod(),
    "pow": ast.Pow(),
    "matmul": ast.MatMult(),
    "and_": ast.BitAnd(),
    "or_": ast.BitOr(),
}


def folded(function: Callable[..., Any]) -> Handler:
    def fold(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
        if arguments.more or arguments.open:
            return None
        return folding.fold(frame, function, arguments.positional, arguments.keywords)

    return fold


def _number(kind: str) -> Handler:
    def convert(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
        value = without_none(arguments.first)
        if tensor := tensor_in(value):
            return results.read_number(frame, tensor, kind, node)
        if kind == "bool" and (switch := switch_of(arguments.first)):
            return flag(switch, bool(switch.default))
        if kind == "bool" and truth(arguments.first) is not None:
            return known_bool(truth(arguments.first))
        if kind == "bool" and type(value) is Instance:
            return known_bool(conditions.test_truth(frame, value, "if", node, node))
        if type(value) is Const and type(value.value).__name__ == kind:
            return value
        frame.leave_gap(node, "number", value)
        traits = value.traits if type(value) is Scalar else 0
        return Scalar(kind, traits & ~Trait.SIZE if kind == "bool" else traits, value.origin)

    return convert


for _name in ("int", "float", "bool"):
    MODEL.on(_name)(_number(_name))


@MODEL.on("abs")
def _abs(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    value = arguments.first
    return as_scalar(value) or tensor_in(value) or lost_with(value)


@MODEL.on("round")
def _round(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    value = _abs(frame, arguments, node)
    frame.leave_gap(node, "number", value)
    if type(value) is Scalar and len(arguments.positional) == 1:
        return Scalar("int", value.traits, value.origin)
    return value


@MODEL.on("divmod")
def _divmod(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    parts = [
        operators.binary(frame, node, op, arguments.first, arguments.at(1))
        for op in (ast.FloorDiv(), ast.Mod())
    ]
    return Seq("tuple", [as_scalar(part) or part for part in parts])


@MODEL.on("pow")
def _pow(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    frame.leave_gap(node, "number", arguments.first)
    return operators.binary(frame, node, ast.Pow(), arguments.first, arguments.at(1))


@MODEL.on("operator.attrgetter")
def _attribute_getter(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    if len(arguments.positional) != 1:
        return None
    return Partial(External("operator.attrgetter()"), arguments)


@MODEL.on("operator.attrgetter()")
def _get_attribute(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    path, found = constant(arguments.first), arguments.at(1)
    if type(path) is not str:
        return frame.unknown(Why.ATTRIBUTE, node)
    for name in path.split("."):
        found = frame.attribute(found, name, node)
    return found


@MODEL.on("operator.itemgetter")
def _item_getter(frame: Frame, arguments: Arguments, node: ast.AST) -> Value | None:
    if len(arguments.positional) != 1:
        return None
    return Partial(External("operator.itemgetter()"), arguments)


@MODEL.on("operator.itemgetter()")
def _get_item(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return subscripts.read(frame, node, arguments.at(1), arguments.first)


@MODEL.on_any(lambda name: name.rpartition(".")[0] == "operator")
def _operator(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value | None:
    name, (left, right) = callee.name.rpartition(".")[2], (arguments.first, arguments.at(1))
    test = next((op for op, f in comparisons.TESTS.items() if f.__name__ == name), None)
    if test:
        return comparisons.compare(frame, node, test(), left, right)
    if op := _OPERATORS.get(name) or _OPERATORS.get(name.removeprefix("i")):
        return operators.binary(frame, node, op, left, right)
    return None


@MODEL.on_any(lambda name: name.rpartition(".")[0] == "math")
def _math(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    name = callee.name.rpartition(".")[2]
    operands = [inner for value in arguments.positional for inner in held_by(value)]
    if callable(function := getattr(math, name, None)):
        numbers = [each for each in map(constant, operands) if isinstance(each, int)]
        is_slow = name in _SLOW_ON_BIG_NUMBERS and max(numbers, default=0) > _MAX_SLOW_ARGUMENT
        if not is_slow and (known := folded(function)(frame, arguments, node)):
            return known
    traits, origin = pooled_traits(operands)
    if name == "prod":
        return tensor_in(iteration.element_of(frame, arguments.first, node)) or Scalar(
            "int" if traits & Trait.SIZE else "", traits, origin
        )
    frame.leave_gap(node, "number", arguments.first)
    kind = "int" if name in names("math-int") else "bool" if name in names("math-bool") else "float"
    return Scalar(kind, traits, origin)


@MODEL.on(*[f"{o}.{n}" for o in ("random", "random.Random()") for n in names("random-numbers")])
def _random(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    is_integer = isinstance(node, ast.Call) and last_word(node.func) in _RANDOM_INTEGERS
    traits = Trait.RANDOM | (Trait.DRAWN if is_integer else 0)
    return Scalar("", traits if frame.is_traced else 0, frame.origin(node))


@MODEL.on("random.choice")
def _choice(frame: Frame, arguments: Arguments, node: ast.AST) -> Value:
    return iteration.element_of(frame, arguments.first, node)


for _name in ("int", "float", "complex", "abs", "round", "divmod", "ord", "chr", "bin", "hex"):
    MODEL.on(_name)(folded(getattr(builtins, _name)))
