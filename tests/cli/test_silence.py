"""A run that did not look says so."""

import ntpath
import os
from pathlib import Path

import pytest

from dynlint.filter.baseline import dump
from dynlint.filter.matching import Identity
from dynlint.fix.change import Change
from dynlint.fix.diff import unified_diff
from tests.cli.projects import CLEAN, MODEL, write
from tests.source.notebooks import notebook

JSON = "--output-format json"


@pytest.mark.parametrize(
    ("name", "flags", "warning"),
    [
        ("weights/notes.txt", "", "no Python files or notebooks in weights"),
        ("weights/.old/a.py", "", "all are excluded, ignored by git, or hidden"),
        ("weights/a.py", "--exclude a.py", "all are excluded"),
        ("weights/a.py", "--exclude weights --force-exclude", "weights is excluded"),
        ("weights/a.py", "--search-path weights", "weights lies in a search path"),
    ],
)
def test_a_folder_with_nothing_to_check_is_named(cli, name, flags, warning):
    write(name, "")
    write("src/model.py", CLEAN)
    status, out, err = cli(f"src weights {flags}")
    assert status == 0 and warning in err and "Checked 1 file" in out
    assert "No files were checked." in cli(f"weights {flags}").out


def test_skipping_files_without_git_s_word_is_owned_up_to(cli):
    write("model.py", CLEAN)
    write(".gitignore", "models/")
    assert cli().err == ""
    write("models/net.py", MODEL)
    assert "skipped even if tracked" in cli().err


def test_a_bad_cell_hides_no_other_and_is_counted(cli):
    Path("study.ipynb").write_bytes(notebook("scores = [1, 2", MODEL))
    result = cli(JSON)
    assert result.places() == ["study.ipynb:1 DYN001", "study.ipynb:6 DYN101"]
    assert "Checked 1 file, 1 of them not in full" in result.err


def test_a_rewrite_is_applied_beside_a_bad_cell_but_not_beside_another_program(cli):
    shaped = CLEAN.replace("return x\n", "return x.view(int(x.shape[0] / 4), -1)\n")
    for other, is_fixed in (("a = (", True), ("%%writefile ops.py\nimport math", False)):
        Path("study.ipynb").write_bytes(notebook(other, shaped))
        cli("--fix")
        assert ("// 4" in Path("study.ipynb").read_text()) is is_fixed


@pytest.mark.parametrize("output_format", ["github", "sarif", "gitlab", "junit", "markdown"])
@pytest.mark.parametrize("cwd", [".", "checkout", "checkout/src"])
def test_ci_paths_start_from_the_repository(cli, monkeypatch, checkout, output_format, cwd):
    write("src/lib/.git", "gitdir: elsewhere")
    path = write("src/lib/model.py", MODEL).absolute()
    monkeypatch.setenv("GITHUB_WORKSPACE", str(checkout.parent))
    monkeypatch.chdir(checkout.parent / cwd)
    out = cli(f"{path} --output-format {output_format}").out
    assert "src/lib/model.py" in out and "checkout/" not in out


def test_sarif_keeps_the_worst_findings_that_github_takes(cli, monkeypatch):
    monkeypatch.setattr("dynlint.report.formats.sarif._MOST_RESULTS", 1)
    write("a.py", CLEAN.replace("        return x\n", "        torch._dynamo.graph_break()\n"))
    write("b.py", MODEL)
    status, out, err = cli("--output-format sarif --quiet")
    assert status == 1 and "b.py" in out and "a.py" not in out
    assert "leaves out the 1 least costly" in err and "leaves out" in out


def test_a_path_on_another_drive_stays_whole(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "path", ntpath)
        patch.setattr(os, "sep", "\\")
        stored = dump(r"C:\app\accepted.jsonl", [Identity(r"D:\lib\a.py", "DYN101", "f", "x")])
        diff = unified_diff({r"D:\lib\a.py": Change(b"a\n", b"b\n")}, r"C:\app")
    assert b'"D:/lib/a.py"' in stored and diff.startswith(b"--- a/D:/lib/a.py")


@pytest.mark.parametrize(
    ("setting", "flag"), [("", "--force-exclude"), ("force-exclude = true", "")]
)
def test_a_nested_checkout_is_excluded_from_outside_but_not_from_within(
    cli, monkeypatch, setting, flag
):
    write("dynlint.toml", f'exclude = ["third_party/"]\n{setting}')
    write("third_party/lib/.git/keep", "")
    write("third_party/lib/model.py", MODEL)
    assert cli(f"{flag} third_party/lib/model.py").status == 0
    monkeypatch.chdir("third_party/lib")
    assert cli("--force-exclude model.py").status == 1
