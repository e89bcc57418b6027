"""A frame that can run code."""

from __future__ import annotations

from dynlint.infer.eval.expressions import conditions, dispatch
from dynlint.infer.eval.flow import assignments, statements
from dynlint.infer.eval.functions import calls
from dynlint.infer.eval.objects import attributes, instances, members
from dynlint.infer.eval.state.frame import Frame


class Interpreter(Frame):
    __slots__ = ()

    evaluate = dispatch.evaluate
    evaluate_for = dispatch.evaluate_for
    execute = statements.execute
    bind_name = statements.bind_name
    assign = assignments.assign
    decide = conditions.decide
    call = calls.call
    attribute = attributes.attribute
    finish = instances.finish
    look_up = members.look_up
