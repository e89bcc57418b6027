"""What the tables claim. Read apart from dynlint's loader, so that each checks the other."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import tomli

TABLES = Path(__file__).parents[3] / "src" / "dynlint" / "torchdb"
MODES = ("compile", "fullgraph", "capture", "dynamic", "export")
FLAGS = {"scalars": "capture_scalar_outputs", "shapes": "capture_dynamic_output_shape_ops"}
"""Two more modes: each flag of `capture` alone."""
CAPTURED_BY = {"calls": " ".join(FLAGS.values()), "arguments": FLAGS["scalars"]}
LAST_STRICT_EXPORT = 7

Entry = dict[str, str]


def read_toml(path: Path) -> dict[str, Any]:
    return tomli.loads(path.read_text(encoding="utf-8"))


def covers(releases: str, minor: int) -> bool:
    """Whether a value such as "<=2.5, 2.8-2.10" holds torch 2.<minor>."""
    if releases in ("all", "none"):
        return releases == "all"
    for part in map(str.strip, releases.split(",")):
        ends = [int(end.split(".")[1]) for end in part.split("-")]
        if (part.startswith("<=") or ends[0] <= minor) and (
            part.startswith(">=") or minor <= ends[-1]
        ):
            return True
    return False


def harms(entry: Entry | None, mode: str, minor: int) -> bool:
    if entry is None:
        return False
    if mode in FLAGS:
        mode = "capture" if entry.get("captured-by") == FLAGS[mode] else "compile"
    if mode == "export" and mode not in entry and minor > LAST_STRICT_EXPORT:
        return False
    return covers(entry.get(mode, entry["compile"]), minor)


def call_entries() -> list[tuple[str, Entry]]:
    entries = read_toml(TABLES / "calls.toml")["calls"]
    return [
        (name, {"captured-by": CAPTURED_BY["calls"], **entry})
        for entry in entries
        for name in entry["names"].split()
    ]


def argument_entries() -> list[tuple[str, Entry]]:
    """Keyed by a name, a space and a keyword, a position, or an open range such as "0-"."""
    return [
        (f"{name} {place}", {"captured-by": CAPTURED_BY["arguments"], **entry})
        for entry in read_toml(TABLES / "number_arguments.toml")["arguments"]
        for name in entry["names"].split()
        for place in f"{entry.get('positions', '')} {entry.get('keywords', '')}".split()
    ]


def return_kinds() -> list[tuple[tuple[str, str], str]]:
    return [
        ((section, name), kind)
        for section, kinds in read_toml(TABLES / "returns.toml").items()
        for kind, names in kinds.items()
        for name in names.split()
    ]


def key_for(subject: str, entries: dict[str, Entry]) -> str | None:
    """The key that speaks for a subject: itself, else an open range or the nearest wildcard."""
    name, _, place = subject.partition(" ")
    if place.isdigit():
        wider = [f"{name} {start}-" for start in range(int(place) + 1)]
    else:
        parts = name.split(".")
        wider = [".".join([*parts[:count], "*"]) for count in range(len(parts) - 1, 0, -1)]
    return next((key for key in (subject, *wider) if key in entries), None)
