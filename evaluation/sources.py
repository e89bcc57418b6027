"""Other people's source, which is fetched once into a cache folder and only ever read."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

SOURCES = Path(os.environ.get("DYNLINT_SOURCES", Path.home() / ".cache" / "dynlint-sources"))
_READ = (".py", ".pyi", ".pyx", ".toml", ".cfg", ".yaml", ".yml", ".json", "requirements.txt")


def package(requirement: str) -> Path:
    """A folder that holds the pinned package, without its dependencies."""
    pip = [sys.executable, "-m", "pip", "install", "-q", "--disable-pip-version-check"]
    flags = ["--no-deps", "--no-compile", "--only-binary", ":all:", requirement]
    name = requirement.replace("==", "-")
    return _cached(name, lambda folder: _run([*pip, *flags, "--target", str(folder)]))


def repository(name: str, commit: str, clones: Path | None) -> Path:
    """The code and configs of a GitHub repository, from its clone in `clones` if that is given."""
    folder_name = name.replace("/", "+")

    def fill(folder: Path) -> None:
        _run(["git", "init", "-q", str(folder)])
        if clones:
            clone = clones / folder_name
            clone = clone / "repo" if (clone / "repo").is_dir() else clone
        else:
            clone, address = folder, f"https://github.com/{name}"
            _run(["git", "-C", str(folder), "fetch", "-q", "--depth", "1", address, commit])
        _export(clone, commit, folder)

    return _cached(f"{folder_name}-{commit[:12]}", fill)


def _export(clone: Path, commit: str, folder: Path) -> None:
    """File by file, since a clone may lack its largest ones."""
    git = ["git", "-C", str(clone)]
    for row in _run([*git, "ls-tree", "-rz", commit]).split(b"\0")[:-1]:
        entry, _, name = os.fsdecode(row).partition("\t")
        mode, _, blob = entry.split()
        if mode.startswith("100") and name.endswith(_READ) and ".." not in Path(name).parts:
            shown = subprocess.run([*git, "cat-file", "blob", blob], capture_output=True)
            if not shown.returncode:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(shown.stdout)


def _cached(name: str, fill: Callable[[Path], object]) -> Path:
    home = SOURCES.resolve() / name
    if not home.exists():
        home.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=home.parent) as scratch:
            fill(Path(scratch, name))
            Path(scratch, name).rename(home)
    return home


def _run(command: list[str]) -> bytes:
    done = subprocess.run(command, capture_output=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr.decode(errors='replace')}")
    return done.stdout
