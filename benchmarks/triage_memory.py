"""Measure the peak memory of `dynlint triage` on large logs of several shapes.

    python benchmarks/triage_memory.py [--megabytes 200]

Each log is written to a temporary folder, and ends with a break that triage must still find.
Exits 1 if it is not found, or if a run takes 200 MB or more. Needs Linux or macOS.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import count
from pathlib import Path

LIMIT_MB = 200
PREFIX = "[rank{}]:V0102 03:04:05.000000 77 torch/_dynamo/symbolic_convert.py:1] [0/0] "
LAST = """
torch._dynamo.exc.Unsupported: Tensor.item

from user code:
   File "/app/last.py", line 7, in forward
    scale = x.max().item()
"""


def graph_break(rank: int, row: int) -> str:
    lines = [
        f"Graph break in user code at /app/model.py:{row}",
        "Graph Break Reason: Data-dependent branching",
        "User code traceback:",
        *[
            f'  File "/app/train.py", line {n}, in step\n    out = model(batch)'
            for n in range(1, 9)
        ],
        f'  File "/app/model.py", line {row}, in forward\n    if x.sum() > 0:',
    ]
    return "".join(f"{PREFIX.format(rank)}{line}\n" for line in "\n".join(lines).split("\n"))


def training(n: int) -> str:
    line = f"2025-01-02 03:04:05,678 INFO step {n} loss 0.{n % 977} lr 3e-4 tokens/s 12345\n"
    return line + (graph_break(0, 10) if n % 5000 == 0 else "")


def endless_traceback(n: int) -> str:
    return f'  File "/app/deep{n}.py", line {n + 1}, in call\n    return call(x)\n'


# The text of a log's nth part, its encoding, and whether the last break can be reported.
SHAPES: dict[str, tuple[Callable[[int], str], str, bool]] = {
    "training output": (training, "utf-8", True),
    "training output, UTF-16": (training, "utf-16", True),
    "only breaks, 512 ranks": (lambda n: graph_break(n % 512, n % 50 + 1), "utf-8", True),
    "every break distinct": (lambda n: graph_break(0, n + 1), "utf-8", False),
    "one endless traceback": (endless_traceback, "utf-8", True),
    "one giant line": (lambda n: f"tensor([0.{n}, 1.5]) error " * 100, "utf-8", True),
}


def write_log(path: Path, part: Callable[[int], str], encoding: str, size: int) -> None:
    with path.open("w", encoding=encoding) as log:
        for n in count():
            log.write(part(n))
            if n % 100 == 0 and log.tell() >= size:
                break
        log.write(LAST)


def measure(log: Path) -> tuple[list[dict[str, object]], float, float]:
    """The problems, the peak resident megabytes and the CPU seconds."""
    command = [sys.executable, "-m", "dynlint", "triage", log.name, "--output-format", "json"]
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen(command, cwd=log.parent, stdout=output)
        _, _, usage = os.wait4(child.pid, 0)
        output.seek(0)
        problems = json.load(output)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return problems, peak / 1e6, usage.ru_utime + usage.ru_stime


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--megabytes", type=int, default=200)
    size = parser.parse_args().megabytes * 1_000_000
    passed = True
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "big.log")
        for name, (part, encoding, has_room) in SHAPES.items():
            write_log(log, part, encoding, size)
            problems, peak, seconds = measure(log)
            found = any(problem["filename"] == "/app/last.py" for problem in problems)
            passed &= peak < LIMIT_MB and found == has_room
            print(
                f"{name:26}{peak:5.0f} MB peak,{seconds:6.1f} s of CPU, {len(problems)} problems",
                flush=True,
            )
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
