"""Runs dynlint as a user would, for the release that the labels were recorded under."""

from __future__ import annotations

import hashlib
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from evaluation import sources
from evaluation.scores import Json

_ALWAYS = ("--output-format=json", "--target-torch=2.13", "--python=none", "--no-cache", "-q")


def lint(folder: Path, *arguments: str, requires: Iterable[str] = ()) -> list[Json]:
    paths = [f"--search-path={sources.package(each)}" for each in requires]
    command = [sys.executable, "-m", "dynlint", *arguments, *paths, *_ALWAYS]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(f"dynlint {' '.join(arguments)} failed in {folder}:\n{done.stderr}")
    return json.loads(done.stdout)


def sites_in(entries: Iterable[Json]) -> list[Json]:
    return [each for each in entries if each["kind"] == "site"]


def by_file(entries: Iterable[Json]) -> defaultdict[Path, list[Json]]:
    grouped = defaultdict(list)
    for each in entries:
        grouped[Path(each["filename"])].append(each)
    return grouped


@contextmanager
def as_projects(texts: Mapping[str, str], file_name: str) -> Iterator[tuple[Path, dict[str, Path]]]:
    """A folder with a project for each text, numbered so that its name tells dynlint nothing."""
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch).resolve()
        paths = {name: top / f"p{number}" / file_name for number, name in enumerate(texts)}
        for name, path in paths.items():
            path.parent.mkdir()
            path.with_name("pyproject.toml").touch()
            path.write_text(texts[name], encoding="utf-8")
        yield top, paths


def check_digest(name: object, data: bytes, labels: Json) -> None:
    if not hashlib.sha256(data).hexdigest().startswith(labels["sha256"]):
        sys.exit(f"{name} is not the file that was labelled; delete it from {sources.SOURCES}")
