"""Whether each model class and each compile site compiles as one graph."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable

from dynlint.core.locations import Location
from dynlint.core.readiness import Blocker, Gap, Model, Proviso
from dynlint.core.targets import Release
from dynlint.infer.domain.conditions import (
    APART,
    HOOKED,
    TRAINING,
    Condition,
    Conditions,
    switched_off,
)
from dynlint.infer.domain.events import Doubt, Event
from dynlint.infer.domain.quoting import quote
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import Traced
from dynlint.infer.domain.values import Class
from dynlint.judge import gaps
from dynlint.judge.problems import Problems, conditions_of, is_a_guess
from dynlint.judge.reach import Called, Path
from dynlint.torchdb.verdicts import Situation, Verdict, capability, harms

_MAX_NAMED = 3
_OTHER_SETTINGS = "it is built or called with other than its defaults"


class _Tally:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.failures: dict[Blocker, list[Conditions]] = {}
        self.possible: dict[Blocker, Conditions] = {}
        """What fails for some user of the class, by the general run."""
        self.gaps: dict[Gap, None] = {}
        self.provisos: dict[str, dict[Blocker, None]] = {}


class Verdicts:
    def __init__(self, problems: Problems, newest: Release, place: Callable[[Called], str]) -> None:
        """`place` says in words where a library's function is."""
        self._problems = problems
        self._newest = newest
        self._place = place
        self._tallies: dict[Hashable, _Tally] = {}

    def tally_for(self, root: Traced) -> _Tally | None:
        if self._newest not in root.releases or root.speculative:
            return None
        name = root.name.removesuffix(".forward")
        if root.site:
            location = root.site.module.source.locate(root.site.node)
            model = Model(name or quote(root.site.node), location, (), "site")
            return self._tallies.setdefault((location, model.name), _Tally(model))
        if root.model is None:
            return None
        model = Model(root.model.name, _heading(root.model), ())
        return self._tallies.setdefault(root.model.node, _Tally(model))

    def add(self, tally: _Tally, root: Traced, called: Called, path: Path) -> None:
        failing: set[ast.AST] = set()
        for seen in self._problems.within(called):
            if self._fails(seen.verdict, seen.event, root, is_a_guess(seen, root)):
                failing.add(seen.event.node)
                blocker = Blocker(seen.rule.info.name, seen.location, self._place(called))
                conditions = conditions_of(path, seen.event)
                if root.exact or root.site:
                    tally.failures.setdefault(blocker, []).append(conditions)
                elif not self._place(called):
                    tally.possible.setdefault(blocker, conditions)
        for doubt in called.events.values():
            if (
                type(doubt) is Doubt
                and doubt.node not in failing
                and self._may_hide_a_break(doubt, root)
            ):
                off = [c for c in switched_off(conditions_of(path, doubt)) if c.switch != TRAINING]
                if off and not self._place(called):
                    tally.provisos.setdefault(_in_words(tuple(off)), {})
                elif not off and (root.exact or root.site):
                    tally.gaps[gaps.describe(doubt)] = None

    def _fails(self, verdict: Verdict, event: Event, root: Traced, is_guess: bool = False) -> bool:
        situation: Situation = self._problems.situation(event, root)
        if situation.mode == "compile" and not root.site:
            situation = situation._replace(mode="fullgraph")
        return any(
            is_storm(verdict, harm.effect, root) or is_fatal(harm.effect, situation)
            for harm in harms(verdict, situation)
            if self._newest in harm.releases and not (is_guess and harm.effect == "dynamic-shape")
        )

    def _may_hide_a_break(self, doubt: Doubt, root: Traced) -> bool:
        if (
            doubt.cause.why == Why.UNLISTED and doubt.use == "call"
        ):  # a rule may know what no table does
            return all(
                seen.event.node is not doubt.node for seen in self._problems.within(doubt.frame)
            )
        return doubt.use != "index" or self._fails(capability("data-dependent-shape"), doubt, root)

    def models(self) -> tuple[Model, ...]:
        return tuple(map(_conclude, self._tallies.values()))


def is_storm(verdict: Verdict, effect: str, root: Traced) -> bool:
    """Under `fullgraph=True`, the limit on recompiles is an exception."""
    return effect == "recompile" and root.request.mode == "fullgraph" and not verdict.bounded


def is_fatal(effect: str, situation: Situation) -> bool:
    return effect == "break" or (effect == "dynamic-shape" and situation.dynamic)


def _conclude(tally: _Tally) -> Model:
    blockers = [b for b, ways in tally.failures.items() if not all(ways)]
    ways = [(b, way) for b, each in tally.failures.items() for way in each]
    if not blockers and (cornered := _on_both_sides(ways)):
        blockers = cornered
    optional = {b: min(each, key=len) for b, each in tally.failures.items() if b not in blockers}
    placed = {blocker.location for blocker in tally.failures}
    optional |= {b: way for b, way in tally.possible.items() if b.location not in placed}
    for blocker, conditions in optional.items():
        tally.provisos.setdefault(_in_words(conditions), {})[blocker] = None
    provisos = [Proviso(text, tuple(sorted(held))) for text, held in sorted(tally.provisos.items())]
    by_line = {(gap.reason, gap.location[:2], gap.location.start.row): gap for gap in tally.gaps}
    return tally.model._replace(
        blockers=tuple(sorted(blockers)), conditions=tuple(provisos), gaps=tuple(by_line.values())
    )


def _on_both_sides(ways: list[tuple[Blocker, Conditions]]) -> list[Blocker]:
    """Those that together fail whichever way the undecided tests go."""

    def covers(open_ways: list[tuple[Blocker, Conditions]]) -> list[Blocker]:
        if done := [blocker for blocker, way in open_ways if not way]:
            return done
        for test in dict.fromkeys(way[0].test for _, way in open_ways):
            sides = [
                covers([(b, way[1:]) for b, way in open_ways if way[0][:2] == (test, holds)])
                for holds in (True, False)
            ]
            if all(sides):
                return list(dict.fromkeys(sides[0] + sides[1]))
        return []

    return covers(ways)


def _in_words(conditions: Conditions) -> str:
    """What is off by default says more than what merely isn't known."""
    telling = switched_off(conditions) or conditions
    said = list(dict.fromkeys(map(_clause, telling)))
    return " and ".join(said[:_MAX_NAMED]) or _OTHER_SETTINGS


def _clause(condition: Condition) -> str:
    test, holds, switch, _ = condition
    if switch == TRAINING:
        return "training" if holds else "not training"
    if switch == HOOKED:
        return f"`{quote(test)}` has run"
    if switch == APART:
        return APART
    if switch == "which":
        return f"`{quote(test)}` is one that fails"
    match test:
        case ast.Compare(left, [ast.Is() | ast.IsNot() as op], [ast.Constant(None)]):
            is_given = isinstance(op, ast.IsNot) is holds
            return f"`{switch or quote(left)}` is {'given' if is_given else 'None'}"
        case ast.Compare() if holds:
            said = f"`{quote(test)}`"
        case _:
            said = f"`{quote(test)}` is {'true' if holds else 'false'}"
    return said if switch in said else f"{said} (set by `{switch}`)"


def _heading(cls: Class) -> Location:
    node = cls.node
    end = node.col_offset + len(f"class {node.name}".encode())
    return cls.module.source.location(node.lineno, node.col_offset, node.lineno, end)
