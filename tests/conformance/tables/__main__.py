"""Re-run the probes under the installed torch, and print where the tables disagree.

    python -m tests.conformance.tables [TABLE ...] [--mode M] [--name GLOB] [--listed]

Run it from the repository's root, with Python 3.11 or newer, torch, numpy, scipy and tqdm.
Exits 1 on a disagreement. Probes that can't run eagerly here (an API that this release lacks, a
package that isn't installed) are counted as unavailable. A name that its table doesn't list is
run in compile mode only.
"""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from fnmatch import fnmatchcase

from tests.conformance.tables import claims, probes

TABLES = ("returns", "calls", "arguments")


def check(table: str, args: argparse.Namespace, tally: Counter[str]) -> Iterator[str]:
    from tests.conformance.tables.disagreements import check_returns, check_verdicts

    if table == "returns":
        every = probes.return_probes().items()
        wanted = {key: probe for key, probe in every if fnmatchcase(".".join(key), args.name)}
        return check_returns(dict(claims.return_kinds()), wanted, tally)
    if table == "calls":
        entries, known = dict(claims.call_entries()), probes.call_probes()
    else:
        entries, known = dict(claims.argument_entries()), probes.argument_probes()
    chosen = [probe for probe in known if fnmatchcase(probe.subject.partition(" ")[0], args.name)]
    if args.listed:
        chosen = [probe for probe in chosen if claims.key_for(probe.subject, entries)]
    return check_verdicts(entries, chosen, args.mode or claims.MODES, tally)


def main() -> int:
    parser = argparse.ArgumentParser(
        "python -m tests.conformance.tables",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)} (default: all)")
    parser.add_argument("--mode", action="append", choices=claims.MODES, help="repeatable")
    parser.add_argument("--name", default="*", metavar="GLOB", help="only the matching names")
    parser.add_argument("--listed", action="store_true", help="skip names that no table lists")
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
        parser.error(f"no probe that can run here matches {args.name!r}")
    return 1 if total["disagree"] else 0


if __name__ == "__main__":
    sys.exit(main())
