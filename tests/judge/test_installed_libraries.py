"""Rules and library models hear of a call by its name, whether or not its package is installed."""

import pytest

from dynlint.workspace.linting import lint

PLUGIN = """
from dynlint.api import Library, Problem, Rule, parse_verdict

rule, library = Rule("ACME1", "board-call", "A call of the board."), Library()


@rule.on_call("board.record", "board.Client().send")
def check(call):
    return Problem(f"this calls {call.name}", parse_verdict({"compile": "all"}), "move it")


@library.on_call("board.contract", traces=True)
def contract(call):
    return call.tensor()


@library.on_call("board.guess", traces=False)
def guess(call):
    return call.tensor()


@library.on_call("board.run", traces=True)
def run(call):
    return call.invoke(call.arguments.first, call.tensor())
"""
BOARD = {
    "__init__.py": "from .inner import Client, contract, guess, record, run\n",
    "inner.py": """
def record(x): pass
def contract(x): print(x)
def guess(x): return x
def run(function): pass
class Client:
    def send(self, x): pass
""",
}


def outcome_of(tmp_path, body, is_installed):
    files = {"rules/plugin.py": PLUGIN, "site/other.py": ""}
    files |= {f"site/board/{name}": text for name, text in BOARD.items() if is_installed}
    files["project/train.py"] = (
        "import torch, board\nfrom board import record\n"
        f"def step(x):\n    return {body}\n"
        "torch.compile(step, fullgraph=True)(torch.ones(2))\n"
    )
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    settings = {"search-paths": [str(tmp_path / "site")], "plugins": [str(tmp_path / "rules")]}
    outcome = lint([tmp_path / "project"], settings, cache=False, jobs=1, verdicts=True)
    assert not outcome.errors
    return [each.name for each in outcome.findings], [each.verdict for each in outcome.models]


@pytest.mark.parametrize("is_installed", [False, True])
@pytest.mark.parametrize(
    ("body", "findings", "verdict"),
    [
        ("board.record(x)", ["board-call"], "blocked"),
        ("record(x)", ["board-call"], "blocked"),
        ("board.Client().send(x)", ["board-call"], "blocked"),
        ("board.contract(x) + 1", [], "ready"),
        ("1 if board.contract(x) else 2", ["tensor-branch"], "blocked"),
        ("board.guess(x)", [], "unknown"),
        ("board.run(lambda t: print(t) or t)", ["print-call"], "blocked"),
    ],
)
def test_the_same_either_way(tmp_path, body, findings, verdict, is_installed):
    assert outcome_of(tmp_path, body, is_installed) == (findings, [verdict])
