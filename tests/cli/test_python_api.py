import os
from pathlib import Path

import pytest

import dynlint
from tests.cli.projects import CALLER, HELPER, MODEL, write


def test_check_returns_findings_and_writes_nothing(capsys):
    path = write("model.py", MODEL)
    [finding] = dynlint.check(path, target_torch="2.13")
    assert isinstance(finding, dynlint.Finding)
    assert (finding.name, finding.releases) == ("tensor-branch", ((2, 13),))
    assert finding.location[:3] == (str(path.absolute()), 0, (6, 12))
    assert sorted(os.listdir()) == [".git", "model.py"]
    assert capsys.readouterr() == ("", "")


def test_arguments_win_over_settings():
    write("dynlint.toml", 'ignore = ["DYN101"]')
    write("model.py", CALLER)
    write("ops.py", HELPER)
    assert dynlint.check() == []
    [finding] = dynlint.check(["model.py"], select=["DYN101"], follow_calls=True)
    assert Path(finding.location.path).name == "ops.py"


def test_a_bad_argument_raises():
    with pytest.raises(dynlint.UsageError, match="did you mean 'export'"):
        dynlint.check(mode="exprot")
