import json
import re
from pathlib import Path

import pytest

from dynlint import __version__
from dynlint.core.findings import Analysis, InternalError
from tests.cli.projects import CALLER, CLEAN, HELPER, MODEL, write
from tests.source.notebooks import notebook

JSON = "--output-format json"
DELIBERATE = CLEAN.replace("        return x\n", "        torch._dynamo.graph_break()\n")
FIXABLE = CLEAN.replace("training:", "training:  # dynlint: ignore[DYN101]")
FAULTY_PLUGIN = """from dynlint.api import Rule

rule = Rule("OWN1", "own-rule", "Always fails.")
rule.on_call("torch.erf")(lambda call: 1 / 0)
"""
FIX = "--select unused-suppression --unsafe-fixes"


@pytest.mark.parametrize(
    ("source", "flags", "status"),
    [
        (CLEAN, "", 0),
        (MODEL, "", 1),
        (MODEL, "--exit-zero", 0),
        (MODEL, "--ignore tensor-branch", 0),
        (MODEL, "--roots explicit", 0),
        (MODEL, "--roots explicit --entry-point model.Net.forward", 1),
        (DELIBERATE, "", 0),
        (DELIBERATE, "--fail-on warning", 1),
        (DELIBERATE, "--mode fullgraph", 1),
        ("print 1", "--select DYN101 --ignore DYN001", 1),
    ],
)
def test_the_exit_code_follows_the_worst_finding(cli, source, flags, status):
    write("model.py", source)
    assert cli(flags).status == status


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("absent.py", "absent.py: no such file"),
        ("--selct DYN1", "--select"),
        ("--select tensor-brnch", "--select: unknown rule .*did you mean 'tensor-branch'"),
        ("--output-format jsn", "did you mean 'json'"),
        ("--config absent.toml", "absent.toml: cannot read it"),
        ("--baseline absent.jsonl", "--write-baseline creates it"),
        ("--plugin no-such-plugin", "--plugin: no-such-plugin"),
        ("--entry-point modle.Net.forward", "--entry-point: .*mean 'model.Net.forward'"),
        ("--entry-point modle.absent", "did you mean 'model'"),
        ("--entry-point Net.forward", "did you mean 'model.Net.forward'"),
        ("rules", "no such file or folder; did you mean 'dynlint rule'"),
        ("help", "did you mean 'dynlint --help'"),
        ("models", "no such file or folder$"),
        ("check rules", "no such file or folder$"),
        ("--entry-point model.Nett.forward", "model has no 'Nett'; did you mean 'Net'"),
        ("--entry-point model.Net.forwar", "model.Net has no 'forwar'; did you mean 'forward'"),
        ("--fix --add-ignores", "cannot be used with"),
        ("--jobs 0", "--jobs"),
        ("- model.py", "standard input"),
        ("--output-file model.py/out", "cannot write it"),
        ("rule prnt-call", "did you mean 'print-call'"),
    ],
)
def test_a_usage_error_names_its_cause(cli, line, message):
    write("model.py", MODEL)
    result = cli(f"{line} --exit-zero" if line.startswith("--") else line)
    assert (result.status, result.out) == (2, "")
    assert re.search(message, result.err)


def test_the_summary_names_the_target_and_stays_out_of_machine_output(cli):
    write("model.py", MODEL)
    write("requirements.txt", "torch==2.6.0")
    target = "torch 2.6 (from requirements.txt)"
    assert target in cli().out
    result = cli(JSON)
    assert result.places() == ["model.py:6 DYN101"] and target in result.err
    assert cli(f"{JSON} -o reports/out.json").out == ""
    assert Path("reports/out.json").read_text() == result.out
    assert cli(f"{JSON} --quiet").err == ""


def test_colour_is_only_for_people(cli, monkeypatch):
    write("model.py", MODEL)
    assert "\x1b" not in cli().out
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[" in cli().out
    cli("-o out.txt")
    assert "\x1b" not in Path("out.txt").read_text()
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in cli().out


def test_each_file_has_its_own_settings(cli):
    write("pyproject.toml", '[tool.dynlint]\noutput-format = "json"\nignore = ["DYN1"]')
    write("strict/dynlint.toml", "")
    write("lax.py", MODEL)
    write("strict/strict.py", MODEL)
    assert cli().places() == ["strict.py:6 DYN101"]
    assert len(cli(f"--isolated {JSON}").places()) == 2


def test_follow_calls_reports_helpers_unless_they_are_excluded_or_suppressed(cli):
    write("model.py", CALLER)
    write("ops.py", HELPER)
    assert cli(f"model.py {JSON}").places() == []
    assert cli(f"model.py {JSON} --follow-calls").places() == ["ops.py:2 DYN101"]
    assert cli(f"model.py {JSON} --follow-calls --exclude ops.py").places() == []
    write("ops.py", HELPER.replace("(x):", "(x):  # dynlint: ignore"))
    assert cli(f"model.py {JSON} --follow-calls").places() == []


def test_an_entry_point_may_be_inherited_or_lie_in_a_file_that_is_not_given(cli):
    write("src/pkg/__init__.py", "")
    write("src/pkg/base.py", MODEL.replace("forward", "generate"))
    write("src/pkg/model.py", "from .base import Net\nclass Child(Net): ...")
    write("dynlint.toml", 'entry-points = ["pkg.model.Child.generate"]')
    assert cli(f"src/pkg/base.py {JSON}").places() == ["base.py:6 DYN101"]


def test_standard_input_stands_in_for_a_file(cli):
    write("model.py", CALLER)
    write("ops.py", "def gate(x):\n    return x\n")
    assert cli(f"- --stdin-filename ops.py {JSON}", HELPER).places() == ["ops.py:2 DYN101"]
    assert cli(f"ops.py {JSON}").places() == []
    assert "if x.sum() > 0:" in cli("-", MODEL).out


def test_fix_writes_and_diff_does_not(cli):
    path = write("model.py", FIXABLE)
    diff = cli(f"--diff {FIX}")
    assert (
        diff.status == 1
        and "+        if self.training:\n" in diff.out
        and path.read_text() == FIXABLE
    )
    assert cli("--diff --select unused-suppression")[:2] == (0, "")
    piped = cli(f"- --fix {FIX}", FIXABLE)
    assert "1 fixed" in cli(f"--fix {FIX}").out
    assert piped.out == path.read_text() == CLEAN
    assert cli(f"--diff {FIX}")[:2] == (0, "")


def test_a_suppressed_or_baselined_finding_is_not_fixed(cli):
    files = {"a.py": FIXABLE, "b.py": FIXABLE + "# dynlint: ignore-file[DYN002]\n"}
    paths = [write(name, source) for name, source in files.items()]
    assert "(1 in the baseline)" in cli(f"--write-baseline {FIX}").out
    cli(f"--fix {FIX}")
    assert [path.read_text() for path in paths] == list(files.values())
    cli(f"--fix --no-baseline {FIX}")
    assert [path.read_text() for path in paths] == [CLEAN, files["b.py"]]


def test_added_comments_make_the_run_pass_and_are_all_used(cli):
    path = write("model.py", MODEL)
    Path("book.ipynb").write_bytes(notebook("%ls", MODEL))
    assert cli("--add-ignores").status == 0
    assert path.read_text() == MODEL.replace("> 0:", "> 0:  # dynlint: ignore[DYN101]")
    assert cli(f"--select ALL {JSON}").places() == []
    write("model.py", path.read_text().replace("x.sum() > 0", "self.training"))
    assert cli(JSON).places() == []
    assert cli(f"--select DYN002 {JSON}").places() == ["model.py:6 DYN002"]


def test_statistics_and_readiness_replace_the_findings(cli):
    write("a.py", MODEL)
    write("b.py", CLEAN)
    assert [row["count"] for row in json.loads(cli(f"--statistics {JSON}").out)] == [1]
    assert [row["ready"] for row in json.loads(cli(f"--readiness {JSON}").out)] == [False, True]


def test_show_settings_prints_what_is_in_force(cli, checkout):
    write("dynlint.toml", 'mode = "export"\nselect = ["DYN101"]')
    lines = cli("--show-settings --target-torch '>=2.5,<2.7'").out.splitlines()
    assert f"settings file = {checkout / 'dynlint.toml'}" in lines
    assert {"mode = export", 'rules = ["DYN001", "DYN101"]'} < set(lines)
    assert "target-torch = 2.5 to 2.6 (from --target-torch)" in lines


def test_rule_lists_and_explains_and_a_path_may_share_its_name(cli):
    assert re.search(r"(?m)^DYN101 +tensor-branch ", cli("rule").out)
    assert cli("rule dyn101").out.startswith("# tensor-branch (DYN101)")
    write("rule/model.py", MODEL)
    assert cli("./rule").status == cli("check rule").status == 1


def test_a_plugin_runs_only_when_it_is_named_and_its_faults_spare_other_files(cli):
    write("checks/faulty.py", FAULTY_PLUGIN)
    write("a.py", MODEL)
    write("b.py", CLEAN.replace("x.relu()", "torch.erf(x)"))
    assert cli().status == 1
    result = cli(f"--plugin checks {JSON}")
    assert (result.status, result.places()) == (2, ["a.py:6 DYN101"])
    assert re.search(r"internal error while checking .*b\.py", result.err)
    assert "OWN1" in cli("rule --plugin checks").out


def test_an_internal_error_names_its_file_and_exits_2(cli, monkeypatch):
    path = write("model.py", MODEL).absolute()
    faulty = Analysis(errors=(InternalError(str(path), "a rule raised \x1b[2J"),))
    monkeypatch.setattr("dynlint.workspace.run.run", lambda *args, **options: faulty)
    result = cli("--exit-zero")
    assert result.status == 2
    assert f"{path}: a rule raised \\x1b[2J" in result.err


@pytest.mark.parametrize(("fault", "status"), [(KeyboardInterrupt, 130), (ZeroDivisionError, 2)])
def test_an_interrupt_or_a_crash_leaves_no_traceback(cli, monkeypatch, fault, status):
    def fail(*args, **options):
        raise fault

    write("model.py", MODEL)
    monkeypatch.setattr("dynlint.workspace.run.run", fail)
    result = cli()
    assert result.status == status and "Traceback" not in result.err


def test_every_flag_is_documented(cli):
    manual = (Path(__file__).parents[2] / "docs/cli.md").read_text()
    flags = set(re.findall(r"--[a-z][a-z-]+[a-z]", cli("--help").out)) - {"--help"}
    assert "--select" in flags
    assert [flag for flag in flags if f"`{flag}" not in manual] == []
    assert cli("--version").out == f"dynlint {__version__}\n"


@pytest.mark.parametrize("command", ["", "check", "init", "rule", "triage", "confirm"])
def test_every_command_has_short_help_without_python_types(cli, command):
    status, out, _ = cli(f"{command} -h")
    assert status == 0 and out.startswith("Usage: dynlint")
    assert "<str>" not in out and "list[" not in out


def test_a_table_in_the_wrong_format_is_refused_before_files_change(cli):
    Path("model.py").write_text(MODEL)
    status, _, err = cli("--add-ignores --statistics --output-format sarif")
    assert status == 2 and "--statistics cannot be written as sarif" in err
    assert Path("model.py").read_text() == MODEL


def test_pruning_says_when_there_is_no_baseline(cli):
    Path("model.py").write_text(CLEAN)
    assert "no baseline to prune" in cli("--prune-baseline")[2]
    cli("--write-baseline")
    assert "no baseline to prune" not in cli("--prune-baseline")[2]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ('plugins = ["absent"]', "dynlint.toml: plugins: absent"),
        ('extend-exclude = ["old"]', "did you mean 'exclude'"),
        ("fullgraph = true", "did you mean 'mode'"),
    ],
)
def test_a_bad_setting_points_to_the_cure(cli, setting, message):
    Path("dynlint.toml").write_text(setting)
    status, _, err = cli()
    assert status == 2 and message in err


@pytest.mark.parametrize(
    ("flags", "warns"), [("", True), ("--entry-point model.Net.forward", False)]
)
def test_explicit_roots_that_find_nothing_compiled_are_warned_of(cli, flags, warns):
    write("model.py", MODEL)
    assert ("nothing was checked" in cli(f"--roots explicit {flags}")[2]) is warns
