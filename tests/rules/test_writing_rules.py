"""docs/writing-rules.md is true."""

import re
import shlex
from pathlib import Path

import tomli

from dynlint import api
from dynlint.cli.main import run

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/writing-rules.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)


def test_the_example_plugin_prints_what_the_page_shows(tmp_path, monkeypatch, capsys):
    plugin, model, _ = blocks("python")
    monkeypatch.chdir(tmp_path)
    Path("lint_rules").mkdir()
    Path("lint_rules/dashboard_call.py").write_text(plugin)
    Path("model.py").write_text(model)
    Path("dynlint.toml").write_text(blocks("toml")[0])
    command, _, shown = blocks("console")[0].partition("\n")

    assert run(shlex.split(command)[2:]) == 1
    assert capsys.readouterr().out == shown

    assert run(["model.py", "--fix"]) == 1
    assert Path("model.py").read_text() == model
    assert run(["model.py", "--fix", "--unsafe-fixes"]) == 0
    guarded = 'None if torch.compiler.is_compiling() else dashboard.record("peak", x.max())'
    assert guarded in Path("model.py").read_text()
    assert "import torch\n" in Path("model.py").read_text()


def test_the_example_library_model_closes_a_gap(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("model.py").write_text(
        "import opt_einsum, torch\n"
        "square = torch.compile(lambda x: opt_einsum.contract('ij,jk', x, x).relu())\n"
        "square(torch.ones(2, 2))\n"
    )
    assert run(["model.py", "--python", "none", "--require-ready"]) == 1
    Path("lint_rules").mkdir()
    Path("lint_rules/contractions.py").write_text(blocks("python")[2])
    assert run(["model.py", "--python", "none", "--require-ready", "--plugin", "lint_rules"]) == 0


def test_the_example_entry_point_is_in_the_group_that_is_loaded(tmp_path, monkeypatch, capsys):
    [(group, points)] = tomli.loads(blocks("toml")[1])["project"]["entry-points"].items()
    files = {
        "acme_lint/rules.py": blocks("python")[0],
        "acme-1.dist-info/METADATA": "Name: acme\nVersion: 1\n",
        "acme-1.dist-info/entry_points.txt": f"[{group}]\nacme = {points['acme']}\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    assert run(["rule", "dashboard-call", "--plugin", "acme", "--isolated"]) == 0
    assert "ACME101" in capsys.readouterr().out


def test_the_recipes_that_the_contributors_guide_names_exist():
    guide = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")
    named = re.findall(r'rule\.offers\("(.*?)"\)', guide)
    assert named
    api.Rule("ACME1", "any", "A page.").offers(*named)


def test_the_page_names_all_that_the_api_exports():
    assert [name for name in api.__all__ if not re.search(rf"`{name}\b", PAGE)] == []
