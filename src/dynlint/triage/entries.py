"""Groups a log's lines into entries: one for each exception chain, break or recompile."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Literal

from dynlint.triage.cleaning import Cleaner, Line
from dynlint.triage.frames import LONGEST_CODE, Frame, frame_at, is_torch, is_users, parse_frame
from dynlint.triage.size_guards import Guard, SizeGuards
from dynlint.triage.traces import without_records

Form = Literal["exception", "break", "recompile", "size"]

_FRAMES_KEPT = 60
_PROCESSES_KEPT = 256
_MESSAGE_LINES = 12
_LONGEST_MESSAGE = 12_000
_LONGEST_MESSAGE_LINE = 3_000
_PATIENCE = 40
"""After this many lines that add nothing, only lines that could matter are cleaned."""

_WORTH_READING = re.compile(
    r"File|Frame|rror|xception|aceback|raph [bB]reak|ecompil|eason|Unsupported|user code|CONVERT"
    r"|\.exc\.|raised|_limit|Dynamo|GuardOn|\.py:\d+:? in |GRAPH|\x1b|function: |guard fail"
    r"|[gG]uard [aA]dded|create_(?:env|symbol)|set_replacement|fake kernel\.|issue\(s\)|TracerW"
    r"|Caused by"
)
_PLACE = r"(?P<path>.{1,400}?):(?P<row>\d{1,9})"
_HEADERS: tuple[tuple[Form, str], ...] = (
    ("break", rf"Graph break (?:\(user stack [^)]*\) )?in user code at {_PLACE}\b"),
    ("break", r"(?P<reason>Graph break from `Tensor.item\(\)`)"),
    ("break", r"Graph break: (?:skip: )?from user code at"),
    ("break", r"Graph break: (?P<reason>.*?)(?: from user code at:?)?$"),
    ("break", r"Break Reason \d+:"),
    ("break", r"(?P<reason>Backend compiler (?:failed with a fake tensor )?exception)"),
    ("break", r"(?P<reason>Skipping frame because there is a graph break in a for/while loop)"),
    (
        "break",
        r"(?:COMPILING GRAPH due to )?\[?GraphCompileReason\(reason=['\"](?!return_value)"
        r"(?P<reason>.*)['\"], user_stack=",
    ),
    (
        "break",
        r".{0,400}UserWarning: (?P<reason>(?:Graph break due to|Dynamo does not know how to"
        r" trace|nn.Module \w+ hooks? (?:is|are) (?:only partially|not yet) supported).*)",
    ),
    ("break", r"\d+\. (?P<reason>(?:Data dependent error|Mis(?:sing|matched) fake kernel)\.)$"),
    ("size", r"\d+\. (?P<reason>(?:Guard Added|Constraint violation error)\.)$"),
    ("break", r"(?:WARNING: )?(?P<reason>\d+ issue\(s\) found during export)"),
    ("break", rf"{_PLACE}: (?P<reason>TracerWarning: .*?\.)(?: |$)"),
    ("recompile", rf"Recompiling function (?P<function><.*?>|\S+) in {_PLACE}\b"),
    (
        "recompile",
        rf"torchdynamo hit recompilation .*? function '(?P<function>[^']*)' \({_PLACE}\)"
        r".*?guard failures: (?P<reason>.*)",
    ),
    ("recompile", r"torch(?:\._)?dynamo (?P<reason>hit config\.\w+ \(\d+\))"),
    (
        "exception",
        r"WON'T CONVERT (?P<function><.*>|\S+) (?P<path>.{1,400}?) line (?P<row>\d{1,9})",
    ),
)
_HEADER_PATTERNS = tuple((form, re.compile(pattern)) for form, pattern in _HEADERS)
_HEADER_HINT = re.compile(
    r"Graph b|Break R|Backend c|Skipping f|COMPILING|\[?GraphC|Recompiling|torch\S* hit|WON'T"
    r"|.{0,400}(?:User|Tracer)Warning|\d+\. [CDGM]|(?:WARNING: )?\d+ issue"
)
_NUMBERED_REASON = re.compile(r"\d+\. (\S.*)")
_LIMITED_FUNCTION = re.compile(rf"function: '(?P<function>[^']*)' \({_PLACE}\)")
_RECOMPILE_DETAIL = re.compile(
    rf"{_LIMITED_FUNCTION.pattern}|last reason:|triggered by the following guard"
)
_TRACEBACK = re.compile(
    r"(?:\w+ +|[╭─ ]+|\+ Exception Group )?T?raceback \(most recent call last\)|_{3,} .* _{3,}$"
)
_CHAINED = re.compile(
    r"The above exception was the direct|During handling of the above|(?:## )?Exception summary"
)
_USER_STACK = re.compile(
    r"from user code|User code traceback|User [Ss]tack|The following call raised this error"
    r"|=* ?The above exception occurred while processing|Original traceback|Found from ?:"
    r"|The graph break occurred in the following user code"
    r"|This occurred at the following (?:user )?stacktrace"
)
_OTHER_STACK = re.compile(
    r"Potential framework code culprit|Stack variable source attribution|Stack \(most recent"
    r"|Framework stack|.*originated from:$|.{0,40}start compiling .* stack"
    r"|And the following framework stacktrace|Data dependent variable '\w+' allocated at"
)
_END_OF_MESSAGE = re.compile(
    r"Set (?:TORCH|torch\._dynamo)|You can suppress|\*\*\* While handling|Ops per Graph"
    r"|To log all recompilation|[Tt]o diagnose recompilation|```|Please refer to|To view the report"
    r"|The error above occurred when calling"
)
_ERROR = re.compile(
    r"(?:<class ')?(?P<module>(?:[a-z_]\w*\.){0,12})(?P<name>[A-Z]\w{0,80})(?:'>)?(?::\s*|$)"
)
_ERROR_NAME = re.compile(
    r"(?:Error|Exception|Unsupported|Failed|SymNode|Missing|LimitHit|LimitExceeded|NotFound"
    r"|Decomp|Compiler|Interrupt|StopIteration)$"
)
_COMPILER_ERROR = re.compile(
    r"torch.*|Unsupported|BackendCompilerFailed|InductorError|TorchRuntimeError"
    r"|InternalTorchDynamoError|GuardOnDataDependentSymNode|ConstraintViolationError"
)
_VIOLATION = re.compile(r"Constraints violated|Specializations unexpectedly required")
_BACKEND_RAISED = re.compile(r"backend='\w+' raised:")
_REASON_LABEL = re.compile(r"(?:Graph Break )?Reason: (?:Unsupported: )?")
_PREAMBLE = re.compile(
    r"Encountered graph break (?:when|that)|Failed to handle graph break|torch.compile (?:cannot"
    r" properly resume|will skip)|triggered by the following|due to:|={5,}|-{5,}|[\^~ ]+$"
)
_DETAIL = re.compile(
    r"Explanation:|Developer debug context:|For more details about this graph break|target:"
    r"|While executing|Caused by:|.{0,300}\b(?:fatal )?error(?: C\d+)?: |\w+(?:Error|Exception): "
)
_MARKED_CODE = re.compile(r"(?:-*> *|❱ *)(?P<row>\d{1,9})[ │]+(?P<code>.*)")
_LISTING = re.compile(r"\d+(?: |$)|\(\.\.\.\)|\.\.\.<\d+ lines>|[\^~ ]+$|\[Previous line")
_PYTEST_PLACE = re.compile(r"(?P<path>(?:[A-Za-z]:)?[^\s:]{1,400}\.py):(?P<row>\d{1,9}):(?: \w+)?$")
_CAUSED_BY = re.compile(rf"Caused by: (?P<code>.*?) +# {_PLACE} in (?P<function>\S+)")
_GUARD_ITEM = re.compile(r"- +|last reason: *|reasons: *")


class LogEntry:
    """What a log says about one event."""

    def __init__(self, form: Form, logger: str) -> None:
        self.form = form
        self.logger = logger
        self.place: Frame | None = None
        """Named by the header: the line of a break, or the function that was being compiled."""
        self.cause: Frame | None = None
        """The line after "Caused by:", whose path may have lost its start."""
        self.reason: list[str] = []
        self.errors: list[list[str]] = []
        """The lines of each chained exception, the first cause first."""
        self.tracebacks: list[deque[Frame]] = []
        self.user_stacks: list[deque[Frame]] = []
        self.size = 0


def _at_guard(guard: Guard, errors: list[list[str]]) -> LogEntry:
    entry = LogEntry("size", "")
    entry.reason, entry.errors = [f"the guard {guard.test} was added"], errors
    entry.user_stacks.append(deque([guard.place]))
    return entry


class _Reader:
    """Follows the lines of one process."""

    def __init__(self, finished: list[LogEntry]) -> None:
        self._finished = finished
        self._numbered_reasons = False
        self._previous = ""
        self._guards = SizeGuards()
        self._reset()

    def _reset(self) -> None:
        self._entry: LogEntry | None = None
        self._frames: deque[Frame] | None = None
        self._message: list[str] | None = None
        self._details_only = False
        self._wants_code = False
        self._ignoring_frames = False
        self._chained = False
        self._traceback_begun = False
        self._just_opened = False
        self._wrapped = ""
        self._pytest_code = ""
        self.idle = _PATIENCE

    def close(self) -> None:
        if entry := self._entry:
            violation = next(filter(_VIOLATION.search, map(" ".join, entry.errors)), "")
            guards = self._guards.behind(violation) if violation else []
            placed = [_at_guard(guard, entry.errors) for guard in guards]
            self._finished += placed if placed and not entry.user_stacks else [entry]
        self._reset()

    def end_trace(self) -> None:
        self.close()
        self._finished += [_at_guard(guard, []) for guard in self._guards.unprompted()]

    def read(self, line: Line) -> None:
        text = line.text
        if not text:
            # A blank line ends a message, but for its labelled parts.
            if self._message and not is_unfinished(" ".join(self._message)):
                self._details_only = True
            return
        self.idle += 1
        if text == "create_env":
            self.end_trace()
        if self._guards.read(text):
            return
        if self._just_opened and self._entry and not self._entry.logger:
            self._entry.logger = line.logger  # a paste often begins after the first prefix
        self._just_opened = False
        if self._entry and self._entry.form == "recompile" and text.startswith("- "):
            text = text[2:].lstrip() if self._frames is not None or "User st" in text else text
        if text := self._unwrapped(text):
            if self._frame(text, line) or self._marker(text, line) or self._error(text, line):
                self.idle = 0
            elif self._entry and line.logger in ("", self._entry.logger):
                self._text(text, self._entry)
            self._previous = text

    def _unwrapped(self, text: str) -> str:
        """Joins a frame that a narrow console wrapped, holding it back until it is whole."""
        if self._wrapped and not text.startswith('File "'):
            gap = " " if self._wrapped.endswith((",", ", line", ", in")) else ""
            text = self._wrapped + gap + text
            text = re.sub(r'", ?l ?i ?n ?e ?', '", line ', text)
        self._wrapped = ""
        if text.startswith('File "') and len(text) < 500 and not re.search(r'", line \d', text):
            self._wrapped = text
            return ""
        return text

    def _open(self, form: Form, line: Line) -> LogEntry:
        self.close()
        self._entry = LogEntry(form, line.logger)
        self._just_opened = True
        return self._entry

    def _begin_stack(self, stacks: list[deque[Frame]]) -> deque[Frame]:
        self._frames = deque(maxlen=_FRAMES_KEPT)
        self._message = None
        self._ignoring_frames = self._wants_code = False
        del stacks[3:-1]
        stacks.append(self._frames)
        return self._frames

    def _begin_message(self, message: list[str]) -> None:
        self._message, self._frames = message, None
        self._details_only = self._wants_code = False

    def _frame(self, text: str, line: Line) -> bool:
        frame = parse_frame(text)
        if frame is None and (place := _PYTEST_PLACE.match(text)):
            frame = frame_at(place["path"], int(place["row"]), code=self._pytest_code)
            self._pytest_code = ""
            if self._entry and self._entry.errors and not self._traceback_begun:
                # pytest names the last frame after the exception.
                if self._entry.tracebacks:
                    self._entry.tracebacks[-1].append(frame)
                self._message = None
                return True
        if frame is None:
            return False
        if self._ignoring_frames and not self._traceback_begun:
            return True
        frames = self._stack_for(frame, line)
        # Dynamo's own recursion must not push the user's frames out.
        if len(frames) == _FRAMES_KEPT:
            spare = (i for i in range(1, _FRAMES_KEPT // 2) if not is_users(frames[i].path))
            del frames[next(spare, 0)]
        frames.append(frame)
        self._wants_code = not frame.code and not text.startswith("<FrameSummary")
        return True

    def _stack_for(self, frame: Frame, line: Line) -> deque[Frame]:
        entry = self._entry
        if entry and line.logger not in ("", entry.logger):
            entry = None
        if entry and not self._traceback_begun:
            if self._frames is not None:
                return self._frames
            if entry.form != "exception" and not entry.errors and not entry.user_stacks:
                return self._begin_stack(entry.user_stacks)
        if not (entry and self._continues(entry, frame)):
            entry = self._open("exception", line)
        self._chained = self._traceback_begun = False
        return self._begin_stack(entry.tracebacks)

    def _continues(self, entry: LogEntry, first: Frame) -> bool:
        """Whether a traceback that starts at `first` belongs to `entry`."""
        if self._chained:
            return True
        if not is_torch(first.path) or entry.form == "recompile" or self.idle > _PATIENCE:
            return False
        return not (entry.errors or entry.tracebacks)

    def _marker(self, text: str, line: Line) -> bool:
        entry = self._entry
        if _HEADER_HINT.match(text) and self._header(text, line):
            return True
        if _TRACEBACK.match(text):
            # An error from a compile worker quotes the worker's traceback.
            quoted = bool(self._message and self._message[-1].endswith(":"))
            self._chained = (self._chained or quoted) and not text.startswith("_")
            self._traceback_begun = True
            self._message, self._wants_code = None, False
        elif _CHAINED.match(text):
            # A cause that has no frames of its own begins a new chain.
            cause = _ERROR.match(self._previous)
            if self._message is None and cause and _ERROR_NAME.search(cause["name"]):
                self.close()
            self._chained = True
            self._message = self._frames = None
        elif _USER_STACK.match(text):
            if entry is None or (entry.user_stacks and self.idle > _PATIENCE):
                if not text.startswith(("from user code", "User code")):
                    return False
                entry = self._open("exception" if text.startswith("from") else "break", line)
            self._traceback_begun = False
            self._begin_stack(entry.user_stacks)
        elif _OTHER_STACK.match(text):
            self._ignoring_frames = True
            self._message = self._frames = None
        elif _END_OF_MESSAGE.match(text):
            self._message = self._frames = None
            self._numbered_reasons = False
        elif text.startswith("Break reasons:"):
            self._numbered_reasons = True
        elif self._numbered_reasons and (numbered := _NUMBERED_REASON.match(text)):
            self._begin_message(self._open("break", line).reason)
            self._keep(numbered[1])
        elif _RECOMPILE_DETAIL.match(text) and not (entry and entry.form == "recompile"):
            self._begin_message(self._open("recompile", line).reason)  # its header was cut off
            return False
        elif _REASON_LABEL.match(text) and text.startswith("Graph") and self._message != []:
            self._begin_message(self._open("break", line).reason)  # its header was cut off
            return False
        else:
            return False
        return True

    def _header(self, text: str, line: Line) -> bool:
        for form, pattern in _HEADER_PATTERNS:
            if not (found := pattern.match(text)):
                continue
            entry, parts = self._entry, found.groupdict()
            if entry and entry.form == "break" and self.idle < _PATIENCE:
                if text.startswith("Backend") and not entry.reason:
                    return False
                warned = entry.reason and entry.reason[0].startswith("Graph break from")
                if warned and not entry.user_stacks and not parts:
                    self._begin_stack(entry.user_stacks)
                    return True
            entry = self._open(form, line)
            if "path" in parts:
                entry.place = frame_at(parts["path"], int(parts["row"]), parts.get("function", ""))
            self._begin_message(entry.reason)
            if parts.get("reason"):
                self._keep(parts["reason"])
            if "TracerWarning" in text and entry.place:  # its line of code comes next
                self._begin_stack(entry.user_stacks).append(entry.place)
                self._wants_code = True
            return True
        return False

    def _error(self, text: str, line: Line) -> bool:
        entry = self._entry
        if _BACKEND_RAISED.match(text):
            if self._message and "BackendCompilerFailed" in self._message[0]:
                return False
            text = f"BackendCompilerFailed: {text}"
        found = _ERROR.match(text)
        if not found:
            return False
        name = found["module"] + found["name"]
        compilers = bool(_COMPILER_ERROR.fullmatch(name))
        if not (_ERROR_NAME.search(name) or (compilers and ":" in text)):
            return False
        in_traceback = entry and entry.tracebacks and self._frames is entry.tracebacks[-1]
        if not (in_traceback or (entry and self._chained)):
            if entry and (self._message == [] or self._previous.endswith("raised:")):
                return False
            if not compilers or (entry and self._message and self._previous.endswith(":")):
                return False
            entry = None
        entry = entry or self._open("exception", line)
        self._chained = self._traceback_begun = False
        del entry.errors[3:-1]
        entry.errors.append([])
        entry.size = 0
        self._begin_message(entry.errors[-1])
        self._keep(f"{found['name']}: {text[found.end() :]}".removesuffix(": "))
        return True

    def _text(self, text: str, entry: LogEntry) -> None:
        if text.startswith(">  "):
            self._pytest_code = text[1:].strip()
        if cause := _CAUSED_BY.match(text):
            entry.cause = frame_at(
                cause["path"], int(cause["row"]), *cause.group("function", "code")
            )
        if entry.form == "recompile":
            if function := _LIMITED_FUNCTION.match(text):
                path, row, name = function.group("path", "row", "function")
                entry.place = frame_at(path, int(row), name)
                return
            if not self._wants_code:
                self._guard(text, entry)
                return
        if self._frames:
            self._code(text, self._frames)
        elif self._message is not None and not _PREAMBLE.match(text):
            if label := _REASON_LABEL.match(text):
                text = text[label.end() :]
                if _PREAMBLE.match(text):
                    return
            if text.startswith("Hint:") or len(self._message) >= _MESSAGE_LINES:
                self._details_only = True
            if not self._details_only or _DETAIL.match(text):
                self._keep(text)

    def _guard(self, text: str, entry: LogEntry) -> None:
        if self._message is None or _PREAMBLE.match(text) or len(entry.reason) >= _MESSAGE_LINES:
            return
        item = _GUARD_ITEM.match(text)
        if item or not entry.reason:
            self._keep(re.sub(r"^\d+/\d+: ", "", text[item.end() if item else 0 :]))

    def _code(self, text: str, frames: deque[Frame]) -> None:
        if marked := _MARKED_CODE.match(text):
            code = marked["code"][:LONGEST_CODE]
            frames[-1] = frames[-1]._replace(row=frames[-1].row or int(marked["row"]), code=code)
        elif not self._wants_code:
            return
        elif not _LISTING.match(text) and not _PREAMBLE.match(text):
            frames[-1] = frames[-1]._replace(code=text[:LONGEST_CODE])
        self._wants_code = False
        self.idle = 0

    def _keep(self, text: str) -> None:
        if self._entry and self._message is not None and self._entry.size < _LONGEST_MESSAGE:
            half = _LONGEST_MESSAGE_LINE // 2
            if len(text) > _LONGEST_MESSAGE_LINE:  # the cause often comes last
                text = f"{text[:half]} ... {text[-half:]}"
            self._message.append(text)
            self._entry.size += len(text)
            self.idle = 0


def is_unfinished(message: str) -> bool:
    return message.endswith((":", ",")) or message.count("(") > message.count(")")


def read_entries(lines: Iterable[str]) -> Iterator[LogEntry]:
    finished: list[LogEntry] = []
    cleaner = Cleaner()
    reader = _Reader(finished)
    readers = {"": reader}
    quiet = _PATIENCE
    for raw in without_records(lines):
        if quiet >= _PATIENCE and not _WORTH_READING.search(raw):
            reader.idle += 1
            continue
        for line in cleaner.clean(raw):
            if line.process:
                # The first process to be named carries on from the lines that named none.
                known = "" if "" in readers else line.process
                reader = readers.pop(known) if known in readers else _Reader(finished)
                readers[line.process] = reader
                if len(readers) > _PROCESSES_KEPT:
                    readers.pop(next(iter(readers))).end_trace()
            reader.read(line)
            quiet = quiet + 1 if reader.idle else 0
        if finished:
            yield from finished
            finished.clear()
    for reader in readers.values():
        reader.end_trace()
    yield from finished
