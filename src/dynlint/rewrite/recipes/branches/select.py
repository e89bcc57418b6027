"""A branch on a tensor, whose sides only compute values of one shape, becomes a selection.

This module matches the statements of the two sides, and `selector` writes each choice.
"""

from __future__ import annotations

import ast
from itertools import takewhile

from dynlint.core.fixes import Fix
from dynlint.rewrite.edits import statements
from dynlint.rewrite.edits.choices import Choice, as_lines, choice_of, header_for
from dynlint.rewrite.edits.context import Context
from dynlint.rewrite.edits.guards import is_compiling
from dynlint.rewrite.edits.statements import Line
from dynlint.rewrite.kit.code import TERNARY, Code, call, ternary
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import is_target, items_of, name_of
from dynlint.rewrite.proof.aliasing import is_changed_later, is_new, is_private
from dynlint.rewrite.proof.calls import user_of
from dynlint.rewrite.proof.kinds import is_number
from dynlint.rewrite.proof.numbers import feeds_tensors, reads_after
from dynlint.rewrite.proof.risks import is_pure
from dynlint.rewrite.proof.shapes import shape_sources, value_before
from dynlint.rewrite.recipes.branches.predicates import Predicate, enclosing_test, predicate, split
from dynlint.rewrite.recipes.branches.selector import Selector, Side
from dynlint.rewrite.recipes.reports.guard import only_reports
from dynlint.source.syntax.nodes import walk

_MESSAGE = "make the choice with tensor operations"


def build(context: Context) -> Fix:
    construct = enclosing_test(context)
    plain, terms = split(context, construct.test)
    require(not any(isinstance(node, ast.NamedExpr) for node in walk(construct.test)))
    test = predicate(context, terms)
    if isinstance(construct, ast.IfExp):
        return _of_ternary(context, construct, plain, test)
    choice, reports = _without_reports(context, choice_of(context, construct))
    region: list[ast.AST] = [*choice.taken, *choice.otherwise]
    selector = Selector(context, construct.test, test, region)
    lines = _Statements(selector, choice).lines()
    if (selector.uses > 1 or len(lines) > 1) and not _is_steady_name(context, test, region):
        name = context.new_local("condition")
        selector = Selector(context, construct.test, test._replace(code=Code(name)), region)
        lines = [Line(f"{name} = {test.code.text}"), *_Statements(selector, choice).lines()]
    lines = statements.under(header_for(context, choice, plain.text if plain else ""), lines)
    if plain and choice.otherwise:
        rest = as_lines(context, choice.otherwise)
        lines += statements.under("" if choice.follows else "else:", rest)
    edit = statements.rewrite(context, choice.statement, choice.last, [*reports, *lines])
    return context.fix(_MESSAGE, edit)


def _is_steady_name(context: Context, test: Predicate, region: list[ast.AST]) -> bool:
    """Whether the test is a variable that the branch leaves alone, and so needs no other name."""
    name = test.code.text
    is_set = any(is_target(n) and name_of(n) == name for each in region for n in walk(each))
    return name.isidentifier() and not is_set


def _without_reports(context: Context, choice: Choice) -> tuple[Choice, list[Line]]:
    """A warning that opens the branch keeps a test of its own, for eager runs."""
    reports = list(takewhile(lambda each: only_reports(context, each), choice.taken))
    if not reports:
        return choice, []
    test = choice.statement.test
    require(len(reports) < len(choice.taken) and is_pure(context, test))
    require(not statements.is_elif(context, choice.statement))
    context.changes("this no longer prints or logs when compiled")
    header = f"if {is_compiling(context).negated().op('and', context.code(test)).text}:"
    lines = statements.under(header, as_lines(context, reports))
    return choice._replace(taken=choice.taken[len(reports) :]), lines


def _of_ternary(context: Context, node: ast.IfExp, plain: Code | None, test: Predicate) -> Fix:
    selector = Selector(context, node.test, test, [node.body, node.orelse])
    match context.scope.statement_of(node):
        case ast.Assign(targets=[ast.Name(id=target)]) as statement:
            _check_copy(context, target, [Side(node.body), Side(node.orelse)], statement)
        case ast.stmt() as statement if not is_new(context, user_of(context, node)):
            _check_copy(context, "", [Side(node.body), Side(node.orelse)], statement)
    code = _pick(selector, Side(node.body), Side(node.orelse), node)
    require(selector.uses == 1 or is_pure(context, node.test))
    if plain:
        code = ternary(code, plain, context.code(node.orelse))
    return context.fix(_MESSAGE, context.replace(node, code))


def _pick(selector: Selector, taken: Side, otherwise: Side, result: ast.AST) -> Code:
    """`result` is the expression, or the target, that gets the chosen value."""
    context, sides = selector.context, (taken, otherwise)
    if all(isinstance(side.node, ast.Tuple) and not side.name for side in sides):
        first, second = (items_of(side.node) for side in sides)
        require(len(first) == len(second) > 1)
        items = [_item(selector, one, other) for one, other in zip(first, second, strict=True)]
        return call("", *items)
    numbers = [side for side in sides if is_number(context, side.node) and not side.update]
    if not numbers:
        return selector.select(taken, otherwise)
    require(not any(context.number_type(side.node) == "bool" for side in numbers))
    codes = []
    for when, side in zip((True, False), sides, strict=True):
        if side not in numbers:
            # A number stands in for a tensor with no dimensions, as in `total / n if n else 0`.
            tensor = context.tensor(side.node)
            require(tensor and tensor.dtype != "bool" and not side.update)
            require(not shape_sources(context, side.node))
            selector.check_untaken(side, numbers[0], when)
        codes.append(Code(side.name) if side.name else selector.guarded(side.node, when))
    condition = "the chosen number, now a tensor, needs no more precision than a tensor's dtype"
    # Later steps of the branch were proved for the number, and not for what replaces it.
    require(not any(selector.holds(read) for read in reads_after(context, result) or ()))
    is_float = (
        any(context.number_type(side.node) != "int" for side in numbers) and len(numbers) == 2
    )
    if feeds_tensors(context, result, is_chosen=is_float):
        context.assume(condition)
    else:
        context.doubt(f"{condition}, and is not needed as a Python number")
    return selector.where(True, *codes)


def _item(selector: Selector, one: ast.expr, other: ast.expr) -> Code:
    if isinstance(one, ast.Name | ast.Constant) and ast.dump(one) == ast.dump(other):
        return selector.context.code(one)
    return selector.select(Side(one), Side(other))


def _check_copy(context: Context, target: str, sides: list[Side], statement: ast.stmt) -> None:
    """The result used to be one of the sides, and a later write to it would have shown there."""
    for side in sides:
        if not side.name and (is_new(context, side.node) or is_number(context, side.node)):
            continue
        name = side.name or name_of(side.node)
        if not (name and name == target and is_private(context, name, statement)):
            held = [ast.Name(side.name) if side.name else side.node, ast.Name(target)]
            require(not any(is_changed_later(context, each, statement) for each in held))


class _Statements:
    """The statements that do the work of both sides of a choice."""

    def __init__(self, selector: Selector, choice: Choice) -> None:
        self.selector = selector
        self.context = selector.context
        self.choice = choice

    def lines(self) -> list[Line]:
        taken, otherwise = self.choice.taken, self.choice.otherwise
        if isinstance(taken[-1], ast.Return):
            return self._returning()
        lines: list[Line] = []
        targets = [_target(statement) for statement in taken]
        if targets == [_target(statement) for statement in otherwise]:
            for name, one, other in zip(targets, taken, otherwise, strict=True):
                lines.append(self._assigned(name, self._side(one), self._side(other), one))
            return lines
        for when, block in ((True, taken), (False, otherwise)):
            for statement in block:
                name = _target(statement)
                if self._is_temporary(name, statement, block):
                    lines.append(self._temporary(statement, when))
                    continue
                require(name not in self.context.scope.shared)
                new, old = self._side(statement), self._unchanged(name, statement)
                first, second = (new, old) if when else (old, new)
                lines.append(self._assigned(name, first, second, statement))
        require(self.selector.uses)
        return lines

    def _returning(self) -> list[Line]:
        lines, results = [], []
        arms = (self.choice.taken, self.choice.otherwise)
        for when, block, other in zip((True, False), arms, arms[::-1], strict=True):
            match block:
                case [
                    *steps,
                    ast.Assign(targets=[ast.Name(id=made)], value=value),
                    ast.Return(value=ast.Name(id=name)),
                ] if made == name and name not in self.context.scope.shared:
                    results.append(value)
                case [*steps, ast.Return(value=ast.expr() as value)]:
                    results.append(value)
                case _:
                    refuse()
            mentioned = {name_of(node) for each in other for node in walk(each)}
            for statement in steps:
                require(_target(statement) not in mentioned | self.context.scope.shared)
                lines.append(self._temporary(statement, when))
        code = _pick(self.selector, Side(results[0]), Side(results[1]), results[0])
        return [*lines, Line(f"return {code.text}", self.choice.taken[-1])]

    def _assigned(self, name: str, taken: Side, otherwise: Side, origin: ast.stmt) -> Line:
        _check_copy(self.context, name, [taken, otherwise], self.choice.statement)
        code = _pick(
            self.selector,
            taken,
            otherwise,
            origin.targets[0] if isinstance(origin, ast.Assign) else origin,
        )
        return Line(f"{name} = {code.at(TERNARY)}", origin)

    def _side(self, statement: ast.stmt) -> Side:
        if isinstance(statement, ast.Assign):
            return Side(statement.value)
        assert isinstance(statement, ast.AugAssign)
        # It wrote in place, so nothing else may have been able to see that.
        name = _target(statement)
        require(is_private(self.context, name, statement))
        return self._unchanged(name, statement)._replace(update=statement)

    def _unchanged(self, name: str, statement: ast.stmt) -> Side:
        require(self.context.scope.is_bound(name, self.choice.statement))
        return Side(value_before(self.context, name, statement) or refuse(), name)

    def _is_temporary(self, name: str, statement: ast.stmt, block: list[ast.stmt]) -> bool:
        scope = self.context.scope
        if statement is block[-1] or not isinstance(statement, ast.Assign) or name in scope.shared:
            return False
        # A later step that keeps the variable's old value must find it unchanged.
        if sum(_target(each) == name for each in (*self.choice.taken, *self.choice.otherwise)) > 1:
            return False
        return all(
            scope.definition(read) is statement.value and scope.statement_of(read) in block
            for read in scope.reads_of(name, statement)
        ) and not any(
            # The other side must not see it either.
            scope.statement_of(read) not in block
            for read in scope.reads_since(name, self.choice.statement, self.choice.statement)
        )

    def _temporary(self, statement: ast.stmt, when: bool) -> Line:
        value = statement.value if isinstance(statement, ast.Assign) else refuse()
        return Line(f"{_target(statement)} = {self.selector.guarded(value, when).text}", statement)


def _target(statement: ast.stmt) -> str:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AugAssign(target=ast.Name(id=name)):
            return name
    refuse()
