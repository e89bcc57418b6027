import ast
import sys

import pytest

from dynlint.source.file import read_source

NEWER = {
    "except-star": "try: a\nexcept* E as e: b",
    "except-list": "try: a\nexcept E, m.F, (G, H): b",
    "type-parameters": "def f[T: (int, str), *Ts](é: T): b\nclass C[\n T = int,  # c\n]: d",
    "alias": "if a: type Pair[\nT] = tuple[T, b]; type B=c",
    "star-index": "é[*a, b] = c[*d.e + f]\ndef g(*args: *Ts): h",
    "f-string": 'é = "é" f"{a["k"] + f"{b}"!r:>{c}} {\n  d  # note\n}"; e',
    "t-string": 'é = t"é {a} {b.c():{d}}"; e',
}


def read(text):
    return read_source("/project/model.py", text.encode())


def plain(text):
    return ast.dump(ast.parse(text))


@pytest.mark.parametrize("text", NEWER.values(), ids=NEWER)
def test_every_name_keeps_its_position(text):
    source = read(text)
    names = [node for node in ast.walk(source.tree) if isinstance(node, ast.Name)]
    written = [node for node in names if node.id != "__template__"]
    assert len(written) >= 3
    assert [source.segment(node) for node in written] == [node.id for node in written]


@pytest.mark.parametrize(
    ("text", "meaning", "native"),
    [
        ("try: a\nexcept E, F, G: b", "try: a\nexcept (E, F, G): b", (3, 14)),
        ("try: a\nexcept* E: b", "try: a\nexcept E: b", (3, 11)),
        ("def f[T](a): b", "def f(a): b", (3, 12)),
        ("type A[T] = b\ntype = 1\ntype(c)", "A = b\ntype = 1\ntype(c)", (3, 12)),
        ("a[*b]; a[1, *b + c]; [*a]", "a[(*b,)]; a[(1, *b + c)]; [*a]", (3, 11)),
        ('f"{{\\t{a["k"]!s:{w}d}" "z"', "f\"{{\\t{a['k']!s:{w}d}z\"", (3, 12)),
        ('f"{a["k"] != 1 = }"', 'f\'a["k"] != 1 = {a["k"] != 1!r}\'', (3, 12)),
        ('t"{a} and {b}"', "__template__(a, b)", (3, 14)),
    ],
)
def test_newer_syntax_is_read_as_its_nearest_older_form(text, meaning, native):
    expected = text if sys.version_info >= native else meaning
    assert ast.dump(read(text).tree) == plain(expected)


def test_look_alikes_in_strings_and_comments_are_left_alone():
    rest = "a = 'def f[T](): type A = 1'  # except A, B: t'\nb = rb'\\''\n"
    tree = read(f"t''\n{rest}").tree
    assert ast.dump(ast.Module(tree.body[1:], [])) == plain(rest)
