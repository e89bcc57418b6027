"""Makes sure that git does not ignore the files that a clone needs."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable

from dynlint.cli.setup.steps import SetupStep, read_exactly, shown, write_exactly
from dynlint.source import git
from dynlint.source.decode import wide_encoding


def unignore(paths: Iterable[str]) -> list[SetupStep]:
    """Adds an exception to the `.gitignore` beside each ignored file, where that can work."""
    steps = []
    for path in filter(_is_ignored, paths):
        folder, name = os.path.split(path)
        rules = os.path.join(folder, ".gitignore")
        text = read_exactly(rules)
        is_wide = wide_encoding(text.encode(errors="surrogateescape"))
        if is_wide or os.path.islink(rules) or _is_ignored(folder):
            command = f"git add --force {shlex.quote(shown(path))}"
            steps.append(SetupStep(f"git ignores {shown(path)}, so add it with `{command}`."))
        else:
            line_end = "\r\n" if "\r\n" in text else "\n"
            pattern = re.sub(r"[\\*?\[ ]", r"\\\g<0>", name)
            opening = line_end * (text[-1:] not in ("", "\n"))
            write_exactly(rules, f"{text}{opening}!/{pattern}{line_end}")
            steps.append(SetupStep(f"Added an exception for {shown(path)} to {shown(rules)}."))
    return steps


def _is_ignored(path: str) -> bool:
    top = git.checkout_of(os.path.dirname(path))
    if top is None or not os.path.lexists(path):
        return False
    try:
        git.run(top, top, "check-ignore", "-q", "--", path)
    except git.GitError:
        return False
    return True
