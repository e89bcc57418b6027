"""What `ast` leaves out: comments, and which lines lie inside a string."""

from __future__ import annotations

import io
import tokenize


def _tokens(text: str) -> list[tokenize.TokenInfo]:
    """Brackets let any stretch of code be read without regard to its indentation."""
    try:
        return list(tokenize.generate_tokens(io.StringIO(f"({text}\n)").readline))
    except tokenize.TokenError:  # Syntax newer than this Python may not tokenize.
        from dynlint.rewrite.kit.site import refuse

        refuse()


def comments_in(text: str) -> list[str]:
    if "#" not in text:
        return []
    return [token.string for token in _tokens(text) if token.type == tokenize.COMMENT]


def _outside_brackets(text: str) -> list[tokenize.TokenInfo]:
    found, depth = [], 0
    for token in _tokens(text):
        if token.type == tokenize.OP:
            depth += (token.string in "([{") - (token.string in ")]}")
        if depth == 1:
            found.append(token)
    return found[1:-1]


def stands_alone(text: str) -> bool:
    """Whether an expression's line breaks are all inside its own brackets."""
    return all(token.type != tokenize.NL for token in _outside_brackets(text))


def is_enclosed(text: str) -> bool:
    """Whether a tuple's text includes its parentheses."""
    return all(token.string != "," for token in _outside_brackets(text))


def reindented(text: str, old: str, new: str) -> str:
    """Moves every line but the first from one indentation to another. Strings keep their text."""
    if "\n" not in text or old == new:
        return text
    inside = {
        row
        for token in _tokens(text)
        for row in range(token.start[0], token.end[0])
        if token.type not in (tokenize.NL, tokenize.NEWLINE)
    }
    return "\n".join(
        new + line[len(old) :]
        if row and row not in inside and line and line.startswith(old)
        else line
        for row, line in enumerate(text.split("\n"))
    )
