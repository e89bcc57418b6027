import pytest

from dynlint.core.errors import UsageError
from dynlint.core.rule_info import RuleInfo
from dynlint.filter.selection import Selection
from dynlint.project.keys import check_layer

RULES = {
    "DYN001": "unreadable-source",
    "DYN002": "unused-suppression",
    "DYN101": "tensor-branch",
    "DYN102": "tensor-to-scalar",
    "DYN201": "print-call",
}


def selection(stored, flags):
    return Selection([check_layer(stored, "/p", "/p/dynlint.toml"), check_layer(flags, "/p")])


def reported(stored, flags, path="/p/model.py"):
    chosen = selection(stored, flags)
    return " ".join(code[3:] for code, name in RULES.items() if chosen.reports(code, name, path))


@pytest.mark.parametrize(
    ("stored", "flags", "codes"),
    [
        ({}, {}, "001 101 102 201"),
        ({}, {"select": ["ALL"]}, "001 002 101 102 201"),
        ({}, {"select": ["dyn1, Print-Call"]}, "001 101 102 201"),
        ({}, {"ignore": ["DYN"]}, "001"),
        ({"select": ["DYN101"], "ignore": ["DYN1"]}, {}, "001 101"),
        ({"select": ["DYN101"], "ignore": ["tensor-branch"]}, {}, "001"),
        ({"ignore": ["DYN101"]}, {"select": ["DYN1"]}, "001 101 102"),
        ({"ignore": ["DYN101"]}, {"ignore": ["DYN201"]}, "001 102"),
        ({"select": ["DYN2"]}, {"extend-select": ["unused-suppression"]}, "001 002 201"),
    ],
)
def test_the_later_layer_and_the_closer_selector_win(stored, flags, codes):
    assert reported(stored, flags) == codes


def test_per_file_ignores_match_files_folders_and_their_complement():
    stored = {"per-file-ignores": {"demos": ["ALL"], "*_old.py": "DYN101", "!src/**": ["DYN2"]}}
    assert reported(stored, {}, "/p/src/demos/deep/a.py") == "001"
    assert reported(stored, {}, "/p/src/net_old.py") == "001 102 201"
    assert reported(stored, {}, "/p/net.py") == "001 101 102"


def test_an_unknown_selector_gets_the_nearest_rule():
    rules = [RuleInfo(code, name, "", "") for code, name in RULES.items()]
    with pytest.raises(UsageError, match=r"dynlint.toml: ignore: .*did you mean 'print-call'"):
        selection({"ignore": ["print"]}, {}).validate(rules)
