"""The ways in which a log is disfigured on its way to a bug report."""

from __future__ import annotations

import gzip
import html
import json
import re
from collections.abc import Callable


def each_line(change: Callable[[int, str], str]) -> Callable[[str], bytes]:
    return lambda log: "\n".join(change(*pair) for pair in enumerate(log.split("\n"))).encode()


def two_ranks(log: str) -> bytes:
    """Rank 1 runs three lines behind rank 0."""
    lines = log.split("\n")
    first = [f"[rank0]: {line}" for line in lines] + [None] * 3
    second = [None] * 3 + [f"[rank1]: {line}" for line in lines]
    return "\n".join(x for pair in zip(first, second, strict=True) for x in pair if x).encode()


def in_a_page(log: str) -> bytes:
    before = "Skip to content\nError logs\nMy model fails, and print() shows nothing. Why?\n```\n"
    after = "\n```\nVersions\nI tried copy.deepcopy and tqdm too.\nSign in to comment\n"
    return (before + log + after).encode()


def wrapped_frames(log: str) -> bytes:
    frame = re.compile(r'^( *File ".{20})(.*", line)', re.MULTILINE)
    return frame.sub("\\1\n\\2", log).encode()


DIRT: dict[str, Callable[[str], bytes]] = {
    "github": each_line(lambda n, line: f"2025-03-01T10:00:{n % 60:02}.1234567Z {line}"),
    "clock": each_line(lambda n, line: f"[10:00:{n % 60:02}] {line}"),
    "python logging": each_line(lambda n, line: f"2024-01-02 03:04:05,{n:03} - ERROR - {line}"),
    "rank": each_line(lambda n, line: f"[rank3]:[rank3]: {line}"),
    "slurm": each_line(lambda n, line: f" 12: {line}"),
    "server": each_line(lambda n, line: f"(Worker_0 pid=41) ERROR 04-03 06:14:31 [a.py:9] {line}"),
    "compose": each_line(lambda n, line: f"trainer-1  | {line}"),
    "syslog": each_line(lambda n, line: f"Mar  3 10:00:{n % 60:02} box python[77]: {line}"),
    "gh cli": each_line(lambda n, line: f"test\tRun tests\t2025-03-01T10:00:00.{n:07}Z {line}"),
    "kaggle": each_line(lambda n, line: f"{n / 7:.1f}s\t{n}\t{line}"),
    "quoted": each_line(lambda n, line: f"> {line}"),
    "pytest": each_line(lambda n, line: f"E       {line}"),
    "colour": each_line(lambda n, line: f"\x1b[1;31m{line[:9]}\x1b[0m\x1b[35m{line[9:]}\x1b[0m"),
    "lost escapes": each_line(lambda n, line: f"[36m{line}[0m"),
    "stripped": each_line(lambda n, line: line.strip()),
    "table": each_line(lambda n, line: f"{line.strip()} | |"),
    "boxed": each_line(lambda n, line: f"│ {line} │"),
    "tmux": each_line(lambda n, line: line + ("" if n % 3 else " " * 30 + "10:00:00 [5/99]")),
    "double spaced": each_line(lambda n, line: f"{line}\n"),
    "no blank lines": lambda log: re.sub(r"\n\s*\n", "\n", log).encode(),
    "curly quotes": lambda log: re.sub(r'File "(.*?)"', "File \u201c\\1\u201d", log).encode(),
    "html": lambda log: f"<pre>{html.escape(log)}</pre>".replace("\n", "<br>").encode(),
    "json": lambda log: json.dumps({"level": "error", "text": log}).encode(),
    "json lines": each_line(lambda n, line: json.dumps({"log": f"{line}\n", "stream": "stderr"})),
    "page": in_a_page,
    "wrapped": wrapped_frames,
    "two ranks": two_ranks,
    "progress bar": lambda log: f"  3%|#  | 1/30\r  6%|## | 2/30 [00:01]{log}".encode(),
    "crlf": lambda log: log.replace("\n", "\r\n").encode(),
    "utf-16": lambda log: log.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 unmarked": lambda log: log.encode("utf-16-be"),
    "utf-16 appended": lambda log: b"starting\n" * 999 + log.encode("utf-16-le"),
    "latin-1": lambda log: b"caf\xe9\n" + log.encode(),
    "gzip": lambda log: gzip.compress(log.encode()),
}
