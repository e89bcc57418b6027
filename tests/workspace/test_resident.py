"""One workspace through many edits."""

import os
import random
from pathlib import Path

import pytest

from dynlint.source import file as source_file
from dynlint.source.syntax import outline
from dynlint.workspace.linting import Workspace, lint
from tests.cli.projects import CALLER, CLEAN, HELPER, MODEL, write

VERSIONS = {
    "model.py": [CALLER, MODEL, CLEAN, "def (", None],
    "ops.py": [HELPER, HELPER.replace(">", "<"), HELPER.replace("x.sum()", "1"), None],
    "ops/__init__.py": [HELPER, None, None],
    "dynlint.toml": ['ignore = ["DYN1"]', 'mode = "fullgraph"', None],
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("pyproject.toml", "")


@pytest.mark.parametrize("cache", [False, True])
def test_it_answers_as_a_fresh_one_would_after_any_edit(cache):
    rng, workspace, seen = random.Random(cache), Workspace(cache=cache), set()
    for _ in range(40):
        name = rng.choice(list(VERSIONS))
        if (text := rng.choice(VERSIONS[name])) is None:
            Path(name).unlink(missing_ok=True)
        else:
            write(name, text)
        found = workspace.check(["."]).findings
        assert found == lint(["."], cache=False).findings
        seen.add(tuple(found))
    assert len(seen) > 4


def test_unsaved_text_stands_in_until_it_is_dropped():
    write("ops.py", HELPER)
    workspace = Workspace(cache=False)
    assert workspace.check(["ops.py"]).findings == []
    workspace.set_text("model.py", CALLER.encode())
    assert len(workspace.check(["ops.py"]).findings) == 1
    workspace.drop_text("model.py")
    assert workspace.check(["ops.py"]).findings == []
    assert sorted(os.listdir()) == ["ops.py", "pyproject.toml"]


def test_an_edit_parses_only_the_edited_file_again(monkeypatch):
    write("ops.py", HELPER)
    write("model.py", CALLER)
    workspace = Workspace(cache=False)
    workspace.check(["."])
    parsed = []
    for module in (source_file, outline):
        real = module.parse
        spy = lambda text, *row, real=real: parsed.append(text) or real(text, *row)  # noqa: E731
        monkeypatch.setattr(module, "parse", spy)
    workspace.set_text("model.py", f"{CALLER}# edited\n".encode())
    assert len(workspace.check(["."]).findings) == 1
    assert parsed == [f"{CALLER}# edited\n"]
