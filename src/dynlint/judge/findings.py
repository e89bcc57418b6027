"""Turns what the rules make of events into findings, for each root's mode and releases."""

from __future__ import annotations

import ast
from collections.abc import Hashable

from dynlint.api.draft import without_partial_cures
from dynlint.api.rule import Rule
from dynlint.core.findings import (
    MAX_EXPRESSION,
    Analysis,
    Finding,
    IndirectCall,
    IndirectCallee,
    Note,
)
from dynlint.core.fixes import Fix
from dynlint.core.locations import Location
from dynlint.core.options import AnalysisOptions
from dynlint.core.targets import describe_releases
from dynlint.infer.domain.conditions import HOOKED, TRAINING, switched_off
from dynlint.infer.domain.events import Dispatch, Event, GapEvent
from dynlint.infer.domain.pins import Pin
from dynlint.infer.domain.quoting import quote, unparsed
from dynlint.infer.domain.roots import CompileSite, Traced
from dynlint.infer.domain.whole_run import RunEvent
from dynlint.judge import evidence, gaps
from dynlint.judge.overviews import Overviews
from dynlint.judge.problems import (
    Occurrence,
    Problems,
    RuleMatch,
    conditions_of,
    harms_of,
    is_a_guess,
)
from dynlint.judge.reach import Called, Path, Reach
from dynlint.judge.verdicts import Verdicts, hits_recompile_limit
from dynlint.semantic.resolve import Resolver
from dynlint.torchdb.verdicts import Impact, harms

# A hook on an unseen module may be a profiler's, so only its removing itself is reported.
_HARMS_ANY_COMPILE = "hook-handle"


class Judge:
    def __init__(self, problems: Problems, options: AnalysisOptions, resolver: Resolver) -> None:
        self._problems = problems
        self._options = options
        self._resolver = resolver
        self._foreign: dict[str, bool] = {}
        self._reach = Reach(self._is_wanted, self._is_foreign)
        self._verdicts = Verdicts(problems, options.releases[-1], self._place_of)
        self._overviews = Overviews(problems, self._verdicts, self._reported_at)
        self._indirect_calls: dict[IndirectCallee, IndirectCall] = {}
        self._shown: dict[Hashable, list[Occurrence]] = {}
        self._hidden: dict[Hashable, list[Occurrence]] = {}
        self._excused: dict[Hashable, list[Occurrence]] = {}
        """What would break, but for a site's mode or the flags that its program sets."""
        self._in_summary: dict[Hashable, list[Event]] = {}
        self._missing: set[str] = set()
        self._of_known_sizes: set[CompileSite | None] = set()
        """Sites whose traces had fixed sizes, so that only a summary run foresees other sizes."""

    def analysis(self, roots: list[Traced]) -> Analysis:
        roots = [root for root in roots if not (root.site and self._is_library(root.site))]
        concrete = [root for root in roots if root.is_concrete and not root.is_late]
        followed = {root.site for root in concrete if root.site and _is_followed(root)}
        self._of_known_sizes = {root.site for root in roots if root.knows_sizes and root.calls}
        self._of_known_sizes -= {root.site for root in roots if root.sized}
        lost = {root.site for root in concrete} - followed
        known = {root.site for root in roots if not root.is_concrete}
        for root in roots:
            # The summary run of a site serves for rewrites, and where the concrete one was lost.
            is_lost = root.is_concrete and root.site in lost and root.site in known and root.site
            if root.is_late or not is_lost:
                self._add(
                    root, is_told=root.is_concrete or not root.site or root.site not in followed
                )
        findings = [self._finding(key, occurrences) for key, occurrences in self._shown.items()]
        findings = without_partial_cures(findings, [s[0].match.event for s in self._shown.values()])
        hidden = [self._outline(s[0]) for key, s in self._hidden.items() if key not in self._shown]
        hidden += [self._outline(s[0])._replace(sites=_sites(s)) for s in self._excused.values()]
        models = [self._overviews.attach(each) for each in self._verdicts.models()]
        return Analysis(
            tuple(findings),
            tuple(hidden),
            tuple(each for each in models if self._options.verdicts or each.kind == "site"),
            tuple(self._problems.errors),
            tuple(self._indirect_calls.values()),
            bool(roots),
            tuple(sorted({each.location for each in models if each.kind == "site"})),
            tuple(sorted(self._missing)),
        )

    def _add(self, root: Traced, is_told: bool) -> None:
        is_judged = is_told and (root.site or self._options.verdicts)
        builder = self._verdicts.builder_for(root) if is_judged else None
        if builder and root.site and not root.is_concrete:
            builder.gaps[root.site] = gaps.unfollowed(builder.model.location)
        ways = list(self._reach.paths_from(root.entry))
        if builder and root.site:
            self._overviews.add(builder.model, root, ways)
        for called, path in ways:
            if builder:
                self._verdicts.add(builder, root, called, path)
            is_for_a_verdict = root.is_concrete and not root.site and not self._options.varying_axes
            if not is_for_a_verdict:
                self._note_the_rest(called, path, root)
            for match in self._problems.within(called):
                if is_for_a_verdict and not self._is_unreported_blocker(match, path, root):
                    continue
                if not root.speculative or match.rule.info.name == _HARMS_ANY_COMPILE:
                    self._record(match, root, path, is_told)

    def _is_unreported_blocker(self, match: RuleMatch, path: Path, root: Traced) -> bool:
        """What blocks a class with its defaults is a finding, even if no summary run saw it."""
        return (
            not conditions_of(path, match.event) and self._key(match, root, path) not in self._shown
        )

    def _key(self, match: RuleMatch, root: Traced, path: Path) -> Hashable:
        location = self._reported_at(match, root, path)
        return (location.path, location.cell, location.start, match.rule)

    def _reported_at(self, match: RuleMatch, root: Traced, path: Path) -> Location:
        is_foreign = self._is_foreign(match.event.frame)
        return self._entry_call(root, path)[1] if is_foreign else match.location

    def _note_the_rest(self, called: Called, path: Path, root: Traced) -> None:
        for event in called.events.values():
            if type(event) is GapEvent and not self._is_foreign(called):
                self._missing.update(filter(None, [gaps.package_of(event)]))
            elif type(event) is Dispatch and not self._is_foreign(called):
                entries = [
                    IndirectCallee(f.module.path, f.name, root.request) for f in event.functions
                ]
                if new := [entry for entry in entries if entry not in self._indirect_calls]:
                    way = evidence.trace(path, event, called.module.source.locate(event.node))
                    self._indirect_calls.update({entry: IndirectCall(entry, way) for entry in new})

    def _record(self, match: RuleMatch, root: Traced, path: Path, is_told: bool) -> None:
        is_foreign = self._is_foreign(match.event.frame)
        if is_foreign and self._is_optional_within(path, match.event):
            return
        key = self._key(match, root, path)
        situation = self._problems.situation(match.event, root, match.problem)
        is_summary = not root.is_concrete or type(match.event) is Pin
        if is_summary and not is_foreign and harms(match.verdict, situation):
            self._in_summary.setdefault(key, []).append(match.event)
        found = harms_of(match, root, path, situation)
        foresees = root.site in self._of_known_sizes and root.request.mode != "export"
        for effect, releases in [
            h for h in found if is_told or (foresees and h.effect == "dynamic-shape")
        ]:
            if affected := releases & root.releases:
                harm = Impact(effect, affected.intersection(self._options.releases))
                kept = self._shown if harm.releases else self._hidden
                kept.setdefault(key, []).append(Occurrence(match, harm, root, path))
        if root.site and is_told and not self._touches_target(found):
            plain = situation._replace(flags=frozenset(), mode="compile", uses_dynamo=True)
            usual = tuple(
                h for h in harms(match.verdict, plain) if root.flags or h.effect == "break"
            )
            if self._touches_target(usual):
                self._excused.setdefault(key, []).append(Occurrence(match, usual[0], root, path))

    def _touches_target(self, found: tuple[Impact, ...]) -> bool:
        return any(self._options.releases[-1] in harm.releases for harm in found)

    def _is_optional_within(self, path: Path, event: Event) -> bool:
        """Whether it hangs on an option of a library's that nobody was seen to set."""
        inside = [place for place, edge in enumerate(path) if self._is_foreign(edge.callee)]
        within = conditions_of(path[inside[0] + 1 :] if inside else (), event)
        entering = path[inside[0]].conditions if inside else ()
        return any(condition.switch != TRAINING for condition in within) or any(
            condition.switch == HOOKED for condition in entering
        )

    def _entry_call(self, root: Traced, path: Path) -> tuple[ast.AST, Location, str]:
        """The user's last call on the way into a library, its place, and its function."""
        callers = [root.entry, *(edge.callee for edge in path)]
        place = max(n for n in range(len(path)) if n == 0 or not self._is_foreign(callers[n]))
        node, module = path[place].node, callers[place].module
        if place == 0 and not root.site and root.model:  # it inherits its `forward`
            node = root.model.node.bases[0]
        return node, module.source.locate(node), callers[place].name

    def _is_library(self, site: CompileSite) -> bool:
        return self._resolver.is_library(site.module.path)

    def _is_foreign(self, called: Called) -> bool:
        path = called.module.path
        if path not in self._foreign:
            self._foreign[path] = self._resolver.is_library(path)
        return self._foreign[path]

    def _place_of(self, called: Called) -> str:
        if not self._is_foreign(called):
            return ""
        package = self._resolver.module_name(called.module.path).partition(".")[0]
        return f"inside {package}'s {called.name}"

    def _is_wanted(self, called: Called) -> bool:
        return bool(called.events) and (
            bool(self._problems.within(called))
            or any(type(event) in (Dispatch, GapEvent) for event in called.events.values())
        )

    def _is_error(self, occurrence: Occurrence) -> bool:
        request, harm = occurrence.root.request, occurrence.harm
        if self._options.releases[-1] not in harm.releases or _is_aside(occurrence):
            return False
        if hits_recompile_limit(occurrence.match, harm.effect, occurrence.root):
            return True
        if harm.effect == "break":
            return request.mode != "compile" or not occurrence.match.verdict.deliberate
        return harm.effect == "dynamic-shape" and request.dynamic

    def _rank(self, occurrence: Occurrence) -> tuple[object, ...]:
        """The occurrence that is told is the worst, then the one that costs most."""
        path, harm = occurrence.path, occurrence.harm
        return (
            not self._is_error(occurrence),
            self._options.releases[-1] not in harm.releases,
            harm.effect != "break",
            occurrence.root.request.mode == "compile",
            occurrence.root.speculative,
            any(switched_off(edge.conditions) for edge in path),
            not occurrence.root.site,
            not any(edge.in_loop for edge in path),
            len(path),
        )

    def _finding(self, key: Hashable, occurrences: list[Occurrence]) -> Finding:
        at_sites = [each for each in occurrences if each.root.site]
        if at_sites and not any(map(self._is_error, at_sites)):  # A compile call overrules a class.
            occurrences = [e for e in occurrences if e.root.site or not self._is_error(e)]
        told = min(occurrences, key=self._rank)
        (rule, event, problem, _, location), effect = told.match, told.harm.effect
        releases = {release for occurrence in occurrences for release in occurrence.harm.releases}
        # A root that only passes by, with the sizes and options that it has, isn't blamed.
        blamed = [each for each in occurrences if _is_aside(told) or not _is_aside(each)]
        certain = [occurrence for occurrence in blamed if not occurrence.root.speculative]
        cost, notes = evidence.cost(told.path, event, effect, told.root.is_concrete)
        if problem.because:
            notes = [*evidence.why(*problem.because, event), *notes]
        if isinstance(event, RunEvent):
            notes = [
                *(Note(text, p.module.source.locate(p.node)) for text, p in event.related),
                *notes,
            ]
        return self._outline(told)._replace(
            severity="error" if self._is_error(told) else "warning",
            releases=tuple(sorted(releases)),
            fix=self._fix(rule, self._in_summary.get(key, [])),
            evidence=(*notes, *_older_harm(told, occurrences)),
            trace=evidence.trace(told.path, event, location),
            roots=tuple(sorted({occurrence.root.name for occurrence in certain or blamed})),
            cost=cost,
            sites=_sites(occurrences),
        )

    def _fix(self, rule: Rule, events: list[Event]) -> Fix | None:
        """Only a summary run's events will do, as a rewrite must hold for every caller.

        What it has to gap, and a pin's run saw to be so, is an assumption like any other.
        """
        if not self._options.rewrites:
            return None
        unique, releases = list(dict.fromkeys(events)), self._options.releases
        pins = [each for each in unique if type(each) is Pin]
        summary = [each for each in unique if type(each) is not Pin]
        try:
            fix = rule.fix_for(summary or pins, releases) if unique else None
            if fix and fix.grade == "suggestion" and summary and pins:
                seen = rule.fix_for(pins, releases)
                if seen and seen.edits == fix.edits and seen.grade != "suggestion":
                    return fix._replace(grade="unsafe")
            return fix
        except Exception as error:
            self._problems.note_error(rule, events[0], error)
            return None

    def _outline(self, occurrence: Occurrence) -> Finding:
        rule, event, problem, _, location = occurrence.match
        node, scope = problem.node or event.node, event.frame.name
        message, suggestion = problem.message, problem.suggestion
        if place := self._place_of(event.frame):
            node, location, scope = self._entry_call(occurrence.root, occurrence.path)
            message = f"{place}, {message}"
            called = quote(node.func if isinstance(node, ast.Call) else node)
            moved = f"call `{called}` outside the compiled code, or replace it"
            if all(self._is_foreign(edge.callee) for edge in occurrence.path):
                moved = "compile only the submodules that trace, as this model is the library's"
            suggestion = f"{moved}\nto mend the library itself, {suggestion}"
        effect = occurrence.harm.effect
        follows = problem.follows or evidence.consequence(effect, occurrence.root.request.mode)
        if hits_recompile_limit(occurrence.match, effect, occurrence.root):
            follows += ", and under fullgraph=True fails at the limit"
        return Finding(
            rule.info.code,
            rule.info.name,
            effect,
            "warning",
            f"{message}, which {follows}",
            location,
            suggestion=suggestion,
            scope=scope,
            expression=_normal_form(node),
        )


def _is_followed(root: Traced) -> bool:
    """A call of nothing but torch's own layers reaches no function of the user's, and no gap."""
    has_gaps = any(type(event) is GapEvent for event in root.entry.events.values())
    return bool(root.entry.edges) or (root.calls is not None and not has_gaps)


def _is_aside(occurrence: Occurrence) -> bool:
    """Where the axes are known, only what the traced call itself meets is an error."""
    match, harm, root, path = occurrence
    if not root.sized:
        return False
    if harm.effect == "dynamic-shape" and is_a_guess(match, root):
        return True
    is_export = root.request.mode == "export"
    return is_export and (
        not root.is_concrete or bool(switched_off(conditions_of(path, match.event)))
    )


def _sites(occurrences: list[Occurrence]) -> tuple[Location, ...]:
    sites = {each.root.site for each in occurrences if each.root.site}
    return tuple(sorted({site.module.source.locate(site.node) for site in sites}))


def _older_harm(told: Occurrence, occurrences: list[Occurrence]) -> list[Note]:
    """Where releases differ in what goes wrong, the finding's effect is the newest one's."""
    breaks = {r for each in occurrences if each.harm.effect == "break" for r in each.harm.releases}
    if told.harm.effect == "break" or not breaks:
        return []
    return [Note(f"on torch {describe_releases(breaks)} it is a break")]


def _normal_form(node: ast.AST) -> str:
    text = unparsed(node)
    return (text.partition("\n")[0] if isinstance(node, ast.stmt) else text)[:MAX_EXPRESSION]
