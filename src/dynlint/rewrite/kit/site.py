"""The place of one finding, and the rewrite that is being put together there."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from typing import NoReturn

from dynlint.core.fixes import Edit, Fix, Grade
from dynlint.core.targets import Release, release_name
from dynlint.infer.domain.events import Event
from dynlint.infer.domain.values import Const, Scalar, Tensor, Trait, Value
from dynlint.infer.usage import tensor_uses
from dynlint.rewrite.kit import imports
from dynlint.rewrite.kit.code import ATOM, BARE_TUPLE, Code, level_of, level_wanted
from dynlint.rewrite.kit.scope import scope_of
from dynlint.rewrite.kit.tokens import comments_in, is_enclosed, stands_alone


class Refused(Exception):
    """The code is not of a shape that a builder can vouch for."""


def refuse() -> NoReturn:
    raise Refused


def require(condition: object) -> None:
    if not condition:
        raise Refused


class Site:
    """A rewrite is safe until its builder calls `assume`, `changes` or `doubt`."""

    def __init__(self, event: Event, releases: tuple[Release, ...]) -> None:
        self.function = event.frame.function or refuse()
        self.event = event
        self.node = event.node
        self.releases = releases
        self.module = event.frame.module
        self.source = self.module.source
        self.scope = scope_of(self.module, self.function.node)
        require(self.node in self.scope.parents)
        self._grade: Grade = "safe"
        self._conditions: dict[str, None] = {}
        self._imports: dict[Edit, None] = {}

    def parent(self, node: ast.AST) -> ast.AST:
        return self.scope.parents.get(node) or refuse()

    def statement(self, node: ast.AST | None = None) -> ast.stmt:
        return self.scope.statement_of(node or self.node) or refuse()

    def value(self, node: ast.AST) -> Value:
        return self.event.value_of(node)

    def tensor(self, node: ast.AST) -> Tensor | None:
        """Its value, if that is a dense torch tensor on every path."""
        value = self.value(node)
        is_dense = isinstance(value, Tensor) and not value.traits & (Trait.NUMPY | Trait.SPARSE)
        return value if is_dense and isinstance(value, Tensor) else None

    def shows_tensor(self, node: ast.AST) -> bool:
        """Whether the function itself shows a tensor there, and not just what its callers pass."""
        if not (isinstance(node, ast.Call | ast.Attribute | ast.Name) and self.tensor(node)):
            return False
        parameter = self.scope.parameter(node.id) if isinstance(node, ast.Name) else None
        if parameter is None:
            return True
        if parameter.annotation:
            return self.meaning(parameter.annotation).startswith("torch.")
        return parameter.arg in tensor_uses(self.module, self.function.node)

    def number_type(self, node: ast.AST) -> str:
        """Whether it is a Python "bool", "int" or "float"; "" if it may be something else."""
        value = self.value(node)
        kind = type(value.value).__name__ if isinstance(value, Const) else ""
        kind = value.type if isinstance(value, Scalar) else kind
        return kind if kind in ("bool", "int", "float") else ""

    def meaning(self, node: ast.AST) -> str:
        """The dotted name of the import or builtin that an expression spells, or ""."""
        if isinstance(node, ast.Attribute):
            owner = self.meaning(node.value)
            return owner and f"{owner}.{node.attr}"
        if not isinstance(node, ast.Name):
            return ""
        if local := self.scope.bindings.get(node.id):
            meanings = {imports.imported_as(self.parent(each), node.id) for each in local}
            return meanings.pop() if len(meanings) == 1 else ""
        return "" if self.is_captured(node.id) else imports.global_meaning(self.module, node.id)

    def callee(self, node: ast.AST) -> str:
        return self.meaning(node.func) if isinstance(node, ast.Call) else ""

    def is_captured(self, name: str) -> bool:
        """Whether an enclosing function binds it."""
        frame = self.function.closure
        while frame and frame.function:
            if name in scope_of(frame.module, frame.function.node).bindings:
                return True
            frame = frame.function.closure
        return False

    def code(self, node: ast.AST, swaps: Mapping[ast.AST, Code] | None = None) -> Code:
        """An expression as its author wrote it, but for the parts in `swaps`."""
        if swaps and node in swaps:
            return swaps[node]
        text = self._swapped(node, swaps) if swaps else self.source.segment(node)
        if "\n" in text and not stands_alone(text):
            return Code(f"({text})")
        is_atom = isinstance(node, ast.Tuple) and is_enclosed(text)
        return Code(text, ATOM if is_atom else level_of(node))

    def quote(self, node: ast.AST) -> str:
        return f"`{self.event.code(node)}`"

    def spell(self, name: str) -> str:
        """A dotted name under the file's own alias for its package, imported if need be."""
        package, _, rest = name.partition(".")
        for alias in imports.aliases_of(self.module, package):
            if alias not in self.scope.bindings and not self.is_captured(alias):
                return f"{alias}.{rest}"
        require(package not in self.module.bindings and package not in self.scope.bindings)
        require(not self.is_captured(package))
        self._imports[imports.new_import(self.module, package) or refuse()] = None
        return name

    def unused_name(self, stem: str, text: str) -> str:
        """A name that appears nowhere in `text`."""
        name, count = stem, 1
        while re.search(rf"\b{re.escape(name)}\b", text):
            count += 1
            name = f"{stem}_{count}"
        return name

    def assume(self, condition: str) -> None:
        self.changes(f"assumes {condition}")

    def changes(self, consequence: str) -> None:
        self._conditions[consequence] = None
        self._grade = "unsafe" if self._grade == "safe" else self._grade

    def doubt(self, condition: str) -> None:
        """The rewrite is shown, but never applied."""
        self.assume(condition)
        self._grade = "suggestion"

    def needs(self, release: Release) -> None:
        """It uses an API that came with `release`."""
        require(self.releases[-1] >= release)
        if self.releases[0] < release:
            self.assume(f"torch is {release_name(release)} or newer")

    def replace(self, node: ast.AST, code: Code) -> Edit:
        # Before Python 3.12, positions in an f-string are unreliable and its quotes are taken.
        require(not any(isinstance(each, ast.JoinedStr) for each in self.scope.ancestors(node)))
        old = self.source.segment(node)
        require(all(comment in code.text for comment in comments_in(old)))
        return Edit(self.source.locate(node), self._fitted(node, code))

    def fix(self, message: str, *edits: Edit) -> Fix:
        return Fix(self._grade, message, (*self._imports, *edits), "; ".join(self._conditions))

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

    def _swapped(self, node: ast.AST, swaps: Mapping[ast.AST, Code]) -> str:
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
