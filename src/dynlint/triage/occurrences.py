"""Reads one log entry: the user's line, torch's words, and the signature that fits."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import dropwhile
from typing import NamedTuple

from dynlint.triage.entries import LogEntry, is_unfinished
from dynlint.triage.frames import Frame, frame_at, is_users
from dynlint.triage.signatures import Evidence, Signature, find_signature


class LoggedEvent(NamedTuple):
    signature: Signature
    said: str
    """Torch's own words, shortened."""
    stack: tuple[Frame, ...]
    """The user's frames, outermost first. Empty if the log names none."""
    exact: bool
    """False if the last frame is only the compiled function or its caller."""
    innermost: Frame | None
    """The deepest frame that Dynamo traced, whoever's it is."""
    break_id: int | None
    operator: str


_STACK_KEPT = 12
_LONGEST_SAID = 320
_BREAK_ID = re.compile(r"/gb/gb(\d{4})\.html")
_COMPILER_FRAME = re.compile(
    r"/(?:_dynamo|_inductor|_export|_aot_autograd|torchdynamo|torch/export|onnx/_internal)/"
    r"|torchinductor|torch_compile_cache"
)
_TRACER_FRAME = re.compile(
    r"convert_frame|symbolic_convert|output_graph|inductor|aot_autograd|_dynamo/variables"
)
_ENTRANCE = re.compile(r"eval_frame\.py|torch/export/|torch/onnx/")
_COMPILER_ERROR = re.compile(
    r"Unsupported(?:OperatorError)?\b|(?:Inductor|TorchRuntime|InternalTorchDynamo|User|CppCompile"
    r"|ConstraintViolation|TorchExport|OnnxExporter|Recompile|ArgsMismatch"
    r"|UncapturedHigherOrderOp)Error|BackendCompilerFailed|LoweringException|GuardOnData"
    r"|InvalidCxx|TritonMissing|GPUTooOld|FailOn\w+LimitHit|\w+LimitExceeded|MissingOperator"
    r"|D\w+Output\w*Exception"
)
_RAISED_LATER = re.compile(
    r"AssertionError: Guard failed: |RuntimeError: Expected input at \*args"
    r"|RuntimeError: (?:Error: accessing .{0,20}output of CUDAGraphs|Constant \S+ is mutated)"
)
"""Errors that come after tracing, whose tracebacks may hold no frame of the compiler."""
_WRAPPER = re.compile(r"TorchExportError|OnnxExporterError|ConversionError|FailOnRecompile")
_NOT_THE_USERS = re.compile(
    r"(?:KeyboardInterrupt|ImportError|ModuleNotFoundError|\w*OutOfMemoryError)"
)
_OPERATOR = (
    re.compile(r"target: (\S+)"),
    re.compile(r"While executing %\S+ .*?target=(?:torch\.ops\.)?([\w.]+)"),
    re.compile(r"\b((?:aten|prims|quantized|torchvision|_?c10d_functional)(?:\.|::)[\w.]*\w)"),
)
_GUARD_COMMENT = re.compile(r"\s+# (?:(?P<code>.*?)  # )?(?P<path>\S+):(?P<row>\d{1,9}) in (\S+)")
_ARGUMENTS = re.compile(r"\(\*\(.*\*\*\{.*?\}\)(?=:)")
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_TELLS_MORE = re.compile(
    r"\berror(?: C\d+)?: |^- (?:You marked|Not all values|The values of|Received user)"
    r"|^When exporting, we|^torch\.ops\.|^The reason for the mismatch"
)
_ADVICE = re.compile(r" For more information, run with TORCH_LOGS.*| If you're using mark_dyn.*")
_BOILERPLATE = re.compile(
    r"Consider annotating your code using torch._check\*\(\)\. |\s*\(unhinted: .*"
    r"|\. (?:This function is either|Please (?:use|file)).*|; to enable, set .*"
    r"| For more information,.*|torch\._dynamo\.variables\.\w+\.|\s*\(HINT: .*"
    r"|A guard was added during.*?Specifically, |\. (?:If this type holds|Export only supports).*"
    r"| Stack trace: .*|, consider using torch\._dynamo\.config\.force_parameter.*"
)


def read_event(entry: LogEntry) -> LoggedEvent | None:
    """None if the entry is not about compiling, or says nothing."""
    running = [frame for traceback in entry.tracebacks for frame in traceback]
    if entry.form == "exception" and not _is_about_compiling(entry, running):
        return None
    frames, exact = _best_stack(entry)
    if entry.cause and is_users(entry.cause.path) and not (exact and _users(frames)):
        frames, exact = [*_users(frames), _with_whole_path(entry.cause, frames)], True
    stack = _users(frames)
    if entry.form == "break" and not (frames or entry.reason or entry.errors):
        return None
    reason = _guards(entry)[:1] if entry.form == "recompile" else [" ".join(entry.reason)]
    message = "\n".join(filter(None, [*reason, *(" ".join(error) for error in entry.errors)]))
    found = _BREAK_ID.search(message)
    evidence = Evidence(
        form=entry.form,
        break_id=int(found[1]) if found else None,
        message=message,
        through=_describe(_below_user(frames)) if entry.user_stacks or entry.place else "",
        inside=_describe(f for each in entry.tracebacks for f in _below_user(each, entrance=True)),
        line=stack[-1].code if stack and exact else "",
        callers="\n".join(frame.code for frame in stack[-3:-1]),
    )
    signature = find_signature(evidence)
    if signature is None:
        return None
    operators = (pattern.search(message) for pattern in _OPERATOR)
    return LoggedEvent(
        signature=signature,
        said=_said(entry),
        stack=stack[-_STACK_KEPT:],
        exact=exact,
        innermost=frames[-1] if frames else None,
        break_id=evidence.break_id,
        operator=next((f[1][:100] for f in operators if f), "")
        if signature.kind == "backend"
        else "",
    )


def _is_about_compiling(entry: LogEntry, running: Sequence[Frame]) -> bool:
    if entry.place or entry.user_stacks:
        return True
    if not entry.errors:  # cut off before its exception
        return any(_TRACER_FRAME.search(frame.path) for frame in running[-8:]) or (
            len(running) > 8 and any("symbolic_convert" in frame.path for frame in running)
        )
    if any(_COMPILER_ERROR.match(e[0]) or _RAISED_LATER.match(e[0]) for e in entry.errors):
        return True
    if _NOT_THE_USERS.match(entry.errors[0][0]):
        return any("inductor" in frame.path for frame in running) and not any(
            frame.function == "<module>" and not is_users(frame.path) for frame in running
        )
    return any(_COMPILER_FRAME.search(frame.path) for frame in running)


def _best_stack(entry: LogEntry) -> tuple[list[Frame], bool]:
    """The frames that best place the entry, and whether they reach the faulty line."""
    # "from user code" comes last and is the fullest. In a recompile, the first guard counts.
    stacks = entry.user_stacks if entry.form == "recompile" else entry.user_stacks[::-1]
    traced = next((list(stack) for stack in stacks if _users(stack)), [])
    if entry.form == "break" and entry.place and is_users(entry.place.path):
        rows = [(frame.path, frame.row) for frame in traced]
        if (entry.place.path, entry.place.row) not in rows:  # the stack was cut short
            traced.append(entry.place)
    if traced:
        return traced, True
    if entry.form == "recompile" and (commented := _guard_frame(entry)):
        return [commented], True
    if entry.place:
        return [entry.place], entry.form == "break"
    for traceback in entry.tracebacks:
        if _users(traceback):
            below = _below_user(traceback)
            entered = any(_TRACER_FRAME.search(f.path) or _ENTRANCE.search(f.path) for f in below)
            raised = not entered and bool(entry.errors) and not _hides_its_frames(entry)
            return list(traceback), raised or _is_run_by_export(traceback)
    return next((list(stack) for stack in stacks if stack), []), True


def _with_whole_path(frame: Frame, others: Iterable[Frame]) -> Frame:
    """Torch cuts the start off the path in a comment, even in the middle of a name."""
    whole = (each.path for each in others if each.path.endswith(frame.path))
    return frame._replace(path=next(whole, frame.path))


def _is_run_by_export(traceback: Iterable[Frame]) -> bool:
    """Non-strict export calls the model, so the model's own frames are in the traceback."""
    inside = dropwhile(lambda frame: "torch/export/" not in frame.path, traceback)
    return bool(_users(inside))


def _hides_its_frames(entry: LogEntry) -> bool:
    """Newer releases cut Dynamo's frames from these, so the traceback ends at the call."""
    return entry.errors[0][0].startswith(("Unsupported", "Inductor", "BackendC", "TorchRuntime"))


def _users(frames: Iterable[Frame]) -> tuple[Frame, ...]:
    return tuple(frame for frame in frames if frame.row and is_users(frame.path))


def _below_user(frames: Iterable[Frame], entrance: bool = False) -> list[Frame]:
    """The frames under the user's deepest, and with `entrance` those that began compiling."""
    below: list[Frame] = []
    for frame in frames:
        if is_users(frame.path):
            below = [each for each in below if entrance and _ENTRANCE.search(each.path)]
        else:
            below.append(frame)
    return below


def _describe(frames: Iterable[Frame]) -> str:
    return " | ".join(f"{frame.path} {frame.function}: {frame.code[:40]}" for frame in frames)


def _guards(entry: LogEntry) -> list[str]:
    guards = [guard for guard in entry.reason if not guard.startswith("hit config")]
    # The oldest releases print a list of strings.
    return [re.sub(r"""^[\[(]+['"]|\s+# .*|\s*\(HINT: .*""", "", guard) for guard in guards]


def _guard_frame(entry: LogEntry) -> Frame | None:
    for guard in entry.reason:
        if found := _GUARD_COMMENT.search(guard):
            frame = frame_at(found["path"], int(found["row"]), found[4], found["code"] or "")
            if entry.place and entry.place.path.endswith(frame.path):
                return _with_whole_path(frame, [entry.place])
            return frame if is_users(frame.path) else None
    return None


def _said(entry: LogEntry) -> str:
    if entry.form == "recompile":
        limit = [line for line in entry.reason if line.startswith("hit config")]
        return _shorten(": ".join([*limit, *_guards(entry)[:1]]))
    if entry.form == "size":
        violated = _principal(entry.errors)[:1]
        return _shorten(" ".join([*map(_shorten, violated), *entry.reason]))
    lines = entry.reason if entry.form == "break" and entry.reason else _principal(entry.errors)
    if not lines:
        return ""
    labelled = {line.partition(":")[0]: line.partition(":")[2].strip() for line in lines[::-1]}
    if "Explanation" in labelled:
        explained = labelled["Explanation"]
        telling = "fake tensors" in explained or not labelled.get("Developer debug context")
        detail = explained if telling else labelled["Developer debug context"]
        return _shorten(f"{lines[0]}: {detail}".removesuffix(": "))
    said, *rest = (_ADVICE.sub("", line) for line in lines)
    for line in rest:
        if is_unfinished(said) or _TELLS_MORE.search(line):
            said += f" {line}"
    return _shorten(said)


def _principal(errors: Sequence[list[str]]) -> list[str]:
    """The exception of a chain that says most: torch's last, but not a mere wrapper."""
    plain = [error for error in errors if not _WRAPPER.match(error[0])] or list(errors)
    compilers = [error for error in plain if _COMPILER_ERROR.match(error[0])]
    return compilers[-1] if compilers else plain[0] if plain else []


def _shorten(text: str) -> str:
    text = _BOILERPLATE.sub("", _ADDRESS.sub("", _ARGUMENTS.sub("(...)", text)))
    text = " ".join(text.removeprefix("Unsupported: ").split())
    if len(text) <= _LONGEST_SAID:
        return text
    return f"{text[: _LONGEST_SAID * 2 // 3]} ... {text[-_LONGEST_SAID // 3 :]}"
