"""Replaces IPython's own syntax in a notebook cell with Python, line for line."""

from __future__ import annotations

import re

from dynlint.source.syntax.tokens import tokens

# Cell magics whose body is Python that runs in the notebook's namespace.
_PYTHON_CELL_MAGICS = frozenset({"capture", "debug", "memit", "prun", "px", "time", "timeit"})
# Those whose body is Python that is saved as a file, or run by another process.
_OWN_PROGRAM = re.compile(
    r"""%%(?: (?:write)?file \s .* \.py ['"]? (?:\s+-[-\w]+)* $
            | (?:script \s+ (?:\S*/)?)? (?:python|pypy) (?:3[\d.]*)? (?:\s|$) )""",
    re.VERBOSE,
)
# IPython accepts these without their percent sign.
_AUTOMAGICS = (
    "alias|autoreload|cat|cd|conda|cp|env|history|less|ll|load|load_ext|ls|man|matplotlib|mkdir|"
    "more|mv|pip|pwd|pylab|reload_ext|rm|rmdir|run|set_env|time|timeit|uv|who|whos"
)
_MAGIC_LINE = re.compile(
    rf"""[%!?/,;]
    | [\w.*\[\]]+\?\??\s*$
    | (?:{_AUTOMAGICS})[ \t]+(?!(?:if|in|is|and|or|not)\b)(?:[\w~$"']|[-/.]+(?:[\w/]|$))""",
    re.VERBOSE,
)
_CAPTURE = re.compile(r"([\w.,()\[\]* \t]+=\s*)[%!]")


def python_lines(source: str) -> list[str]:
    """As many lines as the cell has. Lines of Python are unchanged."""
    lines = source.split("\n")
    cell_magic = re.match(r"%%(\S*)", _opening(lines))
    if cell_magic and cell_magic[1] not in _PYTHON_CELL_MAGICS and not is_own_program(source):
        return [""] * len(lines)

    data = source.encode()
    row = offset = 0
    while row < len(lines):
        stand_in = _stand_in(lines[row])
        if stand_in is None:
            end = next((t.end for t in tokens(data, offset) if t.kind == "newline"), len(data) + 1)
            row += data.count(b"\n", offset, end - 1) + 1
            offset = end
            continue
        continued = True
        while continued and row < len(lines):
            continued = lines[row].endswith("\\")
            offset += len(lines[row].encode()) + 1
            lines[row], stand_in = stand_in, ""
            row += 1
    return lines


def is_own_program(source: str) -> bool:
    return bool(_OWN_PROGRAM.match(_opening(source.split("\n"))))


def starts_indented(lines: list[str]) -> bool:
    return next((line[0] in " \t" for line in lines if _is_code(line)), False)


def _opening(lines: list[str]) -> str:
    return next((line.strip() for line in lines if _is_code(line)), "")


def _is_code(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")


def _stand_in(line: str) -> str | None:
    code = line.lstrip()
    if code.startswith("%%"):
        return ""
    if _MAGIC_LINE.match(code):
        return line[: len(line) - len(code)] + "pass"
    capture = _CAPTURE.match(line)
    return capture and capture[1] + "get_ipython()"
