"""Whether each model class and each compile site compiles as one graph."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable

from dynlint.api.rule import Problem
from dynlint.core.findings import Effect
from dynlint.core.locations import Location
from dynlint.core.readiness import Blocker, Caveat, Gap, Readiness
from dynlint.core.targets import Release
from dynlint.infer.domain.conditions import (
    APART,
    HOOKED,
    OTHER_OPTIONS,
    TRAINING,
    UNLESS,
    Condition,
    Conditions,
    switched_off,
)
from dynlint.infer.domain.events import Event, GapEvent
from dynlint.infer.domain.quoting import quote
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import Traced
from dynlint.infer.domain.values import Class
from dynlint.infer.domain.whole_run import Recompile
from dynlint.judge import gaps
from dynlint.judge.problems import Problems, RuleMatch, conditions_of, is_a_guess
from dynlint.judge.reach import Called, Path
from dynlint.torchdb.verdicts import Situation, Verdict, capability, harms

_MAX_NAMED = 3
_OTHER_SETTINGS = "it is built or called with other than its defaults"


class _VerdictBuilder:
    def __init__(self, model: Readiness) -> None:
        self.model = model
        self.failures: dict[Blocker, list[Conditions]] = {}
        self.possible: dict[Blocker, Conditions] = {}
        """What fails for some user of the class, by the summary run."""
        self.gaps: dict[Hashable, Gap] = {}
        """The first gap of each cause."""
        self.caveats: dict[str, dict[Blocker, None]] = {}


class Verdicts:
    def __init__(self, problems: Problems, newest: Release, place: Callable[[Called], str]) -> None:
        """`place` says in words where a library's function is."""
        self._problems = problems
        self._newest = newest
        self._place = place
        self._builders: dict[Hashable, _VerdictBuilder] = {}

    def builder_for(self, root: Traced) -> _VerdictBuilder | None:
        if self._newest not in root.releases or root.speculative:
            return None
        name = root.name.removesuffix(".forward")
        if root.site:
            location = root.site.module.source.locate(root.site.node)
            model = Readiness(name or quote(root.site.node), location, (), "site")
            return self._builders.setdefault((location, model.name), _VerdictBuilder(model))
        if root.model is None:
            return None
        model = Readiness(root.model.name, _heading(root.model), ())
        return self._builders.setdefault(root.model.node, _VerdictBuilder(model))

    def add(self, builder: _VerdictBuilder, root: Traced, called: Called, path: Path) -> None:
        failing: set[ast.AST] = set()
        for match in self._problems.within(called):
            unless = _unless_it_varies(match, root)
            if unless or self.blocks(match, root):
                failing.add(match.event.node)
                blocker = Blocker(match.rule.info.name, match.location, self._place(called))
                conditions = (unless,) if unless else conditions_of(path, match.event)
                if root.site:  # an option that the command line leaves alone has its default
                    conditions = tuple(
                        c for c in conditions if c.is_off or not c.switch.startswith("--")
                    )
                if root.is_concrete or root.site:
                    builder.failures.setdefault(blocker, []).append(conditions)
                elif not self._place(called):
                    builder.possible.setdefault(blocker, conditions)
        for gap in called.events.values():
            if (
                type(gap) is GapEvent
                and not _holds_any(gap.node, failing)
                and self.may_hide_a_break(gap, root)
            ):
                off = [c for c in switched_off(conditions_of(path, gap)) if c.switch != TRAINING]
                if off and not self._place(called):
                    builder.caveats.setdefault(_in_words(tuple(off)), {})
                elif not off and (root.is_concrete or root.site):
                    builder.gaps.setdefault(gaps.cause_of(gap), gaps.describe(gap))

    def blocks(self, match: RuleMatch, root: Traced) -> bool:
        situation = self._situation(match.event, root, match.problem)
        return any(
            hits_recompile_limit(match, effect, root) or is_fatal(effect, situation)
            for effect in self._effects(match.verdict, situation)
            if not (effect == "dynamic-shape" and is_a_guess(match, root))
        )

    def breaks(self, match: RuleMatch, root: Traced) -> bool:
        situation = self._situation(match.event, root, match.problem)
        return "break" in self._effects(match.verdict, situation)

    def _situation(self, event: Event, root: Traced, problem: Problem | None = None) -> Situation:
        situation = self._problems.situation(event, root, problem)
        is_a_class = situation.mode == "compile" and not root.site
        return situation._replace(mode="fullgraph") if is_a_class else situation

    def _effects(self, verdict: Verdict, situation: Situation) -> list[Effect]:
        return [each.effect for each in harms(verdict, situation) if self._newest in each.releases]

    def may_hide_a_break(self, gap: GapEvent, root: Traced) -> bool:
        if (
            gap.cause.why == Why.UNLISTED and gap.use == "call"
        ):  # a rule may know what no table does
            return all(
                match.event.node is not gap.node for match in self._problems.within(gap.frame)
            )
        if gap.use != "index":
            return True
        situation = self._situation(gap, root)
        effects = self._effects(capability("data-dependent-shape"), situation)
        return any(is_fatal(effect, situation) for effect in effects)

    def models(self) -> tuple[Readiness, ...]:
        return tuple(map(_conclude, self._builders.values()))


def _holds_any(node: ast.AST, failing: set[ast.AST]) -> bool:
    """The trace ends at a blocker, before a call that takes its result is made."""
    parts = ast.walk(node) if failing and isinstance(node, ast.Call) else [node]
    return not failing.isdisjoint(parts)


def hits_recompile_limit(match: RuleMatch, effect: str, root: Traced) -> bool:
    """Under `fullgraph=True`, the limit on recompiles is an exception."""
    if effect != "recompile" or root.request.mode != "fullgraph":
        return False
    if type(match.event) is Recompile:
        return match.event.is_certain
    return not match.verdict.bounded and (root.calls is None or root.calls.may_reach_limit)


def _unless_it_varies(match: RuleMatch, root: Traced) -> Condition | None:
    """The condition under which a value that may vary would take the code to the limit."""
    event = match.event
    if type(event) is not Recompile or event.is_certain or event.cause == "fresh":
        return None
    clause = f"{UNLESS}{event.subject} takes more than {event.limit} values"
    return Condition(event.node, True, clause) if root.request.mode == "fullgraph" else None


def is_fatal(effect: str, situation: Situation) -> bool:
    return effect == "break" or (effect == "dynamic-shape" and situation.dynamic)


def _conclude(builder: _VerdictBuilder) -> Readiness:
    blockers = [b for b, ways in builder.failures.items() if not all(ways)]
    ways = [(b, way) for b, each in builder.failures.items() for way in each]
    if not blockers and (cornered := _on_both_sides(ways)):
        blockers = cornered
    optional = {b: min(each, key=len) for b, each in builder.failures.items() if b not in blockers}
    placed = {blocker.location for blocker in builder.failures}
    optional |= {b: way for b, way in builder.possible.items() if b.location not in placed}
    for blocker, conditions in optional.items():
        builder.caveats.setdefault(_in_words(conditions), {})[blocker] = None
    caveats = [Caveat(text, tuple(sorted(held))) for text, held in sorted(builder.caveats.items())]
    by_line = {
        (gap.reason, gap.location[:2], gap.location.start.row): gap for gap in builder.gaps.values()
    }
    return builder.model._replace(
        blockers=tuple(sorted(blockers)), conditions=tuple(caveats), gaps=tuple(by_line.values())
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
    specific = tuple(each for each in conditions if each.switch != OTHER_OPTIONS)
    telling = switched_off(specific) or conditions
    said = list(dict.fromkeys(map(_clause, telling)))
    return " and ".join(said[:_MAX_NAMED]) or _OTHER_SETTINGS


def _clause(condition: Condition) -> str:
    test, holds, switch, _ = condition
    if switch == TRAINING:
        return "training" if holds else "not training"
    if switch == HOOKED:
        return f"`{quote(test)}` has run"
    if switch in (APART, OTHER_OPTIONS):
        return switch
    if switch.startswith(UNLESS):
        return switch.removeprefix(UNLESS)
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
