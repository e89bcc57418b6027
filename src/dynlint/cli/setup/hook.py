"""Adds a pre-commit hook that starts dynlint on this machine and in a fresh clone."""

from __future__ import annotations

import os
import shlex
import shutil
import sys

from dynlint.cli.setup import pre_commit
from dynlint.cli.setup.steps import SetupStep, read_exactly, shown, write_exactly
from dynlint.cli.streams import say
from dynlint.project.root import lies_in, path_from
from dynlint.source.git import checkout_of

CONFIG_NAME = ".pre-commit-config.yaml"
LAUNCHER_NAME = ".dynlint-hook"

_LAUNCHER = """\
#!/bin/sh
# Starts dynlint for pre-commit: the one in this checkout's environment, else the one on the PATH.
if [ -x {own} ]; then exec {own} "$@"; fi
exec dynlint "$@"
"""


def add_hook(home: str) -> list[SetupStep]:
    top = checkout_of(home) or home
    path, folder = os.path.join(top, CONFIG_NAME), path_from(home, top)
    text = read_exactly(path)
    if pre_commit.has_hook(text, folder):
        if (edited := pre_commit.with_always_run(text)) == text:
            return [SetupStep(f"Kept the hook in {shown(path)}.", path)]
        write_exactly(path, edited)
        return [SetupStep(f"Made the hook in {shown(path)} run on every commit.", path)]
    launcher = _add_launcher(top)
    repository = pre_commit.hook_repository(f"./{LAUNCHER_NAME}" if launcher else "dynlint", folder)
    if (added := pre_commit.with_repository(text, repository)) is None:
        block = pre_commit.as_block(repository)
        return [SetupStep(f"Add this under `repos` in {shown(path)}:\n{block}", path), *launcher]
    write_exactly(path, added)
    told = f"Added a hook to {shown(path)}; `pre-commit install` turns it on."
    return [SetupStep(told, path), *launcher]


def _add_launcher(top: str) -> list[SetupStep]:
    """Writes a script if dynlint lies in an environment in the checkout, which clones lack."""
    own = shutil.which("dynlint", path=os.path.dirname(sys.executable))
    if not (own and lies_in(own, top) and os.name == "posix"):
        if shutil.which("dynlint") is None:
            say("warning: the hook needs dynlint on the PATH, and it is not there now")
        return []
    path = os.path.join(top, LAUNCHER_NAME)
    if os.path.lexists(path):
        return [SetupStep(f"Kept {shown(path)}.", path)]
    write_exactly(path, _LAUNCHER.format(own=shlex.quote(f"./{path_from(own, top)}")))
    os.chmod(path, os.stat(path).st_mode | 0o111)
    return [SetupStep(f"Wrote {shown(path)}, which finds dynlint for the hook.", path)]
