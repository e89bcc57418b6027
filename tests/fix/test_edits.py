import codecs
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dynlint.core.fixes import Edit
from dynlint.core.locations import Location, Position
from dynlint.fix.change import CannotEdit
from dynlint.fix.edits import apply_edits
from tests.fix.spans import edit, replace

quick = settings(derandomize=True, deadline=None, max_examples=60)
ALPHABETS = {
    "utf-8": 'a \n\t\f\x85\u2028é模😀"\\',
    "latin-1": "a \n\x85é",
    "cp1252": "a \n€",
    "gbk": "a \n模型",
    "cp932": "a \n表ｱ\\",
    "gb18030": "a \n模😀",
}


@st.composite
def edited_texts(draw, alphabet, opening="", cell=0):
    """A text, edits to it in any order, and the text that they should give."""
    pieces = st.text(alphabet, max_size=5)
    text = expected = opening + draw(pieces)
    edits = []
    for old, new, kept in draw(st.lists(st.tuples(pieces, pieces, pieces), max_size=4)):
        edits.append(edit(text + old, len(text), len(text + old), new, cell=cell))
        text, expected = f"{text}{old}.{kept}", f"{expected}{new}.{kept}"
    return text, draw(st.permutations(edits * 2)), expected


@pytest.mark.parametrize("encoding", ALPHABETS)
@quick
@given(data=st.data(), line_end=st.sampled_from(["\n", "\r\n", "\r"]), bom=st.booleans())
def test_only_the_edited_spans_change(encoding, data, line_end, bom):
    def saved(text):
        mark = codecs.BOM_UTF8 if bom and encoding == "utf-8" else b""
        return mark + text.replace("\n", line_end).encode(encoding)

    text, edits, expected = data.draw(edited_texts(ALPHABETS[encoding], f"# coding: {encoding}\n"))
    assert apply_edits("m.py", saved(text), edits) == saved(expected)


def test_bytes_that_do_not_survive_a_round_trip_are_kept():
    data = b"# coding: cp932\ns = '\x87\x90'; n = old; t = '\x87\x90'\n"
    text = data.decode("cp932")
    assert text.encode("cp932") != data
    assert apply_edits("m.py", data, [replace(text, "old", "new")]) == data.replace(b"old", b"new")


def test_an_encoding_with_shift_states_is_edited_rightly_or_refused():
    text = "# coding: iso2022_jp\ns = '表表'; n = old\n"
    data = text.encode("iso2022_jp")
    assert apply_edits("m.py", data, [replace(text, "old", "new")]) == data.replace(b"old", b"new")
    with pytest.raises(CannotEdit, match="iso2022_jp"):
        apply_edits("m.py", data, [replace(text, "表", "x")])


def test_new_lines_end_like_the_line_that_they_go_into():
    edits = [replace("a\nb\nc", name, f"{name}\n{name}") for name in "abc"]
    assert apply_edits("m.py", b"a\nb\r\nc", edits) == b"a\na\nb\r\nb\r\nc\r\nc"


def test_a_line_can_be_added_after_a_last_line_that_has_no_end():
    below = Position(2, 1)
    assert apply_edits("m.py", b"a", [Edit(Location("m.py", 0, below, below), "b\n")]) == b"a\nb\n"


def test_insertions_at_one_place_keep_their_order():
    edits = [edit("c", 0, 1, "C"), edit("c", 0, 0, "b"), edit("c", 0, 0, "a")]
    assert apply_edits("m.py", b"c", edits) == b"baC"


@pytest.mark.parametrize(
    ("data", "edits", "cause"),
    [
        (b"abc", [edit("abc", 0, 2, "x"), edit("abc", 1, 3, "y")], "overlap"),
        (b"a\nb", [edit("abc", 0, 3, "x")], "no column 4"),
        (b"# coding: ascii\n", [edit("#\n", 2, 2, "é")], "cannot be saved as ascii"),
        (b"# coding: latin-1\n'\xe9'", [edit("", 0, 0, "a\n")], "saved as iso-8859-1"),
        ("a = 1".encode("utf-16"), [edit("a", 0, 1, "b")], "UTF-16"),
    ],
)
def test_edits_that_do_not_fit_are_refused(data, edits, cause):
    with pytest.raises(CannotEdit, match=cause):
        apply_edits("m.py", data, edits)


def notebook(text, as_lines=True, **style):
    *whole, rest = text.split("\n")
    source = [f"{line}\n" for line in whole] + [rest] * bool(rest) if as_lines else text
    cells = [
        {"cell_type": "markdown", "source": ['é "source": ]']},
        {"metadata": {"source": "x"}, "cell_type": "code", "source": source, "outputs": [1e3]},
    ]
    return json.dumps({"metadata": {"cells": []}, "cells": cells}, **style).encode()


@quick
@given(
    edited_texts(ALPHABETS["utf-8"], "a\nb", cell=2),
    st.booleans(),
    st.booleans(),
    st.sampled_from([None, 1, "\t"]),
)
def test_a_notebook_ends_up_as_its_editor_would_save_it(case, as_lines, escaped, indent):
    text, edits, expected = case
    style = {"as_lines": as_lines, "ensure_ascii": escaped, "indent": indent}
    assert apply_edits("m.ipynb", notebook(text, **style), edits) == notebook(expected, **style)


def test_a_notebook_keeps_its_own_escapes_spacing_and_line_ends():
    data = (
        b'\xef\xbb\xbf{ "n":1.50,\r\n"cells" :[{"source":["a \\u003C b\\r\\n" , "c \\/ old"]}]}\r\n'
    )
    result = apply_edits("M.IPYNB", data, [replace("a < b\nc / old", "old", "x\ny", cell=1)])
    assert result == data.replace(b"old", b'x\\r\\n" , "y')


@pytest.mark.parametrize("cell", [0, 3])
def test_an_edit_to_a_cell_that_is_not_there_is_refused(cell):
    with pytest.raises(CannotEdit, match="cell was not found"):
        apply_edits("m.ipynb", notebook("a"), [edit("a", 0, 1, "b", cell=cell)])
