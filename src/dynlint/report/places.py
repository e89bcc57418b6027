"""How files and locations are named."""

from __future__ import annotations

import os
from functools import lru_cache

from dynlint.core.findings import Finding
from dynlint.core.locations import Location
from dynlint.project.root import lies_in
from dynlint.report.model import Report
from dynlint.report.text import printable
from dynlint.source.git import ancestors, is_checkout


def relative_path(path: str, folder: str) -> str:
    """`path` from `folder`, with forward slashes. It stays absolute if it lies elsewhere."""
    if folder:
        path = path.removeprefix(os.path.join(folder, ""))
    return path.replace(os.sep, "/")


def checkout_root(path: str, cwd: str) -> str:
    """The folder that a CI service resolves a file's path from: the top of its repository."""
    for variable in ("GITHUB_WORKSPACE", "CI_PROJECT_DIR"):
        if given := os.environ.get(variable):
            spellings = (os.path.realpath(given), os.path.abspath(given))
            workspace = next((each for each in spellings if lies_in(path, each)), None)
            tops = [*filter(is_checkout, ancestors(os.path.dirname(path)))]
            if workspace is None:
                return tops[0] if tops else cwd
            # The outermost, since a submodule's files are named from the repository around it.
            return next((top for top in tops[::-1] if lies_in(top, workspace)), workspace)
    return cwd


def for_ci(report: Report, finding: Finding) -> Report:
    """The report, with paths starting where the service expects for this finding."""
    return report._replace(cwd=checkout_root(finding.location.path, report.cwd))


@lru_cache(maxsize=4096)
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
