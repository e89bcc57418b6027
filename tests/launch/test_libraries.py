"""Each model gives the answers that were recorded from the real library. See record.py."""

import json

import pytest

from tests.launch.generated.cases import ANSWERS, NOT_UNDERSTOOD, RECORDED, REFUSED, answer
from tests.launch.generated.libraries import LIBRARIES


@pytest.mark.parametrize("library", LIBRARIES)
def test_the_model_agrees_with_the_real_library(library):
    recorded, agreed = json.loads(ANSWERS.read_text())[library], 0
    assert len(recorded) == RECORDED
    for seed, real in enumerate(recorded):
        case, ours = answer(LIBRARIES[library], seed, "ours")
        assert ours in (real, NOT_UNDERSTOOD), f"seed {seed}: {case.text}\n{case.files}"
        agreed += ours == real != REFUSED
    accepted = sum(each != REFUSED for each in recorded)
    assert accepted > RECORDED / 3
    assert agreed >= 0.85 * accepted
