"""Re-run the probes under the installed torch, and print where the tables disagree.

    python -m tests.conformance.tables [TABLE ...] [--mode M] [--name GLOB] [--listed] [--write]

Run it from the repository's root, with Python 3.11 or newer, dynlint, torch, numpy, scipy and tqdm.
Exits 1 on a disagreement. Probes that can't run eagerly here (an API that this release lacks, a
package that isn't installed) are counted as unavailable. A name that its table doesn't list is
run in the other modes only if compile harms it.
"""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase

from tests.conformance.tables import claims, probes

TABLES = ("returns", "calls", "arguments")
MODES = (*claims.MODES, *claims.FLAGS)


def check(table: str, args: argparse.Namespace, tally: Counter[str]) -> Iterator[object]:
    from tests.conformance.tables.corrections import correct, write_entries
    from tests.conformance.tables.disagreements import MINOR, check_returns, check_verdicts

    def is_wanted(name: str) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in args.name or "*")

    if table == "returns":
        every = probes.return_probes().items()
        wanted = {key: probe for key, probe in every if is_wanted(".".join(key))}
        yield from check_returns(dict(claims.return_kinds()), wanted, tally)
        return
    if table == "calls":
        entries, known = dict(claims.call_entries()), probes.call_probes()
    else:
        entries, known = dict(claims.argument_entries()), probes.argument_probes()
    chosen = [probe for probe in known if is_wanted(probe.subject.partition(" ")[0])]
    if args.listed:
        chosen = [probe for probe in chosen if claims.key_for(probe.subject, entries)]
    modes = [mode for mode in MODES if mode in (args.mode or MODES)]
    for found in check_verdicts(entries, chosen, modes, tally):
        if args.write:
            correct(table, entries, found, MINOR)
        yield found
    if args.write:
        write_entries(table, entries)


def main() -> int:
    parser = argparse.ArgumentParser(
        "python -m tests.conformance.tables",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)} (default: all)")
    parser.add_argument("--mode", action="append", choices=MODES, help="repeatable")
    parser.add_argument("--name", action="append", metavar="GLOB", help="only these; repeatable")
    parser.add_argument("--listed", action="store_true", help="skip names that no table lists")
    parser.add_argument("--write", action="store_true", help="correct the calls and arguments")
    args = parser.parse_args()
    if unknown := sorted(set(args.tables) - set(TABLES)):
        parser.error(f"no such table: {', '.join(unknown)}")

    total: Counter[str] = Counter()
    for table in args.tables or TABLES:
        tally: Counter[str] = Counter()
        for line in check(table, args, tally):
            tally["disagree"] += 1
            print(line, flush=True)
        counts = (f"{tally[key]} {key}" for key in ("checked", "unavailable", "disagree"))
        print(f"{table}: {', '.join(counts)}", flush=True)
        total += tally
    if not total["checked"]:
        parser.error(f"no probe that can run here matches {' '.join(args.name or '*')}")
    return 1 if total["disagree"] and not args.write else 0


if __name__ == "__main__":
    sys.exit(main())
