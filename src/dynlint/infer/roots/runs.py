"""All the runs that one file takes."""

from __future__ import annotations

from collections.abc import Iterator

from dynlint.core.findings import Entry
from dynlint.infer.domain.roots import Root, Traced
from dynlint.infer.eval.scopes import names
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.eval.state.world import Surroundings, World
from dynlint.infer.models.registry import Run
from dynlint.infer.models.torch.compiled import tracing
from dynlint.infer.roots import classes, defaults, flags, requests, scripts, set_up

_MAX_ROOTS = 100_000


class Runs:
    """Call `release` once the traces have been judged."""

    def __init__(self, shared: Surroundings, frames: type[Run] = Run) -> None:
        self._shared = shared
        self._frames = frames
        self._worlds: list[World] = []

    def release(self) -> None:
        for world in self._worlds:
            world.release()

    def of_entry(self, entry: Entry) -> list[Traced]:
        """One of the file's functions, called with whatever its parameters allow."""
        frame = self._start()
        function = names.global_value(frame, frame.module, entry.function)
        return list(tracing.trace(frame, Root(function, entry.request))) if function else []

    def of_file(self) -> list[Traced]:
        general = self._start()
        traces = list(_in_general(general))
        standing = flags.flags_for(general) if traces else frozenset()
        traces = [each._replace(flags=standing) for each in traces]
        is_run = scripts.is_program(general)
        if is_run or requests.requests_in(general.module).compiles:
            script = self._start(exact=True)
            scripts.run(script, general, is_run)
            idle = script.world.switched_off - {each.site for each in script.world.traces}
            traces = [each for each in traces if each.site not in idle] + script.world.traces
        options = self._shared.options
        if options.verdicts or options.varying_axes:
            traces += [t._replace(flags=t.flags | standing) for t in self._by_default(general)]
        sized = {_subject(each) for each in traces if each.sized and each.entry.edges}
        return [t if t.exact else t._replace(sized=_subject(t) in sized) for t in traces]

    def _by_default(self, general: Frame) -> list[Traced]:
        asked = defaults.requests_by_class(general)
        frame = self._start(exact=True, by_default=True)
        own = [cls for cls in classes.model_classes(frame) if cls.node in asked]
        return [each for cls in own for each in defaults.trace(frame, cls, asked[cls.node])]

    def _start(self, exact: bool = False, by_default: bool = False) -> Frame:
        self._worlds.append(World(self._shared, exact, by_default))
        return self._frames(self._worlds[-1], self._shared.home, "eager")


def _subject(traced: Traced) -> object:
    """What a general run and an exact run of one root have in common."""
    return traced.site or (traced.model.node if traced.model else traced.name)


def _in_general(frame: Frame) -> Iterator[Traced]:
    world, by_default = frame.world, classes.offers_models(frame)
    for cls in classes.model_classes(frame):
        classes.add_model(frame, cls, by_default)
    if places := set_up.places_in(frame.module):
        set_up.run_set_up_code(frame.enter(frame.module), places)
    if by_default and requests.requests_in(frame.module).equips:
        classes.add_built_models(frame)
    classes.add_entry_points(frame)
    done = 0
    while done < min(len(world.roots), _MAX_ROOTS):  # tracing a root may find others
        pending = list(world.roots.values())[done:]
        done += len(pending)
        for root in pending:
            if by_default or not root.speculative:
                yield from tracing.trace(frame, root)
