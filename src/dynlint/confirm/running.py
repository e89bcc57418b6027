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
from typing import Any, NamedTuple

from dynlint.confirm.recompiles import Logged, Recompiled, read_recompiles
from dynlint.core.errors import UsageError
from dynlint.triage.frames import Frame, frame_at, is_users
from dynlint.triage.grouping import Group
from dynlint.triage.problems import gather

_VIOLATED = re.compile(r"Constraints violated \((.*?)\)!")
_TRACED = (
    re.compile(r"TRACE starts_line (?P<path>.+?):(?P<row>\d+) in .*\n(?P<code>.*)"),
    re.compile(r"TRACE starts_line \S+ (?P<path>.+):(?P<row>\d+).*\n(?P<code>.*)"),  # torch 2.1
)


class Guard(NamedTuple):
    """Something that a line asked of a size that varies."""

    test: str
    sources: tuple[str, ...]
    """The input axes in it, as torch names them."""
    stack: tuple[Frame, ...]
    """The user's frames, outermost first."""
    pins: bool
    """Whether Python read the size as a number, or an error says that it had to be one."""
    failed: bool
    """Whether torch refused the model over one of its axes."""


class Run(NamedTuple):
    status: int
    """The exit status, as a shell would give it."""
    probed: bool
    """Whether any Python loaded the probe."""
    torch: str
    """The version of torch, or "" if nothing was traced."""
    traced: set[Frame]
    exported: set[Frame]
    """The functions that export traced. `traced` leaves out those that only export traced."""
    breaks: list[Group]
    guards: list[Guard]
    warnings: list[str]
    graphs: int = 0
    """The most that Dynamo compiled in one process, recompiles included. 0 if none said."""
    recompiles: Sequence[Recompiled] = ()


def run_command(command: Sequence[str]) -> Run:
    """Raises UsageError if the command cannot be started."""
    with tempfile.TemporaryDirectory(prefix="dynlint-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        return read_run(folder, _wait_for(start(command, plant_probe(folder))))


def plant_probe(folder: Path, *parts: str) -> dict[str, str]:
    """Gives the environment in which Python loads it."""
    package = resources.files("dynlint.confirm")
    (folder / "sitecustomize.py").write_bytes(package.joinpath("probe.py").read_bytes())
    for name in (f"probe_{part}.py" for part in ("export", *parts)):
        (folder / f"dynlint_{name}").write_bytes(package.joinpath(name).read_bytes())
    search_path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    return {**os.environ, "PYTHONPATH": search_path}


def start(
    command: Sequence[str], environment: dict[str, str], **options: Any
) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(command, env=environment, **options)
    except OSError as error:
        raise UsageError(f"cannot run {command[0]}: {error.strerror or error}") from None


def _wait_for(child: subprocess.Popen[bytes]) -> int:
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
    return status


def read_run(folder: Path, status: int) -> Run:
    versions: list[str] = []
    traced: set[Frame] = set()
    exported: set[Frame] = set()
    guards: list[dict[str, Any]] = []
    violations: list[str] = []
    graphs: list[int] = []
    recompiles: list[Logged] = []

    def logs() -> Iterator[list[str]]:
        for path in sorted(folder.glob("*.jsonl")):
            for record in records(path):
                match record:
                    case {"log": text}:
                        yield text.split("\n")
                    case {"torch": version}:
                        versions.append(version)
                    case {"traced": text} if frame := _traced_frame(text):
                        (exported if record["exporting"] else traced).add(frame)
                    case {"exported": (name, row, code)} if is_users(frame_at(name, row).path):
                        exported.add(frame_at(name, row, code=code))
                    case {"guard": guard}:
                        guards.append(guard)
                    case {"graphs": count}:
                        graphs.append(count)
                    case {"recompile": text} | {"limit": text}:
                        recompiles.append(Logged(path.name, text, "limit" in record))
                    case {"violation": text}:
                        violations.append(text)

    breaks, warnings = gather(logs())
    placed = [each for fields in guards if (each := _guard(fields, violations)).stack]
    return Run(
        status=status if status >= 0 else 128 - status,
        probed=(folder / "started").exists(),
        torch=versions[0] if versions else "",
        traced=traced,
        exported=exported,
        breaks=breaks,
        guards=placed,
        warnings=warnings,
        graphs=max(graphs, default=0),
        recompiles=read_recompiles(recompiles),
    )


def records(path: Path) -> Iterator[dict[str, Any]]:
    with path.open("rb") as file:
        for line in file:
            try:
                yield json.loads(line)
            except ValueError:  # the process was killed as it wrote
                continue


def _guard(fields: dict[str, Any], violations: Sequence[str]) -> Guard:
    frames = (frame_at(*each) for each in fields["stack"])
    failed = any(source in text for source in fields["sources"] for text in violations)
    # Newer releases name only the `Dim`s.
    named = {
        dim for text in violations for dims in _VIOLATED.findall(text) for dim in dims.split(", ")
    }
    failed |= not named.isdisjoint(fields["dims"])
    is_single = len(fields["sources"]) == 1 and fields["test"].startswith(
        f"Eq({fields['sources'][0]}, "
    )
    return Guard(
        test=fields["test"],
        sources=tuple(fields["sources"]),
        stack=tuple(frame for frame in frames if is_users(frame.path)),
        pins=fields["is_equality"] and (fields["is_read"] or (failed and is_single)),
        failed=failed,
    )


def _traced_frame(text: str) -> Frame | None:
    found = next(filter(None, (style.match(text) for style in _TRACED)), None)
    if found is None:
        return None
    frame = frame_at(found["path"], int(found["row"]), code=found["code"].strip())
    return frame if is_users(frame.path) else None
