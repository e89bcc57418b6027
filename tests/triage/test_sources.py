"""With the source at hand, triage shows the static finding."""

import pytest

from tests.triage.samples import explain, failure, gist, problems_in, recompile

SOURCE = """\
import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.steps = 0

    def gate(self, scores):
        scores = torch.relu(scores)
        kept = scores[scores > 1]
        return kept

    def forward(self, x):
        self.steps += 1
        return self.gate(x) * self.steps
"""
CODE = "kept = scores[scores > 1]"
NONZERO = "dynamic shape operator: aten.nonzero.default"


@pytest.fixture
def net(tmp_path):
    (tmp_path / "pyproject.toml").touch()
    path = tmp_path / "nets" / "net.py"
    path.parent.mkdir()
    path.write_text(SOURCE)
    return path


def test_the_file_is_found_under_another_prefix(net, tmp_path):
    (tmp_path / "net.py").write_text(SOURCE)
    [problem] = problems_in(failure(f"Unsupported: {NONZERO}", CODE), tmp_path)
    assert problem.finding.name == "boolean-mask"
    assert problem.finding.location.path == problem.place.path == str(net)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["net.py", "nets", "pyproject.toml"]


def test_the_home_folder_is_searched_by_path_alone(net, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert gist(explain(NONZERO), tmp_path) == [("break", "boolean-mask", 12)]
    assert gist(explain(NONZERO, "/srv/other/net.py"), tmp_path) == [("break", None, 12)]


@pytest.mark.parametrize("message", [NONZERO, "step_unsupported"])
def test_the_finding_decides_what_the_log_cannot(net, tmp_path, message):
    assert gist(explain(message), tmp_path) == [("break", "boolean-mask", 12)]


def test_the_finding_does_not_overrule_a_plain_message(net, tmp_path):
    [problem] = problems_in(explain("builtin: print [] False"), tmp_path)
    assert (problem.rule, problem.finding) == ("print-call", None)


def test_a_line_that_has_moved_is_followed(net, tmp_path):
    net.write_text("# one\n# two\n" + SOURCE)
    assert gist(failure(f"Unsupported: {NONZERO}", CODE), tmp_path) == [
        ("break", "boolean-mask", 14)
    ]


@pytest.mark.parametrize(
    "log",
    [
        failure("Unsupported: something new", "y = another(line)"),
        explain("step_unsupported", function="another_function"),
        explain("step_unsupported", row=999),
    ],
)
def test_a_namesake_is_not_taken_for_the_logged_file(net, tmp_path, log):
    [problem] = problems_in(log, tmp_path)
    assert (problem.rule, problem.place.path) == (None, "/srv/app/nets/net.py")


def test_a_suppressed_finding_is_shown(net, tmp_path):
    net.write_text(SOURCE.replace(CODE, f"{CODE}  # dynlint: ignore"))
    assert gist(explain(NONZERO), tmp_path) == [("break", "boolean-mask", 12)]


def test_a_recompile_moves_to_the_line_that_changes_the_value(net, tmp_path):
    log = recompile("L['self'].steps == 0", row=15)
    assert gist(log, tmp_path) == [("recompile", "changing-state", 16)]


def test_a_file_that_does_not_parse_leaves_the_log_to_decide(net, tmp_path):
    net.write_text(SOURCE + "def (")
    [problem] = problems_in(failure(f"Unsupported: {NONZERO}", CODE), tmp_path)
    assert (problem.rule, problem.finding) == ("boolean-mask", None)
