"""A rule, and what it reports."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from dynlint.core.rule_info import RuleInfo
from dynlint.infer.events import Call, Event
from dynlint.infer.values import Value
from dynlint.torchdb.verdicts import Verdict


class Problem(NamedTuple):
    """Something that needs a capability, which the target's releases may lack."""

    message: str
    """What the code does. The consequence is added to it."""
    needs: str | Verdict
    """A name in capabilities.toml, or a verdict of the rule's own."""
    suggestion: str
    node: ast.AST | None = None
    """Where to report it, if not at the event's node."""
    because: tuple[ast.AST, Value] | None = None
    """The expression whose value is the evidence."""


E = TypeVar("E", bound=Event)
Check = Callable[[E], Problem | None]
ListedCheck = Callable[[Call, Verdict], Problem | None]


class Rule:
    def __init__(self, code: str, name: str, page: str | None, bad: str = "", good: str = ""):
        """`page` is the module's docstring: a summary line, then the explanation."""
        summary, _, explanation = (page or name).strip().partition("\n")
        self.info = RuleInfo(code, name, summary, explanation.strip(), bad.strip(), good.strip())
        self.checks: list[tuple[type[Event], Check[Any]]] = []
        self.call_checks: list[tuple[Callable[[str], bool], Check[Call]]] = []
        self.listed_check: ListedCheck | None = None

    def on(self, kind: type[E]) -> Callable[[Check[E]], Check[E]]:
        def register(check: Check[E]) -> Check[E]:
            self.checks.append((kind, check))
            return check

        return register

    def on_call(
        self, *names: str, where: Callable[[str], bool] | None = None
    ) -> Callable[[Check[Call]], Check[Call]]:
        """Hear of calls by qualified name, by prefix ("scipy.*"), or by a test of the name."""
        prefixes = tuple(name[:-1] for name in names if name.endswith("*"))

        def register(check: Check[Call]) -> Check[Call]:
            self.call_checks.append(
                (where or (lambda n: n in names or n.startswith(prefixes)), check)
            )
            return check

        return register

    def on_listed(self, check: ListedCheck) -> ListedCheck:
        """Hear of the calls that calls.toml lists under this rule's name."""
        self.listed_check = check
        return check
