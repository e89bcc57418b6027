"""The packages that are linted and the tools that are compared, fetched once with pip."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from pathlib import Path

_CACHE = Path.home() / ".cache"
_SOURCES = Path(os.environ.get("DYNLINT_SOURCES", _CACHE / "dynlint-sources"))
_TOOLS = Path(os.environ.get("DYNLINT_BENCHMARK_TOOLS", _CACHE / "dynlint-benchmark-tools"))

TOOL_VERSIONS = {"pyflakes": "3.4.0", "torchfix": "0.7.0"}
PACKAGE_VERSIONS = {"transformers": "4.57.6", "timm": "1.0.32"}


def source_of(package: str, requirement: str = "") -> Path:
    """The package's folder. Its dependencies are not installed, and it is never imported."""
    requirement = requirement or f"{package}=={PACKAGE_VERSIONS[package]}"
    home = _SOURCES / requirement.replace("==", "-")
    if not home.exists():
        _SOURCES.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=_SOURCES) as scratch:
            target = Path(scratch, "unpacked")
            flags = ["--no-deps", "--no-compile", "--target", str(target)]
            _pip_install(Path(sys.executable), *flags, requirement)
            target.rename(home)
    return home / package


def tool(name: str) -> str:
    """The tool's command, in an environment of its own: TorchFix pins an old libcst."""
    python = "{}.{}".format(*sys.version_info)
    home = _TOOLS / f"{name}-{TOOL_VERSIONS[name]}-python{python}"
    command = home / "bin" / name
    if not command.exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", home], check=True)
        _pip_install(home / "bin" / "python", f"{name}=={TOOL_VERSIONS[name]}")
    return str(command)


def _pip_install(python: Path, *arguments: str) -> None:
    command = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *arguments]
    if subprocess.run(command).returncode:
        sys.exit(f"pip could not install {arguments[-1]}")
