"""Turns what the rules make of events into findings, for each root's mode and releases."""

from __future__ import annotations

import ast
from collections.abc import Hashable

from dynlint.api.rule import Rule
from dynlint.core.findings import MAX_EXPRESSION, Analysis, Entry, Finding, Handoff, Note
from dynlint.core.fixes import Fix
from dynlint.core.locations import Location
from dynlint.core.options import AnalysisOptions
from dynlint.core.targets import describe_releases
from dynlint.infer.domain.conditions import HOOKED, TRAINING, switched_off
from dynlint.infer.domain.events import Dispatch, Doubt, Event
from dynlint.infer.domain.pins import Pin
from dynlint.infer.domain.quoting import unparsed
from dynlint.infer.domain.roots import Site, Traced
from dynlint.judge import evidence, gaps
from dynlint.judge.problems import Problems, Seen, Sighting, conditions_of, harms_of, is_a_guess
from dynlint.judge.reach import Called, Path, Reach
from dynlint.judge.verdicts import Verdicts, is_storm
from dynlint.semantic.resolve import Resolver
from dynlint.torchdb.verdicts import Harm, harms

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
        self._handoffs: dict[Entry, Handoff] = {}
        self._shown: dict[Hashable, list[Sighting]] = {}
        self._hidden: dict[Hashable, list[Sighting]] = {}
        self._excused: dict[Hashable, list[Sighting]] = {}
        """What would break, but for the flags that a site's program sets."""
        self._in_general: dict[Hashable, list[Event]] = {}
        self._missing: set[str] = set()

    def analysis(self, roots: list[Traced]) -> Analysis:
        roots = [root for root in roots if not (root.site and self._is_library(root.site))]
        followed = {root.site for root in roots if root.exact and root.site and root.entry.edges}
        lost = {root.site for root in roots if root.exact} - followed
        known = {root.site for root in roots if not root.exact}
        for root in roots:
            # The general run of a site serves for rewrites, and where the exact one was lost.
            if not (root.exact and root.site in lost and root.site in known and root.site):
                self._add(root, is_told=root.exact or not root.site or root.site not in followed)
        findings = [self._finding(key, sightings) for key, sightings in self._shown.items()]
        hidden = [self._outline(s[0]) for key, s in self._hidden.items() if key not in self._shown]
        hidden += [self._outline(s[0])._replace(sites=_sites(s)) for s in self._excused.values()]
        models = self._verdicts.models()
        return Analysis(
            tuple(findings),
            tuple(hidden),
            tuple(each for each in models if self._options.verdicts or each.kind == "site"),
            tuple(self._problems.errors),
            tuple(self._handoffs.values()),
            bool(roots),
            tuple(sorted({each.location for each in models if each.kind == "site"})),
            tuple(sorted(self._missing)),
        )

    def _add(self, root: Traced, is_told: bool) -> None:
        is_judged = is_told and (root.site or self._options.verdicts)
        tally = self._verdicts.tally_for(root) if is_judged else None
        if tally and root.site and not root.exact:
            tally.gaps[gaps.unfollowed(tally.model.location)] = None
        for called, path in self._reach.paths_from(root.entry):
            if tally:
                self._verdicts.add(tally, root, called, path)
            is_for_a_verdict = root.exact and not root.site and not self._options.varying_axes
            if not is_for_a_verdict:
                self._note_the_rest(called, path, root)
            for seen in self._problems.within(called):
                if is_for_a_verdict and not self._is_unreported_blocker(seen, path, root):
                    continue
                if not root.speculative or seen.rule.info.name == _HARMS_ANY_COMPILE:
                    self._record(seen, root, path, is_told)

    def _is_unreported_blocker(self, seen: Seen, path: Path, root: Traced) -> bool:
        """What blocks a class with its defaults is a finding, even if no general run saw it."""
        return (
            not conditions_of(path, seen.event) and self._key(seen, root, path) not in self._shown
        )

    def _key(self, seen: Seen, root: Traced, path: Path) -> Hashable:
        is_foreign = self._is_foreign(seen.event.frame)
        location = self._door(root, path)[1] if is_foreign else seen.location
        return (location.path, location.cell, location.start, seen.rule)

    def _note_the_rest(self, called: Called, path: Path, root: Traced) -> None:
        for event in called.events.values():
            if type(event) is Doubt and not self._is_foreign(called):
                self._missing.update(filter(None, [gaps.package_of(event)]))
            elif type(event) is Dispatch and not self._is_foreign(called):
                entries = [Entry(f.module.path, f.name, root.request) for f in event.functions]
                if new := [entry for entry in entries if entry not in self._handoffs]:
                    way = evidence.trace(path, event, called.module.source.locate(event.node))
                    self._handoffs.update({entry: Handoff(entry, way) for entry in new})

    def _record(self, seen: Seen, root: Traced, path: Path, is_told: bool) -> None:
        is_foreign = self._is_foreign(seen.event.frame)
        if is_foreign and self._is_optional_within(path, seen.event):
            return
        key = self._key(seen, root, path)
        situation = self._problems.situation(seen.event, root)
        is_general = not root.exact or type(seen.event) is Pin
        if is_general and not is_foreign and harms(seen.verdict, situation):
            self._in_general.setdefault(key, []).append(seen.event)
        found = harms_of(seen, root, path, situation)
        for effect, releases in found if is_told else ():
            if affected := releases & root.releases:
                harm = Harm(effect, affected.intersection(self._options.releases))
                kept = self._shown if harm.releases else self._hidden
                kept.setdefault(key, []).append(Sighting(seen, harm, root, path))
        if root.site and root.flags and is_told and not self._touches_target(found):
            usual = harms(seen.verdict, situation._replace(flags=frozenset(), mode="compile"))
            if self._touches_target(usual):
                self._excused.setdefault(key, []).append(Sighting(seen, usual[0], root, path))

    def _touches_target(self, found: tuple[Harm, ...]) -> bool:
        return any(self._options.releases[-1] in harm.releases for harm in found)

    def _is_optional_within(self, path: Path, event: Event) -> bool:
        """Whether it hangs on an option of a library's that nobody was seen to set."""
        inside = [place for place, edge in enumerate(path) if self._is_foreign(edge.callee)]
        within = conditions_of(path[inside[0] + 1 :] if inside else (), event)
        entering = path[inside[0]].conditions if inside else ()
        return any(condition.switch != TRAINING for condition in within) or any(
            condition.switch == HOOKED for condition in entering
        )

    def _door(self, root: Traced, path: Path) -> tuple[ast.AST, Location, str]:
        """The user's last call on the way into a library, its place, and its function."""
        callers = [root.entry, *(edge.callee for edge in path)]
        place = max(n for n in range(len(path)) if n == 0 or not self._is_foreign(callers[n]))
        node, module = path[place].node, callers[place].module
        if place == 0 and not root.site and root.model:  # it inherits its `forward`
            node = root.model.node.bases[0]
        return node, module.source.locate(node), callers[place].name

    def _is_library(self, site: Site) -> bool:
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
            or any(type(event) in (Dispatch, Doubt) for event in called.events.values())
        )

    def _is_error(self, sighting: Sighting) -> bool:
        request, harm = sighting.root.request, sighting.harm
        if self._options.releases[-1] not in harm.releases or _is_aside(sighting):
            return False
        if is_storm(sighting.seen.verdict, harm.effect, sighting.root):
            return True
        if harm.effect == "break":
            return request.mode != "compile" or not sighting.seen.verdict.deliberate
        return harm.effect == "dynamic-shape" and request.dynamic

    def _rank(self, sighting: Sighting) -> tuple[object, ...]:
        """The sighting that is told is the worst, then the one that costs most."""
        path, harm = sighting.path, sighting.harm
        return (
            not self._is_error(sighting),
            self._options.releases[-1] not in harm.releases,
            harm.effect != "break",
            sighting.root.request.mode == "compile",
            sighting.root.speculative,
            any(switched_off(edge.conditions) for edge in path),
            not sighting.root.site,
            not any(edge.in_loop for edge in path),
            len(path),
        )

    def _finding(self, key: Hashable, sightings: list[Sighting]) -> Finding:
        told = min(sightings, key=self._rank)
        (rule, event, problem, _, location), effect = told.seen, told.harm.effect
        releases = {release for sighting in sightings for release in sighting.harm.releases}
        # A root that only passes by, with the sizes and options that it has, isn't blamed.
        blamed = [each for each in sightings if _is_aside(told) or not _is_aside(each)]
        certain = [sighting for sighting in blamed if not sighting.root.speculative]
        cost, notes = evidence.cost(told.path, event, effect, told.root.exact)
        if problem.because:
            notes = [*evidence.why(*problem.because, event), *notes]
        return self._outline(told)._replace(
            severity="error" if self._is_error(told) else "warning",
            releases=tuple(sorted(releases)),
            fix=self._fix(rule, self._in_general.get(key, [])),
            evidence=(*notes, *_older_harm(told, sightings)),
            trace=evidence.trace(told.path, event, location),
            roots=tuple(sorted({sighting.root.name for sighting in certain or blamed})),
            cost=cost,
            sites=_sites(sightings),
        )

    def _fix(self, rule: Rule, events: list[Event]) -> Fix | None:
        """Only a general run's events will do, as a rewrite must hold for every caller.

        What it has to doubt, and a pin's run saw to be so, is an assumption like any other.
        """
        if not self._options.rewrites:
            return None
        unique, releases = list(dict.fromkeys(events)), self._options.releases
        pins = [each for each in unique if type(each) is Pin]
        general = [each for each in unique if type(each) is not Pin]
        try:
            fix = rule.fix_for(general or pins, releases) if unique else None
            if fix and fix.grade == "suggestion" and general and pins:
                seen = rule.fix_for(pins, releases)
                if seen and seen.edits == fix.edits and seen.grade != "suggestion":
                    return fix._replace(grade="unsafe")
            return fix
        except Exception as error:
            self._problems.note_error(rule, events[0], error)
            return None

    def _outline(self, sighting: Sighting) -> Finding:
        rule, event, problem, _, location = sighting.seen
        node, scope = problem.node or event.node, event.frame.name
        message, suggestion = problem.message, problem.suggestion
        if place := self._place_of(event.frame):
            node, location, scope = self._door(sighting.root, sighting.path)
            message = f"{place}, {message}"
            suggestion = f"do this outside the compiled code, or replace it; there, {suggestion}"
        effect = sighting.harm.effect
        follows = problem.follows or evidence.consequence(effect, sighting.root.request.mode)
        if is_storm(sighting.seen.verdict, effect, sighting.root):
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


def _is_aside(sighting: Sighting) -> bool:
    """Where the axes are known, only what the traced call itself meets is an error."""
    seen, harm, root, path = sighting
    if not root.sized:
        return False
    if harm.effect == "dynamic-shape" and is_a_guess(seen, root):
        return True
    is_export = root.request.mode == "export"
    return is_export and (not root.exact or bool(switched_off(conditions_of(path, seen.event))))


def _sites(sightings: list[Sighting]) -> tuple[Location, ...]:
    sites = {each.root.site for each in sightings if each.root.site}
    return tuple(sorted({site.module.source.locate(site.node) for site in sites}))


def _older_harm(told: Sighting, sightings: list[Sighting]) -> list[Note]:
    """Where releases differ in what goes wrong, the finding's effect is the newest one's."""
    breaks = {r for each in sightings if each.harm.effect == "break" for r in each.harm.releases}
    if told.harm.effect == "break" or not breaks:
        return []
    return [Note(f"on torch {describe_releases(breaks)} it is a break")]


def _normal_form(node: ast.AST) -> str:
    text = unparsed(node)
    return (text.partition("\n")[0] if isinstance(node, ast.stmt) else text)[:MAX_EXPRESSION]
