import gzip
import io
import tracemalloc

import pytest

from dynlint.triage.grouping import MOST_GROUPS
from dynlint.triage.problems import triage
from dynlint.triage.reading import LONGEST_LINE, read_lines
from tests.triage.samples import STYLES, explain, gist


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_characters_survive_chunk_boundaries(encoding):
    lines = [f"step {n} é 模型" for n in range(30_000)]
    assert list(read_lines(io.BytesIO("\n".join(lines).encode(encoding)))) == lines


def test_a_giant_line_comes_whole_in_bounded_pieces():
    pieces = list(read_lines(io.BytesIO(b"x" * 1_000_000)))
    assert max(map(len, pieces)) <= LONGEST_LINE
    assert sum(map(len, pieces)) == 1_000_000


def test_a_truncated_gzip_file_gives_what_it_has():
    data = gzip.compress(b"first\n") + gzip.compress(STYLES["fullgraph"].encode())
    assert gist(data[:-12]) == [("break", "tensor-branch", 12)]


def test_memory_does_not_grow_with_the_log():
    stream = io.BytesIO(b"x" * 6_000_000 + b"\n" + STYLES["graph_breaks"].encode() * 20)
    gist(STYLES["explain"])  # loads the tables
    tracemalloc.start()
    [problem] = triage(read_lines(stream)).problems
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert problem.times == 20
    assert peak < 3_000_000


def test_too_many_distinct_problems_are_owned_up_to():
    log = "".join(explain("Tensor.item", row=n + 1) for n in range(MOST_GROUPS + 5))
    problems, [warning] = triage(log.split("\n"))
    assert len(problems) == MOST_GROUPS
    assert "5 further entries" in warning
