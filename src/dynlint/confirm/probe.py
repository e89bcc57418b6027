"""Records Dynamo's logs inside the command that `dynlint confirm` runs.

This file is copied to a temporary folder as `sitecustomize.py`, with the `probe_` files beside it.
They run in the user's Python, which may be as old as 3.8 and may not have dynlint, and they never
import torch. It listens on torch's loggers and leaves their levels alone, so the command prints
what it always did.
"""

from __future__ import annotations

import atexit
import contextlib
import json
import logging
import os
import sys
import traceback
from typing import Any, Callable  # noqa: UP035

_FOLDER = os.path.dirname(os.path.abspath(__file__))
_TRACER = "torch._dynamo.symbolic_convert"
_CONVERTER = "torch._dynamo.convert_frame"
_GUARDS = "torch._dynamo.guards"
_BREAK_LOGGERS = (_TRACER, _CONVERTER, "torch._dynamo.exc")


class _Recorder:
    def __init__(self) -> None:
        self.traced: set[tuple[str, bool]] = set()
        self.logged: set[int] = set()
        self.line_is_unexplained = False
        """Whether no break has been logged since Dynamo began its latest line."""
        self.is_exporting = False
        self.export_errors: set[str] = set()
        self.folder = _FOLDER
        self.after_import = _Imports().after

    def write(self, **record: object) -> None:
        # Opened each time, so that it works after a fork and nothing is lost on a kill.
        with open(os.path.join(_FOLDER, f"{os.getpid()}.jsonl"), "a", encoding="ascii") as file:
            file.write(json.dumps(record) + "\n")

    def log(self, text: str) -> None:
        self.line_is_unexplained = False
        if hash(text) not in self.logged:
            self.logged.add(hash(text))
            self.write(log=text)

    def note_version(self) -> None:
        self.write(torch=str(sys.modules["torch"].__version__))

    def on_line(self, text: str) -> None:
        if not self.traced:
            self.note_version()
            self.watch_errors()
        self.line_is_unexplained = True
        if (text, self.is_exporting) not in self.traced:
            self.traced.add((text, self.is_exporting))
            self.write(traced=text, exporting=self.is_exporting)

    def on_tracer(self, message: str, arguments: tuple[Any, ...]) -> None:
        """Breaks that older releases mention only in Dynamo's general log."""
        if not self.line_is_unexplained:
            return
        if message.startswith("Skipping frame because there is a graph break"):
            self.log(message)
        elif message == "step triggered compile" and (error := sys.exc_info()[1]):
            stack = "".join(traceback.format_list(getattr(error, "real_stack", None) or []))
            self.log(f"Graph break: {getattr(error, 'msg', error)}\nUser code traceback:\n{stack}")
        elif message.startswith("COMPILING GRAPH") and "generic_jump" in arguments[0].reason:
            stack = "".join(traceback.format_list(arguments[0].user_stack))
            self.log(f"Graph break: {arguments[0].reason}\nUser code traceback:\n{stack}")

    def on_recompile(self, text: str) -> None:
        self.write(recompile=text)

    def on_warning(self, message: str, arguments: tuple[Any, ...]) -> None:
        if "hit config." in message:
            self.write(limit=message % arguments if arguments else message)

    def watch_errors(self) -> None:
        """No logger reports a fullgraph error, and the command may catch it, as pytest does."""
        module: Any = sys.modules[_CONVERTER]
        original = getattr(module, "augment_exc_message", None)
        if original is None:
            return

        def augment_exc_message(error: BaseException, *args: Any, **kwargs: Any) -> Any:
            result = original(error, *args, **kwargs)
            with contextlib.suppress(Exception):
                self.on_error(error)
            return result

        module.augment_exc_message = augment_exc_message

    def on_error(self, error: BaseException) -> None:
        if "Constraints violated" in str(error):
            self.write(violation=str(error))
        lines = traceback.format_exception(type(error), error, error.__traceback__)
        self.log("".join(line for line in lines if not line.startswith(f'  File "{_FOLDER}')))

    def on_export_error(self, error: BaseException) -> None:
        self.export_errors.add(repr(error))
        self.on_error(error)

    def on_exit(self) -> None:
        """Notes the count of graphs, and an error that only the final traceback shows."""
        with contextlib.suppress(Exception):
            counters = sys.modules["torch._dynamo.utils"].counters
            self.write(graphs=int(counters["stats"]["unique_graphs"]))
        with contextlib.suppress(Exception):
            if "torch" in sys.modules and hasattr(sys, "last_value"):
                self.note_version()
                error: Any = sys.last_value
                if self.export_errors.isdisjoint(map(repr, (error, error.__cause__))):
                    self.on_error(error)


class _Imports:
    """An import finder that finds nothing itself, and calls back once a module has run."""

    def __init__(self) -> None:
        self.listeners: dict[str, list[Callable[[Any], None]]] = {}
        sys.meta_path.insert(0, self)

    def after(self, name: str, listener: Callable[[Any], None]) -> None:
        if name in sys.modules:
            listener(sys.modules[name])
        else:
            self.listeners.setdefault(name, []).append(listener)

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name not in self.listeners:
            return None
        others = (each for each in sys.meta_path if each is not self and hasattr(each, "find_spec"))
        spec: Any = next(filter(None, (e.find_spec(name, path, target) for e in others)), None)
        if spec is None or spec.loader is None:
            return spec
        run = spec.loader.exec_module

        def exec_module(module: Any) -> None:
            run(module)
            for listener in self.listeners.pop(module.__name__, ()):
                with contextlib.suppress(Exception):
                    listener(module)

        spec.loader.exec_module = exec_module
        return spec


def _listen_to_artifact(name: str, listener: Callable[[str], None]) -> None:
    logger: Any = logging.getLogger(name)

    def handle(record: logging.LogRecord) -> None:
        # A fault here must never change what the command does.
        with contextlib.suppress(Exception):
            listener(logging.Formatter().format(record))
        if type(logger).isEnabledFor(logger, record.levelno):
            type(logger).handle(logger, record)

    logger.isEnabledFor = lambda level: True
    logger.handle = handle


def _listen_to_messages(
    name: str, listener: Callable[[str, tuple[Any, ...]], None], *levels: int
) -> None:
    """Enabling these loggers would make Dynamo do much more work, so only calls are heard."""
    logger = logging.getLogger(name)

    def heard(level: int) -> Callable[..., None]:
        def method(message: object, *args: Any, **kwargs: Any) -> None:
            with contextlib.suppress(Exception):
                if isinstance(message, str):
                    listener(message, args)
            kwargs["stacklevel"] = kwargs.get("stacklevel", 1) + 1
            logger.log(level, message, *args, **kwargs)

        return method

    vars(logger).update({logging.getLevelName(level).lower(): heard(level) for level in levels})


def _ask_for_recompiles(guards: Any) -> None:
    """Dynamo asks this before it logs a recompile. The logger still decides what is printed."""
    guards.is_recompiles_enabled = lambda: True


def _install() -> None:
    recorder = _Recorder()
    _listen_to_artifact(f"{_TRACER}.__trace_source", recorder.on_line)
    for name in _BREAK_LOGGERS:
        _listen_to_artifact(f"{name}.__graph_breaks", recorder.log)
    for name in (_TRACER, "torch._dynamo.output_graph"):
        _listen_to_messages(name, recorder.on_tracer, logging.DEBUG, logging.INFO)
    for name in ("recompiles", "recompiles_verbose"):
        _listen_to_artifact(f"{_GUARDS}.__{name}", recorder.on_recompile)
    _listen_to_messages(_CONVERTER, recorder.on_warning, logging.WARNING)
    recorder.after_import(_GUARDS, _ask_for_recompiles)
    for name in sorted(os.listdir(_FOLDER)):
        if name.startswith("dynlint_probe_"):
            __import__(os.path.splitext(name)[0]).install(recorder)
    atexit.register(recorder.on_exit)
    with contextlib.suppress(OSError), open(os.path.join(_FOLDER, "started"), "w"):
        pass


def _hand_over() -> None:
    """Leaves `sys.path`, and runs the sitecustomize that this one stands in front of."""
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _FOLDER]
    this = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


if __name__ == "sitecustomize":
    _install()
    _hand_over()
