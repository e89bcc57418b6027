"""Which names a file defines and mentions. In doubt, each answer errs towards more."""

from __future__ import annotations

import ast
import re

from dynlint.semantic.syntax import DEFINITIONS, bound_name
from dynlint.source.refusal import Unreadable
from dynlint.source.syntax.parse import parse
from dynlint.source.syntax.pieces import Text, as_python_reads

STRING = '"'
"""Opens the chain for a string that could be a name."""

_WORD = re.compile(r"[^\W\d]\w*")
_DOTTED = re.compile(r"[\w.:]+")
_DECLARED_GLOBAL = re.compile(r"global\b((?:[\w \t\f,]|\\\n)+)")


def words(code: bytes) -> frozenset[str]:
    """Every word, be it in code, a string or a comment: the answer when a file does not parse."""
    return frozenset(_WORD.findall(as_python_reads(code.decode(errors="replace"))))


def defined_names(code: bytes) -> frozenset[str]:
    """What the module's top level binds, other than by importing. Bodies are not parsed."""
    return _top_level(code)[0]


def starred_names(code: bytes) -> frozenset[str]:
    """Those of `defined_names` that a star import may bring."""
    names, body = _top_level(code)
    for statement in body if code.count(b"__all__") == 1 else ():
        match statement:
            case ast.Assign([ast.Name("__all__")], ast.List(listed) | ast.Tuple(listed)):
                texts = [each.value for each in listed if isinstance(each, ast.Constant)]
                return names.intersection(texts) if len(texts) == len(listed) else names
    return names


def used_names(code: bytes) -> frozenset[str]:
    """The names by which a file may use what it imports.

    Imports and `__all__` only pass a name on, and a file that makes its own `logger` does not
    use the one that a star import brought.
    """
    tree = _tree(code)
    if tree is None:
        return words(code)
    used: set[str] = set()
    own: set[str] = set()
    for statement in tree.body:
        nodes = list(ast.walk(statement))
        imported = {bound_name(node) for node in nodes if isinstance(node, ast.alias)}
        own = set() if "*" in imported else own - imported if imported else own
        used |= {n.id for n in nodes if isinstance(n, ast.Name) and _is_read(n)} - own
        if isinstance(statement, ast.AugAssign) and isinstance(statement.target, ast.Name):
            used.add(statement.target.id)
        if isinstance(statement, ast.Assign):
            own.update(each.id for each in statement.targets if isinstance(each, ast.Name))
    return frozenset(used)


def dotted_chains(code: bytes) -> frozenset[str]:
    """Each whole `a` and `a.b.c` that is read; `getattr(a, "b")` is `a.b`, and `f().b` has `.b`."""
    tree = _tree(code)
    if tree is None:
        return frozenset(chain for word in words(code) for chain in (word, f"{STRING}.{word}"))
    chains = set()
    pending: list[tuple[ast.AST, str]] = [(tree, "")]
    while pending:
        node, tail = pending.pop()
        match node:
            case ast.Name(id=name):
                chains.add(name + tail)
            case ast.Constant(value=str(text)) if _DOTTED.fullmatch(text):
                chains.add(f"{STRING}.{text.replace(':', '.')}")
            case ast.Attribute(value=owner, attr=name):
                pending.append((owner, f".{name}{tail}"))
            case ast.Call(
                func=ast.Name(id="getattr" | "hasattr"),
                args=[owner, ast.Constant(value=str(name)), *default],
            ) if name.isidentifier():
                pending += [(owner, f".{name}{tail}"), *((each, "") for each in default)]
            case _:
                chains.update([tail] if tail else ())
                pending += ((child, "") for child in ast.iter_child_nodes(node))
    return frozenset(chains)


def syntax_faults(code: bytes) -> frozenset[str]:
    """Empty if the whole file parses."""
    return frozenset(["syntax"] if _tree(code) is None else ())


def _top_level(code: bytes) -> tuple[frozenset[str], list[ast.stmt]]:
    text = Text.of(code.decode(errors="replace"))
    names = set(_WORD.findall(" ".join(_DECLARED_GLOBAL.findall(text.source))))
    try:
        if text.can_be_cut():
            pieces = text.cut()
            names.update(piece.name for piece in pieces if piece.name)
            tree = parse("".join(text.source[p.start : p.end] for p in pieces if not p.name))
        else:
            tree = parse(text.source)
    except Unreadable:
        return words(code), []
    pending: list[ast.AST] = [tree]
    while pending:
        match node := pending.pop():
            case ast.Name(id=name, ctx=ast.Store()):
                names.add(name)
            case ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
                names.add(name)
        if isinstance(node, DEFINITIONS):
            names.add(node.name)
        else:
            pending += ast.iter_child_nodes(node)
    # `__version__` and `__all__` hold no code, and half of a project may import them.
    return frozenset(name for name in names if name[:2] != "__"), tree.body


def _is_read(name: ast.Name) -> bool:
    return not isinstance(name.ctx, ast.Store)


def _tree(code: bytes) -> ast.Module | None:
    try:
        return parse(code.decode(errors="replace"))
    except Unreadable:
        return None
