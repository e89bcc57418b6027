"""docs/writing-rules.md is true."""

import re
import shlex
from pathlib import Path

from dynlint import api
from dynlint.cli.main import run

PAGE = (Path(__file__).parents[2] / "docs/writing-rules.md").read_text(encoding="utf-8")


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


def test_the_page_names_all_that_the_api_exports():
    assert [name for name in api.__all__ if not re.search(rf"`{name}\b", PAGE)] == []
