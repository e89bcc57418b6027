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
    """How it differs from the first run; empty if it doesn't."""
    unloaded: frozenset[str]
    """The files whose copies the command never loaded."""


class Trials:
    """The first run is the measure of all the others, and the only one whose output is shown."""

    def __init__(self, command: Sequence[str], folder: Path) -> None:
        self._command = command
        self._folder = folder
        self.count = 0
        self.latest: Mapping[str, bytes] = {}
        """The copies of the latest run."""
        began = time.monotonic()
        first, status = self._run({}, None)
        self._patience = max(_LEAST_PATIENCE, _SLOWEST * (time.monotonic() - began))
        self.first = read_run(first, status or 0)
        self.numbers: Numbers = read_numbers(first)

    def run(self, copies: Mapping[str, bytes]) -> Trial:
        folder, status = self._run(copies, self._patience)
        run = read_run(folder, status or 0)
        if status is None:
            harm = f"the command had not ended after {self._patience:.0f} seconds"
        elif status:
            said = (folder / "output").read_text(errors="replace").strip().rpartition("\n")[2]
            harm = f"the command exited {run.status}" + (f": {said:.200}" if said else "")
        else:
            harm = first_difference(self.numbers, read_numbers(folder))
        loaded = {row.get("loaded") for path in folder.glob("*.jsonl") for row in records(path)}
        shutil.rmtree(folder, ignore_errors=True)
        unloaded = frozenset(path for path in copies if os.path.realpath(path) not in loaded)
        return Trial(run, harm, unloaded)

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
        environment = plant_probe(folder, "copies", "numbers")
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
    """With its workers. A launcher such as torchrun gets a moment to end them itself."""
    if sys.platform == "win32":
        child.kill()
    else:
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(child.pid, signal.SIGTERM)
            child.wait(5)
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.wait()
