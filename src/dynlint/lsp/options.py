"""What a client may set, when it starts the server or later."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from dynlint.core.errors import UsageError
from dynlint.project.nearest import did_you_mean

_KEYS: Mapping[str, tuple[str, type, str]] = {
    "settings": ("settings", dict, "a table with the keys of a settings file"),
    "config": ("config", str, "the path of a settings file"),
    "allowPlugins": ("allow_plugins", bool, "true or false"),
    "cache": ("cache", bool, "true or false"),
    "codeLens": ("code_lens", bool, "true or false"),
    "hover": ("hover", bool, "true or false"),
    "jobs": ("jobs", int, "a number of processes"),
}


class Options(NamedTuple):
    settings: Mapping[str, object] = MappingProxyType({})
    config: str | None = None
    allow_plugins: bool = False
    cache: bool = True
    code_lens: bool = True
    hover: bool = True
    jobs: int | None = None


def options_from(given: object) -> Options:
    """Checks the options, taking Lua's `[]` for an empty table. Raises UsageError."""
    if not isinstance(given, dict) and given not in (None, []):
        raise UsageError(f"the client's options must be a table, not {given!r}")
    values: dict[str, Any] = {}
    for key, value in given.items() if isinstance(given, dict) else ():
        if key not in _KEYS:
            raise UsageError(
                f"the client's options: unknown key {key!r}; {did_you_mean(key, _KEYS)}"
            )
        field, kind, expected = _KEYS[key]
        if value in (None, [], ""):
            continue
        if type(value) is not kind or (type(value) is int and value < 1):
            raise UsageError(f"the client's options: {key}: expected {expected}, not {value!r}")
        values[field] = value
    options = Options(**values)
    if options.settings.get("plugins") and not options.allow_plugins:
        raise UsageError("the client's options: settings.plugins needs allowPlugins")
    return options
