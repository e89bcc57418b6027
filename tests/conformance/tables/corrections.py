"""Bring calls.toml and number_arguments.toml into line with what one release did."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from dynlint.core.targets import NEWEST, OLDEST_VERIFIED
from tests.conformance.tables.claims import (
    CAPTURED_BY,
    FLAGS,
    MODES,
    TABLES,
    Entry,
    harms,
    key_for,
)
from tests.conformance.tables.probes import Probe
from tests.conformance.tables.spelling import spell_names, spell_releases

RECORDED = range(OLDEST_VERIFIED[1], NEWEST[1] + 1)
FILES = {"calls": TABLES / "calls.toml", "arguments": TABLES / "number_arguments.toml"}


class Disagreement(NamedTuple):
    probe: Probe
    mode: str
    reason: str
    """Torch's words; empty where the probe traced."""

    def __str__(self) -> str:
        start = f"{self.probe.subject} [{self.mode}]"
        if self.reason:
            return f"{start}: harmed ({self.probe.rule}), not listed so: {self.reason}"
        return f"{start}: listed as harmed, but this traces: {self.probe.statement}"


def corrected(entry: Entry, found: Disagreement, minor: int) -> Entry:
    if found.mode in FLAGS:
        flags = " ".join(FLAGS.values()) if found.reason else FLAGS[found.mode]
        return {**entry, "captured-by": flags}
    wanted = {mode: {each for each in RECORDED if harms(entry, mode, each)} for mode in MODES}
    wanted[found.mode] = wanted[found.mode] - {minor} | ({minor} if found.reason else set())
    result = {key: value for key, value in entry.items() if key not in MODES}
    result["compile"] = spell_releases(wanted["compile"], RECORDED)
    for mode, minors in wanted.items():
        if minors != {each for each in RECORDED if harms(result, mode, each)}:
            result[mode] = spell_releases(minors, RECORDED)
    return result


def correct(table: str, entries: dict[str, Entry], found: Disagreement, minor: int) -> None:
    """A name that differs from its wildcard gets a row of its own."""
    subject = found.probe.subject
    key = key_for(subject, entries) or subject
    unlisted = {"rule": found.probe.rule, "compile": "none", "captured-by": CAPTURED_BY[table]}
    entry = corrected(entries.get(key, unlisted), found, minor)
    entries[subject if key.endswith("*") else key] = entry


def verdict_rows(table: str, entry: Entry) -> str:
    stated = [key for key in MODES if key in entry]
    if "capture" in entry and entry["captured-by"] != CAPTURED_BY[table]:
        stated.append("captured-by")
    return "\n".join(f'{key} = "{entry[key]}"' for key in stated)


def is_needed(key: str, entries: dict[str, Entry]) -> bool:
    others = {each: entry for each, entry in entries.items() if each != key}
    is_harmless = all(entries[key].get(mode, "none") == "none" for mode in MODES)
    return not is_harmless or key_for(key, others) is not None


def call_blocks(entries: dict[str, Entry]) -> Iterator[str]:
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, entry in entries.items():
        groups[entry["rule"], verdict_rows("calls", entry)].append(name)
    for (rule, verdict), names in sorted(groups.items(), key=lambda g: (g[0][0], min(g[1]))):
        yield f'[[calls]]\nrule = "{rule}"\n{spell_names("names", names)}\n{verdict}'


def argument_blocks(entries: dict[str, Entry]) -> Iterator[str]:
    places: dict[tuple[str, str], list[str]] = defaultdict(list)
    for key, entry in entries.items():
        name, _, place = key.partition(" ")
        places[name, verdict_rows("arguments", entry)].append(place)
    groups: dict[str, list[str]] = defaultdict(list)
    for (name, verdict), listed in sorted(places.items()):
        positions = [each for each in listed if each[0].isdigit()]
        kinds = {"positions": positions, "keywords": set(listed) - set(positions)}
        rows = [spell_names(key, each) for key, each in kinds.items() if each]
        groups["\n".join([*rows, verdict])].append(name)
    for rows, names in groups.items():
        yield f"[[arguments]]\n{spell_names('names', names)}\n{rows}"


def write_entries(table: str, entries: dict[str, Entry], path: Path | None = None) -> None:
    """Keeps the comment that the table starts with."""
    needed = {key: entry for key, entry in entries.items() if is_needed(key, entries)}
    blocks: Iterable[str] = (call_blocks if table == "calls" else argument_blocks)(needed)
    comment = FILES[table].read_text(encoding="utf-8").partition("\n\n")[0]
    (path or FILES[table]).write_text("\n\n".join([comment, *blocks]) + "\n", encoding="utf-8")
