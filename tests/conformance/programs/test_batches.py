"""The verdict on each recorded program is right, but for the misses that its batch lists.

`python -m tests.conformance.programs.test_batches` writes each batch's misses.json anew.
"""

import json
import shutil
import tempfile
from pathlib import Path

import pytest

from dynlint.workspace.linting import lint

BATCHES = sorted(each.parent for each in Path(__file__).parent.glob("*/recorded.json"))
WORST_FIRST = ("blocked", "unknown", "conditional", "ready")


def misses_of(batch, folder):
    """Each program is a project of its own, under a name that tells nothing."""
    recorded = json.loads((batch / "recorded.json").read_text())
    names = {f"p{number}": name for number, name in enumerate(recorded)}
    for project, name in names.items():
        (folder / project).mkdir()
        (folder / project / "pyproject.toml").touch()
        shutil.copyfile(batch / name, folder / project / "main.py")
    settings = {"target-torch": "2.13", "python": "none"}
    outcome = lint([folder], settings, cache=False, jobs=1, verdicts=True)
    assert not outcome.errors
    verdicts = {name: [] for name in recorded}
    for site in (each for each in outcome.models if each.kind == "site"):
        verdicts[names[Path(site.location.path).parent.name]].append(site.verdict)
    said = {name: min(v, key=WORST_FIRST.index, default="unknown") for name, v in verdicts.items()}
    return {
        name: f"{said[name]}, and it {'passed' if seen['passed'] else 'failed'}"
        for name, seen in recorded.items()
        if said[name] != ("ready" if seen["passed"] else "blocked")
    }


@pytest.mark.parametrize("batch", BATCHES, ids=lambda batch: batch.name)
def test_the_misses_are_the_listed_ones(batch, tmp_path):
    assert misses_of(batch, tmp_path) == json.loads((batch / "misses.json").read_text())


if __name__ == "__main__":
    for each in BATCHES:
        with tempfile.TemporaryDirectory() as scratch:
            misses = misses_of(each, Path(scratch))
        (each / "misses.json").write_text(json.dumps(misses, indent=1) + "\n")
        print(each.name, *(f"\n  {name}: {said}" for name, said in misses.items()))
