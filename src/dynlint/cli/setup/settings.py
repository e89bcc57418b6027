"""Writes a settings file, unless the project has one."""

from __future__ import annotations

import json
import os

from dynlint.cli.setup.steps import SetupStep, shown, write_exactly
from dynlint.core.targets import Target, release_name
from dynlint.project.imports.environment import NO_ENVIRONMENT
from dynlint.project.pins.target import INSTALLED
from dynlint.workspace.batch import Batch

_SETTINGS = """\
# Settings for dynlint. `dynlint --show-settings` prints all that are in force.

{target}
{python}
# Paths not to report on, written as in .gitignore.
exclude = []
"""
_NO_PYTHON = f"""
# Read no installed packages, so that every machine gives the same result.
python = "{NO_ENVIRONMENT}"
"""


def add_settings(batch: Batch, target_torch: str | None, python: str | None) -> list[SetupStep]:
    """The last two are the flags of `dynlint init`."""
    path = batch.settings.layers[0].path or os.path.join(batch.settings.home, "dynlint.toml")
    reads_none = python is not None and batch.settings.environment is None
    if os.path.lexists(path):
        unsaved = [
            key for key, given in (("target-torch", target_torch), ("python", python)) if given
        ]
        advice = f"; set {' and '.join(unsaved)} there" if unsaved else ""
        return [SetupStep(f"Kept the settings in {shown(path)}{advice}.", path)]
    target = _target_lines(batch.target(), target_torch)
    write_exactly(path, _SETTINGS.format(target=target, python=_NO_PYTHON * reads_none))
    steps = [SetupStep(f"Wrote the settings to {shown(path)}.", path)]
    if python and not reads_none:
        steps.append(
            SetupStep("Left --python out of them, as another machine would lack that path.")
        )
    return steps


def _target_lines(target: Target, asked: str | None) -> str:
    example = f'target-torch = "{release_name(target.releases[-1])}"'
    if asked:
        return f"target-torch = {json.dumps(' '.join(asked.split()))}"
    if INSTALLED in target.origin and len(target.releases) == 1:
        return f"# The installed release, so that CI judges for the same one.\n{example}"
    return f"# Without this, the release comes from your lock or requirements file.\n# {example}"
