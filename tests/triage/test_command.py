import io
import json
import sys

import pytest

from dynlint.cli.main import run
from tests.triage.samples import STYLES, explain, failure
from tests.triage.test_sources import NONZERO, SOURCE


@pytest.fixture
def triage(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def call(log, *options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(log.encode())))
        status = run(["triage", *(options or ["-"])])
        return status, *capfd.readouterr()

    return call


def test_a_problem_takes_a_few_lines(triage):
    assert triage(STYLES["fullgraph"] * 2)[:2] == (
        1,
        """\
DYN101 tensor-branch: Python control flow depends on a tensor's value
  --> /srv/app/nets/net.py:12 in gate
12 | if scores.max() > 1:
   = called through forward (/srv/app/nets/net.py:20) -> gate
   = torch said: Data-dependent branching: attempted to jump with TensorVariable()
   = logged 2 times
   = https://meta-pytorch.github.io/compile-graph-break-site/gb/gb0170.html
help: compute both sides and pick with torch.where, use torch.cond, or drop the test if the body \
is harmless when it fails

1 problem, logged 2 times.
""",
    )


def test_json_has_the_documented_fields(triage):
    _, out, _ = triage(STYLES["explain"], "-", "--output-format", "json")
    assert json.loads(out) == [
        {
            "kind": "break",
            "rule": "tensor-branch",
            "filename": "/srv/app/nets/net.py",
            "row": 12,
            "message": "Python control flow depends on a tensor's value."
            " Torch said: generic_jump TensorVariable()",
            "count": 1,
        }
    ]


def test_the_finding_is_shown_where_the_source_is_at_hand(triage, tmp_path):
    (tmp_path / "net.py").write_text(SOURCE)
    _, out, _ = triage(explain(NONZERO))
    assert out.startswith("DYN105 boolean-mask")
    assert "--> net.py:12:" in out
    assert "^\n   = " in out and f"\n   = torch said: {NONZERO}\n" in out


def test_bad_settings_do_not_hide_the_log(triage, tmp_path):
    (tmp_path / "net.py").write_text(SOURCE)
    (tmp_path / "pyproject.toml").write_text("[tool.dynlint]\nbogus = 1\n")
    status, out, err = triage(explain(NONZERO))
    assert (status, "DYN105" in out, "the source was not checked" in err) == (1, True, True)


def test_nothing_recognisable_says_so(triage):
    status, out, _ = triage("all is well\n")
    assert (status, out[:19]) == (0, "Nothing in this log")
    assert triage("all is well\n", "-", "--output-format", "json")[:2] == (0, "[]\n")


def test_the_logs_text_stays_text(triage):
    _, out, _ = triage(failure("Unsupported: a\x07b ##[group]c", "x = '\x08\u202e'"))
    assert not {"\x07", "\x08", "\u202e"} & set(out)
    assert "##[" not in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.log"], "absent.log: cannot read the log"),
        (["."], ".: this folder has no .log file"),
        (["damaged.gz"], "damaged gzip data"),
        (["-", "--source", "absent"], "absent is not a folder"),
    ],
)
def test_bad_input_gets_a_clear_error(triage, tmp_path, arguments, message):
    (tmp_path / "damaged.gz").write_bytes(b"\x1f\x8b\x08" + b"\xff" * 50)
    status, _, err = triage("", *arguments)
    assert (status, message in err) == (2, True)
