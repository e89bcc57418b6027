"""The place of one finding, and the rewrite that is being put together there.

A recipe reads the function through its `Context`, states what it has to assume, and asks for edits.
The context works out the grade and the printed condition from those statements.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Mapping

from dynlint.core.fixes import Edit, Fix, Grade
from dynlint.core.targets import Release, release_name
from dynlint.rewrite.edits import statements
from dynlint.rewrite.kit import facts, imports
from dynlint.rewrite.kit.body import Body
from dynlint.rewrite.kit.code import (
    BARE_TUPLE,
    COMPARISON,
    Code,
    comments_in,
    level_wanted,
    on_one_line,
    written,
)
from dynlint.rewrite.kit.facts import Event, Value
from dynlint.rewrite.kit.refusal import refuse, require
from dynlint.rewrite.kit.syntax import decorators_of
from dynlint.source.syntax.nodes import walk

Swaps = Mapping[ast.AST, Code]
Plan = dict[ast.AST, Callable[[Callable[[ast.AST], Code]], Code]]
"""How to write some expressions anew, given a way to write their parts."""
_OPPOSITES = {ast.Is: "is not", ast.IsNot: "is", ast.In: "not in", ast.NotIn: "in"}


class Context(Body):
    """A rewrite is safe until its builder calls `assume`, `changes` or `doubt`."""

    def __init__(
        self,
        event: Event,
        releases: tuple[Release, ...],
        value: Callable[[ast.AST], Value] | None = None,
    ) -> None:
        """`value` stands in for what the event's call saw."""
        function = facts.function_of(event) or refuse()
        memo = None if value else facts.memo_of(event)
        super().__init__(facts.module_of(event), function, value or event.value_of, memo)
        self.event = event
        self.node = event.node
        self.releases = releases
        require(self.node in self.scope.parents)
        self._grade: Grade = "safe"
        self._conditions: dict[str, None] = {}
        self._imports: dict[Edit, None] = {}

    @property
    def statement(self) -> ast.stmt:
        return self.statement_of(self.node)

    def events_at(self, node: ast.AST) -> list[Event]:
        if "events" not in self.memo:
            self.memo["events"] = {}
            for event in facts.events_beside(self.event):
                self.memo["events"].setdefault(event.node, []).append(event)
        found: list[Event] = self.memo["events"].get(node, [])
        return found

    def events_in(self, root: ast.AST) -> list[Event]:
        return [event for node in walk(root) for event in self.events_at(node)]

    def code(self, node: ast.AST, swaps: Swaps | None = None) -> Code:
        """An expression as its author wrote it, but for the parts in `swaps`."""
        if swaps and node in swaps:
            return swaps[node]
        return written(self._swapped(node, swaps) if swaps else self.source.segment(node), node)

    def written(self, plan: Plan) -> dict[ast.AST, Code]:
        """The code of each expression of a plan. They may lie inside one another."""
        swaps: dict[ast.AST, Code] = {}
        for node in sorted(plan, key=lambda each: -len([*self.scope.ancestors(each)])):
            swaps[node] = plan[node](lambda part: self.code(part, swaps))
        return swaps

    def outermost(self, nodes: Collection[ast.AST]) -> list[ast.AST]:
        return [n for n in nodes if not any(a in nodes for a in self.scope.ancestors(n))]

    def carry_out(self, plan: Plan) -> list[Edit]:
        swaps = self.written(plan)
        return sorted(self.replace(node, swaps[node]) for node in self.outermost(swaps))

    def quote(self, node: ast.AST) -> str:
        return f"`{self.event.code(node)}`"

    def spell(self, name: str) -> str:
        """A dotted name under the file's own alias for its module, imported if need be."""
        package = name
        while "." in package:
            package = package.rpartition(".")[0]
            for alias in imports.aliases_of(self.module, package):
                if self.is_global(alias):
                    return alias + name.removeprefix(package)
        require(package not in self.module.bindings and self.is_global(package))
        self._imports[statements.new_import(self.module, package)] = None
        return name

    def new_local(self, stem: str) -> str:
        return unused(stem, lambda name: name in self.scope.bindings or name in self.scope.reads)

    def assume(self, condition: str) -> None:
        self.changes(f"assumes {condition}")

    def changes(self, consequence: str) -> None:
        self._conditions[consequence] = None
        self._grade = "unsafe" if self._grade == "safe" else self._grade

    def doubt(self, condition: str) -> None:
        """Makes the rewrite a suggestion, which is shown but never applied."""
        self.assume(condition)
        self._grade = "suggestion"

    def needs(self, release: Release) -> None:
        """Notes that the rewrite uses an API that came with `release`."""
        require(self.releases[-1] >= release)
        if self.releases[0] < release:
            self.assume(f"torch is {release_name(release)} or newer")

    def negation(self, node: ast.expr) -> Code:
        """`not node`, with `is not` and `not in` where Python has them."""
        match node:
            case ast.Compare(
                left, [ast.Is() | ast.IsNot() | ast.In() | ast.NotIn() as op], [right]
            ):
                sides = (self.code(each).at(COMPARISON + 1) for each in (left, right))
                return Code(f" {_OPPOSITES[type(op)]} ".join(sides), COMPARISON)
        return self.code(node).negated()

    def replace(self, node: ast.AST, code: Code) -> Edit:
        # Before Python 3.12, positions in an f-string are unreliable and its quotes are taken.
        require(not any(isinstance(each, ast.JoinedStr) for each in self.scope.ancestors(node)))
        old = self.source.segment(node)
        require(all(comment in code.text for comment in comments_in(old)))
        return Edit(self.source.locate(node), self._fitted(node, on_one_line(code)))

    def fix(self, message: str, *edits: Edit) -> Fix:
        # Only a safe rewrite is sure to be code that TorchScript takes.
        require(self._grade == "safe" or not self._is_scripted())
        return Fix(self._grade, message, (*self._imports, *edits), "; ".join(self._conditions))

    def _is_scripted(self) -> bool:
        around = (*self.enclosing, self.function)
        marks = [mark for each in around for mark in decorators_of(each)]
        marks += [base for each in around if isinstance(each, ast.ClassDef) for base in each.bases]
        prefixes = ("torch.jit.script", "torch.jit.Script", "torch.jit.export")
        return any(self.meaning(mark).startswith(prefixes) for mark in marks)

    def _fitted(self, node: ast.AST, code: Code) -> str:
        assert isinstance(node, ast.expr)
        before = self.source.lines[node.lineno - 1].encode()[: node.col_offset]
        after = self.source.lines[(node.end_lineno or 1) - 1].encode()[node.end_col_offset :]
        wanted = level_wanted(self.parent(node), node)
        if before.endswith(b"(") and after.startswith(b")") and code.level > BARE_TUPLE:
            wanted = BARE_TUPLE
        text = code.at(wanted)
        # As in `return(a)if b else c`, where parentheses stood in for spaces.
        return " " * before[-1:].isalnum() + text + " " * after[:1].isalnum()

    def _swapped(self, node: ast.AST, swaps: Swaps) -> str:
        assert isinstance(node, ast.expr)
        lines = [line.encode() for line in self.source.lines[node.lineno - 1 : node.end_lineno]]

        def offset(row: int | None, column: int | None) -> int:
            return sum(len(line) + 1 for line in lines[: (row or 0) - node.lineno]) + (column or 0)

        data = b"\n".join(lines)[: offset(node.end_lineno, node.end_col_offset)]
        inner = [
            part
            for part in swaps
            if isinstance(part, ast.expr)
            and self.scope.is_inside(part, node)
            and not any(
                a in swaps and self.scope.is_inside(a, node) for a in self.scope.ancestors(part)
            )
        ]
        for part in sorted(inner, key=lambda each: (each.lineno, each.col_offset), reverse=True):
            start = offset(part.lineno, part.col_offset)
            end = offset(part.end_lineno, part.end_col_offset)
            data = data[:start] + self.replace(part, swaps[part]).content.encode() + data[end:]
        return data[node.col_offset :].decode()


def unused(stem: str, is_taken: Callable[[str], bool]) -> str:
    name, count = stem, 1
    while is_taken(name):
        count += 1
        name = f"{stem}_{count}"
    return name
