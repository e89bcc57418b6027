"""A YAML config as Hydra composes it: its `defaults` merged, and its `${...}` filled in."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

UNRESOLVED: Any = object()
"""Stands for what only a run can tell: a missing file, a required value, a custom resolver."""
_MAX_BYTES = 200_000
_MAX_DEPTH = 12
_MAX_VALUES = 20_000
_GLOBAL = "# @package _global_"


class _TooLarge(Exception):
    """Aliases and references can make a small file stand for a huge tree."""


def compose(folder: str, name: str, consulted: set[str]) -> Any:
    """Adds each file that it looks for to `consulted`."""
    left = iter(range(_MAX_VALUES))

    def spend() -> None:
        if next(left, None) is None:
            raise _TooLarge

    try:
        tree = _with_defaults(os.path.normpath(folder), name, "", consulted, spend)
        return _filled(tree, tree, spend, 0)
    except (_TooLarge, RecursionError):
        return UNRESOLVED


def _read(path: str, consulted: set[str]) -> tuple[Any, bool]:
    """Its tree, and whether that belongs at the top whatever its group."""
    import yaml

    path = os.path.normpath(path if path.endswith((".yaml", ".yml")) else f"{path}.yaml")
    consulted.add(path)
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > _MAX_BYTES:
            return UNRESOLVED, False
        content = Path(path).read_bytes()
        return yaml.safe_load(content) or {}, _GLOBAL.encode() in content.splitlines()
    except (OSError, ValueError, yaml.YAMLError):
        return UNRESOLVED, False


def _with_defaults(
    root: str, name: str, package: str, consulted: set[str], spend: Callable[[], None]
) -> Any:
    spend()
    own, is_global = _read(os.path.join(root, name), consulted)
    package = "" if is_global else package
    if not isinstance(own, dict):
        return _under(package, UNRESOLVED)
    entries = own.pop("defaults", None)
    entries = entries if isinstance(entries, list) else []
    merged: Any = {}
    for entry in entries if "_self_" in entries else [*entries, "_self_"]:
        if entry == "_self_":
            merged = _merge(merged, _under(package, own), spend)
        elif chosen := _choice(entry, os.path.dirname(name), package):
            merged = _merge(merged, _with_defaults(root, *chosen, consulted, spend), spend)
    return merged


def _choice(entry: Any, group: str, package: str) -> tuple[str, str] | None:
    """The file that an entry of `defaults` names, and where in the tree it goes."""
    if isinstance(entry, dict) and len(entry) == 1:
        [(key, option)] = entry.items()
        *marks, key = str(key).split() or [""]
        if option is None or marks or key.startswith("hydra"):
            return None
        folder, _, place = key.partition("@")
        name = f"{folder}/{option}"
    else:
        name, _, place = str(entry).partition("@")
    place = place or os.path.dirname(name).strip("/").replace("/", ".")
    parts = [] if place == "_global_" else [package, "" if place == "_here_" else place]
    return os.path.join(group, name).lstrip("/"), ".".join(filter(None, parts))


def _under(package: str, tree: Any) -> Any:
    for key in reversed(package.split(".")) if package else ():
        tree = {key: tree}
    return tree


def _merge(old: Any, new: Any, spend: Callable[[], None]) -> Any:
    spend()
    if old is UNRESOLVED and isinstance(new, dict):
        return UNRESOLVED
    if not isinstance(old, dict) or not isinstance(new, dict):
        return new
    return old | {key: _merge(old.get(key), value, spend) for key, value in new.items()}


def _filled(value: Any, whole: Any, spend: Callable[[], None], depth: int) -> Any:
    spend()
    if depth > _MAX_DEPTH:
        return UNRESOLVED
    if isinstance(value, dict):
        return {str(key): _filled(held, whole, spend, depth + 1) for key, held in value.items()}
    if isinstance(value, list):
        return [_filled(held, whole, spend, depth + 1) for held in value]
    if isinstance(value, str) and value.startswith("${") and value.endswith("}"):
        found = whole
        for key in value[2:-1].split("."):
            found = found.get(key, UNRESOLVED) if isinstance(found, dict) else UNRESOLVED
        return _filled(found, whole, spend, depth + 1)
    if isinstance(value, str):
        return UNRESOLVED if value == "???" or "${" in value else value
    return value if value is None or isinstance(value, (int, float)) else UNRESOLVED
