"""Asks the recorded tables whether Dynamo supports what compiled code does."""

from __future__ import annotations

import ast

from dynlint.infer.domain.events import Unsupported
from dynlint.infer.domain.reasons import Use, Why
from dynlint.infer.domain.summary import WITH_DYNAMO
from dynlint.infer.domain.values import Unknown
from dynlint.infer.eval.state.frame import Frame
from dynlint.torchdb.calls import listing_of
from dynlint.torchdb.recorded.cells import Cell, outcome_of, outcomes_of
from dynlint.torchdb.spelling import public_name


def check(frame: Frame, cell: Cell, node: ast.AST, use: Use = "call") -> None:
    """What was seen to fail is told to the rules, and what wasn't seen to trace is a gap."""
    if frame.tracer not in WITH_DYNAMO:
        return
    outcome = outcome_of(cell)
    if outcome and outcome.fails:
        frame.emit(Unsupported(node, cell), cell)
    if not outcome or frame.state.options.releases[-1] not in outcome.traces:
        frame.leave_gap(node, use, frame.unknown(Why.FORM, node))


def check_form(
    frame: Frame, subject: str, form: str, node: ast.AST, use: Use = "statement"
) -> None:
    """tests/conformance/matrix/forms.toml has each form's probes."""
    check(frame, Cell("forms", subject, form), node, use)


def leave_unrecorded(frame: Frame, node: ast.AST, use: Use = "call") -> None:
    """Of a form that no table lists."""
    if frame.tracer in WITH_DYNAMO:
        frame.leave_gap(node, use, frame.unknown(Why.FORM, node))


def kind_made_in(frame: Frame, name: str) -> str:
    """Dynamo models many objects only if it sees them made, so those have rows of their own."""
    return f"new {name}" if frame.is_traced else name


def opaque(frame: Frame, name: str, node: ast.AST) -> Unknown:
    """The object that a call of `name` makes here."""
    kind = kind_made_in(frame, name)
    is_listed = outcomes_of("operations", kind)
    return Unknown(Why.OPAQUE, frame.origin(node), name, "", kind if is_listed else "")


def note_change(frame: Frame, node: ast.AST, born: int) -> None:
    """Of a change to an object that was made at the time `born`."""
    subgraph = frame.state.calls.subgraph
    if subgraph and born < subgraph.opened and frame.is_traced:
        subgraph.on_change(frame, node)


def check_making(frame: Frame, name: str, node: ast.AST) -> None:
    """Tells the rules of an object that compiled code can't make, unless they hear of its call."""
    cell = Cell("operations", f"new {public_name(name)}", "touch")
    if not listing_of(name) and outcome_of(cell):
        check(frame, cell, node)
