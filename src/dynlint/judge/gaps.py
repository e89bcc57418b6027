"""Puts a gap into words: what couldn't be followed, why, and what would decide it."""

from __future__ import annotations

import ast
from collections.abc import Hashable

from dynlint.core.locations import Location
from dynlint.core.readiness import Gap
from dynlint.infer.domain.events import GapEvent
from dynlint.infer.domain.quoting import quote
from dynlint.infer.domain.reasons import Use, Why
from dynlint.infer.domain.values import Origin

_USES: dict[Use, str] = {
    "call": "calls `{}`",
    "truth": "tests `{}`",
    "number": "takes a number from `{}`",
    "size": "needs the actual size in `{}`",
    "range": "puts a guard on a size in `{}`",
    "export": "takes or returns an object in `{}`",
    "index": "indexes with `{}`",
    "iterate": "iterates over `{}`",
    "enter": "enters `{}`",
    "get-item": "reads `{}`",
    "set-item": "sets `{}`",
    "delete-item": "deletes `{}`",
    "get-attribute": "reads `{}`",
    "set-attribute": "sets `{}`",
    "delete-attribute": "deletes `{}`",
    "length": "takes the length of `{}`",
    "contains": "searches in `{}`",
    "operator": "computes `{}`",
    "compare": "compares in `{}`",
    "format": "turns `{}` into text",
    "hash": "hashes `{}`",
    "raise": "raises `{}`",
    "statement": "runs `{}`",
    "pass": "passes `{}`",
    "leave": "hands `{}` to uncompiled code",
}
_CONFIRM = "run the model under `dynlint confirm`"
_GIVE_IT = f"write out the value in the command or its config file; or {_CONFIRM}"
_HINT = "annotate it, or describe what makes it under `hints`"
_CAUSES = {
    Why.PLAIN: (
        "which the model is given when it is built",
        "give it in a script that compiles the model",
    ),
    Why.INPUT: ("which comes from `{}`, of unknown type", "annotate `{}`"),
    Why.NAME: ("and nothing was seen to define `{}`", "import or define `{}`"),
    Why.ATTRIBUTE: (
        "and that object wasn't seen to have `{}`",
        f"if it is a module's, set it in `__init__`; or {_CONFIRM}",
    ),
    Why.ELEMENT: ("which comes from a collection whose contents aren't known", _HINT),
    Why.OPAQUE: ("which comes from `{}`, and isn't known to trace in this way", _CONFIRM),
    Why.RESULT: ("whose type isn't known", _HINT),
    Why.UNLISTED: ("which isn't known to trace", f"{_CONFIRM}, or list it under `hints.opaque`"),
    Why.CHOICE: (
        "whose class `{}` picks when the program runs",
        "name the model's class, or give the name as a literal",
    ),
    Why.CAPTURED: ("with a number or a size that data decides", _CONFIRM),
    Why.SIZE: ("which may vary from call to call", _CONFIRM),
    Why.RANGE: ("which may not hold for the whole range of its `Dim`", _CONFIRM),
    Why.PYTREE: (
        "whose class `{}` isn't known to be registered",
        "register `{}` by name, as with `torch.export.register_dataclass`",
    ),
    Why.FORM: ("in a form that isn't known to trace", _CONFIRM),
    Why.EXPOSED: (
        "which `{}` was given, and may have changed",
        f"if `{{}}` leaves it as it is, list that under `hints.opaque`; or {_CONFIRM}",
    ),
    Why.RAISES: ("which comes from code that raises", _CONFIRM),
    Why.CYCLE: ("which depends on itself", _HINT),
    Why.LIMIT: ("which lies beyond a limit on depth or size", _CONFIRM),
}
FOR_ANY_VALUE = frozenset({_HINT, _CAUSES[Why.PLAIN][1]})
"""The remedies that are given where it isn't known what a value came from."""


def package_of(gap: GapEvent) -> str:
    """The package that wasn't found, if that is the cause."""
    return gap.cause.subject.partition(".")[0] if gap.cause.why == Why.IMPORT else ""


def cause_of(gap: GapEvent) -> Hashable:
    """Equal for gaps that one remedy would close."""
    cause = gap.cause
    if cause.why in (Why.UNLISTED, Why.INPUT, Why.ATTRIBUTE, Why.NAME) and cause.subject:
        return cause.why, cause.subject
    return package_of(gap) or (cause.origin and (cause.origin[2] or cause.origin[1])) or gap.node


def describe(gap: GapEvent) -> Gap:
    node, cause = gap.node, gap.cause
    location = gap.frame.module.source.locate(node)
    if isinstance(node, (ast.Raise, ast.Assert)):
        return Gap("may raise an exception here, which would end the trace", location, _CONFIRM)
    if gap.use == "set-up" and cause.origin:
        module, done, _ = cause.origin
        reason = f"`{quote(done)}` changes what is compiled later, in a way that isn't followed"
        return Gap(reason, module.source.locate(done), _CONFIRM)
    if gap.use == "unused":
        remedy = "call the wrapper that `torch.compile` returns, or remove the compile call"
        return Gap("never makes a graph", location, remedy)
    if cause.why == Why.FLAG:
        reason = f"is compiled with the flag `{cause.subject}` set, whose effect isn't known"
        return Gap(reason, location, _CONFIRM)
    if gap.use == "backward":
        reason = (
            f"`{quote(node)}` may fail in the backward pass, depending on what the backend saves"
        )
        return Gap(reason, location, _CONFIRM)
    if gap.use == "catch":
        reason = f"catches `{quote(node)}`, which ends the trace if a call raises it"
        return Gap(reason, location, "test for the case before the call")
    if gap.frame.function is None and not isinstance(node, ast.Call) and cause.origin:
        node = cause.origin[1]  # its place is a base class, which says less
    if isinstance(node, ast.Call):
        is_site = gap.frame.function is None  # the call that compiles it
        is_callee = gap.use == "call" and not is_site
        node = node.func if is_callee or not node.args else node.args[0]
    use = _USES[gap.use].format(quote(node))
    if package := package_of(gap):
        remedy = f"install {package}, or name its folder with --search-path"
        return Gap(f"{use}, and {package} wasn't found", location, remedy)
    if cause.why in (Why.PLAIN, Why.CHOICE) and cause.origin and cause.origin[2]:
        problem, _, remedy = cause.origin[2].partition("; ")
        reason = f"{use}, which the program's configuration decides, and {problem}"
        return Gap(reason, location, remedy or _GIVE_IT)
    why, remedy = _CAUSES.get(cause.why, _CAUSES[Why.RESULT])
    subject = cause.subject or (quote(cause.origin[1]) if cause.origin else quote(node))
    return Gap(f"{use}, {why.format(subject)}", location, remedy.format(subject))


def unread_config(origin: Origin) -> Gap:
    module, node, text = origin
    problem, _, remedy = text.partition("; ")
    reason = f"the model may depend on a config that wasn't read, since {problem}"
    return Gap(reason, module.source.locate(node), remedy or _GIVE_IT)


def unfollowed(site: Location) -> Gap:
    return Gap("the program wasn't followed as far as this call", site, _CONFIRM)
