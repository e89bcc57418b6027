"""Lightning, which compiles a module's steps and runs them from its trainer."""

from __future__ import annotations

from dynlint.infer.domain.values import Arguments, Instance, Partial, Value
from dynlint.infer.eval.objects import members
from dynlint.infer.eval.state.frame import Frame
from dynlint.torchdb.tables import names


def is_lightning(value: Value) -> bool:
    cls = value.cls if type(value) is Instance else None
    return cls is not None and not names("step-bases").isdisjoint(cls.externals)


def steps(frame: Frame, module: Value) -> list[Value]:
    if type(module) is not Instance or not module.cls or not is_lightning(module):
        return []
    found = [members.member(frame, module.cls.mro, step) for step in sorted(names("steps"))]
    return [Partial(method, Arguments([module])) for method in found if method]
