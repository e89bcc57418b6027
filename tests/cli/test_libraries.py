"""Calls into installed packages."""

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
