import io
import shlex
import sys

import pytest

from dynlint.cli.main import run
from tests.cli.projects import Result


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    (tmp_path / "checkout/.git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "checkout")
    for variable in ("FORCE_COLOR", "NO_COLOR", "DYNLINT_TRACEBACK"):
        monkeypatch.delenv(variable, raising=False)
    return tmp_path / "checkout"


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command line in this process."""

    def invoke(line: str = "", stdin: str = "") -> Result:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        status = run(shlex.split(line))
        return Result(status, *capsys.readouterr())

    return invoke
