"""Under which modes and releases a rule reports its own example."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from dynlint.core.findings import Finding
from dynlint.core.rule_info import RuleInfo
from dynlint.core.targets import OLDEST_VERIFIED, Release, describe_releases, release_name
from dynlint.workspace.linting import lint


class Setting(NamedTuple):
    title: str
    mode: str
    dynamic: bool = False


class Reported(NamedTuple):
    setting: Setting
    releases: tuple[Release, ...]
    effects: tuple[str, ...]


SETTINGS = (
    Setting("`torch.compile`", "compile"),
    Setting("`torch.compile(fullgraph=True)`", "fullgraph"),
    Setting("`torch.compile(dynamic=True)`", "compile", dynamic=True),
    Setting("`torch.export`", "export"),
    Setting("`torch.export` with dynamic sizes", "export", dynamic=True),
    Setting("`torch.onnx.export`", "onnx"),
)


def modes_of(rules: Sequence[RuleInfo], plugins: Sequence[str] = ()) -> dict[str, list[Reported]]:
    """By code, for the rules that have an example."""
    found: dict[str, list[Reported]] = {rule.code: [] for rule in rules if rule.bad}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pyproject.toml").touch()
        for rule in rules:
            Path(folder, f"{rule.code}.py").write_text(rule.bad, encoding="utf-8")
        for setting in SETTINGS if found else ():
            flags = {
                "target-torch": f">={release_name(OLDEST_VERIFIED)}",
                "mode": setting.mode,
                "dynamic": setting.dynamic,
                "plugins": list(plugins),
            }
            findings = lint([folder], flags, isolated=True, cache=False, jobs=1).findings
            for code, rows in found.items():
                rows.append(_reported(setting, code, findings))
    return found


def _reported(setting: Setting, code: str, findings: Sequence[Finding]) -> Reported:
    own = [each for each in findings if each.code == code == Path(each.location.path).stem]
    releases = sorted({release for each in own for release in each.releases})
    return Reported(setting, tuple(releases), tuple(sorted({each.effect for each in own})))


def describe_modes(rows: Sequence[Reported]) -> str:
    """A sentence and a Markdown table."""
    lines = [
        "dynlint reports this example as follows. Other code under this rule may differ.",
        "",
        "| Under | On torch | Effect |",
        "|---|---|---|",
    ]
    for setting, releases, effects in rows:
        listed = ", ".join(f"`{effect}`" for effect in effects)
        named = describe_releases(releases, open_ended=True) or "none"
        lines.append(f"| {setting.title} | {named} | {listed} |")
    return "\n".join(lines)
