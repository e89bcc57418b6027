"""Suggests what a mistyped name was meant to be."""

from __future__ import annotations

from collections.abc import Iterable


def nearest(word: str, valid: Iterable[str]) -> str:
    """The valid name that is most like `word`, whatever the letter case."""
    from difflib import SequenceMatcher

    def likeness(name: str) -> float:
        spelling = name.lower().replace("_", "-")
        return SequenceMatcher(None, typed, spelling).ratio() + (typed in spelling) / 2

    typed = word[:100].lower().replace("_", "-")
    return max(valid, key=likeness)


def did_you_mean(word: str, valid: Iterable[str]) -> str:
    return f"did you mean {nearest(word, valid)!r}?"
