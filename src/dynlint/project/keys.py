"""The settings that a file, a flag or the Python API may give, and their valid values."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from dynlint.core.errors import UsageError
from dynlint.core.options import CommandLine, Hints, VaryingAxes
from dynlint.core.targets import Target
from dynlint.project.imports.environment import NO_ENVIRONMENT, Environment, environment_at
from dynlint.project.nearest import did_you_mean
from dynlint.project.pins.specifiers import admitted, beyond_tables
from dynlint.source import disk

OUTPUT_FORMATS = (
    "full",
    "concise",
    "json",
    "github",
    "sarif",
    "gitlab",
    "junit",
    "markdown",
    "html",
)
DYNAMO_FLAGS = (
    "allow_rnn",
    "allow_unspec_int_on_nn_module",
    "capture_dynamic_output_shape_ops",
    "capture_scalar_outputs",
    "ignore_logging_functions",
    "reorderable_logging_functions",
    "trace_autograd_ops",
)
FLAG_NAMES = {
    "commands": "command",
    "dynamo-flags": "dynamo-flag",
    "entry-points": "entry-point",
    "plugins": "plugin",
    "search-paths": "search-path",
}
# Keys of other linters, whose nearest spelling here means something else.
_BORROWED_KEYS = {
    "extend-exclude": "exclude",
    "extend-ignore": "ignore",
    "disable": "ignore",
    "enable": "extend-select",
    "fullgraph": "mode",
}


class Layer(NamedTuple):
    """Checked values from one place: a settings file, or the flags if `path` is empty."""

    values: Mapping[str, Any]
    folder: str
    """What relative paths and patterns start from."""
    path: str = ""

    def where(self, key: str) -> str:
        return f"{self.path}: {key}" if self.path else f"--{FLAG_NAMES.get(key, key)}"


def check_layer(table: Mapping[str, object], folder: str, path: str = "") -> Layer:
    """Raises UsageError, naming the place, the key and the nearest valid key or value."""
    values: dict[str, Any] = {}
    layer = Layer(values, folder, path)
    for key, value in table.items():
        if key not in KEYS:
            hint = did_you_mean(_BORROWED_KEYS.get(key, key), KEYS)
            raise UsageError(f"{path or 'settings'}: unknown key {key!r}; {hint}")
        try:
            values[key] = KEYS[key](value, folder)
        except ValueError as error:
            raise UsageError(f"{layer.where(key)}: {error}") from None
    if values.get("dynamic-axes") and values.get("dynamic") is False:
        raise UsageError(f"{layer.where('dynamic-axes')}: axes cannot vary while dynamic is off")
    return layer


def _text(value: object, expected: str) -> str:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ValueError(f"expected {expected}, not {value!r}")
    return value.strip()


def _texts(value: object, expected: str) -> tuple[str, ...]:
    items = value if isinstance(value, (list, tuple)) else [value]
    return tuple(_text(item, f"a list of {expected}") for item in items)


def _words(value: object, expected: str) -> tuple[str, ...]:
    return tuple(word for text in _texts(value, expected) for word in re.findall(r"[^\s,]+", text))


def _switch(value: object, folder: str) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"expected true or false, without quotes, not {value!r}")
    return value


def _one_of(*choices: str) -> Callable[[object, str], str]:
    def check(value: object, folder: str) -> str:
        listed = ", ".join(choices)
        word = _text(value, f"one of {listed}").lower()
        if word not in choices:
            raise ValueError(f"{value!r} is not one of {listed}; {did_you_mean(word, choices)}")
        return word

    return check


def _path(value: object, folder: str) -> str:
    written = os.path.expanduser(_text(value, "a path"))
    return os.path.normpath(os.path.join(folder, written))


def _folders(value: object, folder: str) -> tuple[str, ...]:
    paths = tuple(_path(text, folder) for text in _texts(value, "folders"))
    for path in paths:
        if not disk.is_folder(path):
            raise ValueError(f"{path} is not a folder")
    return paths


def _axes(value: object, folder: str) -> tuple[VaryingAxes, ...]:
    items = value if isinstance(value, (list, tuple)) else [value]
    expected = "axes such as '0,2,3', or 'x:0,2,3' for one parameter"
    found: dict[str, set[int]] = {}
    for item in items:
        text = _text(str(item) if type(item) is int else item, expected)
        name, colon, listed = (part.strip() for part in text.rpartition(":"))
        axes = re.findall(r"[^\s,]+", listed)
        are_numbers = axes and all(re.fullmatch(r"-?[0-9]{1,2}", axis) for axis in axes)
        if not are_numbers or (colon and not name.isidentifier()):
            raise ValueError(f"expected {expected}, not {text!r}")
        found.setdefault(name, set()).update(map(int, axes))
    return tuple(VaryingAxes(name, tuple(sorted(found[name]))) for name in sorted(found))


def _selectors(value: object, folder: str) -> tuple[str, ...]:
    return _words(value, "rule codes, prefixes or names")


def _patterns(value: object, folder: str) -> tuple[str, ...]:
    patterns = []
    for text in _texts(value, "path patterns"):
        # A backslash before a name or a wildcard is a Windows separator, not an escape.
        text = re.sub(r"\\(?=[\w.*]|$)", "/", text)
        inside = folder.replace(os.sep, "/").rstrip("/") + "/"
        patterns.append(re.sub(rf"^(!?)(?:\./|{re.escape(inside)})", r"\1/", text))
    return tuple(patterns)


def _per_file(value: object, folder: str) -> dict[str, tuple[str, ...]]:
    if not isinstance(value, Mapping):
        raise ValueError(f'expected a table such as {{ "tests/*" = ["DYN201"] }}, not {value!r}')
    return {_patterns(key, folder)[0]: _selectors(rules, folder) for key, rules in value.items()}


def _releases(value: object, folder: str) -> Target:
    expected = "a release such as '2.13' or a specifier such as '>=2.6'"
    text = _text(str(value) if type(value) is int else value, expected)
    specifier = re.sub(r"(?i)^torch\b", "", text) or text
    try:
        releases = admitted(specifier)
    except ValueError:
        raise ValueError(f"expected {expected}, not {text!r}") from None
    if not releases:
        raise ValueError(f"{text!r} admits no release with torch.compile, which came in 2.0")
    return Target(tuple(sorted(releases)), beyond_tables(specifier))


def _python(value: object, folder: str) -> Environment | None:
    text = _text(value, f"an environment, an interpreter or {NO_ENVIRONMENT!r}")
    if text.lower() == NO_ENVIRONMENT:
        return None
    path = _path(text, folder)
    return environment_at(path if disk.exists(path) else disk.program(text) or path, folder)


def _dynamo_flags(value: object, folder: str) -> tuple[str, ...]:
    flags = set()
    for word in _words(value, "Dynamo flags"):
        flag = word.lower().removeprefix("torch._dynamo.config.").replace("-", "_")
        if flag not in DYNAMO_FLAGS:
            raise ValueError(f"unknown Dynamo flag {word!r}; {did_you_mean(flag, DYNAMO_FLAGS)}")
        flags.add(flag)
    return tuple(sorted(flags))


def _commands(value: object, folder: str) -> tuple[CommandLine, ...]:
    if not isinstance(value, (list, tuple)) or not all(isinstance(each, str) for each in value):
        raise ValueError("expected a list of command lines, such as ['python train.py']")
    return tuple(CommandLine(text, folder) for text in dict.fromkeys(value))


def _names(value: object, folder: str) -> tuple[str, ...]:
    names = tuple(word.replace(":", ".") for word in _words(value, "dotted names"))
    for name in names:
        if not all(part.isidentifier() for part in name.split(".")):
            raise ValueError(
                f"expected a dotted name such as 'pkg.model.Net.generate', not {name!r}"
            )
    return names


def _hints(value: object, folder: str) -> Hints:
    keys = [field.replace("_", "-") for field in Hints._fields]
    if not isinstance(value, Mapping):
        raise ValueError(f"expected a table with any of {', '.join(keys)}, not {value!r}")
    hints = {}
    for key, names in value.items():
        if key not in keys:
            raise ValueError(f"unknown key {key!r}; {did_you_mean(key, keys)}")
        try:
            hints[key.replace("-", "_")] = _names(names, folder)
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from None
    return Hints(**hints)


def _plugins(value: object, folder: str) -> tuple[str, ...]:
    plugins = []
    for text in _texts(value, "folders or entry point names"):
        path = _path(text, folder)
        if disk.is_folder(path):
            plugins.append(path)
        elif "/" in text or os.sep in text:
            raise ValueError(f"{path} is not a folder")
        else:
            plugins.append(text)
    return tuple(plugins)


KEYS: Mapping[str, Callable[[object, str], object]] = {
    "select": _selectors,
    "extend-select": _selectors,
    "ignore": _selectors,
    "per-file-ignores": _per_file,
    "exclude": _patterns,
    "force-exclude": _switch,
    "follow-calls": _switch,
    "target-torch": _releases,
    "mode": _one_of("compile", "fullgraph", "export", "onnx"),
    "dynamic": _switch,
    "dynamic-axes": _axes,
    "dynamo-flags": _dynamo_flags,
    "roots": _one_of("modules", "explicit"),
    "commands": _commands,
    "entry-points": _names,
    "hints": _hints,
    "python": _python,
    "search-paths": _folders,
    "plugins": _plugins,
    "baseline": _path,
    "fail-on": _one_of("error", "warning"),
    "output-format": _one_of(*OUTPUT_FORMATS),
    "show-all": _switch,
    "cache-dir": _path,
}
