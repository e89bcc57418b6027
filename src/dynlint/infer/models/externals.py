"""Things that are known only by their dotted names."""

from __future__ import annotations

import ast
import math
import sys
from functools import lru_cache

from dynlint.infer.domain.lattice import known_bool
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    BOOL,
    FALSE,
    FLOAT,
    INT,
    NONE,
    TOO_LARGE,
    Arguments,
    Const,
    External,
    Tensor,
    Unknown,
    Value,
)
from dynlint.infer.eval.expressions import comparisons
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import vouch
from dynlint.infer.models.torch import precision, tensors, versions
from dynlint.infer.models.torch.compiled import settings
from dynlint.infer.models.torch.nn import additions
from dynlint.torchdb.calls import listing_of, makers
from dynlint.torchdb.tables import canonical, kinds, names

_MAX_PARTS = 8
_CONSTANTS = {
    f"{o}.{n}": getattr(math, n) for o in ("math", "numpy", "torch") for n in ("pi", "e", "inf")
}
_SAME_THING = {
    "inspect._empty": "inspect.Parameter.empty",
    "inspect.Signature.empty": "inspect.Parameter.empty",
}


@lru_cache(maxsize=8192)
def _named(owner: str, name: str) -> Value:
    if name == "TYPE_CHECKING":
        return FALSE
    if name in ("numerator", "denominator") and owner.endswith("()"):
        return INT
    if owner.count(".") > _MAX_PARTS:
        return TOO_LARGE
    return External(canonical(_SAME_THING.get(f"{owner}.{name}", f"{owner}.{name}")))


def member(frame: Frame, owner: External, name: str) -> Value:
    if frame.exact and (known := _exact_member(frame, owner, name)):
        return known
    found = _named(owner.name, name)
    if owner.origin is None or type(found) is not External:
        return found
    return External(f"{owner.name}.{name}", owner.origin)


def _exact_member(frame: Frame, owner: External, name: str) -> Value | None:
    whole = f"{owner.name}.{name}"
    if whole in _CONSTANTS:
        return Const(_CONSTANTS[whole])
    if whole == settings.ENVIRONMENT:
        return settings.environment(frame)
    if owner.name in settings.CONFIGS and name != "patch":
        return settings.flag(frame, name)
    if owner.name == tensors.DEVICE.name:
        return settings.device_type(frame) if name == "type" else Unknown(Why.SETTING)
    if owner.name == "torch.finfo()":
        return FLOAT
    if owner.name == versions.VERSION and hasattr(str, name):
        return frame.library.attribute(
            frame, versions.as_text(frame), name, frame.module.source.tree
        )
    if is_dtype(owner):
        is_known = name == "is_floating_point" and owner.name in kinds("dtypes")
        return (
            known_bool(kinds("dtypes")[owner.name] == "float") if is_known else Unknown(Why.SETTING)
        )
    if name in ("__name__", "__qualname__") and "()" not in owner.name:
        return Const(owner.name.rpartition(".")[2])
    return None


def is_dtype(value: Value) -> bool:
    name = getattr(value, "name", "")
    return type(value) is External and (
        name == "torch.dtype()"
        or (name in kinds("dtypes") and name.startswith("torch.") and name.islower())
    )


def compare(frame: Frame, op: ast.cmpop, left: Value, right: Value) -> Value | None:
    newest = frame.world.options.releases[-1]
    answers = {comparisons.holds(op, *pair) for pair in versions.outcomes(left, right, newest)}
    if len(answers) == 1:
        return known_bool(bool(answers.pop()))
    layouts = {getattr(each, "name", "") for each in (left, right)}
    if frame.exact and layouts <= names("layouts"):
        return known_bool((len(layouts) == 1) is isinstance(op, (ast.Eq, ast.Is)))
    if frame.exact and is_dtype(left) and is_dtype(right):
        if (answer := precision.are_equal(frame, left, right)) is not None:
            return known_bool(answer is (type(op) is ast.Eq))
        # A tensor's dtype is known only by its class, and carries the place where it was read.
        classes = {kinds("dtypes").get(getattr(each, "name", "")) for each in (left, right)}
        is_apart = len(classes) == 2 and None not in classes
        is_same = classes == {"bool"} or (
            not left.origin and not right.origin and left.key() == right.key()
        )
        return known_bool(
            type(op) is ast.NotEq if is_apart else type(op) is ast.Eq if is_same else None
        )
    return BOOL if frame.exact and tensors.DEVICE in (left, right) else None


def is_missing(name: str) -> bool:
    """Whether it belongs to a package that should have been read, had it been found."""
    package = name.partition(".")[0].removesuffix("()")
    is_modelled = package in names("modelled-packages") or package in names("always-installed")
    return not is_modelled and package not in sys.stdlib_module_names and package[:1].islower()


def result(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    """Of a call that no model takes."""
    name, origin = callee.name, frame.origin(node)
    if name in frame.world.options.hints.returns_tensor:
        return Tensor(frame.origin(node, "the settings say so"))
    if name in names("pass-through"):
        return arguments.first
    if name in names("tracked") or name in makers() or f"{name}()" in names("native-code"):
        return External(f"{name}()", origin)
    if frame.exact and name == "torch.device":
        settings.note_device(frame, arguments.positional)
        return tensors.DEVICE
    if frame.exact and name.endswith(("__enter__", "__exit__")):
        return NONE
    if is_missing(name):
        cause = frame.unknown(Why.IMPORT, node, name)
        if not listing_of(name) and name not in frame.world.options.hints.opaque:
            frame.doubt(node, "call", cause)
            if frame.exact and not frame.recording:
                additions.note_exposure(frame, name, arguments, node)
        return cause
    if frame.exact and _is_question(name):
        return BOOL
    is_plain = name.partition(".")[0] in sys.stdlib_module_names and not name.startswith(
        ("builtins.", "operator.", "itertools.", "functools.", "pickle.")
    )
    return frame.unknown(
        Why.SETTING if is_plain or name in names("plain-results") else Why.RESULT, node, name
    )


def _is_question(name: str) -> bool:
    """Those of torch's that take a tensor and give one are all in the table of returns."""
    short = name.rpartition(".")[2].lstrip("_")
    asks = short.startswith(("is_", "are_", "has_")) or short.endswith(("_enabled", "_available"))
    return asks and name.startswith("torch.")


def check(frame: Frame, name: str, node: ast.AST) -> None:
    """Without Dynamo, only what torch does with fake tensors can fail."""
    is_torchs = name.startswith(("torch.", "numpy."))
    if not is_missing(name) and (is_torchs or frame.tracer in ("dynamo", "strict-export")):
        is_step_of_a_model = name.endswith(
            ("()", ".__enter__", ".__exit__", ".__init__", ".forward")
        )
        if not is_step_of_a_model and name not in frame.world.options.hints.opaque:
            vouch(frame, name, node)
