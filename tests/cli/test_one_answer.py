"""The findings, the verdicts and the exit code agree."""

import json

import pytest

from tests.cli.projects import write

MODEL = """\
import torch


class Net(torch.nn.Module):
    def __init__(self, clip=False):
        super().__init__()
        self.clip = clip

    def forward(self, x):
        {body}
        return x
"""
FULLGRAPH = "torch.compile(Net(), fullgraph=True)(torch.randn(4))\n"
DEFAULT = "torch.compile(Net())(torch.randn(4))\n"
EXPORT = "torch.export.export(Net(), (torch.randn(4),))\n"
ITEM = MODEL.format(body="x = x * x.max().item()")
OPTIONAL = MODEL.format(body="if self.clip and x.max() > 1:\n            x = x / 2")
LOSS = """
class Loss(torch.nn.Module):
    def forward(self, x):
        return x.sum().item()
"""


def severities(cli, flags=""):
    return [each["severity"] for each in json.loads(cli(f"--output-format json {flags}").out)]


@pytest.mark.parametrize("call", [FULLGRAPH, EXPORT])
@pytest.mark.parametrize("target", ["2.13", "'>=2.6,<2.14'"])
@pytest.mark.parametrize("paths", ["", "train.py", "net.py", None])
def test_a_line_that_its_compile_call_traces_is_no_error(cli, call, target, paths):
    if paths is None:
        write("train.py", ITEM + call)
    else:
        write("net.py", ITEM)
        write("train.py", f"import torch\nfrom net import Net\n{call}")
    flags = f"--target-torch {target} {paths or ''}"
    assert "error" not in severities(cli, flags)
    assert cli(flags).status == cli(f"--readiness {flags}").status == 0


def test_it_stays_an_error_for_the_one_call_that_breaks_there(cli):
    write("train.py", ITEM + FULLGRAPH + DEFAULT)
    [found] = json.loads(cli("--target-torch 2.13 --output-format json").out)
    assert found["severity"] == "error"
    assert [site["location"]["row"] for site in found["sites"]] == [13]


@pytest.mark.parametrize("rest", ["", LOSS + "Loss()(torch.randn(4))\n"])
def test_a_ready_script_passes_with_warnings_for_what_it_does_not_compile(cli, rest):
    write("train.py", OPTIONAL + DEFAULT + rest)
    assert set(severities(cli, "--target-torch 2.13")) == {"warning"}
    assert cli("--target-torch 2.13").status == 0


def test_a_class_that_the_script_never_uses_keeps_its_errors(cli):
    write("train.py", MODEL.format(body="pass") + DEFAULT + LOSS)
    assert severities(cli, "--target-torch 2.13") == ["error"]
