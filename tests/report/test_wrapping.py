from hypothesis import given, settings
from hypothesis import strategies as st

from dynlint.report.colour import painter
from dynlint.report.wrapping import columns_of, wrap

WORDS = [
    "a",
    "graph",
    "`x + 1`",
    "`",
    "模型",
    "[3 -> 2 breaks]",
    "(ops.py:5)",
    "`a b c d e f g h i j`",
]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=40), st.integers(16, 60))
def test_every_word_is_kept_whole_and_within_the_width(words, width):
    text = " ".join(words)
    lines = wrap(text, width, "  = ")
    assert max(map(columns_of, lines)) <= width
    assert " ".join(lines).split() == ["=", *text.split()]


def test_quoted_code_stays_together_and_colour_takes_no_room():
    text = f"{painter(True)('error', 'keep')} it as `x + 1` here"
    assert [columns_of(line) for line in wrap(text, 14)] == [10, 12]


def test_a_long_path_is_not_cut_and_no_width_means_one_line():
    assert wrap("see a/very/long/path.py now", 10) == ["see", "a/very/long/path.py", "now"]
    assert wrap("word " * 50, 0) == [("word " * 50).strip()]
