"""A result with every field filled in."""

from dynlint.core.findings import Analysis, Finding, IndirectCall, IndirectCallee, Note, Step
from dynlint.core.fixes import Edit, Fix
from dynlint.core.locations import Location, Position
from dynlint.core.options import Request
from dynlint.core.readiness import Blocker, Readiness


def at(row, path="/p/a.py", cell=0):
    return Location(path, cell, Position(row, 1), Position(row, 9))


FINDING = Finding(
    "DYN101",
    "tensor-branch",
    "break",
    "error",
    "caf\u00e9 \udce9",
    at(3),
    releases=((2, 13),),
    suggestion="use torch.where",
    fix=Fix("unsafe", "rewrite", (Edit(at(3), "y"),), "if it is finite"),
    evidence=(Note("a tensor", at(2)), Note("in a loop")),
    trace=(Step("Net.forward", at(1, cell=2)),),
    roots=("Net.forward",),
    scope="helper",
    expression="x.any()",
    cost=2,
    sites=(at(9),),
)
MODEL = Readiness("Net", at(1), (Blocker("tensor-branch", at(3)),))
CALLS = tuple(
    IndirectCall(
        IndirectCallee("/p/losses.py", name, Request("export")), (Step("Net.forward", at(row)),)
    )
    for name, row in (("first", 1), ("second", 1), ("third", 2))
)
ANALYSIS = Analysis((FINDING,), (Finding(*FINDING[:5], at(4)),), (MODEL,), indirect_calls=CALLS)
