"""Python that Dynamo doesn't trace on the target releases.

A `class` statement inside compiled code splits the graph on every release. So do an import that
fails, even under `try`, and before Python 3.12 the first read of a `functools.cached_property`.
Older releases also stop at a `contextlib.contextmanager`, at `list.remove`, at a stored set that
holds objects, and at `min`, `max` or `sorted` with a size as the key.

Define classes and try imports at module level, compute the property in `__init__`, write the
context manager as a class, and use a tuple for the set.
"""

from dynlint.api import Construct, Problem, Rule

BAD = """
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        class Limits:
            high = 1

        return x.clamp(max=Limits.high)
"""
GOOD = """
import torch


class Limits:
    high = 1


class Model(torch.nn.Module):
    def forward(self, x):
        return x.clamp(max=Limits.high)
"""

rule = Rule("DYN306", "unsupported-construct", __doc__, BAD, GOOD)
rule.offers("state.local_class")
rule.in_logs(
    cause="Dynamo cannot trace this Python construct",
    rewrite="define classes at module level, and write context managers and exception handlers "
    "out as plain code",
    line=r"^(?:class|with|async|await)\b",
)

_PROBLEMS = {
    "class": ("a class is defined here", "move `{}` to module level"),
    "generator-context": (
        "this context manager is a generator",
        "make `{}` a class with `__enter__` and `__exit__`, or use `try` and `finally`",
    ),
    "cached-property": (
        "before Python 3.12, the first read of a `cached_property` takes a lock",
        "compute `{}` in `__init__`, as a buffer if it is a tensor",
    ),
    "failed-import": (
        "this optional import fails where the package isn't installed",
        "move `{}` and its `try` to the top of the module",
    ),
    "saved-variables": (
        "Dynamo doesn't know this old name of `saved_tensors`",
        "write `saved_tensors` in `{}`",
    ),
    "list-remove": ("this removes from a list by value", "replace `{}` with a comprehension"),
    "sorted-by-size": ("this sorts by a tensor's size", "fix the order in place of `{}`"),
    "extreme-by-size": ("this picks by a tensor's size", "pick by position in place of `{}`"),
    "stored-set": ("this looks in a stored set of objects", "use a tuple for the set in `{}`"),
}


@rule.on(Construct)
def check(construct: Construct) -> Problem | None:
    if construct.kind not in _PROBLEMS:
        return None
    message, advice = _PROBLEMS[construct.kind]
    return Problem(message, construct.kind, advice.format(construct.code().rstrip(":")))
