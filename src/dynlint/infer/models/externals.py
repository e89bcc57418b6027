"""Things that are known only by their dotted names."""

from __future__ import annotations

import ast
import math
import sys
from dataclasses import dataclass, field
from functools import lru_cache

from dynlint.infer.domain.lattice import known_bool
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.values import (
    BOOL,
    FALSE,
    FLOAT,
    INT,
    TOO_LARGE,
    Arguments,
    Const,
    Dict,
    External,
    Scalar,
    Seq,
    Tensor,
    Unknown,
    Value,
    name_of,
    reason_of,
)
from dynlint.infer.eval.expressions import comparisons
from dynlint.infer.eval.objects import exposure
from dynlint.infer.eval.state import raising
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.handlers import check_traceable
from dynlint.infer.models.torch import precision, tensors, versions
from dynlint.infer.models.torch.compiled import settings
from dynlint.torchdb.calls import listing_of, makers
from dynlint.torchdb.known import is_known_name
from dynlint.torchdb.tables import canonical, kinds, names, prefixes

_MAX_PARTS = 8
_CONSTANTS = {
    f"{o}.{n}": getattr(math, n) for o in ("math", "numpy", "torch") for n in ("pi", "e", "inf")
}
_CONSTANTS |= {"os.sep": "/", "os.path.sep": "/", "os.pardir": "..", "os.curdir": "."}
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


@dataclass
class _Patches:
    by_name: dict[str, Value] = field(default_factory=dict)
    """What the program has put in place of a library's own functions and classes."""


def store(frame: Frame, owner: External, name: str, value: Value, node: ast.AST) -> None:
    """Calls by that name get the new value. Torch's own calls of it aren't seen, and are a gap."""
    whole = canonical(f"{owner.name}.{name}")
    if (
        "()" in whole
        or isinstance(value, (Const, Scalar, Seq, Dict))
        or reason_of(value) == Why.PLAIN
    ):
        return
    if not frame.state.branching:
        frame.state.of(_Patches).by_name[whole] = value
    if name in names("idle-module-methods") or whole.startswith("torch.nn.init."):
        return  # these only set weights
    if is_known_name(whole) or whole.startswith(("torch.nn.", "torch.Tensor.")):
        frame.state.compilation.set_up_gaps.append(frame.unknown(Why.PATCHED, node, whole))


def member(frame: Frame, owner: External, name: str) -> Value:
    if known := _known_member(frame, owner, name):
        return known
    found = _named(owner.name, name)
    if owner.origin is None or type(found) is not External:
        return found
    return External(f"{owner.name}.{name}", owner.origin)


def _known_member(frame: Frame, owner: External, name: str) -> Value | None:
    whole = f"{owner.name}.{name}"
    if patched := frame.state.of(_Patches).by_name.get(canonical(whole)):
        return patched
    if whole in _CONSTANTS:
        return Const(_CONSTANTS[whole])
    if whole == settings.ENVIRONMENT:
        return settings.environment(frame)
    if owner.name in settings.CONFIGS and name != "patch":
        return settings.flag(frame, name)
    if owner.name == tensors.DEVICE.name:
        return settings.device_type(frame) if name == "type" else Unknown(Why.PLAIN)
    if owner.name == "torch.finfo()":
        return FLOAT
    if owner.name == versions.VERSION and hasattr(str, name):
        return frame.library.attribute(
            frame, versions.as_text(frame), name, frame.module.source.tree
        )
    if is_dtype(owner):
        is_known = name == "is_floating_point" and owner.name in kinds("dtypes")
        return (
            known_bool(kinds("dtypes")[owner.name] == "float") if is_known else Unknown(Why.PLAIN)
        )
    if name == "__mro__" and owner.name in ("torch.Tensor", "torch.nn.Parameter"):
        ancestors = dict.fromkeys(
            [owner.name, "torch.Tensor", "torch._C.TensorBase", "builtins.object"]
        )
        return frame.sequence("tuple", map(External, ancestors))
    if name == "__module__" and "()" not in owner.name:
        return Const(owner.name.rpartition(".")[0])
    if name in ("__name__", "__qualname__") and "()" not in owner.name:
        return Const(owner.name.rpartition(".")[2])
    return None


def is_dtype(value: Value) -> bool:
    name = name_of(value)
    return type(value) is External and (
        name == "torch.dtype()"
        or (name in kinds("dtypes") and name.startswith("torch.") and name.islower())
    )


def compare(frame: Frame, op: ast.cmpop, left: Value, right: Value) -> Value | None:
    newest = frame.state.options.releases[-1]
    answers = {comparisons.holds(op, *pair) for pair in versions.outcomes(left, right, newest)}
    if len(answers) == 1:
        return known_bool(bool(answers.pop()))
    layouts = {name_of(each) for each in (left, right)}
    if layouts <= names("layouts"):
        return known_bool((len(layouts) == 1) is isinstance(op, (ast.Eq, ast.Is)))
    if is_dtype(left) and is_dtype(right):
        if (answer := precision.are_equal(frame, left, right)) is not None:
            return known_bool(answer is (type(op) is ast.Eq))
        # A tensor's dtype is known only by its class, and carries the place where it was read.
        classes = {kinds("dtypes").get(name_of(each)) for each in (left, right)}
        is_apart = len(classes) == 2 and None not in classes
        is_same = classes == {"bool"} or (
            not left.origin and not right.origin and left.key() == right.key()
        )
        return known_bool(
            type(op) is ast.NotEq if is_apart else type(op) is ast.Eq if is_same else None
        )
    return BOOL if tensors.DEVICE in (left, right) else None


def is_missing(frame: Frame, name: str) -> bool:
    """Whether it belongs to a package that should have been read, had it been found."""
    package = name.partition(".")[0].removesuffix("()")
    is_known = frame.library.is_unread(package) or package in names("always-installed")
    return not is_known and package not in sys.stdlib_module_names and package[:1].islower()


def result(frame: Frame, callee: External, arguments: Arguments, node: ast.AST) -> Value:
    """Of a call that no model takes."""
    name, hints = callee.name, frame.state.options.hints
    if name in hints.returns_tensor:
        return Tensor(frame.origin(node, "the settings say so"))
    if name in names("pass-through"):
        return arguments.first
    if name == "torch.device":
        settings.note_device(frame, arguments.positional)
        return tensors.DEVICE
    raising.note_library_call(frame, arguments)
    is_excused = name in hints.opaque or (bool(listing_of(name)) and is_missing(frame, name))
    if not is_excused and not name.startswith(prefixes("leave-modules-alone")):
        exposure.expose(frame, arguments, node, name)
    if name in names("tracked") or name in makers() or f"{name}()" in names("native-code"):
        return External(f"{name}()", frame.origin(node))
    if is_missing(frame, name):
        cause = frame.unknown(Why.IMPORT, node, name)
        if not is_excused:
            frame.leave_gap(node, "call", cause)
        return cause
    if _is_question(name):
        return BOOL
    if name in names("plain-results") or name.startswith(prefixes("plain-data")):
        return frame.unknown(Why.PLAIN, node, name)
    is_object = not name.startswith(("builtins.", "operator.", "functools.", "pickle."))
    return frame.unknown(Why.OPAQUE if is_object else Why.RESULT, node, name)


def _is_question(name: str) -> bool:
    """Those of torch's that take a tensor and give one are all in the table of returns."""
    short = name.rpartition(".")[2].lstrip("_")
    asks = short.startswith(("is_", "are_", "has_")) or short.endswith(("_enabled", "_available"))
    return asks and name.startswith("torch.")


def check(frame: Frame, name: str, node: ast.AST) -> None:
    """Without Dynamo, only what torch does with fake tensors can fail."""
    is_torchs = name.startswith(("torch.", "numpy."))
    if not is_missing(frame, name) and (is_torchs or frame.tracer in ("dynamo", "strict-export")):
        is_step_of_a_model = name.endswith(
            ("()", ".__enter__", ".__exit__", ".__init__", ".forward")
        )
        if not is_step_of_a_model and name not in frame.state.options.hints.opaque:
            check_traceable(frame, name, node)
