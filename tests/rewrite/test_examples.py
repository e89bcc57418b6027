"""Each rewrite gives the expected code at the expected grade, and then has nothing left to do."""

from typing import get_args

import pytest

from dynlint.rewrite import building
from dynlint.rewrite.recipes import Recipe
from tests.rewrite.examples import EXAMPLES
from tests.rewrite.fixing import findings_in, fixed, model
from tests.rewrite.test_custom_op import CALLS, TOP
from tests.rewrite.test_effects import COUNTED
from tests.rewrite.test_suggestions import INIT, SUGGESTIONS, UNBACKED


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


def test_every_recipe_has_an_example_that_real_torch_runs(tmp_path, monkeypatch):
    """The recipes for export have theirs in test_export.py."""
    built, recipe = {"sizes.length", "sizes.padding", "state.dataclass"}, building.recipe

    def watched(name):
        def build(context):
            fix = recipe(name)(context)
            built.add(name)
            return fix

        return build

    monkeypatch.setattr(building, "recipe", watched)
    sources = [each.source for each in EXAMPLES.values()]
    sources += [model(body, INIT) for body, *_ in [*SUGGESTIONS.values(), (UNBACKED,)]]
    sources.append(model(CALLS["distances"][0], top=TOP))
    for source in sources:
        findings_in(tmp_path, source)
    fixed(tmp_path, model(COUNTED), mode="fullgraph")
    assert built == set(get_args(Recipe))
