"""Calls into installed packages."""

from dynlint.core.findings import Analysis
from tests.cli.projects import CALLER, HELPER, MODEL, write

JSON = "--output-format json"
ON_A_RESULT = CALLER.replace("return gate(x)", "return x if gate() > 0 else -x")
MAKES_TENSOR = "import torch\ndef gate():\n    return torch.rand(())\n"


def test_a_library_is_read_and_the_cache_follows_it(cli):
    write("model.py", ON_A_RESULT)
    write("../site/other.py", "")
    assert cli(f"--search-path ../site {JSON}").places() == []
    write("../site/ops.py", MAKES_TENSOR)
    assert cli(f"--search-path ../site {JSON}").places() == ["model.py:7 DYN101"]
    assert cli(JSON).places() == []
    write("../site/ops.py", "def gate():\n    return 1\n")
    assert cli(f"--search-path ../site {JSON}").places() == []


def test_no_finding_lies_in_a_library_even_inside_the_project(cli):
    write("dynlint.toml", 'search-paths = ["deps"]')
    write("model.py", CALLER)
    write("deps/ops.py", HELPER)
    write("deps/net.py", MODEL)
    for paths in ("", "model.py --follow-calls", "deps", "deps/net.py"):
        assert all(place.startswith("model.py") for place in cli(f"{paths} {JSON}").places())


def test_a_search_path_must_exist(cli):
    status, _, err = cli("--search-path absent")
    assert status == 2 and "--search-path: " in err and "is not a folder" in err


def test_missing_packages_are_named_once_and_only_for_want_of_an_environment(cli, monkeypatch):
    write("a.py", MODEL)
    write("b.py", MODEL)
    analysis = Analysis(missing=("timm", "einops"))
    monkeypatch.setattr("dynlint.workspace.run.run", lambda *_, **__: analysis)
    assert cli().err.count("calls into einops, timm were not followed") == 1
    assert cli("--python none").err == ""
    write(".venv/lib/python3.12/site-packages/torch/__init__.py", "")
    assert cli().err == ""


def test_a_release_beyond_the_tables_is_owned_up_to(cli):
    write("model.py", MODEL)
    assert "(from --target-torch; 9.9 is newer than dynlint knows" in cli("--target-torch 9.9").out
    assert "newer" not in cli("--target-torch '>=2.6,<9'").out
