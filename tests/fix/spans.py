"""Edits by offset in a text whose line ends are all LF."""

from dynlint.core.fixes import Edit
from dynlint.core.locations import Location, Position


def position(text, offset):
    return Position(text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset))


def edit(text, start, end, content, path="m.py", cell=0):
    return Edit(Location(path, cell, position(text, start), position(text, end)), content)


def replace(text, old, new, **place):
    start = text.index(old)
    return edit(text, start, start + len(old), new, **place)
