"""Times dynlint beside pyflakes on pinned packages, and prints Markdown tables.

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
from collections.abc import Callable, Iterator
from pathlib import Path

from bench import BERT, SETTLE_SECONDS, Bench, Ratio, print_costs, print_targets
from editing import hooks, keystrokes, session, since
from measure import Cost, mean, measure
from pinned import source_of, tool
from sites import sites

GROWTH = 10
TORCHFIX_LINES = 27_000


def package(bench: Bench) -> Iterator[Ratio]:
    peer, cold = bench.pyflakes("transformers"), bench.dynlint("transformers")
    warm = min(bench.dynlint("transformers") for _ in range(bench.repeats))
    lines = sum(map(_lines_in, (bench.root / "transformers").rglob("*.py")))
    print_costs(f"transformers, {lines:,} lines", {"pyflakes": peer, "cold": cold, "warm": warm})
    yield Ratio("Whole package, cold, CPU time", cold.cpu, cold.cpu / peer.cpu, 1.5)
    yield Ratio("Whole package, cold", cold.wall, cold.wall / peer.wall, 0.85)
    yield Ratio("Whole package, warm", warm.wall, warm.wall / peer.wall, 0.03)
    yield Ratio("Peak memory of any process, MB", None, max(cold.megabytes, warm.megabytes), 500)


def one_file(bench: Bench) -> Iterator[Ratio]:
    turns = [(bench.pyflakes(BERT), bench.cold(BERT)) for _ in range(bench.repeats)]
    peer, cold = map(min, zip(*turns, strict=True))
    print_costs(BERT, {"pyflakes": peer, "cold": cold})
    yield Ratio("`modeling_bert.py`, cold", cold.wall, cold.wall / peer.wall, 8)


def growth(bench: Bench) -> Iterator[Ratio]:
    """One project that holds one copy of timm, against one that holds ten."""
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as many:
        small_run, large_run = _copies(Path(one), 1), _copies(Path(many), GROWTH)
        # Both take about as long in all, so that a drift in the machine's speed falls on both.
        before = [small_run() for _ in range(GROWTH // 2)]
        large = large_run()
        small = mean([*before, *(small_run() for _ in range(GROWTH // 2))])
    print_costs("Copies of timm, in one process", {"one": small, "ten": large})
    yield Ratio(f"{GROWTH} times the code, CPU time", large.cpu, large.cpu / small.cpu, 12)


def torchfix(bench: Bench) -> Iterator[Ratio]:
    """It is too slow for the whole package, so it gets the first model files."""
    chosen: list[Path] = []
    for path in sorted(bench.root.glob("transformers/models/*/modeling_*.py")):
        if b"import torch" in path.read_bytes() and sum(map(_lines_in, chosen)) < TORCHFIX_LINES:
            chosen.append(path)
    names = [str(path.relative_to(bench.root)) for path in chosen]
    peer = measure([tool("torchfix"), "--select=ALL", *names], bench.root)
    print_costs(f"{len(names)} model files", {"TorchFix": peer, "cold": bench.cold(*names)})
    yield from ()


def _copies(root: Path, count: int) -> Callable[[], Cost]:
    """Fills `root` with a project, and returns a run on it."""
    (root / "pyproject.toml").write_text("[tool.dynlint]\n")
    for number in range(count):
        shutil.copytree(source_of("timm"), root / f"copy{number}" / "timm")
    return lambda: Bench(root, 1).dynlint("--no-cache", "--jobs", "1", ".")


def _lines_in(path: Path) -> int:
    return path.read_bytes().count(b"\n")


# In this order, as the first needs an empty cache and the hooks edit files.
_USUAL = (package, one_file, sites, keystrokes, since, hooks)
PARTS = {part.__name__: part for part in (*_USUAL, session, growth, torchfix)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=[p.__name__ for p in _USUAL])
    parser.add_argument("--repeats", type=int, default=5, help="for runs of about a second")
    options = parser.parse_args()
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch).resolve(), max(options.repeats, 1))
        shutil.copytree(source_of("transformers"), bench.root / "transformers")
        (bench.root / "pyproject.toml").write_text('[tool.dynlint]\npython = "none"\n')
        time.sleep(SETTLE_SECONDS)
        parts = [part for name, part in PARTS.items() if name in options.only]
        ratios = [ratio for part in parts for ratio in part(bench)]
    print_targets(ratios)
    return int(any(each.value > each.limit for each in ratios))


if __name__ == "__main__":
    sys.exit(main())
