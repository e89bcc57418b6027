import json

import pytest

from dynlint.confirm.comparison import Result
from dynlint.confirm.render import render_json
from dynlint.core.findings import Finding
from dynlint.core.locations import Location, Position


@pytest.mark.parametrize(("name", "cell", "shown"), [("a.ipynb", 3, 3), ("a.py", 0, None)])
def test_json_gives_the_cell_that_a_row_counts_from(tmp_path, name, cell, shown):
    where = Location(str(tmp_path / name), cell, Position(4, 1), Position(4, 9))
    finding = Finding("DYN201", "print-call", "break", "error", "prints", where)
    (item,) = json.loads(render_json([Result("unreached", finding, None, False)], str(tmp_path)))
    assert (item["filename"], item["cell"], item["row"]) == (name, shown, 4)
