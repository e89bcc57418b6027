"""Write the installed torch's part of a generated table.

    python -m tests.conformance.generate TABLE [--name GLOB] [--check]

Run it from the repository's root, with Python 3.11 or newer, dynlint, torch, torchvision, numpy
and einops. `traceable` also needs scipy, tqdm and expecttest, and `onnx` needs onnxscript and this
release's rows of `traceable`. Prints what changes against the stored rows of this release, or for
a new release those of the one before it.
"""

from __future__ import annotations

import argparse
import importlib.util
import sys
from collections.abc import Callable
from fnmatch import fnmatchcase

from tests.conformance.generate.store import read_table, write_table
from tests.conformance.tables.claims import TABLES

NEEDS = {
    "traceable": "dynlint torch torchvision numpy einops scipy tqdm expecttest",
    "skipped": "dynlint torch",
    "captured": "dynlint torch numpy",
    "symbols": "dynlint torch numpy",
    "gradients": "dynlint torch numpy",
    "backends": "dynlint torch",
    "onnx": "dynlint torch torchvision numpy einops onnxscript",
}


def generate(table: str, is_wanted: Callable[[str], bool]) -> tuple[set[str], dict[str, str]]:
    """The table's names, and torch's words about any name."""
    if table == "captured":
        from tests.conformance.generate.captured import find_refusing

        return find_refusing(is_wanted)
    if table == "symbols":
        from tests.conformance.generate.symbols import find_outcomes

        return find_outcomes(is_wanted)
    if table in ("gradients", "backends"):
        from tests.conformance.generate.gradients import find_facts, find_settings

        return (find_facts if table == "gradients" else find_settings)(is_wanted)
    if table == "skipped":
        from tests.conformance.generate.skipped import find_skipped

        return find_skipped(is_wanted)
    if table == "onnx":
        from tests.conformance.generate.onnx import find_untranslated

        return find_untranslated(is_wanted)
    from tests.conformance.generate.traceable import find_traceable

    return find_traceable(is_wanted)


def main() -> int:
    parser = argparse.ArgumentParser(
        "python -m tests.conformance.generate",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("table", choices=NEEDS)
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 on a change")
    parser.add_argument("--name", action="append", metavar="GLOB", help="only these; repeatable")
    args = parser.parse_args()
    if absent := [each for each in NEEDS[args.table].split() if not importlib.util.find_spec(each)]:
        parser.error(f"the table would lose names without {', '.join(absent)}")
    from tests.conformance.tables.disagreements import MINOR

    def is_wanted(name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in args.name or "*")

    path = TABLES / f"{args.table}.toml"
    stored = read_table(path)
    if args.name and MINOR not in stored:
        parser.error(f"--name amends a release's rows, and 2.{MINOR} has none yet")
    names, reasons = generate(args.table, is_wanted)
    before = stored.get(max((each for each in stored if each <= MINOR), default=MINOR), set())
    names = set(filter(is_wanted, names)) | {name for name in before if not is_wanted(name)}
    for name in sorted(names ^ before):
        print(f"{'+' if name in names else '-'} {name} {reasons.get(name, '')}".rstrip())
    print(f"torch 2.{MINOR}: {len(names)} names, {len(names ^ before)} changed")
    if args.check:
        return int(names != before)
    write_table(path, {**read_table(path), MINOR: names})
    return 0


if __name__ == "__main__":
    sys.exit(main())
