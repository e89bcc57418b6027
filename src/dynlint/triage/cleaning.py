"""Takes off what terminals, launchers, CI services and web pages add to a log."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterator
from typing import NamedTuple


class Line(NamedTuple):
    text: str
    process: str = ""
    """Which of several interleaved processes wrote it, if the log says."""
    logger: str = ""
    """Which logging call wrote it, if the log says."""


_COLOUR = re.compile(
    r"(?:\x1b|\\x1b|\\u001b|\\033|\^\[|#033|␛|\ufffd)\[[\d;?]*[A-Za-z]"
    r"|\x1b\][^\x07\x1b]{0,500}(?:\x07|\x1b\\)|\x1b\(B|\[\d{1,3}(?:;\d{1,3})*m(?!\w*\])"
    r"|[\ufeff\u200b]"
)
_TAG = re.compile(r"</?(?:pre|code|span|div|p|td|tr|li|a|b|details|summary)(?: [^<>]{0,300})?>")
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]{1,400})\]\([\w+-]{3,30}:[^()\s]{0,1000}\)")
_HTML_LINE_END = re.compile(r"<br ?/?>|</(?:tr|div|p|li)>")
_ESCAPE = re.compile(r'\\(r\\n|[nt"\'\\])')
_UNESCAPED = {"r\\n": "\n", "n": "\n", "t": " "}
_ESCAPED_LOG = re.compile(
    r'(?<!\\)\\n(?: +File \\?"|from user code|Traceback \(| +Explanation| +User Stack'
    r'| +triggered by)|File \\"|last\):\\n'
)
_PROGRESS_BAR = re.compile(r"\d%\|[^|]{0,300}\| ?[\d.]+\w?/[\d.]+\w? \[[^\]]{0,200}\]")
_JSON_TEXT_KEYS = ("log", "message", "msg", "text", "textPayload", "data")
_TYPOGRAPHY = str.maketrans("“”‘’\xa0", "\"\"'' ")  # noqa: RUF001

_CLOCK = r"\d\d?:\d\d:\d\d(?:[.,:]\d+)?(?:Z|[+-]\d\d:?\d\d| UTC| [AP]M)?"
_TIME = rf"(?:(?:\d{{4}}[-/])?\d\d[-/]\d\d(?:[-/]\d{{2,4}})?[T _]+)?{_CLOCK}"
_LEVEL = r"(?:DEBUG|INFO|WARNING|WARN|ERROR|CRITICAL)"
_PREFIX = re.compile(
    rf"""(?:\s*(?:
        [VDIWEF]\d{{4}}\ {_CLOCK}\ +(?P<pid>\d+)\ (?P<call>[^\]]{{1,300}}:\d+)\]
      | (?:{_LEVEL}:)?(?P<logger>torch(?:dynamo|inductor|\._\w+|\.fx|\.onnx)[\w.]*)
        (?::\ \[{_LEVEL}\]|(?<!Error)(?<!Unsupported):(?=[A-Z]))
      | \[?{_TIME}\]?:?(?:\ -(?=\ ))?
      | \[(?:(?:rank|default|node|worker)\ ?\d+|__\w+|!?[-\d]+/[-\d_/]+|\d+|\d+,\d+|gw\d+
            |[\w./-]+\.py:\d+|{_LEVEL}|stderr|stdout)\](?:<std(?:err|out)>)?:?
      | \([\w:.-]+\ pid=\d+[^()]{{0,60}}\)
      | {_LEVEL}(?:\ -(?=\ )|:(?:root:|(?=\ ))|(?=\ ))
      | \#\#\[error\] | \#\d+\ \d+\.\d+(?=\ |$) | \d{{1,4}}:(?=\ |$) | E(?=\ \ |$)
      | [|│┃]
    ))+""",
    re.VERBOSE,
)
_PROCESS = re.compile(r"(?:rank|default|gw) ?\d+|pid=\d+|^\s*\d+:(?!\d)|\[\d+,\d+\]")
_TMUX_POSITION = re.compile(r"\s{2,}(?:\d\d:\d\d(?::\d\d)? )?\[\d+/\d+\]$")

# What can only begin a line. Text before one is an unknown prefix, or a line that lost its end.
_OPENER = re.compile(
    r"""(?<!\#\ )File\ ?"[^"]{1,500}",\ line\ \d | <FrameSummary\ file
      | Traceback\ \(most\ recent\ call\ last\):
      | (?<![\w.'])torch(?:\._dynamo|\._inductor|dynamo|inductor)\.exc\.\w+:
      | (?<![\w.'])torch\.fx\.experimental\.symbolic_shapes\.\w+:
      | from\ user\ code: | Graph\ break(?::|\ in\ user\ code|\ from\ `|\ \(user\ stack)
      | Recompiling\ function\ | WON'T\ CONVERT
      | (?<!Failed:\ )backend='\w+'\ raised:
      | torch(?:\._dynamo|dynamo)\ hit\ (?:config|recomp)
      | The\ above\ exception\ (?:was|occurred) | During\ handling\ of\ the\ above
      | Break\ (?:Reason\ \d+|reasons): | (?:Graph\ Break\ )?Reason:\  | User\ Stack:
      | User\ code\ traceback: | (?<=\ )(?:Explanation|Hint|Developer\ debug\ context):
      | For\ more\ details\ about\ this | The\ following\ call\ raised | Ops\ per\ Graph:
      | (?<!\w)function:\ '[^']{1,200}'\ \( | last\ reason: | triggered\ by\ the\ following
      | Set\ TORCH(?:_LOGS|DYNAMO_VERBOSE)=""",
    re.VERBOSE,
)
_OPENER_HINT = re.compile(
    r"File|Frame|raceb|torch|user code|Graph|Recomp|WON|raised|bove|Set T|eason|User|Hint|Expl|Dev"
    r"|function: |triggered"
)
_OWN_WORDS = re.compile(r"user code|raceback|Error\b|^(?:Explanation|Hint|Developer debug)")
_LONGEST_PREFIX = 200
_PREFIXES_KEPT = 6


class Cleaner:
    """Cleans the lines of one log, learning its prefixes as it goes."""

    def __init__(self) -> None:
        self._learnt: dict[str, re.Pattern[str]] = {}
        self._in_quote = False

    def clean(self, raw: str) -> Iterator[Line]:
        # A lone ">" is pytest marking a line; a run of them is a Markdown quotation.
        was_quoted, self._in_quote = self._in_quote, raw.startswith(">")
        if was_quoted and self._in_quote:
            raw = raw.lstrip("> ")
        for piece in _unwrap(raw):
            yield from self._strip(piece)

    def _strip(self, text: str) -> Iterator[Line]:
        whole = text
        known = _PREFIX.match(text)
        if known:
            text = text[known.end() :]
        text = text.lstrip()
        for learnt in self._learnt.values():
            if found := learnt.match(text):
                text = text[found.end() :]
                if again := _PREFIX.match(text):
                    known, text = again, text[again.end() :]
                break
        prefix = whole[: len(whole) - len(text)]
        named = _PROCESS.search(prefix) if known or self._learnt else None
        process = named[0].strip() if named else (known and known["pid"]) or ""
        logger = (known and (known["call"] or known["logger"])) or ""
        if text.endswith("]"):
            text = _TMUX_POSITION.sub("", text[-300:]).join((text[:-300], ""))
        for part in self._split(
            text.strip().rstrip("|│┃ \t").removeprefix("**").removesuffix("**")
        ):
            yield Line(part, process, logger)

    def _split(self, text: str) -> list[str]:
        if not _OPENER_HINT.search(text) or text.startswith("# File"):
            return [text]
        cuts = [found.start() for found in _OPENER.finditer(text)]
        if not cuts or cuts == [0]:
            return [text]
        if cuts[0]:
            if not _OWN_WORDS.search(head := text[: cuts[0]].rstrip()):
                self._learn(head)
            cuts.insert(0, 0)
        return [text[start:end].strip() for start, end in zip(cuts, [*cuts[1:], None], strict=True)]

    def _learn(self, prefix: str) -> None:
        if len(prefix) > _LONGEST_PREFIX:
            return
        words = (re.sub(r"\d+", r"\\d+", re.escape(word)) for word in prefix.split())
        shape = r"\s+".join(words) + (r"\b" if prefix[-1].isalnum() else "")
        self._learnt[shape] = re.compile(shape)
        if len(self._learnt) > _PREFIXES_KEPT:
            del self._learnt[next(iter(self._learnt))]


def _unwrap(raw: str) -> list[str]:
    """Undoes colour, HTML, and the quoting of a whole log as one JSON or Python string."""
    if raw.startswith('{"'):
        raw = _json_text(raw)
    if "](" in raw:
        raw = _MARKDOWN_LINK.sub(r"\1", raw)
    if "%|" in raw:
        raw = _PROGRESS_BAR.sub("\n", raw)
    if "[" in raw or not raw.isascii():
        raw = _COLOUR.sub("", raw)
    if not raw.isascii():
        raw = raw.translate(_TYPOGRAPHY)
    if "\\" in raw and _ESCAPED_LOG.search(raw):
        raw = _ESCAPE.sub(lambda found: _UNESCAPED.get(found[1], found[1]), raw)
    if "<" in raw:
        raw = _TAG.sub("", _HTML_LINE_END.sub("\n", raw))
    if "&" in raw and re.search(r"&(?:quot|lt|gt|amp|nbsp|#39|#x27|#34);", raw):
        raw = html.unescape(raw).replace("\xa0", " ")
    return raw.removesuffix("\n").split("\n")


def _json_text(raw: str) -> str:
    """The message of a structured log's record, and any other field of several lines."""
    try:
        record = json.loads(raw)
    except (ValueError, RecursionError):
        return raw
    texts = [
        value.removesuffix("\n")
        for key, value in record.items()
        if isinstance(value, str) and (key in _JSON_TEXT_KEYS or "\n" in value)
    ]
    return "\n".join(texts) if texts else raw
