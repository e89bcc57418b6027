"""What the parts of the benchmark share: a scratch project, an edit, and the tables."""

from __future__ import annotations

import ast
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import Cost, measure
from evaluation import sources

_VERSIONS = {"transformers": "4.57.6", "timm": "1.0.32", "pyflakes": "3.4.0"}
BERT = "transformers/models/bert/modeling_bert.py"
LLAMA = "transformers/models/llama/modeling_llama.py"
# dynlint reads a file again if it changed in the last two seconds, as a fresh copy has.
SETTLE_SECONDS = 2.1


class Ratio(NamedTuple):
    name: str
    seconds: float | None
    value: float


class Bench(NamedTuple):
    root: Path
    repeats: int
    clones: Path | None = None

    def dynlint(self, *arguments: str) -> Cost:
        command = [str(Path(sys.executable).with_name("dynlint")), "--target-torch", "2.13"]
        return measure([*command, *arguments], self.root)

    def cold(self, *arguments: str) -> Cost:
        shutil.rmtree(self.root / ".cold", ignore_errors=True)
        return self.dynlint("--cache-dir", ".cold", *arguments)

    def pyflakes(self, path: str | Path) -> Cost:
        home = str(source_of("pyflakes").parent)
        return measure([sys.executable, "-m", "pyflakes", str(path)], self.root, PYTHONPATH=home)


def source_of(package: str) -> Path:
    return sources.package(f"{package}=={_VERSIONS[package]}") / package


def edited(source: str, function: str, statement: str) -> str:
    """The source with one more statement in a function, before its last."""
    node = ast.parse(source)
    for name in function.split("."):
        node = next(each for each in node.body if getattr(each, "name", None) == name)
    last, lines = node.body[-1], source.split("\n")
    lines.insert(last.lineno - 1, " " * last.col_offset + statement)
    return "\n".join(lines)


def print_costs(title: str, costs: Mapping[str, Cost]) -> None:
    base = next(iter(costs))
    print(f"\n### {title}\n")
    print(f"| Run | Wall (s) | CPU (s) | Wall to {base} | CPU to {base} | Peak (MB) |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, (wall, cpu, megabytes) in costs.items():
        ratios = f"{wall / costs[base].wall:.3f} | {cpu / costs[base].cpu:.3f}"
        print(f"| {name} | {wall:.2f} | {cpu:.2f} | {ratios} | {megabytes:.0f} |", flush=True)


def print_ratios(ratios: Sequence[Ratio]) -> None:
    print("\n### Summary\n\n| Run | Time | Ratio |\n|---|--:|--:|")
    for name, seconds, value in ratios:
        time = "" if seconds is None else f"{seconds:.3g} s"
        print(f"| {name} | {time} | {value:.3g} |")
