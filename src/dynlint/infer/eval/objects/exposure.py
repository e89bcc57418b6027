"""Modules that are handed to code which isn't followed.

Such code may hook or replace anything in them, so compiled code that later uses one has a gap.
Code that is never handed a module is taken not to change any. A library model can ask the same of
its own objects, as that of argparse does of a parser.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import uncompiled
from dynlint.infer.domain.values import (
    Arguments,
    Class,
    Const,
    Dict,
    Instance,
    Seq,
    Unknown,
    Value,
    held_by,
    options_of,
)
from dynlint.infer.eval.state.frame import Frame


def expose(frame: Frame, given: Arguments, node: ast.AST, callee: str) -> None:
    if not frame.is_traced:  # else the call is a gap in itself
        for passed in (*given.positional, *given.keywords.values()):
            if type(passed) is Instance:
                frame.state.heap.exposed_kinds.update(passed.modelled)
        for held in modules_in(given):
            _mark(frame.state.heap.exposed, held, frame.unknown(Why.EXPOSED, node, callee))


def modules_in(given: Arguments) -> Iterator[Instance | Class]:
    for value in (*given.positional, *given.keywords.values()):
        yield from _modules_in(value, set())


def _modules_in(value: Value, seen: set[Value]) -> Iterator[Instance | Class]:
    seen.add(value)
    for option in map(uncompiled, options_of(value)):
        held: Iterable[Value] = ()
        if (type(option) is Instance and option.is_module) or (
            type(option) is Class and any(n.startswith("torch.nn.") for n in option.externals)
        ):
            yield option
        elif type(option) is Seq:
            held = held_by(option)
        elif type(option) is Dict:
            held = option.entries.values()
        for each in held:
            if type(each) is not Const and each not in seen:
                yield from _modules_in(each, seen)


def _mark(exposed: dict[Value, Unknown], value: Value, cause: Unknown) -> None:
    if value not in exposed:
        exposed[value] = cause
        if type(value) is Instance and value.contents:
            for child in _modules_in(value.contents, set()):
                _mark(exposed, child, cause)


def cause_for(frame: Frame, module: Instance) -> Unknown | None:
    """Why the module may not be as it was seen to be made."""
    exposed = frame.state.heap.exposed
    owners = (module, *(module.cls.mro if module.cls else ())) if exposed else ()
    return next(filter(None, map(exposed.get, owners)), None)
