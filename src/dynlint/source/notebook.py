"""Takes the code cells out of a Jupyter notebook."""

from __future__ import annotations

import json
import re
from typing import Any

from dynlint.source.decode import unify_line_ends
from dynlint.source.refusal import Unreadable

_DEEPEST_JSON = 500


def code_cells(data: bytes) -> dict[int, str]:
    """Python source by cell number, which counts all cells from 1. Raises Unreadable."""
    if not data.strip():  # Editors create a new notebook as an empty file.
        return {}
    notebook = _load(data)
    cells = _cells(notebook)
    if not _is_python(notebook):
        return {}
    sources = {}
    for number, cell in enumerate(cells, 1):
        if not isinstance(cell, dict):
            raise Unreadable(f"cell {number} of the notebook is not a JSON object")
        if cell.get("cell_type") == "code" and _cell_language(cell) == "python":
            sources[number] = _source(cell, number)
    return sources


def _load(data: bytes) -> Any:
    # The decoder recurses in C, where a raised recursion limit does not protect the stack.
    if data.count(b"[") + data.count(b"{") > _DEEPEST_JSON and _nests_too_deeply(data):
        raise Unreadable("the notebook's JSON is nested too deeply")
    try:
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        if re.search(rb"(?m)^<{7} ", data):
            raise Unreadable("the notebook holds the markers of a merge conflict") from None
        if data.startswith(b"version https://git-lfs"):
            raise Unreadable("this is a Git LFS pointer, not the notebook itself") from None
        raise Unreadable(f"the notebook is not valid JSON: {error}") from None


def _nests_too_deeply(data: bytes) -> bool:
    outside_strings = data.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"')[::2]
    depth = 0
    for bracket in re.findall(rb"[\[\]{}]", b"".join(outside_strings)):
        depth += 1 if bracket in b"[{" else -1
        if depth > _DEEPEST_JSON:
            return True
    return False


def _cells(notebook: Any) -> list[Any]:
    match notebook:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}, *_]}:
            return cells
    raise Unreadable("the JSON is not a notebook: it has no list of cells")


def _is_python(notebook: Any) -> bool:
    match notebook.get("metadata"):
        case {"language_info": {"name": str(name)}} | {"kernelspec": {"language": str(name)}}:
            return not name or "python" in name.lower()
    return True


def _cell_language(cell: dict[str, Any]) -> str:
    match cell.get("metadata"):
        case {"vscode": {"languageId": str(name)}}:
            return name
    return "python"


def _source(cell: dict[str, Any], number: int) -> str:
    source = cell.get("source", cell.get("input", ""))
    if isinstance(source, list) and all(isinstance(line, str) for line in source):
        source = "".join(source)
    if not isinstance(source, str):
        raise Unreadable(f"the source of cell {number} of the notebook is not text")
    # JSON can spell half of a surrogate pair, which no encoding can hold.
    return unify_line_ends(source).encode(errors="replace").decode()
