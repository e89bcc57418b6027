"""Triage on logs that the installed torch writes. score_logs.py does this for every case."""

import sys

import pytest

from tests.triage import score_logs


@pytest.mark.torch
def test_a_sample_of_real_logs_gets_the_right_line_and_rule(tmp_path):
    pytest.importorskip("torch")
    jobs = score_logs.jobs_for(score_logs.release_of(sys.executable))
    if not jobs:
        pytest.skip("this torch release has no recorded verdicts")
    forms = (*score_logs.MODES, "recompiles")
    sample = [job for form in forms for job in [j for j in jobs if j.form == form][::8]]
    score_logs.generate(sys.executable, sample, tmp_path)
    counts, misses = score_logs.score(sample, tmp_path)
    logs = score_logs.total(counts, "logs")
    assert all(counts[form, "logs"] for form in forms)
    assert score_logs.total(counts, "source") >= score_logs.TARGET * logs, misses
    assert score_logs.total(counts, "alone") >= 0.85 * logs, misses
