"""Catches a mistyped entry point, which would otherwise pass by checking nothing."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from functools import cache

from dynlint.core.errors import UsageError
from dynlint.project.nearest import did_you_mean
from dynlint.project.root import find_project, project_files
from dynlint.project.settings import Settings
from dynlint.semantic.resolve import Resolver
from dynlint.source.file import read_lines


def check_entry_points(groups: Mapping[Settings, Sequence[str]]) -> None:
    """Raises UsageError unless the project has the module and spells the names. Parses nothing."""
    places = {
        name: layer.where("entry-points")
        for settings in groups
        for layer in settings.layers
        for name in layer.values.get("entry-points", ())
    }
    projects = {settings.project for settings in groups}
    projects |= {find_project(s.layers[0].folder) for s in groups if s.layers[0].path}
    files = sorted(
        {path for paths in (*groups.values(), *map(project_files, projects)) for path in paths}
    )
    sources = _Sources(files)
    for name, where in places.items():
        if problem := sources.problem_with(name):
            raise UsageError(f"{where}: {problem}")


class _Sources:
    def __init__(self, files: Sequence[str]) -> None:
        self._files = files
        self._resolver = cache(Resolver)
        self._project = cache(find_project)

    def problem_with(self, name: str) -> str | None:
        parts = name.split(".")
        likely = (path for path in self._files if _stem(path) in parts)
        homes = [path for path in likely if name.startswith(f"{self._module(path)}.")]
        if not homes:
            hint = did_you_mean(name, self._qualified(parts) or map(self._module, self._files))
            return f"{name!r} is not a name in a module of the project; {hint}"
        homes.sort(key=lambda path: len(self._module(path)))
        problems = [self._problem_in(path, name) for path in homes]
        return problems[-1] if all(problems) else None

    def _qualified(self, parts: Sequence[str]) -> list[str]:
        """The full names that a name may stand for, if its module is missing or cut short."""
        for start, word in enumerate(parts):
            definition = re.compile(rf"(?m)^(?:async +)?(?:def|class) +{word}\b")
            if homes := [path for path in self._files if definition.search(self._text(path))]:
                return [".".join((self._module(path), *parts[start:])) for path in homes]
        return []

    def _problem_in(self, path: str, name: str) -> str | None:
        module, text = self._module(path), self._text(path)
        if not text and os.path.basename(path) != "__init__.py":
            return None  # A notebook, or an unreadable file, which has a finding of its own.
        words = set(re.findall(r"\w+", text))
        for depth, word in enumerate(name.removeprefix(f"{module}.").split(".")):
            may_lie_elsewhere = depth or "import *" in text  # A method may be inherited.
            if word in words or (may_lie_elsewhere and self._is_spelt_anywhere(word)):
                continue
            defined = re.findall(r"\b(?:def|class) +(\w+)", text)
            hint = f"; {did_you_mean(word, defined)}" if defined else ""
            owner = ".".join((module, *name.removeprefix(f"{module}.").split(".")[:depth]))
            return f"{owner} has no {word!r}{hint}"
        return None

    def _is_spelt_anywhere(self, word: str) -> bool:
        texts = map(self._text, self._files)
        return any(word in text and re.search(rf"\b{word}\b", text) for text in texts)

    def _module(self, path: str) -> str:
        return self._resolver(self._project(os.path.dirname(path))).module_name(path)

    def _text(self, path: str) -> str:
        return "\n".join(read_lines(path))


def _stem(path: str) -> str:
    folder, name = os.path.split(os.path.splitext(path)[0])
    return os.path.basename(folder) if name == "__init__" else name
