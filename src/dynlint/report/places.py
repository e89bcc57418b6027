"""How files and locations are named."""

from __future__ import annotations

import os

from dynlint.core.locations import Location
from dynlint.report.text import printable


def relative_path(path: str, folder: str) -> str:
    """`path` from `folder`, with forward slashes. It stays absolute if it lies elsewhere."""
    if folder:
        path = path.removeprefix(os.path.join(folder, ""))
    return path.replace(os.sep, "/")


def checkout_root(cwd: str) -> str:
    """The folder that a CI service resolves paths from, even when a job runs below it."""
    for variable in ("GITHUB_WORKSPACE", "CI_PROJECT_DIR"):
        if folder := os.environ.get(variable):
            root = os.path.realpath(folder)
            if os.path.join(cwd, "").startswith(os.path.join(root, "")):
                return root
    return cwd


def show_path(path: str, cwd: str) -> str:
    shown = printable(relative_path(path, cwd))
    # A line of the log that starts with "::" is a workflow command.
    return f"./{shown}" if shown.lstrip().startswith(":") else shown


def show_line(location: Location, cwd: str) -> str:
    cell = f":cell {location.cell}" if location.cell else ""
    return f"{show_path(location.path, cwd)}{cell}:{location.start.row}"


def show_position(location: Location, cwd: str) -> str:
    return f"{show_line(location, cwd)}:{location.start.column}"


def cell_prefix(location: Location) -> str:
    """Opens a message in formats that know a notebook only as a file of JSON."""
    return f"cell {location.cell}, line {location.start.row}: " if location.cell else ""
