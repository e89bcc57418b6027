from itertools import permutations

from dynlint.core.findings import Analysis
from dynlint.core.readiness import Blocker
from dynlint.judge.merge import merge
from tests.workspace.samples import FINDING, MODEL, at


def merged(*findings):
    return merge(Analysis((finding,)) for finding in findings).findings


def test_copies_become_one_finding_whatever_their_order():
    mild = FINDING._replace(
        effect="recompile", severity="warning", message="mild", releases=((2, 4),), trace=()
    )
    far = FINDING._replace(trace=FINDING.trace * 2, roots=("Far.forward",), message="far")
    twin = FINDING._replace(suggestion="zzz")
    expected = FINDING._replace(releases=((2, 4), (2, 13)), roots=("Far.forward", "Net.forward"))
    assert {merged(*order) for order in permutations([mild, far, twin, FINDING])} == {(expected,)}


def test_a_fix_survives_only_if_every_copy_agrees():
    assert merged(FINDING, FINDING)[0].fix == FINDING.fix
    assert merged(FINDING, FINDING._replace(fix=None))[0].fix is None


def test_findings_are_sorted_by_path_cell_and_position():
    places = [at(9), at(1, cell=1), at(2, cell=1), at(1, "/p/b.py")]
    found = merged(*(FINDING._replace(location=place) for place in reversed(places)))
    assert [finding.location for finding in found] == places


def test_a_finding_that_is_shown_is_not_also_hidden():
    other = FINDING._replace(code="DYN102")
    result = merge([Analysis(hidden=(FINDING, other)), Analysis((FINDING,), (other,))])
    assert (result.findings, result.hidden) == ((FINDING,), (other,))


def test_a_model_seen_twice_keeps_all_its_blockers():
    early = Blocker("print-call", at(2))
    units = [Analysis(models=(MODEL,)), Analysis(models=(MODEL._replace(blockers=(early,)),))]
    assert merge(units).models == (MODEL._replace(blockers=(early, *MODEL.blockers)),)
