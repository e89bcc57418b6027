"""Writes docs/rules/ from the rules: a page for each, and an index."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from dynlint.cli.rule_modes import Reported, describe_modes, modes_of
from dynlint.core.rule_info import RuleInfo
from dynlint.judge.registry import rule_infos

PAGES = Path(__file__).resolve().parents[1] / "docs" / "rules"
NOTICE = "<!-- Written by `python scripts/rule_pages.py` from rules/. Edit the rule instead. -->"
GROUPS = {
    "DYN0": "Files and comments",
    "DYN1": "Values that depend on data",
    "DYN2": "Side effects",
    "DYN3": "Python that Dynamo can't trace",
    "DYN4": "torch APIs",
    "DYN5": "Recompiles and dynamic shapes",
    "DYN6": "Export and ONNX",
    "DYN7": "The set-up and the backward pass",
}
INTRODUCTION = """\
Each rule covers the problems that share one cure. `dynlint rule NAME` explains a rule in
the terminal. [Select rules](../configuration.md#selecting-rules) by code, prefix or name, or
[write your own](../writing-rules.md)."""


def table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


def page(rule: RuleInfo, modes: Sequence[Reported]) -> str:
    parts = [NOTICE, f"# {rule.name} ({rule.code})", rule.summary, rule.explanation]
    if rule.bad:
        parts += ["## Example", f"```python\n{rule.bad}\n```", describe_modes(modes)]
    if rule.good:
        parts += ["## Use instead", f"```python\n{rule.good}\n```"]
    return "\n\n".join(filter(None, parts)) + "\n"


def index(rules: Sequence[RuleInfo]) -> str:
    groups: dict[str, list[tuple[str, str, str]]] = {}
    for rule in rules:
        row = (rule.code, f"[{rule.name}]({rule.name}.md)", rule.summary.replace("|", r"\|"))
        groups.setdefault(GROUPS[rule.code[:4]], []).append(row)
    parts = [NOTICE, "# Rules", INTRODUCTION]
    for title, rows in groups.items():
        parts += [f"## {title}", table(("Code", "Name", "Reports"), rows)]
    return "\n\n".join(parts) + "\n"


def render_pages() -> dict[str, str]:
    rules = rule_infos()
    modes = modes_of(rules)
    pages = {f"{rule.name}.md": page(rule, modes.get(rule.code, ())) for rule in rules}
    return {"README.md": index(rules), **pages}


def stale_pages(folder: Path, pages: Mapping[str, str]) -> list[str]:
    """The pages that are missing, out of date, or of a rule that is gone."""
    stored = {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*.md")}
    return sorted(name for name in {*stored, *pages} if stored.get(name) != pages.get(name))


def main(arguments: Sequence[str] | None = None, folder: Path = PAGES) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 if stale")
    check = parser.parse_args(arguments).check
    pages = render_pages()
    stale = stale_pages(folder, pages)
    if check:
        for name in stale:
            print(f"{folder / name} is stale: run `python scripts/rule_pages.py`", file=sys.stderr)
        return 1 if stale else 0
    folder.mkdir(parents=True, exist_ok=True)
    for name in stale:
        if name in pages:
            (folder / name).write_text(pages[name], encoding="utf-8", newline="\n")
        else:
            (folder / name).unlink()
    print(f"{len(stale)} of {len(pages)} pages changed")
    return 0


if __name__ == "__main__":
    sys.exit(main())
