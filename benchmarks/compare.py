"""Times dynlint beside other tools on pinned packages, and prints Markdown tables.

Wants an idle machine. Exits 1 if a target is missed. docs/performance.md has the method.
"""

from __future__ import annotations

import argparse
import os
import platform
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from measure import Cost, mean, measure
from pinned import PACKAGES, Package, source_of, tool

PARSE = """import ast, pathlib, sys
for name in map(pathlib.Path, sys.argv[1:]):
    for path in name.rglob("*.py") if name.is_dir() else [name]:
        ast.parse(path.read_bytes())
"""
TARGETS_ARE_FOR = "transformers"
GROWTH = 10
SHORT_RUN_REPEATS = 4
# dynlint reads a file again if it changed in the last two seconds, as a fresh copy has.
SETTLE_SECONDS = 2.1


class Ratio(NamedTuple):
    name: str
    value: float
    limit: float


class Bench(NamedTuple):
    """A scratch copy of one package."""

    package: Package
    root: Path
    repeats: int

    def best(self, run: Callable[[], Cost]) -> Cost:
        return min(run() for _ in range(self.repeats))

    def dynlint(self, *arguments: str) -> Cost:
        command = [str(Path(sys.executable).with_name("dynlint")), "--target-torch", "2.13"]
        return measure([*command, *arguments], self.root)

    def cold(self, *paths: str) -> Cost:
        shutil.rmtree(self.root / ".cache", ignore_errors=True)
        return self.warm(*paths)

    def warm(self, *paths: str) -> Cost:
        return self.dynlint("--cache-dir", ".cache", *paths)

    def peers(self, *paths: str, repeats: int = 1) -> dict[str, Cost]:
        commands = {
            "pyflakes": [tool("pyflakes")],
            "Ruff": [tool("ruff"), "check", "--isolated", "--no-cache"],
            "ast.parse": [sys.executable, "-c", PARSE],
        }
        return {
            name: min(measure([*command, *paths], self.root) for _ in range(repeats))
            for name, command in commands.items()
        }


def whole_package(bench: Bench) -> Iterator[Ratio]:
    folder = bench.package.folder
    costs = bench.peers(folder)
    cold = costs["dynlint, cold"] = bench.cold(folder)
    # A shared machine's speed drifts, so the yardstick is taken on both sides.
    again = measure([tool("pyflakes"), folder], bench.root)
    peer = costs["pyflakes"] = mean([costs["pyflakes"], again])
    warm = costs["dynlint, warm"] = bench.best(lambda: bench.warm(folder))
    lines = count_lines(list((bench.root / folder).rglob("*.py")))
    print_costs(f"{bench.package.requirement}, {lines:,} lines", costs)
    yield Ratio("whole package, cold: CPU time to pyflakes'", cold.cpu / peer.cpu, 0.75)
    yield Ratio("whole package, cold: wall time to pyflakes'", cold.wall / peer.wall, 0.45)
    yield Ratio("whole package, warm: wall time to pyflakes'", warm.wall / peer.wall, 0.03)
    yield Ratio("peak memory of any process, MB", max(cold.megabytes, warm.megabytes), 500)


def one_file(bench: Bench) -> Iterator[Ratio]:
    name = f"{bench.package.folder}/{bench.package.model_file}"

    def after_edit() -> Cost:
        with open(bench.root / name, "a") as file:
            file.write(f"EDITED_AT_{time.time_ns()} = 1\n")
        return bench.warm(name)

    costs = bench.peers(name, repeats=bench.repeats)
    # In turns, as each run is shorter than the spells in which a shared machine is slow.
    turns = [
        (measure([tool("pyflakes"), name], bench.root), bench.cold(name), after_edit())
        for _ in range(bench.repeats * SHORT_RUN_REPEATS)
    ]
    peer, cold, edited = map(min, zip(*turns, strict=True))
    costs |= {"pyflakes": peer, "dynlint, cold": cold, "dynlint, just edited": edited}
    print_costs(name, costs)
    yield Ratio("one file, cold: wall time to pyflakes'", cold.wall / peer.wall, 8)
    yield Ratio("one file, edited: wall time to pyflakes'", edited.wall / peer.wall, 3)


def torchfix_subset(bench: Bench, lines: int) -> Iterator[Ratio]:
    chosen: list[Path] = []
    for path in sorted((bench.root / bench.package.folder).glob(bench.package.model_files)):
        if b"import torch" in path.read_bytes() and count_lines(chosen) < lines:
            chosen.append(path)
    names = [str(path.relative_to(bench.root)) for path in chosen]
    costs = bench.peers(*names)
    slow = costs["TorchFix"] = measure([tool("torchfix"), "--select=ALL", *names], bench.root)
    cold = costs["dynlint, cold"] = bench.cold(*names)
    print_costs(f"{len(names)} model files, {count_lines(chosen):,} lines", costs)
    yield Ratio("model files, cold: CPU time to TorchFix's", cold.cpu / slow.cpu, 1 / 30)


def growth(package: Package) -> Ratio:
    """One project that holds one copy of the package, against one that holds ten."""
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as many:
        small_run, large_run = copies(package, Path(one), 1), copies(package, Path(many), GROWTH)
        # Both take about as long in all, so that a drift in the machine's speed falls on both.
        before = [small_run() for _ in range(GROWTH // 2)]
        large = large_run()
        small = mean([*before, *(small_run() for _ in range(GROWTH // 2))])
    costs = {"dynlint, 1 x": small, f"dynlint, {GROWTH} x": large}
    print_costs(f"Copies of {package.requirement}, in one process", costs)
    return Ratio(f"{GROWTH} times the code: CPU time", large.cpu / small.cpu, 12)


def copies(package: Package, root: Path, count: int) -> Callable[[], Cost]:
    """Fills `root` with a project, and returns a run on it."""
    (root / "pyproject.toml").write_text("[tool.dynlint]\n")
    for number in range(count):
        shutil.copytree(source_of(package), root / f"copy{number}" / package.folder)
    return lambda: Bench(package, root, 1).dynlint("--no-cache", "--jobs", "1", ".")


def count_lines(paths: Sequence[Path]) -> int:
    return sum(path.read_bytes().count(b"\n") for path in paths)


def print_costs(title: str, costs: Mapping[str, Cost]) -> None:
    base = next(iter(costs))
    print(f"\n### {title}\n")
    print(f"| Tool | Wall (s) | CPU (s) | Wall to {base} | CPU to {base} | Peak (MB) |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, (wall, cpu, megabytes) in costs.items():
        ratios = f"{wall / costs[base].wall:.3f} | {cpu / costs[base].cpu:.3f}"
        print(f"| {name} | {wall:.2f} | {cpu:.2f} | {ratios} | {megabytes:.0f} |", flush=True)


def print_targets(ratios: Sequence[Ratio]) -> None:
    print("\n### Targets\n\n| Measure | Value | At most | Met |\n|---|--:|--:|---|")
    for name, value, limit in ratios:
        print(f"| {name} | {value:.3g} | {limit:.3g} | {'yes' if value <= limit else 'no'} |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--package", choices=PACKAGES, default=TARGETS_ARE_FOR)
    parser.add_argument("--growth-package", choices=PACKAGES, default="timm")
    parser.add_argument("--subset-lines", type=int, default=27_000, help="0 leaves out TorchFix")
    parser.add_argument("--repeats", type=int, default=5, help="for runs of about a second")
    options = parser.parse_args()
    package = PACKAGES[options.package]
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(package, Path(scratch), max(options.repeats, 1))
        shutil.copytree(source_of(package), bench.root / package.folder)
        time.sleep(SETTLE_SECONDS)
        ratios = [*whole_package(bench), *one_file(bench)]
        if options.subset_lines > 0:
            ratios += torchfix_subset(bench, options.subset_lines)
    if options.package != TARGETS_ARE_FOR:
        ratios.clear()
    ratios.append(growth(PACKAGES[options.growth_package]))
    print_targets(ratios)
    return int(any(value > limit for _, value, limit in ratios))


if __name__ == "__main__":
    sys.exit(main())
