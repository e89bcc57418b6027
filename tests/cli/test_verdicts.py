"""Exit codes under --readiness and --require-ready."""

import pytest

from dynlint.core.findings import Analysis
from dynlint.core.readiness import Caveat, Gap, Readiness
from tests.cli.projects import CLEAN, MODEL, write
from tests.workspace.samples import at

DELIBERATE = CLEAN.replace("if self", "torch._dynamo.graph_break()\n        if self")
SUPPRESSED = MODEL.replace("> 0:", "> 0:  # dynlint: ignore")


@pytest.mark.parametrize(
    ("source", "flags", "plain", "required"),
    [
        (CLEAN, "", 0, 0),
        (MODEL, "", 1, 1),
        (DELIBERATE, "", 1, 1),
        (SUPPRESSED, "", 0, 1),
        (MODEL, "--ignore DYN101", 0, 1),
        (MODEL, "--write-baseline", 0, 1),
        (MODEL, "--exit-zero", 0, 0),
        ("x = 1", "", 0, 1),
        ("def (", "", 1, 1),
    ],
)
def test_the_verdicts_decide_the_exit_code(cli, source, flags, plain, required):
    write("model.py", source)
    assert cli(f"--readiness {flags}").status == plain
    assert cli(f"--readiness --require-ready {flags}").status == required
    assert cli(f"--require-ready {flags}").status == required


@pytest.mark.parametrize(
    "doubt", [{"conditions": (Caveat("training"),)}, {"gaps": (Gap("lost", at(2), "hint"),)}]
)
def test_only_require_ready_fails_on_a_doubt_and_says_why(cli, monkeypatch, doubt):
    model = Readiness("Net", at(1, str(write("model.py", CLEAN).absolute())), (), **doubt)
    asked = []

    def analyse(files, project, options, **more):
        asked.append(options.verdicts)
        return Analysis(models=(model,))

    monkeypatch.setattr("dynlint.workspace.run.run", analyse)
    assert [cli(flag).status for flag in ("", "--readiness")] == [0, 0]
    status, out, _ = cli("--require-ready")
    assert status == 1 and f"1 model class: 1 {model.verdict}." in out
    assert asked == [False, True, True]
