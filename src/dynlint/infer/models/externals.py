"""Things that are known only by their dotted names."""

from __future__ import annotations

import ast
import math
import string
import sys
from functools import lru_cache

from dynlint.infer.domain.lattice import known_bool
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.summary import WITH_DYNAMO
from dynlint.infer.domain.values import (
    BOOL,
    FALSE,
    FLOAT,
    INT,
    STR,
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
from dynlint.infer.eval.state import raising, support
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models import operations
from dynlint.infer.models.handlers import Replaced, check_traceable
from dynlint.infer.models.torch import precision, tensors, versions
from dynlint.infer.models.torch.compiled import settings
from dynlint.torchdb.calls import listing_of, makers
from dynlint.torchdb.known import is_known_name
from dynlint.torchdb.recorded.cells import Cell, outcome_of
from dynlint.torchdb.spelling import public_name
from dynlint.torchdb.tables import canonical, kinds, names, prefixes
from dynlint.torchdb.traceable import is_known_to_trace

_MAX_PARTS = 8
_CONSTANTS = {
    f"{o}.{n}": getattr(math, n) for o in ("math", "numpy", "torch") for n in ("pi", "e", "inf")
}
_CONSTANTS |= {"os.sep": "/", "os.path.sep": "/", "os.pardir": "..", "os.curdir": "."}
_CONSTANTS |= {
    f"string.{n}": getattr(string, n)
    for n in ("ascii_letters", "ascii_lowercase", "ascii_uppercase", "digits")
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
        frame.state.of(Replaced).by_name[whole] = value
    if name in names("idle-module-methods") or whole.startswith(("torch.nn.init.", "sys.std")):
        return  # these only set weights, or where text goes
    if is_known_name(whole) or whole.startswith(("torch.nn.", "torch.Tensor.")):
        frame.state.compilation.set_up_gaps.append(frame.unknown(Why.PATCHED, node, whole))


def member(frame: Frame, owner: External, name: str) -> Value:
    if known := _known_member(frame, owner, name):
        return known
    found = _named(owner.name, name)
    if owner.origin is None or type(found) is not External:
        return found
    return External(f"{owner.name}.{name}", owner.origin)


def recorded_attribute(frame: Frame, owner: External, name: str, node: ast.AST) -> Value | None:
    is_tensor_class = owner.name in ("torch.Tensor", "torch.nn.Parameter")
    if name == "__module__" and is_tensor_class and frame.tracer in WITH_DYNAMO:
        return support.opaque(frame, f"{owner.name}.__module__", node)
    is_object = owner.name.endswith("()") and owner.name.startswith("torch.distributions.")
    return _apply_to_distribution(frame, owner.name[:-2], f".{name}", node) if is_object else None


def _apply_to_distribution(frame: Frame, maker: str, operation: str, node: ast.AST) -> Value | None:
    """Its cells are judged as for one that compiled code made, which is the usual case."""
    kind = public_name(maker)
    kind = f"new {kind}" if outcome_of(Cell("operations", f"new {kind}", operation)) else kind
    if not outcome_of(Cell("operations", kind, operation)):
        return None
    return operations.apply(frame, operation, Unknown(Why.OPAQUE, kind=kind), node)


def _known_member(frame: Frame, owner: External, name: str) -> Value | None:
    whole = f"{owner.name}.{name}"
    replaced = frame.state.of(Replaced).by_name
    if replaced and (patched := replaced.get(canonical(whole))):
        return patched
    if whole in _CONSTANTS:
        return Const(_CONSTANTS[whole])
    if whole == "numpy.__version__":
        return STR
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
    """The result of a call that no library model answers for."""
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
    is_class = name.rpartition(".")[2][:1].isupper()
    if name in names("plain-results") or (name.startswith(prefixes("plain-data")) and not is_class):
        return frame.unknown(Why.PLAIN, node, name)
    if raising.is_builtin_exception(name):
        return support.opaque(frame, "exception", node)
    is_object = not name.startswith(("builtins.", "operator.", "functools.", "pickle."))
    made = support.opaque(frame, name, node)
    if made.kind and frame.is_traced:
        support.check_making(frame, name, node)
    return made if is_object or made.kind else frame.unknown(Why.RESULT, node, name)


def _is_question(name: str) -> bool:
    """Whether a call of torch's that no table lists is named like a yes-or-no question."""
    short = name.rpartition(".")[2].lstrip("_")
    asks = short.startswith(("is_", "are_", "has_")) or short.endswith(("_enabled", "_available"))
    return asks and name.startswith("torch.")


def check(frame: Frame, name: str, node: ast.AST) -> None:
    """Leaves a gap for an unlisted call. Without Dynamo, only torch's and numpy's can fail."""
    is_torchs = name.startswith(("torch.", "numpy."))
    if not is_missing(frame, name) and (is_torchs or frame.tracer in ("dynamo", "strict-export")):
        is_step_of_a_model = name.endswith(
            ("()", ".__enter__", ".__exit__", ".__init__", ".forward")
        )
        if not is_step_of_a_model and name not in frame.state.options.hints.opaque:
            _check_by_any_table(frame, name, node)


def _check_by_any_table(frame: Frame, name: str, node: ast.AST) -> None:
    maker, is_method, method = public_name(name).partition("().")
    cell = Cell("operations", f"new {maker}", f".{method}()" if is_method else "touch")
    if maker == "torch.autograd.FunctionCtx":
        cell = Cell("forms", "torch.autograd.Function", f".{method}()")
    is_known = listing_of(name) or is_known_to_trace(name, frame.state.options.releases[-1])
    if not is_known and outcome_of(cell):
        support.check(frame, cell, node)
    else:
        check_traceable(frame, name, node)
