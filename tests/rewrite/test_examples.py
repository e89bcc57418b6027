"""Each rewrite gives the expected code at the expected grade, and then has nothing left to do."""

import pytest

from tests.rewrite.examples import EXAMPLES
from tests.rewrite.fixing import findings_in, fixed


@pytest.mark.parametrize("name", EXAMPLES)
def test_rewrites_and_leaves_no_finding(name, tmp_path):
    result = fixed(tmp_path, EXAMPLES[name].source)
    assert EXAMPLES[name].becomes in result
    assert [finding.message for finding in findings_in(tmp_path, result)] == []


@pytest.mark.parametrize("name", EXAMPLES)
def test_has_a_condition_unless_it_is_safe(name, tmp_path):
    example = EXAMPLES[name]
    fixes = [finding.fix for finding in findings_in(tmp_path, example.source) if finding.fix]
    assert {fix.grade for fix in fixes} == {"safe" if example.is_safe else "unsafe"}
    assert all(bool(fix.condition) != example.is_safe for fix in fixes)
