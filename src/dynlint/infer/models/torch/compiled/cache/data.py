"""Values that may differ from call to call for all that is known, such as the sizes of a batch.

They can't be counted, and most code doesn't care about them. So they matter only where the code
would be compiled again for each value, and then the verdict names them: "ready unless ...".
"""

from __future__ import annotations

import ast
from collections import Counter
from dataclasses import dataclass, field

from dynlint.infer.domain import measures, sizes
from dynlint.infer.domain.values import (
    BOOL,
    Const,
    Function,
    Scalar,
    Seq,
    Tensor,
    Trait,
    Unknown,
    Value,
    has_role,
)
from dynlint.infer.models.torch.compiled.cache import sources
from dynlint.infer.models.torch.compiled.cache.sources import Observed, Source
from dynlint.semantic.syntax import is_name, last_word, literal_of
from dynlint.source.syntax.nodes import walk


@dataclass
class History:
    """The calls that one line makes of one compiled thing."""

    last: Observed = field(default_factory=dict)
    changes: Counter[Source] = field(default_factory=Counter)
    calls: int = 0
    is_judged: bool = False

    def note(self, observed: Observed, limit: int, stands_for_many: bool) -> list[Source]:
        """The sources that may have taken more values than the limit, with this call."""
        last, self.last = self.last, observed
        self.calls += 1
        if self.is_judged:
            return []
        for source, value in observed.items():
            old = last.get(source, value)
            if stands_for_many and type(value) is Scalar and type(source.first) is Const:
                old = source.first  # it was known in the first rounds, and so changes with them
            if old is not value and _may_differ(old, value, limit):
                self.changes[source] += limit if stands_for_many else 1
        found = [source for source, count in self.changes.items() if count >= limit]
        flags = [s for s, value in observed.items() if value is BOOL and s.home == "input"]
        if 2 ** len(flags) > limit and (stands_for_many or self.calls > limit):
            found += flags
        return [source for source in found if source in observed]


def _may_differ(old: Value, new: Value, limit: int) -> bool:
    if type(new) is Scalar:
        if new.switch or new.type == "bool":
            return False
        low, high = sizes.bounds(new.size) if new.size is not None else (0, limit)
        return new.type == "float" or high - low >= limit
    if type(new) is Seq and type(old) is Seq:  # it has grown by an unknown number of items
        return new.rest is not None and old.rest is None
    if type(new) is Tensor and not sources.has_fixed_shape(new):
        return not new.traits & Trait.NUMPY and (
            new.shape is None or measures.shape_of(old) != new.shape
        )
    return type(new) is Unknown and has_role(new, "input")


def is_among_literals(argument: ast.expr, caller: Function | None) -> bool:
    """Whether the caller picks it from a few literals, as in `dim = -1 if is_tall else -2`."""
    if isinstance(argument, ast.IfExp):
        return all(is_among_literals(each, caller) for each in (argument.body, argument.orelse))
    if isinstance(argument, ast.UnaryOp):
        return is_among_literals(argument.operand, caller)
    if not isinstance(argument, ast.Name):
        return type(literal_of(argument)) in (int, float, str)
    name, nodes = argument.id, walk(caller.node) if caller else []
    given = [e.value for e in nodes if type(e) is ast.Assign and is_name(e.targets[0], name)]
    bindings = [
        each
        for each in nodes
        if (type(each) is ast.arg and each.arg == name)
        or (type(each) is ast.Name and each.id == name and type(each.ctx) is ast.Store)
    ]
    return len(bindings) == len(given) > 0 and all(is_among_literals(e, None) for e in given)


def may_be_a_float(number: Scalar) -> bool:
    made_by = number.origin and number.origin[1]
    is_drawn_whole = isinstance(made_by, ast.Call) and last_word(made_by.func) in (
        "randint",
        "randrange",
    )
    return number.type == "float" or (not number.type and not is_drawn_whole)
