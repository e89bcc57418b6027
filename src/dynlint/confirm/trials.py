"""Runs the user's command again and again, seeded, with some files swapped for rewritten copies."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from dynlint.confirm.numbers import Numbers, first_difference, read_numbers
from dynlint.confirm.running import Run, plant_probe, read_run, records, start

_LEAST_PATIENCE = 120.0
_SLOWEST = 10
"""A run that takes this many times as long as the first is taken to hang."""


class Trial(NamedTuple):
    run: Run
    harm: str
    """How it differs from the code as it is; empty if it doesn't."""
    unloaded: frozenset[str]
    """The files whose copies the command never loaded."""
    ran: frozenset[tuple[str, int]] | None
    """The rows of watched functions that ran; None if another tracer took the probe's place."""


class Trials:
    """Each run is compared with one of the code as it is. Only the first has its output shown."""

    def __init__(self, command: Sequence[str], folder: Path) -> None:
        self._command = command
        self._folder = folder
        self.count = 0
        self.latest: Mapping[str, bytes] = {}
        """The copies of the latest run."""
        self._watched: dict[str, set[str]] = {}
        began = time.monotonic()
        first, status = self._run({}, None)
        self._patience = max(_LEAST_PATIENCE, _SLOWEST * (time.monotonic() - began))
        self.first = read_run(first, status or 0)
        self.numbers: Numbers = read_numbers(first)

    def watch(self, functions: Mapping[str, set[str]]) -> bool:
        """Adds functions, by file, whose eager calls are compared. False if none is new."""
        is_new = bool(functions) and not self._watched
        for path, names in functions.items():
            watched = self._watched.setdefault(os.path.realpath(path), set())
            is_new |= not names <= watched
            watched |= names
        return is_new

    def measure(self) -> Trial:
        """Runs the code as it is, and compares all later runs with this one.

        It is itself compared with the one before, apart from eager calls, which may be new.
        """
        return self.run({}, is_measure=True)

    def run(self, copies: Mapping[str, bytes], is_measure: bool = False) -> Trial:
        folder, status = self._run(copies, self._patience)
        run = read_run(folder, status or 0)
        if status is None:
            harm = f"the command had not ended after {self._patience:.0f} seconds"
        elif status:
            said = (folder / "output").read_text(errors="replace").strip().rpartition("\n")[2]
            harm = f"the command exited {run.status}" + (f": {said:.200}" if said else "")
        elif is_measure:
            earlier, self.numbers = self.numbers, read_numbers(folder)
            harm = first_difference(earlier.of_compiled_calls(), self.numbers.of_compiled_calls())
        else:
            harm = first_difference(self.numbers, read_numbers(folder))
        rows = [row for path in folder.glob("*.jsonl") for row in records(path)]
        if not is_measure:
            shutil.rmtree(folder, ignore_errors=True)
        loaded = {row.get("loaded") for row in rows}
        unloaded = frozenset(path for path in copies if os.path.realpath(path) not in loaded)
        ran = frozenset(tuple(row["ran"]) for row in rows if "ran" in row)
        return Trial(run, harm, unloaded, None if any("unwatched" in row for row in rows) else ran)

    def _run(self, copies: Mapping[str, bytes], patience: float | None) -> tuple[Path, int | None]:
        self.count += 1
        self.latest = copies
        folder = self._folder / str(self.count)
        folder.mkdir()
        places = {}
        for number, (path, data) in enumerate(copies.items()):
            (copy := folder / f"{number}.copy").write_bytes(data)
            places[os.path.realpath(path)] = str(copy)
        (folder / "copies.json").write_text(json.dumps(places), encoding="ascii")
        watched = {path: sorted(names) for path, names in self._watched.items()}
        (folder / "watched.json").write_text(json.dumps(watched), encoding="ascii")
        environment = plant_probe(folder, "copies", "eager", "numbers")
        environment.setdefault("PYTHONHASHSEED", "0")
        environment["PYTHONDONTWRITEBYTECODE"] = "1"
        with (folder / "output").open("wb") as log:
            output = None if patience is None else log
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            child = start(self._command, environment, start_new_session=True, **streams)
            try:
                return folder, child.wait(patience)
            except subprocess.TimeoutExpired:
                return folder, None
            finally:
                if child.poll() is None:
                    _end(child)


def _end(child: subprocess.Popen[bytes]) -> None:
    """Ends a process and its workers. A launcher such as torchrun gets a moment to do so itself."""
    if sys.platform == "win32":
        child.kill()
    else:
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(child.pid, signal.SIGTERM)
            child.wait(5)
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.wait()
