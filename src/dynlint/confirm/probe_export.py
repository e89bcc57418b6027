"""The part of the probe that sees export, and the guards that code puts on sizes."""

from __future__ import annotations

import contextlib
import functools
import linecache
import os
import sys
import traceback
from types import FrameType
from typing import Any

_ASK_FOR_A_NUMBER = ("guard_int", "guard_float")


def install(recorder: Any) -> None:
    recorder.after_import("torch.export._trace", functools.partial(_watch_export, recorder))
    recorder.after_import(
        "torch.fx.experimental.symbolic_shapes", functools.partial(_watch_guards, recorder)
    )


def _watch_export(recorder: Any, module: Any) -> None:
    for name in ("_export", "_export_for_training"):
        if hasattr(module, name):
            setattr(module, name, _watched(recorder, getattr(module, name)))


def _watched(recorder: Any, export: Any) -> Any:
    @functools.wraps(export)
    def watched(*args: Any, **kwargs: Any) -> Any:
        if recorder.is_exporting:
            return export(*args, **kwargs)
        recorder.note_version()
        recorder.is_exporting = True
        # Non-strict export runs the code itself. A debugger or coverage keeps its own tracer.
        follows = not kwargs.get("strict", True) and sys.gettrace() is None
        lines: set[tuple[str, int]] = set()
        if follows:
            sys.settrace(_tracer(lines))
        try:
            return export(*args, **kwargs)
        except Exception as error:
            with contextlib.suppress(Exception):
                recorder.on_export_error(error)
            raise
        finally:
            if follows:
                sys.settrace(None)
            for path, row in lines:
                recorder.write(exported=(path, row, linecache.getline(path, row).strip()))
            recorder.is_exporting = False

    return watched


def _tracer(lines: set[tuple[str, int]]) -> Any:
    files = (sys.modules["torch"].__file__, sys.modules["sympy"].__file__, __file__)
    foreign = ("<", *(os.path.dirname(each or "") + os.sep for each in files))

    def on_line(frame: FrameType, event: str, _: object) -> Any:
        if event == "line":
            lines.add((frame.f_code.co_filename, frame.f_lineno))
        return on_line

    def on_call(frame: FrameType, event: str, _: object) -> Any:
        return None if frame.f_code.co_filename.startswith(foreign) else on_line

    # torch.cond starts Dynamo, which must not take these for the user's code.
    for each in (on_line, on_call):
        sys.modules["torch._dynamo.eval_frame"].skip_code(each.__code__)
    return on_call


def _watch_guards(recorder: Any, module: Any) -> None:
    """Wrapping `_log_guard` would put this file into torch's messages, as the guard's cause."""
    logger = module.log
    seen: set[str] = set()

    def is_enabled_for(level: int) -> Any:
        caller = sys._getframe(1)
        if caller.f_code.co_name == "_log_guard":
            with contextlib.suppress(Exception):
                guard = _describe(caller)
                if guard["sources"] and repr(guard) not in seen:
                    seen.add(repr(guard))
                    recorder.write(guard=guard)
        return type(logger).isEnabledFor(logger, level)

    logger.isEnabledFor = is_enabled_for


def _describe(caller: FrameType) -> dict[str, Any]:
    shapes, test = caller.f_locals["self"], caller.f_locals["g"]
    running = [frame for frame, _ in traceback.walk_stack(caller)][::-1]
    traced = sys.modules["torch._guards"].TracingContext.extract_stack()
    stack = [(each.filename, each.lineno, each.name) for each in traced]
    if not stack:
        entered = [at for at, each in enumerate(running) if each.f_code.co_name == "watched"]
        inside = running[entered[0] :] if entered else []
        stack = [
            (each.f_code.co_filename, each.f_lineno, each.f_code.co_name)
            for each in inside
            if each.f_code.co_filename != __file__
        ]
    names = {}
    for symbol in test.free_symbols:
        for source in shapes.var_to_sources.get(symbol, [])[:1]:
            names[symbol] = source.name() if callable(source.name) else source.name
    dims = getattr(shapes, "source_name_to_debug_name", {})
    is_equality = bool(test.is_Equality and test.rhs.is_number)
    return {
        "test": str(test.xreplace({old: type(old)(name) for old, name in names.items()})),
        "sources": sorted(names.values()),
        "dims": [dims[name] for name in names.values() if name in dims],
        "stack": [(*each, linecache.getline(*each[:2]).strip()) for each in stack],
        "is_equality": is_equality,
        "is_read": any(each.f_code.co_name in _ASK_FOR_A_NUMBER for each in running),
    }
