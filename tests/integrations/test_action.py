"""Runs the action's own script as a runner would."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ACTION = yaml.safe_load((Path(__file__).parents[2] / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
RECORDER = """printf '%s\\n' "$@" >>calls; echo >>calls; [ "$4" = --exit-zero ] || exit {status}"""
REAL = f'exec {shlex.quote(sys.executable)} -m dynlint "$@"'
MODEL = """\
import torch


class Net(torch.nn.Module):
    def forward(self, x):
        return x if x.sum() > 0 else -x
"""


@pytest.fixture
def run(tmp_path):
    def run(program, **inputs):
        dynlint = tmp_path / "dynlint"
        dynlint.write_text(f"#!/bin/sh\n{program}\n")
        dynlint.chmod(0o755)
        values = {"${{ steps.install.outputs.dynlint }}": str(dynlint)}
        values["${{ steps.install.outputs.libraries }}"] = "/tool/lib"
        for name, declared in ACTION["inputs"].items():
            given = inputs.get(name.replace("-", "_"), declared["default"])
            values[f"${{{{ inputs.{name} }}}}"] = given
        environment = {
            **os.environ,
            **{name: values[expression] for name, expression in STEPS["lint"]["env"].items()},
            "RUNNER_TEMP": str(tmp_path),
            "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
        }
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEPS["lint"]["run"]]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return run


def calls(folder):
    """The arguments of each run, after `check --cache-dir FOLDER`."""
    return [call.splitlines()[3:] for call in (folder / "calls").read_text().split("\n\n")[:-1]]


def test_no_expression_is_pasted_into_a_script():
    assert not [name for name, step in STEPS.items() if "${{" in step.get("run", "")]


def test_inputs_are_split_into_words_and_never_expanded(run, tmp_path):
    inputs = {"args": "--target-torch '>=2.6'", "paths": '"my models"\n* $HOME `pwd` -a;b\n'}
    assert run(RECORDER.format(status=0), summary="false", **inputs).returncode == 0
    flags = ["--output-format", "github", "--target-torch", ">=2.6"]
    assert calls(tmp_path) == [[*flags, "--", "my models", "*", "$HOME", "`pwd`", "-a;b"]]


@pytest.mark.parametrize(("status", "runs"), [(0, 3), (1, 3), (2, 1)])
def test_the_step_ends_as_dynlint_does(run, tmp_path, status, runs):
    assert run(RECORDER.format(status=status), sarif_file="a.sarif").returncode == status
    assert len(calls(tmp_path)) == runs


@pytest.mark.parametrize("inputs", [{"args": "'open"}, {"paths": 'a"'}, {"summary": "yes"}])
def test_a_bad_input_is_named(run, tmp_path, inputs):
    result = run(RECORDER.format(status=0), **inputs)
    assert result.returncode == 2
    assert next(iter(inputs)) in result.stdout
    assert not (tmp_path / "calls").exists()


def test_python_can_find_its_shared_library(run, tmp_path):
    python = tmp_path / "tool/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(
        '#!/bin/sh\necho "${LD_LIBRARY_PATH%%:*}"\n'
        'if [ "$3" = venv ]; then mkdir "$4/bin"; cp "$0" "$4/bin"; fi\n'
    )
    python.chmod(0o755)
    given = {"PYTHON": python, "RUNNER_TEMP": tmp_path, "GITHUB_OUTPUT": tmp_path / "output"}
    environment = os.environ | {name: str(path) for name, path in given.items()}
    said = subprocess.check_output(["bash", "-ec", STEPS["install"]["run"]], env=environment)
    assert said.decode().split() == [str(tmp_path / "tool/lib")] * 2
    assert f"libraries={tmp_path}/tool/lib\n" in (tmp_path / "output").read_text()
    assert run('echo "$LD_LIBRARY_PATH"').stdout.startswith("/tool/lib")


@pytest.mark.parametrize("table", ["--readiness", "--statistics"])
def test_a_table_in_the_summary_leaves_the_findings_in_the_sarif_file(run, tmp_path, table):
    (tmp_path / "net.py").write_text(MODEL)
    assert run(REAL, args=table, sarif_file="a.sarif").returncode == 1
    assert "| ---" in (tmp_path / "summary.md").read_text()
    assert len(json.loads((tmp_path / "a.sarif").read_text())["runs"][0]["results"]) == 1


def test_with_no_paths_only_what_the_commands_reach_can_fail_the_job(run, tmp_path):
    (tmp_path / "net.py").write_text(MODEL)
    (tmp_path / "train.py").write_text("import torch\ntorch.compile(torch.sin)(torch.ones(2))\n")
    assert run(REAL).returncode == 1
    (tmp_path / "dynlint.toml").write_text('commands = ["python train.py"]\n')
    assert run(REAL).returncode == 0


def test_since_narrows_the_annotations_and_leads_the_summary(run, tmp_path):
    (tmp_path / "old.py").write_text(MODEL)
    author = "-c user.name=a -c user.email=a@example.invalid"
    for command in ("init -q", "add old.py", f"{author} commit -qm old"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True)
    (tmp_path / "new.py").write_text(MODEL)
    result = run(REAL, since="HEAD", sarif_file="a.sarif")
    assert (result.returncode, result.stdout.count("::error")) == (1, 1)
    assert "file=new.py" in result.stdout
    assert (tmp_path / "summary.md").read_text().startswith("## dynlint\n\n**Since HEAD (")
    assert len(json.loads((tmp_path / "a.sarif").read_text())["runs"][0]["results"]) == 2


def test_a_break_is_annotated_summarised_and_written_as_sarif(run, tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.dynlint]\n")
    (tmp_path / "net.py").write_text(MODEL)
    result = run(REAL, sarif_file="a b.sarif")
    assert result.returncode == 1, result.stderr
    assert result.stdout.count("::error title=DYN101 tensor-branch,file=net.py,line=6,") == 1
    assert "<code>net.py:6:21</code>" in (tmp_path / "summary.md").read_text()
    log = json.loads((tmp_path / "a b.sarif").read_text())
    assert [each["ruleId"] for each in log["runs"][0]["results"]] == ["DYN101"]
