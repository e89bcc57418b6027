"""Score dynlint against where torch 2.13 broke in real packages. Needs no torch.

Each package's pinned source is unpacked with pip into a cache folder, never imported, and
linted whole. Only findings whose effect is "break" are judged, statement by statement.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dynlint

SOURCES = Path(os.environ.get("DYNLINT_SOURCES", Path.home() / ".cache" / "dynlint-sources"))
TUNING = Path(__file__).resolve().parent / "tuning"


def unpack(requirement: str) -> Path:
    root = SOURCES.resolve() / requirement.replace("==", "-")
    if not root.exists():
        partial = root.with_name(f"{root.name}.{os.getpid()}")
        pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile"]
        if subprocess.run([*pip, "--target", partial, requirement]).returncode:
            sys.exit(f"pip could not fetch {requirement}")
        partial.rename(root)
    return root


def judge_file(labels: dict[str, Any], rows: set[int]) -> Iterator[tuple[int, str]]:
    """Each judged statement's first row and result, then each reported row with no label."""
    unlabelled = set(rows)
    for first, last, *reason in [*labels["breaks"], *labels["clean"]]:
        hits = unlabelled.intersection(range(first, last + 1))
        unlabelled -= hits
        if reason:
            yield first, "found" if hits else "missed"
        elif hits:
            yield first, "false"
    yield from ((row, "unlabelled") for row in sorted(unlabelled))


def score_package(labels: dict[str, Any], show: bool) -> Counter[str]:
    root = unpack(labels["requirement"])
    reported: dict[Path, set[int]] = defaultdict(set)
    for finding in dynlint.check([str(root / labels["import_name"])], target_torch="2.13"):
        if finding.effect == "break":
            reported[Path(finding.location.path)].add(finding.location.start.row)
    results: Counter[str] = Counter()
    for name, file in labels["files"].items():
        source = (root / name).read_bytes()
        if not hashlib.sha256(source).hexdigest().startswith(file["sha256"]):
            sys.exit(f"{root / name} is not the file that was labelled; delete {root}")
        for row, result in judge_file(file, reported[root / name]):
            results[result] += 1
            if show and result in ("missed", "false"):
                print(f"  {name}:{row}: {result}: {source.splitlines()[row - 1].decode().strip()}")
    return results


def describe(results: Counter[str]) -> str:
    precision = results["found"] / max(1, results["found"] + results["false"])
    recall = results["found"] / max(1, results["found"] + results["missed"])
    counts = ", ".join(
        f"{results[key]} {key}" for key in ("found", "missed", "false", "unlabelled")
    )
    return f"precision {precision:.1%}, recall {recall:.1%} ({counts})"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.conformance.packages.score")
    parser.description = __doc__
    parser.add_argument("labels", nargs="*", type=Path, help="default: the tuning packages")
    parser.add_argument("--show", action="store_true", help="list every miss and false alarm")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    for path in options.labels or sorted(TUNING.glob("*.json")):
        try:
            labels = json.loads(path.read_text(encoding="utf-8"))
        except (OSError, ValueError) as error:
            parser.error(f"{path}: {error}")
        results = score_package(labels, options.show)
        print(f"{labels['requirement']}: {describe(results)}")
        total += results
    print(f"all: {describe(total)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
