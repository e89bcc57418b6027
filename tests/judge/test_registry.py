"""Built-in rules are found by themselves, and plugins when the settings name them."""

import re
import sys
from pathlib import Path

import pytest

import dynlint
from dynlint.cli.main import run
from dynlint.core.errors import UsageError
from dynlint.judge.registry import plugin_files, rule_infos
from tests.infer.projects import model, write

RULES = Path(__file__).parents[2] / "src/dynlint/rules"
PLUGIN = """
from dynlint.api import Problem, Rule, parse_verdict

rule = Rule({code!r}, {name!r}, "Summary.\\n\\nExplanation.")

@rule.on_call("Tensor.cpu")
def check(call):
    return {result}
"""
PROBLEM = "Problem('this leaves the device', parse_verdict({'compile': '>=2.6'}), 'stay there')"


def plugin(code="ACME1", name="to-host", result=PROBLEM):
    return PLUGIN.format(code=code, name=name, result=result)


def folder_with(parent, **files):
    folder = parent / "extra"
    folder.mkdir()
    for name, source in files.items():
        (folder / f"{name}.py").write_text(source)
    return str(folder)


@pytest.fixture
def project(tmp_path, monkeypatch):
    write(tmp_path, model("x = x.relu().cpu()\nprint(x)"))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def install(tmp_path_factory, monkeypatch):
    """Installs a package with an entry point, and gives its name."""

    def installed(source):
        site = tmp_path_factory.mktemp("acme")
        name, info = site.name, site / f"{site.name}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[dynlint.rules]\n{name} = {name}_rules\n")
        (site / f"{name}_rules.py").write_text(source)
        monkeypatch.syspath_prepend(site)
        return name

    return installed


def test_each_module_in_rules_is_one_rule_named_like_it():
    modules = {path.stem.replace("_", "-") for path in RULES.glob("[!_]*.py")}
    infos = rule_infos()
    assert {info.name for info in infos} == modules
    assert [info.code for info in infos] == sorted({info.code for info in infos})
    assert all(re.fullmatch(r"DYN\d{3}", info.code) for info in infos)
    assert all(info.summary.endswith(".") and info.explanation for info in infos)


def test_a_folder_adds_its_rules_and_skips_private_files(tmp_path):
    folder = folder_with(tmp_path, to_host=plugin(), _draft="raise SystemError")
    added = set(rule_infos((folder,))) - set(rule_infos())
    assert [(i.code, i.summary, i.explanation) for i in added] == [
        ("ACME1", "Summary.", "Explanation.")
    ]
    assert str(Path(folder, "to_host.py")) in plugin_files((folder,))


def test_a_plugins_finding_is_like_any_other(project):
    folder_with(project, to_host=plugin())
    (project / "dynlint.toml").write_text('plugins = ["extra"]')
    (finding,) = dynlint.check("model.py", select=["ACME"])
    assert finding.message == "this leaves the device, which splits the graph"
    assert (finding.severity, finding.releases[0], finding.scope) == (
        "error",
        (2, 6),
        "Model.forward",
    )
    assert dynlint.check("model.py", select=["to-host"], target_torch="2.5") == []

    write(project, model("x.relu().cpu()  # dynlint: ignore[ACME1]"))
    assert dynlint.check("model.py") == []
    write(project, model("if not torch.compiler.is_compiling(): x.relu().cpu()"))
    assert dynlint.check("model.py") == []


def test_an_installed_plugin_runs_only_when_named(project, install):
    name = install(plugin())
    assert [f.name for f in dynlint.check("model.py")] == ["print-call"]
    assert f"{name}_rules" not in sys.modules

    (project / "dynlint.toml").write_text(f'plugins = ["{name}"]')
    assert [f.name for f in dynlint.check("model.py")] == ["to-host", "print-call"]
    assert [Path(path).name for path in plugin_files((name,))] == [f"{name}_rules.py"]


@pytest.mark.parametrize(
    "result",
    [
        "1 / 0",
        "'not a problem'",
        "Problem('text', 'no-such-capability', 'text')",
        "Problem('text', {'compile': 'all'}, 'text')",
        "Problem('text', 'print', 'text', because='x')",
        "Problem('text', 'print', 'text', node='x')",
    ],
)
def test_a_faulty_rule_is_named_and_costs_no_other_finding(result, project, capsys):
    folder_with(project, to_host=plugin(result=result))
    assert run(["model.py", "--plugin", "extra", "--no-cache"]) == 2
    out, err = capsys.readouterr()
    assert "print-call" in out
    assert "to-host" in err and "line 4" in err and "Traceback" not in err


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("def broken(", "failed to load: SyntaxError"),
        ("import no_such_package", "failed to load: ModuleNotFoundError"),
        ("limit = 3", "defines no dynlint.api.Rule"),
        (plugin(code="DYN900"), "'DYN900' must be"),
        (plugin(code="acme1"), "'acme1' must be"),
        (plugin(name="print-call"), "already called"),
    ],
)
def test_a_bad_plugin_is_refused_by_name(source, complaint, tmp_path, install):
    for name in (folder_with(tmp_path, bad=source), install(source)):
        with pytest.raises(UsageError, match=f"^{re.escape(name)}.*{complaint}"):
            rule_infos((name,))


def test_two_rules_may_not_share_a_code(tmp_path):
    folder = folder_with(tmp_path, one=plugin(), two=plugin(name="other"))
    with pytest.raises(UsageError, match="already called ACME1"):
        rule_infos((folder,))


def test_a_plugin_that_is_not_there_is_refused(tmp_path):
    for name in (str(tmp_path / "absent"), "absent"):
        with pytest.raises(UsageError, match=f"^{re.escape(name)}: "):
            rule_infos((name,))
