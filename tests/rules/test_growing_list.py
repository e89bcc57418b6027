"""Only code, and never a comment or a look-alike name, says that a list is emptied."""

import pytest

from tests.rewrite.fixing import findings_in, model


@pytest.mark.parametrize(
    ("extra", "grows"),
    [
        ("pass", True),
        ("pass  # TODO: self.seen.clear(), or a deque with maxlen", True),
        ('"""self.seen = [] resets it."""', True),
        ("return dict(seen=1)", True),
        ("self.other = deque(maxlen=3)", True),
        ("self.seen.clear()", False),
        ("(self\n            .seen\n            .pop(0))", False),
        ("del self.seen[:-1]", False),
        ("self.seen, self.count = [], 0", False),
    ],
)
def test_a_list_grows_unless_code_empties_it(extra, grows, tmp_path):
    source = model("self.seen.append(x.detach())\nreturn x.relu()", "self.seen = []")
    source += f"\n    def other(self):\n        {extra}\n"
    assert any("grows" in each.message for each in findings_in(tmp_path, source)) == grows
