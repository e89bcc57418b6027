"""A repository adopts dynlint, with real git and real pre-commit."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import yaml

from tests.cli.projects import CALLER, HELPER, MODEL, write

HOOKS = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"


def test_baseline_is_green_a_new_break_is_red_and_moved_code_is_green(tmp_path):
    environment = {
        **{key: value for key, value in os.environ.items() if not key.startswith("GIT_")},
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
        "PRE_COMMIT_HOME": str(tmp_path / "pre-commit"),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
    }

    def run(*command, check=True):
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=check)

    def commit():
        run("git", "add", "--all")
        author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        return run("git", *author, "commit", "-m", "Change", check=False)

    # The published hook, run from this environment so that nothing is downloaded.
    [hook] = [hook for hook in yaml.safe_load(HOOKS.read_text()) if hook["id"] == "dynlint"]
    local = {"repo": "local", "hooks": [{**hook, "language": "system"}]}
    write(".pre-commit-config.yaml", yaml.safe_dump({"repos": [local]}))
    write("pyproject.toml", '[tool.dynlint]\nexclude = ["vendor/"]\n')
    write("net.py", MODEL)
    write("ops.py", HELPER)
    write("vendor/net.py", MODEL)
    run("git", "init", "-q")
    run(sys.executable, "-m", "pre_commit", "install")
    assert "net.py:6" in commit().stderr

    run("dynlint", "--write-baseline")
    assert commit().returncode == 0

    # The break lies in a file that this commit does not touch.
    caller = write("gated.py", CALLER)
    red = commit()
    assert red.returncode == 1 and "ops.py:2" in red.stderr and "net.py:6" not in red.stderr
    caller.unlink()

    Path("net.py").unlink()
    write("models/net.py", '"""Moved, and lower."""\n\n' + MODEL.replace(" > 0", ">0"))
    green = commit()
    assert green.returncode == 0 and "Passed" in green.stderr
    assert run("git", "status", "--porcelain").stdout == ""
