"""What is published about a rule."""

from __future__ import annotations

from typing import NamedTuple

UNREADABLE = ("DYN001", "unreadable-source")
REFUSED_COMMAND = ("DYN003", "refused-command")
UNUSED_SUPPRESSION = ("DYN002", "unused-suppression")


class RuleInfo(NamedTuple):
    code: str
    name: str
    summary: str
    explanation: str
    """Markdown: why it harms, and what to do."""
    bad: str = ""
    good: str = ""
