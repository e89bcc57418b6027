"""`dynlint rule` says under which releases and modes a rule holds."""

import json

from dynlint.core.targets import OLDEST_VERIFIED, RELEASES, release_name

PLUGIN = '''
"""No sines."""
from dynlint.api import Problem, Rule

BAD = """
import torch
class Model(torch.nn.Module):
    def forward(self, x):
        return torch.sin(x)
"""
rule = Rule("ACME1", "no-sine", __doc__, BAD)


@rule.on_call("torch.sin")
def sine(call):
    return Problem("a sine", "tensor-branch", "use a cosine")
'''


def test_a_page_gives_the_releases_of_each_mode(cli):
    page = cli("rule tensor-to-scalar").out
    assert "| `torch.compile` | 2.4 and later | `break` |" in page
    assert "| `torch.compile(fullgraph=True)` | 2.4 to 2.9 | `break` |" in page
    assert "| `torch.export` | none |" in page


def test_json_gives_them_as_data(cli):
    rules = {each["name"]: each for each in json.loads(cli("rule --output-format json").out)}
    verified = [release_name(each) for each in RELEASES if each >= OLDEST_VERIFIED]
    first = {"mode": "compile", "dynamic": False, "torch": verified, "effects": ["break"]}
    assert rules["tensor-branch"]["modes"][0] == first
    assert rules["unused-suppression"]["modes"] == []


def test_a_rule_with_no_example_has_no_table(cli):
    assert "On torch" not in cli("rule unused-suppression").out


def test_a_plugins_rule_gets_its_table_too(cli, tmp_path):
    (tmp_path / "ours").mkdir()
    (tmp_path / "ours" / "sine.py").write_text(PLUGIN)
    page = cli(f"rule no-sine --plugin {tmp_path / 'ours'}").out
    assert "| `torch.export` | 2.4 and later | `break` |" in page
