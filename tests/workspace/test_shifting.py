"""A stored result follows an edit that moves definitions, unless its words name a moved line."""

from dynlint.core.findings import Analysis, Finding, Step
from dynlint.core.locations import Location, Position
from dynlint.workspace.cache import codec
from dynlint.workspace.cache.shifting import shifted


def place(path, row):
    return Location(path, 0, Position(row, 5), Position(row, 9))


def test_a_line_in_words_holds_back_only_a_move_in_its_own_file():
    message = "line 7 would still break the graph"
    finding = Finding("DYN201", "print-call", "break", "error", message, place("/model.py", 6))
    finding = finding._replace(trace=(Step("call", place("/base.py", 12)),))
    encoded = codec.encode(Analysis((finding,)))
    assert shifted(encoded, "/model.py", [5, 8], [6, 9]) is None
    (moved,) = codec.decode(shifted(encoded, "/base.py", [10, 20], [13, 23])).findings
    assert (moved.location, moved.trace[0].location) == (finding.location, place("/base.py", 15))
