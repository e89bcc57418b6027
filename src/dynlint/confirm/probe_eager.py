"""The part of the probe that watches the functions that are to be rewritten.

A command often calls a model without compiling it too, as for validation, and a rewrite changes
those calls as well. So this stores what each outermost eager call of a watched function gives. It
also notes which of their lines run, since an edit to a line that never ran has not been tested.
"""

from __future__ import annotations

import atexit
import collections
import json
import os
import sys
import threading
from types import FrameType
from typing import Any


def install(recorder: Any) -> None:
    with open(os.path.join(recorder.folder, "watched.json"), encoding="ascii") as file:
        watched: dict[str, list[str]] = json.load(file)
    if watched:
        _Watcher(recorder, watched).start()


class _Watcher:
    def __init__(self, recorder: Any, watched: dict[str, list[str]]) -> None:
        self.recorder = recorder
        self.watched = watched
        self.names = {name for names in watched.values() for name in names}
        self.paths: dict[str, str] = {}
        self.lines: set[tuple[str, int]] = set()
        self.counts: collections.Counter[str] = collections.Counter()
        self.outermost = threading.local()
        self.record_call: Any = self._record_call
        self.record_line: Any = self._record_line

    def start(self) -> None:
        self.recorder.after_import("torch._dynamo", self.hide_from_dynamo)
        threading.settrace(self.on_call)
        sys.settrace(self.on_call)
        atexit.register(self.on_exit)

    def hide_from_dynamo(self, dynamo: Any) -> None:
        """These are called while Dynamo is on, and it must not take them for the user's code."""
        for each in (_Watcher.on_call, _Watcher.on_step):
            dynamo.eval_frame.skip_code(each.__code__)
        self.record_call = dynamo.disable(self._record_call)
        self.record_line = dynamo.disable(self._record_line)

    def on_call(self, frame: FrameType, event: str, _: object) -> Any:
        # Dynamo goes on after a break in a function that it names after the first.
        name = frame.f_code.co_name
        if name in self.names or name.startswith("torch_dynamo_resume_in_"):
            return self.on_step if self.record_call(frame) else None
        return None

    def on_step(self, frame: FrameType, event: str, value: Any) -> Any:
        if event == "line":
            if (frame.f_code.co_filename, frame.f_lineno) not in self.lines:
                self.record_line(frame)
        elif event == "return" and getattr(self.outermost, "frame", None) is frame:
            self.outermost.frame = None
            self.recorder.calls.store_call(*self.outermost.call, value)
        return self.on_step

    def on_exit(self) -> None:
        if sys.gettrace() != self.on_call:
            self.recorder.write(unwatched=True)

    def _record_call(self, frame: FrameType) -> bool:
        """Whether the frame is of a watched file. If it starts an eager call, that is noted."""
        code, calls = frame.f_code, self.recorder.calls
        if code.co_filename not in self.paths:
            self.paths[code.co_filename] = os.path.realpath(code.co_filename)
        names = self.watched.get(self.paths[code.co_filename], ())
        is_inner = getattr(self.outermost, "frame", None) or not calls.is_outside()
        if code.co_name in names and not is_inner:
            parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
            given = {each: frame.f_locals.get(each) for each in parameters}
            owner = f"{type(given['self']).__name__}." if "self" in given else ""
            name = owner + code.co_name
            self.counts[name] += 1
            label = f"eager call {self.counts[name]} ({name})"
            self.outermost.frame, self.outermost.call = frame, (label, self.counts[name], given)
            calls.watch_gradients(given, label)
        return bool(names)

    def _record_line(self, frame: FrameType) -> None:
        self.lines.add((frame.f_code.co_filename, frame.f_lineno))
        self.recorder.write(ran=(self.paths[frame.f_code.co_filename], frame.f_lineno))
