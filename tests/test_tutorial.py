"""docs/tutorial.md shows what its commands really print.

To test another installation, such as a wheel's, set DYNLINT to the path of its `dynlint` program.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.transcripts import assert_shown, blocks

ROOT = Path(__file__).resolve().parent.parent
PAGE = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
SCRIPTS = sysconfig.get_path("scripts")

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the tutorial uses a POSIX shell")


@pytest.mark.parametrize("with_torch", [False, pytest.param(True, marks=pytest.mark.torch)])
def test_the_commands_print_what_is_shown(with_torch, tmp_path):
    demo = shutil.copytree(ROOT / "examples", tmp_path / "demo")
    environment = readers_environment(tmp_path)
    commands, status = 0, 0
    for language, text in blocks(PAGE):
        if language == "diff":
            insert_line(demo / "classifier.py", text)
        elif language == "console" and (with_torch or "dynlint confirm" not in text):
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
                done = subprocess.run(
                    ["sh", "-c", f"exec 2>&1; (exit {status}); {command}"],
                    cwd=demo,
                    env=environment,
                    stdout=subprocess.PIPE,
                    encoding="utf-8",
                )
                assert_shown(shown, done.stdout)
                commands, status = commands + 1, done.returncode
    assert commands == PAGE.count("\n$ ") - (0 if with_torch else 2)


def test_the_quoted_code_is_the_examples():
    [quoted] = (text for language, text in blocks(PAGE) if language == "python")
    source = (ROOT / "examples/classifier.py").read_text(encoding="utf-8")
    assert quoted.replace("\n", "\n    ").rstrip() in source


def readers_environment(home):
    """The dynlint under test comes first on the PATH, and git knows none of the user's settings."""
    (home / "bin").mkdir()
    (home / "bin/dynlint").symlink_to(
        Path(os.environ.get("DYNLINT", f"{SCRIPTS}/dynlint")).resolve()
    )
    (home / "gitconfig").write_text("[user]\nname = Reader\nemail = reader@example.org\n")
    return {
        **{name: value for name, value in os.environ.items() if not name.startswith("GIT_")},
        "PATH": os.pathsep.join([str(home / "bin"), SCRIPTS, os.environ["PATH"]]),
        "GIT_CONFIG_GLOBAL": str(home / "gitconfig"),
        "PRE_COMMIT_HOME": str(home / "pre-commit"),
        "PYTHONUNBUFFERED": "1",
    }


def insert_line(path, diff):
    above, added = (line[1:] for line in diff.splitlines(keepends=True))
    path.write_text(path.read_text().replace(above, above + added))
