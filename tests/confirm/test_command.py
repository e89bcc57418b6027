"""`dynlint confirm` around a child that logs as Dynamo does, without torch."""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from dynlint.cli.main import run

EXAMPLE = Path(__file__).parent / "example"
PRELUDE = """
import linecache, logging, os, sys, types
sys.modules["torch"] = types.SimpleNamespace(__version__="2.13.0+cpu")
sys.modules["torch._dynamo.convert_frame"] = types.SimpleNamespace()
def log(artifact, text):
    logging.getLogger(f"torch._dynamo.symbolic_convert.__{artifact}").debug("%s", text)
def trace(name, row):
    path = os.path.abspath(name)
    log("trace_source", f"TRACE starts_line {path}:{row} in f\\n{linecache.getline(path, row)}")
def breaks(name, row, reason):
    trace(name, row)
    place = f"{os.path.abspath(name)}:{row}"
    log("graph_breaks", f"Graph break in user code at {place}\\nGraph Break Reason: {reason}")
"""
BRANCH = "breaks('model.py', 16, 'Data-dependent branching')"
ITEM = "breaks('finishes.py', 5, 'Tensor.item')"


@pytest.fixture
def project(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "pyproject.toml").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    return tmp_path


def confirm(script, *options):
    return run(["confirm", *options, "--", sys.executable, "-c", PRELUDE + script])


def statuses(script):
    confirm(script, "--output-format", "json", "--output-file", "out.json")
    results = json.loads(Path("out.json").read_text())
    return [(r["status"], r["rule"], r["filename"], r["row"]) for r in results]


def test_each_finding_and_break_gets_its_status(project):
    assert statuses(f"{BRANCH}; {ITEM}") == [
        ("confirmed", "tensor-branch", "model.py", 16),
        ("unreached", "print-call", "model.py", 19),
        ("missed", "tensor-to-scalar", "finishes.py", 5),
    ]


def test_a_line_traced_without_a_break_is_not_confirmed(project):
    assert statuses("trace('model.py', 16)")[0] == ("traced", "tensor-branch", "model.py", 16)


def test_breaks_in_the_commands_own_children_count(project):
    script = f"import subprocess; subprocess.run([sys.executable, '-c', {PRELUDE + BRANCH!r}])"
    assert statuses(script)[0][0] == "confirmed"


def test_output_and_status_are_kept_and_the_report_follows(project, capfd):
    script = f"print('out'); print('err', file=sys.stderr); {BRANCH}; {ITEM}; sys.exit(7)"
    assert confirm(script, "--fail-on-break") == 7
    out, err = capfd.readouterr()
    assert out == "out\n"
    assert err.startswith("err\n\nMissed by dynlint:\n  DYN102 tensor-to-scalar")
    assert "\nConfirmed:\n  model.py:16:" in err
    assert err.endswith(
        "1 missed, 1 confirmed, 0 traced without a break, 1 not reached under torch 2.13.0+cpu.\n"
    )


def test_logs_that_the_command_asks_for_are_still_printed(project, capfd):
    confirm(f"logging.basicConfig(level='DEBUG'); {BRANCH}")
    assert "Graph break in user code" in capfd.readouterr().err


def test_disabled_logging_hides_no_break(project):
    assert statuses(f"logging.disable(); {BRANCH}")[0][0] == "confirmed"


def test_the_environments_own_sitecustomize_still_runs(project, monkeypatch, capfd):
    (project / "site").mkdir()
    (project / "site" / "sitecustomize.py").write_text("MARK = 'theirs'")
    monkeypatch.setenv("PYTHONPATH", str(project / "site"))
    confirm("import sitecustomize; print(sitecustomize.MARK)")
    assert capfd.readouterr().out == "theirs\n"


def test_only_a_break_outside_the_baseline_fails(project):
    assert confirm(BRANCH) == 0
    assert confirm(BRANCH, "--fail-on-break") == 1
    run(["--write-baseline"])
    assert confirm(BRANCH, "--fail-on-break") == 0
    assert confirm(f"{BRANCH}; {ITEM}", "--fail-on-break") == 1


def test_a_comment_accepts_a_missed_break(project):
    path = project / "finishes.py"
    comment = "  # dynlint: ignore[tensor-to-scalar, unused-suppression]\n"
    path.write_text(path.read_text().rstrip() + comment)
    assert confirm(ITEM, "--fail-on-break") == 0
    assert run(["finishes.py", "--fail-on", "warning"]) == 0


@pytest.mark.parametrize(
    ("flags", "warning"), [([], "Dynamo traced none"), (["-I"], "nothing was recorded")]
)
def test_a_gate_that_saw_nothing_does_not_pass(project, capfd, flags, warning):
    assert run(["confirm", "--fail-on-break", "--", sys.executable, *flags, "-c", ""]) == 2
    assert warning in capfd.readouterr().err


def test_a_command_that_cannot_start_gets_a_clear_error(project, capfd):
    assert run(["confirm", "--", "./absent"]) == 2
    assert "cannot run ./absent" in capfd.readouterr().err


@pytest.mark.parametrize("option", ["--path", "--config"])
def test_a_bad_option_shows_before_the_command_runs(project, option):
    assert confirm("open('ran', 'w')", option, "absent") == 2
    assert not (project / "ran").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_a_terminated_run_is_still_reported(project):
    script = f"{PRELUDE}{BRANCH}; print(flush=True); sys.stdin.read()"
    command = [sys.executable, "-m", "dynlint", "confirm", "--", sys.executable, "-c", script]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        process.stdout.readline()
        process.terminate()
        assert "1 confirmed" in process.stderr.read()
    assert process.returncode == 128 + signal.SIGTERM
