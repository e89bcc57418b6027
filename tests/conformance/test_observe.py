"""The recorder sees what real torch does."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.conformance.verdicts import CASES, VERDICTS, outcome

pytestmark = pytest.mark.torch
FREE = {"lines": [], "axes": ["windows:0", "bias:0,1"]}


@pytest.mark.parametrize(
    ("case", "mode", "expected"),
    [
        ("branch/if_mean.py", "fullgraph", {"lines": [10]}),
        ("branch/where_on_reduction.py", "compile", {"lines": []}),
        (
            "shape_math/window_batch_float.py",
            "export_dynamic",
            {**FREE, "pinned": True, "pinned_at": 11},
        ),
        ("shape_math/window_batch_integer.py", "export_dynamic", FREE),
    ],
)
def test_known_cases_get_their_verdicts(case, mode, expected):
    pytest.importorskip("torch", minversion="2.13")
    from tests.conformance.observe import observe

    assert outcome(observe(CASES / case, mode)) == expected


def test_a_hook_that_torch_leaves_behind_ends_with_the_recording():
    torch = pytest.importorskip("torch")
    from tests.conformance.record import recording

    called = []
    with recording():
        torch.nn.modules.module.register_module_buffer_registration_hook(
            lambda *given: called.append(given)
        )
    torch.nn.BatchNorm1d(2)
    assert called == []


def test_check_passes_on_a_stored_case_and_writes_nothing():
    pytest.importorskip("torch")
    before = VERDICTS.stat().st_mtime_ns
    command = [sys.executable, "-m", "tests.conformance.rerecord", "--check", "branch/if_mean.py"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "1 cases, 0 new or changed" in done.stdout
    assert VERDICTS.stat().st_mtime_ns == before
