"""Dynamo's limit on recompiles, and the value to blame when a function reaches it."""

from __future__ import annotations

import ast
from collections import Counter

from dynlint.infer.domain import sizes
from dynlint.infer.domain.pins import SizeGuard
from dynlint.infer.domain.quoting import quote
from dynlint.infer.domain.roots import Root
from dynlint.infer.domain.values import Class, Dict, Function, Instance, Seq, constant
from dynlint.infer.domain.whole_run import Place, Recompile, RecompileCause
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.compiled import late_events, settings
from dynlint.infer.models.torch.compiled.cache.sources import Observed, Source
from dynlint.source.syntax.nodes import walk

_USUAL_LIMIT, _OVERALL_LIMIT = 8, 256
_MAX_NAMED = 3


def limit_for(frame: Frame, root: Root) -> int | None:
    """None if the program sets it to something that isn't known."""
    given = root.compiler.options.recompile_limit if root.compiler else None
    given = given or settings.given_flag(frame, "recompile_limit")
    overall = settings.given_flag(frame, "accumulated_recompile_limit")
    found = [_USUAL_LIMIT if given is None else constant(given), constant(overall, _OVERALL_LIMIT)]
    return min(found) if all(type(each) is int for each in found) else None


class Call:
    """One call of compiled code, for saying what is wrong with it."""

    def __init__(
        self, frame: Frame, root: Root, node: ast.AST, function: Function | None, observed: Observed
    ) -> None:
        self.frame, self.root, self.node = frame, root, node
        self.function = function
        """The function whose graphs Dynamo counts, unless it is one of torch's own."""
        self.observed = observed

    def report_limit(
        self, failures: list[list[Source | SizeGuard]], limit: int, is_new_module: bool
    ) -> None:
        """`failures` holds, for each graph so far, the guards that this call fails."""
        counts: Counter[Source | Place] = Counter()
        guards: dict[Place, SizeGuard] = {}
        for failed in failures:
            guards |= {each.place: each for each in failed if isinstance(each, SizeGuard)}
            counts.update({each if isinstance(each, Source) else each.place: 1 for each in failed})
        ranked = counts.most_common()
        if isinstance(worst := ranked[0][0], Place):
            self.report_pin(guards[worst], limit)
            return
        is_alone = ranked[0][1] == len(failures)
        others = [] if is_alone else [each for each, _ in ranked[1:] if isinstance(each, Source)]
        self.report_source(worst, limit, others, is_new_module)

    def report_pin(self, guard: SizeGuard, limit: int, is_certain: bool = True) -> None:
        axes = sorted(sizes.axes_of(guard.size), key=str)
        by_name = {source.name: source for source in self.observed if source.kind != "axis"}
        source = by_name.get(axes[0].input)
        changed = self._changed_at(source) if source else self.frame.place(self.node)
        subject = str(axes[0])
        if axes[0].place == 0 and source is None:
            subject = f"the length of `{axes[0].input}`"
        related = [(f"{subject} changes in `{quote(changed.node)}`", changed)]
        event = Recompile(guard.place.node, subject, related, "input", limit, is_certain)
        event.pin = guard.pin or "branch"
        self._attach(event, guard.place)

    def report_source(
        self,
        source: Source,
        limit: int,
        others: list[Source],
        is_new_module: bool = False,
        is_certain: bool = True,
    ) -> None:
        subjects = list(dict.fromkeys(self._subject(each) for each in (source, *others)))
        subject = ", with ".join(
            [subjects[0], " and ".join(subjects[1:_MAX_NAMED])][: len(subjects)]
        )
        subject += "," * (len(subjects) > 1)
        read, changed = self._read_at(source), self._changed_at(source)
        is_own = any(each.kind == "target" for each in source.lineage())
        cause: RecompileCause = "block" if is_new_module and is_own else "input"
        if cause == "input" and changed.is_traced:
            cause, where = "state", changed
            related = [(f"the graph is specialised on it in `{quote(read.node)}`", read)]
        else:
            where, related = read, [(f"{subjects[0]} changes in `{quote(changed.node)}`", changed)]
        related = [(text, place) for text, place in related if place.node is not where.node]
        self._attach(Recompile(where.node, subject, related, cause, limit, is_certain), where)

    def report_fresh(self, why: str, limit: int, is_past_limit: bool) -> None:
        assert self.root.site
        where = Place(self.root.site.module, None, self.root.site.node)
        self._attach(Recompile(where.node, why, [], "fresh", limit, is_past_limit), where)

    def _attach(self, event: Recompile, where: Place) -> None:
        late_events.attach(self.frame, self.root, event, where)

    def _subject(self, source: Source) -> str:
        value = self.observed.get(source)
        if source.parent is None:
            return "torch's global state, such as the grad mode"
        if source.kind == "axis":
            return f"axis {source.key} of `{source.name}`"
        if source.kind == "keys":
            return f"the set of keys in `{source.name}`"
        return f"the length of `{source.name}`" if type(value) is Seq else f"`{source.name}`"

    def _read_at(self, source: Source) -> Place:
        for each in source.lineage():
            if each.place and each.place.function:
                return each.place
            function = self.function
            if each.kind == "argument" and function:
                uses = [n for n in walk(function.node) if type(n) is ast.Name and n.id == each.key]
                if uses:
                    first = min(uses, key=lambda n: (n.lineno, n.col_offset))
                    return Place(function.module, function, first, True)
        return self.frame.place(self.node)

    def _changed_at(self, source: Source) -> Place:
        """The last store on the way to the value, or else the code that passes it in."""
        stores = self.frame.state.compilation.stores
        for each in source.lineage():
            value = self.observed.get(each)
            holder = self.observed.get(each.parent) if each.parent else None
            keys: list[tuple[object, str]] = [(value, "")] if type(value) is Seq else []
            if isinstance(holder, (Seq, Dict)):
                keys.append((holder, ""))
            elif each.kind == "attribute":
                keys.append((holder, each.key))
            elif each.kind == "global":
                keys.append(each.key)
            if place := next(filter(None, map(stores.get, keys)), None):
                return place
            if type(holder) is Instance and holder.cls is None and holder.origin:
                return Place(holder.origin[0], None, holder.origin[1])
            if each.kind == "global" and not isinstance(each.key[0], Class):
                return self._binding_of({each.key[1]})
            if each.kind == "argument":
                return self._binding_of(self._names_passed_for(each))
        return self.frame.place(self.node)

    def _names_passed_for(self, source: Source) -> set[str]:
        given = self.observed.get(source)
        call = self.node if type(self.node) is ast.Call else None
        passed = [*call.args, *(each.value for each in call.keywords)] if call else []
        own = [each for each in passed if self.frame.seen.get(each) is given] or passed
        return {n.id for each in own for n in walk(each) if type(n) is ast.Name}

    def _binding_of(self, wanted: set[str]) -> Place:
        """Where the innermost loop around the call sets one of these names, or else the call."""
        frame, node = self.frame, self.node
        scope = frame.function.node if frame.function else frame.module.source.tree
        loops = [n for n in walk(scope) if isinstance(n, (ast.For, ast.While)) and node in walk(n)]
        for loop in sorted(loops, key=lambda each: -each.lineno):
            for statement in walk(loop):
                match statement:
                    case (
                        ast.For(target=target)
                        | ast.AugAssign(target=target)
                        | ast.Assign(targets=[target])
                    ) if any(type(n) is ast.Name and n.id in wanted for n in walk(target)):
                        return frame.place(statement)
        return frame.place(node)
