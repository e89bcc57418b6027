"""The backend that a site names, and the arguments that torch would refuse."""

from __future__ import annotations

import ast
import difflib
from typing import Literal

from dynlint.infer.domain.events import GapEvent
from dynlint.infer.domain.lattice import switch_of
from dynlint.infer.domain.reasons import Why
from dynlint.infer.domain.roots import Root
from dynlint.infer.domain.values import NONE, Arguments, Const, Dict, constant
from dynlint.infer.domain.whole_run import BackwardFault, Place, SetUpFault, SetUpKind
from dynlint.infer.eval.state.frame import Frame
from dynlint.infer.models.torch.compiled import late_events, settings
from dynlint.infer.models.torch.gradients.graphs import Fault
from dynlint.torchdb.generated import names_in

Kind = Literal["eager", "aot", "inductor", "unknown"]
"""An "aot" backend traces the backward pass, as Inductor does, but generates no code."""
_ONLY_UNDER_INDUCTOR = ("sparse-gradient", "flex-on-cpu")
_UNDER_ANY_BACKEND = ("consumed-graph", "outside-graph")
_A_SLIP = 0.8


def kind_of(root: Root) -> Kind:
    backend = root.compiler.options.backend if root.compiler else None
    switch = switch_of(backend or NONE)
    name = "inductor" if backend is None else constant(backend, switch.default if switch else "")
    if name in ("eager", "inductor"):
        return "eager" if name == "eager" else "inductor"
    return "aot" if str(name).startswith("aot_") or name == "cudagraphs" else "unknown"


def report(frame: Frame, root: Root, fault: Fault) -> None:
    """For a backend that isn't known, or a fault that isn't certain, it leaves a gap."""
    kind, node = kind_of(root), fault.place.node
    if fault.kind in _UNDER_ANY_BACKEND:
        kind = "aot"
    if fault.kind == "flex-on-cpu" and type(settings.device_type(frame)) is not Const:
        return
    if kind == "eager" or (kind == "aot" and fault.kind in _ONLY_UNDER_INDUCTOR):
        return
    if kind == "unknown" or not fault.is_certain:
        gap = GapEvent(node, "backward", frame.unknown(Why.FORM, node))
        late_events.attach(frame, root, gap, fault.place, fault.conditions)
    else:
        event = BackwardFault(node, fault.kind, "", list(fault.related))
        late_events.attach(frame, root, event, fault.place, fault.conditions)


def check_arguments(frame: Frame, root: Root, given: Arguments) -> None:
    """Of `torch.compile`. Other packages add backends, so only a near miss is taken for a slip."""
    mode, options = (given.keywords.get(name, NONE) for name in ("mode", "options"))
    backend = constant(given.keywords.get("backend"))
    faults: list[tuple[SetUpKind, str]] = []
    if type(backend) is str and backend not in names_in("backends", "backend"):
        faults += [("backend", backend)] if _nearest("backend", backend) else []
    if type(constant(mode)) is str and type(options) is Dict:
        faults.append(("mode-and-options", constant(mode)))
    elif kind_of(root) == "inductor":
        entries = options.entries if type(options) is Dict else {}
        values = {str(key).replace("-", "_"): constant(held) for key, held in entries.items()}
        flags = names_in("backends", "flag").intersection(values)
        faults += [("flag", key) for key in sorted(flags) if type(values[key]) in (str, int, float)]
        asked: list[tuple[SetUpKind, object]] = [("mode", constant(mode))]
        asked += [("option", key) for key in values if key not in flags]
        faults += [(k, n) for k, n in asked if type(n) is str and n not in names_in("backends", k)]
    assert root.site
    for kind, name in faults:
        event = SetUpFault(_keyword(root.site.node, kind), kind, name, [])
        event.nearest = _nearest(kind, name)
        late_events.attach(frame, root, event, Place(root.site.module, None, event.node))


def _nearest(kind: str, name: str) -> str:
    known = sorted(
        names_in("backends", kind) | names_in("backends", "flag" if kind == "option" else kind)
    )
    within = [each for each in known if each.endswith(f".{name}")]
    return next(iter(within or difflib.get_close_matches(name, known, 1, _A_SLIP)), "")


def _keyword(call: ast.AST, kind: SetUpKind) -> ast.AST:
    wanted = kind if kind in ("backend", "mode") else "options"
    keywords = call.keywords if isinstance(call, ast.Call) else []
    return next((each for each in keywords if each.arg == wanted), call)
