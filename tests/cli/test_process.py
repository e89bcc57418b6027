"""Behaviour that shows only in a real process."""

import os
import subprocess
import sys

from dynlint.cli.checks.progress import progress_bar
from tests.cli.projects import MODEL, write

DYNLINT = [sys.executable, "-m", "dynlint"]


def test_a_closed_pipe_keeps_the_exit_code_and_says_nothing():
    write("model.py", MODEL)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(DYNLINT, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


def test_a_narrow_locale_gets_escapes():
    write("model.py", MODEL.replace("> 0:", "> 0:  # 模型"))
    environment = {**os.environ, "PYTHONIOENCODING": "ascii:strict"}
    done = subprocess.run(DYNLINT, capture_output=True, env=environment)
    assert done.returncode == 1 and rb"# \u6a21\u578b" in done.stdout


def test_python_m_never_imports_the_project_s_files():
    for name in ("typing", "json", "random", "typer", "inspect", "ast"):
        write(f"{name}.py", "raise SystemExit('the project ran')")
    done = subprocess.run(DYNLINT, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    for name in ("multiprocessing", "signal", "queue", "pickle", "threading"):
        write(f"{name}.py", "raise SystemExit('the project ran')")
    done = subprocess.run([*DYNLINT, "--jobs", "2", "--no-cache"], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_plain_run_leaves_the_heavy_libraries_unloaded():
    write("model.py", MODEL.replace("> 0", "is None"))
    write("requirements.txt", "torch==2.13.0")
    script = (
        "import sys, dynlint; light = set(sys.modules)\n"
        "from dynlint.cli.main import run; run(['-q'])\n"
        "heavy = {'libcst', 'packaging', 'rich', 'pathspec', 'pydantic', 'pygls', 'torch'}\n"
        "print(*sorted(heavy & set(sys.modules)))\n"
        "print(*[name for name in light if name.startswith('dynlint.')])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []


def test_the_progress_bar_waits_then_draws_then_clears(capsys, monkeypatch):
    with progress_bar() as update:
        assert update is None
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    now = 0.0
    with progress_bar(clock=lambda: now) as update:
        update(1, 4)
        assert capsys.readouterr().err == ""
        now = 2.0
        update(2, 4)
    drawn = capsys.readouterr().err
    assert "2 of 4 files" in drawn and "1 of 4" not in drawn
    assert drawn.endswith("\x1b[2K")
