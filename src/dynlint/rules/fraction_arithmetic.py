"""Arithmetic on a `Fraction` or `Decimal` in compiled code.

Through torch 2.10 Dynamo can't turn a `Fraction` into an `int` or a `float`. On every release it
can't round one with `math.ceil`, combine one with a dynamic size, or compute with a `Decimal`.
Such values often arrive unseen, as a constructor argument from a config.

Compute the plain number once, in `__init__`.
"""

import ast

from dynlint.api import (
    Call,
    External,
    Operation,
    Pin,
    Problem,
    Rule,
    Trait,
    Value,
    is_fixed,
    options_of,
    pin_problem,
    scalar_with,
)

BAD = """
import math
from fractions import Fraction

import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.segment = Fraction(3, 2)
        self.rate = 2

    def forward(self, x):
        return x[:, : math.ceil(self.segment * self.rate)] * 2
"""
GOOD = """
import math
from fractions import Fraction

import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.length = math.ceil(Fraction(3, 2) * 2)

    def forward(self, x):
        return x[:, : self.length] * 2
"""

rule = Rule("DYN301", "fraction-arithmetic", __doc__, BAD, GOOD)
rule.offers("state.hoist")
rule.in_logs(
    cause="Fraction and Decimal arithmetic cannot be traced",
    rewrite="do the arithmetic in __init__, or keep the numerator and denominator as ints",
    line=r"\b(?:Fraction|Decimal)\(",
)

_FRACTION, _DECIMAL = "fractions.Fraction()", "decimal.Decimal()"
_CONVERSIONS = {
    "builtins.int": "fraction-to-number",
    "builtins.float": "fraction-to-number",
    "builtins.round": "fraction-arithmetic",
}


def _exact(*values: Value) -> External | None:
    options = [option for value in values for option in options_of(value)]
    named = [option for option in options if isinstance(option, External)]
    return next((each for each in named if each.name in (_FRACTION, _DECIMAL)), None)


def _problem(event: Call | Operation, number: External, needs: str, node: ast.AST) -> Problem:
    kind = "Decimal" if number.name == _DECIMAL else "Fraction"
    advice = f"compute `{event.code()}` once in `__init__`, as a plain int or float"
    if not is_fixed(event):
        advice = f"write `{event.code()}` on ints, with a numerator and a denominator and `//`"
    if number.name == _DECIMAL:
        needs = "decimal-comparison" if needs == "fraction-comparison" else "decimal"
    return Problem(f"this computes with a {kind}", needs, advice, None, (node, number))


@rule.on_call("builtins.int", "builtins.float", "builtins.round", "math.*")
def converted(call: Call) -> Problem | None:
    number = _exact(call.subject)
    if number is None:
        return None
    return _problem(
        call, number, _CONVERSIONS.get(call.name, "fraction-rounding"), call.subject_node
    )


@rule.on_call("fractions.Fraction", "decimal.Decimal")
def made(call: Call) -> Problem:
    of_size = any(scalar_with(value, Trait.SIZE) for value in call.arguments.positional)
    needs = "fraction-of-size" if of_size else "fraction-arithmetic"
    return _problem(call, External(f"{call.name}()"), needs, call.node)


@rule.on(Pin)
def pinned(pin: Pin) -> Problem | None:
    return pin_problem(pin, rule)


@rule.on(Operation)
def computed(operation: Operation) -> Problem | None:
    number = _exact(*operation.operands)
    of_size = any(scalar_with(value, Trait.SIZE) for value in operation.operands)
    if number is None or (operation.is_converted and not of_size):
        return None
    needs = "fraction-of-size" if of_size else "fraction-arithmetic"
    if isinstance(operation.node, ast.Compare) and not of_size:
        if isinstance(operation.node.ops[0], ast.Eq | ast.NotEq):
            return None
        needs = "fraction-comparison"
    return _problem(operation, number, needs, operation.node)
