"""Times dynlint beside pyflakes on pinned packages, and prints Markdown tables.

Run it as `python -m benchmarks.compare`, on an idle machine. docs/performance.md has the method.
"""

from __future__ import annotations

import argparse
import os
import platform
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.bench import (
    BERT,
    SETTLE_SECONDS,
    Bench,
    Ratio,
    print_costs,
    print_ratios,
    source_of,
)
from benchmarks.editing import hooks, keystrokes, session, since
from benchmarks.measure import Cost, mean
from benchmarks.repositories import repositories
from benchmarks.sites import sites

GROWTH = 10


def package(bench: Bench) -> Iterator[Ratio]:
    peer, cold = bench.pyflakes("transformers"), bench.dynlint("transformers")
    warm = min(bench.dynlint("transformers") for _ in range(bench.repeats))
    lines = sum(map(_lines_in, (bench.root / "transformers").rglob("*.py")))
    print_costs(f"transformers, {lines:,} lines", {"pyflakes": peer, "cold": cold, "warm": warm})
    yield Ratio("Whole package, cold, CPU time", cold.cpu, cold.cpu / peer.cpu)
    yield Ratio("Whole package, cold", cold.wall, cold.wall / peer.wall)
    yield Ratio("Whole package, warm", warm.wall, warm.wall / peer.wall)


def one_file(bench: Bench) -> Iterator[Ratio]:
    turns = [(bench.pyflakes(BERT), bench.cold(BERT)) for _ in range(bench.repeats)]
    peer, cold = map(min, zip(*turns, strict=True))
    print_costs(BERT, {"pyflakes": peer, "cold": cold})
    yield Ratio("`modeling_bert.py`, cold", cold.wall, cold.wall / peer.wall)


def growth(bench: Bench) -> Iterator[Ratio]:
    """One project that holds one copy of timm, against one that holds ten."""
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as many:
        small_run, large_run = _copies(Path(one), 1), _copies(Path(many), GROWTH)
        # Both take about as long in all, so that a drift in the machine's speed falls on both.
        before = [small_run() for _ in range(GROWTH // 2)]
        large = large_run()
        small = mean([*before, *(small_run() for _ in range(GROWTH // 2))])
    print_costs("Copies of timm, in one process", {"one": small, "ten": large})
    yield Ratio(f"{GROWTH} times the code, CPU time", large.cpu, large.cpu / small.cpu)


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
PARTS = {part.__name__: part for part in (*_USUAL, session, growth, repositories)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=[p.__name__ for p in _USUAL])
    parser.add_argument("--repeats", type=int, default=5, help="for runs of about a second")
    parser.add_argument("--clones", type=Path, help="git directories, in place of GitHub")
    options = parser.parse_args()
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch).resolve(), max(options.repeats, 1), options.clones)
        shutil.copytree(source_of("transformers"), bench.root / "transformers")
        (bench.root / "pyproject.toml").write_text('[tool.dynlint]\npython = "none"\n')
        time.sleep(SETTLE_SECONDS)
        parts = [part for name, part in PARTS.items() if name in options.only]
        ratios = [ratio for part in parts for ratio in part(bench)]
    print_ratios(ratios)


if __name__ == "__main__":
    main()
