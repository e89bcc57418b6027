"""A branch on a tensor whose sides only compute like-shaped values becomes a selection."""

from __future__ import annotations

import ast
from itertools import takewhile

from dynlint.core.fixes import Fix
from dynlint.rewrite.kit import statements
from dynlint.rewrite.kit.choices import Choice, as_lines, choice_of, header_for
from dynlint.rewrite.kit.code import TERNARY, Code, call, ternary
from dynlint.rewrite.kit.guards import is_compiling
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.site import Site
from dynlint.rewrite.kit.statements import Line
from dynlint.rewrite.proof.aliasing import is_changed_later, is_new, is_private
from dynlint.rewrite.proof.calls import user_of
from dynlint.rewrite.proof.kinds import is_number
from dynlint.rewrite.proof.numbers import feeds_tensors
from dynlint.rewrite.proof.risks import is_pure
from dynlint.rewrite.proof.shapes import held_by, roots
from dynlint.rewrite.recipes.branches.predicates import Predicate, enclosing_test, predicate, split
from dynlint.rewrite.recipes.branches.selection import Selector, Side
from dynlint.rewrite.recipes.reports.guard import only_reports
from dynlint.source.syntax.nodes import walk

_MESSAGE = "choose inside the graph"


def build(site: Site) -> Fix:
    construct = enclosing_test(site)
    plain, terms = split(site, construct.test)
    require(not any(isinstance(node, ast.NamedExpr) for node in walk(construct.test)))
    test = predicate(site, terms)
    if isinstance(construct, ast.IfExp):
        return _of_ternary(site, construct, plain, test)
    choice, reports = _without_reports(site, choice_of(site, construct))
    region: list[ast.AST] = [*choice.taken, *choice.otherwise]
    selector = Selector(site, construct.test, test, region)
    lines = _Statements(selector, choice).lines()
    if selector.uses > 1 or len(lines) > 1:
        name = site.new_local("chosen")
        selector = Selector(site, construct.test, test._replace(code=Code(name)), region)
        lines = [Line(f"{name} = {test.code.text}"), *_Statements(selector, choice).lines()]
    lines = statements.under(header_for(site, choice, plain.text if plain else ""), lines)
    if plain and choice.otherwise:
        rest = as_lines(site, choice.otherwise)
        lines += statements.under("" if choice.follows else "else:", rest)
    edit = statements.rewrite(site, choice.statement, choice.last, [*reports, *lines])
    return site.fix(_MESSAGE, edit)


def _without_reports(site: Site, choice: Choice) -> tuple[Choice, list[Line]]:
    """A warning that opens the branch keeps a test of its own, for eager runs."""
    reports = list(takewhile(lambda each: only_reports(site, each), choice.taken))
    if not reports:
        return choice, []
    test = choice.statement.test
    require(len(reports) < len(choice.taken) and is_pure(site, test))
    require(not statements.is_elif(site, choice.statement))
    site.changes("this no longer prints or logs when compiled")
    header = f"if {is_compiling(site).negated().op('and', site.code(test)).text}:"
    lines = statements.under(header, as_lines(site, reports))
    return choice._replace(taken=choice.taken[len(reports) :]), lines


def _of_ternary(site: Site, node: ast.IfExp, plain: Code | None, test: Predicate) -> Fix:
    selector = Selector(site, node.test, test, [node.body, node.orelse])
    match site.scope.statement_of(node):
        case ast.Assign(targets=[ast.Name(id=target)]) as statement:
            _check_copy(site, target, [Side(node.body), Side(node.orelse)], statement)
        case ast.stmt() as statement if not is_new(site, user_of(site, node)):
            _check_copy(site, "", [Side(node.body), Side(node.orelse)], statement)
    code = _pick(selector, Side(node.body), Side(node.orelse), node)
    require(selector.uses == 1 or is_pure(site, node.test))
    if plain:
        code = ternary(code, plain, site.code(node.orelse))
    return site.fix(_MESSAGE, site.replace(node, code))


def _pick(selector: Selector, taken: Side, otherwise: Side, result: ast.AST) -> Code:
    """`result` is the expression, or the target, that gets the chosen value."""
    site, sides = selector.site, (taken, otherwise)
    if all(isinstance(side.node, ast.Tuple) and not side.name for side in sides):
        first, second = (getattr(side.node, "elts", []) for side in sides)
        require(len(first) == len(second) > 1)
        items = [_item(selector, one, other) for one, other in zip(first, second, strict=True)]
        return call("", *items)
    numbers = [side for side in sides if is_number(site, side.node) and not side.update]
    if not numbers:
        return selector.select(taken, otherwise)
    require(not any(site.number_type(side.node) == "bool" for side in numbers))
    codes = []
    for when, side in zip((True, False), sides, strict=True):
        if side not in numbers:
            # A number stands in for a tensor with no dimensions, as in `total / n if n else 0`.
            tensor = site.tensor(side.node)
            require(tensor and tensor.dtype != "bool" and not side.update)
            require(not roots(site, side.node))
            selector.check_idle(side, numbers[0], when)
        codes.append(Code(side.name) if side.name else selector.guarded(side.node, when))
    condition = "the chosen number, now a tensor, needs no more precision than a tensor's dtype"
    if feeds_tensors(site, result):
        site.assume(condition)
    else:
        site.doubt(f"{condition}, and is not needed as a Python number")
    return selector.where(True, *codes)


def _item(selector: Selector, one: ast.expr, other: ast.expr) -> Code:
    if isinstance(one, ast.Name | ast.Constant) and ast.dump(one) == ast.dump(other):
        return selector.site.code(one)
    return selector.select(Side(one), Side(other))


def _check_copy(site: Site, target: str, sides: list[Side], statement: ast.stmt) -> None:
    """The result used to be one of the sides, and a later write to it would have shown there."""
    for side in sides:
        if not side.name and (is_new(site, side.node) or is_number(site, side.node)):
            continue
        name = side.name or getattr(side.node, "id", "")
        if not (name and name == target and is_private(site, name, statement)):
            held = [ast.Name(side.name) if side.name else side.node, ast.Name(target)]
            require(not any(is_changed_later(site, each, statement) for each in held))


class _Statements:
    """The statements that do the work of both sides of a choice."""

    def __init__(self, selector: Selector, choice: Choice) -> None:
        self.selector = selector
        self.site = selector.site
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
                require(name not in self.site.scope.shared)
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
                ] if made == name and name not in self.site.scope.shared:
                    results.append(value)
                case [*steps, ast.Return(value=ast.expr() as value)]:
                    results.append(value)
                case _:
                    refuse()
            mentioned = {getattr(node, "id", "") for each in other for node in walk(each)}
            for statement in steps:
                require(_target(statement) not in mentioned | self.site.scope.shared)
                lines.append(self._temporary(statement, when))
        code = _pick(self.selector, Side(results[0]), Side(results[1]), results[0])
        return [*lines, Line(f"return {code.text}", self.choice.taken[-1])]

    def _assigned(self, name: str, taken: Side, otherwise: Side, origin: ast.stmt) -> Line:
        _check_copy(self.site, name, [taken, otherwise], self.choice.statement)
        code = _pick(self.selector, taken, otherwise, getattr(origin, "targets", [origin])[0])
        return Line(f"{name} = {code.at(TERNARY)}", origin)

    def _side(self, statement: ast.stmt) -> Side:
        if isinstance(statement, ast.Assign):
            return Side(statement.value)
        assert isinstance(statement, ast.AugAssign)
        # It wrote in place, so nothing else may have been able to see that.
        name = _target(statement)
        require(is_private(self.site, name, statement))
        return self._unchanged(name, statement)._replace(update=statement)

    def _unchanged(self, name: str, statement: ast.stmt) -> Side:
        require(self.site.scope.is_bound(name, self.choice.statement))
        return Side(held_by(self.site, name, statement) or refuse(), name)

    def _is_temporary(self, name: str, statement: ast.stmt, block: list[ast.stmt]) -> bool:
        scope = self.site.scope
        if statement is block[-1] or not isinstance(statement, ast.Assign) or name in scope.shared:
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
