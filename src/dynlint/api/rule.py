"""A rule, and what it reports."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar, get_args

from dynlint.api import draft
from dynlint.core.fixes import Fix
from dynlint.core.rule_info import RuleInfo
from dynlint.core.targets import Release
from dynlint.infer.domain.events import Call, Event
from dynlint.infer.domain.values import Value
from dynlint.rewrite.recipes import Recipe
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
    follows: str = ""
    """The consequence, where the effect's usual words would say too little."""


class LogAdvice(NamedTuple):
    """What `dynlint triage` says of a rule when it has only the log."""

    cause: str
    rewrite: str
    line: str
    """A pattern for a logged line that holds the construct. It is asked only when a signature
    names the rule in `by_line`, so it need only tell that signature's candidates apart."""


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
        self.rewrites: list[Recipe | Callable[[Any], Fix]] = []
        self.log_advice: LogAdvice | None = None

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

    def offers(self, *recipes: Recipe) -> None:
        """Try these modules of rewrite/recipes/ on each finding, best first."""
        if unknown := [each for each in recipes if each not in get_args(Recipe)]:
            raise ValueError(f"{self.info.name} offers {unknown[0]!r}, which is no recipe")
        self.rewrites += recipes

    def rewrite(self, function: draft.Rewrite) -> draft.Rewrite:
        """Try a rewrite of the rule's own. It returns its message, or None to offer nothing."""
        self.rewrites.append(partial(draft.build, function))
        return function

    def in_logs(self, cause: str, rewrite: str, line: str = "") -> None:
        self.log_advice = LogAdvice(cause, rewrite, line)

    def fix_for(self, events: Sequence[Event], releases: tuple[Release, ...]) -> Fix | None:
        """`events` are one place as each of its calls saw it."""
        if not self.rewrites:
            return None
        from dynlint.rewrite.building import first_fix

        return first_fix(self.rewrites, events, releases)
