"""Runs the user's command with the probe in place, and reads what it recorded."""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from dynlint.core.errors import UsageError
from dynlint.triage.frames import Frame, frame_at, is_users
from dynlint.triage.grouping import Group
from dynlint.triage.problems import gather

_TRACED = (
    re.compile(r"TRACE starts_line (?P<path>.+?):(?P<row>\d+) in .*\n(?P<code>.*)"),
    re.compile(r"TRACE starts_line \S+ (?P<path>.+):(?P<row>\d+).*\n(?P<code>.*)"),  # torch 2.1
)


class Run(NamedTuple):
    status: int
    """As a shell would give it."""
    probed: bool
    """Whether any Python loaded the probe."""
    torch: str
    """Its version; empty if nothing was traced."""
    traced: set[Frame]
    breaks: list[Group]
    warnings: list[str]


def run_command(command: Sequence[str]) -> Run:
    """Raises UsageError if the command cannot be started."""
    with tempfile.TemporaryDirectory(prefix="dynlint-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        probe = resources.files("dynlint.confirm").joinpath("probe.py")
        (folder / "sitecustomize.py").write_bytes(probe.read_bytes())
        search_path = os.pathsep.join(filter(None, [name, os.environ.get("PYTHONPATH")]))
        status = _wait_for(command, {**os.environ, "PYTHONPATH": search_path})
        return _read(folder, status)


def _wait_for(command: Sequence[str], environment: dict[str, str]) -> int:
    try:
        child = subprocess.Popen(command, env=environment)
    except OSError as error:
        raise UsageError(f"cannot run {command[0]}: {error.strerror or error}") from None
    # The terminal sends Ctrl-C to the command too. A run that is cut short is still reported.
    handlers = {
        signal.SIGINT: signal.signal(signal.SIGINT, lambda *_: None),
        signal.SIGTERM: signal.signal(signal.SIGTERM, lambda *_: child.terminate()),
    }
    try:
        status = child.wait()
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return status if status >= 0 else 128 - status


def _read(folder: Path, status: int) -> Run:
    versions: list[str] = []
    traced: set[Frame] = set()

    def logs() -> Iterator[list[str]]:
        for record in _records(folder):
            if "log" in record:
                yield record["log"].split("\n")
            elif "torch" in record:
                versions.append(record["torch"])
            elif frame := _traced_frame(record["traced"]):
                traced.add(frame)

    breaks, warnings = gather(logs())
    version = versions[0] if versions else ""
    return Run(status, (folder / "started").exists(), version, traced, breaks, warnings)


def _records(folder: Path) -> Iterator[dict[str, str]]:
    for path in sorted(folder.glob("*.jsonl")):
        with path.open("rb") as file:
            for line in file:
                try:
                    yield json.loads(line)
                except ValueError:  # the process was killed as it wrote
                    continue


def _traced_frame(text: str) -> Frame | None:
    found = next(filter(None, (style.match(text) for style in _TRACED)), None)
    if found is None:
        return None
    frame = frame_at(found["path"], int(found["row"]), code=found["code"].strip())
    return frame if is_users(frame.path) else None
