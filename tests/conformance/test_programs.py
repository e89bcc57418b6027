"""The verdict on each program of evaluation/programs is right, but for its batch's listed misses.

`python -m tests.conformance.test_programs` writes each misses.json anew. To hold a new batch, give
it an empty one first.
"""

import json

import pytest

from evaluation.scores import Verdicts
from evaluation.sets import HERE, score_batch

BATCHES = sorted(each.parent for each in HERE.glob("programs/*/misses.json"))


def misses_of(batch):
    score = Verdicts()
    score_batch(batch, score)
    return {name.removeprefix(f"{batch.name}/"): miss for name, miss in score.misses.items()}


@pytest.mark.parametrize("batch", BATCHES, ids=lambda batch: batch.name)
def test_the_misses_are_the_listed_ones(batch):
    assert misses_of(batch) == json.loads((batch / "misses.json").read_text())


if __name__ == "__main__":
    for each in BATCHES:
        misses = misses_of(each)
        (each / "misses.json").write_text(json.dumps(misses, indent=1) + "\n")
        print(each.name, *(f"\n  {name}: {said}" for name, said in misses.items()))
