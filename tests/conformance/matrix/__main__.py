"""Write the installed torch's part of the recorded tables.

    python -m tests.conformance.matrix [TABLE ...] [--subject GLOB] [--one-in N] [--check]

The tables are operations, forms, numpy and numbers. Run it from the repository's root, with Python
3.11 or newer, dynlint, torch, numpy and scipy. Prints each cell that differs from the stored one.
"""

from __future__ import annotations

import argparse
import sys
from fnmatch import fnmatchcase

from tests.conformance.matrix.tables import PROBES, Cell, is_sampled, read_table, write_table

_WORDS = {True: "traces", False: "fails", None: "is not recorded"}


def update(name: str, patterns: list[str], one_in: int, only_checks: bool) -> int:
    """Returns how many cells changed."""
    from tests.conformance.matrix.recording import parameters_of, record
    from tests.conformance.tables.disagreements import MINOR

    def is_wanted(cell: Cell) -> bool:
        return is_sampled(cell, one_in) and any(fnmatchcase(cell[0], each) for each in patterns)

    probes = list(PROBES[name]())
    subjects = {probe.subject for probe in probes if is_wanted(probe[:2])}
    # Whether a kind can be made at all decides whether it has other cells.
    needed = {(subject, "touch") for subject in subjects if subject.startswith("new ")}
    seen = record(name, [p for p in probes if is_wanted(p[:2]) or p[:2] in needed])
    table = read_table(name)
    before = table.outcomes.get(MINOR, {})
    after = {cell: traces for cell, traces in before.items() if not is_wanted(cell)}
    after |= {cell: bool(outcome.traces) for cell, outcome in seen.items()}
    changed = sorted(cell for cell in {*before, *after} if before.get(cell) != after.get(cell))
    for cell in changed if before else ():
        print(*cell, _WORDS[after.get(cell)], seen[cell].reason if cell in seen else "")
    print(f"{name}, torch 2.{MINOR}: {len(seen)} cells run, {len(changed)} changed")
    if not only_checks:
        table.outcomes[MINOR] = after
        table.results |= {cell: outcome.result for cell, outcome in seen.items() if outcome.result}
        table.parameters |= parameters_of({cell[0] for cell in seen}) if name == "numpy" else {}
        write_table(name, table)
    return len(changed)


def main() -> int:
    parser = argparse.ArgumentParser(
        "python -m tests.conformance.matrix",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="by default, all")
    parser.add_argument("--check", action="store_true", help="write nothing; exit 1 on a change")
    parser.add_argument("--subject", action="append", metavar="GLOB", help="only these")
    parser.add_argument("--one-in", type=int, default=1, metavar="N", help="only a fixed sample")
    args = parser.parse_args()
    if unknown := set(args.tables) - set(PROBES):
        parser.error(f"no such table: {', '.join(sorted(unknown))}")
    patterns = args.subject or ["*"]
    changed = [update(name, patterns, args.one_in, args.check) for name in args.tables or PROBES]
    return int(args.check and any(changed))


if __name__ == "__main__":
    sys.exit(main())
