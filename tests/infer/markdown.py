"""Reads the annotated snippets of snippets/*.md. test_snippets.py describes the format."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

from dynlint.core.findings import Finding

SNIPPETS = Path(__file__).parent / "snippets"
PRELUDE = "import torch; import torch.nn.functional as F; from torch import nn\n"
FORWARD = "class Model(nn.Module):\n    def forward(self, x):\n{}        return x\n"

_BLOCK = re.compile(r"^```(python|toml|yaml) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
_MARK = re.compile(r"  # ([a-z]+(?:-[a-z]+)+(?:, [a-z-]+)*)((?: \[.*?\])*)$")


class Mark(NamedTuple):
    file: str
    row: int
    rule: str
    phrases: list[str]


class Snippet(NamedTuple):
    title: str
    files: dict[str, str]
    known_fault: str

    def write(self, folder: Path) -> None:
        for name, text in {"pyproject.toml": "", **self.files}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")

    def marks(self) -> list[Mark]:
        return [
            Mark(name, row, rule, re.findall(r"\[(.*?)\]", found[2]))
            for name, text in self.files.items()
            for row, line in enumerate(text.splitlines(), 1)
            if (found := _MARK.search(line))
            for rule in found[1].split(", ")
        ]


def read_snippets(folder: Path = SNIPPETS) -> list[Snippet]:
    found = []
    for page in sorted(folder.glob("*.md")):
        for section in page.read_text(encoding="utf-8").split("\n## ")[1:]:
            title, _, body = section.partition("\n")
            fault = re.search(r"^Known fault: (.*)", body, re.MULTILINE)
            files = dict(_file(*block) for block in _BLOCK.findall(body))
            assert any(name.endswith(".py") for name in files), f"{page}: {title} has no code"
            found.append(Snippet(f"{page.stem}: {title}", files, fault[1] if fault else ""))
    return found


def _file(language: str, name: str, text: str) -> tuple[str, str]:
    if language != "python":
        return name or "dynlint.toml", text
    if name == "forward":
        name, text = "", FORWARD.format(textwrap.indent(text, " " * 8))
    return name or "model.py", PRELUDE + text


def describe(finding: Finding) -> str:
    """All that a mark's phrases are looked for in."""
    return "\n".join(
        [
            f"{finding.severity} {finding.effect} {finding.message}",
            *(note.text for note in finding.evidence),
            f"trace {' > '.join(step.function for step in finding.trace)}.",
            f"roots {', '.join(finding.roots)}.",
            f"cost {finding.cost}.",
        ]
    )
