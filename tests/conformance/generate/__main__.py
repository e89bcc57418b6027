"""Write the installed torch's part of a generated table.

    python -m tests.conformance.generate traceable|onnx [--check]

Run it from the repository's root, with Python 3.11 or newer, dynlint, torch, torchvision, numpy
and einops. `traceable` also needs scipy, tqdm and expecttest, and `onnx` needs onnxscript and this
release's rows of `traceable`. Prints what changes against the stored rows of this release, or for
a new release those of the one before it.
"""

from __future__ import annotations

import argparse
import importlib.util
import sys

from tests.conformance.generate.store import read_table, write_table
from tests.conformance.tables.claims import TABLES

NEEDS = {
    "traceable": "dynlint torch torchvision numpy einops scipy tqdm expecttest",
    "onnx": "dynlint torch torchvision numpy einops onnxscript",
}


def generate(table: str) -> tuple[set[str], dict[str, str]]:
    """The table's names, and torch's words about any name."""
    if table == "onnx":
        from tests.conformance.generate.onnx import find_untranslated

        return find_untranslated()
    from tests.conformance.generate.traceable import find_traceable

    return find_traceable()


def main() -> int:
    parser = argparse.ArgumentParser(
        "python -m tests.conformance.generate",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("table", choices=NEEDS)
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 on a change")
    args = parser.parse_args()
    if absent := [each for each in NEEDS[args.table].split() if not importlib.util.find_spec(each)]:
        parser.error(f"the table would lose names without {', '.join(absent)}")
    from tests.conformance.tables.disagreements import MINOR

    names, reasons = generate(args.table)
    path = TABLES / f"{args.table}.toml"
    stored = read_table(path)
    before = stored.get(max((each for each in stored if each <= MINOR), default=MINOR), set())
    for name in sorted(names ^ before):
        print(f"{'+' if name in names else '-'} {name} {reasons.get(name, '')}".rstrip())
    print(f"torch 2.{MINOR}: {len(names)} names, {len(names ^ before)} changed")
    if args.check:
        return int(names != before)
    write_table(path, {**read_table(path), MINOR: names})
    return 0


if __name__ == "__main__":
    sys.exit(main())
