"""Run the cases under the installed torch, store the verdicts, and show what disagrees.

Prints each cell that differs from the stored verdicts, then each cell where dynlint
disagrees with this torch. Exits 1 if a case fails without torch.compile or, with --check,
if a cell differs from the stored one.
"""

from __future__ import annotations

import argparse
import importlib.util
import json
import os
import sys
from collections.abc import Iterator

from tests.conformance.verdicts import (
    MODES,
    ONNX,
    Verdict,
    Verdicts,
    case_names,
    modes_for,
    outcome,
    read_verdicts,
    release_order,
    without_slow_cells,
    write_verdicts,
)


def differences(stored: dict[str, Verdict], seen: dict[str, Verdict]) -> Iterator[str]:
    for mode, verdict in seen.items():
        if mode not in stored or outcome(stored[mode]) != outcome(verdict):
            before = json.dumps(outcome(stored[mode])) if mode in stored else "nothing"
            yield f"{mode}: stored {before}, now {json.dumps(verdict)}"


def baseline(releases: dict[str, dict[str, Verdict]], release: str) -> str:
    """The release to compare with: this one, or for a new release the one before it."""
    earlier = [each for each in releases if release_order(each) <= release_order(release)]
    return max(earlier, key=release_order, default=release)


def store(recorded: Verdicts, release: str) -> None:
    verdicts = read_verdicts()
    for name, releases in recorded.items():
        stored = verdicts.setdefault(name, {}).setdefault(release, {})
        for mode, verdict in releases[release].items():
            if mode not in stored or outcome(stored[mode]) != outcome(verdict):
                stored[mode] = verdict
    existing = set(case_names(["*/*.py"]))
    write_verdicts({name: each for name, each in verdicts.items() if name in existing})


def compare_with_dynlint(recorded: Verdicts) -> None:
    if importlib.util.find_spec("dynlint") is None:
        print("dynlint is not installed here: run `python -m tests.conformance.score` where it is")
        return
    from dynlint.core.errors import UsageError
    from tests.conformance.score import columns_of, score

    everyday = without_slow_cells(recorded)
    try:
        print(score(everyday, columns_of(everyday)).describe())
    except UsageError as error:
        print(f"dynlint cannot be compared with this release yet: {error}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tests.conformance.rerecord")
    parser.description = __doc__
    parser.add_argument("globs", nargs="*", default=["*/*.py"], help="such as 'branch/*.py'")
    parser.add_argument("--check", action="store_true", help="write nothing; fail on a difference")
    parser.add_argument("--missing", action="store_true", help="only the cells that are empty")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES, help="only these")
    parser.add_argument(
        "--thorough", action="store_true", help="also the slow cells of export_dynamic and onnx"
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="default: one per core")
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    if unmatched := [glob for glob in options.globs if not case_names([glob])]:
        parser.error(f"no case matches {unmatched[0]}")
    if importlib.util.find_spec("torch") is None:
        parser.error("recording needs torch, numpy, scipy and tqdm")
    needs_onnx = options.thorough and ONNX in options.modes
    if needs_onnx and not all(map(importlib.util.find_spec, ("onnxscript", "onnxruntime"))):
        parser.error("the onnx mode needs onnxscript and onnxruntime")
    return options


def main() -> int:
    options = parse_arguments()
    from tests.conformance.isolation import BrokenCase, observe_cases
    from tests.conformance.observe import RELEASE

    stored = read_verdicts()
    wanted = {}
    for name in case_names(options.globs):
        filled = stored.get(name, {}).get(RELEASE, ()) if options.missing else ()
        modes = modes_for(name, RELEASE, options.thorough)
        if modes := [mode for mode in modes if mode in options.modes and mode not in filled]:
            wanted[name] = modes
    recorded: Verdicts = {}
    broken = differing = 0
    for name, seen in observe_cases(wanted, options.jobs):
        if isinstance(seen, BrokenCase):
            print(f"{name}: broken case, fails eagerly: {seen}", flush=True)
            broken += 1
            continue
        recorded[name] = {RELEASE: seen}
        releases = stored.get(name, {})
        against = baseline(releases, RELEASE)
        changes = list(differences(releases.get(against, {}), seen))
        differing += bool(changes) or against != RELEASE
        for change in changes:
            print(f"{name} against {against}, {change}", flush=True)
    print(f"torch {RELEASE}: {len(recorded)} cases, {differing} new or changed, {broken} broken")
    if not options.check:
        store(recorded, RELEASE)
    compare_with_dynlint(recorded)
    return int(bool(broken or (options.check and differing)))


if __name__ == "__main__":
    sys.exit(main())
